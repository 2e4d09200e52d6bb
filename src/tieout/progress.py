"""What a long run is doing. The algorithms say so here; it costs next to nothing unless someone listens."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str], None]  # told what is going on, and "" when nothing is

_UPDATES = 100  # how often a count is reported, at most

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_current: ContextVar[str] = ContextVar("stage", default="")


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(doing: str) -> Iterator[None]:
    """Name the work inside the block, such as "pairing records". The stage around it resumes afterwards."""
    token = _current.set(doing)
    _tell(doing)
    try:
        yield
    finally:
        _current.reset(token)
        _tell(_current.get())


def counted(things: Collection[T], doing: str) -> Iterator[T]:
    """Go through `things` inside some stage, saying how many are done."""
    if _listener.get() is None or len(things) < _UPDATES or not _current.get():
        yield from things
        return
    for done, thing in enumerate(things):
        if done % (len(things) // _UPDATES) == 0:
            _tell(f"{doing}, {done:,} of {len(things):,}")
        yield thing
    _tell(_current.get())


def _tell(doing: str) -> None:
    if listener := _listener.get():
        listener(doing)
