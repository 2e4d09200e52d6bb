"""Cut an environment down to size, record by record, so that each file stays valid in its format."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from tieout import formats
from tieout.document import Document, Node, Role
from tieout.models.sizes import tokens_in
from tieout.studies.relay import signs
from tieout.studies.relay.environments import Environment, Files, size_of

_FEWEST_RECORDS = 2  # fewer cannot be sorted or split
_SMALLEST_DISTRACTOR = 40  # tokens


def with_document_of(environment: Environment, tokens: int) -> Environment:
    """Its edits are those that still have something to do."""
    share = tokens / size_of(environment.document)
    if share >= 1:
        return environment
    document = {name: _cut(name, text, int(share * tokens_in(text))) for name, text in environment.document.items()}
    edits = tuple(pair for pair in environment.edits if signs.applies(pair.signs, document))
    return environment.model_copy(update={"document": document, "edits": edits or environment.edits})


def with_distractors_of(environment: Environment, tokens: int, spare: Iterable[Files]) -> Environment:
    """Its own come first, and then those of `spare`, until they come to so many tokens."""
    chosen: dict[str, str] = {}
    for name, text in (item for files in (environment.distractors, *spare) for item in files.items()):
        if tokens < _SMALLEST_DISTRACTOR:
            break
        if name not in environment.document and name not in chosen:
            chosen[name] = _first_lines(text, tokens)
            tokens -= tokens_in(text)
    return environment.model_copy(update={"distractors": {name: text for name, text in chosen.items() if text}})


def _first_lines(text: str, tokens: int) -> str:
    lines = text.splitlines(keepends=True)
    count = bisect_right(range(len(lines)), tokens, key=lambda last: tokens_in("".join(lines[: last + 1])))
    return "".join(lines[:count])


def _cut(name: str, text: str, tokens: int) -> str:
    document = formats.read(name, text.encode(errors="replace"))
    records = _main_records(document)
    if len(records) <= _FEWEST_RECORDS:
        return text

    def ending_with(record: Node) -> str:
        return document.text[: record.end] + document.text[records[-1].end :]

    lasts = [record for record in records[_FEWEST_RECORDS - 1 :] if "heading" not in record.kind] or records[-1:]
    fitting = bisect_right(lasts, tokens, key=lambda record: tokens_in(ending_with(record)))
    shorter = ending_with(lasts[max(0, fitting - 1)])
    broken = formats.read(name, shorter.encode(errors="replace")).unreadable and not document.unreadable
    return text if broken else shorter


def _main_records(document: Document) -> list[Node]:
    """The longest list among those that hold most of the text."""
    large = (node for node in document.root.walk() if 2 * (node.end - node.start) > len(document.text))
    lists = ([child for child in node.children if child.role is not Role.SYNTAX] for node in large)
    return max(lists, key=len, default=[])
