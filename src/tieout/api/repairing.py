"""`tieout.repair()`."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tieout import history
from tieout.api.checking import check_pair, contract_of
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history.folders import drafting, require_empty
from tieout.history.sides import load_with_accepted
from tieout.limits import Unread
from tieout.nouns import counted

if TYPE_CHECKING:
    from tieout.mender import Mending

PathLike = str | os.PathLike[str]

ALL = "all"  # in place of an id, picks every finding


def repair(
    before: PathLike | None = None,
    after: PathLike | None = None,
    *,
    asked: str = "",
    allow: Iterable[str] = (),
    keep: Iterable[str] = (),
    exact: bool = False,
    dates: str = "",
    decimal: str = "",
    revision: str | None = None,
    pick: Iterable[str] | None = None,
    out: PathLike | None = None,
    in_place: bool = False,
) -> Mending:
    """Undo the damage that `check` finds with the same arguments, and keep the edit.

    `pick` holds the ids of the findings to mend, or "all". Without it, findings of level damage are mended. Findings
    that were accepted are left alone.

    Writes nothing unless told to. `out` is a new or empty folder for the whole of `after`, mended. `in_place` changes
    `after` itself, as one step of its history. Raises TieoutError if the repair cannot run.
    """
    if out is not None and in_place:
        raise TieoutError("a repair goes either to a folder or in place, not both")
    job = Repair(before, after, contract_of(asked, allow, keep, exact, dates, decimal), revision)
    if out is not None:
        job.require_room(Path(out))
    mending = job.plan(None if pick is None else [pick] if isinstance(pick, str) else list(pick))
    if out is not None:
        job.write_to(Path(out), mending)
    elif in_place:
        job.write_in_place(mending)
    return mending


class Repair:
    """Two sides, read once, so that mends can be shown, chosen and then written."""

    def __init__(
        self, before: PathLike | None, after: PathLike | None, contract: Contract, revision: str | None = None
    ) -> None:
        self.pair, self._accepted = load_with_accepted(before, after, revision=revision)
        self._contract = contract
        self._is_git = after is None
        self._old_folder = Path(before) if before is not None and after is not None and os.path.isdir(before) else None
        self._home = Path(after) if after is not None else _repository_of(before)

    def plan(self, pick: Collection[str] | None = None, declined: Collection[str] = ()) -> Mending:
        """The mends, with nothing written. `declined` holds the ids of findings to leave."""
        from tieout.mender import mend  # late, so that `import tieout` stays quick

        if pick is not None:
            pick = self._known(pick)
        before, after = (side.files for side in self.pair)
        leave = self._accepted | set(declined)
        mending = mend(before, after, self._contract, pick=pick, leave=leave, may_write=self._may_write)
        return replace(mending, report=mending.report.accepting(self._accepted))

    def _known(self, pick: Collection[str]) -> set[str]:
        ids = {finding.id for finding in check_pair(self.pair, self._contract).findings}
        if unknown := sorted(set(pick) - ids - {ALL}):
            raise TieoutError(f"no finding has the id {unknown[0]}; an id changes with the files and the request")
        return ids if ALL in pick else set(pick)

    def _path(self, name: str) -> Path:
        return self._home if self.pair.after.prefix is None else self._home / name

    def _may_write(self, name: str) -> bool:
        """A link is read as the text of its target, so to write through one would change some other file."""
        if self.pair.after.prefix is None:
            return name in self.pair.after.files
        steps = [Path(name), *Path(name).parents[:-1]]
        folders = filter(None, (self._home, self._old_folder))
        return not any((folder / step).is_symlink() for folder in folders for step in steps)

    def require_room(self, out: Path) -> None:
        """Refuse a folder that cannot take the whole of AFTER."""
        if self._is_git:
            raise TieoutError("--out needs both BEFORE and AFTER, as git gives only the files that changed")
        require_empty(out)

    def write_to(self, out: Path, mending: Mending) -> None:
        """Write the whole of AFTER into a new or empty folder."""
        self.require_room(out)
        with drafting(out) as draft:
            for name, data in mending.files.items():
                self._copy(name, data, draft / name)

    def _copy(self, name: str, data: bytes, target: Path) -> None:
        source = self._path(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink() and source != self._home:
            target.symlink_to(os.fsdecode(data))
            return
        if not isinstance(data, Unread):
            target.write_bytes(data)
        elif data == self.pair.after.files.get(name):
            shutil.copyfile(source, target)
        else:
            raise TieoutError(f"{name} is too large to put back; copy it by hand")
        if source.is_file():
            shutil.copymode(source, target)

    def write_in_place(self, mending: Mending) -> int | None:
        """Change AFTER itself, all or nothing. Returns the id of the step in its history, if anything changed."""
        old = self.pair.after.files
        names = sorted(name for name in {*old, *mending.files} if old.get(name) != mending.files.get(name))
        if not names:
            return None
        if self._is_git and self.pair.after.prefix:
            raise TieoutError(f"{self.pair.after.label} is a revision, and cannot be changed")
        if not (self._home.is_file() or self._home.is_dir()):
            raise TieoutError(f"{self._home} is not a file or a folder, and cannot be changed; use --out")
        expected, changes = ({self._path(name): side.get(name) for name in names} for side in (old, mending.files))
        if self._is_git:
            expected, changes = _as_checked_out(expected, changes)
        note = f"repair: mended {counted(len(mending.mends), 'finding')}"
        return history.Workspace.at(self._home).write(
            changes, expected, actor="tieout", asked=self._contract, note=note
        )


Contents = dict[Path, bytes | None]


def _as_checked_out(expected: Mapping[Path, bytes | None], changes: Contents) -> tuple[Contents, Contents]:
    """Where git turns line ends into CRLF by itself, the work tree was read with LF. Turn them back."""
    converted = {
        path
        for path, data in expected.items()
        if data and b"\r" not in data and path.is_file() and path.read_bytes() == data.replace(b"\n", b"\r\n")
    }
    was, now = (
        {path: data.replace(b"\n", b"\r\n") if data and path in converted else data for path, data in side.items()}
        for side in (expected, changes)
    )
    return was, now


def _repository_of(target: PathLike | None) -> Path:
    """`target` is a path, or else a revision or a deleted file, which are looked for from the current folder."""
    start = target if target is not None and os.path.exists(target) else "."
    return Path(history.root_above(start, ".git") or ".")
