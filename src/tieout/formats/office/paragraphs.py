"""A paragraph of a document or a slide: its runs merged into text and stretches of formatting."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from tieout.document import Role
from tieout.formats.office.layout import Piece, style

# What is set on a run, with its value where it has one: {"bold": "", "colour": "red"}.
Look = Mapping[str, str]

_EMPHASES = ("bold", "italic", "underline", "strike", "highlight", "superscript", "subscript", "hidden", "colour")


@dataclass(slots=True)
class Paragraph:
    runs: list[tuple[str, Look]] = field(default_factory=list)
    marks: list[tuple[str, str]] = field(default_factory=list)  # (name, text) of images, fields, anchors and the like
    style: str = ""
    number: str = ""
    is_heading: bool = False

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs).strip()

    @property
    def is_bold(self) -> bool:
        return bool(self.text) and all("bold" in look for text, look in self.runs if text.strip())

    @property
    def is_empty(self) -> bool:
        return not self.marks and not self.text

    def formatting(self, address: str) -> list[Piece]:
        found = [("style", self.style)] if self.style and self.text else []
        used = {name for _, look in self.runs for name in look}
        stretches = [(name, *stretch) for name in (*_EMPHASES, "link") if name in used for stretch in self._of(name)]
        found += [(name, value if name == "link" else text) for name, value, text in stretches]
        # A stretch says where the colour is. This says which it is.
        palette = sorted({value for name, value, _ in stretches if name in ("colour", "highlight")})
        if palette:
            found.append(("palette", ", ".join(palette)))
        found += sorted(self.marks, key=lambda mark: mark[0])
        return [style(name, text, address) for name, text in found]

    def record(self, address: str, kind: str = "") -> Piece:
        children = [Piece("number", address, "number", self.number, Role.DERIVED)] if self.number else []
        kind = kind or ("heading" if self.is_heading else "paragraph")
        if text := self.text:
            children.append(Piece(kind, address, "", text, Role.PROSE))
        return Piece(kind, address, children=children + self.formatting(address))

    def _of(self, name: str) -> Iterator[tuple[str, str]]:
        """The value and text of each stretch. White space shows no formatting, so it never ends one."""
        value: str | None = None
        runs: list[tuple[str | None, str]] = []
        for text, look in self.runs:
            if text.strip():
                # Programs paint and underline links of their own accord.
                value = None if "link" in look and name in ("colour", "underline") else look.get(name)
            runs.append((value, text))
        for value, stretch in groupby(runs, key=lambda run: run[0]):
            if value is not None:
                yield value, "".join(text for _, text in stretch).strip()
