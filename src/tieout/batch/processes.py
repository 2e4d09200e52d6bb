"""Run checks in child processes, so that one that hangs or crashes can be ended alone.

They are plain subprocesses. `multiprocessing` would import the caller's script again, and a Dask worker may not use it.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from tieout.batch.result import Outcome
from tieout.contract import Contract

# A process may be killed for a neighbour's use of memory, or leave as idle just when work arrives.
_ATTEMPTS = 2
_START_SECONDS = 300  # far beyond a start on a loaded machine


@dataclass(frozen=True, slots=True)
class Task:
    """One check. The two sides are both paths, or both files that are already read."""

    before: str | Mapping[str, bytes]
    after: str | Mapping[str, bytes]
    contract: Contract
    details: bool
    timeout: float


class Processes:
    """One child process for each thread that is inside `run`. They are started on demand and used again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._closed = False

    def run(self, task: Task) -> Outcome:
        failure = "the run was stopped"
        for _ in range(_ATTEMPTS):
            if (child := self._take()) is None:
                break
            try:
                return child.check(task)
            except TimeoutError:
                return f"timed out after {task.timeout:g} s"
            except ChildProcessError as error:
                failure = f"the process that checked it died twice, last {error}"
            finally:
                self._give_back(child)
        return failure

    def close(self) -> None:
        """End every child. A thread that is inside `run` returns at once."""
        with self._lock:
            self._closed = True
            for child in self._busy:
                child.kill()
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> _Child | None:
        with self._lock:
            if self._closed:
                return None
            while self._idle and not self._idle[-1].is_alive():
                self._idle.pop().close()
            child = self._idle.pop() if self._idle else _Child()
            self._busy.add(child)
            return child

    def _give_back(self, child: _Child) -> None:
        with self._lock:
            self._busy.remove(child)
            if self._closed or not child.is_alive():
                child.close()
            else:
                self._idle.append(child)


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child"],  # -P: a corpus may hold a json.py
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("TIEOUT_DEBUG") else subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # so that Ctrl-C reaches the parent alone, and is not taken for a crash
        )
        self._ready = False

    def check(self, task: Task) -> Outcome:
        """Raises TimeoutError or ChildProcessError, and the process is then gone."""
        if not self._ready:  # the start does not count against the task's time
            self._exchange(b"", _START_SECONDS)
            self._ready = True
        return self._exchange(pickle.dumps(task), task.timeout)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass

    def _exchange(self, request: bytes, seconds: float) -> Outcome:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            requests.write(request)
            requests.flush()
            reply: Outcome = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.kill()
            status = self._process.wait()
            if expired.is_set():
                raise TimeoutError from error
            raise ChildProcessError(f"by signal {-status}" if status < 0 else f"with status {status}") from error
        finally:
            timer.cancel()
        return reply
