"""Changes to one file, gathered and then made together. Every other byte stays."""

from __future__ import annotations

from itertools import pairwise

from tieout.checker.items import Item
from tieout.checker.sequence import hunks
from tieout.editor import packages
from tieout.editor.source import Refused, Source, shown
from tieout.formats import writing
from tieout.formats.writing import Splice


class Changes:
    def __init__(self, source: Source, formulas: bool = False) -> None:
        """`formulas` says whether a workbook may get new ones."""
        self.source, self._formulas = source, formulas
        self.cells: dict[str, str] = {}  # by address, since a cell that is empty is no value yet
        self.removed: list[Item] = []  # paragraphs and rows of a Word document, by a value in each
        self.inserted: list[tuple[Item, bool, str]] = []
        self._splices: list[Splice] = []
        self._inside: dict[Item, list[Splice]] = {}  # in a package, each value is a text of its own

    def splice(self, start: int, end: int, text: str, within: Item | None = None) -> None:
        """Offsets are into the file's text, or in a package into that of the value `within`."""
        splices = self._splices if within is None else self._inside.setdefault(within, [])
        splices.append(Splice(start, end, text.replace("\r\n", "\n")))

    def set(self, leaf: Item, text: str) -> None:
        if text == shown(leaf):
            return
        if self.source.is_package:
            self.splice(0, len(shown(leaf)), text, leaf)
            return
        document = self.source.document
        quoting = writing.quoting_of(document, leaf.node)
        written = quoting.escape(leaf.text)
        start = document.text.rfind(written, quoting.start, quoting.end)
        if start < 0 and leaf.name and leaf.name in document.text[quoting.start : quoting.end]:
            raise Refused(f'{leaf.label()} is written in a way that "set" cannot follow. Use "replace".')
        start, end = (start, start + len(written)) if start >= 0 else (quoting.start, quoting.end)
        self.splice(start, end, quoting.enclose(quoting.escape(text)))

    def retype(self, text: str) -> None:
        """Make the whole file read as `text`. Lines that are the same keep their bytes."""
        old, new = self.source.document.text.splitlines(keepends=True), text.splitlines(keepends=True)
        offsets = [0]
        for line in old:
            offsets.append(offsets[-1] + len(line))
        for i1, i2, j1, j2 in hunks(old, new):
            self.splice(offsets[i1], offsets[i2], "".join(new[j1:j2]))

    def made(self) -> bytes:
        source = self.source
        try:
            if self._inside or self.cells or self.removed or self.inserted:
                texts = {leaf: writing.applied(shown(leaf), self._apart(own)) for leaf, own in self._inside.items()}
                if source.document.format == "docx":
                    return packages.document(source, texts, self.removed, self.inserted)
                cells = {leaf.node.address: text for leaf, text in texts.items()} | self.cells
                return packages.workbook(source, cells, self._formulas)
            return writing.spliced(source.data, self._apart(self._splices)) if self._splices else source.data
        except writing.Unwritable as error:
            raise Refused(f"{source.name}: {error}.") from error

    def _apart(self, splices: list[Splice]) -> list[Splice]:
        """In order, with insertions at one spot joined. The same replacement sent twice counts once."""
        ordered: list[Splice] = []
        for splice in sorted(splices, key=lambda splice: splice[:2]):
            if ordered and ordered[-1][:2] == splice[:2] and splice.start == splice.end:
                ordered[-1] = splice._replace(text=ordered[-1].text + splice.text)
            elif not ordered or ordered[-1] != splice:
                ordered.append(splice)
        for first, second in pairwise(ordered):
            if second.start < first.end:
                where = "" if self.source.is_package else f" on line {self.source.line_at(second.start)}"
                raise Refused(f"Two actions change the same text{where} of {self.source.name}.")
        return ordered
