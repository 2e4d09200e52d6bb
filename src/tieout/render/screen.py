"""Fit untrusted text to a terminal: escape it, measure it, wrap it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"

# Controls, format characters (bidi marks, zero-width spaces), stray bytes, and line and paragraph separators.
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_STAND_INS = {"→": "->", "✗": "x", "✓": "+", "×": "x", "÷": "/", "…": "...", "−": "-", "“": '"', "”": '"'}
_GAP = "  "
_MIN_TEXT_WIDTH = 30  # narrower than this, a wrapped message is harder to read than one on a line of its own
_MAX_COLUMN_SHARE = 0.4  # a cell wider than this share of the screen does not widen its column


class Cell(NamedTuple):
    text: str
    style: str = ""


class Screen(NamedTuple):
    """What the output device can show."""

    width: int = 100
    colour: bool = False
    encoding: str = "utf-8"

    def escape(self, text: str) -> str:
        """Spell out each character that would be invisible, drive the terminal, or fail to encode."""
        if text.isascii() and text.isprintable():
            return text
        return "".join(map(self._escape_character, text))

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def table(self, rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
        """The lines of each row, in aligned columns. The last column wraps under itself."""
        escaped = [[Cell(self.escape(cell.text), cell.style) for cell in row] for row in rows]
        limit = self.width * _MAX_COLUMN_SHARE
        widths = [
            max((size for cell in column if (size := width_of(cell.text)) <= limit), default=0)
            for column in zip(*(row[:-1] for row in escaped), strict=True)
        ]
        return [self._row(row, widths) for row in escaped]

    def _row(self, row: Sequence[Cell], widths: Sequence[int]) -> list[str]:
        *leading, last = row
        head = "".join(
            self.paint(cell.text, cell.style) + " " * (width - width_of(cell.text)) + _GAP
            for cell, width in zip(leading, widths, strict=True)
        )
        indent = sum(widths) + len(_GAP) * len(widths)
        overflows = any(width_of(cell.text) > width for cell, width in zip(leading, widths, strict=True))
        if leading and self.width - indent < _MIN_TEXT_WIDTH:
            indent, overflows = 2 * len(_GAP), True
        pieces = [self.paint(piece, last.style) for piece in wrap(last.text, self.width - indent)]
        first = head if overflows else head + pieces.pop(0)
        return [first.rstrip(" "), *(" " * indent + piece for piece in pieces if piece)]

    def _escape_character(self, char: str) -> str:
        if not is_hidden(char):
            try:
                char.encode(self.encoding)
            except UnicodeEncodeError:
                if char in _STAND_INS:
                    return _STAND_INS[char]
            else:
                return char
        return char.encode("unicode_escape").decode("ascii")


def is_hidden(char: str) -> bool:
    return unicodedata.category(char) in _HIDDEN_CATEGORIES


def width_of(text: str) -> int:
    """The columns that escaped text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def wrap(text: str, width: int) -> list[str]:
    """One line or more. Breaks at spaces, and inside a word that no line can hold, such as a Chinese sentence."""
    lines: list[str] = []
    line, used = "", 0
    for spaces, word in re.findall("( *)([^ ]+)", text.rstrip(" ")):
        size = width_of(word)
        if line and size <= width < used + len(spaces) + size:
            lines.append(line)
            line, used, spaces = "", 0, ""
        for char in spaces + word:
            step = _character_width(char)
            if line and used + step > width:
                lines.append(line.rstrip(" "))
                line, used = "", 0
            line, used = line + char, used + step
    return [*lines, line]
