"""A file's steps, each with its place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tieout import formats, limits
from tieout.auditor import steps
from tieout.checker.items import Part
from tieout.document import Document, Node, Role
from tieout.errors import TieoutError
from tieout.report import MAX_QUOTE, Location

MOST_CHARACTERS = 8 * limits.MB  # far more than any model's answer

_AS_WRITTEN = ("text", "markdown", "rst", "latex")  # formats whose markup a model reads and writes as it stands
_READ = (Role.PROSE, Role.DATA, Role.COMMENT)


class Step(NamedTuple):
    text: str  # exactly as it stands in its passage
    where: Location
    kind: str  # as in steps.Span
    start: int | None  # in the whole text, if the file is plain text


def read(name: str, data: bytes) -> Document:
    """A file with no suffix is taken as text, whatever it resembles."""
    document = formats.read(name, data)
    if document.encoding and "." not in name.rpartition("/")[2] and document.format not in _AS_WRITTEN:
        document = formats.read(name, data, format="text")
    if document.family == "binary":
        raise TieoutError(f"cannot audit {name}: it is neither text nor an Office file")
    if len(document.text) > MOST_CHARACTERS:
        raise limits.over_size("its text is", MOST_CHARACTERS).about(name)
    return document


def is_plain(document: Document) -> bool:
    return document.format in _AS_WRITTEN


def steps_of(document: Document) -> list[Step]:
    if is_plain(document):
        return steps_in(document.text, document.name)
    return list(_in_leaves(document))


def steps_in(text: str, name: str) -> list[Step]:
    found, line, counted = [], 1, 0
    for start, end, kind in steps.split(text):
        line, counted, step = line + text.count("\n", counted, start), start, text[start:end]
        found.append(Step(step, Location(name, line, line + step.count("\n"), text=step[:MAX_QUOTE]), kind, start))
    return found


def _in_leaves(document: Document) -> Iterator[Step]:
    for leaf in Part(document, document.root).leaves:
        if leaf.node.role in _READ:
            for start, end, kind in steps.split(leaf.text):
                step = str(leaf.text[start:end])
                where = replace(leaf.locate(start), text=step[:MAX_QUOTE])
                yield Step(step, where, kind if _is_sentence(leaf.node) else "heading", None)


def _is_sentence(node: Node) -> bool:
    """A cell or a key's value with no words and no equation claims nothing."""
    return node.role == Role.PROSE or " " in node.text or "=" in node.text or not node.text.isascii()
