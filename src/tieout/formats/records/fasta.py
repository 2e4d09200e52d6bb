"""FASTA: a `>` line naming each sequence, then its letters wrapped at any width."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, by_groups, joined, lines, runs, whole
from tieout.formats.records.trees import record, root, value

_HEADING = re.compile(r">\s*+(?P<id>\S++)(?P<description>.*)")
_MARK = re.compile(">")
_NOT_LETTERS = (">", ";", "#")


def read(text: str) -> Node:
    blocks = runs(
        lines(whole(text)), lambda run, line: run[0].match(_MARK) is not None and line.text[0] not in _NOT_LETTERS
    )
    return root(text, (node for block in blocks for node in _sequence(block)))


def _sequence(block: list[Span]) -> list[Node]:
    heading = block[0].fullmatch(_HEADING)
    if not heading:
        return [line.comment() if line.text[0] in ";#" else line.loose() for line in block]
    fields = by_groups(heading)
    if len(block) > 1:
        fields.append(joined(block[1:]).leaf("sequence", read=lambda text: "".join(text.split())))
    return [record("sequence", fields, block[0], key=value(fields, "id"))]
