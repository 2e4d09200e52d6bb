"""Any study as an Inspect task. Each sample leaves one record in its store, which is all that is read back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from inspect_ai import Task
from inspect_ai import model as inspect
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from tieout import progress
from tieout.errors import TieoutError
from tieout.history.disk import digest
from tieout.models.secrets import masked
from tieout.models.usage import Meter
from tieout.studies import RETRIES, providers, study_named
from tieout.studies.options import filled, helpers_in
from tieout.studies.study import Arm, Case, Json, Study
from tieout.studies.subject import Subject
from tieout.studies.trial import Shared, Trial

KEY = "tieout"  # of the task's description in a log's metadata, and of the record in a sample's store
SCHEMA = 1  # the version of both
NO_MODEL = "none/none"


@dataclass(frozen=True, slots=True)
class Setting:
    """What the tasks of one run share. Inspect logs a task's arguments and resumes by them, so this is not one."""

    shared: Shared[Any]
    meter: Meter = field(default_factory=Meter)
    model: str = ""  # the user's name for the model under test
    # The records of finished samples. Inspect resumes from a task's last log alone, which may have had fewer samples.
    finished: Mapping[str, Json] = field(default_factory=dict)


_setting: ContextVar[Setting | None] = ContextVar("setting", default=None)


@contextmanager
def set_in(setting: Setting) -> Iterator[None]:
    """For the tasks that are made inside the block."""
    token = _setting.set(setting)
    try:
        yield
    finally:
        _setting.reset(token)


def task_of(name: str, arm: str, given: Mapping[str, object]) -> Task:
    study = study_named(name)
    if arm not in study.arms:
        raise TieoutError(f"{name} has no arm {arm!r}, only {' and '.join(study.arms)}")
    options = filled(study.options, given)
    cases = study.cases(options)
    about = {"schema": SCHEMA, "study": name, "arm": arm, "options": logged(options), "cases": fingerprint(cases)}
    common = _setting.get() or Setting(Shared(Path(os.environ.get("INSPECT_LOG_DIR", "logs"), "shared")))
    return Task(
        dataset=[Sample(case.id, id=case.id, metadata=dict(case.data)) for case in cases],
        solver=_performing(_Performer(study, study.arms[study.arms.index(arm)], options, cases, common)),
        scorer=headline(),
        config=inspect.GenerateConfig(max_retries=RETRIES),
        # The other samples go on, and the log ends as failed, so that a second run takes up those that are missing.
        fail_on_error=True,
        continue_on_fail=True,
        # Inspect resumes by the version too. It knows nothing of the data behind a path, or of a model's address.
        version=digest(f"{about['cases']} {common.model}".encode())[:12],
        metadata={KEY: about | {"model": common.model}},
        display_name=f"{name}, {arm}",
    )


def logged(options: Any) -> dict[str, Any]:
    """The options as JSON, with no key in a model's name."""
    plain: dict[str, Any] = json.loads(json.dumps(asdict(options)))
    return plain | {option: masked(name) for option, name in helpers_in(options).items()}


def fingerprint(cases: Sequence[Case]) -> str:
    return digest(json.dumps([(case.id, case.data) for case in cases], sort_keys=True).encode())[:12]


class _Unscored(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message  # what Inspect logs, in place of the exception's repr


class _Performer:
    def __init__(self, study: Study[Any], arm: Arm, options: Any, cases: Sequence[Case], common: Setting) -> None:
        self._study, self._arm, self._options, self._common = study, arm, options, common
        self._cases = {case.id: (number, case) for number, case in enumerate(cases, 1)}
        self._subjects: dict[str, Subject] = {}

    async def perform(self, state: TaskState) -> None:
        number, case = self._cases[str(state.sample_id)]
        if record := self._common.finished.get(case.id):
            state.store.set(KEY, record)
            return
        helpers = {option: self._helper(option, name) for option, name in helpers_in(self._options).items()}
        trial = Trial(self._arm, self._under_test(), helpers, self._common.shared)
        # The guards would report their own stages, from several samples at once.
        with progress.stage(f"{self._study.name}, {self._arm}: sample {number:,}"), progress.listening(lambda _: None):
            outcome = await trial.perform(self._study, case, self._options)
        usage, seconds = trial.spent()
        record = {"score": outcome.score, "data": outcome.data, "seconds": seconds, "usage": asdict(usage)}
        state.store.set(KEY, {**record, "edits": trial.edits})

    def _under_test(self) -> Subject | None:
        model = inspect.get_model()
        if str(model) == NO_MODEL:
            return None
        if str(model) not in self._subjects:
            name = self._common.model or masked(str(model))
            self._subjects[str(model)] = Subject(model, name, self._common.meter)
        return self._subjects[str(model)]

    def _helper(self, option: str, name: str) -> Subject:
        if option not in self._subjects:
            model = inspect.get_model(role=option, default=NO_MODEL)
            model = providers.inspects(name) if str(model) == NO_MODEL else model
            self._subjects[option] = Subject(model, masked(name), self._common.meter)
        return self._subjects[option]


def _performing(performer: _Performer) -> Solver:
    @solver
    def perform() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            try:
                await performer.perform(state)
            except TieoutError as error:
                raise _Unscored(str(error)) from None
            return state

        return solve

    return perform()


@scorer(metrics=[mean(), stderr()])
def headline() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score | None:
        record: Json = state.store.get(KEY) or {"score": None}
        return None if record["score"] is None else Score(value=record["score"])

    return score
