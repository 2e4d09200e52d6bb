"""Run async work from a function that is not async."""

from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    import asyncio  # late: it is slow to import, and a plain check has no use for it

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # As in a notebook. The running loop cannot be entered again, so the work gets a thread with its own.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)
