"""Feed jobs to a pool no faster than it takes them, and the pool of this machine."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from tieout.batch.manifest import Job
from tieout.batch.processes import Processes, Task
from tieout.batch.result import Outcome, PairResult
from tieout.errors import TieoutError

_WATCH_SECONDS = 0.5


class Pool(Protocol):
    """Somewhere that pairs are checked."""

    def has_room(self, pending: int) -> bool:
        """Whether to submit another job while this many are unfinished."""

    def submit(self, job: Job) -> Future[Outcome]:
        """Raises TieoutError if this job cannot be sent."""

    def watch(self) -> None:
        """Called now and then during a wait. Raises TieoutError if the wait would never end."""

    def outcome(self, future: Future[Outcome]) -> Outcome:
        """What came of a future that is done."""

    def close(self) -> None:
        """Drop what is unfinished, and let go of all that the pool holds."""


def results_from(pool: Pool, jobs: Iterable[Job | PairResult]) -> Iterator[PairResult]:
    """One result for each job, in the order in which they finish. What is already a result passes through."""
    pending: dict[Future[Outcome], Job] = {}

    def finished() -> Iterator[PairResult]:
        pool.watch()
        for future in wait(pending, _WATCH_SECONDS, FIRST_COMPLETED).done:
            yield pending.pop(future).result(pool.outcome(future))

    for job in jobs:
        if isinstance(job, PairResult):
            yield job
            continue
        try:
            pending[pool.submit(job)] = job
        except TieoutError as error:
            yield job.result(str(error))
        while pending and not pool.has_room(len(pending)):
            yield from finished()
    while pending:
        yield from finished()


class LocalPool:
    """Processes on this machine, which read the files themselves."""

    def __init__(self, jobs: int | None, timeout: float) -> None:
        self._size = jobs or _usable_cores()
        self._timeout = timeout
        self._processes = Processes()
        self._threads = ThreadPoolExecutor(self._size)

    def has_room(self, pending: int) -> bool:
        return pending < 2 * self._size  # each process has its next job waiting

    def submit(self, job: Job) -> Future[Outcome]:
        task = Task(job.before, job.after, job.contract, job.details, self._timeout)
        return self._threads.submit(self._processes.run, task)

    def watch(self) -> None:
        """Every task ends, by its timeout at the latest."""

    def outcome(self, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except OSError as error:
            raise TieoutError(f"cannot start {self._size} processes: {error.strerror}; try fewer --jobs") from error

    def close(self) -> None:
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
