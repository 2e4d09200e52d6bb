"""OpenTelemetry spans with GenAI attributes: `gen_ai.input.messages`, or the older `gen_ai.prompt.N.*`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tieout.delegation.transcripts import messages
from tieout.delegation.transcripts.log import Entry, Log, Record, call, parsed, string, table, tables

NAME = "OpenTelemetry"

_NESTS = ("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "spans")
_SIDES = (("gen_ai.input.messages", "gen_ai.prompt"), ("gen_ai.output.messages", "gen_ai.completion"))
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments")


def spans_in(record: Record) -> Iterator[Record]:
    if "attributes" in record and any(key in record for key in ("spanId", "span_id", "context")):
        yield record
    for key in _NESTS:
        for inner in tables(record.get(key)):
            yield from spans_in(inner)


def read(spans: list[Record], log: Log) -> None:
    """Exporters write a span when it ends, so they are put in order first, one trace after another."""
    traces: dict[str, list[Record]] = {}
    for span in sorted(spans, key=_start):
        trace = span.get("traceId") or span.get("trace_id") or table(span.get("context")).get("trace_id")
        traces.setdefault(string(trace), []).append(span)
    for trace in traces.values():
        described = [(span, _attributes(span)) for span in trace]
        # An agent's span repeats what the model's spans inside it say, with the last reply first.
        inner = [each for _, each in described if each.get("gen_ai.operation.name") != "invoke_agent"]
        has_calls = any(key.startswith(_SIDES[1]) for each in inner for key in each)
        for attributes in inner if has_calls else [each for _, each in described]:
            _read_span(attributes, log)


def _start(span: Record) -> tuple[int, str]:
    """Nanoseconds or an ISO time: either sorts by its length, and then as text."""
    time = str(span.get("startTimeUnixNano") or span.get("start_time") or "")
    return len(time), time


def _read_span(attributes: Record, log: Log) -> None:
    history, output = (messages.conversation(_messages(attributes, *names), log) for names in _SIDES)
    if history or output:
        log.add_history(history)
        log.add_new(output)
    elif attributes.get("gen_ai.operation.name") == "execute_tool":
        arguments = next((attributes[key] for key in _ARGUMENTS if key in attributes), None)
        entries = call(attributes.get("gen_ai.tool.name"), arguments, attributes.get("gen_ai.tool.call.id"))
        if entries[0].id or not _was_announced(entries[0], log):
            log.add_new(entries)
    else:
        log.skip("span without messages")


def _was_announced(entry: Entry, log: Log) -> bool:
    """Whether the model's last output holds this call."""
    for earlier in reversed(log.entries):
        if earlier.kind != "call":
            break
        if earlier.id and earlier.tool == entry.tool:
            return True
    return False


def _attributes(span: Record) -> dict[str, Any]:
    """With those of its events, where some libraries put the messages."""
    found: dict[str, Any] = {}
    for holder in (*tables(span.get("events")), span):
        given = holder.get("attributes")
        found |= {str(key): value for key, value in table(given).items()} | _pairs(given)
    return found


def _pairs(pairs: object) -> dict[str, Any]:
    return {string(pair.get("key")): _value(table(pair.get("value"))) for pair in tables(pairs)}


def _value(value: Record) -> object:
    if "arrayValue" in value:
        return [_value(each) for each in tables(table(value["arrayValue"]).get("values"))]
    if "kvlistValue" in value:
        return _pairs(table(value["kvlistValue"]).get("values"))
    return next(iter(value.values()), None)


def _messages(attributes: Record, name: str, older: str) -> object:
    if whole := attributes.get(name) or attributes.get(older):
        return parsed(whole)
    role = {"role": "assistant"} if older == _SIDES[1][1] else {}
    found = []
    for fields in _numbered(attributes, older):
        content = tables(parsed(fields.get("content"))) if string(fields.get("content")).startswith('[{"type"') else []
        calls = _numbered(fields, "tool_calls")
        found.append({**role, **fields, "content": content or fields.get("content"), "tool_calls": calls})
    return found


def _numbered(attributes: Record, prefix: str) -> list[dict[str, Any]]:
    """The tables that keys such as `prefix.0.role` spell out."""
    found: dict[str, dict[str, Any]] = {}
    for key, value in attributes.items():
        number, _, field = key.removeprefix(f"{prefix}.").partition(".")
        if key.startswith(f"{prefix}.") and number.isdecimal():
            found.setdefault(number, {})[field] = value
    return [found[number] for number in sorted(found, key=lambda number: (len(number), number))]
