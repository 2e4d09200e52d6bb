"""A Word document: its body in reading order, then its notes, comments, headers and footers."""

from collections.abc import Iterator
from itertools import count

from tieout.document import Role
from tieout.formats.base import Unpacked
from tieout.formats.office.colours import colour_name
from tieout.formats.office.docx_addresses import Addresses
from tieout.formats.office.docx_numbering import Item, Numbering
from tieout.formats.office.docx_revisions import Revisions
from tieout.formats.office.docx_runs import RunReader
from tieout.formats.office.docx_styles import Settings, Styles
from tieout.formats.office.layout import Piece, lay_out
from tieout.formats.office.objects import macros
from tieout.formats.office.package import Element, Package, attribute, is_on, opened
from tieout.formats.office.paragraphs import Paragraph
from tieout.formats.office.tables import Cell, table

_NOTES = ("footnote", "endnote", "comment")
_ANCHOR_WORDS = 6


def unpack(data: bytes, reject: frozenset[str]) -> Unpacked:
    with opened(data) as package:
        revisions = Revisions(reject)
        pieces = _Document(package, revisions).read()
        return lay_out(pieces, frozenset(revisions.kept))


class _Document:
    def __init__(self, package: Package, revisions: Revisions) -> None:
        self.package = package
        self.main = package.main("document", "Word document")
        self.root = package.xml(self.main)
        self.styles = Styles(package.related_xml(self.main, "styles"))
        self.numbering = Numbering(package.related_xml(self.main, "numbering"), self.styles)
        self.bookmarks = {each.get("name", "") for each in self.root.iter("bookmarkStart")}
        self._revisions = revisions
        self._settled: set[str] = set()
        self._unread = {
            (kind, note.get("id", "")): (part, note)
            for kind in _NOTES
            for part in package.related(self.main, kind + "s")
            for note in package.xml(part)
        }
        self._notes: dict[str, list[Piece]] = {kind: [] for kind in _NOTES}
        self._numbers = {kind: count(1) for kind in _NOTES}

    def read(self) -> list[Piece]:
        margins = self._margins()
        addresses = Addresses()
        body = []
        for block, item in self._story(self.main).blocks(self.root, {}):
            if isinstance(block, Piece):
                body.append(block)
            else:
                body.append(block.record(addresses.advance(block, item)))
        notes = [piece for kind in _NOTES for piece in self._notes[kind]]
        return body + notes + margins + macros(self.package, self.main)

    def anchor(self, kind: str, identifier: str) -> str:
        """Read a note, and give its opening words. One that nothing refers to is never shown, and so never read."""
        if (kind, identifier) not in self._unread:
            return ""
        part, note = self._unread.pop((kind, identifier))
        address = f"{kind} {next(self._numbers[kind])}"
        blocks = [block for block, _ in self._story(part, address).blocks(note, {})]
        text = "\n".join(block.text for block in blocks if isinstance(block, Paragraph))
        if kind == "comment":
            self._notes[kind].append(Piece(kind, address, "", f"{note.get('author', '')}: {text}", Role.COMMENT))
        else:
            self._notes[kind] += [_record(block, address, kind) for block in blocks]
        return " ".join(text.split()[:_ANCHOR_WORDS])[:60] or kind

    def _story(self, part: str, address: str = "") -> "_Story":
        if part not in self._settled:
            self._settled.add(part)
            self._revisions.settle(self.package.xml(part))
        return _Story(self, part, address)

    def _margins(self) -> list[Piece]:
        """Each distinct paragraph or table of the headers and footers that show on some page."""
        has_even = _is_set(self.package.related_xml(self.main, "settings"), "evenAndOddHeaders")
        pieces: dict[str, Piece] = {}
        for margin in ("header", "footer"):
            kind = f"page {margin}"
            inherited: dict[str, str] = {}
            parts: list[str] = []
            for section in self.root.iterfind(".//sectPr"):
                for reference in section.iterfind(margin + "Reference"):
                    inherited[reference.get("type", "default")] = self.package.target(self.main, reference.get("r_id"))
                shown = {"first": _is_set(section, "titlePg"), "default": True, "even": has_even}
                parts += [inherited[page] for page, shows in shown.items() if shows and inherited.get(page)]
            for part in dict.fromkeys(parts):
                for block, _ in self._story(part, kind).blocks(self.package.xml(part), {}):
                    piece = _record(block, kind, kind)
                    pieces.setdefault(repr(piece), piece)
        return list(pieces.values())


class _Story:
    """One flow of text: the body, a note, a header."""

    def __init__(self, document: _Document, part: str, address: str) -> None:
        self._document = document
        self._runs = RunReader(document.package, part, document.styles, document.bookmarks, document.anchor)
        self._prefix = f"{address}, " if address else ""
        self._tables = count(1)

    def blocks(self, parent: Element, from_table: Settings) -> Iterator[tuple[Paragraph | Piece, Item | None]]:
        """Tables, and the paragraphs that are not empty, each with its place in a list."""
        for child in _within(parent, "p", "tbl"):
            if child.tag == "tbl":
                yield from ((piece, None) for piece in self._table(child))
                continue
            paragraph, boxes = self._runs.read(child, from_table)
            is_gone = not paragraph.text and (child.get("joined") is not None or child.get("deleted") is not None)
            # Word and LibreOffice give no number to a paragraph that only ends a section.
            is_gone = is_gone or (not paragraph.text and child.find("pPr/sectPr") is not None)
            item = None if is_gone else self._document.numbering.advance(child)
            if not paragraph.is_empty:
                paragraph.style = self._document.styles.heading(child)
                paragraph.is_heading = bool(paragraph.style)
                if item:
                    paragraph.number = item.number
                    listed = f"{'numbered' if item.number else 'bullet'} list level {item.level + 1}"
                    paragraph.style = f"{paragraph.style}, numbered" if paragraph.style else listed
                yield paragraph, item
            for box in boxes:
                yield from self.blocks(box, {})

    def _table(self, element: Element) -> list[Piece]:
        address = f"{self._prefix}table {next(self._tables)}"
        rows = list(_within(element, "tr"))
        cells = [
            self._cells(element, row, ["firstRow"] * (row is rows[0]) + ["lastRow"] * (row is rows[-1])) for row in rows
        ]
        return table(cells, address, bool(rows) and _is_set(rows[0], "trPr/tblHeader"))

    def _cells(self, owner: Element, row: Element, row_edges: list[str]) -> list[Cell]:
        elements = list(_within(row, "tc"))
        column = 1 + int(attribute(row, "trPr/gridBefore", default="0"))
        cells = []
        for element in elements:
            edges = ["firstColumn"] * (element is elements[0]) + ["lastColumn"] * (element is elements[-1]) + row_edges
            content = [block for block, _ in self.blocks(element, self._document.styles.in_cell(owner, edges))]
            is_shaded = colour_name(attribute(element, "tcPr/shd", "fill")) not in ("", "white")
            cells.append(Cell(column, content, is_shaded))
            column += int(attribute(element, "tcPr/gridSpan", default="1"))
        return cells


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not child.tag.endswith("Pr"):
            yield from _within(child, *tags)


def _is_set(element: Element, path: str) -> bool:
    return any(is_on(found.get("val", "1")) for found in element.iterfind(path))


def _record(block: Paragraph | Piece, address: str, kind: str) -> Piece:
    return block.record(address, kind) if isinstance(block, Paragraph) else block
