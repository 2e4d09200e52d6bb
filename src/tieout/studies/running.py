"""Plan a run, estimate what is left of it, and hand it to Inspect."""

from __future__ import annotations

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai import model as inspect

from tieout.errors import TieoutError
from tieout.models.base import Model
from tieout.models.usage import Usage
from tieout.studies import logs, plugin, providers, task
from tieout.studies.options import helpers_in
from tieout.studies.prices import cost_of
from tieout.studies.results import Estimate, Expense, Identity, Run
from tieout.studies.study import Arm, Case, Load, Study
from tieout.studies.trial import Shared

_SAMPLES_A_FLUSH = 200  # a log is rewritten after every sample, or in a large task after every few


@dataclass(frozen=True, slots=True)
class Job:
    """One model in one arm of one study."""

    identity: Identity
    study: Study[Any]
    options: Any
    cases: Sequence[Case]


class Plan:
    """Making one checks the options, the data and the models' names, and calls no model."""

    def __init__(
        self,
        studies: Sequence[tuple[Study[Any], Any]],
        models: Sequence[str | Model],
        arms: Sequence[Arm],
        samples: int | None,
        folder: str,
        config: Mapping[str, Any],
    ) -> None:
        self._samples, self._folder, self._config = samples, folder, config
        helpers = [name for _, options in studies for name in helpers_in(options).values()]
        settings = inspect.GenerateConfig(**config)
        self._models = {providers.name_of(m): providers.inspects(m, settings) for m in (*models, *helpers)}
        names = list(dict.fromkeys(map(providers.name_of, models))) or [""]
        self._jobs = [job for study, options in studies for job in _jobs(study, options, names, arms, samples)]

    def runs(self) -> list[Run]:
        """What the logs hold of each job, kept to the cases that are asked for now."""
        wanted = {job.identity for job in self._jobs}
        found = logs.read([self._folder], wanted.__contains__) if os.path.lexists(self._folder) else []
        runs = {run.identity: run for run in found}
        return [(runs.get(job.identity) or Run(job.identity)).within(job.cases) for job in self._jobs]

    def estimate(self, runs: Sequence[Run]) -> Estimate:
        merged: dict[tuple[str, ...], Expense] = {}  # one judge serves all the models under test
        for job, run in zip(self._jobs, runs, strict=True):
            for item in _expenses(job, run):
                if same := merged.get(key := (item.task, item.arm, item.model, item.helper)):
                    samples, finished = same.samples + item.samples, same.finished + item.finished
                    item = replace(item, samples=samples, finished=finished, usage=same.usage + item.usage)
                merged[key] = item
        return Estimate(tuple(merged.values()))

    def carry_out(self, runs: Sequence[Run]) -> Usage:
        """Inspect finds the samples that its logs hold already, and runs the others."""
        jobs = [(job, run) for job, run in zip(self._jobs, runs, strict=True) if len(run.rows) < len(job.cases)]
        common = task.Setting(Shared(Path(self._folder, "shared")))
        with _writing_to(self._folder), redirect_stdout(sys.stderr):
            inspect_ai.eval_set(
                [self._task(job, replace(common, model=job.identity.model, finished=run.records)) for job, run in jobs],
                os.path.abspath(self._folder),
                model=task.NO_MODEL,  # each task brings its own
                limit=self._samples,
                max_tasks=len({job.identity.model for job, _ in jobs}),
                max_samples=self._config["max_connections"],
                log_buffer=1 + max(len(job.cases) for job, _ in jobs) // _SAMPLES_A_FLUSH,
                log_dir_allow_dirty=True,
                # Each call is retried already, and a sample that is tried again pays for all its calls again.
                retry_attempts=1,
                retry_immediate=False,
                retry_cleanup=False,  # an older log may hold samples that the newer one lacks
                display="none",
                log_level="error",
                ctl_server=False,
                **self._config,
            )
        return common.meter.usage

    def _task(self, job: Job, setting: task.Setting) -> inspect_ai.Task:
        name, given = job.identity.model, json.loads(job.identity.options)
        with task.set_in(setting):
            made = plugin.registered(job.study.name)(job.identity.arm, **given)
        return inspect_ai.task_with(
            made,
            model=self._models.get(name, task.NO_MODEL),
            model_roles={option: self._models[given[option]] for option in helpers_in(job.options)},
        )


@contextmanager
def _writing_to(folder: str) -> Iterator[None]:
    try:
        os.makedirs(folder, exist_ok=True)
        yield
    except OSError as error:
        raise TieoutError(f"cannot keep logs in {folder}: {error.strerror or error}") from error


def _jobs(
    study: Study[Any], options: Any, models: Sequence[str], arms: Sequence[Arm], samples: int | None
) -> Iterator[Job]:
    cases = study.cases(options)
    if not cases:
        raise TieoutError(f"{study.name} has no sample with these options")
    shared = study.name, json.dumps(task.logged(options), sort_keys=True), task.fingerprint(cases)
    for arm in [arm for arm in study.arms if arm in arms] or study.arms:
        for model in models:
            yield Job(Identity(*shared, model, arm), study, options, cases[:samples])


def _expenses(job: Job, run: Run) -> Iterator[Expense]:
    arm, left = job.identity.arm, [case for case in job.cases if case.id not in run.rows]
    names = {"": job.identity.model} | {key: providers.name_of(n) for key, n in helpers_in(job.options).items()}
    totals: dict[str, Usage] = defaultdict(Usage, {"": Usage()})
    for case in left:
        for load in job.study.estimate(case, arm, job.options):
            if load.calls and names.get(load.helper):
                totals[load.helper] += _priced(load, names[load.helper])
    for helper, usage in totals.items():
        yield Expense(job.study.name, arm, names[helper], helper, len(left), len(run.rows), usage)


def _priced(load: Load, model: str) -> Usage:
    """Call by call, since some providers charge more for a long prompt."""
    each = cost_of(model, load.input_tokens // load.calls, load.output_tokens // load.calls)
    return Usage(load.calls, 0, load.input_tokens, load.output_tokens, None if each is None else each * load.calls)
