"""Set cells in a workbook. Only the sheets that hold them change, and each cell keeps its format."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from tieout.formats.base import ParseError
from tieout.formats.office.package import Package, attribute, is_on, opened
from tieout.formats.office.xlsx_formulas import column_letters, position, quote_sheet
from tieout.formats.office.xlsx_styles import CellStyles
from tieout.formats.writing.base import Unwritable
from tieout.formats.writing.markup import Change, Tag, appended, changed, escaped, repacked, scan

_ADDRESS = re.compile(r"(.+)!([A-Z]{1,3}[1-9]\d{0,6})", re.DOTALL)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][+-]?\d{1,2})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?")
_TIME = re.compile(r"(\d{2,6}):(\d\d):(\d\d)")
_DAY = timedelta(days=1)


class Entry(NamedTuple):
    """What a cell is to hold, spelled as the reader gives it. Empty clears the cell."""

    text: str
    is_text: bool = False  # it stays text, though it may read as a number or a date
    is_formula: bool = False  # never inferred, since a document's "=…" must not come to life


def with_cells(data: bytes, entries: Mapping[str, Entry]) -> bytes:
    """`entries` are by address, as in "Sheet1!B7"."""
    try:
        with opened(data) as package:
            book = _Book(package)
            places: dict[str, dict[tuple[int, int], Entry]] = {}
            for address, entry in entries.items():
                match = _ADDRESS.fullmatch(address)
                if not match or match[1] not in book.sheets:
                    raise Unwritable(f"the workbook has no cell {address}")
                places.setdefault(book.sheets[match[1]], {})[position(match[2])] = entry
            parts = {name: book.sheet_with(name, cells) for name, cells in places.items()}
    except ParseError as error:
        raise Unwritable(str(error)) from error
    return repacked(data, parts)


class _Book:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = main = package.main("workbook", "workbook")
        root = package.xml(main)
        self.sheets = {
            quote_sheet(each.get("name", "")): package.target(main, each.get("r_id"))
            for each in root.iterfind("sheets/sheet")
        }
        from_1904 = is_on(attribute(root, "workbookPr", "date1904"))
        self._epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        self._styles = CellStyles(package.related_xml(main, "styles"), package.related_xml(main, "theme"), from_1904)

    def sheet_with(self, name: str, entries: Mapping[tuple[int, int], Entry]) -> bytes:
        part = self._package.read(name)
        root = scan(part)
        grid = root.child("sheetData")
        if grid is None:
            raise Unwritable(f"{name} holds no cells")
        by_row: dict[int, dict[int, Entry]] = {}
        for (number, column), entry in sorted(entries.items()):
            by_row.setdefault(number, {})[column] = entry
        rows = _numbered(grid, 0)
        changes: list[Change] = []
        fresh = {}
        for number, cells in by_row.items():
            if number in rows:
                changes += self._in_row(rows[number], number, cells)
            else:
                content = "".join(self._cell(grid.prefix, number, at, entry, None) for at, entry in cells.items())
                fresh[number] = f'<{grid.prefix}row r="{number}">{content}</{grid.prefix}row>'
        changes += _inserted(grid, rows, fresh)
        if not root.child("sheetCalcPr") and self._has_formulas(entries):
            # Results that were cached from the old values are stale. This has them worked out again on opening.
            changes.append((grid.end, grid.end, f'<{grid.prefix}sheetCalcPr fullCalcOnLoad="1"/>'.encode()))
        return changed(part, changes)

    def _has_formulas(self, entries: Mapping[tuple[int, int], Entry]) -> bool:
        parts = (self._package.read(name) for name in self.sheets.values() if name in self._package)
        return any(entry.is_formula for entry in entries.values()) or any(re.search(rb"[<:]f[ >]", p) for p in parts)

    def _in_row(self, row: Tag, number: int, entries: Mapping[int, Entry]) -> Iterator[Change]:
        cells, fresh = _numbered(row, 1), {}
        for column, entry in entries.items():
            old = cells.get(column)
            written = self._cell(row.prefix, number, column, entry, old)
            if old:
                yield old.start, old.end, written.encode()
            else:
                fresh[column] = written
        yield from _inserted(row, cells, fresh)

    def _cell(self, prefix: str, row: int, column: int, entry: Entry, old: Tag | None) -> str:
        place = f"{column_letters(column)}{row}"
        if old:
            self._refuse_harm(place, old, entry)
        style = old.attributes.get("s") if old else None
        kind, tag, text = self._stored(entry, self._styles[style or "0"].number)
        attributes = {"r": place, "s": style, "t": kind}
        opening = "".join(f' {name}="{escaped(value)}"' for name, value in attributes.items() if value)
        content = f"<{prefix}{tag}>{escaped(text)}</{prefix}{tag}>" if text else ""
        if kind == "inlineStr":
            content = f'<{prefix}is><{prefix}t xml:space="preserve">{escaped(text)}</{prefix}t></{prefix}is>'
        return f"<{prefix}c{opening}>{content}</{prefix}c>"

    def _refuse_harm(self, place: str, old: Tag, entry: Entry) -> None:
        formula, value = old.child("f"), old.child("v")
        if formula and "ref" in formula.attributes:
            raise Unwritable(f"other cells share the formula in {place}")
        if formula and not entry.is_formula and self._package.related(self._main, "calcChain"):
            raise Unwritable(f"the workbook's calculation chain lists the formula in {place}")
        is_rich = any(tag.name == "r" for tag in old.below())
        if value and old.attributes.get("t") == "s":
            is_rich = self._package.related_xml(self._main, "sharedStrings")[int(value.text)].find("r") is not None
        if is_rich and entry.text:
            raise Unwritable(f"{place} has formatting inside its text, which would be lost")

    def _stored(self, entry: Entry, number_format: str) -> tuple[str, str, str]:
        """The cell's type, the element that holds its content, and that content."""
        text = entry.text
        if entry.is_formula:
            return "", "f", text.removeprefix("=")
        if not text:
            return "", "v", ""
        if not entry.is_text:
            if _NUMBER.fullmatch(text):
                return "", "v", text
            if text in ("TRUE", "FALSE"):
                return "b", "v", str(int(text == "TRUE"))
            if number_format.startswith(("date", "time", "duration")) and (days := self._days(text)) is not None:
                return "", "v", f"{days:.15g}"
        return "inlineStr", "t", re.sub(r"_(?=x[0-9a-fA-F]{4}_)", "_x005F_", text)

    def _days(self, text: str) -> float | None:
        if clock := _TIME.fullmatch(text):
            return timedelta(hours=int(clock[1]), minutes=int(clock[2]), seconds=int(clock[3])) / _DAY
        if not _DATE.fullmatch(text):
            return None
        days = (datetime.fromisoformat(text) - self._epoch) / _DAY
        # Excel counts a 29 February 1900 that never was.
        return days - 1 if self._epoch.year == 1899 and days < 61 else days


def _numbered(holder: Tag, axis: int) -> dict[int, Tag]:
    """Rows (axis 0) or cells (axis 1) by number. One that gives none follows the one before."""
    found, number = {}, 0
    for tag in holder.children:
        if tag.name in ("row", "c"):
            number = position(tag.attributes["r"])[axis] if "r" in tag.attributes else number + 1
            found[number] = tag
    return found


def _inserted(holder: Tag, present: Mapping[int, Tag], fresh: Mapping[int, str]) -> Iterator[Change]:
    """New rows or cells, each before the first that has a higher number."""
    last = []
    for number, written in fresh.items():
        following = next((tag for at, tag in present.items() if at > number), None)
        if following:
            yield following.start, following.start, written.encode()
        else:
            last.append(written)
    if last:
        yield appended(holder, "".join(last).encode())
