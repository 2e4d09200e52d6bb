"""DNS zone files, and the fragments that they include."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from tieout.document import Node
from tieout.formats.base import ParseError
from tieout.formats.records.spans import Span, group, joined, unquote
from tieout.formats.records.trees import record, root, value

_TOKEN = re.compile(r';.*|"(?:\\.|[^"\\\n])*+"|[()\n]|(?:\\.|[^\s;()])++')
_TTL = re.compile(r"(?:\d++[smhdw]?)++", re.I)
_CLASS = re.compile(r"IN|CH|HS", re.I)
_TYPE = re.compile(r"[A-Z][A-Z\d]*|(?i:a|aaaa|cname|mx|ns|ptr|soa|srv|txt|caa)")
_FIELDS = {
    "SOA": ("primary", "contact", "serial", "refresh", "retry", "expire", "minimum"),
    "MX": ("priority", "data"),
    "SRV": ("priority", "weight", "port", "data"),
    "CAA": ("flags", "tag", "data"),
}


def read(text: str) -> Node:
    nodes: list[Node] = []
    owner = ""
    for tokens in _entries(text):
        node = _entry(tokens, owner)
        owner = value(node.children, "name") or owner
        nodes.append(node)
    return root(text, nodes, ordered=False)


def _entries(text: str) -> Iterator[list[Span]]:
    """The tokens of each entry: one line, or several inside parentheses."""
    tokens: list[Span] = []
    depth = 0
    for match in _TOKEN.finditer(text):
        if match[0] != "\n":
            tokens.append(group(match))
            depth = max(0, depth + (match[0] == "(") - (match[0] == ")"))
        elif tokens and not depth:
            yield tokens
            tokens = []
    if depth:
        raise ParseError("a parenthesis is never closed", tokens[0].start)
    if tokens:
        yield tokens


def _entry(tokens: list[Span], owner: str) -> Node:
    span = joined(tokens)
    comments = [token.comment() for token in tokens if token.text[0] == ";"]
    fields = [token for token in tokens if token.text[0] not in ";()"]
    if not fields:
        return span.comment() if span.text[0] == ";" else span.loose()
    if fields[0].text[0] == "$" and len(fields) > 1:
        name = fields[0].text
        values = [field.leaf(name) for field in fields[1:]]
        return record("directive", sorted(values + comments, key=lambda node: node.start), span, name=name)
    nodes = _resource(fields, owner)
    if not nodes:
        return span.loose()
    return record("record", _join_data(sorted(nodes + comments, key=lambda node: node.start), span.source), span)


def _resource(fields: list[Span], owner: str) -> list[Node]:
    first = fields[0]
    if first.start == 0 or first.source[first.start - 1] == "\n":
        nodes, fields = [first.leaf("name")], fields[1:]
    else:
        # An indented record takes the name above it, so moving it can change what it says.
        nodes = [Node("field", first.start, first.start, "name", owner)]
    for index, field in enumerate(fields):
        if field.fullmatch(_TTL):
            nodes.append(field.leaf("ttl"))
        elif field.fullmatch(_CLASS):
            nodes.append(field.leaf("class"))
        elif field.fullmatch(_TYPE):
            names = iter(_FIELDS.get(field.text.upper(), ()))
            data = [part.leaf(next(names, "data"), read=unquote) for part in fields[index + 1 :]]
            return [*nodes, field.leaf("type"), *data]
        else:
            break
    return []


def _join_data(nodes: list[Node], text: str) -> list[Node]:
    """Make one value of data written in pieces. Quoted strings run together, as a long key's do."""
    found: list[Node] = []
    for is_data, run in groupby(nodes, key=lambda node: node.name == "data"):
        parts = list(run)
        if is_data:
            later = (
                node.text if text[node.start] == text[before.end - 1] == '"' else " " + node.text
                for before, node in pairwise(parts)
            )
            parts = [parts[0]._replace(end=parts[-1].end, text=parts[0].text + "".join(later))]
        found += parts
    return found
