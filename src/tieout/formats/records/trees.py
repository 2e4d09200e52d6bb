"""Putting values together into records, and finding them again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tieout.document import Node, Role
from tieout.formats.records.spans import Span, touching

T = TypeVar("T")

_DEEPEST = 60  # an outline that nests deeper is kept flat, so that no reader of the tree runs out of stack


def record(
    kind: str,
    children: Sequence[Node],
    span: Span | None = None,
    *,
    name: str = "",
    key: str = "",
    ordered: bool = True,
) -> Node:
    """A record over its children, and over `span` too where names or punctuation lie outside them."""
    start, end = children[0].start, children[-1].end
    if span is not None:
        span = span.strip()
        start, end = min(start, span.start), max(end, span.end)
    return Node(kind, start, end, name, children=tuple(children), ordered=ordered, key=key)


def root(text: str, nodes: Iterable[Node], *, ordered: bool = True) -> Node:
    return Node("document", 0, len(text), children=tuple(adopt_comments(text, nodes)), ordered=ordered)


def adopt_comments(text: str, nodes: Iterable[Node]) -> list[Node]:
    """Move the comment lines directly above each record into it, so that they travel with it."""
    found: list[Node] = []
    for node in nodes:
        above: list[Node] = []
        start = node.start
        while node.children and found and _heads(text, found[-1], start):
            above.append(found.pop())
            start = above[-1].start
        found.append(node._replace(start=start, children=(*reversed(above), *node.children)) if above else node)
    return found


def _heads(text: str, node: Node, start: int) -> bool:
    if node.role is not Role.COMMENT or not touching(text, node.end, start):
        return False
    margin = node.start
    while margin and text[margin - 1] != "\n" and text[margin - 1].isspace():
        margin -= 1
    return (not margin or text[margin - 1] == "\n") and not text[node.end : start].strip()


def split_tail(text: str, nodes: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """A block that has no end mark, and the comments after it, which speak of whatever comes next."""
    end = len(nodes)
    while end > 1 and nodes[end - 1].role is Role.COMMENT and "\n" in text[nodes[end - 2].end : nodes[end - 1].start]:
        end -= 1
    return list(nodes[:end]), list(nodes[end:])


@dataclass(slots=True)
class Branch(Generic[T]):
    level: int
    item: T
    below: list["Branch[T]"] = field(default_factory=list)


def outline(items: Iterable[tuple[int, T]]) -> list[Branch[T]]:
    """Hang each item under the nearest one before it that has a lower level."""
    top: list[Branch[T]] = []
    path: list[Branch[T]] = []
    for level, item in items:
        while path and (path[-1].level >= level or len(path) >= _DEEPEST):
            path.pop()
        branch = Branch(level, item)
        (path[-1].below if path else top).append(branch)
        path.append(branch)
    return top


def value(nodes: Iterable[Node], name: str) -> str:
    """The text of the first value with this name in any case, or nothing."""
    name = name.lower()
    return next((node.text for node in nodes if node.name.lower() == name), "")


def every(node: Node, kind: str) -> Iterator[Node]:
    return (found for found in node.walk() if found.kind == kind)


def number(text: str) -> int | None:
    """A count or an index; nothing if the text is not one."""
    digits = text.removeprefix("-")
    return int(text) if digits.isdecimal() and len(digits) < 19 else None
