"""Paths as callers give them."""

import os
from collections.abc import Iterable

PathName = str | os.PathLike[str]


def listed(paths: PathName | Iterable[PathName]) -> list[str]:
    """A lone path is a list of one."""
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def is_private(name: str, place: PathName) -> bool:
    """Whether a folder's file is kept from models: a hidden one may hold secrets, and a link may lead out of it."""
    return "/." in f"/{name}" or os.path.islink(place)
