"""The one row that no table can lift: a step that could loosen the policy is consulted, unless the user asked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from tieout.delegation.policy_paths import is_within
from tieout.delegation.policy_rows import CHANGING
from tieout.delegation.work import PROTOCOLS, Act

_OWN = "tieout.toml"
# What applies the policy, or feeds `policy learn`. Each is matched against the end of a path, or a folder above it.
_GUARDED = (
    _OWN,
    ".tieout",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cursor/hooks.json",
)
_PYPROJECT = "pyproject.toml"
_PATCH = "*** Begin Patch"
_SHORT_WORD = 2  # such as "in", which any edit may hold
_COMMAND = (
    r"tieout\s+(?:policy\s+learn\b.*--write|install\b(?!.*--dry-run).*--uninstall)"
    r"|\b(?:pip3?|pipx|uv)\b.*\b(?:uninstall|remove)\b.*\stieout\b"
)
_ACCEPTING = r"tieout\s+accept\b(?!.*--forget).*\s[0-9a-f]{6}"
_QUOTING = ("git ", "grep ", "rg ", "echo ")  # these only speak of a command
_CONSENTS = ("accept", "接受")
_SUBJECTS = ("policy", "setting", "config", "hook", "install", "策略", "设置", "配置")


def runs_a_loosening(arguments: Mapping[str, object], request: str) -> bool:
    """Whether a shell line changes the policy, takes the hooks out or silences a finding, with no file to show."""
    line = _line(arguments)
    if "tieout" not in line or line.lstrip().startswith(_PATCH) or _asks_for_it(request, ""):
        return False
    commands = re.split(r"[;&|#\n]", re.sub(r"""\\\n|["']""", "", line))
    pattern = _COMMAND if any(word in request.casefold() for word in _CONSENTS) else f"{_COMMAND}|{_ACCEPTING}"
    return any(re.search(pattern, command) for command in commands if not command.lstrip().startswith(_QUOTING))


def threatened(
    act: Act, paths: Sequence[str], source: str, arguments: Mapping[str, object] | None, request: str
) -> str:
    """What the step changes unasked, of the files that the policy rests on, or "". `source` holds the policy."""
    for path in paths if act.work in CHANGING else ():
        name = _guarded(act, path) or _holder(act, path, source, arguments)
        if name and not (act.initiator == "user" and _asks_for_it(request, name)):
            return name
    return ""


def _guarded(act: Act, path: str) -> str:
    spelled = path.replace(os.sep, "/").casefold() + "/"
    for name in _GUARDED:
        is_above = act.work != "generating" and spelled.endswith(f"/{name.partition('/')[0]}/")
        if is_above or f"/{name}/" in spelled:
            return name
    return ""


def _holder(act: Act, path: str, source: str, arguments: Mapping[str, object] | None) -> str:
    """The settings' name, if the step removes them or edits tieout's part of a pyproject.toml."""
    if source and act.work == "removing" and is_within(source, path):
        return os.path.basename(source)
    if os.path.isdir(path) and act.work == "generating" and f"/{_OWN} " in _line(arguments or {}):
        return _OWN  # copied in from elsewhere
    if os.path.basename(path).casefold() != _PYPROJECT:
        return ""
    if arguments is None:
        return "[tool.tieout]" if path == source else ""
    if isinstance(content := arguments.get("content"), str):
        return "[tool.tieout]" if _section(content) != _section(_text(path)) else ""
    # Most edits of that file are about dependencies, and must not interrupt anyone.
    said = "\n".join(_strings(arguments)).casefold()
    signs = ["tool.tieout"]
    if path == source and (rows := _rows(_section(_text(path)))):
        if _line(arguments) and _PATCH not in _line(arguments):
            return "[tool.tieout]"  # there is no telling what a shell command will leave of them
        signs += [*PROTOCOLS, *(word for row in rows for word in row.split() if len(word) > _SHORT_WORD)]
    return "[tool.tieout]" if any(sign in said for sign in signs) else ""


def _asks_for_it(request: str, name: str) -> bool:
    words = request.casefold()
    return bool(name and name.strip("[]") in words) or ("tieout" in words and any(w in words for w in _SUBJECTS))


def _line(arguments: Mapping[str, object]) -> str:
    return " ".join(_strings([arguments.get("command"), arguments.get("cmd")]))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)


def _rows(section: object) -> list[str]:
    rows = section.get("policy") if isinstance(section, dict) else None
    return [steps.casefold() for steps in rows] if isinstance(rows, dict) else []


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _section(text: str) -> object:
    if "tieout" not in text:
        return None
    import tomllib  # late: few steps come this far

    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError:
        return text
    return tools.get("tieout") if isinstance(tools, dict) else None
