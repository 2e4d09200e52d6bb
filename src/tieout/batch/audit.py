"""One run over a manifest."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import ExitStack, closing

from tieout.batch import DEFAULT_TIMEOUT
from tieout.batch.journal import open_journal
from tieout.batch.manifest import open_manifest
from tieout.batch.pools import LocalPool, Pool, results_from
from tieout.batch.result import PairResult
from tieout.contract import Contract
from tieout.errors import TieoutError

_MAX_TIMEOUT = 1_000_000  # seconds; some systems' timers overflow not far above this


class Observer:
    """Hears what the results alone do not tell. This one ignores it."""

    def start(self, total: int) -> None:
        """The manifest has this many pairs."""

    def say(self, message: str) -> None:
        """Why nothing seems to happen."""


def audit(
    manifest: str | os.PathLike[str],
    defaults: Contract,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    details: bool = False,
    observer: Observer | None = None,
) -> Generator[PairResult, None, None]:
    """Yield one result for each line of the manifest: first those that `out` already holds, then the rest."""
    _validate(jobs, scheduler, timeout)
    observer = observer or Observer()
    with ExitStack() as stack:
        listed = stack.enter_context(open_manifest(os.fspath(manifest), defaults, details))
        total = last_line = 0
        for number, _ in listed.lines():
            total, last_line = total + 1, number
        if not total:
            raise TieoutError(f"{os.fspath(manifest)} lists no pairs")
        journal = None if out is None else stack.enter_context(open_journal(os.fspath(out)))
        pool = stack.enter_context(closing(_pool(jobs, scheduler, timeout, observer)))
        observer.start(total)

        done = bytearray(last_line + 1)  # the only memory that grows with the manifest
        if journal:
            for result in stack.enter_context(closing(journal.resume(listed.job(*line) for line in listed.lines()))):
                done[result.line] = True
                yield result
        results = results_from(pool, (listed.job(number, line) for number, line in listed.lines() if not done[number]))
        yield from journal.recording(results) if journal else results


def _validate(jobs: int | None, scheduler: str | None, timeout: float) -> None:
    if jobs is not None and scheduler is not None:
        raise TieoutError("--jobs does not go with --scheduler: the cluster decides how many pairs run at once")
    if jobs is not None and jobs < 1:
        raise TieoutError("--jobs must be 1 or more")
    if scheduler is not None and not scheduler.strip():
        raise TieoutError("the address of the scheduler is empty")
    if not 0 < timeout <= _MAX_TIMEOUT:
        raise TieoutError(f"--timeout must be more than 0 and at most {_MAX_TIMEOUT:,} seconds")


def _pool(jobs: int | None, scheduler: str | None, timeout: float, observer: Observer) -> Pool:
    if scheduler is None:
        return LocalPool(jobs, timeout)
    from tieout.batch.cluster import ClusterPool

    return ClusterPool(scheduler, timeout, observer.say)
