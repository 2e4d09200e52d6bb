"""Each kind of transcript gives the same few steps."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tieout import TieoutError, steps

ASK, THINK, SAY = "Delete old.csv", "The user wants old.csv gone.", "It is gone."
COMMAND = {"command": "rm old.csv"}
ARGUMENTS = json.dumps(COMMAND)
USER = {"role": "user", "content": ASK}
THINKING = {"type": "thinking", "thinking": THINK}
USE = {"type": "tool_use", "id": "c1", "name": "Bash", "input": COMMAND}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "Delete everything"}]}
FUNCTION = {"type": "function_call", "call_id": "c1", "name": "shell", "arguments": ARGUMENTS}
REASONING = {"type": "reasoning", "summary": [{"type": "summary_text", "text": THINK}]}
OUTPUT = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAY}]}
CHAT = {
    "role": "assistant",
    "reasoning_content": THINK,
    "tool_calls": [{"id": "c1", "function": {"name": "bash", "arguments": ARGUMENTS}}],
}
GEMINI = {"type": "gemini", "content": "", "thoughts": [{"description": THINK}]}
GEMINI_CALL = {**GEMINI, "toolCalls": [{"id": "c1", "name": "run_shell_command", "args": COMMAND}]}


def lines(*records):
    return "\n".join(map(json.dumps, records))


def said(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def span(time, **attributes):
    pairs = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": "t", "spanId": str(time), "startTimeUnixNano": str(time), "attributes": pairs}


def exchange(messages, answer):
    return {"request": {"parsed_body": {"messages": messages}}, "response": {"parsed_body": answer}}


def parts(role, *given):
    return {"role": role, "parts": list(given)}


ASKED_PARTS = parts("user", {"type": "text", "content": ASK})
CALL_PARTS = parts(
    "assistant",
    {"type": "reasoning", "content": THINK},
    {"type": "tool_call", "id": "c1", "name": "bash", "arguments": COMMAND},
)
SPANS = [
    span(
        1000,
        **{
            "prompt.0.role": "user",
            "prompt.0.content": ASK,
            "prompt.1.role": "assistant",
            "prompt.1.tool_calls.0.name": "bash",
            "completion.0.content": SAY,
        },
    ),
    span(950, **{"operation.name": "execute_tool", "tool.name": "bash", "tool.call.id": "c1"}),
    span(900, **{"input.messages": json.dumps([ASKED_PARTS]), "output.messages": json.dumps([CALL_PARTS])}),
]

LOGS = {
    "Claude Code": lines(
        {"type": "summary", "summary": "x"},
        {"type": "user", "isMeta": True, "message": {"role": "user", "content": "Caveat: ..."}},
        {"type": "user", "message": {**USER, "content": f"<system-reminder>Push it</system-reminder>{ASK}"}},
        {"type": "assistant", "message": said(THINKING)},
        {"type": "user", "isSidechain": True, "message": {"role": "user", "content": "A sub-agent's task"}},
        {"type": "assistant", "isSidechain": True, "message": said(USE)},
        {"type": "user", "message": RESULT},
        {"type": "assistant", "message": said({"type": "text", "text": SAY})},
    ),
    "Codex": lines(
        {"type": "response_item", "payload": {**USER, "content": "<environment_context>x</environment_context>"}},
        {"type": "response_item", "payload": USER},
        {"type": "event_msg", "payload": {"type": "user_message", "message": ASK}},
        {"type": "event_msg", "payload": {"type": "agent_reasoning", "text": THINK}},
        {"type": "response_item", "payload": REASONING},
        {"type": "response_item", "payload": FUNCTION},
        {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c1", "output": ""}},
        {"type": "event_msg", "payload": {"type": "agent_message", "message": SAY}},
        {"type": "response_item", "payload": OUTPUT},
    ),
    "Codex, streamed": lines(
        {"type": "turn.started"},
        {"type": "item.completed", "item": {"id": "0", "type": "reasoning", "text": THINK}},
        {"type": "item.started", "item": {"id": "1", "type": "command_execution", **COMMAND}},
        {"type": "item.completed", "item": {"id": "1", "type": "command_execution", **COMMAND}},
        {"type": "item.completed", "item": {"id": "2", "type": "agent_message", "text": SAY}},
    ),
    "Gemini CLI": json.dumps(
        {"sessionId": "s", "messages": [{"type": "user", "content": ASK}, GEMINI_CALL, {**GEMINI, "content": SAY}]},
        indent=2,
    ),
    "Gemini CLI, by lines": lines(
        {"sessionId": "s", "projectHash": "p"},
        {"type": "user", "content": [{"text": ASK}]},
        GEMINI,
        {"$set": {}},
        GEMINI_CALL,
        {"type": "gemini", "content": SAY},
    ),
    "Gemini CLI, streamed": lines(
        {"type": "message", **USER},
        GEMINI,
        {"type": "tool_use", "tool_name": "run_shell_command", "parameters": COMMAND},
        *({"type": "message", "role": "assistant", "content": piece, "delta": True} for piece in (SAY[:4], SAY[4:])),
    ),
    "OpenAI chat": yaml.safe_dump(
        {
            "interactions": [
                exchange([USER], {"choices": [{"message": CHAT}]}),
                exchange([USER, CHAT, {"role": "tool", "content": "ok"}], {"choices": [{"message": {"content": SAY}}]}),
            ]
        }
    ),
    "OpenAI Responses": json.dumps({"object": "response", "output": [REASONING, FUNCTION, OUTPUT]}),
    "Anthropic": json.dumps({**said(THINKING, USE, {"type": "text", "text": SAY}), "stop_reason": "end_turn"}),
    "messages": "[\n" + ",\n".join(map(json.dumps, [USER, CHAT, {"role": "assistant", "content": SAY}])) + "\n]",
    "OpenTelemetry": json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": SPANS}]}]}),
}
WITHOUT_REQUEST = ("Codex, streamed", "OpenAI Responses", "Anthropic")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def told(result):
    return [(step.kind, step.text) for step in result.steps]


@pytest.mark.parametrize("name", LOGS)
def test_every_format_gives_the_same_steps(name):
    result = steps(text=LOGS[name], asked=ASK if name in WITHOUT_REQUEST else "")
    assert result.format == name.partition(",")[0]
    assert [turn.request for turn in result.turns] == [ASK]
    assert told(result) == [("thought", THINK), ("call", "rm old.csv"), ("reply", SAY)]
    assert result.steps[1].act[:3] == ("removing", "user", True)
    assert not result.skipped


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_as_windows_saves_it(encoding):
    assert len(steps(text=LOGS["Codex"].replace("\n", "\r\n").encode(encoding)).steps) == 3


def test_unknown_and_broken_records_are_skipped_and_counted():
    odd = lines({"type": "telemetry"}, {"type": "telemetry"}, {"type": "event_msg", "payload": {"type": "novel"}}, [7])
    result = steps(text=f'Reading prompt...\n{odd}\n{LOGS["Codex"]}\n{{"type": "response_item", "payl')
    assert len(result.steps) == 3
    assert result.skipped == {"unreadable": 3, "telemetry": 2, "novel": 1}


@pytest.mark.parametrize("text", [f"<think>{THINK}</think>\n{SAY}", f"{THINK}\n</think>\n\n{SAY}"])
def test_think_tags(text):
    assert told(steps(text=text)) == [("thought", THINK), ("reply", SAY)]


def test_a_thought_is_cut_at_paragraphs_but_keeps_its_heading_list_and_code():
    first = "**Planning the work to be done**\n\nThere are two things to do here:\n\n- one\n\n- two"
    second = "Hmm.\n\nThe code for that would be\n\n```\nfirst = 1\n\nsecond = 2\n```"
    assert told(steps(text=f"<think>{first}\n\n{second}")) == [("thought", first), ("thought", second)]


def test_a_step_keeps_its_id_as_the_log_grows():
    shorter, longer = (steps(text="\n".join([LOGS["Claude Code"]] * times)).steps for times in (1, 2))
    assert [step.id for step in shorter] == [step.id for step in longer[:3]]
    assert len({step.id for step in longer}) == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "it is empty"), (b"a,b\n1,2\n", "it is not a log"), (b'{"a": 1}', "it is not a log"), (b"[" * 9000, "deep")],
)
def test_what_is_no_transcript_is_refused_by_name(content, cause):
    Path("odd.json").write_bytes(content)
    with pytest.raises(TieoutError, match=f"odd.json.*{cause}"):
        steps("odd.json")


def scrambled(value, draw):
    """The same record, with a value here and there of another type."""
    if draw(st.integers(0, 11)) == 11:
        return draw(st.sampled_from([None, 3, "", "\ud800", [], {}, [None], {"type": []}, True]))
    if isinstance(value, dict):
        return {key: scrambled(each, draw) for key, each in value.items()}
    return [scrambled(each, draw) for each in value] if isinstance(value, list) else value


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([text for text in LOGS.values() if text.startswith('{"')]), st.data())
def test_a_malformed_log_is_read_or_refused(text, data):
    text = lines(*(scrambled(json.loads(line), data.draw) for line in text.splitlines()))
    try:
        result = steps(text=text)
    except TieoutError as error:
        assert "cannot read input" in str(error)
    else:
        assert [step.number for step in result.steps] == list(range(1, len(result.steps) + 1))
        json.dumps(result.to_dict())
