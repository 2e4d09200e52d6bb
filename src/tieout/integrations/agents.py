"""What each agent sends to a hook, and how it must be answered."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tieout.errors import TieoutError


class Agent(NamedTuple):
    title: str
    settings: str  # the file in the project that lists its hooks
    events: Mapping[str, str]  # its names for what tieout calls start, prompt, tool and stop


_CLAUDE_EVENTS = {"UserPromptSubmit": "prompt", "PreToolUse": "tool", "Stop": "stop"}

AGENTS = {
    "claude-code": Agent("Claude Code", ".claude/settings.json", _CLAUDE_EVENTS),
    "codex": Agent("Codex", ".codex/hooks.json", _CLAUDE_EVENTS),
    "gemini": Agent(
        "Gemini CLI", ".gemini/settings.json", {"BeforeAgent": "prompt", "BeforeTool": "tool", "AfterAgent": "stop"}
    ),
    # Cursor takes no context with a prompt, so the standing instructions are given at the start of a conversation.
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        {"sessionStart": "start", "beforeSubmitPrompt": "prompt", "preToolUse": "tool", "stop": "stop"},
    ),
}

# In its other modes, Claude Code is reported to take "ask" for a yes.
_MODES_THAT_ASK = ("default", "acceptEdits", "plan")


class Event(NamedTuple):
    agent: str
    name: str  # as the agent calls it
    kind: str  # start, prompt, tool or stop; empty for an event that is of no concern
    session: str
    folder: str
    text: str  # the user's prompt, or at a stop the agent's last words
    tool: str
    arguments: Mapping[str, object]
    can_ask: bool  # the agent will put a question to the user itself
    aborted: bool
    borrowed: bool  # it came by way of another agent's settings


class Reply(NamedTuple):
    context: str = ""  # for the model, with the prompt
    block: str = ""  # why the call is denied, or the turn is sent back
    ask: str = ""
    notice: str = ""  # for the user


def read(payload: object, named: str = "") -> Event:
    if not isinstance(payload, dict) or not isinstance(name := payload.get("hook_event_name"), str):
        raise TieoutError("the input is not a hook's: it has no hook_event_name")
    if named and named not in AGENTS:
        raise TieoutError(f"there is no agent called '{named}'; the agents are {', '.join(AGENTS)}")
    # Cursor runs the hooks of Claude Code's settings too, so an event's name counts for more than the argument.
    order = (named or ("codex" if "turn_id" in payload else "claude-code"), *AGENTS)
    agent = next((each for each in order if name in AGENTS[each].events), order[0])
    kind = AGENTS[agent].events.get(name, "")
    said = ("prompt",) if kind == "prompt" else ("last_assistant_message", "prompt_response")
    roots, arguments = payload.get("workspace_roots"), payload.get("tool_input")
    return Event(
        agent,
        name,
        kind,
        _first(payload, "conversation_id", "session_id") or "unnamed",
        _first(payload, "cwd") or (str(roots[0]) if roots and isinstance(roots, list) else "."),
        _first(payload, *said),
        _first(payload, "tool_name"),
        arguments if isinstance(arguments, dict) else {"command": arguments or ""},
        agent == "claude-code" and payload.get("permission_mode", "default") in _MODES_THAT_ASK,
        payload.get("status", "completed") != "completed",
        bool(named) and named != agent,
    )


def _first(payload: Mapping[str, object], *keys: str) -> str:
    return next((value for key in keys if (value := payload.get(key)) and isinstance(value, str)), "")


def answer(event: Event, reply: Reply) -> dict[str, Any]:
    """To pass is to say nothing: "allow" would skip the user's own permission prompt."""
    if event.agent == "cursor":
        return _for_cursor(event, reply)
    said: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    specific = {"additionalContext": reply.context} if reply.context else {}
    if event.name == "PreToolUse" and (reason := reply.block or reply.ask):
        specific |= {"permissionDecision": "deny" if reply.block else "ask", "permissionDecisionReason": reason}
    elif reply.block:
        said |= {"decision": "deny" if event.agent == "gemini" else "block", "reason": reply.block}
    return said | ({"hookSpecificOutput": {"hookEventName": event.name, **specific}} if specific else {})


def _for_cursor(event: Event, reply: Reply) -> dict[str, Any]:
    said: dict[str, Any] = {"user_message": reply.notice} if reply.notice else {}
    if event.kind == "prompt":
        return said | {"continue": True}
    if reply.block and event.kind == "tool":
        return said | {"permission": "deny", "agent_message": reply.block}
    if reply.block:
        return said | {"followup_message": reply.block}
    return said | ({"additional_context": reply.context} if reply.context else {})
