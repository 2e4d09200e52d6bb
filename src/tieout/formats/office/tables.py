"""Tables in documents and slides, and the naming of columns, which sheets share."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tieout.document import Role
from tieout.formats.office.layout import Piece
from tieout.formats.office.paragraphs import Paragraph

_FIGURE = re.compile(r"\W*(?:[A-Z]{3} ?)?\d[\d\W]*(?:[^\W\d]{1,3}\W*)?")
_LONGEST_HEADING = 80


class Cell(NamedTuple):
    column: int  # from 1
    content: Sequence[Paragraph | Piece]  # its paragraphs that are not empty, and its tables
    is_shaded: bool = False

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [block for block in self.content if isinstance(block, Paragraph)]

    @property
    def text(self) -> str:
        return " ".join(paragraph.text for paragraph in self.paragraphs).strip()


def column_names(headings: Mapping[int, str]) -> dict[int, str]:
    """A distinct name for each column that has a heading."""
    seen: Counter[str] = Counter()
    names = {}
    for column, heading in headings.items():
        if name := " ".join(heading.split()):
            seen[name] += 1
            names[column] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def table(rows: Sequence[Sequence[Cell]], address: str, declares_header: bool) -> list[Piece]:
    """The table, or nothing if it is empty."""
    has_header = _has_header([row for row in rows if any(cell.text for cell in row)], rows, declares_header)
    names = column_names({cell.column: cell.text for cell in rows[0]}) if has_header else {}
    records = [
        _row(row, f"{address}, row {number}", names, is_header=has_header and number == 1)
        for number, row in enumerate(rows, 1)
        if any(cell.content for cell in row)
    ]
    return [Piece("table", address, children=records)] if records else []


def _row(cells: Sequence[Cell], address: str, names: Mapping[int, str], is_header: bool) -> Piece:
    values: list[Piece] = []
    formatting: list[Piece] = []
    for cell in cells:
        name = names.get(cell.column, f"column {cell.column}")
        place = f"{address}, column {cell.column}"
        paragraphs = cell.paragraphs
        if not is_header and (len(cell.content) > 1 or len(cell.content) > len(paragraphs)):
            blocks = [block.record(place) if isinstance(block, Paragraph) else block for block in cell.content]
            values.append(Piece("cell", place, name, children=blocks))
            continue
        values += [Piece("number", place, "number", each.number, Role.DERIVED) for each in paragraphs if each.number]
        if text := cell.text:
            values.append(
                Piece("cell", place, "", text, Role.HEADER) if is_header else Piece("cell", place, name, text)
            )
        formatting += [leaf for paragraph in paragraphs for leaf in paragraph.formatting(place)]
    return Piece("header" if is_header else "row", address, children=values + formatting)


def _has_header(filled: Sequence[Sequence[Cell]], rows: Sequence[Sequence[Cell]], declared: bool) -> bool:
    if not filled or filled[0] is not rows[0]:
        return False
    first, body = filled[0], filled[1:]
    headings = [cell for cell in first if cell.text]
    if any(len(cell.content) > len(cell.paragraphs) for cell in first):
        return False
    if declared:
        return True
    if not body or len(headings) < max(2, max(map(len, body)) - 1):
        return False
    if any(len(cell.text) > _LONGEST_HEADING or cell.text.endswith((":", "：")) for cell in headings):
        return False
    if _stands_out(first) and not all(map(_stands_out, body)):
        return True
    if any(_FIGURE.fullmatch(cell.text) for cell in headings):
        return False
    # Two plain columns are as likely to be labels and values, unless figures stand under a word.
    return len(headings) > 2 or any(_holds_figures(body, cell.column) for cell in headings)


def _stands_out(row: Sequence[Cell]) -> bool:
    return all(cell.is_shaded or all(each.is_bold for each in cell.paragraphs) for cell in row if cell.text)


def _holds_figures(rows: Sequence[Sequence[Cell]], column: int) -> bool:
    texts = [cell.text for row in rows for cell in row if cell.column == column and cell.text]
    return sum(bool(_FIGURE.fullmatch(text)) for text in texts) > 0.7 * len(texts)
