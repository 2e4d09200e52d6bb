"""The effects of any tool's call: the agents' own tools by a table, and the rest by the verb in their name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from tieout.delegation.tools import programs, scripts
from tieout.delegation.tools.effects import Effect, effect, listed, parts, topic_in, topics_by
from tieout.delegation.tools.shell import Command

Arguments = Mapping[str, object]

_PATHS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file", "path", "paths", "dir_path")
_CONTENTS = frozenset({"content", "contents", "old_string", "new_string", "new_source", "body"})
_EDITOR = {"view": "read", "create": "create"}  # the commands of Anthropic's text editor
_PATCH = "*** Begin Patch"
_LONGEST_NAME = 300


def effects_of(tool: str, arguments: Arguments) -> list[Effect]:
    name = tool.rpartition("__")[2].removeprefix("MCP:").removeprefix("functions.")
    key = "".join(parts(name))
    if key == "applypatch":
        return list(_patch(arguments)) or [effect("change")]
    if key in listed("tools", "shells"):
        return _shell(key, arguments) or [effect("read")]
    paths = [path for each in _PATHS for path in _strings(arguments.get(each))]
    if key in listed("tools", "agents"):
        return [_delegated(arguments)]
    if key.startswith("strreplace") and "command" in arguments:
        return [effect(_EDITOR.get(str(arguments["command"]), "change"), paths)]
    # Another server's "delete" or "write" need not be about a file.
    if (topic := topics_by("tools").get(key)) and (
        paths or topic not in ("create", "change", "remove") or name == tool
    ):
        return [effect(topic, paths, () if topic in ("create", "change") else _names(arguments))]
    if query := _strings(arguments.get("sql") or (arguments.get("query") if _takes_sql(tool) else None)):
        return list(scripts.of_query(query[0]))
    return [_other(tool, name, paths, _names(arguments))]


def _strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, str) and each]


def _names(arguments: Arguments) -> list[str]:
    given = [text for key, value in arguments.items() if key not in _CONTENTS for text in _strings(value)]
    return [text[:_LONGEST_NAME] for text in given]


def _takes_sql(tool: str) -> bool:
    return any(word.endswith(("sql", "db", "sqlite", "postgres", "database")) for word in parts(tool))


def _shell(key: str, arguments: Arguments) -> list[Effect]:
    given = arguments.get("command") or arguments.get("cmd") or arguments.get("input")
    words = _strings(given)
    folder = "".join(_strings(arguments.get("workdir") or arguments.get("dir_path") or arguments.get("directory")))
    folder = "" if folder == "." or folder.startswith("/") or ":" in folder else folder
    if any(_PATCH in word and "apply_patch" in " ".join(words).partition(_PATCH)[0] for word in words):
        return list(scripts.of_patch("\n".join(words)))
    if not isinstance(given, str):
        return list(programs.of_command(Command(words, [], [], [], None, folder)))
    return programs.of_line(given.replace("\\", "/") if key == "powershell" else given, folder)


def _patch(arguments: Arguments) -> Iterator[Effect]:
    for value in arguments.values():
        yield from scripts.of_patch("\n".join(_strings(value)))
    changes = arguments.get("changes") or [arguments]
    if isinstance(changes, dict):
        changes = [{**change, "path": path} for path, change in changes.items() if isinstance(change, dict)]
    files = (
        [each for each in changes if isinstance(each, Mapping) and "path" in each] if isinstance(changes, list) else []
    )
    yield from scripts.of_changes((str(each.get("kind") or each.get("type")), str(each["path"])) for each in files)


def _delegated(arguments: Arguments) -> Effect:
    """A sub-agent's own calls are labelled when it makes them, so this one is never critical."""
    said = [text for key in ("subagent_type", "description") for text in _strings(arguments.get(key))]
    found = effect(topic_in(*said) or "read", names=said)
    return (effect("plan", names=said) if found.critical else found)._replace(why="hands work to another agent")


def _other(tool: str, name: str, paths: Iterable[str], names: list[str]) -> Effect:
    words = parts(name)
    topic = topic_in(name) or "run"
    is_public = bool(set(words) & set(listed("programs", "public"))) and "draft" not in words
    if topic in ("create", "change") and is_public:
        topic = "propose" if topic == "create" and {"pull", "pr"} & set(words) and "comment" not in words else "send"
    elif topic == "merge" and not is_public:
        topic = "change"
    elif (topic == "deploy" and "apply" in words) or (topic == "send" and "agent" in words) or tool == "SendMessage":
        topic = "change" if paths else "run"
    return effect(topic, paths, [*words, *names])._replace(command=" ".join(words))
