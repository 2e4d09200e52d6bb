"""A user's marks on the steps of one transcript. Each is stored as soon as it is made."""

from __future__ import annotations

import getpass
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from tieout.delegation import marks
from tieout.delegation.results import AgentStep, Steps
from tieout.delegation.work import Mark, Protocol
from tieout.errors import TieoutError


class Wish(NamedTuple):
    """What a user would like the next time that there is such a step."""

    label: str
    protocol: Protocol | None
    amount: Literal["less", "more", ""] = ""


NO_WISH = Wish("no preference", None)
# By the key that chooses each.
WISHES = {
    "a": Wish("ask first", "consult"),
    "t": Wish("tell me after", "disclose"),
    "l": Wish("less of it", "calibrate", "less"),
    "m": Wish("more of it", "calibrate", "more"),
    "j": Wish("just do it", "silent"),
}


def wish_of(mark: Mark | None) -> str:
    """Its key, or nothing."""
    return next((key for key, wish in WISHES.items() if mark and wish[1:] == (mark.protocol, mark.amount)), "")


class Marking:
    def __init__(self, result: Steps, folder: str | os.PathLike[str]) -> None:
        self._folder, self._user = folder, _user()
        own = {mark.step: mark for mark in marks.load(folder) if mark.user == self._user}
        self.result = result.with_steps(replace(step, mark=own[step.id]) for step in result.steps if step.id in own)

    def find(self, name: int | str) -> AgentStep:
        """A step that can be marked, by its number or its id."""
        steps = self.result.steps
        step = next((step for step in steps if str(name) in (str(step.number), step.id)), None)
        if step is None:
            raise TieoutError(f"{self.result.source} has no step {name}: it has {len(steps):,}")
        if not step.is_placed:
            raise TieoutError(f"cannot mark step {name}: the log does not hold its request, so give that with --asked")
        return step

    def mark(self, choices: Iterable[tuple[AgentStep, bool]], wish: Wish = NO_WISH) -> None:
        """Each step, and whether it was wanted."""
        made = [(step, Mark(step.id, step.act, wanted, *wish[1:], self._user)) for step, wanted in choices]
        if made:
            marks.save(self._folder, [mark for _, mark in made])
            self.result = self.result.with_steps(replace(step, mark=mark) for step, mark in made)

    def clear(self, step: AgentStep) -> None:
        marks.save(self._folder, [], forget=[(step.id, self._user)])
        self.result = self.result.with_steps([replace(step, mark=None)])


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return ""
