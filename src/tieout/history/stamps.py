"""Tell that a file has not changed without reading it. The stamps are a cache, and may be deleted at any time.

A hook asks at each end of every turn, so importing this is cheap.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from tieout.history import FOLDER

_FILE = "stamps.jsonl"
_FORMAT = 2
UNSURE = 0  # matches no file


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))


def now(root: str | os.PathLike[str]) -> int:
    """The time by the file system's own clock. A file that changed in this tick could change again unseen."""
    os.utime(os.path.join(root, FOLDER))
    return os.stat(os.path.join(root, FOLDER)).st_mtime_ns


def nothing_changed(root: str) -> bool:
    """Whether every file and folder is as it was when the history last had them all."""
    try:
        with open(os.path.join(root, FOLDER, _FILE), "rb") as file:
            head = json.loads(file.readline())
        if head["format"] != _FORMAT or not head["recorded"]:
            return False
        prefix = os.path.join(root, "")
        return all(stamp_of(os.lstat(prefix + name)) == stamp for name, stamp in head["stamps"].items())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def load(root: str | os.PathLike[str]) -> dict[str, tuple[int, str]]:
    """Each file's stamp and hash."""
    try:
        with open(os.path.join(root, FOLDER, _FILE), "rb") as file:
            head, hashes = map(json.loads, file)
        return {name: (head["stamps"][name], hash) for name, hash in hashes.items() if head["format"] == _FORMAT}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def last_seen(root: str | os.PathLike[str]) -> int | None:
    """The last step of the history when the stamps were saved."""
    try:
        with open(os.path.join(root, FOLDER, _FILE), "rb") as file:
            return int(json.loads(file.readline())["step"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def save(
    root: str | os.PathLike[str], stamps: Mapping[str, int], hashes: Mapping[str, str], step: int, *, recorded: bool
) -> None:
    """`recorded` says that `step`, the last, has the files just as they are stamped."""
    lines = ({"format": _FORMAT, "step": step, "recorded": recorded, "stamps": stamps}, hashes)
    jot(os.path.join(root, FOLDER, _FILE), "".join(f"{json.dumps(line)}\n" for line in lines))


def jot(path: str, text: str) -> None:
    """Replace a file atomically, without waiting for the disk: a crash may lose it, but never leaves half."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "x", encoding="utf-8") as file:
            file.write(text)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)
