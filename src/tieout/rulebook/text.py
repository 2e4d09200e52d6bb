"""A file as its reader sees it: the words without the markup, and the way back from each word to its place."""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tieout import formats
from tieout.checker.tokens import has_cjk
from tieout.document import Document, Node, Role
from tieout.report import Location
from tieout.rulebook import markup
from tieout.rulebook.checks import Where

OBJECT = "\ufffc"  # stands in the prose for a piece of code, an address or a formula

_WRAPPED_LINE = 40  # a shorter line was ended on purpose, as in a list of terms or a poem
_QUOTE_MARGIN = 120
_ASCIIDOC = (".adoc", ".asciidoc")
_DIALECTS = {"markdown": "markdown", "notebook": "markdown", "html": "html", "rst": "rst", "latex": "latex"}

Span = tuple[int, int]


class Block(NamedTuple):
    """A paragraph, heading, item, cell or comment."""

    start: int  # in the source
    end: int
    kind: str
    node: Node | None = None
    words: Span = (0, 0)  # in the prose


class View:
    """Text that is put together from pieces of the source."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._spans: list[Span] = []
        self.length = 0

    def add(self, text: str, start: int, end: int) -> None:
        if text:
            self._parts.append(text)
            self._starts.append(self.length)
            self._spans.append((start, end))
            self.length += len(text)

    @cached_property
    def text(self) -> str:
        return "".join(self._parts)

    def in_source(self, start: int, end: int) -> Span:
        first = self._character(start)
        return first[0], self._character(end - 1)[1] if end > start else first[0]

    def offset_of(self, in_source: int) -> int:
        index = bisect_right(self._spans, in_source, key=lambda span: span[0]) - 1
        return self._starts[index] + in_source - self._spans[index][0]

    def _character(self, offset: int) -> Span:
        index = bisect_right(self._starts, offset) - 1
        start, end = self._spans[index]
        if end - start != len(self._parts[index]):
            return start, end
        at = start + offset - self._starts[index]
        return at, at + 1


class Text:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.document = formats.read(name, data)
        self.source = self.document.text
        self.prose, self.code = View(), View()
        self.blocks: list[Block] = []
        self.dialect = _dialect_of(self.document)
        for block in self._spans() if self.document.family != "binary" else ():
            if block.kind == "code":
                self._add_code(block.start, block.end)
            else:
                self._add_prose(block)

    @classmethod
    def of(cls, markdown: str) -> Text:
        return cls("text.md", markdown.encode(errors="replace"))

    @property
    def is_office(self) -> bool:
        return self.document.family == "office"

    def view(self, where: Where) -> View:
        return self._everything if where == "all" else self.code if where == "code" else self.prose

    def words_of(self, block: Block) -> str:
        return self.prose.text[slice(*block.words)]

    def block_at(self, offset: int) -> Block | None:
        """The block that holds an offset into the source."""
        index = bisect_right(self.blocks, offset, key=lambda block: block.start) - 1
        return self.blocks[index] if index >= 0 and offset <= self.blocks[index].end else None

    def locate(self, span: Span | None) -> Location:
        if span is None:
            return Location(self.name)
        start, end = span
        block = self.block_at(start) if self.is_office else None
        first, last = (block.start, block.end) if block else self.line_around(start)
        quote = self.source[max(first, start - _QUOTE_MARGIN) : min(last, start + 2 * _QUOTE_MARGIN)]
        if self.is_office:
            return Location(self.name, address=block.node.address if block and block.node else None, text=quote)
        return Location(self.name, self._line_of(start), self._line_of(max(start, end - 1)), text=quote)

    def line_around(self, offset: int) -> Span:
        line = self._line_of(offset)
        return self._line_starts[line - 1], self._line_starts[line] - 1

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.source)), len(self.source) + 1]

    @cached_property
    def _everything(self) -> View:
        if self.is_office:  # its source is a rendering, with notes on style that are not in the document
            return self.prose
        view = View()
        view.add(self.source, 0, len(self.source))
        return view

    def _spans(self) -> list[Block]:
        if self.document.format == "text":
            blocks = [Block(*found) for found in markup.line_blocks(self.source, self.dialect)]
        else:
            blocks = list(_leaves(self.document))
        if self.dialect == "markdown" and self.source.lstrip().startswith("```") and self.source.count("```") <= 2:
            # A model's answer that is one fenced block is the text itself, and no example of code.
            unfenced = [Block(*found) for found in markup.line_blocks(self.source, self.dialect, fences=False)]
            return unfenced if all(block.kind == "code" for block in blocks) else blocks
        return blocks

    def _add_code(self, start: int, end: int) -> None:
        self.code.add(self.source[start:end], start, end)
        self.code.add("\n", end, end)

    def _add_prose(self, block: Block) -> None:
        prose, first = self.prose, self.prose.length
        source, done = self.source[block.start : block.end], 0
        for match in markup.inline("comment" if block.kind == "comment" else self.dialect).finditer(source):
            start, end = block.start + match.start(), block.start + match.end()
            prose.add(source[done : match.start()], block.start + done, start)
            prose.add(self._seen(match, start), start, end)
            if match.lastgroup == "code":
                self._add_code(start, end)
            done = match.end()
        prose.add(source[done:], block.start + done, block.end)
        self.blocks.append(block._replace(words=(first, prose.length)))
        prose.add("\n\n", block.end, block.end)

    def _seen(self, match: re.Match[str], start: int) -> str:
        if match.lastgroup == "entity":
            return html.unescape(match[0])
        if match.lastgroup != "wrap":
            return "" if match.lastgroup == "hidden" else OBJECT
        line = self.source[self.line_around(start)[0] : start]
        chinese = has_cjk(line[-1:])
        if len(line) * (2 if chinese else 1) < _WRAPPED_LINE or line.endswith("  ") or self.is_office:
            return "\n"
        return "" if chinese else " "


def _dialect_of(document: Document) -> str:
    if document.format == "text":  # which is how a model's Markdown is often saved
        return "asciidoc" if document.name.lower().endswith(_ASCIIDOC) else "markdown"
    return _DIALECTS.get(document.format, "plain")


def _leaves(document: Document) -> Iterator[Block]:
    """Words are what people read: prose, cells, the comments of a program, and the phrases in a data file."""
    hidden = {node for parent in document.root.walk() if parent.kind == "front matter" for node in parent.children}
    for node in document.root.walk():
        if node.children or node.start == node.end or node is document.root or node in hidden:
            continue
        if node.role in (Role.CODE, Role.FORMULA):
            yield Block(node.start, node.end, "code")
        elif node.role is Role.COMMENT and document.family != "prose":
            yield Block(node.start, node.end, "comment", node)
        elif node.role is Role.PROSE and document.family in ("prose", "office") and document.format != "notebook":
            yield Block(node.start, node.end, node.kind, node)
        elif node.role in (Role.PROSE, Role.DATA, Role.HEADER) and _is_phrase(node):
            at = document.text.rfind(node.text.rstrip("\n"), node.start, node.end)
            start, end = (at, at + len(node.text.rstrip("\n"))) if at >= 0 else (node.start, node.end)
            yield Block(start, end, "value", node)
        elif node.role is Role.DATA and document.family == "tree":
            yield Block(node.start, node.end, "code")


def _is_phrase(node: Node) -> bool:
    if node.kind == "link" or not node.text.strip():
        return False
    return node.role is Role.PROSE or node.kind == "cell" or " " in node.text or has_cjk(node.text)
