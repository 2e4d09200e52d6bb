"""Which files a step touches, and whether a row's pattern covers them.

Patterns read as in .gitignore. pathspec would match them, but it takes longer to import than a hook may run.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import islice

_MOST_EXPANDED = 1000


def resolve(spelled: Iterable[str], folder: str) -> list[str]:
    """Absolute paths, with wildcards expanded, and a link's target beside the link."""
    paths: list[str] = []
    for path in spelled:
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\0", ""))))
        for each in _expanded(path) or [path]:
            above, name = os.path.split(each)
            paths += [os.path.join(os.path.realpath(above), name), os.path.realpath(each)]
    return list(dict.fromkeys(paths))


def _expanded(path: str) -> list[str]:
    if set("*?[").isdisjoint(path) or os.path.lexists(path):
        return []
    from glob import iglob  # late: few steps have wildcards

    return list(islice(iglob(path), _MOST_EXPANDED))


def covers(pattern: str, path: str, root: str) -> bool:
    """Whether `path` is, or lies in, something that `pattern` names below `root`."""
    return is_within(path, root) and _match(_pieces(pattern), _names(path, root))


def holds(path: str, pattern: str, root: str) -> bool:
    """Whether `path` is a folder with something in it that `pattern` names."""
    if not is_within(path, root):
        return is_within(root, path)
    for above, folders, files in os.walk(path):
        if any(covers(pattern, os.path.join(above, name), root) for name in (*folders, *files)):
            return True
    return False


def top_folder(path: str, root: str) -> str:
    """A pattern for the folder directly below `root` that holds `path`, or ""."""
    top, slash, _ = path[len(root) :].strip(os.sep).partition(os.sep)
    plain = top.isprintable() and top == top.strip() and set(top).isdisjoint("*?[\\!~,")
    return f"{top}/" if slash and plain and is_within(path, root) else ""


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _names(path: str, root: str) -> list[str]:
    # Case is folded because on macOS and Windows another case is the same file.
    return [name for name in path[len(root) :].casefold().split(os.sep) if name]


def _pieces(pattern: str) -> list[str]:
    pieces = [piece for piece in pattern.casefold().split("/") if piece not in ("", ".")]
    return pieces if "/" in pattern.rstrip("/") else ["**", *pieces]


def _match(pieces: Sequence[str], names: Sequence[str]) -> bool:
    if not pieces:
        return True
    if pieces[0] == "**":
        return any(_match(pieces[1:], names[skipped:]) for skipped in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], pieces[0]) and _match(pieces[1:], names[1:])
