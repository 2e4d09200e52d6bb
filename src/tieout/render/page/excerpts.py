"""The surroundings of a place in a document: lines of text, paragraphs, or rows under their column headings."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from tieout import formats
from tieout.document import Document, Node, Role
from tieout.formats.office.xlsx_formulas import column_letters, column_number
from tieout.report import MAX_QUOTE, Location

Style = Literal["code", "prose", "table"]

_CONTEXT = 2  # entries on each side of the place
_LOOK_AROUND = 12  # entries on each side among which to find those that are not blank
_MAX_FOCUS = 12  # entries of the place itself
_MAX_LINE = 4000  # characters; a longer line is a whole minified file, and is shown by its quote
_SOURCE_LIKE = frozenset({"html", "latex", "notebook"})  # prose formats that read as code
_CONTAINERS = frozenset({"document", "sheet", "slide", "table"})
_ROWS = frozenset({"row", "header"})
_COLUMN = re.compile(r"(?:!([A-Z]+)\d+|column (\d+))$")
_ROW_NUMBER = re.compile(r"row (\d+)$")
_UNNAMED = re.compile(r"column (?:\d+|[A-Z]+)")


class Value(NamedTuple):
    text: str
    formula: str = ""


class Entry(NamedTuple):
    """A line, a paragraph or a row."""

    label: str  # its number
    values: Mapping[int, Value]  # by column, from 1. A line or a paragraph has one
    notes: tuple[str, ...] = ()  # its formatting, comments and tracked changes

    @property
    def text(self) -> str:
        return " ".join(text for value in self.values.values() for text in value if text)


class Excerpt(NamedTuple):
    style: Style
    above: Sequence[Entry]
    focus: Sequence[Entry]
    below: Sequence[Entry]
    headings: Mapping[int, str] = {}
    column: int | None = None  # the one that the location names
    has_letters: bool = False  # its columns go by letters, as in a workbook
    left_out: int = 0  # entries at the end of the place that are too many to show

    def letter(self, column: int) -> str:
        return column_letters(column) if self.has_letters else ""


def line(text: str, label: str = "") -> Entry:
    return Entry(label, {1: Value(text)})


class _Spot(NamedTuple):
    """The entries from `first` up to `stop`, among their siblings."""

    siblings: Sequence[Node] | Sequence[str]
    first: int
    stop: int


class Files:
    """One side's files, each read when a finding first needs it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._readers: dict[str, _Reader] = {}

    def excerpt(self, location: Location | None) -> Excerpt | None:
        """The place in its context, or else its bare quote."""
        if location is None:
            return None
        if (reader := self._reader(location)) and (spot := reader.spot(location)):
            return reader.excerpt(spot, location)
        return Excerpt("code", [], [line(text) for text in location.text.split("\n")], []) if location.text else None

    def neighbours(self, location: Location, reach: int) -> tuple[list[str], list[str]]:
        """The texts of up to `reach` entries above the place, and below it."""
        reader = self._reader(location)
        spot = reader and reader.spot(location)
        if not reader or not spot:
            return [], []
        above, below = range(max(0, spot.first - reach), spot.first), range(spot.stop, len(spot.siblings))[:reach]
        return [reader.entry(spot, at).text for at in above], [reader.entry(spot, at).text for at in below]

    def _reader(self, location: Location) -> _Reader | None:
        name = location.file
        if name in self._files and name not in self._readers:
            self._readers[name] = _Reader(formats.read(name, self._files[name]))
        return self._readers.get(name)


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _lines(self) -> list[str]:
        return self._document.text.removesuffix("\n").split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self._document.text))]

    def spot(self, location: Location) -> _Spot | None:
        if self._document.family == "office":
            return self._office_spot(location)
        lines = self._lines_of(location)
        if not lines or len(self._lines[lines[0] - 1]) > _MAX_LINE:
            return None
        first, last = lines[0], lines[-1]
        if self._document.family == "table":
            end = self._line_starts[last - 1] + len(self._lines[last - 1])
            rows = _overlapping(self._document.root.children, self._line_starts[first - 1], end)
            if rows and rows.siblings and self._document.root.children[rows.first].kind in _ROWS:
                return rows
        return _Spot(self._lines, first - 1, last)

    def _lines_of(self, location: Location) -> range | None:
        """In a history, later steps may have moved the place or changed it. Then only its quote says where it is."""
        text, starts, quote = self._document.text, self._line_starts, location.text
        first, last = location.line or 0, location.end_line or location.line or 0
        if 0 < first <= last <= len(self._lines):
            start, end = starts[first - 1], starts[last - 1] + len(self._lines[last - 1])
            if text.find(quote, max(0, start - len(quote) + 1), end + len(quote) - 1) >= 0:
                return range(first, last + 1)
        if not first or not quote or text.count(quote) != 1:
            return None
        start = text.index(quote)
        return range(bisect_right(starts, start), bisect_right(starts, start + len(quote) - 1) + 1)

    def _office_spot(self, location: Location) -> _Spot | None:
        """Neither an address nor a quote need be unique, so the place is the first to have both."""
        text, quote = self._document.text, location.text
        start = text.find(quote) if quote else -1
        while start >= 0:
            parent = self._document.root
            while spot := _overlapping(parent.children, start, start + len(quote)):
                parent = parent.children[spot.first]
                if parent.kind not in _CONTAINERS:
                    break
            if spot and any(node.address.startswith(location.address or "") for node in parent.walk()):
                return spot
            start = text.find(quote, start + 1)
        return None

    def excerpt(self, spot: _Spot, location: Location) -> Excerpt:
        lead = spot.siblings[spot.first]
        is_table = isinstance(lead, Node) and lead.kind in _ROWS
        stop = min(spot.stop, spot.first + _MAX_FOCUS)
        above = self._context(spot, range(spot.first - 1, -1, -1), is_table)[::-1]
        focus = [self.entry(spot, at) for at in range(spot.first, stop)]
        # An Office location ends where its quote does, so after a full quote, what follows may be part of the place.
        may_go_on = location.address and spot.stop > spot.first + 1 and len(location.text) > MAX_QUOTE - 10
        below = [] if may_go_on else self._context(spot, range(spot.stop, len(spot.siblings)), is_table)
        excerpt = Excerpt("prose" if self._is_prose else "code", above, focus, below, left_out=spot.stop - stop)
        if not is_table:
            return excerpt
        rows = [node for node in spot.siblings[spot.first - len(above) : stop + len(below)] if isinstance(node, Node)]
        return excerpt._replace(
            style="table",
            headings=_headings(rows),
            column=_column(location.address or ""),
            has_letters=self._document.format == "xlsx",
        )

    @property
    def _is_prose(self) -> bool:
        return self._document.family in ("prose", "office") and self._document.format not in _SOURCE_LIKE

    def _context(self, spot: _Spot, outward: range, is_table: bool) -> list[Entry]:
        """The nearest entries of the same sort: rows beside rows, and text beside text."""
        found: list[Entry] = []
        for at in outward[:_LOOK_AROUND]:
            node = spot.siblings[at]
            if isinstance(node, Node) and (node.kind != "row" if is_table else node.kind in _CONTAINERS):
                break
            entry = self.entry(spot, at)
            if entry.text.strip() or not self._is_prose:
                found.append(entry)
        # Paragraphs are long, and one on each side is enough to know the place by.
        return found[: 1 if self._is_prose and not is_table else _CONTEXT]

    def entry(self, spot: _Spot, at: int) -> Entry:
        node = spot.siblings[at]
        if isinstance(node, str):
            return line(node[:_MAX_LINE], str(at + 1))
        if self._document.family == "table":
            values = {column: Value(cell.text) for column, cell in enumerate(node.children or (node,), 1)}
            return Entry(str(bisect_right(self._line_starts, node.start)), values)
        return self._office_row(node) if node.kind in _ROWS else _office_paragraph(node)

    def _office_row(self, row: Node) -> Entry:
        values: dict[int, Value] = {}
        for column, cell in _cells(row):
            value = values.get(column, Value(""))
            if cell.role is Role.FORMULA:
                values[column] = value._replace(formula=self._document.text[cell.start : cell.end])
            else:
                values[column] = value._replace(text=f"{value.text} {_content(cell)}".strip())
        number = _ROW_NUMBER.search(row.address)
        return Entry(number[1] if number else "", values, _notes(row))


def _overlapping(nodes: Sequence[Node], start: int, end: int) -> _Spot | None:
    first = bisect_right(nodes, start, key=lambda node: node.end)
    stop = bisect_right(nodes, max(start, end - 1), key=lambda node: node.start)
    return _Spot(nodes, first, stop) if first < stop else None


def _office_paragraph(node: Node) -> Entry:
    if not node.children:
        return line(f"{node.name}: {node.text}" if node.name else node.text)
    number = next((child.text for child in node.children if child.kind == "number"), "")
    text = " ".join(_content(child) for child in node.children if child.kind != "number" and not _is_note(child))
    return Entry(number, {1: Value(text)}, _notes(node))


def _is_note(node: Node) -> bool:
    return node.role in (Role.STYLE, Role.COMMENT)


def _content(node: Node) -> str:
    return " ".join(leaf.text for leaf in node.walk() if leaf.text and not _is_note(leaf))


def _notes(node: Node) -> tuple[str, ...]:
    return tuple(f"{leaf.name or leaf.kind}: {leaf.text}" for leaf in node.walk() if _is_note(leaf))


def _cells(row: Node) -> Iterator[tuple[int, Node]]:
    for position, cell in enumerate(row.children, 1):
        if not _is_note(cell):
            yield _column(cell.address) or position, cell


def _column(address: str) -> int | None:
    found = _COLUMN.search(address)
    return (column_number(found[1]) if found[1] else int(found[2])) if found else None


def _headings(rows: Sequence[Node]) -> dict[int, str]:
    cells = [(column, cell) for row in rows for column, cell in _cells(row) if cell.kind != "number"]
    return {column: cell.name for column, cell in cells if cell.name and not _UNNAMED.fullmatch(cell.name)}
