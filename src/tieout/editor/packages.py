"""Changes to the cells and paragraphs of a workbook or a Word document. Its other parts stay as they are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

from tieout.checker.items import Item
from tieout.checker.sequence import hunks
from tieout.document import Role
from tieout.editor.source import Refused, Source, shown
from tieout.formats.writing import Splice, docx, xlsx

CELL = re.compile(r"(?:'[^']+'|[^!']+)![A-Z]{1,3}[1-9]\d{0,6}")
# These reach outside the workbook when it is opened.
_REACHING = re.compile(
    r"(?i)\b(?:WEBSERVICE|HYPERLINK|IMAGE|IMPORT\w+|RTD|CALL|EXEC|REGISTER[.\w]*|DDE)\s*\(|\||\[.*\].*!|\\\\|://"
)
_WORD = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)
_PARAGRAPH_STYLE = re.compile(rb"<(\w+):pPr[ >].*?</\1:pPr>", re.DOTALL)
_RUN_STYLE = re.compile(rb"<(\w+):r(?: [^>]*)?>\s*(<\1:rPr>.*?</\1:rPr>)?", re.DOTALL)


def workbook(source: Source, texts: Mapping[str, str], formulas: bool) -> bytes:
    """`texts` are by address. Unless `formulas` were asked for, only a cell that has one can get one."""
    olds = {leaf.node.address: leaf for leaf in source.values}
    entries = {}
    for address, text in texts.items():
        old = olds.get(address)
        is_formula = text.startswith("=") and (formulas or bool(old and old.role is Role.FORMULA))
        if is_formula and _REACHING.search(text) and not (old and _REACHING.search(shown(old))):
            raise Refused(f"The formula for {address} would reach outside the workbook.")
        if text.startswith("=") and not is_formula:
            raise Refused(f"The request asks for no formula, so {address} must get a value.")
        entries[address] = xlsx.Entry(text, is_text=bool(old and old.kind == "text cell"), is_formula=is_formula)
    return xlsx.with_cells(source.data, entries)


def document(
    source: Source, texts: Mapping[Item, str], removed: Sequence[Item], inserted: Sequence[tuple[Item, bool, str]]
) -> bytes:
    """Each insertion is the value that it goes beside, whether it goes after it, and its text."""
    edits: list[docx.ParagraphEdit] = [
        docx.Retext(leaf.node, tuple(_by_word(leaf.text, new))) for leaf, new in texts.items()
    ]
    edits += [docx.Remove(leaf.node, _in_table(leaf)) for leaf in removed]
    stories = docx.Stories(source.data, source.document) if inserted else None
    for leaf, goes_after, text in inserted:
        if _in_table(leaf):
            raise Refused(f"A row cannot be added to a table in {source.name}.")
        assert stories
        part, tag = stories.find(leaf.node)
        model = stories.parts[part][tag.start : tag.end]
        markup = b"".join(
            _paragraph(line, model, tag.prefix, leaf.kind != "heading") for line in text.splitlines() if line
        )
        edits.append(docx.Insert(leaf.node, markup, goes_after))
    return docx.with_paragraphs(source.data, source.document, edits)


def _in_table(leaf: Item) -> bool:
    return leaf.record.kind in ("row", "header")


def _by_word(old: str, new: str) -> Iterator[Splice]:
    """Only the words that differ, so that the others keep their runs and with them their formatting."""
    was, now = _WORD.findall(old), _WORD.findall(new)
    for i1, i2, j1, j2 in hunks(was, now):
        start = len("".join(was[:i1]))
        yield Splice(start, start + len("".join(was[i1:i2])), "".join(now[j1:j2]))


def _paragraph(text: str, model: bytes, prefix: str, styled: bool) -> bytes:
    """A new paragraph, in the style of `model` and of its last run."""
    style = _PARAGRAPH_STYLE.search(model) if styled and b"sectPr" not in model else None
    runs = _RUN_STYLE.findall(model) if styled else []
    words = f'<{prefix}t xml:space="preserve">{escape(text)}</{prefix}t>'.encode()
    run = f"<{prefix}r>".encode() + (runs[-1][1] if runs else b"") + words + f"</{prefix}r>".encode()
    return f"<{prefix}p>".encode() + (style[0] if style else b"") + run + f"</{prefix}p>".encode()
