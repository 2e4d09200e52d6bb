"""Write a package's content out as text, and locate each node in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout.document import Node, Role
from tieout.formats.base import Unpacked

_BLOCKS = frozenset({"document", "sheet", "slide", "table"})
_ROWS = frozenset({"row", "header"})


class Piece(NamedTuple):
    """A node that has no place in the text yet."""

    kind: str
    address: str
    name: str = ""
    text: str = ""
    role: Role = Role.DATA
    children: Sequence[Piece] = ()
    key: str = ""
    shown: str = ""  # how it is written out, where that differs from `text`


def style(name: str, text: str, address: str) -> Piece:
    return Piece(name, address, name, text, Role.STYLE)


def lay_out(pieces: Iterable[Piece], revisions: frozenset[str] = frozenset()) -> Unpacked:
    page = _Page()
    root = page.place(Piece("document", "document", children=list(pieces)), in_row=False)
    return Unpacked("".join(page.chunks), root, revisions)


class _Page:
    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.length = 0

    def write(self, text: str) -> None:
        self.chunks.append(text)
        self.length += len(text)

    def place(self, piece: Piece, in_row: bool) -> Node:
        start = self.length
        if not piece.children:
            self.write((piece.shown or piece.text).replace("\r", " ").replace("\n", " "))
            return Node(piece.kind, start, self.length, piece.name, piece.text, piece.role, address=piece.address)
        is_block, is_row = piece.kind in _BLOCKS, piece.kind in _ROWS
        children: list[Node] = []
        for child in piece.children:
            before, after = _frame(child, is_row)
            if children and is_block and not in_row:
                self.write("\n\n" if child.kind in ("sheet", "slide") else "\n")
            elif children:
                self.write(" " if before else " | " if is_row else " / " if child.children else " ")
            self.write(before)
            children.append(self.place(child, in_row or is_row))
            self.write(after)
        ordered = is_block or piece.kind == "cell"
        return Node(
            piece.kind,
            start,
            self.length,
            piece.name,
            "",
            piece.role,
            tuple(children),
            ordered,
            piece.key,
            piece.address,
        )


def _frame(piece: Piece, in_row: bool) -> tuple[str, str]:
    """The brackets that set a leaf apart from the content."""
    if piece.role in (Role.STYLE, Role.COMMENT):
        return (f"[{piece.name}: " if piece.name else "["), "]"
    if piece.role is Role.DERIVED and in_row:
        return "(", ")"
    return "", ""
