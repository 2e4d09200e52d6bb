"""Arithmetic that is regular throughout, and is not what the request says: another figure, direction or column."""

import re
from collections.abc import Sequence
from itertools import combinations

from tieout.checker import lexicon
from tieout.checker.diff import Diff, Edit
from tieout.checker.fitting import Line
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.terms import terms
from tieout.checker.tokens import plain, sole_quantity, tokens

_SAMPLE = 50  # records


def fault(line: Line, edits: Sequence[Edit], diff: Diff, request: Request) -> str:
    """What the request says instead, or ""."""
    if line.factor != 1 and not line.stated and (rate := _other_rate(line, request)):
        return f"says {rate}"
    if len(request.asks) == 1 and (setting := _one_setting(edits, request)):
        return f"is about {setting}"
    if len(request.asks) > 2 or len(request.whole.quantities) != 1:
        return ""
    return _other_step(line, request) or _other_direction(line, edits, request) or _other_field(edits, diff, request)


def _other_rate(line: Line, request: Request) -> str:
    """The rate in the request that a factor was evidently meant to be."""
    percentages = re.findall(r"(?<!\d)\d+(?:\.\d+)? ?%", request.text)
    if len(percentages) == len(request.whole.quantities) == 1 and 0.5 < line.factor < 2:
        return str(percentages[0])
    near = (number for number in request.whole.numbers if number % 1 and 0.002 < abs(line.factor / number - 1) < 0.2)
    return next(map(plain, near), "")


def _other_step(line: Line, request: Request) -> str:
    asked = abs(request.whole.quantities[0].value)
    # A step that is several times larger or smaller may be the same one in another unit.
    near = line.factor == 1 and not line.stated and asked and 1 / 3 <= abs(line.offset) / asked <= 3
    by = re.search(r"(?i)\b(?:add|subtract|by|plus|minus)\W+[\d.]+(?![\d.]|\s?%)", request.text)
    return f"says {plain(asked)}" if near and by else ""


def _other_direction(line: Line, edits: Sequence[Edit], request: Request) -> str:
    asked = lexicon.phrases("manner", "up", "down").find(request.text)
    if len(asked) != 1 or (line.factor != 1 and line.offset) or not request.names(edits[0].old.field):
        return ""
    if line.factor != 1 and not (line.stated and "%" in request.text):
        return ""
    rose = line.factor > 1 or line.offset > 0
    negative = any((value := sole_quantity(edit.old.text)) and value.value < 0 for edit in edits[:_SAMPLE])
    return "goes the other way" * (("up" in asked) != rose and not negative)


def _one_setting(edits: Sequence[Edit], request: Request) -> str:
    """The request spells out the name of one setting, and says nothing of the few others that changed with it."""
    names = {edit.old.name for edit in edits if edit.old.record.kind != "row" and not edit.old.record.listed}
    spelled = [name for name in names if name in tokens(request.text)]
    alone = len(spelled) == 1 < len(names) == len(edits) <= 3 and not request.permits("everywhere")
    return spelled[0] if alone and not any(map(request.names, names - set(spelled))) else ""


def _other_field(edits: Sequence[Edit], diff: Diff, request: Request) -> str:
    """The request names one column of figures, and another changed, in its place or beside it."""
    rows = list(dict.fromkeys(edit.old.record for edit in edits[: 20 * _SAMPLE] if edit.old.record.listed))[:_SAMPLE]
    figures = [_figures(row) for row in rows]
    columns = [name for name in figures[0] if all(name in row for row in figures)] if figures else []
    named = [name for name in columns if request.names(name)]
    strangers = {edit.old.field for edit in edits}.difference(named)
    if len(named) != 1 or not strangers or not request.terms.issuperset(terms(named[0])):
        return ""
    if not strangers <= set(columns) or not lexicon.phrases("manner", "one_field").find(request.text):
        return ""
    followed = any(edit.old.field == named[0] for edit in diff.all_edits)
    if followed and all(_derives(name, named[0], columns, figures) for name in strangers):
        return ""
    return f"is about {named[0]}"


def _figures(row: Item) -> dict[str, float]:
    values = ((leaf.field, sole_quantity(leaf.text)) for leaf in row.leaves[:100] if leaf.field)
    return {name: value.value for name, value in values if value and value.unit == "number"}


def _derives(name: str, source: str, columns: Sequence[str], rows: Sequence[dict[str, float]]) -> bool:
    """Whether one column is another plus or times a constant, or what others hold, so that it had to follow."""
    others = [column for column in columns if column not in (name, source)][:8]
    for partners in (group for size in range(3) for group in combinations(others, size)):
        gaps = [abs(row[name] - row[source]) - sum(row[partner] for partner in partners) for row in rows]
        bases = [row[source] * (row[partners[0]] if partners else 1) for row in rows]
        ratios = [row[name] / base for row, base in zip(rows, bases, strict=True) if base]
        if max(gaps) - min(gaps) < 0.02 or (ratios and max(ratios) - min(ratios) <= 0.01 * abs(ratios[0])):
            return True
    return False
