"""The shapes that JSON, YAML, TOML and INI share, so that the same data reads alike in each."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from tieout.document import Node, Problem, Role

_KEY_NAMES = ("id", "_id", "@id", "@xml:id", "uid", "uuid", "guid", "key", "@key", "name", "@name")
_KEY_RANK = {spelling: rank for rank, name in enumerate(_KEY_NAMES) for spelling in (name, name.upper(), name.title())}
_START = attrgetter("start")


class Key(NamedTuple):
    name: str
    start: int
    end: int


def identity(children: Sequence[Node]) -> str:
    """The value of the member that is most like an identifier, if there is one."""
    found = [child for child in children if child.name in _KEY_RANK and child.text and child.kind != "null"]
    return min(found, key=lambda child: _KEY_RANK[child.name]).text if found else ""


def mapping(start: int, end: int, members: Sequence[Node], name: str = "") -> Node:
    if not members:
        return Node("record", start, end, name, "{}")
    return Node("record", start, end, name, children=tuple(members), ordered=False, key=identity(members))


def sequence(start: int, end: int, items: Sequence[Node], name: str = "") -> Node:
    return Node("list", start, end, name, "" if items else "[]", children=tuple(items))


def comment(text: str, start: int, end: int) -> Node:
    return Node("comment", start, end, text=text[start:end].rstrip(), role=Role.COMMENT)


def syntax(kind: str, text: str, start: int, end: int) -> Node:
    return Node(kind, start, end, text=text[start:end], role=Role.SYNTAX)


def member(text: str, key: Key, value: Node, remarks: list[Node]) -> Node:
    """`value` under its name, reaching back over the key. `remarks` are the comments met so far; it may gain one."""
    spelled_out = text[key.start : key.end].strip("\"'") == key.name
    if value.children:
        children = value.children
        if not spelled_out and re.search(r"\w", text[key.start : key.end]):
            # Escapes and dotted prefixes put letters in the source that the name does not account for.
            children = (syntax("key", text, key.start, key.end), *children)
        return value._replace(start=key.start, name=key.name, children=children)
    after_key = bisect_left(remarks, key.start, key=_START)
    if after_key < len(remarks) and remarks[after_key].start < value.start:
        # A value cannot hold a comment, so one that stands between key and value keeps the two apart.
        if not spelled_out:
            remarks.insert(after_key, syntax("key", text, key.start, key.end))
        return value._replace(name=key.name)
    return Node(value.kind, key.start, value.end, key.name, value.text)


def document(text: str, values: Sequence[Node], remarks: Sequence[Node], *, stream: bool = False) -> Node:
    """The root. A file's one mapping or list is the root itself, and several values are like the items of a list."""
    if len(values) == 1 and values[0].children and not stream:
        root = values[0]._replace(kind="document", start=0, end=len(text))
    else:
        root = Node("document", 0, len(text), children=tuple(values))
    return _with_remarks(root, remarks)


def _with_remarks(node: Node, remarks: Sequence[Node]) -> Node:
    """Put each remark in the innermost record whose span holds it."""
    if not remarks:
        return node
    children: list[Node] = []
    placed = 0
    for child in node.children:
        first = bisect_left(remarks, child.start, placed, key=_START)
        last = bisect_left(remarks, child.end, first, key=_START)
        children += remarks[placed:first]
        if child.children or first == last:
            children.append(_with_remarks(child, remarks[first:last]))
        else:  # brackets with only comments between them stay an empty value
            children += (child._replace(end=remarks[first].start), *remarks[first:last])
        placed = last
    return node._replace(children=(*children, *remarks[placed:]))


def repeated_keys(text: str, root: Node) -> Iterator[Problem]:
    """Most readers keep the last of two members with one name, and drop the other without a word."""
    stack = [root]
    while stack:
        node = stack.pop()
        seen: set[str] = set()
        for child in node.children:
            if child.name in seen and child.name not in ("", "<<"):
                yield Problem(f"the key {child.name!r} appears twice", child.start)
            seen.add(child.name)
            if child.children:
                stack.append(child)
