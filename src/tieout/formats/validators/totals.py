"""Totals in a table that added up before an edit: subtotals and totals down a column, and totals across a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import isclose, isnan, log10, nan, prod
from typing import NamedTuple

from tieout.document import Document, Node, Problem, Role
from tieout.formats.validators import TOTAL_WORDS

_TOTAL = re.compile(
    rf"(?i)\b(?:sub-?)?totals?\b|^\W*sum\W*$|{'|'.join(word for word in TOTAL_WORDS if not word.isascii())}"
)
_FIGURE = re.compile(
    r"(?P<lead>[-−(]?)(?:[$€£¥￥₹]|[A-Z]{3} )? ?(?P<sign>-?)(?P<digits>\d[\d.,]{0,20}) ?(?:[%€元]|[A-Z]{3})?\)?"
)
_SAMPLE = 20  # rows from which the rule of a column of totals is learnt
_MOST_COLUMNS = 40
_FOOT = 3  # the last rows of a table, where a grand total may stand
_LONGEST_LABEL = 60
_UNIT_POWERS = (-6, -3, -2, 2, 3, 6)  # a column that went into cents or thousands still adds up


class _Figure(NamedTuple):
    value: float
    places: int
    cell: Node


class _Place(NamedTuple):
    label: str
    ordinal: int  # among the rows with that label
    column: str


class _Total(NamedTuple):
    figure: _Figure
    parts: list[_Figure]
    is_plain: bool  # the sum of all that is above it, at the foot of its table


def stale(old: Document, new: Document) -> Iterator[Problem]:
    before = dict(_tables(old))
    for key, rows in _tables(new):
        if was := before.get(key):
            yield from _down(was, rows)
            yield from _across(was, rows)


def _tables(document: Document) -> Iterator[tuple[tuple[object, int], list[Node]]]:
    """The rows of each table, which is known by its columns and its place among those that have the same."""
    seen: Counter[object] = Counter()
    stack = [document.root]
    while stack:
        node = stack.pop()
        if rows := [child for child in node.children if child.kind == "row"]:
            columns = frozenset(cell.name for row in rows[:_SAMPLE] for cell in row.children if cell.role is Role.DATA)
            seen[columns] += 1
            yield (columns, seen[columns]), rows
        else:
            stack += reversed(node.children)


def _figures(row: Node) -> dict[str, _Figure]:
    cells = (cell for cell in row.children if cell.role in (Role.DATA, Role.FORMULA))
    return {cell.name: _figure(cell) for cell in cells if cell.children or re.search(r"[\d=]", cell.text)}


def _figure(cell: Node) -> _Figure:
    """One that cannot be read for sure is not a number, and neither is any sum that it is part of."""
    found = _FIGURE.fullmatch(cell.text.strip("*_ "))
    digits = found["digits"] if found else ""
    if re.fullmatch(r"[\d.]+,\d\d?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    whole, _, fraction = digits.replace(",", "").partition(".")
    if not found or "." in fraction:
        return _Figure(nan, 0, cell)
    return _Figure(float(f"{whole}.{fraction}") * (-1 if found["lead"] or found["sign"] else 1), len(fraction), cell)


def _is_wrong(total: _Figure, parts: Sequence[_Figure], roundings: float, multiplies: bool = False) -> bool:
    """Whether it is wrong however 1.234 is read: with a decimal point, or with a mark of thousands."""
    readings = [total, *parts], [_in_thousands(figure) for figure in (total, *parts)]
    for stated, *others in readings:
        worked = _worked(others, multiplies)
        if isnan(stated.value + worked) or _agrees(stated, worked, roundings):
            return False
    return bool(parts)


def _in_thousands(figure: _Figure) -> _Figure:
    return _Figure(figure.value * 1000, 0, figure.cell) if figure.places == 3 else figure


def _worked(parts: Iterable[_Figure], multiplies: bool = False) -> float:
    values = [part.value for part in parts]
    return prod(values) if multiplies else sum(values)


def _agrees(total: _Figure, worked: float, roundings: float = 1) -> bool:
    return isclose(total.value, worked, rel_tol=1e-12, abs_tol=0.501 * roundings * 10.0**-total.places)


def _totals(rows: Sequence[Node]) -> dict[_Place, dict[str, _Total]]:
    """Each way in which each total may be made up."""
    labels = {at: label for at, row in enumerate(rows) if (label := _label(row))}
    if not labels or 2 * len(labels) > len(rows):
        return {}
    found = {}
    seen: Counter[str] = Counter()
    section: dict[str, list[_Figure]] = defaultdict(list)
    above: dict[str, list[_Figure]] = defaultdict(list)
    previous: dict[str, _Figure] = {}
    for at, row in enumerate(rows):
        for column, figure in _figures(row).items():
            if at not in labels:
                section[column].append(figure)
                above[column].append(figure)
                continue
            ways = {"section": section.pop(column, [])}
            if at >= len(rows) - _FOOT:
                ways["all"] = above[column][:]
            if column in previous:
                ways["carried"] = [previous[column], *ways["section"]]  # a subtotal, then tax and shipping
            is_plain = "all" in ways and column not in previous
            place = _Place(labels[at], seen[labels[at]], column)
            found[place] = {way: _Total(figure, parts, is_plain) for way, parts in ways.items()}
            previous[column] = figure
        seen[labels.get(at, "")] += 1
    return found


def _label(row: Node) -> str:
    texts = (cell.text.strip("*_ ") for cell in row.children[:3] if len(cell.text) < _LONGEST_LABEL)
    return next(filter(_TOTAL.search, texts), "")


def _down(olds: Sequence[Node], news: Sequence[Node]) -> Iterator[Problem]:
    after = _totals(news)
    before = _totals(olds) if after else {}
    # Totals that share a label are told apart by their order, which says nothing once one has come or gone.
    counts = [Counter((place.label, place.column) for place in side) for side in (before, after)]
    for place, ways in after.items():
        if counts[0][place.label, place.column] != counts[1][place.label, place.column]:
            continue
        held = [(old, ways[way]) for way, old in before.get(place, {}).items() if way in ways and _adds_up(old)]
        if held and all(_went_stale(old, new) for old, new in held):
            total, parts, _ = held[0][1]
            message = f"{place.label} of {place.column} is {total.cell.text}"
            yield Problem(f"{message}, but its rows add up to {_worked(parts):.{total.places}f}", total.cell.start)


def _adds_up(total: _Total) -> bool:
    return len(total.parts) > 1 and _agrees(total.figure, _worked(total.parts))


def _went_stale(old: _Total, new: _Total) -> bool:
    # The checker's own rule for totals tells of a plain one that stayed as it was above rows that changed or went.
    is_told = old.is_plain and len(old.parts) >= max(3, len(new.parts)) and abs(old.figure.value) >= 20
    if is_told and old.figure.cell.text == new.figure.cell.text:
        return False
    # Where several figures were converted, each was rounded on its own.
    changed = len({part.value for part in new.parts} - {part.value for part in old.parts})
    return _is_wrong(new.figure, new.parts, len(new.parts) + 1 if changed > 1 else 1)


class _Rule(NamedTuple):
    """How a column of totals is made from others."""

    columns: Sequence[str]
    multiplies: bool

    def parts(self, figures: dict[str, _Figure]) -> list[_Figure]:
        found = [figures[name] for name in self.columns if name in figures]
        return [] if self.multiplies and len(found) < len(self.columns) else found

    def __str__(self) -> str:
        shown = self.columns if len(self.columns) < 4 else (self.columns[0], "…", self.columns[-1])
        return (" × " if self.multiplies else " + ").join(shown)


def _rule(rows: Sequence[Node], column: str) -> _Rule | None:
    sample = [figures for row in rows[:_SAMPLE] if not _label(row) and column in (figures := _figures(row))]
    if len({figures[column].value for figures in sample}) < 2:
        return None
    others = [name for name in max(sample, key=len) if name != column][:_MOST_COLUMNS]
    rules = [_Rule(pair, True) for pair in combinations(others, 2)]
    rules += [_Rule(others[start:end], False) for start, end in combinations(range(len(others) + 1), 2)]
    fitting = (
        rule
        for rule in rules
        if len(rule.columns) > 1
        and all(_agrees(each[column], _worked(rule.parts(each), rule.multiplies)) for each in sample)
    )
    return max(fitting, key=lambda rule: len(rule.columns), default=None)


def _across(olds: Sequence[Node], news: Sequence[Node]) -> Iterator[Problem]:
    columns = dict.fromkeys(cell.name for cell in news[0].children[:_MOST_COLUMNS])
    for column in (name for name in columns if _TOTAL.search(name.replace("_", " "))):
        if rule := _rule(olds, column):
            stood = {_texts(row) for row in olds}
            faults = list(_faults([row for row in news if _texts(row) not in stood], column, rule))
            stands = {_texts(row) for row in news} if faults else stood
            if len(faults) > len(list(_faults([row for row in olds if _texts(row) not in stands], column, rule))):
                yield from faults


def _texts(row: Node) -> int:
    return hash(tuple(cell.text for cell in row.children))


def _faults(rows: Sequence[Node], column: str, rule: _Rule) -> Iterator[Problem]:
    for row in rows:
        figures = _figures(row)
        if column not in figures or _label(row):
            continue
        total, parts = figures[column], rule.parts(figures)
        worked = _worked(parts, rule.multiplies)
        # A price that was rounded is out by a little for each item.
        items = sum(abs(worked / part.value) for part in parts if part.places and part.value)
        roundings = 1 + (items if rule.multiplies else len(parts))
        in_other_units = worked * total.value > 0 and round(log10(worked / total.value), 6) in _UNIT_POWERS
        if not in_other_units and _is_wrong(total, parts, roundings, rule.multiplies):
            message = f"{column} of {row.children[0].text[:40]} is {total.cell.text}"
            yield Problem(f"{message}, but {rule} is {worked:.{total.places}f}", total.cell.start)


def speak_of_totals(cells: Sequence[str]) -> bool:
    """Whether any of these could be the label of a total, or the heading of a column of them."""
    lowered = " ".join(cells).lower()
    if not any(word in lowered for word in TOTAL_WORDS):
        return False
    return any(len(cell) < _LONGEST_LABEL and _TOTAL.search(cell.replace("_", " ")) for cell in cells)
