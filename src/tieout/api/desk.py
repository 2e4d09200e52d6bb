"""The files of one edit on disk: reading them, and writing the result or keeping the attempt."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tieout import formats, sources
from tieout.api.paths import is_private
from tieout.contract import Contract
from tieout.editor.outcome import Edit
from tieout.errors import TieoutError
from tieout.history import Workspace, write_file
from tieout.history.disk import digest
from tieout.history.folders import require_empty, write_folder

RECEIPT = 1  # the version of a receipt's keys
_MOST_FILES = 300
_ATTEMPTS_KEPT = 10
_EDITABLE_PACKAGES = ("docx", "xlsx")


class Desk:
    """Files are named from the folder that holds all the paths, and new ones are made inside it."""

    def __init__(self, paths: Sequence[str], context: Sequence[str], out: str | os.PathLike[str] | None) -> None:
        if not paths:
            raise TieoutError("there is no file to edit")
        for given in paths:
            Workspace.find(given)  # which settles a write that was interrupted
        found = {path: data for given in paths for path, data in _read(given, editing=True)}
        self.root = Path(os.path.commonpath([p if p.is_dir() else p.parent for p in map(_absolute, paths)]))
        fixed = {path: data for given in context for path, data in _read(given, editing=False)}
        real = set(map(os.path.realpath, fixed))
        found = {path: data for path, data in found.items() if os.path.realpath(path) not in real}
        if not found:
            raise TieoutError(f"there is no text, docx or xlsx file to edit in {', '.join(paths)}")
        if len(found) + len(fixed) > _MOST_FILES:
            raise TieoutError(f"that is {len(found) + len(fixed):,} files, and an edit takes {_MOST_FILES} at most")
        self.files = {path.relative_to(self.root).as_posix(): data for path, data in sorted(found.items())}
        self.read_only: dict[str, bytes] = {}
        for path, data in sorted(fixed.items()):
            name = path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name
            while name in self.files or name in self.read_only:
                name = f"context/{name}"
            self.read_only[name] = data
        self._out = None if out is None else _absolute(out)
        if out is not None:
            require_empty(Path(out))

    def is_taken(self, name: str) -> bool:
        """Whether a new file could not be made under this name without harm."""
        if name in self.read_only:
            return True
        path = (self._out or self.root) / name
        above = (folder for folder in path.parents if folder.is_relative_to(self._out or self.root))
        blocked = any(os.path.lexists(f) and (f.is_symlink() or not f.is_dir()) for f in above if f != self.root)
        return blocked or os.path.lexists(path)

    def write(self, edit: Edit, contract: Contract, model: str) -> int | None:
        """Returns the step in the history. A folder of its own has none."""
        if self._out:
            write_folder(self._out, edit.files)
            return None
        names = [name for name in {**self.files, **edit.files} if self.files.get(name) != edit.files.get(name)]
        changes = {self.root / name: edit.files.get(name) for name in names}
        expected = {self.root / name: self.files.get(name) for name in (*self.files, *names)}
        receipt = self._receipt(edit, contract, model, names)
        return Workspace.at(self.root).write(changes, expected, actor="model", asked=contract, receipt=receipt)

    def _receipt(self, edit: Edit, contract: Contract, model: str, names: Sequence[str]) -> dict[str, Any]:
        report, said = edit.report, edit.to_dict()
        patterns = [f"{pattern.kind} {pattern.summary}" for pattern in report.patterns]
        checks = {"verdict": report.verdict, "score": asdict(report.score), "patterns": patterns}
        checks["unverified"] = [item.message for item in report.unverified]
        sides = {"before": self.files, "after": edit.files}
        return {
            "receipt": RECEIPT,
            "request": contract.asked,
            "model": model,
            "plan": said["plan"],
            "policy": said["policy"],
            "checks": checks | {"rounds": edit.rounds, "mended": said["mended"]},
            "usage": said["usage"],
            "files": {name: {side: _hash(files.get(name)) for side, files in sides.items()} for name in names},
            "context": {name: _hash(data) for name, data in self.read_only.items()},
        }

    def keep(self, edit: Edit, instruction: str, elsewhere: bool) -> str | None:
        """Store the best attempt, in the history's folder unless it is to be `elsewhere`, and say where."""
        if edit.attempt is None:
            return None
        home = None
        if not (elsewhere or self._out):
            home = Workspace.at(self.root).folder / "attempts"
            if home.is_symlink():
                raise TieoutError(f"will not write to {home}: it is a link")
            home.mkdir(exist_ok=True)
            for old in sorted(home.iterdir())[: -_ATTEMPTS_KEPT + 1]:
                shutil.rmtree(old, ignore_errors=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-" if home else "tieout-", dir=home))
        write_folder(folder / "files", edit.attempt)
        write_file(folder / "edit.json", json.dumps({"request": instruction, **edit.to_dict()}, indent=2).encode())
        return str(folder / "files")


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(path))


def _read(given: str, *, editing: bool) -> Iterator[tuple[Path, bytes]]:
    """Of a folder, hidden files and links are left out: they may hold secrets, or lead out of it."""
    path = _absolute(given)
    if given and not (path.is_dir() or path.is_file()) and path.exists():
        raise TieoutError(f"cannot read {given}: not a file or a folder")
    for name, data in sources.load(given, os.devnull).before.files.items():
        document = formats.read(name, data)
        usable = bool(document.encoding) or document.format in _EDITABLE_PACKAGES
        usable = usable or (not editing and document.family == "office")
        if not path.is_dir():
            if not usable:
                raise TieoutError(f"cannot {'edit' if editing else 'read'} {given}: it is not text, docx or xlsx")
            yield path, data
        elif usable and not is_private(name, path / name):
            yield path / name, data


def _hash(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
