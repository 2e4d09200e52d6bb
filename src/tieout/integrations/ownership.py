"""Whose work a changed file is, where several sessions are at work in one project."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tieout.integrations.sessions import Call, Session

_TICK = 0.02  # seconds by which a file's time may lag the clock


class Hand(NamedTuple):
    """What one session has done in its turn."""

    session: str
    request: str
    proposal: str  # the agent's own words, which the user took up
    began: float
    calls: list[Call]  # those that may have written

    @classmethod
    def of(cls, session: Session) -> Hand:
        turn, calls = session.turn(), session.calls()
        plan = next((call.plan for call in reversed(calls) if call.plan), "")
        proposal = "\n".join(filter(None, (turn.proposal, plan)))
        return cls(session.name, turn.request, proposal, turn.began, [call for call in calls if call.writes])

    def last_call(self, before: float) -> float:
        return max((call.time for call in self.calls if call.time <= before + _TICK), default=0.0)

    def named(self, name: str) -> bool:
        return covers((path for call in self.calls for path in call.paths), name)


def covers(paths: Iterable[str], name: str) -> bool:
    """Whether the file is one of these, lies in one, or fits one's wildcards."""
    return any(name == path or fnmatchcase(name, path) or fnmatchcase(name, f"{path}/*") for path in paths)


def owners(name: str, changed: float, hands: Sequence[Hand]) -> list[Hand]:
    """Those whose calls named the file, or else the one that last made a call before it changed."""
    active = [hand for hand in hands if hand.began and hand.began <= changed + _TICK]
    if named := [hand for hand in active if hand.named(name)]:
        return named
    return [max(active, key=lambda hand: (hand.last_call(changed), hand.began))] if active else []
