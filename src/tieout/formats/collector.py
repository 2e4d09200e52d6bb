"""Reading and checking build many objects and free few, so collecting garbage as they go doubles their time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused(*, then_collect: bool = False) -> Iterator[None]:
    """`then_collect` is for work that leaves cycles behind."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            if then_collect:
                gc.collect(0)
            gc.enable()
