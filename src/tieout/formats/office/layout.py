"""Write a package's content out as text, and locate each node in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout import limits
from tieout.document import Node, Role
from tieout.formats.base import Unpacked

_BLOCKS = frozenset({"document", "sheet", "slide", "table"})
_ROWS = frozenset({"row", "header"})
_FRAMED = frozenset({Role.STYLE, Role.COMMENT, Role.DERIVED})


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


class Tally:
    """Counts a package's text, which may be far longer than the package: one string can fill any number of cells."""

    def __init__(self) -> None:
        self.length = 0

    def add(self, length: int) -> None:
        self.length += length
        if self.length > limits.MAX_PACKAGE_CHARACTERS:
            raise _too_much_text()


def style(name: str, text: str, address: str) -> Piece:
    return Piece(name, address, name, text, Role.STYLE)


def lay_out(pieces: Iterable[Piece], revisions: frozenset[str] = frozenset()) -> Unpacked:
    page = _Page()
    root = page.place(Piece("document", "document", children=list(pieces)), False, 1)
    return Unpacked("".join(page.chunks), root, revisions)


class _Page:
    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.length = 0

    def place(self, piece: Piece, in_row: bool, depth: int) -> Node:
        """Values are placed here, and not by a call each, because a workbook has a great many."""
        limits.check_depth(depth)
        start = at = self.length
        is_block, is_row = piece.kind in _BLOCKS, piece.kind in _ROWS
        in_row_below = in_row or is_row
        children: list[Node] = []
        for child in piece.children:
            kind, address, name, text, role, below, _, shown = child
            before, after = _frame(child, is_row) if role in _FRAMED else ("", "")
            if children and is_block and not in_row:
                before = ("\n\n" if kind in ("sheet", "slide") else "\n") + before
            elif children:
                before = (" " + before) if before else " | " if is_row else " / " if below else " "
            at += len(before)
            if below:
                self.chunks.append(before)
                self.length = at
                children.append(self.place(child, in_row_below, depth + 1))
                self.chunks.append(after)
                at = self.length + len(after)
            else:
                written = (shown or text).replace("\r", " ").replace("\n", " ")
                self.chunks.append(f"{before}{written}{after}")
                children.append(Node(kind, at, at + len(written), name, text, role, (), True, "", address))
                at += len(written) + len(after)
            if at > limits.MAX_PACKAGE_CHARACTERS:
                raise _too_much_text()
        self.length = at
        ordered = is_block or piece.kind == "cell"
        return Node(
            piece.kind, start, at, piece.name, "", piece.role, tuple(children), ordered, piece.key, piece.address
        )


def _too_much_text() -> limits.LimitError:
    return limits.LimitError(f"its text is longer than the limit of {limits.MAX_PACKAGE_CHARACTERS:,} characters")


def _frame(piece: Piece, in_row: bool) -> tuple[str, str]:
    """The brackets that set a leaf apart from the content."""
    if piece.role in (Role.STYLE, Role.COMMENT):
        return (f"[{piece.name}: " if piece.name else "["), "]"
    if piece.role is Role.DERIVED and in_row:
        return "(", ")"
    return "", ""
