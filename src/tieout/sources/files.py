"""Read files and folders."""

from __future__ import annotations

import os
import stat

from tieout.errors import TieoutError
from tieout.sources.pair import Pair, Side

_LITTER = frozenset(
    {
        *(".git", ".hg", ".svn", ".jj"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
        *(".venv", ".tox", "node_modules"),
        *(".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"),
    }
)
# Lock files of Microsoft Office and LibreOffice, and the resource forks of macOS.
_LITTER_PREFIXES = ("~$", ".~lock.", "._")


def is_litter(name: str) -> bool:
    """Whether a tool, and not an author, leaves a file or folder of this name."""
    vim_swap = name.startswith(".") and name.endswith(".swp")
    return name in _LITTER or name.startswith(_LITTER_PREFIXES) or vim_swap


def read_paths(before: str, after: str) -> Pair:
    """Read two paths, each a file, a folder or a pipe."""
    try:
        return Pair(_read_side(before, after), _read_side(after, before))
    except OSError as error:
        raise unreadable(error) from error


def read_entry(path: str) -> bytes | None:
    """A file's bytes or a symbolic link's target. None for anything else, since opening a pipe or device can block."""
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(path))
    return _read(path) if stat.S_ISREG(mode) else None


def unreadable(error: OSError) -> TieoutError:
    return TieoutError(f"cannot read {error.filename}: {error.strerror}")


def _read_side(path: str, other: str) -> Side:
    if path == os.devnull:  # how git's diff drivers name the missing side of an added or deleted file
        return Side({}, path, None)
    mode = os.stat(path).st_mode
    if stat.S_ISDIR(mode):
        return Side(_read_folder(path, os.stat(other)), path, os.path.join(path, ""))
    if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
        raise TieoutError(f"cannot read {path}: not a file, a folder or a pipe")
    # A pipe's name says nothing of its format, so it borrows the name of the file that it is compared with.
    named = next((candidate for candidate in (path, other) if _is_named_file(candidate)), "input")
    return Side({os.path.basename(named): _read(path)}, path, None)


def _is_named_file(path: str) -> bool:
    return os.path.isfile(path) and path != "/dev/stdin" and not path.startswith("/dev/fd/")


def _read_folder(root: str, other_side: os.stat_result) -> dict[str, bytes]:
    files = {}
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as entries:
            for entry in entries:
                if is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    # In `check . out/`, out/ is no part of the original.
                    if not os.path.samestat(os.stat(entry.path), other_side):
                        pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif (data := read_entry(entry.path)) is not None:
                    files[prefix + entry.name] = data
    return dict(sorted(files.items()))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        error.filename = path  # a failed read, unlike a failed open, names no file
        raise
