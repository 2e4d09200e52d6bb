"""A presentation: its slides in show order, each with its notes and comments."""

from collections.abc import Iterator, Sequence

from tieout.document import Role
from tieout.formats.base import Unpacked
from tieout.formats.office.layout import Piece, lay_out, style
from tieout.formats.office.objects import describe, macros
from tieout.formats.office.package import Element, Package, attribute, is_on, opened, require_distinct, text_of
from tieout.formats.office.pptx_text import SlideText, placeholder
from tieout.formats.office.tables import Cell, table

_EDGES = ("firstRow", "lastRow", "firstCol", "lastCol")


def unpack(data: bytes, reject: frozenset[str]) -> Unpacked:
    with opened(data) as package:
        main = package.main("presentation", "presentation")
        parts = [package.target(main, each.get("r_id")) for each in package.xml(main).iterfind("sldIdLst/sldId")]
        require_distinct(parts, "slides")
        table_styles = package.related_xml(main, "tableStyles")
        slides = [_slide(package, part, number, parts, table_styles) for number, part in enumerate(parts, 1)]
        return lay_out(slides + macros(package, main))


def _slide(package: Package, part: str, number: int, parts: Sequence[str], table_styles: Element) -> Piece:
    address = f"slide {number}"
    root, text = package.xml(part), SlideText(package, part, parts)
    children = [Piece("number", address, "number", str(number), Role.DERIVED)]
    titles: list[str] = []
    tables = 0
    # Shapes are stored back to front, and the title is read first wherever it lies.
    for shape in sorted(root.iter("sp", "tbl"), key=lambda each: placeholder(each) != "title"):
        kind = placeholder(shape)
        if shape.tag == "tbl":
            tables += 1
            children += _table(shape, text, f"{address}, table {tables}", table_styles)
        elif kind != "sldNum":
            for paragraph in text.paragraphs(shape):
                paragraph.is_heading = kind == "title"
                titles += [paragraph.text] * paragraph.is_heading
                children.append(paragraph.record(address))
    marks = [
        mark
        for each in root.iterfind("cSld/spTree//*")
        if each.tag != "buBlip"
        for mark in describe(package, part, each)
    ]
    marks += [("link", link) for each in root.iterfind(".//cNvPr/hlinkClick") if (link := text.link(each))]
    if not is_on(root.get("show", "1")):
        marks.append(("hidden", "slide"))
    children += [style(name, description, address) for name, description in sorted(marks)]
    children += _remarks(package, part, address, parts)
    return Piece("slide", address, children=children, key=" ".join(" ".join(titles).split()))


def _remarks(package: Package, part: str, address: str, parts: Sequence[str]) -> Iterator[Piece]:
    for notes in package.related(part, "notesSlide"):
        text = SlideText(package, notes, parts)
        for shape in package.xml(notes).iter("sp"):
            if placeholder(shape) in ("body", ""):
                yield from (each.record(f"{address}, notes", "note") for each in text.paragraphs(shape))
    for comments in package.related(part, "comments"):
        for comment in package.xml(comments).iter("text", "txBody"):
            yield Piece("comment", address, "", text_of(comment, "text", "t"), Role.COMMENT)


def _table(element: Element, text: SlideText, address: str, styles: Element) -> list[Piece]:
    bold = _bold_edges(element, styles)
    rows = element.findall("tr")
    cells: list[list[Cell]] = []
    for row in rows:
        members = row.findall("tc")
        cells.append([])
        for column, cell in enumerate(members, 1):
            edges = (row is rows[0], row is rows[-1], column == 1, column == len(members))
            is_bold = any(lies_on and edge in bold for edge, lies_on in zip(_EDGES, edges, strict=True))
            if not is_on(cell.get("hMerge")) and not is_on(cell.get("vMerge")):
                cells[-1].append(Cell(column, list(text.paragraphs(cell, is_bold))))
    return table(cells, address, declares_header=False)


def _bold_edges(element: Element, styles: Element) -> set[str]:
    """The edges that a table's style makes bold, if the style is stored in the file."""
    name = element.findtext("tblPr/tableStyleId")
    stored = next((each for each in styles if each.get("styleId") == name), None)
    styled = (edge for edge in _EDGES if is_on(attribute(element, "tblPr", edge)))
    return {edge for edge in styled if is_on(attribute(stored, f"{edge}/tcTxStyle", "b"))}
