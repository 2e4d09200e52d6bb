"""Read a transcript, whatever wrote it. Each record is known by its own shape, and never by the file's name."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tieout.delegation.transcripts import agents, messages, spans
from tieout.delegation.transcripts.log import Entry, Log, Record, has_think_tags, reply, string, table
from tieout.errors import TieoutError
from tieout.formats.decode import decode

__all__ = ["Entry", "Transcript", "read"]

_READERS = (agents.claude, agents.codex, agents.gemini, messages.read)
_RECORDING = re.compile(r"^\s*(?:- )?(?:interactions|parsed_body|messages|choices|role):", re.MULTILINE)
_MOST_ALIASES = 20
_SPACE = re.compile(r"\s*")
_NEXT_RECORD = re.compile(r"\n(?=[{\[])|\Z")
_KNOWN = "a log of Claude Code, Codex or Gemini CLI, an API's response, OpenTelemetry spans, or text with <think> tags"


class Transcript(NamedTuple):
    format: str
    entries: list[Entry]
    skipped: Mapping[str, int]  # the records that no reader knows, by their type
    folder: str = ""  # where the agent worked, if the log says


def read(name: str, data: bytes) -> Transcript:
    decoded = decode(data)
    whole = decoded.text if decoded else ""
    text = whole.strip()
    try:
        found = _read_records(_json_records(text)) if text.startswith(("{", "[")) or "\n{" in text else None
        found = found or (_read_records(_yaml_records(whole)) if _RECORDING.search(text) else None)
    except RecursionError:
        raise TieoutError(f"cannot read {name}: it is nested too deeply") from None
    if found:
        return found
    if has_think_tags(text) and not text.startswith("{"):
        return Transcript("<think> text", reply(text), {})
    raise TieoutError(f"cannot read {name}: " + (f"it is not {_KNOWN}" if data.strip() else "it is empty"))


def _read_records(values: Iterator[object]) -> Transcript | None:
    log, names, traced = Log(), Counter[str](), []
    for record in (each for value in values for each in _unwrapped(value)):
        if not isinstance(record, dict):
            log.skip("unreadable")
        elif found := list(spans.spans_in(record)):
            traced += found
            names[spans.NAME] += 1
        elif (name := _read_record(record, log)) is not None:
            names[name] += 1
        else:
            log.skip(string(table(record.get("payload") or record.get("item")).get("type")) or record.get("type"))
    spans.read(traced, log)
    if not names:
        return None
    named = [name for name, _ in names.most_common() if name]
    return Transcript(named[0] if named else "agent log", log.entries, dict(log.skipped.most_common()), log.folder)


def _read_record(record: Record, log: Log) -> str | None:
    log.folder = log.folder or string(record.get("cwd") or table(record.get("payload")).get("cwd"))
    return next((name for reader in _READERS if (name := reader(record, log)) is not None), None)


def _unwrapped(value: object) -> list[object]:
    """A list, an HTTP recording and a Gemini CLI session each hold many records."""
    record = table(value)
    inner = record.get("messages") if "sessionId" in record else record.get("interactions", value)
    return inner if isinstance(inner, list) else [value]


def _json_records(text: str) -> Iterator[object]:
    """One value or many, on one line each or indented. None stands for a stretch that is not JSON."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while at < len(text):
        boundary = _NEXT_RECORD.search(text, at)
        assert boundary
        try:
            value, used = decoder.raw_decode(text[at : boundary.start()])
            at += used
        except ValueError:
            # A list may have each of its records at the start of a line.
            value, at = _whole(decoder, text, boundary.end()) if at == 0 else (None, boundary.end())
        yield value
        space = _SPACE.match(text, at)
        at = space.end() if space else at


def _whole(decoder: json.JSONDecoder, text: str, otherwise: int) -> tuple[object, int]:
    try:
        return decoder.raw_decode(text)
    except ValueError:
        return None, otherwise


def _yaml_records(text: str) -> Iterator[object]:
    import yaml  # late: only recordings are YAML

    try:
        # Aliases could make a small file vast, and no recorder needs many.
        if sum(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)) <= _MOST_ALIASES:
            yield from yaml.safe_load_all(text)
    except (yaml.YAMLError, ValueError):
        yield None
