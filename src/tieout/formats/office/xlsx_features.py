"""What a sheet has besides its cells: validations, merged cells, charts and the like."""

from collections.abc import Iterator

from tieout.formats.office.objects import describe
from tieout.formats.office.package import Element, Package, attribute, is_on, text_of
from tieout.formats.office.xlsx_formulas import LAST_COLUMN, LAST_ROW, canonical, column_letters, position

Feature = tuple[str, str]

_PIXEL = 9525
_FAR_BELOW = 1000
_COMPARED = ("whole", "decimal", "date", "time", "textLength")


def features(package: Package, part: str, sheet: Element, last_row: int) -> list[Feature]:
    """The name and description of each, sorted, since programs store them in any order."""
    found = [
        *(("merged cells", each.get("ref", "")) for each in sheet.iter("mergeCell") if ":" in each.get("ref", "")),
        *_validations(sheet, last_row),
        *_conditional_formats(sheet, last_row),
        *_view(sheet),
        *_tables(package, part, sheet),
    ]
    for drawing in package.related(part, "drawing"):
        for element in package.xml(drawing).iter("blip", "chart", "relIds"):
            found += describe(package, drawing, element, canonical)
    return sorted(found)


def text_boxes(package: Package, part: str) -> list[str]:
    shapes = (shape for drawing in package.related(part, "drawing") for shape in package.xml(drawing).iter("sp"))
    boxes = (shape for shape in shapes if not _is_collapsed(shape))
    texts = ("\n".join(text_of(paragraph, "t") for paragraph in box.iter("p")).strip() for box in boxes)
    return [text for text in texts if text]


def _is_collapsed(shape: Element) -> bool:
    """Deleting the rows under a shape squeezes it to nothing, and leaves it in the file."""
    return any(int(size) < _PIXEL for extent in shape.iterfind("spPr/xfrm/ext") for size in extent.values())


def _ranges(owner: Element, last_row: int) -> str:
    """Where a rule applies. LibreOffice cuts a range off far below the data, so any that gets there is open-ended."""
    ranges = []
    for area in (owner.get("sqref") or text_of(owner, "sqref")).split():
        first, _, last = area.partition(":")
        (top, left), (bottom, right) = position(first), position(last or first)
        if left and (not bottom or top < last_row + _FAR_BELOW <= bottom):
            area = f"{column_letters(left)}{top or 1}:{column_letters(right)}{LAST_ROW}"
        ranges.append((top or 1, left, canonical(area)))
    return " ".join(area for *_, area in sorted(ranges))


def _formulas(owner: Element, *tags: str) -> list[str]:
    return [canonical(each.text or text_of(each, "f")) for each in owner.iterchildren(*tags)]


def _validations(sheet: Element, last_row: int) -> Iterator[Feature]:
    for rule in sheet.iter("dataValidation"):
        kind = rule.get("type", "none")
        operator = rule.get("operator", "between") if kind in _COMPARED else ""
        limits = _formulas(rule, "formula1", "formula2")[: 2 if operator.endswith("etween") else 1]
        if kind != "none":
            yield (
                "validation",
                " ".join(filter(None, (_ranges(rule, last_row) + ":", kind, operator, " and ".join(limits)))),
            )


def _conditional_formats(sheet: Element, last_row: int) -> set[Feature]:
    """A set, because a data bar is stored once in the old way and once in the new."""
    found = set()
    for block in sheet.iter("conditionalFormatting"):
        for rule in block.iterfind("cfRule"):
            kind = rule.get("type", "")
            words = [kind, rule.get("text", ""), rule.get("timePeriod", "")]
            if kind == "cellIs":
                words.append(rule.get("operator", ""))
            if kind == "top10":
                words.append(rule.get("rank", ""))
            if kind in ("cellIs", "expression"):
                words += _formulas(rule, "formula", "f")
            found.add(("conditional format", f"{_ranges(block, last_row)}: {' '.join(filter(None, words))}"))
    return found


def _view(sheet: Element) -> Iterator[Feature]:
    pane = sheet.find("sheetViews/sheetView/pane")
    if pane is not None and pane.get("state", "").startswith("frozen"):
        columns, rows = (int(float(pane.get(split, "0"))) for split in ("xSplit", "ySplit"))
        if rows or columns:
            yield "freeze panes", f"at {column_letters(min(columns, LAST_COLUMN) + 1)}{rows + 1}"
    if is_on(attribute(sheet, "sheetProtection", "sheet")):
        yield "protection", "sheet"
    spans: list[list[int]] = []
    for each in sheet.iterfind("cols/col"):
        if is_on(each.get("hidden")):
            first, last = (min(int(each.get(end, "1")), LAST_COLUMN) for end in ("min", "max"))
            if spans and spans[-1][1] == first - 1:
                spans[-1][1] = last
            else:
                spans.append([first, last])
    for first, last in spans:
        yield "hidden", f"columns {column_letters(first)}:{column_letters(last)}"


def _tables(package: Package, part: str, sheet: Element) -> Iterator[Feature]:
    tables = [package.xml(each) for each in package.related(part, "table")]
    for table in tables:
        yield "table", f"{table.get('ref', '')}: {table.get('displayName', '')}"
    area = attribute(sheet, "autoFilter", "ref")
    if area and all(table.get("ref") != area for table in tables):
        yield "filter", canonical(area)
    for pivot in map(package.xml, package.related(part, "pivotTable")):
        yield "pivot table", f"{attribute(pivot, 'location', 'ref').partition(':')[0]}: {pivot.get('name', '')}"
