"""A document as a tree of located records and values. Every format reads into this."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    """What a value is for, which decides how a change to it is judged."""

    DATA = "data"  # a cell, a scalar, an attribute, a field of a record
    CODE = "code"  # one logical line of a program or notation
    PROSE = "prose"  # a paragraph, heading, list item or caption
    COMMENT = "comment"  # a remark beside the content, with its marker
    HEADER = "header"  # a column's name
    FORMULA = "formula"  # a cell's formula, in a form that survives a move of its row
    STYLE = "style"  # emphasis, a link, a number format, a validation: lost when stripped
    DERIVED = "derived"  # follows from other content: a count, a length, a checksum, a cached result
    SYNTAX = "syntax"  # frames content and says nothing itself: a closing brace, END:VEVENT, a table's rule


class Node(NamedTuple):
    """A record if it has children, else a value.

    `start` and `end` are offsets into `Document.text`. Children lie inside their parent, in order, and do not overlap;
    a value that the format implies without writing it has an empty span. What lies between children belongs to the
    parent, and may hold only white space, punctuation and the `name` of the parent or a child. So no content can
    change without some node's `name` or `text` changing.
    """

    kind: str  # what people call it, in the singular: "transaction", "row", "paragraph", "cell"
    start: int
    end: int
    name: str = ""  # the field that it fills: a column, key, tag or property. Never its position or its content
    text: str = ""  # a value as it reads: unquoted, unescaped, unwrapped. Empty for a record
    role: Role = Role.DATA
    children: tuple[Node, ...] = ()
    ordered: bool = True  # whether the order of the children carries meaning
    key: str = ""  # a record's identity, where the format declares one: a UID, a msgid, a function's name
    address: str = ""  # where a reader finds it, in formats without lines: "Sheet1!B7", "clause 4.2"

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that makes a document invalid in its format."""

    message: str
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Document:
    """One file, read."""

    name: str  # its path, relative to the folder given
    format: str
    family: str  # table, tree, records, code, prose, office or binary
    text: str  # decoded, with "\n" line ends and no byte-order mark; for a package, its content written out as text
    root: Node  # spans all of `text`
    encoding: str = ""  # empty where the file is not text
    bom: bool = False
    line_ends: tuple[tuple[int, str], ...] = ()  # (line, its ending) wherever the ending differs from the line before
    unreadable: Problem | None = None  # why it would not parse as `expected`, and was read in a simpler way
    expected: str = ""
    problems: tuple[Problem, ...] = ()  # what the format's validator found
    revisions: frozenset[str] = frozenset()  # its tracked changes, each as "kind|author|day|text|ordinal"
