"""The changes that no step has yet, which may be the work of several hands and be recorded in parts."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import replace

from tieout.errors import TieoutError
from tieout.history import disk, interludes, stamps, store
from tieout.history.disk import Content, Version
from tieout.history.interludes import Interlude
from tieout.history.store import Changes, Entry, Store
from tieout.history.workspace import Workspace

_USUAL_MODE = 0o644


class Pending:
    """Reading the files stores their content, so they may change again before they are recorded."""

    def __init__(self, workspace: Workspace, history: Store, seconds: float) -> None:
        self._root, self._last, self._seen = workspace.root, history.last_id(), stamps.last_seen(workspace.root)
        with history.transaction():
            self._survey = workspace.survey(history, whole=True, keep=True, until=time.monotonic() + seconds)
        if self._survey.unread:
            self._save_stamps(recorded=False)
            raise TieoutError(
                f"{self._survey.unread:,} files are still to be copied into the history, which goes on at the next "
                "prompt. Name what need not be kept in .tieoutignore"
            )
        self._recorded = history.state(self._last)
        self.changes = store.difference(self._recorded, self._survey.state)

    def interlude(self, history: Store) -> Interlude | None:
        """What other commands have recorded since a hook last finished, if anything."""
        return interludes.since(history, self._seen) if self._seen and self._seen < self._last else None

    def changed_at(self, name: str) -> float:
        """When a file last changed. For one that is gone, when its folder did."""
        path = self._root / name
        while not os.path.lexists(path):
            path = path.parent
        status = path.lstat()
        return max(status.st_mtime, status.st_ctime)

    def was(self, history: Store, name: str) -> bytes | None:
        return history.get(self._recorded[name].hash) if name in self._recorded else None

    def stored(self, history: Store, files: Mapping[str, bytes | None]) -> Changes:
        """Versions that the files passed through on their way to the present."""
        versions: dict[str, Version | None] = dict.fromkeys(files)
        with history.transaction():
            for name, data in files.items():
                if data is not None:
                    like = self._survey.state.get(name) or self._recorded.get(name)
                    versions[name] = Content(data, like.mode if like else _USUAL_MODE).version
                    history.put(disk.digest(data), data)
        return versions

    def record(self, history: Store, entry: Entry, changes: Changes) -> int | None:
        """Add a step, and return its id. There is none if it changes nothing, unless it is the first snapshot."""
        with history.transaction():
            last = history.last_id()
            state = history.state(last)
            changes = {name: version for name, version in changes.items() if state.get(name) != version}
            step = last + 1 if changes or not history.has_snapshot() else None
            if step:
                history.add(replace(entry, id=step, whole=True), changes)
        self._last, self._recorded = step or last, store.apply(state, changes)
        self.changes = store.difference(self._recorded, self._survey.state)
        return step

    def finish(self) -> None:
        self._save_stamps(recorded=not self.changes)

    def _save_stamps(self, *, recorded: bool) -> None:
        hashes = {name: version.hash for name, version in self._survey.state.items()}
        stamps.save(self._root, self._survey.stamps, hashes, self._last, recorded=recorded)
