"""JSON, with or without comments and trailing commas, and JSON Lines."""

import json
import re
from collections.abc import Iterator

from tieout import limits
from tieout.document import Node, Problem
from tieout.formats.base import ParseError
from tieout.formats.trees import nodes

_STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
_TOKEN = re.compile(
    rf"[ \t\n]*(?:(?P<string>{_STRING})|(?P<mark>[][{{}}:,])"
    r"|(?P<number>-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|NaN|-?Infinity)"
    rf"|(?P<boolean>true|false)|(?P<null>null)|(?P<comment>{_COMMENT})|(?P<end>\Z)|(?P<other>.))"
)


class _Parser:
    """Looks one token ahead: `kind`, `token`, `start` and `end` describe the one not yet used."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.comments: list[Node] = []
        self.kind = self.token = ""
        self.start = self.end = 0
        self.advance()

    def advance(self) -> None:
        while True:
            match = _TOKEN.match(self.text, self.end)
            assert match and match.lastgroup
            self.kind = kind = match.lastgroup
            self.token = match[kind]
            self.start, self.end = match.span(kind)
            if kind != "comment":
                return
            self.comments.append(nodes.comment(self.text, self.start, self.end))

    def expected(self, what: str) -> ParseError:
        if self.token == '"':
            return ParseError("a string is never closed", self.start)
        found = "the end of the file" if self.kind == "end" else repr(self.token[:30])
        return ParseError(f"expected {what} but found {found}", self.start)

    def value(self, depth: int = 0) -> Node:
        if self.token in ("{", "["):
            return self.container(depth)
        if self.kind in ("mark", "end", "other"):
            raise self.expected("a value")
        node = Node(self.kind, self.start, self.end, "", self.string() if self.kind == "string" else self.token)
        self.advance()
        return node

    def string(self) -> str:
        if "\\" not in self.token:
            return self.token[1:-1]
        try:
            value: str = json.loads(self.token, strict=False)
        except json.JSONDecodeError as error:
            raise ParseError("a string holds an invalid escape", self.start + error.pos) from None
        # Half of a surrogate pair cannot be printed, so it stays an escape.
        return value.encode("utf-8", "backslashreplace").decode()

    def container(self, depth: int) -> Node:
        start, is_mapping = self.start, self.token == "{"
        closer = "}" if is_mapping else "]"
        limits.check_depth(depth + 1)
        children = []
        self.advance()
        while self.token != closer:
            children.append(self.member(depth + 1) if is_mapping else self.value(depth + 1))
            if self.token == ",":
                self.advance()
            elif self.token != closer:
                raise self.expected(f"',' or '{closer}'")
        end = self.end
        self.advance()
        return (nodes.mapping if is_mapping else nodes.sequence)(start, end, children)

    def member(self, depth: int) -> Node:
        if self.kind != "string":
            raise self.expected("a key in double quotes")
        key = nodes.Key(self.string(), self.start, self.end)
        self.advance()
        if self.token != ":":
            raise self.expected("':'")
        self.advance()
        return nodes.member(self.text, key, self.value(depth), self.comments)


def read(text: str) -> Node:
    parser = _Parser(text)
    value = parser.value()
    if parser.kind != "end":
        raise parser.expected("the end of the file")
    return nodes.document(text, [value], parser.comments)


def read_lines(text: str) -> Node:
    parser = _Parser(text)
    values = []
    while parser.kind != "end":
        values.append(parser.value())
    return nodes.document(text, values, parser.comments, stream=True)


def validate(text: str, root: Node) -> Iterator[Problem]:
    """What `read` lets pass and a strict reader does not. Each is told once, as files that use them do so freely."""
    yield from nodes.repeated_keys(text, root)
    first: dict[str, int] = {}
    if re.search(r",\s*[]}]|/[/*]", text):
        for match in re.finditer(rf"{_STRING}|({_COMMENT})|(,\s*[]}}])", text):
            if match.lastindex:
                first.setdefault("comments" if match[1] else "trailing commas", match.start())
    for liberty, offset in first.items():
        yield Problem(f"strict JSON does not allow {liberty}", offset)


def validate_lines(text: str, root: Node) -> Iterator[Problem]:
    yield from validate(text, root)
    previous_end = 0
    for value in root.children:
        if "\n" in text[value.start : value.end] or (previous_end and "\n" not in text[previous_end : value.start]):
            yield Problem("each value must have one line to itself", value.start)
        previous_end = value.end
