"""A figure that every row worked out from two others, and that one row no longer does."""

import operator
from collections.abc import Iterator
from itertools import combinations

from tieout.checker.account import Flag, flag_value, subject
from tieout.checker.diff import Diff
from tieout.checker.items import Item
from tieout.checker.sequence import few, grouped
from tieout.checker.tokens import Quantity, sole_quantity
from tieout.document import Role

Figures = dict[str, tuple[Item, Quantity]]

_SIGNS = {"×": operator.mul, "+": operator.add}
_LEAST_ROWS, _MOST_ROWS = 4, 1000
_MOST_COLUMNS = 10


def find(diff: Diff) -> Iterator[Flag]:
    for table, edited in grouped({leaf.record: None for leaf in diff.touched}, lambda record: record.parent).items():
        rows = [row for row in table.children if row.kind == "row" and row.mate] if table else []
        if len(edited) < 2 or not _LEAST_ROWS <= len(rows) <= _MOST_ROWS:
            continue
        olds, news = [_figures(row) for row in rows], [_figures(row.mate) for row in rows if row.mate]
        names = [name for name in olds[0] if all(name in row for row in (*olds, *news))][:_MOST_COLUMNS]
        names = [name for name in names if len({row[name][1].value for row in olds}) > 2]
        for result in names:
            for a, b in combinations((name for name in names if name != result), 2):
                for sign in (sign for sign in _SIGNS if all(_holds(row, a, sign, b, result) for row in olds)):
                    broken = [row for row in news if not _holds(row, a, sign, b, result)]
                    # Only where the edit kept it up in the other rows that it touched.
                    for row in broken if few(len(broken), max(3, len(edited))) and len(edited) > len(broken) else ():
                        yield _flag(row, a, sign, b, result)


def _figures(row: Item) -> Figures:
    cells = (cell for cell in row.children if cell.role is Role.DATA and cell.name)
    return {
        cell.name: (cell, value) for cell in cells if (value := sole_quantity(cell.text)) and value.unit == "number"
    }


def _holds(row: Figures, a: str, sign: str, b: str, result: str) -> bool:
    exact, written = _SIGNS[sign](row[a][1].value, row[b][1].value), row[result][1]
    # Where all three were converted, each was rounded by itself.
    slack = 0.51 * 10.0**-written.places * (1 + (abs(row[a][1].value) + abs(row[b][1].value) if sign == "×" else 2))
    return bool(abs(written.value - exact) <= min(slack, max(0.51 * 10.0**-written.places, 0.005 * abs(exact))))


def _flag(row: Figures, a: str, sign: str, b: str, result: str) -> Flag:
    cell, written = row[result]
    expected = f"{_SIGNS[sign](row[a][1].value, row[b][1].value):.{written.places}f}"
    message = f"{subject(cell)}is {cell.text}, but {a} {sign} {b} is {expected}, and the other rows agree with theirs"
    flag = flag_value("broken", message, cell.mate, cell)
    flag.level = "unexplained"
    return flag
