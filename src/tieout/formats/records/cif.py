"""Crystallographic Information Files: data blocks of tagged items and loops."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tieout.document import Node, Problem, Role
from tieout.formats.base import ParseError
from tieout.formats.records.spans import Span, group, unwrap
from tieout.formats.records.trees import adopt_comments, every, record, root, split_tail, value

_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<text>^;(?s:.*?)\n;)|(?P<unclosed>^;)"
    r"""|(?P<triple>'''(?s:.*?)'''|\"\"\"(?s:.*?)\"\"\")"""
    # The standard limits a line to 2048 characters, which also bounds the search from a quote that never closes.
    r"""|(?P<quoted>'.{0,2048}?'(?!\S)|".{0,2048}?"(?!\S))"""
    r"|(?P<block>(?i:data_)\S*)|(?P<loop>(?i:loop_)(?!\S))|(?P<frame>(?i:save_)\S*)|(?P<tag>_\S+)|(?P<bare>\S+)",
    re.M,
)
_QUOTE_WIDTHS = {"text": 1, "triple": 3, "quoted": 1, "bare": 0}


def read(text: str) -> Node:
    blocks: list[list[Node]] = [[]]
    for token in map(_token, _TOKEN.finditer(text)):
        if token.kind == "block":
            blocks.append([])
        blocks[-1].append(token)
    nodes = _items(text, blocks[0])
    for opener, *tokens in blocks[1:]:
        named = opener.start + len("data_")
        name = Span(text, named, opener.end).leaf("block")
        heading = [Span(text, opener.start, named).syntax(), name]
        children, tail = split_tail(text, heading + _items(text, tokens))
        nodes += [record("block", adopt_comments(text, children), key=name.text, ordered=False), *tail]
    return root(text, nodes, ordered=False)


def _token(match: re.Match[str]) -> Node:
    kind, span = match.lastgroup or "", group(match)
    if kind == "unclosed":
        raise ParseError("a text field opened with ; is never closed", match.start())
    if kind == "comment":
        return span.comment()
    if kind in _QUOTE_WIDTHS:
        width = _QUOTE_WIDTHS[kind]
        return span.leaf(read=lambda text: unwrap(text[width : len(text) - width]))
    return span.leaf(role=Role.SYNTAX if kind == "loop" else Role.DATA, kind=kind)


def _items(text: str, tokens: Sequence[Node]) -> list[Node]:
    nodes: list[Node] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.kind == "loop":
            body = _skip(tokens, index, "tag")
            end = _skip(tokens, body, "field")
            nodes += _loop(text, token, tokens[index:body], tokens[body:end])
            index = end
        elif token.kind == "tag" and index < len(tokens) and tokens[index].kind == "field":
            nodes.append(tokens[index]._replace(name=token.text))
            index += 1
        else:
            nodes.append(token if token.kind == "comment" else token._replace(kind="line"))
    return nodes


def _skip(tokens: Sequence[Node], index: int, kind: str) -> int:
    """The index after a run of this kind, which comments do not interrupt."""
    end = index
    while index < len(tokens) and tokens[index].kind in (kind, "comment"):
        index += 1
        if tokens[index - 1].kind == kind:
            end = index
    return end


def _loop(text: str, opener: Node, heading: Sequence[Node], body: Sequence[Node]) -> list[Node]:
    opener = opener._replace(kind="marker")
    tags = [token.text for token in heading if token.kind == "tag"]
    if not tags:
        return [opener, *body]
    header = [token._replace(kind="cell", role=Role.HEADER) if token.kind == "tag" else token for token in heading]
    return [record("loop", adopt_comments(text, [opener, record("header", header), *_rows(text, tags, body)]))]


def _rows(text: str, tags: Sequence[str], body: Sequence[Node]) -> Iterator[Node]:
    line_starts: list[int] = []
    for before, token in zip([None, *body], body, strict=False):
        same_line = before is not None and "\n" not in text[before.end : token.start]
        line_starts.append(line_starts[-1] if same_line else token.start)
    widths = Counter(start for start, token in zip(line_starts, body, strict=True) if token.kind == "field")
    # Where every line has the same surplus, it is a tag that is missing, and the rows are still the lines.
    if len(set(widths.values())) == 1 and len(widths) > 1 and max(widths.values()) % len(tags):
        tags = [*tags, *(f"column {at + 1}" for at in range(len(tags), max(widths.values())))]
    row: list[Node] = []
    filled = 0
    for token in body:
        # A line that is a whole row starts one, so that a lost value does not shift every row after it.
        if row and (filled == len(tags) or widths[token.start] == len(tags)):
            yield record("row", row)
            row, filled = [], 0
        if token.kind == "field":
            row.append(token._replace(kind="cell", name=tags[filled]))
            filled += 1
        elif row:
            row.append(token)
        else:
            yield token
    if row:
        yield record("row", row)


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for loop in every(tree, "loop"):
        tags = [node.text for node in loop.walk() if node.role is Role.HEADER]
        for row in every(loop, "row"):
            if (cells := sum(node.kind == "cell" for node in row.children)) != len(tags):
                label = f"row {value(row.children, tags[0])} of the {tags[0]} loop"
                yield Problem(f"{label} has {cells} values for {len(tags)} tags", row.start)
