"""Paths as callers give them."""

import errno
import os
from collections.abc import Iterable

from tieout.errors import TieoutError

PathName = str | os.PathLike[str]


def listed(paths: PathName | Iterable[PathName]) -> list[str]:
    """A lone path is a list of one."""
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def content_of(path: PathName | None, text: str | bytes | None = None) -> bytes:
    """The text if there is one, and else what the file or pipe holds."""
    from tieout.sources import load

    if text is not None:
        return text.encode(errors="replace") if isinstance(text, str) else text
    if path is None:
        raise TieoutError("give a path, or text=")
    if os.path.isdir(path):
        raise TieoutError(f"cannot read {os.fspath(path)}: it is a folder; name one file in it")
    return next(iter(load(os.devnull, path).after.files.values()), b"")


def is_private(name: str, place: PathName) -> bool:
    """Whether a folder's file is kept from models: a hidden one may hold secrets, and a link may lead out of it."""
    return "/." in f"/{name}" or os.path.islink(place)


def require_writable(path: PathName) -> None:
    """Raise now what writing a file there would raise after the work is done."""
    if not os.fspath(path):
        raise TieoutError("the path to write is empty")
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path):
        fault = errno.EISDIR
    elif os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        return
    elif not os.path.isdir(folder):
        fault = errno.ENOTDIR if os.path.exists(folder) else errno.ENOENT
    elif not os.access(folder, os.W_OK):
        fault = errno.EACCES
    else:
        return
    raise TieoutError(f"cannot write {os.fspath(path)}: {os.strerror(fault)}")
