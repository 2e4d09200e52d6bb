"""The messages of the model APIs, which the agents' logs hold too."""

from __future__ import annotations

from tieout.delegation.transcripts.log import (
    Entry,
    Log,
    Record,
    call,
    reply,
    request,
    string,
    table,
    tables,
    thought,
)

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant"}
_TEXTS = frozenset({"", "text", "input_text", "output_text", "refusal"})
_CALLS = frozenset({"tool_use", "server_tool_use", "mcp_tool_use", "tool_call"})
_WITHOUT_STEPS = ("redacted_thinking", "image", "document", "_result", "_response", "_output", "mcp_list_tools")


def read(record: Record, log: Log) -> str | None:
    """A request, a response, one message or item of either, or a recording of an exchange."""
    if "parsed_body" in record:
        return read(table(record["parsed_body"]), log)
    if "response" in record and (name := _exchange(record, log)):
        return name
    if choices := tables(record.get("choices")):
        if "message" not in choices[0]:
            return None  # a piece of a stream
        log.add(message({"role": "assistant", **table(choices[0]["message"])}, log))
        return "OpenAI chat"
    if isinstance(record.get("output"), list) and "call_id" not in record:
        log.add(conversation(record["output"], log))
        return "OpenAI Responses"
    if isinstance(record.get("messages"), list):
        log.add_history(conversation(record["messages"], log))
        return "messages"
    if "input" in record and "model" in record:
        given = record["input"]
        log.add_history(request(given) if isinstance(given, str) else conversation(given, log))
        return "OpenAI Responses"
    if (entries := item(record, log)) is None:
        return None
    log.add(entries)
    return "Anthropic" if "stop_reason" in record else "messages"


def _exchange(record: Record, log: Log) -> str | None:
    asked, answered = (table(record.get(side)) for side in ("request", "response"))
    names = [read(table(side.get("body")) or side, log) for side in (asked, answered)]
    return names[1] or names[0]


def conversation(items: object, log: Log) -> list[Entry]:
    entries = []
    for each in tables(items):
        if (found := item(each, log)) is None:
            log.skip(each.get("type"))
        entries += found or []
    return entries


def item(record: Record, log: Log) -> list[Entry] | None:
    """A message, or one of the other items of the Responses API. None if it is neither."""
    kind = string(record.get("type"))
    if isinstance(record.get("role"), str):
        return message(record, log)
    if kind == "reasoning":
        parts = tables(record.get("content")) or tables(record.get("summary"))
        return [entry for part in parts for entry in thought(string(part.get("text")))]
    if kind.endswith("_call"):
        given = next((record[key] for key in ("arguments", "input", "action", "operation") if record.get(key)), None)
        return call(record.get("name") or kind.removesuffix("_call"), given, record.get("call_id") or record.get("id"))
    return [] if kind.endswith(_WITHOUT_STEPS) else None


def message(record: Record, log: Log) -> list[Entry]:
    role = _ROLES.get(string(record.get("role")))
    content = record.get("content") or record.get("parts")
    if role != "assistant":
        return request(text_of(content)) if role else []
    entries = thought(string(record.get("reasoning_content") or record.get("reasoning") or record.get("thinking")))
    entries += reply(string(content))
    for block in tables(content):
        entries += _block(block, log)
    for each in tables(record.get("tool_calls")) + tables([record.get("function_call")]):
        function = table(each.get("function") or each.get("custom")) or each
        entries += call(function.get("name"), function.get("arguments") or function.get("input"), each.get("id"))
    return entries


def text_of(content: object) -> str:
    blocks = [block for block in tables(content) if string(block.get("type")).lower() in _TEXTS]
    return string(content) or "\n".join(map(_words, blocks))


def _words(block: Record) -> str:
    return string(block.get("text") or block.get("thinking") or block.get("content") or block.get("refusal"))


def _block(block: Record, log: Log) -> list[Entry]:
    kind = string(block.get("type")).lower()
    if function := table(block.get("functionCall") or block.get("function_call")):
        return call(function.get("name"), function.get("args"), function.get("id"))
    if kind in ("thinking", "reasoning") or block.get("thought"):
        return thought(_words(block))
    if kind in _TEXTS:
        return reply(_words(block))
    if kind in _CALLS:
        return call(block.get("name"), block.get("input") or block.get("arguments"), block.get("id"))
    if not kind.endswith(_WITHOUT_STEPS):
        log.skip(f"{kind} block")
    return []
