"""A whole column read as numbers, with one look at each way of writing them and none at each cell."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tieout.checker.tokens import Quantity, sole_quantity

_AS_ONES = str.maketrans("0123456789", "1" * 10)
_MOST_FORMS = 500  # a column written in more ways than this is text


class Figures(NamedTuple):
    """Among cells of one form, such as "$1,111.11", the value is in proportion to the digits however they are read."""

    forms: list[str]
    digits: list[int]
    units: dict[str, float]  # what the last digit of each form is worth, with its sign; 0 if it is no number

    def values(self) -> list[float]:
        return [digits * self.units[form] for digits, form in zip(self.digits, self.forms, strict=True)]

    def places(self, form: str) -> int:
        return round(-math.log10(abs(self.units[form])))


def figures_of(cells: Sequence[str]) -> Figures | None:
    joined = "\0".join(cells)
    forms = joined.translate(_AS_ONES).split("\0")
    distinct = set(forms)
    units = {form: _unit(form) for form in distinct} if len(distinct) <= _MOST_FORMS else {}
    if not any(units.values()):
        return None
    marks = "".join(set("".join(distinct)) - {"1"})
    runs = joined.translate(str.maketrans("", "", marks)).split("\0")
    return Figures(forms, [int(run) if units[form] else 0 for run, form in zip(runs, forms, strict=True)], units)


def _unit(form: str) -> float:
    value = sole_quantity(form.strip("*"))
    if not value or value.unit != "number" or not 0 < form.count("1") <= 15:
        return 0.0
    unit = math.copysign(10.0**-value.places, value.value)
    return unit if math.isclose(value.value, int("1" * form.count("1")) * unit, rel_tol=1e-12) else 0.0


class Sums:
    """Finds the totals in a column."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._cells = cells

    @cached_property
    def _above(self) -> list[float]:
        """The sum of the cells above each, and of all."""
        figures = figures_of(self._cells)
        one_by_one = (value.value if value else 0.0 for value in map(sole_quantity, self._cells))
        return list(accumulate(figures.values() if figures else one_by_one, initial=0.0))

    def _numbers(self, rows: Sequence[int]) -> dict[int, Quantity]:
        values = ((row, sole_quantity(self._cells[row].strip("*"))) for row in rows)
        return {row: value for row, value in values if value and value.unit == "number" and value.value}

    def has_grand_total(self, rows: Sequence[int]) -> bool:
        """Whether the cell in one of `rows` is about the sum of all above it, with or without the heading."""
        return any(
            math.isclose(total.value, self._above[row] - heading, abs_tol=10.0**-total.places)
            for row, total in self._numbers(rows).items()
            for heading in self._above[:2]
        )

    def has_subtotal(self, rows: Sequence[int]) -> bool:
        """Whether the cell in one of `rows` is the sum of several just above it."""
        totals = self._numbers(rows)
        if not totals:
            return False
        scale = 10 ** max(total.places for total in totals.values())
        above = [round(total * scale) for total in self._above[: max(totals) + 1]]
        starts = dict(zip(reversed(above), reversed(range(len(above))), strict=True))
        return any(starts.get(above[row] - round(total.value * scale), row) < row - 1 for row, total in totals.items())
