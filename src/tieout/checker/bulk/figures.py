"""A whole column read as numbers, with one look at each way of writing them and none at each cell."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tieout.checker.tokens import sole_quantity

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
    runs = re.sub(r"[^0-9\0]+", "", joined).split("\0")
    return Figures(forms, [int(run) if units[form] else 0 for run, form in zip(runs, forms, strict=True)], units)


def _unit(form: str) -> float:
    value = sole_quantity(form.strip("*"))
    if not value or value.unit != "number" or not 0 < form.count("1") <= 15:
        return 0.0
    unit = math.copysign(10.0**-value.places, value.value)
    return unit if math.isclose(value.value, int("1" * form.count("1")) * unit, rel_tol=1e-12) else 0.0


def _places(cell: str) -> int | None:
    value = sole_quantity(cell.strip("*"))
    return value.places if value and value.unit == "number" else None


def _running_totals(cells: Sequence[str]) -> list[float]:
    """The sum of the cells above each, and of all."""
    figures = figures_of(cells)
    values = figures.values() if figures else [value.value if (value := sole_quantity(c)) else 0.0 for c in cells]
    return list(accumulate(values, initial=0.0))


def has_grand_total(cells: Sequence[str], rows: Sequence[int]) -> bool:
    """Whether the cell in one of `rows` is about the sum of all above it, with or without the heading."""
    places = {row: found for row in rows if (found := _places(cells[row])) is not None}
    above = _running_totals(cells) if places else []
    return any(
        value and math.isclose(value, above[row] - heading, abs_tol=10.0 ** -places[row])
        for row in places
        for value in [above[row + 1] - above[row]]
        for heading in above[:2]
    )


def has_subtotal(cells: Sequence[str], rows: Sequence[int]) -> bool:
    """Whether the cell in one of `rows` is the sum of several just above it."""
    places = {row: found for row in rows if (found := _places(cells[row])) is not None}
    if not places:
        return False
    scale = 10 ** max(places.values())
    above = [round(total * scale) for total in _running_totals(cells)]
    starts = dict(zip(reversed(above), reversed(range(len(above))), strict=True))
    nonzero = (row for row in places if above[row + 1] != above[row])
    return any(starts.get(2 * above[row] - above[row + 1], row) < row - 1 for row in nonzero)
