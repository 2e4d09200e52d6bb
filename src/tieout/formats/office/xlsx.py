"""A workbook: its sheets row by row, then its defined names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from statistics import median_high

from tieout.document import Role
from tieout.formats.base import Unpacked
from tieout.formats.office.layout import Piece, Tally, lay_out, style
from tieout.formats.office.objects import macros
from tieout.formats.office.package import Element, Package, attribute, is_on, opened, require_distinct
from tieout.formats.office.tables import column_names
from tieout.formats.office.xlsx_cells import Grid, SheetCell, string
from tieout.formats.office.xlsx_features import features, text_boxes
from tieout.formats.office.xlsx_formulas import canonical, column_letters, position, quote_sheet
from tieout.formats.office.xlsx_styles import CellStyles

Row = Mapping[int, SheetCell]

_NUMBER = re.compile(r"\s*+[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?\s*+")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?")
_TITLE_ROWS = 12
_SAMPLE_ROWS = 50


def unpack(data: bytes, reject: frozenset[str]) -> Unpacked:
    with opened(data) as package:
        main = package.main("workbook", "workbook")
        book = package.xml(main)
        strings: list[str] = []
        for part in package.related(main, "sharedStrings"):
            package.stream(part, "si", lambda item: strings.append(string(item)))
        from_1904 = is_on(attribute(book, "workbookPr", "date1904"))
        styles = CellStyles(package.related_xml(main, "styles"), package.related_xml(main, "theme"), from_1904)
        entries = book.findall("sheets/sheet")
        parts = [package.target(main, entry.get("r_id")) for entry in entries]
        require_distinct(parts, "sheets")
        written = Tally()
        sheets = [
            _sheet(package, part, entry, Grid(strings, styles, written))
            for part, entry in zip(parts, entries, strict=True)
        ]
        return lay_out(sheets + _defined_names(book) + macros(package, main))


def _defined_names(book: Element) -> list[Piece]:
    names = sorted(
        (each.get("name", "").removeprefix("_xlnm."), canonical(each.text or "")) for each in book.iter("definedName")
    )
    return [
        Piece("defined name", f"name {name}", name, formula, Role.STYLE)
        for name, formula in names
        if name != "_FilterDatabase"  # a filter's own bookkeeping
    ]


def _sheet(package: Package, part: str, entry: Element, grid: Grid) -> Piece:
    name = entry.get("name", "")
    label = quote_sheet(name)
    root = package.stream(part, "row", grid.add)
    header = _header_row(grid.rows)
    headings = {column: cell.text for column, cell in grid.rows.get(header, {}).items() if not cell.is_result}
    names = column_names(headings)
    remarks = _remarks(package, part, root, label)
    children = [Piece("sheet name", label, "sheet name", name)]
    for number in sorted(grid.rows.keys() | remarks.keys()):
        address = f"{label} row {number}"
        leaves = _cells(grid.rows.get(number, {}), label, number, names if number >= header else {}, number == header)
        leaves += remarks.get(number, ())
        if number in grid.hidden:
            leaves.append(style("hidden", "row", address))
        children.append(Piece("header" if number == header else "row", address, children=leaves))
    children += [Piece("text box", label, "", text, Role.PROSE) for text in text_boxes(package, part)]
    children += [style(kind, text, label) for kind, text in features(package, part, root, max(grid.rows, default=0))]
    if entry.get("state", "visible") != "visible":
        children.append(style("hidden", "sheet", label))
    return Piece("sheet", label, children=children, key=name)


def _cells(row: Row, label: str, number: int, names: Mapping[int, str], is_header: bool) -> list[Piece]:
    values, formats = [], []
    for column, cell in row.items():
        letters = column_letters(column)
        address, name = f"{label}!{letters}{number}", names.get(column) or f"column {letters}"
        if cell.formula:
            values.append(Piece("formula", address, name, cell.formula, Role.FORMULA, shown=cell.written))
        if cell.is_result:
            if cell.text:
                values.append(Piece("cell", address, name, cell.text, Role.DERIVED))
        elif is_header:
            values.append(Piece("cell", address, "", cell.text, Role.HEADER))
        else:
            kind = "text cell" if cell.is_text and _NUMBER.fullmatch(cell.text) else "cell"
            values.append(Piece(kind, address, name, cell.text))
        # A number format does nothing to text.
        shape = "" if cell.is_text and not cell.is_result else cell.style.number
        if shape or cell.style.look:
            formats.append(
                Piece("format", address, name, ", ".join(filter(None, (shape, cell.style.look))), Role.STYLE)
            )
    return values + formats


def _remarks(package: Package, part: str, sheet: Element, label: str) -> dict[int, list[Piece]]:
    """Comments and links, by row."""
    found = [
        (each.get("ref", ""), "comment", string(text).strip(), Role.COMMENT)
        for each in package.related_xml(part, "comments").iter("comment")
        for text in each.iterfind("text")
    ]
    for each in sheet.iter("hyperlink"):
        target, _, place = package.target(part, each.get("r_id")).partition("#")
        place = each.get("location") or place
        if place:
            target += "#" + (place if target else canonical(place))
        found.append((each.get("ref", "").partition(":")[0], "link", target, Role.STYLE))
    rows = defaultdict(list)
    for cell, kind, text, role in sorted(found, key=lambda each: (position(each[0]), each[1])):
        rows[position(cell)[0]].append(Piece(kind, f"{label}!{cell}", kind, text, role))
    return rows


def _header_row(rows: Mapping[int, Row]) -> int:
    """The first row that is about as wide as the data, if it is made of labels; else 0.

    Cached results play no part, since some programs drop them.
    """
    sample = list(islice(rows.items(), _SAMPLE_ROWS))
    if not sample:
        return 0
    width = median_high(len(row) for _, row in sample)
    for index, (number, row) in enumerate(sample[:_TITLE_ROWS]):
        if len(row) < min(2, width) or len(row) <= 0.6 * width:
            continue
        if _is_heading(row):
            return number
        if index + 1 < len(sample) and len(sample[index + 1][1]) == len(row) >= width:
            break  # the data has begun
    return 0


def _is_heading(row: Row) -> bool:
    constants = [cell for cell in row.values() if not cell.is_result]
    periods = sum(not cell.is_text and bool(_PERIOD.fullmatch(cell.text)) for cell in constants)
    labels = sum(cell.is_text for cell in constants)
    # Years or months in a run are headings too, but a single date is data.
    if periods > 1 and periods >= labels:
        labels += periods
    return labels == len(constants) and 2 * labels > len(row)
