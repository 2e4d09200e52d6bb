"""What users have said of steps, kept in `.tieout/marks.json`."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable
from typing import Any

from tieout.delegation.work import PROTOCOLS, WORKS, Act, Mark
from tieout.errors import TieoutError
from tieout.history import FOLDER, root_above

VERSION = 1
_FILE = "marks.json"


def load(folder: str | os.PathLike[str] = ".") -> list[Mark]:
    """The marks of the workspace at or above `folder`, oldest first."""
    root = root_above(folder)
    return _read(os.path.join(root, FOLDER, _FILE)) if root else []


def save(folder: str | os.PathLike[str], marks: Iterable[Mark], forget: Collection[tuple[str, str]] = ()) -> None:
    """Add marks, each in place of its user's earlier one on that step. `forget` holds (step, user) pairs."""
    from tieout.history import Workspace, write_file  # late: loading needs no lock

    workspace = Workspace.at(folder)
    path = os.fspath(workspace.folder / _FILE)
    with workspace.locked():
        new = {(mark.step, mark.user): mark for mark in marks}
        gone = {*new, *forget}
        kept = [mark for mark in _read(path) if (mark.step, mark.user) not in gone]
        rows = [{**mark._asdict(), "act": mark.act._asdict()} for mark in (*kept, *new.values())]
        write_file(path, json.dumps({"version": VERSION, "marks": rows}, indent=1).encode())


def _read(path: str) -> list[Mark]:
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        if stored["version"] > VERSION:
            raise TieoutError(f"{path} was written by a newer tieout")
        return [_mark(row) for row in stored["marks"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise TieoutError(f"{path} is damaged: mend it, or delete it to start again") from error


def _mark(row: dict[str, Any]) -> Mark:
    act = Act(**{**row["act"], "paths": tuple(row["act"]["paths"])})
    mark = Mark(**{**row, "act": act})
    if act.work not in WORKS or act.initiator not in ("user", "ai") or mark.protocol not in (None, *PROTOCOLS):
        raise ValueError(mark)
    return mark
