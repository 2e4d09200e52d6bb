"""Take back one step, and keep every later one."""

from __future__ import annotations

import contextlib
from pathlib import Path, PurePosixPath

from tieout.errors import TieoutError
from tieout.history import disk
from tieout.history.disk import Content
from tieout.history.folders import write_folder
from tieout.history.merge import Conflict, merge, pick
from tieout.history.past import Past, no_history, step_of
from tieout.history.store import Entry
from tieout.history.workspace import Workspace
from tieout.timeline import Recorded


def undo(workspace: Workspace, step: int | None) -> Recorded:
    with workspace.locked() as history:
        if not history.last_id():
            raise no_history(workspace.root)
        state = workspace.catch_up(history)
        past = Past(history)
        step = _chosen(past, step)
        if by := past.undone(past.last).get(step):
            raise TieoutError(f"step {step} is already undone; `tieout undo {by}` brings it back")
        contents = {name: _without(past, step, name) for name in past.changed[step]}
        entry = Entry(past.last + 1, "tieout", note=f"undo step {step}", undoes=step)
        workspace.commit(history, entry, contents, state)
        if history.last_id() != entry.id:
            raise TieoutError(f"nothing is left of step {step} to undo")
        written = list(history.changes(entry.id))
    _remove_empty_folders(workspace, [name for name in written if contents[name] is None])
    merged = tuple(name for name in written if past.version(name, step) != state.get(name))
    return Recorded(str(workspace.root), step_of(entry, written), merged=merged)


def copy_out(workspace: Workspace, step: int | None, folder: Path) -> Recorded:
    """Write the files that a step changed, as they were before it, into a folder of their own."""
    with Past.with_present(workspace) as past:
        step = _chosen(past, step)
        contents = {name: old for name in past.changed[step] if (old := _content(past, name, step - 1))}
    write_folder(folder, contents)
    return Recorded(str(workspace.root), step_of(past.entries[step], contents), new=False)


def _chosen(past: Past, step: int | None) -> int:
    if step is None:
        made = [entry.id for entry in past.entries.values() if entry.actor != "person" and entry.id != past.first]
        step = max(made, default=past.last)
        if step < past.last - 1:
            # A snapshot and then more changes: those may well be an edit that was never marked as delegated.
            raise TieoutError(
                f"say which step to undo: {past.last} has the latest changes, "
                f"and {step} is the last that a model or tieout made"
            )
    elif step != past.last:
        past.entry(step)
    if step == past.first:
        raise TieoutError(f"step {step} is the first in the history, so there is nothing to go back to")
    return step


def _without(past: Past, step: int, name: str) -> Content | None:
    """The file as it would be now, had the step not touched it."""
    old, made, present = (_content(past, name, at) for at in (step - 1, step, past.last))
    if present in (made, old):
        return old
    try:
        if old is None or made is None or present is None:
            raise Conflict("one made or deleted the file, and the other changed it")
        if disk.LINK in (old.mode, made.mode, present.mode):
            raise Conflict("a link cannot be merged")
        return Content(merge(name, made.data, old.data, present.data), pick(made.mode, old.mode, present.mode))
    except Conflict as conflict:
        later = _in_the_way(past, step, name)
        steps = f"step {later[0]}" if len(later) == 1 else f"steps {', '.join(map(str, later))}"
        raise TieoutError(
            f"cannot undo step {step} and keep {steps}: in {name}, {conflict}. "
            f"No file was changed. Undo {steps} first, or get the old version with `tieout undo {step} --out FOLDER`"
        ) from conflict


def _in_the_way(past: Past, step: int, name: str) -> list[int]:
    """The later steps that touched the file, the latest first, less those that cancel out."""
    later = [at for at, names in reversed(past.changed.items()) if at > step and name in names]
    undone = past.undone(past.last)
    return [at for at in later if at not in undone and (past.entries[at].undoes or 0) < step] or later


def _content(past: Past, name: str, step: int) -> Content | None:
    version, data = past.version(name, step), past.read(name, step)
    return None if version is None or data is None else Content(data, version.mode)


def _remove_empty_folders(workspace: Workspace, deleted: list[str]) -> None:
    folders = {folder for name in deleted for folder in PurePosixPath(name).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):  # it holds other files
            path = disk.inside(workspace.root, str(folder))
            if not path.samefile("."):
                path.rmdir()
