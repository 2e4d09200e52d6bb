"""YAML as it is written: anchors, aliases and tags are kept, and never followed."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from tieout import limits
from tieout.document import Node, Problem
from tieout.formats.base import ParseError
from tieout.formats.trees import nodes

# The core schema of YAML 1.2, in which yes, no, on and off are strings.
_PLAIN = re.compile(
    r"(?P<null>~|null|Null|NULL|)|(?P<boolean>true|True|TRUE|false|False|FALSE)"
    r"|(?P<number>[-+]?(?:[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
    r"|0x[0-9a-fA-F]+|0o[0-7]+|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_REMARK = re.compile(r"#[^\n\x85\u2028\u2029]*|(?<![^\n])%[^\n#]*")
_PROPERTY = re.compile(r"&[\w-]+|!\S*")
_SPACE = re.compile(r"(?:\s|#[^\n\x85\u2028\u2029]*)*")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*(?= *#)")
_COLON = re.compile(r" *:")
_TRAILING_COMMENT = re.compile(r"[ \t]*#[^\n]*")
_COMMENT_LINE = re.compile(r"[ \t]*\n(?:[ \t]*\n)*( *)#[^\n]*")


class _Parser:
    """Builds nodes from PyYAML's events, and gathers the comments from the source between them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.remarks: list[Node] = []
        self.at = 0  # everything before this is accounted for

    def skip_to(self, offset: int) -> None:
        if offset > self.at:
            for match in _REMARK.finditer(self.text, self.at, offset):
                if match[0].startswith("#"):
                    self.remarks.append(nodes.comment(self.text, *match.span()))
                else:
                    self.remarks.append(nodes.syntax("directive", self.text, *match.span()))
            self.at = offset

    def documents(self) -> list[Node]:
        values = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.value(event, 0, -1)
                if value.end > value.start:
                    values.append(value)
        self.skip_to(len(self.text))
        return values

    def value(self, event: Any, depth: int, outer_column: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            return self.scalar(event) if end > start else Node("null", self.at, self.at, text="null")
        self.skip_to(start)
        if isinstance(event, yaml.AliasEvent):
            self.at = end
            return Node("alias", start, end, text=self.text[start:end])
        limits.check_depth(depth + 1)
        return self.collection(event, depth, outer_column)

    def properties(self, event: Any) -> list[Node]:
        """The anchor and the tag in front of a value."""
        found = []
        for _ in range((event.anchor is not None) + (event.tag is not None)):
            if match := _PROPERTY.match(self.text, self.at, event.end_mark.index):
                found.append(Node("anchor" if match[0][0] == "&" else "tag", *match.span(), text=match[0]))
                self.at = match.end()
                space = _SPACE.match(self.text, self.at, event.end_mark.index)
                self.skip_to(space.end() if space else self.at)
        return found

    def scalar(self, event: Any) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        self.skip_to(start)
        remarks_before = len(self.remarks)
        properties = self.properties(event)
        front = [nodes.syntax(node.kind, self.text, node.start, node.end) for node in properties]
        if event.style in ("|", ">"):
            if header := _BLOCK_HEADER.match(self.text, self.at):
                front.append(nodes.syntax("indicator", self.text, *header.span()))
                line_end = self.text.find("\n", self.at, end)
                self.skip_to(end if line_end < 0 else line_end)
            end = self.at + len(self.text[self.at : end].rstrip(" \n"))
        if len(self.remarks) > remarks_before:  # a value cannot hold a comment, so it starts after it
            self.remarks[remarks_before:] = sorted(self.remarks[remarks_before:] + front, key=lambda node: node.start)
            start = self.at
        self.at = end
        kind, text = "string", event.value
        if not event.style and event.tag is None and (plain := _PLAIN.fullmatch(text)):
            kind = plain.lastgroup or kind
            text = {"null": "null", "boolean": text.lower()}.get(kind, text)
        return Node(kind, start, end, text=" ".join([*(node.text for node in properties), text]))

    def collection(self, event: Any, depth: int, outer_column: int) -> Node:
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        start = self.at
        children = self.properties(event)
        column = self.at - self.text.rfind("\n", 0, self.at) - 1 if not event.flow_style else outer_column
        end = self.at
        inner: Any
        for inner in self.events:
            if isinstance(inner, yaml.CollectionEndEvent):
                break
            child = self.member(inner, depth + 1, column) if is_mapping else self.value(inner, depth + 1, column)
            children.append(child)
            end = child.end
        if not event.flow_style:
            end = self.own_comments_end(end, max(column, outer_column + 1))
        elif inner.end_mark.index > inner.start_mark.index:  # the pair in [a: b] has no bracket of its own
            end = inner.end_mark.index
        self.skip_to(end)
        return (nodes.mapping if is_mapping else nodes.sequence)(start, end, children)

    def own_comments_end(self, end: int, column: int) -> int:
        """A block keeps the comment on its last line, and those below that are indented as it is."""
        if trailing := _TRAILING_COMMENT.match(self.text, end):
            end = trailing.end()
        while (line := _COMMENT_LINE.match(self.text, end)) and len(line[1]) >= column:
            end = line.end()
        return end

    def member(self, event: Any, depth: int, column: int) -> Node:
        key = self.value(event, depth, column)
        while self.remarks and key.start <= self.remarks[-1].start < key.end:
            self.remarks.pop()  # they are part of a compound key's name
        plain = isinstance(event, yaml.ScalarEvent) and event.anchor is None and event.tag is None
        name = event.value if plain else self.text[key.start : key.end]
        if colon := _COLON.match(self.text, self.at):
            self.at = colon.end()
        value = self.value(next(self.events), depth, column)
        return nodes.member(self.text, nodes.Key(name, key.start, key.end), value, self.remarks)


def read(text: str) -> Node:
    if text.startswith("\ufeff"):  # libyaml would skip it without counting it
        raise ParseError("a second byte-order mark")
    try:
        parser = _Parser(text)
        values = parser.documents()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, and so may reach its own limit first
            raise limits.too_deep() from None
        offset = min(error.problem_mark.index, len(text)) if error.problem_mark else 0
        raise ParseError(" ".join(filter(None, (error.problem, error.context))), offset) from None
    except (yaml.YAMLError, ValueError):
        unprintable = yaml.reader.Reader.NON_PRINTABLE.search(text)
        raise ParseError("a character that YAML does not allow", unprintable.start() if unprintable else 0) from None
    return nodes.document(text, values, parser.remarks)


def validate(text: str, root: Node) -> Iterator[Problem]:
    yield from nodes.repeated_keys(text, root)
    if "*" in text:
        anchors = {match[1]: match.start() for match in reversed(list(re.finditer(r"&([\w-]+)", text)))}
        for node in root.walk():
            if node.kind == "alias" and anchors.get(node.text[1:], len(text)) >= node.end:
                yield Problem(f"the alias {node.text} has no anchor before it", node.start)
