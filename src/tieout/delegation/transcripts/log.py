"""What every reader makes of its records: requests, thoughts, calls and replies, in order."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

Record = Mapping[str, Any]
Kind = Literal["thought", "call", "reply"]

# What an agent's own program puts into the user's messages.
_INJECTED = re.compile(
    r"<(system[-_]reminder|environment_context|user_instructions|local-command-\w+|command-message|task-notification"
    r"|bash-(?:input|stdout|stderr)|ide_\w+|turn_aborted|user_shell_command|subagent_notification|session_context)>"
    r".*?(?:</\1>|\Z)|</?command-(?:name|args)>|\A# AGENTS\.md instructions.*|\A\[Request interrupted by user.*?\]"
    r"|\AStop hook feedback:.*|--- Content from referenced files ---.*",
    re.DOTALL,
)
_THINK = re.compile(r"(?<!`)<(/?)think(?:ing)?>(?!`)")


class Entry(NamedTuple):
    kind: Kind | Literal["request"]
    text: str = ""
    tool: str = ""
    arguments: Record = MappingProxyType({})
    id: str = ""  # the log's own name for a call


class Log:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.skipped: Counter[str] = Counter()  # what no reader knows, by its type
        self.folder = ""
        self._in_turn: set[object] = set()
        self._conversations: set[tuple[str, ...]] = set()
        self._request = ""

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.kind == "request":
                self._in_turn.clear()
                self._request = entry.text
            self._in_turn.add(_identity(entry))
            self.entries.append(entry)

    def add_new(self, entries: Iterable[Entry]) -> None:
        """For logs that tell one thing twice, as an event and again as a message."""
        for entry in entries:
            if entry.kind == "request":
                is_echo = self.entries[-1:] == [entry]
            else:
                is_echo = (entry.kind != "call" or bool(entry.id)) and _identity(entry) in self._in_turn
            if not is_echo:
                self.add([entry])

    def add_history(self, history: Sequence[Entry]) -> None:
        """Each call of an API repeats the conversation so far. Only what is new is added."""
        starts = [at for at, entry in enumerate(history) if entry.kind == "request"]
        requests = tuple(history[at].text for at in starts)
        known = next((count for count in range(len(requests), 0, -1) if requests[:count] in self._conversations), 0)
        self._conversations.add(requests)
        if known < len(requests):
            self.add(history[starts[known] :])
        elif requests and (history[-1].kind == "request" or self._request != requests[-1]):
            self.add_new([history[starts[-1]]])  # asked again, or taken up again after another conversation

    def add_piece(self, text: str) -> None:
        """The next piece of a reply that is streamed."""
        is_begun = bool(self.entries) and self.entries[-1].kind == "reply"
        self.entries.append(Entry("reply", self.entries.pop().text + text if is_begun else text))

    def skip(self, kind: object) -> None:
        self.skipped[string(kind)[:60] or "untyped"] += 1


def _identity(entry: Entry) -> object:
    return entry.id or (entry.kind, entry.text)


def request(text: str) -> list[Entry]:
    words = _INJECTED.sub("", text).strip()
    return [Entry("request", words)] if words else []


def thought(text: str) -> list[Entry]:
    return [Entry("thought", text.strip())] if text.strip() else []


def reply(text: str) -> list[Entry]:
    """With what stands in <think> tags as thoughts. A chat template may have eaten the opening tag."""
    *pieces, rest = _THINK.split(text)
    entries: list[Entry] = []
    is_inside = False
    for piece, slash in zip(pieces[::2], pieces[1::2], strict=True):
        entries += thought(piece) if slash or is_inside else _said(piece)
        is_inside = not slash
    return entries + (thought(rest) if is_inside else _said(rest))


def has_think_tags(text: str) -> bool:
    return bool(_THINK.search(text))


def _said(text: str) -> list[Entry]:
    return [Entry("reply", text.strip())] if text.strip() else []


def call(tool: object, arguments: object, identifier: object = "") -> list[Entry]:
    given = parsed(arguments)
    if not isinstance(given, dict):
        given = {"input": arguments} if arguments else {}
    return [Entry("call", tool=string(tool) or "unnamed", arguments=given, id=string(identifier))]


def parsed(value: object) -> object:
    """The JSON that a string holds, or else the value as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
