"""Which changes to a work tree git made: by a checkout, merge, pull, rebase, cherry-pick, reset or stash.

Names are relative to the root of the repository.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from tieout.sources.repository import Move, Repository

_LANDMARK = 3  # entries of the reflog. One alone may be repeated within its second
_MOST_MOVES = 1000
_MOST_COMMITS = 30  # of branches, and again of a file's past, in which its new content is looked for
_MOST_NAMES = 200


class Position(NamedTuple):
    """Where a repository stood."""

    moves: list[Move]  # the latest, first
    stashes: list[str]
    merging: list[str]  # the files of a merge that was under way


class Arrivals(NamedTuple):
    whole: set[str]  # files that are as git left them
    bases: dict[str, bytes | None]  # as git left the files that were edited afterwards
    discarded: set[str]  # those of `whole` in which changes that were never committed are gone


def position(repository: Repository) -> Position:
    stashes = [move.commit for move in repository.moves("refs/stash", _MOST_MOVES)]
    return Position(repository.moves("HEAD", _LANDMARK), stashes, repository.merging())


def since(
    repository: Repository, start: Position, names: Collection[str], was: Callable[[str], bytes | None]
) -> Arrivals:
    """`names` are the files that changed, and `was` gives each as it was at the start."""
    moves = _moves_since(repository, start)
    stashes = [move.commit for move in repository.moves("refs/stash", _MOST_MOVES)]
    found = Arrivals({*start.merging, *repository.merging()}.intersection(names), {}, set())
    now = repository.blobs_on_disk(names)
    sources: dict[str, tuple[str, str]] = {}  # the commits between which git took a file
    for old, new in _journeys(start.moves[0].commit if start.moves else repository.empty_tree(), moves):
        for name in repository.changed(old, new).intersection(names):
            sources[name] = sources.get(name, (old, new))[0], new
    for stash in {*start.stashes, *stashes} if set(start.stashes) != set(stashes) else start.stashes[:_MOST_COMMITS]:
        for name, holder in _stashed(repository, stash, names):
            applied = repository.blobs_in([holder], [name]).get((holder, name)) == now.get(name)
            if stash not in stashes or (applied and stash in start.stashes):
                found.whole.add(name)
            elif stash not in start.stashes and not applied:
                sources[name] = sources.get(name, (holder, f"{stash}^"))
    blobs = repository.blobs_in({commit for pair in sources.values() for commit in pair}, sources)

    def content(commit: str, name: str) -> bytes | None:
        blob = blobs.get((commit, name))
        return b"".join(repository.stream(blob, checked_out_as=name)) if blob else None

    for name in sources.keys() - found.whole:
        old, new = sources[name]
        # Where git merged into changes that were not committed, what it left is kept nowhere.
        if blobs.get((new, name)) == now.get(name) or content(old, name) != was(name):
            found.whole.add(name)
        else:
            found.bases[name] = content(new, name)
    _add_restored(repository, start, moves, {name: now.get(name) for name in names if name not in sources}, found)
    return found


def _moves_since(repository: Repository, start: Position) -> list[Move]:
    """The oldest first."""
    moves = repository.moves("HEAD", _MOST_MOVES)
    size = len(start.moves)
    count = next((at for at in range(len(moves) + 1) if moves[at:][: size or None] == start.moves), 0)
    return moves[:count][::-1]


def _is_own(move: Move) -> bool:
    """Whether it recorded what was in the work tree already."""
    return move.action.startswith("commit") and not move.action.startswith(("commit (merge)", "commit (cherry-pick)"))


def _journeys(start: str, moves: list[Move]) -> Iterator[tuple[str, str]]:
    """The two ends of each run of moves that wrote the work tree. A rebase goes far, and comes most of the way back."""
    origin = here = start
    for move in moves:
        if _is_own(move) or move.action.startswith("reset"):  # a reset may leave the work tree alone
            yield origin, here
            origin = move.commit
        here = move.commit
    yield origin, here


def _stashed(repository: Repository, stash: str, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each file that a stash holds, with the commit that has it. Untracked files are in its third parent."""
    yield from ((name, stash) for name in repository.changed(f"{stash}^", stash).intersection(names))
    untracked = repository.blobs_in([f"{stash}^3"], names)
    yield from ((name, holder) for holder, name in untracked)


def _add_restored(
    repository: Repository, start: Position, moves: list[Move], now: dict[str, str | None], found: Arrivals
) -> None:
    """Files that git wrote from some commit, as `git restore`, `git checkout REV -- FILE` and a hard reset do."""
    if not start.moves:
        return
    head = start.moves[0].commit
    foreign = list(takewhile(lambda move: not _is_own(move), moves))
    own = {move.commit for move in moves[len(foreign) :]}
    committed = {name for move in moves if _is_own(move) for name in repository.changed(f"{move.commit}^", move.commit)}
    # Git notes the time stamps of the files that it writes, so one that was written back by hand still counts as stale.
    names = sorted(now.keys() - found.whole - committed - repository.stale(now))
    resets = [move.commit for move in foreign if move.action.startswith("reset") and move.commit != head]
    names = [name for name in names if now[name] or resets]
    if not names:
        return
    past = repository.past(head, names[:_MOST_NAMES], _MOST_COMMITS)
    commits = {head, *resets, *past, *repository.tips(_MOST_COMMITS)} - own
    blobs = repository.blobs_in(commits, names)
    for name in names:
        if now[name] is None:
            if (head, name) in blobs and (resets[-1], name) not in blobs:
                found.whole.add(name)
        elif any(blobs.get((commit, name)) == now[name] for commit in commits):
            found.whole.add(name)
            if blobs.get((head, name)) == now[name]:
                found.discarded.add(name)


def in_other_repositories(root: str, names: Collection[str]) -> set[str]:
    """Those in submodules and nested work trees, which have turns of their own."""
    folders = {
        "/".join(parts[:depth]) for name in names for parts in [name.split("/")] for depth in range(1, len(parts))
    }
    nested = tuple(f"{folder}/" for folder in folders if os.path.lexists(os.path.join(root, folder, ".git")))
    return {name for name in names if name.startswith(nested)}
