"""The cells of a sheet, as they are stored."""

import re
from functools import lru_cache
from typing import NamedTuple

from tieout.formats.office.layout import Tally
from tieout.formats.office.package import Element, is_on
from tieout.formats.office.xlsx_formulas import column_number, position, relative, shifted
from tieout.formats.office.xlsx_styles import CellStyle, CellStyles

_ESCAPE = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
# LibreOffice stores truth values and errors as formulas.
_CONSTANTS = frozenset({"=TRUE", "=FALSE", "=#N/A", "=#DIV/0!", "=#NAME?", "=#NULL!", "=#NUM!", "=#VALUE!"})


class SheetCell(NamedTuple):
    text: str  # for a formula, its cached result
    is_text: bool
    style: CellStyle
    formula: str = ""  # in R1C1 form
    written: str = ""  # the same in A1 form
    is_result: bool = False  # of its own formula, or of an array formula beside it


def string(item: Element) -> str:
    """A plain or rich string, without its phonetic guide."""
    if len(item) == 1 and not len(only := item[0]) and not only.tag.endswith("rPh"):
        return _unescape(only.text or "")
    parts = (
        part.text or ""
        for child in item
        if not child.tag.endswith("rPh")
        for part in (child.iterchildren("{*}t") if len(child) else (child,))
    )
    return _unescape("".join(parts))


def _unescape(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.replace("\r\n", "\n")


@lru_cache(64)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


class Grid:
    """Gathers the rows of one sheet as they stream past."""

    def __init__(self, strings: list[str], styles: CellStyles, written: Tally) -> None:
        self.rows: dict[int, dict[int, SheetCell]] = {}
        self.hidden: set[int] = set()
        self._strings, self._styles, self._written = strings, styles, written
        self._row = 0
        self._shared: dict[str, tuple[str, int, int]] = {}
        self._array_ends: list[int] = []  # by column, the last row that an array formula fills

    def add(self, row: Element) -> None:
        self._row = int(row.get("r") or self._row + 1)
        if is_on(row.get("hidden")):
            self.hidden.add(self._row)
        column = 0
        for element in row:
            place = element.get("r")
            column = column_number(place.replace("$", "").rstrip("0123456789")) if place else column + 1
            if len(element) and (cell := self._cell(element, column)):
                self.rows.setdefault(self._row, {})[column] = cell

    def _cell(self, element: Element, column: int) -> SheetCell | None:
        kind, style = element.get("t", "n"), self._styles[element.get("s", "0")]
        text, formula, written = "", "", ""
        for child in (element[0],) if len(element) == 1 else element:  # an lxml iterator is slow to make
            tag = _local(child.tag)
            if tag == "v" and (stored := child.text):
                text = self._value(stored, kind, style)
            elif tag == "is":
                text = string(child)
            elif tag == "f":
                formula, written = self._formula(child, column)
        self._written.add(len(text) + len(formula))
        if formula in _CONSTANTS:
            text, formula, kind = formula[1:], "", "b"
        if not formula and not text.strip():
            return None
        if kind == "b" or text in ("TRUE", "FALSE"):
            style = style._replace(number="")
        is_result = bool(formula) or (column < len(self._array_ends) and self._array_ends[column] >= self._row)
        return SheetCell(text, kind in ("s", "str", "inlineStr"), style, formula, written, is_result)

    def _value(self, stored: str, kind: str, style: CellStyle) -> str:
        if kind == "n":
            return self._styles.number(stored, style)
        if kind == "s":
            if not 0 <= (index := int(stored)) < len(self._strings):
                raise ValueError(f"row {self._row} refers to shared string {stored}, which is missing")
            return self._strings[index]
        if kind == "b":
            return "TRUE" if is_on(stored) else "FALSE"
        if kind == "d":
            return stored.removesuffix("Z").replace("T", " ").removesuffix(" 00:00:00")
        return _unescape(stored)

    def _formula(self, element: Element, column: int) -> tuple[str, str]:
        text, kind = element.text or "", element.get("t")
        if kind == "shared" and text:
            self._shared[element.get("si", "")] = (text, self._row, column)
        elif kind == "shared":
            if element.get("si", "") not in self._shared:
                raise ValueError(f"row {self._row} refers to a shared formula that is missing")
            source, from_row, from_column = self._shared[element.get("si", "")]
            text = shifted(source, self._row - from_row, column - from_column)
        elif kind in ("array", "dataTable"):
            corners = element.get("ref", "").split(":")
            (_, left), (bottom, right) = position(corners[0]), position(corners[-1])
            # Arrays never overlap, so a later one may take a column over.
            self._array_ends += [0] * (right + 1 - len(self._array_ends))
            self._array_ends[left : right + 1] = [bottom] * (right + 1 - left)
            text = text or f"TABLE({element.get('r1', '')},{element.get('r2', '')})"
        if not text:
            return "", ""
        return "=" + relative(text, self._row, column), "=" + text
