"""Change paragraphs in a Word document. Only the runs that hold the changed characters are touched."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.document import Document, Node, Role
from tieout.formats.base import ParseError
from tieout.formats.office.package import opened
from tieout.formats.writing.base import Splice, Unwritable, applied
from tieout.formats.writing.markup import Change, Tag, changed, escaped, repacked, scan

_STORIES = ("footnotes", "endnotes", "header", "footer")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_NOT_ITS_TEXT = frozenset({"pPr", "rPr", "del", "moveFrom", "drawing", "pict", "object", "AlternateContent", "rt"})
# What a paragraph shares with the rest of the package, so that it cannot come or go alone.
_TIES = re.compile(rb"\br:(?:id|embed|link)=|:(?:footnoteReference|endnoteReference|comment\w+|sectPr)\b")
_SOFT_HYPHEN = "\xad"


class Retext(NamedTuple):
    """Splices into the text of a paragraph or table cell."""

    node: Node
    splices: tuple[Splice, ...]


class Remove(NamedTuple):
    """Take out the paragraph that holds a value, or with `whole_row` its table row."""

    node: Node
    whole_row: bool = False


class Insert(NamedTuple):
    """Put markup from `markup_of` next to the paragraph that holds a value, or with `whole_row` next to its row."""

    node: Node
    markup: bytes
    goes_after: bool = True
    whole_row: bool = False


ParagraphEdit = Retext | Remove | Insert


def with_paragraphs(data: bytes, document: Document, edits: Sequence[ParagraphEdit]) -> bytes:
    """`document` is `data` as read, and the nodes are its values."""
    stories = Stories(data, document)
    changes: dict[str, list[Change]] = {}
    splices: dict[Node, list[Splice]] = {}
    for edit in edits:
        if isinstance(edit, Retext):
            splices.setdefault(edit.node, []).extend(edit.splices)
            continue
        part, tag = stories.find(edit.node, whole_row=edit.whole_row)
        if isinstance(edit, Remove):
            stories.markup_of(edit.node, whole_row=edit.whole_row)
            changes.setdefault(part, []).append((tag.start, tag.end, b""))
        else:
            at = tag.end if edit.goes_after else tag.start
            changes.setdefault(part, []).append((at, at, edit.markup))
    for node, own in splices.items():
        part, tag = stories.find(node)
        changes.setdefault(part, []).extend(_retexted(tag, own))
    return repacked(data, {part: changed(stories.parts[part], own) for part, own in changes.items()})


class Stories:
    """The paragraphs of a document's body, notes, headers and footers, by their text."""

    def __init__(self, data: bytes, document: Document) -> None:
        try:
            with opened(data) as package:
                main = package.main("document", "Word document")
                names = [main, *(name for kind in _STORIES for name in package.related(main, kind))]
                self.parts = {name: package.read(name) for name in names}
        except ParseError as error:
            raise Unwritable(str(error)) from error
        self._paragraphs: dict[str, list[tuple[str, Tag]]] = {}
        for name, part in self.parts.items():
            for tag in scan(part).below(("Fallback",)):
                if tag.name == "p":
                    text = "".join(map(_text, _pieces(tag))).strip()
                    self._paragraphs.setdefault(text, []).append((name, tag))
        self._values: dict[str, list[Node]] = {}
        for node in document.root.walk():
            if not node.children and node.role in (Role.PROSE, Role.DATA, Role.HEADER):
                self._values.setdefault(node.text, []).append(node)

    def find(self, node: Node, *, whole_row: bool = False) -> tuple[str, Tag]:
        """The part and element of a value. Among equal texts, the nth value is the nth paragraph."""
        values, paragraphs = self._values.get(node.text, []), self._paragraphs.get(node.text, [])
        if node not in values or len(values) != len(paragraphs):
            raise Unwritable(f"{node.address} cannot be told from the other paragraphs, or holds a field")
        part, tag = paragraphs[values.index(node)]
        if any(above.name == "AlternateContent" for above in tag.ancestors()):
            raise Unwritable(f"{node.address} is in a text box, which the file stores twice")
        if not whole_row:
            return part, tag
        row = next((above for above in tag.ancestors() if above.name == "tr"), None)
        if row is None:
            raise Unwritable(f"{node.address} is not in a table")
        return part, row

    def markup_of(self, node: Node, *, whole_row: bool = False) -> bytes:
        """The source of a paragraph or row that can come or go alone."""
        part, tag = self.find(node, whole_row=whole_row)
        markup = self.parts[part][tag.start : tag.end]
        marks = [inner.attributes.get(f"{inner.prefix}fldCharType") for inner in tag.below()]
        is_only = tag.parent and sum(other.name == tag.name for other in tag.parent.children) == 1
        if _TIES.search(markup) or marks.count("begin") != marks.count("end") or is_only:
            raise Unwritable(f"{node.address} is tied to a link, picture, note, field or cell, and cannot move alone")
        return markup


def _pieces(paragraph: Tag) -> list[Tag]:
    return [tag for tag in paragraph.below(_NOT_ITS_TEXT) if tag.name == "t" or tag.name in _CHARACTERS]


def _text(piece: Tag) -> str:
    return _CHARACTERS.get(piece.name) or piece.text.replace(_SOFT_HYPHEN, "")


def _retexted(paragraph: Tag, splices: Sequence[Splice]) -> Iterator[Change]:
    """New text goes into the run where the old began, and so takes its formatting."""
    pieces = _pieces(paragraph)
    whole = "".join(map(_text, pieces))
    lead = len(whole) - len(whole.lstrip())
    pending = [Splice(start + lead, end + lead, text).narrowed(whole) for start, end, text in sorted(splices)]
    offset = 0
    for piece in pieces:
        text, own = _text(piece), []
        for at, (start, end, new) in enumerate(pending):
            is_insertion = start == end and new and offset <= start <= offset + len(text)
            if text and (is_insertion or max(start, offset) < min(end, offset + len(text))):
                own.append(Splice(max(0, start - offset), min(len(text), end - offset), new))
                pending[at] = Splice(start, end, "")
        if own:
            yield piece.start, piece.end, _runs_text(piece.prefix, applied(text, own)).encode()
        offset += len(text)


def _runs_text(prefix: str, text: str) -> str:
    elements = {"\t": f"<{prefix}tab/>", "\n": f"<{prefix}br/>"}
    return "".join(
        elements.get(piece) or f'<{prefix}t xml:space="preserve">{escaped(piece)}</{prefix}t>'
        for piece in re.split(r"([\t\n])", text)
        if piece
    )
