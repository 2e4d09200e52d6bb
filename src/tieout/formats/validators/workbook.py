"""What the formulas of a workbook point at."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from tieout.document import Document, Node, Problem
from tieout.formats.office.xlsx_formulas import position
from tieout.formats.validators.links import Link, Side

_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}"
_TERM = re.compile(
    rf""" "(?:[^"]|"")*+" | \#[\w/]++[!?]?
        | (?:(?P<sheet>'(?:[^']|'')++'|(?:\[\d+\])?[\w.]++)!)?
          (?: (?P<cells>{_CELL}(?::{_CELL})?)(?![\w.(!]) | \$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}\b | \$?\d++:\$?\d++
            | [\w.]++(?=[(:]) | \d[\w.]*+ | (?P<name>[^\W\d][\w.]*+) )
        | \[(?:[^\[\]]|\[[^\[\]]*+\])*+\]""",
    re.VERBOSE,
)
# These take a reference for its place and not for its value.
_PLACES = re.compile(r"(?i)\b(?:ROWS?|COLUMNS?|OFFSET|CELL|ISREF|ISFORMULA|FORMULATEXT|AREAS|SHEET|INDEX)\(")
_OWN_NAMES = re.compile(r"(?i)\b(?:LET|LAMBDA)\(")


class _Used(NamedTuple):
    """The rows and columns of a sheet that hold anything, in order."""

    rows: list[int]
    columns: list[int]

    def meets(self, cells: str) -> bool:
        spans = zip((self.rows, self.columns), _spans(cells), strict=True)
        return all(bisect_left(used, low) < bisect_left(used, high + 1) for used, (low, high) in spans)


def _spans(cells: str) -> list[tuple[int, int]]:
    """The first and last row, then the first and last column."""
    return [(min(axis), max(axis)) for axis in zip(*map(position, cells.split(":")), strict=True)]


def _place(cell: Node) -> tuple[int, int]:
    return position(cell.address.rpartition("!")[2])


def _formulas(book: Document) -> Iterator[tuple[Node, Node, str]]:
    """Each sheet or defined name, with each formula in it as it is written."""
    for part in book.root.children:
        for node in part.walk():
            if node.kind in ("formula", "defined name"):
                yield part, node, book.text[node.start : node.end]


def _sheet_of(term: re.Match[str]) -> str:
    return (term["sheet"] or "").removeprefix("'").removesuffix("'").replace("''", "'")


def errors(book: Document) -> Iterator[Problem]:
    for sheet, node, formula in _formulas(book):
        terms = list(_TERM.finditer(formula))
        if any(term[0].upper() == "#REF!" for term in terms):
            yield Problem(f"the formula of {node.address} holds #REF!", node.start)
        elif node.kind == "formula" and not _PLACES.search(formula):
            for term in terms:
                if term["cells"] and _sheet_of(term) in ("", sheet.key) and _holds(term["cells"], node):
                    yield Problem(f"the formula of {node.address} takes in its own cell", node.start)
                    break


def _holds(cells: str, cell: Node) -> bool:
    return all(low <= index <= high for index, (low, high) in zip(_place(cell), _spans(cells), strict=True))


def _used(sheet: Node) -> _Used:
    places = [_place(node) for node in sheet.walk() if node.kind in ("cell", "text cell", "formula")]
    return _Used(sorted({row for row, _ in places}), sorted({column for _, column in places}))


def links(side: Side) -> Iterator[Link]:
    for book in side.edited("xlsx"):
        formulas = list(_formulas(book))
        if not formulas:
            continue
        sheets = {part.key.casefold(): _used(part) for part in book.root.children if part.kind == "sheet"}
        names = {node.name.casefold() for node in book.root.children if node.kind == "defined name"}
        names |= {node.text.partition(": ")[2].casefold() for node in book.root.walk() if node.kind == "table"}
        for part, node, formula in formulas:
            for term in _TERM.finditer(formula):
                sheet, name, cells = _sheet_of(term), term["name"], term["cells"]
                if "[" in sheet or ":" in sheet:  # another workbook, or a run of sheets
                    continue
                if sheet:
                    yield Link(book, node.start, "sheet", sheet, sheet.casefold() in sheets)
                if name and name.upper() not in ("TRUE", "FALSE") and not name.startswith("_xl"):
                    yield Link(book, node.start, "name", name, name.casefold() in names, not _OWN_NAMES.search(formula))
                # A formula may well wait for a value, so an empty place counts only if it was in use before.
                if cells and (used := sheets.get((sheet or part.key).casefold())):
                    address = f"{sheet or part.key}!{cells.replace('$', '')}"
                    yield Link(book, node.start, "the content of", address, used.meets(cells), False)
