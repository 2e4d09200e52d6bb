"""`tieout.install()`."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tieout.errors import TieoutError
from tieout.history import root_above, write_file
from tieout.integrations import git_setup, program
from tieout.integrations.agents import AGENTS
from tieout.integrations.hooks import is_too_wide
from tieout.integrations.json_settings import JsonSettings
from tieout.report import SCHEMA

TARGETS = (*AGENTS, "git")

_SECONDS = {"start": 30, "prompt": 90, "tool": 30, "stop": 180}
_OURS = re.compile(r"""(?:^|[\s/\\'"])tieout(?:\.exe)?['"]? hook(?: [\w-]+)?$""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Installation:
    """What `install` did, or under `dry_run` would do."""

    target: str
    root: str
    files: Mapping[str, str | None]  # the new text of each file that changes, by its path; None where it is deleted
    config: Mapping[str, str | None]  # the same, for git's settings

    @property
    def changed(self) -> bool:
        return bool(self.files or self.config)

    def to_dict(self) -> dict[str, Any]:
        changes = {"changed": self.changed, "files": dict(self.files), "config": dict(self.config)}
        return {"schema": SCHEMA, "target": self.target, "root": self.root, **changes}


def install(
    target: str, path: str | os.PathLike[str] = ".", *, uninstall: bool = False, dry_run: bool = False
) -> Installation:
    """Add tieout's hooks to the project at `path`, for claude-code, codex, gemini, cursor or git, or take them out.

    The project is the git repository that holds `path`, or else that folder. All other settings and hooks are kept, and
    a second call changes nothing. Raises TieoutError, with nothing written, if the settings cannot be read.
    """
    if target not in TARGETS:
        raise TieoutError(f"cannot install for '{target}'; the choices are {', '.join(TARGETS)}")
    if not os.path.isdir(path):
        raise TieoutError(f"{os.fspath(path)} is not a folder")
    repository = root_above(path, ".git")
    root = repository if repository and not is_too_wide(repository) else os.path.realpath(path)
    command = None if uninstall else program.command(lasting=True)
    try:
        if target == "git":
            return Installation(target, root, *git_setup.set_up(root, command, dry_run=dry_run))
        if command and is_too_wide(root):
            raise TieoutError(f"{root} is not a project: run this in a project's folder")
        return Installation(target, root, _set_up_agent(target, root, command, dry_run=dry_run), {})
    except OSError as error:
        raise TieoutError(f"cannot use {error.filename}: {error.strerror}") from error


def _set_up_agent(agent: str, root: str, command: str | None, *, dry_run: bool) -> dict[str, str | None]:
    path = os.path.join(root, *AGENTS[agent].settings.split("/"))
    if not os.path.realpath(path).startswith(os.path.join(root, "")):
        raise TieoutError(f"will not write {path}: it leads out of {root}")
    stored = JsonSettings(path)
    old = stored.values.get("hooks", {})
    if not isinstance(old, dict) or not all(isinstance(old.get(name, []), list) for name in AGENTS[agent].events):
        raise TieoutError(f"{path}: 'hooks' must be an object with a list for each event")
    new = _with_ours(old, _entries(agent, f"{command} hook {agent}") if command else {})
    if new == old:
        return {}
    if agent == "cursor" and command and "version" not in stored.values:
        stored.put("version", 1)
    stored.put("hooks", new or None)
    text = None if stored.values in ({}, {"version": 1}) and not stored.has_comments else stored.text
    if not dry_run:
        _write(path, text)
    return {path: text}


def _entries(agent: str, command: str) -> dict[str, Any]:
    """With no matcher, as the policy may speak of any tool."""
    entries: dict[str, Any] = {}
    for name, kind in AGENTS[agent].events.items():
        timeout = _SECONDS[kind] * (1000 if agent == "gemini" else 1)
        if agent == "cursor":
            # Cursor counts follow-ups over a whole conversation. tieout bounds them for each turn.
            entries[name] = {"command": command, "timeout": timeout, **({"loop_limit": None} if kind == "stop" else {})}
        else:
            entries[name] = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return entries


def _with_ours(hooks: dict[str, Any], entries: dict[str, Any]) -> dict[str, Any]:
    """An entry that already runs the same command stays as it is, with any changes that the user made to it."""
    merged = {}
    for name in {**hooks, **entries}:
        listed = hooks.get(name, [])
        if not isinstance(listed, list) or (name in entries and _commands(listed) == _commands([entries[name]])):
            merged[name] = listed
        elif name in entries:
            merged[name] = [*_without_ours(listed), entries[name]]
        elif (kept := _without_ours(listed)) or not listed:
            merged[name] = kept
    return merged


def _commands(entries: list[Any]) -> list[str]:
    """tieout's own."""
    found = []
    for entry in (entry for entry in entries if isinstance(entry, dict)):
        if _OURS.search(command := str(entry.get("command"))):
            found.append(command)
        elif isinstance(entry.get("hooks"), list):
            found += _commands(entry["hooks"])
    return found


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if not _commands([entry]):
            kept.append(entry)
        elif others := _without_ours(entry.get("hooks", [])):
            kept.append({**entry, "hooks": others})
    return kept


def _write(path: str, text: str | None) -> None:
    if text is not None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_file(path, text.encode())
        return
    os.unlink(path)
    with contextlib.suppress(OSError):  # it holds other files
        os.rmdir(os.path.dirname(path))
