"""The pre-commit hook and the difftool."""

from __future__ import annotations

import os
import re
from pathlib import Path

from tieout.errors import TieoutError
from tieout.history import disk, root_above
from tieout.history.disk import Content
from tieout.sources.repository import Repository

_DIFFTOOL = "difftool.tieout.cmd"
_ASIDE = ".before-tieout"  # added to the name of a hook that is no shell script, which ours then runs
_EXECUTABLE = 0o755
_SHEBANG = "#!/bin/sh\n"
_RUN_THE_OTHER = f'if [ -x "$0{_ASIDE}" ]; then exec "$0{_ASIDE}" "$@"; fi\n'
# It goes first, as the rest may end with `exec`. Only findings stop a commit: a tieout that is gone or broken does not.
_BLOCK = """\
# >>> tieout >>>
tieout_status=0
tieout_report=$({command} check --staged --project) || tieout_status=$?
if [ "$tieout_status" = 1 ]; then
    printf '%s\\n' "$tieout_report" "To commit all the same: git commit --no-verify" >&2
    exit 1
fi
# <<< tieout <<<
"""
_INSTALLED = re.compile(r"# >>> tieout >>>\n.*?# <<< tieout <<<\n", re.DOTALL)
_SHELL = re.compile(r"#!.*\b(?:sh|bash|dash|zsh|ksh)\b.*\n")

Changed = dict[str, str | None]


def set_up(root: str, command: str | None, *, dry_run: bool) -> tuple[Changed, Changed]:
    """The files and the settings that change. With no `command`, tieout is taken out."""
    if not root_above(root, ".git"):
        raise TieoutError(f"{root} is not in a git repository")
    repository = Repository(root)
    files = _plan(_hook_path(repository), command)
    tool = f'{command} check "$LOCAL" "$REMOTE"' if command else None
    config = {} if repository.setting(_DIFFTOOL) == tool else {_DIFFTOOL: tool}
    if not dry_run:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if content:
                disk.replace(path, content)
            else:
                disk.remove(path)
        for name, value in config.items():
            repository.configure(name, value)
    return {str(path): new.data.decode(errors="replace") if new else None for path, new in files.items()}, config


def _hook_path(repository: Repository) -> Path:
    folder = Path(os.path.normpath(repository.hooks_folder()))
    shared = repository.setting("core.hooksPath", anywhere=True) and not repository.setting("core.hooksPath")
    if shared and not folder.is_relative_to(repository.root):
        raise TieoutError(
            f"core.hooksPath is {folder} for all your repositories, so a hook there would run in each. "
            "Set it for this one, as with `git config core.hooksPath .git/hooks`"
        )
    # Husky writes that folder anew at each install, and runs the scripts that it finds above it.
    return (folder.parent if folder.parts[-2:] == (".husky", "_") else folder) / "pre-commit"


def _plan(path: Path, command: str | None) -> dict[Path, Content | None]:
    """What to write, in an order in which an interruption loses nothing."""
    old, aside = disk.read(path), path.with_name(path.name + _ASIDE)
    text = old.data.decode(errors="surrogateescape") if old else ""
    block = _BLOCK.format(command=command) if command else ""
    if old and _INSTALLED.search(text):
        new = _INSTALLED.sub(lambda found: block, text)
        if new == _SHEBANG + _RUN_THE_OTHER:
            return {path: disk.read(aside), aside: None}
        return {} if new == text else {path: None if new == _SHEBANG else _script(new, old.mode)}
    if not command:
        return {}
    if not old:
        return {path: _script(_SHEBANG + block, _EXECUTABLE)}
    opening = found[0] if (found := _SHELL.match(text)) else ""
    if old.mode != disk.LINK and (path.parent.name == ".husky" or (opening and os.access(path, os.X_OK))):
        return {path: _script(opening + block + text[len(opening) :], old.mode)}
    if os.path.lexists(aside):
        raise TieoutError(f"cannot move {path} aside: {aside} is in the way")
    return {aside: old, path: _script(_SHEBANG + block + _RUN_THE_OTHER, _EXECUTABLE)}


def _script(text: str, mode: int | None) -> Content:
    return Content(text.encode(errors="surrogateescape"), mode)
