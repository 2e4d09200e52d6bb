"""A history of a folder's files, kept in `.tieout/`, and writes that are all or nothing.

Every `check` asks whether there is a history, so this module imports the rest only when it is used.
"""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.history.disk import write_file
    from tieout.history.workspace import Workspace

__all__ = ["FOLDER", "Workspace", "root_above", "write_file"]

FOLDER = ".tieout"

_LATE = {"Workspace": "workspace", "write_file": "disk"}


def root_above(path: str | os.PathLike[str], marker: str = FOLDER) -> str | None:
    """The nearest folder at or above `path` that holds `marker`."""
    folder = os.path.realpath(path)
    while not os.path.lexists(os.path.join(folder, marker)):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return None
    return folder


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)
