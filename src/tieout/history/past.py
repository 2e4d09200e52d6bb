"""Any version of any file, for those that read a history."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tieout.errors import TieoutError
from tieout.history import disk, store
from tieout.history.disk import Version
from tieout.history.store import Changes, Entry, Store
from tieout.history.workspace import Workspace
from tieout.sources.git import MAX_SIBLING_BYTES, MAX_SIBLINGS
from tieout.timeline import Step


class Past:
    def __init__(self, history: Store) -> None:
        self._history = history
        self._unstored: dict[str, bytes] = {}
        self._versions: dict[str, list[tuple[int, Version | None]]] = defaultdict(list)
        self.entries: dict[int, Entry] = {}
        self.changed: dict[int, tuple[str, ...]] = {}
        self.accepted = frozenset(history.accepted())
        self.too_large: list[str] = []  # files that are there now, and in no step
        self.last_recorded = history.last_id()
        for entry in history.entries():
            self.add(entry, history.changes(entry.id))

    @classmethod
    @contextmanager
    def with_present(cls, workspace: Workspace) -> Iterator[Past]:
        """The history, and as one more step whatever has changed since. Other processes are held up only briefly."""
        with workspace.locked() as history:
            past = cls(history)
            if not past.entries:
                raise no_history(workspace.root)
            past._add_present(workspace)
            history.release()
            yield past

    def add(self, entry: Entry, changes: Changes) -> None:
        """In memory alone."""
        self.entries[entry.id], self.changed[entry.id] = entry, tuple(changes)
        for name, version in changes.items():
            self._versions[name].append((entry.id, version))

    def _add_present(self, workspace: Workspace) -> None:
        survey = workspace.survey(self._history)
        present, self.too_large = survey.state, survey.too_large
        changes = store.difference(self._history.state(self.last), present)
        for name in changes:
            content = disk.read(workspace.root / name) if changes[name] else None
            changes[name] = content.version if content else None
            if content:
                self._unstored[content.version.hash] = content.data
        if changes:
            self.add(Entry(self.last + 1, "person"), changes)

    @property
    def first(self) -> int:
        return next(iter(self.entries))

    @property
    def last(self) -> int:
        return next(reversed(self.entries))

    def entry(self, step: int) -> Entry:
        """A recorded step that the user named."""
        if step not in self.entries or step > self.last_recorded:
            raise TieoutError(f"there is no step {step}: the history runs from {self.first} to {self.last_recorded}")
        return self.entries[step]

    def version(self, name: str, step: int) -> Version | None:
        versions = self._versions.get(name, [])
        at = bisect_right(versions, step, key=lambda pair: pair[0])
        return versions[at - 1][1] if at else None

    def read(self, name: str, step: int) -> bytes | None:
        if (version := self.version(name, step)) is None:
            return None
        return self._unstored[version.hash] if version.hash in self._unstored else self._history.get(version.hash)

    def files(self, names: Iterable[str], step: int) -> dict[str, bytes]:
        return {name: data for name in sorted(names) if (data := self.read(name, step)) is not None}

    def sides(self, names: Collection[str], start: int, end: int) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """These files after two steps, each time with the unchanged files that the edit may have drawn on."""
        before, after = self.files(names, start), self.files(names, end)
        asked = "\n".join(entry.contract.asked for step, entry in self.entries.items() if start < step <= end)
        added = after.keys() - before.keys()
        folders, stems = {posixpath.dirname(name) for name in names}, {_stem(name) for name in added}

        def remoteness(name: str) -> tuple[bool, bool, bool]:
            folder = posixpath.dirname(name)
            beside = folder in folders or any(f"{other}/".startswith(f"{folder}/") or not folder for other in folders)
            return _stem(name) not in asked, _stem(name) not in stems, not beside

        others = (name for name in self._versions if name not in names and _stem(name) and self.version(name, start))
        near = sorted((rank, name) for name in others if not all(rank := remoteness(name)))[:MAX_SIBLINGS]
        sources = self.files((name for _, name in near), start)
        sources = {name: data for name, data in sources.items() if len(data) <= MAX_SIBLING_BYTES}
        return before | sources, after | sources

    def undone(self, until: int) -> dict[int, int]:
        """For each step that stood undone after `until`, the step that undid it."""
        undone: dict[int, int] = {}
        for step, entry in reversed(self.entries.items()):
            if step <= until and entry.undoes is not None and step not in undone:
                undone[entry.undoes] = step
        return undone

    def step(self, step: int) -> Step:
        """Not checked."""
        return replace(step_of(self.entries[step], self.changed[step]), recorded=step <= self.last_recorded)


def step_of(entry: Entry, files: Iterable[str]) -> Step:
    made = Step(entry.id, entry.time, entry.actor, entry.contract.asked, entry.note)
    return replace(made, files=tuple(files), undoes=entry.undoes, receipt=entry.receipt)


def no_history(place: object) -> TieoutError:
    return TieoutError(f"there is no snapshot of {place}: run `tieout snapshot` before an edit")


def _stem(name: str) -> str:
    return posixpath.basename(name).partition(".")[0]
