"""Where a search stops at its limit and a fault could lie beyond, the report says so, and the edit does not tie out.

A limit after which all that is left becomes a finding hides nothing, and is only noted. docs/speed.md lists both kinds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tieout.report import Unverified

_stopped: ContextVar[list[Unverified] | None] = ContextVar("stopped", default=None)


@contextmanager
def watch() -> Iterator[list[Unverified]]:
    """Gather an entry for each search that is cut short inside the block."""
    stopped: list[Unverified] = []
    token = _stopped.set(stopped)
    try:
        yield stopped
    finally:
        _stopped.reset(token)


def allows(needed: int, limit: int, unit: str, question: str, *, hides: bool = True) -> bool:
    """Whether a search is within its limit. If it is not, `question` is reported as left open."""
    if needed <= limit:
        return True
    entry = Unverified(f"{question}: the search stops at {limit:,} {unit}", cut_short=hides)
    stopped = _stopped.get()
    if stopped is not None and entry not in stopped:
        stopped.append(entry)
    return False
