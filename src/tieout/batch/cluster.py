"""The pool of a Dask cluster. Files are read here and sent along, so workers need no shared file system."""

from __future__ import annotations

import os
import stat
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from importlib import metadata
from typing import Any

from tieout.batch.manifest import Job
from tieout.batch.processes import Processes, Task
from tieout.batch.result import Outcome
from tieout.batch.stamps import installed_version
from tieout.errors import TieoutError, missing_extra
from tieout.history.sides import load_with_accepted

_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 120  # a scheduler that takes longer to count its workers is given up
_CENSUS_SECONDS = 1  # how often the workers are counted, since they come and go
_JOBS_PER_THREAD = 4  # enough to hide the trip through the scheduler
_MAX_BYTES_IN_FLIGHT = 256 * 2**20  # this process and the scheduler both hold the files of unfinished pairs

_PROCESSES = Processes()  # used on a worker


def check_pair(task: Task, version: str) -> Outcome:
    """Runs on a worker. The child process spares it the crashes, and leaves it free to answer the scheduler."""
    if installed_version() != version:  # it joined after the others were asked
        return f"a worker has tieout {installed_version()}, not {version}"
    return _PROCESSES.run(task)


class ClusterPool:
    """The workers of a scheduler. Dask gives the pairs of a worker that dies to another."""

    def __init__(self, address: str, timeout: float, say: Callable[[str], None]) -> None:
        self._address, self._timeout, self._say = address, timeout, say
        self._client = _connect(address)
        try:
            self._require_tieout()
        except BaseException:
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False)
        self._sizes: dict[Future[Outcome], int] = {}
        self._bytes_in_flight = 0
        self._threads = 1
        self._counted_at = -float("inf")
        self._empty_since: float | None = None

    def has_room(self, pending: int) -> bool:
        # Even an empty cluster is given work, as that is what makes an adaptive one grow.
        return pending < _JOBS_PER_THREAD * max(self._threads, 1) and self._bytes_in_flight < _MAX_BYTES_IN_FLIGHT

    def submit(self, job: Job) -> Future[Outcome]:
        before, after = _read(job)
        task = Task(before, after, job.contract, job.details, self._timeout)
        future: Future[Outcome]
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._executor.submit(check_pair, task, installed_version())
        except Exception:
            if self._client.status == "running":
                raise
            future = Future()  # the loss is the run's, not this pair's, so `watch` is left to report it
        self._sizes[future] = sum(len(data) for side in (before, after) for data in side.values())
        self._bytes_in_flight += self._sizes[future]
        return future

    def watch(self) -> None:
        if self._client.status != "running":
            raise self._lost()
        now = time.monotonic()
        if now - self._counted_at < _CENSUS_SECONDS:
            return
        self._counted_at = now
        try:
            census = self._client.sync(self._client.scheduler.ncores, callback_timeout=_SILENCE_SECONDS)
        except Exception as error:
            raise self._lost() from error
        self._threads = sum(census.values())
        if self._threads:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            self._say(f"waiting up to {self._timeout:g} s for a worker to join {self._address}")
        elif now - self._empty_since > self._timeout:
            raise TieoutError(f"the scheduler at {self._address} has had no workers for {self._timeout:g} s")

    def outcome(self, future: Future[Outcome]) -> Outcome:
        self._bytes_in_flight -= self._sizes.pop(future)
        if future.cancelled() or (future.exception() and self._client.status != "running"):
            raise self._lost()
        if error := future.exception():
            return f"the cluster could not run it: {type(error).__name__}: {error}"
        return future.result()

    def close(self) -> None:
        with suppress(Exception):  # a scheduler that is gone cannot be told
            self._client.close(timeout=_CONNECT_SECONDS)

    def _require_tieout(self) -> None:
        """One message now, in place of the same error for every pair."""
        try:
            found = self._client.run(metadata.version, "tieout", on_error="return")
            found["the scheduler"] = self._client.run_on_scheduler(metadata.version, "tieout")
        except metadata.PackageNotFoundError as error:
            found["the scheduler"] = error
        except Exception as error:
            raise TieoutError(f"cannot use the scheduler at {self._address}: {error}") from error
        wanted = installed_version()
        for place, version in found.items():
            if isinstance(version, metadata.PackageNotFoundError) or (isinstance(version, str) and version != wanted):
                has = f"tieout {version}" if isinstance(version, str) else "no tieout"
                raise TieoutError(f"{place} has {has}; install tieout {wanted} on the scheduler and every worker")

    def _lost(self) -> TieoutError:
        return TieoutError(f"lost the scheduler at {self._address}")


def _connect(address: str) -> Any:
    try:
        import distributed  # late: it is optional, and slow to import
    except ImportError as error:
        raise missing_extra("--scheduler", "cluster") from error
    connect: Callable[..., Any] = distributed.Client  # it has no annotations
    try:
        return connect(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="tieout")
    except Exception as error:
        raise TieoutError(f"cannot reach a Dask scheduler at {address}: {error}") from error


def _read(job: Job) -> tuple[Mapping[str, bytes], Mapping[str, bytes]]:
    for path in (job.before, job.after):
        with suppress(OSError):  # reading will say what is wrong
            if stat.S_ISFIFO(os.stat(path).st_mode):  # no timeout covers this process, and a pipe can block for ever
                raise TieoutError(f"cannot send {path} to a cluster: it is a pipe")
    try:
        pair, _ = load_with_accepted(job.before, job.after)
    except MemoryError as error:
        raise TieoutError("out of memory") from error
    return pair.before.files, pair.after.files
