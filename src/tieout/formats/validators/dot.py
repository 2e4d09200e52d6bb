"""The nodes and clusters that a Graphviz edge names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.document import Document
from tieout.formats.validators.links import Link, Side

_TOKEN = re.compile(r'(?m)//.*|/\*(?s:.*?)(?:\*/|\Z)|^#.*|"(?:\\.|[^"\\])*+"?|->|--|[\w.]+|\S')
_KEYWORDS = frozenset({"digraph", "edge", "graph", "node", "strict", "subgraph"})
_ARROWS = ("->", "--")
_FEWEST_NODES = 3


class _Token(NamedTuple):
    text: str
    offset: int


def links(side: Side) -> Iterator[Link]:
    for document in side.edited("dot"):
        yield from _links(document, side.is_revised(document))


def _tokens(text: str) -> Iterator[_Token]:
    """An HTML label counts as one token."""
    depth = offset = 0
    brackets = re.compile("[<>]")
    while found := (brackets if depth else _TOKEN).search(text, offset):
        offset = found.end()
        if not depth and not found[0].startswith(("//", "/*", "#")):
            yield _Token(found[0], found.start())
        depth = max(0, depth + (found[0] == "<") - (found[0] == ">"))


def _links(document: Document, is_revised: bool) -> Iterator[Link]:
    edge = _Token(";", 0)
    tokens = [edge, edge, *_tokens(document.text), edge]
    declared: set[str] = set()
    clusters: set[str] = set()
    ends: dict[str, int] = {}
    heads: dict[str, int] = {}
    in_attributes = False
    for at in range(2, len(tokens) - 1):
        (text, offset), before, after = tokens[at], tokens[at - 1].text, tokens[at + 1].text
        name = text.strip('"')
        in_attributes = text == "[" or (in_attributes and text != "]")
        if before == "=" and tokens[at - 2].text in ("lhead", "ltail"):
            heads.setdefault(name, offset)
        elif before.lower() == "subgraph":
            clusters.add(name)
        elif in_attributes or not re.match(r'["\w]', text) or {text.lower(), before.lower()} & _KEYWORDS:
            continue
        elif before in _ARROWS or after in _ARROWS or after == ":":
            if before != ":":
                ends.setdefault(name, offset)
        elif before not in ("=", ":") and after != "=":
            declared.add(name)
    yield from (Link(document, offset, "cluster", name, name in clusters) for name, offset in heads.items())
    # An edge may bring a node into being, so that is a fault only in a graph that declares its nodes.
    strays = len(ends.keys() - declared)
    if len(ends) >= _FEWEST_NODES and strays <= max(1, len(ends) // 5):
        certain = is_revised and strays == 1
        yield from (Link(document, at, "node", name, name in declared, certain) for name, at in ends.items())
