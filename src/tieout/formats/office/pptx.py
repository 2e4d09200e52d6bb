"""A presentation: its slides in show order, each with its notes and comments."""

from collections.abc import Iterator, Sequence

from tieout.document import Role
from tieout.formats.base import Unpacked
from tieout.formats.office.layout import Piece, lay_out, style
from tieout.formats.office.objects import describe, macros
from tieout.formats.office.package import Element, Package, is_on, opened, text_of
from tieout.formats.office.paragraphs import Paragraph
from tieout.formats.office.pptx_text import SlideText, placeholder
from tieout.formats.office.tables import Cell, table


def unpack(data: bytes, reject: frozenset[str]) -> Unpacked:
    with opened(data) as package:
        main = package.main("presentation", "presentation")
        parts = [package.target(main, each.get("r_id")) for each in package.xml(main).iterfind("sldIdLst/sldId")]
        slides = [_slide(package, part, number, parts) for number, part in enumerate(parts, 1)]
        return lay_out(slides + macros(package, main))


def _slide(package: Package, part: str, number: int, parts: Sequence[str]) -> Piece:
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
            children += _table(shape, text, f"{address}, table {tables}")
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


def _table(element: Element, text: SlideText, address: str) -> list[Piece]:
    """LibreOffice turns a table's style into direct formatting, so boldness counts only where a style gives none."""
    rows = [
        [
            Cell(column, [_without_bold(each) if 1 in (number, column) else each for each in text.paragraphs(cell)])
            for column, cell in enumerate(row.iterfind("tc"), 1)
            if not is_on(cell.get("hMerge")) and not is_on(cell.get("vMerge"))
        ]
        for number, row in enumerate(element.iterfind("tr"), 1)
    ]
    return table(rows, address, declares_header=False)


def _without_bold(paragraph: Paragraph) -> Paragraph:
    paragraph.runs = [(run, {name: look[name] for name in look if name != "bold"}) for run, look in paragraph.runs]
    return paragraph
