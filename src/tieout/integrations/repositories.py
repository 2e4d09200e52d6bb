"""What git has to do with a turn. A project may be a repository, a folder inside one, or in none."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from typing import Any

from tieout.errors import TieoutError
from tieout.history import root_above
from tieout.sources import arrivals
from tieout.sources.arrivals import Arrivals, Position
from tieout.sources.repository import Move, Repository


def _repository(root: str) -> Repository | None:
    try:
        return Repository(root) if root_above(root, ".git") else None
    except TieoutError:  # git is not installed, or does not trust the folder
        return None


def position_of(root: str) -> Position | None:
    return arrivals.position(repository) if (repository := _repository(root)) else None


def brought_by_git(root: str, stored: Any, names: Collection[str], was: Callable[[str], bytes | None]) -> Arrivals:
    """Since the `stored` position. Names are from the root of the project."""
    if not stored or not names or not (repository := _repository(root)):
        return Arrivals(set(), {}, set())
    moves, stashes, merging = stored
    start = Position([Move(*move) for move in moves], stashes, merging)
    prefix = os.path.join(root, "").removeprefix(os.path.join(repository.root, "")).replace(os.sep, "/")
    found = arrivals.since(repository, start, {prefix + name for name in names}, lambda name: was(name[len(prefix) :]))
    return Arrivals(
        {name[len(prefix) :] for name in found.whole} | arrivals.in_other_repositories(root, names),
        {name[len(prefix) :]: data for name, data in found.bases.items()},
        {name[len(prefix) :] for name in found.discarded},
    )
