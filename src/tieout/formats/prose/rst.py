"""reStructuredText, read as blocks whose text is their source."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.document import Node, Role
from tieout.formats.code.spans import Line, record, split_lines, trim
from tieout.formats.prose.blocks import (
    DEEPEST,
    Columns,
    Heading,
    Part,
    block_end,
    document,
    each_line,
    item,
    pipe_cells,
    prose,
    sections,
    until,
)

_ADORNMENT = re.compile(r"""([-=~^"'`#*+_:.<>])\1{2,}+""")
_BULLET = re.compile(r"(?:[-*+•|]|\(?(?:\d{1,9}|#|[a-z])[.)]|:[^:`]{1,80}:)(?:\s|$)")
_DIRECTIVE = re.compile(r"\.\.\s++(?:\|[^|]++\|\s++)?([\w-]++(?::[\w-]++)*+)::")
_OPTION = re.compile(r":[\w -]++:(?:\s|$)")
_GRID_RULE = re.compile(r"\+[-=][-=+]*+")
# Each line below the rule gets a cell for every column, however short it is, so the columns are bounded.
_SIMPLE_RULE = re.compile(r"=++(?: ++=++){1,63}+")
_VERBATIM = frozenset(
    {"code", "code-block", "sourcecode", "math", "raw", "toctree", "csv-table", "doctest", "graphviz"}
)
_ADMONITIONS = frozenset({"note", "warning", "tip", "important", "caution", "attention", "danger", "hint", "seealso"})


class _Blocks:
    """Reads the lines of one container: the document, or what lies beneath a list item or a directive."""

    def __init__(self, text: str, lines: Sequence[Line], depth: int = 0) -> None:
        self.text, self.lines, self.depth = text, lines, depth
        self.at = 0
        self.styles: list[tuple[str, bool]] = []  # a heading's level is the order in which its adornment first appears

    def parts(self) -> Iterator[Part]:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not line.text:
                self.at += 1
            elif _GRID_RULE.fullmatch(line.text):
                yield self._grid()
            elif _SIMPLE_RULE.fullmatch(line.text):
                yield self._simple_table()
            elif heading := self._heading():
                yield heading
            elif _ADORNMENT.fullmatch(line.text):
                yield prose("rule", self._take(self.at + 1), Role.SYNTAX)
            elif line.text == ".." or line.text.startswith(".. "):
                yield self._explicit(line)
            elif _BULLET.match(line.text):
                yield self._list()
            elif line.text.startswith(">>>"):
                yield record("code block", each_line(self._take(self._blank())))
            else:
                yield from self._paragraph(line)

    def _take(self, end: int) -> Sequence[Line]:
        taken, self.at = self.lines[self.at : end], end
        return taken

    def _blank(self) -> int:
        return until(self.lines, self.at, lambda line: not line.text)

    def _inside(self, lines: Sequence[Line]) -> list[Node]:
        if self.depth >= DEEPEST:
            return each_line(lines, Role.PROSE)
        return sections(_Blocks(self.text, lines, self.depth + 1).parts())

    def _heading(self) -> Heading | None:
        over = bool(_ADORNMENT.fullmatch(self.lines[self.at].text))
        lines = self.lines[self.at : self.at + 2 + over]
        if len(lines) < 2 + over or not lines[-2].text or not _ADORNMENT.fullmatch(lines[-1].text):
            return None
        style = (lines[-1].text[0], over)
        if style not in self.styles:
            self.styles.append(style)
        nodes = [line.leaf("rule", Role.SYNTAX) for line in self._take(self.at + len(lines))]
        nodes[-2] = lines[-2].leaf("heading", Role.PROSE)
        return Heading(self.styles.index(style), lines[-2].text, tuple(nodes))

    def _paragraph(self, first: Line) -> Iterator[Node]:
        lines = self._take(until(self.lines, self.at + 1, lambda line: not line.text or line.indent != first.indent))
        yield prose("paragraph", lines)
        if lines[-1].text.endswith("::"):
            literal = each_line(self._take(block_end(self.lines, self.at, first.indent)))
            if literal:
                yield record("code block", literal)

    def _hanging(self, first: Line) -> Sequence[Line]:
        """A line and the deeper lines that carry on its text."""
        return self._take(
            until(self.lines, self.at + 1, lambda line: line.indent <= first.indent or _BULLET.match(line.text))
        )

    def _explicit(self, first: Line) -> Node:
        end = block_end(self.lines, self.at + 1, first.indent)
        directive = _DIRECTIVE.match(first.text)
        if not directive:
            if first.text.startswith(".. _"):
                return prose("link", self._take(end), Role.DATA)
            footnote = first.text.startswith(".. [")
            return prose("footnote", self._take(end)) if footnote else prose("comment", self._take(end), Role.COMMENT)
        if directive[1] in _VERBATIM:
            return record("code block", each_line(self._take(end)))
        if directive[1] in _ADMONITIONS and directive.end() < len(first.text):
            head = [prose("paragraph", self._hanging(first))]
        else:
            options = until(self.lines, self.at + 1, lambda line: not _OPTION.match(line.text))
            head = each_line(self._take(min(options, end)))
        return record("directive", [*head, *self._inside(self._take(end))], directive[1])

    def _list(self) -> Node:
        items = []
        indent = self.lines[self.at].indent
        while self.at < len(self.lines) and _BULLET.match((first := self.lines[self.at]).text):
            if first.indent != indent:
                break
            head = prose("item", self._hanging(first))
            beneath = self._take(block_end(self.lines, self.at, indent))
            items.append(item([head, *(each_line(beneath) if head.text.endswith("::") else self._inside(beneath))]))
            self.at = until(self.lines, self.at, lambda line: line.text)
        return record("list", items)

    def _grid(self) -> Node:
        lines = self._take(self._blank())
        headed = any(line.text.startswith("+=") for line in lines)
        rows = [(line, [] if _GRID_RULE.fullmatch(line.text) else pipe_cells(self.text, line)) for line in lines]
        return _table(rows, headed)

    def _simple_table(self) -> Node:
        top = self.lines[self.at]
        lines = self._take(self._blank())
        starts = [top.indent + column.start() for column in re.finditer("=+", top.text)][1:]
        rows = []
        for line in lines:
            cuts = [min(max(line.start - line.indent + start, line.start), line.end) for start in starts]
            cells = [trim(self.text, start, end) for start, end in pairwise([line.start, *cuts, line.end])]
            rows.append((line, cells if line.text.strip("=- ") else []))
        return _table(rows, sum(line.text == top.text for line in lines) > 2)


def _table(rows: Sequence[tuple[Line, list[Line]]], headed: bool) -> Node:
    """A table from its lines and their cells. A line without cells is a rule."""
    columns = Columns()
    nodes = []
    for line, cells in rows:
        if not cells:
            nodes.append(line.leaf("rule", Role.SYNTAX))
        else:
            nodes.append(columns.header(line, cells) if headed and not columns.names else columns.row(line, cells))
    return record("table", nodes)


def read(text: str) -> Node:
    return document(text, _Blocks(text, split_lines(text)).parts())
