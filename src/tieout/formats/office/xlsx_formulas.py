"""Cell references, and formulas in one spelling."""

import re
from collections.abc import Callable
from functools import lru_cache

from tieout.formats.office.objects import canonical_number

_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}"
# A quote or bracket that is never closed takes the rest, so that the rest is not searched again from each character.
_TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"]|"")*+"?)
       | (?P<sheet>'(?:[^']|'')++'!|(?!{_CELL}:)(?:\[\d++\])?[\w.]++(?::[\w.]++)?!)
       | (?P<error>\#[A-Za-z/0_]+[!?]?)
       | (?P<bracket>\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]?)
       | (?P<reference>{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?\d++:\$?\d++)(?![\w.(\[!])
       | (?P<number>(?>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))(?!\.)
       | (?P<constant>(?i:TRUE|FALSE)\(\))
       | (?P<word>[\w.\\]+)
       | (?P<space>\s+)
       | (?P<other>'(?:[^']|'')*+'?|.)""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")
_PLAIN_SHEET = re.compile(r"(?!(?:[A-Za-z]{1,3}\d+|[Rr]\d*(?:[Cc]\d*)?|[Cc]\d*)$)(?:\[\d+\])?[^\W\d][\w.]*")
_NEWER_FUNCTION = re.compile(r"_XL(?:FN|WS|PM)\.")
_OPERANDS = ("reference", "word", "sheet")
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


@lru_cache(LAST_COLUMN)
def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


@lru_cache(LAST_COLUMN)
def column_number(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError(f"{letters[:20]} is not a column")
    return column_number(letters[:-1]) * 26 + ord(letters[-1].upper()) - 64 if letters else 0


def position(cell: str) -> tuple[int, int]:
    """The row and column of "B7", with 0 for one that is left out."""
    letters = (cell := cell.replace("$", "")).rstrip("0123456789")
    return int(cell[len(letters) :] or 0), column_number(letters)


def quote_sheet(name: str) -> str:
    return name if _PLAIN_SHEET.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def canonical(formula: str) -> str:
    """The formula with its references in A1 form."""
    return _respell(formula, str.upper)


def relative(formula: str, row: int, column: int) -> str:
    """The formula of this cell in R1C1 form, which stays the same wherever the cell is copied."""

    def axis(letter: str, fixed: str, index: int, origin: int) -> str:
        return f"{letter}{index}" if fixed else letter if index == origin else f"{letter}[{index - origin}]"

    def corner(text: str) -> str:
        fixed_column, letters, fixed_row, digits = _parts(text)
        return (axis("R", fixed_row, int(digits), row) if digits else "") + (
            axis("C", fixed_column, column_number(letters), column) if letters else ""
        )

    return _respell(formula, corner)


def shifted(formula: str, rows: int, columns: int) -> str:
    """The formula as it reads once copied this far."""

    def corner(text: str) -> str:
        fixed_column, letters, fixed_row, digits = _parts(text)
        if letters and not fixed_column:
            letters = column_letters(column_number(letters) + columns)
        if digits and not fixed_row:
            digits = str(int(digits) + rows)
        return fixed_column + letters + fixed_row + digits

    return _respell(formula, corner)


def _parts(corner: str) -> tuple[str, ...]:
    found = _CORNER.match(corner)
    return found.groups("") if found else ()


def _corners(reference: str) -> list[str]:
    """Its one or two ends. A range over every row or column is written as whole columns or rows."""
    corners = reference.split(":")
    if len(corners) == 2:
        first, last = map(_parts, corners)
        if (first[3], last[3]) == ("1", str(LAST_ROW)):
            return [first[0] + first[1], last[0] + last[1]]
        if (first[1], last[1]) == ("A", "XFD") and first[3]:
            return [first[2] + first[3], last[2] + last[3]]
        if first == last and first[1] and first[3]:
            return corners[:1]
    return corners


def _respell(formula: str, corner: Callable[[str], str]) -> str:
    tokens = [(found.lastgroup, found[0]) for found in _TOKEN.finditer(formula.strip().removeprefix("="))]
    spelled = []
    for index, (kind, text) in enumerate(tokens):
        if kind == "reference":
            text = ":".join(map(corner, _corners(text)))
        elif kind == "sheet" and any(after.upper() == "#REF!" for _, after in tokens[index + 1 : index + 2]):
            text = ""  # programs disagree on the sheet of a broken reference
        elif kind == "sheet":
            text = quote_sheet(text[1:-2].replace("''", "'") if text[0] == "'" else text[:-1]) + "!"
        elif kind == "number":
            text = canonical_number(text)
        elif kind in ("word", "error", "constant"):
            text = _NEWER_FUNCTION.sub("", text.upper()).removesuffix("()")
        elif kind == "space":
            # Between two ranges, a space asks for their intersection.
            is_operator = 0 < index < len(tokens) - 1 and all(tokens[index + side][0] in _OPERANDS for side in (-1, 1))
            text = " " if is_operator else ""
        spelled.append(text)
    return "".join(spelled)
