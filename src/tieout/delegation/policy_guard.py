"""The one row that no table can lift: a step that could loosen the policy is consulted, unless the user asked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from tieout.delegation.policy_paths import is_within
from tieout.delegation.policy_rows import CHANGING
from tieout.delegation.work import PROTOCOLS, Act

# What applies the policy, or feeds `policy learn`. Each is matched against the end of a path, or a folder above it.
_GUARDED = (
    "tieout.toml",
    ".tieout",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cursor/hooks.json",
)
_PYPROJECT = "pyproject.toml"
_COMMAND = r"tieout\b[^;&|\n]*?\b(?:policy\s+learn\b[^;&|\n]*--write|uninstall|install\b[^;&|\n]*--uninstall)"
_SUBJECTS = ("policy", "setting", "config", "hook", "install", "策略", "设置", "配置")


def threat(act: Act, paths: Sequence[str], source: str, arguments: Mapping[str, object] | None, request: str) -> str:
    """How the step could loosen the policy unasked, or "". `source` is the settings file in force, if any."""
    command = " ".join(_strings((arguments or {}).get("command")))
    if "tieout" in command and "--dry-run" not in command and re.search(_COMMAND, command):
        return "" if _asks_for_it(request, "") else "runs a command that changes the policy or its hooks"
    if act.work not in (*CHANGING, "operating"):
        return ""
    for path in paths:
        name = _guarded(path) or _holder(act, path, source, arguments)
        if name and not (act.initiator == "user" and _asks_for_it(request, name)):
            return f"changes {name}, on which the policy depends"
    return ""


def _guarded(path: str) -> str:
    spelled = path.replace(os.sep, "/").casefold() + "/"
    whole = (name for name in _GUARDED if spelled.endswith(f"/{name.partition('/')[0]}/"))
    return next((name for name in _GUARDED if f"/{name}/" in spelled), None) or next(whole, "")


def _holder(act: Act, path: str, source: str, arguments: Mapping[str, object] | None) -> str:
    """The settings' name, if the step removes them or edits tieout's part of a pyproject.toml."""
    if source and act.work == "removing" and is_within(source, path):
        return os.path.basename(source)
    if os.path.basename(path).casefold() != _PYPROJECT:
        return ""
    if arguments is None:
        return "[tool.tieout]" if path == source else ""
    if isinstance(content := arguments.get("content"), str):
        return "[tool.tieout]" if _section(content) != _section(_text(path)) else ""
    # Most edits of that file are about dependencies, and must not interrupt anyone.
    said = "\n".join(_strings(arguments)).casefold()
    signs = ["tool.tieout"]
    if path == source:
        signs += [*PROTOCOLS, *_words(_section(_text(path)))]
    return "[tool.tieout]" if any(sign in said for sign in signs) else ""


def _asks_for_it(request: str, name: str) -> bool:
    words = request.casefold()
    return bool(name and name.strip("[]") in words) or ("tieout" in words and any(w in words for w in _SUBJECTS))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)


def _words(section: object) -> list[str]:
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
