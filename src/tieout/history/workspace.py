"""A folder with a history: recording its files, and writing to them."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history import FOLDER, disk, journal, root_above, stamps, store
from tieout.history.disk import Content
from tieout.history.store import Entry, State, Store
from tieout.timeline import Actor


class Survey(NamedTuple):
    """The files as they are now."""

    state: State
    too_large: list[str]
    stamps: dict[str, int]  # of every file and folder on which `state` depends
    unread: int  # files for which there was no time


@dataclass(frozen=True, slots=True)
class Workspace:
    """Holds nothing open between calls, so threads and processes can share one."""

    root: Path

    @classmethod
    def find(cls, path: str | os.PathLike[str]) -> Workspace | None:
        """The nearest workspace at or above `path`, with any interrupted write settled."""
        root = root_above(path)
        if root is None:
            return None
        workspace = cls(Path(root))
        if journal.is_open(workspace.root):
            with workspace.locked():
                pass
        return workspace

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> Workspace:
        """As `find`, or else a new workspace: at the root of the git repository, or in the folder of `path`."""
        if found := cls.find(path):
            return found
        real = Path(os.path.realpath(path))
        nearest = next(folder for folder in (real, *real.parents) if folder.is_dir())
        workspace = cls(Path(root_above(real, ".git") or nearest))
        try:
            workspace.folder.mkdir(0o700, exist_ok=True)  # it will hold copies of private files
        except OSError as error:
            raise TieoutError(f"cannot make {workspace.folder}: {error.strerror}") from error
        with workspace.locked():
            return workspace

    @property
    def folder(self) -> Path:
        return self.root / FOLDER

    @contextmanager
    def locked(self) -> Iterator[Store]:
        """The history, with any interrupted write settled and every other tieout kept out."""
        with store.locked(self.folder) as history:
            journal.settle(self.root, history.last_id())
            for draft in self.folder.glob(f"{FOLDER}-*.tmp"):
                disk.remove(draft)
            if not (self.folder / ".gitignore").exists():
                disk.replace(self.folder / ".gitignore", Content(b"*\n"))
            yield history

    def accept(self, ids: Iterable[str]) -> None:
        with self.locked() as history, history.transaction():
            history.accept([ids] if isinstance(ids, str) else ids)

    def accepted(self) -> frozenset[str]:
        with self.locked() as history:
            return frozenset(history.accepted())

    def write(
        self,
        changes: Mapping[Path, bytes | None],
        expected: Mapping[Path, bytes | None],
        *,
        actor: Actor,
        asked: str | Contract = "",
        note: str = "",
        receipt: Mapping[str, Any] | None = None,
    ) -> int:
        """Write all of `changes` or none, as one step, and return its id. None stands for no file.

        Refuses unless each file in `expected` is as given there. What has changed since the last step is first
        recorded as a person's step. If `changes` change nothing, the id is that of the last step.
        """
        contents = {
            self._name_of(path, follow=data is not None): None if data is None else Content(data)
            for path, data in changes.items()
        }
        if len(contents) < len(changes):
            raise TieoutError("two of the paths to write are the same file; no file was written")
        contract = Contract(asked) if isinstance(asked, str) else asked
        with self.locked() as history:
            state = self.catch_up(history, also=contents)
            for path, data in expected.items():
                if not _holds(Path(path), data):
                    raise journal.changed_since_read(path)
            entry = Entry(history.last_id() + 1, actor, contract, note, receipt=receipt)
            self.commit(history, entry, contents, state)
            return history.last_id()

    def survey(
        self,
        history: Store,
        *,
        whole: bool = False,
        also: Collection[str] = (),
        keep: bool = False,
        until: float | None = None,
    ) -> Survey:
        """Read the files, and under `keep` store their content. `until`, by `time.monotonic`, is when to give up.

        Until someone asks for a snapshot of the `whole` workspace, only the files that tieout has written count. So a
        repair in a downloads folder does not copy that folder.
        """
        from tieout.history.scan import Scan  # late: pathspec is slow to import

        recorded, known = history.state(history.last_id()), stamps.load(self.root)
        scan = Scan(self.root, {*recorded, *also}, whole=whole or history.has_snapshot())
        state, unread = {}, 0
        for name, mode in sorted(scan.modes.items()):
            stamp, hash = known.get(name, (None, ""))
            same = stamp == scan.stamps[name] != stamps.UNSURE
            if same and ((name in recorded and recorded[name].hash == hash) or history.has(hash)):
                state[name] = disk.Version(hash, mode)
            elif until is not None and time.monotonic() > until:
                unread += 1
            elif content := disk.read(self.root / name):
                state[name] = content.version
                if keep:
                    _put(history, name, state[name].hash, content.data)
        return Survey(state, scan.too_large, scan.stamps, unread)

    def catch_up(self, history: Store, also: Collection[str] = ()) -> State:
        """Record what has changed since the last step as a person's work."""
        last = history.last_id()
        with history.transaction():
            state = self.survey(history, also=also, keep=True).state
            changes = store.difference(history.state(last), state)
            if changes or not last:
                history.add(Entry(last + 1, "person"), changes)
        return state

    def commit(self, history: Store, entry: Entry, contents: Mapping[str, Content | None], state: State) -> None:
        """Write files that are now as in `state`, and record `entry` with them."""
        contents = {name: content for name, content in contents.items() if _differs(content, state.get(name))}
        if not contents:
            return
        try:
            journal.swap_in(self.root, entry.id, contents, state)
            with history.transaction():
                history.add(entry, {name: self._written(history, name, new) for name, new in contents.items()})
        finally:
            journal.settle(self.root, history.last_id(), lenient=True)

    def _written(self, history: Store, name: str, content: Content | None) -> disk.Version | None:
        if content is None:
            return None
        mode = content.mode if content.mode == disk.LINK else (self.root / name).stat().st_mode & disk.PERMISSIONS
        version = Content(content.data, mode).version
        _put(history, name, version.hash, content.data)
        return version

    def _name_of(self, path: Path, *, follow: bool) -> str:
        folder, last = os.path.split(path)
        real = Path(os.path.realpath(path)) if follow else Path(os.path.realpath(folder), last)
        if not real.is_relative_to(self.root):
            raise TieoutError(f"will not write {path}: it leads out of {self.root}")
        name = real.relative_to(self.root).as_posix()
        disk.inside(self.root, name)
        return name


def _put(history: Store, name: str, hash: str, data: bytes) -> None:
    if len(data) > store.MAX_BLOB_BYTES:
        raise TieoutError(f"{name} is too large for the history")
    history.put(hash, data)


def _holds(path: Path, data: bytes | None) -> bool:
    """A link may have been read as its own text, or as the file that it leads to."""
    found = (disk.read(place) for place in dict.fromkeys((path, Path(os.path.realpath(path)))))
    return any((content.data if content else None) == data for content in found)


def _differs(content: Content | None, version: disk.Version | None) -> bool:
    if content is None or version is None:
        return content is not None or version is not None
    return disk.digest(content.data) != version.hash or content.mode not in (None, version.mode)
