"""A document that can be spliced. The reader's tree only says where things are; every edit is made on the text."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from tieout import formats
from tieout.document import Document, Node, Role

Files = Mapping[str, bytes]
Splice = tuple[int, int, str]

CONTENT = (Role.DATA, Role.PROSE, Role.CODE)
FRAMING = (Role.HEADER, Role.SYNTAX)
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
WORD = re.compile(r"(?<![\w&\\])[A-Za-z]{5,}(?![\w;])")  # not an entity, an escape or part of an identifier


class Value(NamedTuple):
    start: int
    end: int
    name: str
    role: Role
    literal: bool  # whether the span spells the value just as it reads, with no quotes, escapes or wrapping


class Record(NamedTuple):
    start: int
    end: int
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Specimen:
    name: str
    data: bytes
    document: Document
    text: str  # what spans index: the file's text, or the main XML part of a package
    pack: Callable[[str], bytes]
    values: tuple[Value, ...]
    records: tuple[Record, ...]  # the main list of like things
    noun: str
    separator: str = ""  # what stands between two records
    listed: bool = False  # whether they are data, and all of their kind, so that a request can speak of "every" one
    movable: bool = False  # whether their order carries no meaning
    copyable: bool = True  # whether the file stays valid with one record more
    top_level: bool = False  # whether records alone make a valid file

    def spelling(self, span: Value | Record) -> str:
        return self.text[span.start : span.end]

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        pieces, position = [], 0
        for start, end, replacement in sorted(splices):
            pieces += [self.text[position:start], replacement]
            position = end
        return self.pack("".join([*pieces, self.text[position:]]))

    def without(self, first: int, last: int) -> bytes:
        """The file less a stretch of its records, which must not be all of them."""
        records = self.records
        if not self.separator:
            return self.spliced((record.start, record.end, "") for record in records[first : last + 1])
        if last + 1 < len(records):
            return self.spliced([(records[first].start, records[last + 1].start, "")])
        return self.spliced([(records[first - 1].end, records[last].end, "")])

    def joined(self, records: Iterable[Record]) -> str:
        return self.separator.join(map(self.spelling, records))

    def holding(self, records: Iterable[Record]) -> bytes:
        """The file with these records in place of its own."""
        return self.spliced([(self.records[0].start, self.records[-1].end, self.joined(records))])

    def columns(self) -> dict[str, list[Value]]:
        """The fields that every record fills exactly once, each with its values in the order of the records."""
        columns: dict[str, list[Value]] = {}
        for record in self.records:
            uses = Counter(value.name for value in record.values)
            for value in record.values:
                if value.name and uses[value.name] == 1 and value.literal and value.role is Role.DATA:
                    columns.setdefault(value.name, []).append(value)
        return {name: values for name, values in columns.items() if len(values) == len(self.records)}

    def outside(self) -> list[Value]:
        """The content that lies before or after the records."""
        start, end = self.records[0].start, self.records[-1].end
        return [value for value in self.values if not start <= value.start < end and value.role not in FRAMING]


def leaves(node: Node) -> list[Node]:
    return [found for found in node.walk() if not found.children]


def from_text(name: str, data: bytes, document: Document) -> Specimen | None:
    """None if the text cannot be written back byte for byte, as with mixed line ends."""
    pack = _packer(document, data)
    if pack is None:
        return None
    text = document.text
    values = _values(document.root, text)
    parent, run = _main_run(document)
    if not run:
        return Specimen(name, data, document, text, pack, values, (), "record")
    records = tuple(Record(*_trimmed(node, text), _values(node, text)) for node in run)
    gaps = Counter(text[first.end : second.start] for first, second in pairwise(records))
    likes = (node for node in document.root.walk() if (node.kind, node.name) == (run[0].kind, run[0].name))
    complete = all(run[0].start <= node.start < run[-1].end or node is document.root for node in likes)
    return Specimen(
        *(name, data, document, text, pack, values, records),
        noun=run[0].kind,
        separator=gaps.most_common(1)[0][0],
        listed=complete and document.family in ("table", "records", "tree"),
        movable=not parent.ordered or document.family == "table",
        top_level=parent is document.root,
    )


def is_sound(name: str, data: bytes, original: Document) -> bool:
    """Whether a file reads in the original's format, and is no less valid."""
    document = formats.read(name, data)
    return (
        document.format == original.format
        and bool(document.unreadable) <= bool(original.unreadable)
        and len(document.problems) <= len(original.problems)
    )


def _packer(document: Document, data: bytes) -> Callable[[str], bytes] | None:
    def packer(mark: bytes, line_end: str) -> Callable[[str], bytes]:
        return lambda text: mark + text.replace("\n", line_end).encode(document.encoding)

    for mark in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        for line_end in ("\n", "\r\n", "\r"):
            pack = packer(mark, line_end)
            try:
                if pack(document.text) == data:
                    return pack
            except (LookupError, UnicodeError):
                return None
    return None


def _values(node: Node, text: str) -> tuple[Value, ...]:
    values = []
    for leaf in leaves(node):
        if leaf.text.strip() and leaf.end > leaf.start:
            start = text.rfind(leaf.text, leaf.start, leaf.end)  # the last match, since a name may come first
            span = (start, start + len(leaf.text)) if start >= 0 else (leaf.start, leaf.end)
            values.append(Value(*span, leaf.name, leaf.role, literal=start >= 0))
    return tuple(values)


def _trimmed(node: Node, text: str) -> tuple[int, int]:
    source = text[node.start : node.end]
    return node.end - len(source.lstrip("\n")), node.start + len(source.rstrip("\n"))


def _main_run(document: Document) -> tuple[Node, Sequence[Node]]:
    """The longest stretch of siblings of one kind that hold content and are set apart in the same way."""
    text = document.text
    runs: list[tuple[Node, Sequence[Node]]] = []

    def kind(node: Node) -> str | None:
        if not node.children and node.role is Role.DATA and (node.name or document.family == "table"):
            return None  # a field, not a record
        holds_content = any(leaf.role in CONTENT and leaf.text.strip() for leaf in leaves(node))
        return node.kind if holds_content and node.end > node.start else None

    for parent in document.root.walk():
        if len(parent.children) < 3:
            continue
        for shared, group in groupby(parent.children, kind):
            run = list(group)
            gaps = {text[first.end : second.start].strip() for first, second in pairwise(run)}
            # A gap with a letter in it holds a name, which would be left behind when its record moved.
            if shared and len(run) >= 3 and len(gaps) == 1 and not re.search(r"\w", gaps.pop()):
                runs.append((parent, run))
    # Weighted by number too, so that a hundred entries win over the three sections that hold them.
    return max(
        runs,
        key=lambda found: (found[1][-1].end - found[1][0].start) * min(len(found[1]), 10),
        default=(document.root, ()),
    )
