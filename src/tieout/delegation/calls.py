"""Label a tool call."""

from __future__ import annotations

from collections.abc import Mapping

from tieout.delegation.work import Act, Work

_TOOLS: dict[str, Work] = {"write": "generating", "write_file": "generating", "edit": "revising", "replace": "revising"}
_PROGRAMS: dict[str, Work] = {"rm": "removing", "git push": "publishing", "sed -i": "revising"}


def label_call(tool: str, arguments: Mapping[str, object], request: str) -> Act:
    command = str(arguments.get("command", ""))
    work = next((work for start, work in _PROGRAMS.items() if command.startswith(start)), None)
    work = work or _TOOLS.get(tool.lower(), "operating" if command else "gathering")
    paths = tuple(word for word in (str(arguments.get("file_path", "")), *command.split()[1:]) if "." in word)
    asked = any(path.rsplit("/", 1)[-1] in request for path in paths)
    return Act(work, "user" if asked else "ai", work in ("removing", "publishing"), paths, request if asked else "")
