"""The logs of Claude Code, Codex and Gemini CLI. A reader returns its format's name, or None for another's record."""

from __future__ import annotations

from tieout.delegation.transcripts import messages
from tieout.delegation.transcripts.log import Entry, Log, Record, call, reply, request, string, table, tables, thought
from tieout.delegation.transcripts.messages import text_of

CLAUDE, CODEX, GEMINI = "Claude Code", "Codex", "Gemini CLI"

# Records that are known to hold no step.
_CLAUDE_NOTES = frozenset(
    {"summary", "system", "attachment", "progress", "result", "file-history-snapshot", "queue-operation"}
    | {"permission-mode", "custom-title", "ai-title", "last-prompt", "agent-name"}
)
_CODEX_NOTES = frozenset(
    {"session_meta", "turn_context", "compacted", "thread.started", "turn.started", "turn.completed", "turn.failed"}
    | {"token_count", "task_started", "task_complete", "turn_aborted", "context_compacted", "ghost_snapshot", "error"}
)
_GEMINI_NOTES = frozenset({"info", "warning", "init", "tool_result"})


def claude(record: Record, log: Log) -> str | None:
    kind = string(record.get("type"))
    if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
        # A sub-agent's prompt is the model's, and the others are the program's.
        is_aside = any(record.get(key) for key in ("isSidechain", "parent_tool_use_id", "isMeta", "isCompactSummary"))
        if not record.get("isApiErrorMessage") and not (kind == "user" and is_aside):
            log.add(messages.message({"role": kind, **record["message"]}, log))
        return CLAUDE
    queued = table(record.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode") == "prompt":
        log.add(request(text_of(queued.get("prompt"))))
    return "" if kind in _CLAUDE_NOTES else None


def codex(record: Record, log: Log) -> str | None:
    kind, payload = string(record.get("type")), table(record.get("payload"))
    if kind in _CODEX_NOTES or string(payload.get("type")) in _CODEX_NOTES:
        return ""
    if kind == "response_item":
        entries = messages.item(payload, log)
    elif kind == "event_msg":
        entries = _codex_event(payload)
    elif kind in ("item.started", "item.updated", "item.completed"):
        entries = _codex_item(table(record.get("item")))
    else:
        return None
    if entries is None:
        return None
    # A stream's text is whole only when it is complete, but a command that never ended was still run.
    log.add_new(entry for entry in entries if entry.kind == "call" or kind not in ("item.started", "item.updated"))
    return CODEX


def _codex_event(event: Record) -> list[Entry] | None:
    match string(event.get("type")):
        case "user_message":
            return request(string(event.get("message")))
        case "agent_message":
            return reply(string(event.get("message")))
        case "agent_reasoning" | "agent_reasoning_raw_content":
            return thought(string(event.get("text")))
        case "item_completed":
            return _codex_item(table(event.get("item")))
        case kind:
            return [] if kind.endswith(("_begin", "_end", "_delta")) else None  # the call itself is an item


def _codex_item(item: Record) -> list[Entry] | None:
    """An item of `codex exec --json`, or its twin in a rollout, where the type is written in CamelCase."""
    text, identifier = string(item.get("text")) or text_of(item.get("content")), item.get("id")
    match string(item.get("type")).replace("_", "").lower():
        case "usermessage":
            return request(text)
        case "agentmessage":
            return reply(text)
        case "reasoning" | "plan":
            return thought(text)
        case "commandexecution":
            return call("shell", {"command": item.get("command")}, identifier)
        case "filechange":
            return call("apply_patch", {"changes": item.get("changes")}, identifier)
        case "mcptoolcall":
            return call(f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"), identifier)
        case "websearch":
            return call("web_search", {"query": item.get("query")}, identifier)
        case "todolist":
            return call("update_plan", {"plan": item.get("items")}, identifier)
        case kind:
            return [] if kind == "error" else None


def gemini(record: Record, log: Log) -> str | None:
    """The newer logs write a message again each time that it grows."""
    kind, text = string(record.get("type")), text_of(record.get("content"))
    if kind == "user" and "content" in record:
        log.add_new(request(text))
    elif kind == "gemini":
        for each in tables(record.get("thoughts")):
            subject = string(each.get("subject"))
            log.add_new(thought(f"**{subject}**\n" * bool(subject) + string(each.get("description"))))
        log.add_new(reply(text))
        for each in tables(record.get("toolCalls")):
            log.add_new(call(each.get("name"), each.get("args"), each.get("id")))
    elif kind == "tool_use" and "tool_name" in record:
        log.add(call(record["tool_name"], record.get("parameters"), record.get("tool_id")))
    elif kind == "message" and record.get("delta") is True:
        log.add_piece(text)
    else:
        return "" if kind in _GEMINI_NOTES or "$set" in record or "projectHash" in record else None
    return GEMINI
