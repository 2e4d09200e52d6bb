"""`tieout.bench()`, `tieout.bench_report()` and `tieout.bench_export()`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from importlib.util import find_spec
from typing import Any

from tieout import progress
from tieout.api.paths import PathName, listed
from tieout.errors import TieoutError, missing_extra
from tieout.models import naming
from tieout.models.base import Model
from tieout.models.usage import Usage
from tieout.studies import CONCURRENCY, EXPORTS, LOGS, RETRIES, TIMEOUT, exporting, study_named
from tieout.studies.options import filled, flag_of
from tieout.studies.results import Bench, Estimate, Run, sections_of
from tieout.studies.study import ARMS, Arm, Study


def bench(
    tasks: str | Iterable[str],
    models: str | Model | Iterable[str | Model] = (),
    *,
    arm: Arm | None = None,
    samples: int | None = None,
    logs: PathName = LOGS,
    confirm: Callable[[Estimate], bool] | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT,
    retries: int = RETRIES,
    **options: object,
) -> Bench:
    """Measure models on some of the studies, in both arms unless one is given. `options` are the studies' own.

    Samples that `logs` holds already are not run again. `confirm` is shown the estimate before any model is called;
    without it, nobody is. A sample that meets an outage is left unscored. Raises TieoutError if it cannot start.
    """
    studies = _configured([tasks] if isinstance(tasks, str) else list(tasks), options)
    _require_inspect()
    named = _named(models, needed=any(study.needs_model for study, _ in studies))
    if arm not in (None, *ARMS):
        raise TieoutError(f"the arm is bare or guarded, not {arm!r}")
    if concurrency < 1 or not timeout >= 1 or retries < 0 or (samples is not None and samples < 1):
        raise TieoutError("the samples, the concurrency and the timeout must be 1 or more, and the retries 0 or more")
    if os.path.lexists(logs) and not os.path.isdir(logs):
        raise TieoutError(f"cannot keep logs in {os.fspath(logs)}: it is not a folder")
    with progress.stage("planning the run"):
        from tieout.studies.running import Plan

        config = {"max_connections": concurrency, "attempt_timeout": int(timeout), "max_retries": retries}
        plan = Plan(studies, named, [arm] if arm else ARMS, samples, os.fspath(logs), config)
        runs, usage = plan.runs(), Usage()
        estimate = plan.estimate(runs)
    if confirm and not confirm(estimate):
        return Bench(estimate=estimate, declined=True)
    if any(expense.samples for expense in estimate.expenses):
        with progress.stage("running the samples"):
            usage = plan.carry_out(runs)
            runs = plan.runs()
    return Bench(sections_of(runs), estimate, usage)


def bench_report(logs: PathName | Iterable[PathName] = LOGS, *, out: PathName | None = None) -> Bench:
    """Analyse all the runs in some logs or folders of logs. With `out`, write them there as one HTML page."""
    if out is not None and os.fspath(out).endswith((".eval", ".json")):
        raise TieoutError(f"will not write a page to {os.fspath(out)}, which is named as a log is")
    result = Bench(sections_of(_runs(listed(logs))))
    if out is not None:
        from tieout.history import write_file
        from tieout.studies.page import to_html

        write_file(out, to_html(result).encode(errors="replace"))
    return result


def bench_export(
    logs: PathName | Iterable[PathName] | None = None, *, history: PathName | None = None, out: PathName = EXPORTS
) -> exporting.Exported:
    """Write verified edits, and rejected beside accepted attempts, into the folder `out` as JSON Lines.

    They come from `logs`, from the history at or above `history`, or with neither from the usual folder of logs.
    """
    paths = listed(logs or (LOGS if history is None else ()))
    runs = _runs(paths) if paths else []
    attempts = [edit for run in runs for _, record in sorted(run.records.items()) for edit in record["edits"]]
    if history is not None:
        attempts += exporting.from_history(os.fspath(history))
    return exporting.write(attempts, os.fspath(out))


def _runs(paths: Sequence[str]) -> list[Run]:
    _require_inspect()
    with progress.stage("reading the logs"):
        from tieout.studies.logs import read

        runs = read(paths)
    if not runs:
        raise TieoutError(f"there is no log of tieout bench in {', '.join(paths)}")
    return runs


def _require_inspect() -> None:
    if not (find_spec("inspect_ai") and find_spec("genai_prices")):
        raise missing_extra("benchmarking", "bench")


def _configured(names: Sequence[str], given: Mapping[str, object]) -> list[tuple[Study[Any], Any]]:
    """Each study with its options. An option goes to every study that has it."""
    if not names:
        raise TieoutError("name a task to run")
    studies = [study_named(name) for name in dict.fromkeys(names)]
    known = [{field.name for field in fields(study.options)} for study in studies]
    if stray := [name for name in given if not any(name in own for own in known)]:
        raise TieoutError(f"{flag_of(stray[0])} is no option of {' or '.join(study.name for study in studies)}")
    return [
        (study, filled(study.options, {name: value for name, value in given.items() if name in own}))
        for study, own in zip(studies, known, strict=True)
    ]


def _named(models: str | Model | Iterable[str | Model], *, needed: bool) -> list[str | Model]:
    named = [models] if isinstance(models, str | Model) else list(models)
    if named or not needed:
        return named
    return [os.environ.get("TIEOUT_MODEL") or naming.resolve(None)]  # which says how to name one
