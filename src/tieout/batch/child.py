"""The process that checks pairs: pickled tasks come in on its standard input, and outcomes leave on its output."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import threading
from queue import Empty, SimpleQueue
from typing import BinaryIO, Literal

from tieout.batch.processes import Task
from tieout.batch.result import Outcome
from tieout.checker import compare
from tieout.errors import TieoutError
from tieout.history.sides import load_with_accepted

_IDLE_SECONDS = 60  # a cluster's workers outlive the run, and should get their memory back
_GRACE_SECONDS = 10  # the parent enforces the timeout; this much later, it must be gone


def serve() -> None:
    requests, replies = _take_over(0, "rb"), _take_over(1, "wb")
    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    _send(replies, None)  # ready
    while True:
        try:
            _send(replies, _check(tasks.get(timeout=_IDLE_SECONDS)))
        except Empty:
            os._exit(0)


def _check(task: Task) -> Outcome:
    # Unlike a Python thread, this watchdog also ends a call that is stuck in C.
    faulthandler.dump_traceback_later(task.timeout + _GRACE_SECONDS, exit=True)
    gc.disable()  # a check builds many linked objects and frees few, so collecting as it goes only costs time
    try:
        before, after = task.before, task.after
        if isinstance(before, str) or isinstance(after, str):
            before, after = (side.files for side in load_with_accepted(str(before), str(after))[0])
        return compare(before, after, task.contract, details=task.details)
    except TieoutError as error:
        return str(error)
    except MemoryError:
        return "out of memory"
    except Exception as error:
        return f"internal error: {type(error).__name__}: {error}"
    finally:
        gc.enable()
        faulthandler.cancel_dump_traceback_later()


def _listen(requests: BinaryIO, tasks: SimpleQueue[Task]) -> None:
    """Leave as soon as the parent does, even in the middle of a check."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(0)


def _send(replies: BinaryIO, outcome: Outcome | None) -> None:
    replies.write(pickle.dumps(outcome))
    replies.flush()


def _take_over(descriptor: int, mode: Literal["rb", "wb"]) -> BinaryIO:
    """Keep a standard stream for the parent alone, out of reach of a stray print or a path such as /dev/stdin."""
    private = os.fdopen(os.dup(descriptor), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return private


if __name__ == "__main__":
    serve()
