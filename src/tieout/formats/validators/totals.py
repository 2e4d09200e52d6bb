"""Totals in a table that added up before an edit: subtotals and totals down a column, and totals across a row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isclose, log10, prod
from typing import NamedTuple

from tieout.document import Document, Node, Problem, Role

_WORDS = ("total", "sum", "合计", "小计", "总计", "总额", "总价", "合計", "小計", "總計", "總額", "總價")
_TOTAL = re.compile(rf"(?i)\b(?:sub-?)?totals?\b|^\W*sum\W*$|{'|'.join(_WORDS[2:])}")
_FIGURE = re.compile(
    r"(?P<lead>[-−(]?)(?:[$€£¥￥₹]|[A-Z]{3} )? ?(?P<sign>-?)(?P<digits>\d[\d.,]{0,20}) ?(?:[%€元]|[A-Z]{3})?\)?"
)
_SAMPLE = 20  # rows from which the rule of a column of totals is learnt
_MOST_COLUMNS = 40


class _Figure(NamedTuple):
    value: float
    places: int
    cell: Node


class _Total(NamedTuple):
    figure: _Figure
    parts: list[_Figure]
    is_plain: bool  # the sum of all that is above it, at the foot of its table


def stale(old: Document, new: Document) -> Iterator[Problem]:
    lowered = new.text.lower()
    if not any(word in lowered for word in _WORDS):
        return
    before = dict(_tables(old))
    for key, rows in _tables(new):
        if was := before.get(key):
            yield from _down(_totals(old, was), _totals(new, rows))
            yield from _across(was, rows, {old.text[row.start : row.end] for row in was}, new)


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
    return {cell.name: figure for cell in row.children if cell.role is Role.DATA and (figure := _figure(cell))}


def _figure(cell: Node) -> _Figure | None:
    found = _FIGURE.fullmatch(cell.text.strip("*_ "))
    if not found:
        return None
    digits = found["digits"]
    if re.fullmatch(r"[\d.]+,\d\d?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    whole, _, fraction = digits.replace(",", "").partition(".")
    if "." in fraction:
        return None
    return _Figure(float(f"{whole}.{fraction}") * (-1 if found["lead"] or found["sign"] else 1), len(fraction), cell)


def _agrees(total: _Figure, worked: float, roundings: int = 1) -> bool:
    return isclose(total.value, worked, rel_tol=1e-12, abs_tol=0.501 * roundings * 10.0**-total.places)


def _totals(document: Document, rows: Sequence[Node]) -> dict[tuple[str, int, str, str], _Total]:
    """Each way in which each total may be made up, by its label, the count of that label, its column and the way."""
    labels = {at: label for at, row in enumerate(rows) if (label := _label(document, row))}
    if not labels or 2 * len(labels) > len(rows):
        return {}
    found = {}
    seen: Counter[str] = Counter()
    section: dict[str, list[_Figure]] = {}
    above: dict[str, list[_Figure]] = {}
    previous: dict[str, _Figure] = {}
    for at, row in enumerate(rows):
        figures = _figures(row)
        for column, figure in figures.items():
            if at not in labels:
                section.setdefault(column, []).append(figure)
                above.setdefault(column, []).append(figure)
                continue
            ways = {"section": section.get(column, [])}
            if at >= len(rows) - 3:
                ways["all"] = above.get(column, [])[:]
            if column in previous:
                ways["carried"] = [previous[column], *ways["section"]]  # a subtotal, then tax and shipping
            for way, parts in ways.items():
                is_plain = "all" in ways and column not in previous and len(parts) > 2 and abs(figure.value) >= 20
                found[labels[at], seen[labels[at]], column, way] = _Total(figure, parts, is_plain)
            previous[column] = figure
        if at in labels:
            seen[labels[at]] += 1
            section = {}
    return found


def _label(document: Document, row: Node) -> str:
    for cell in row.children[:3]:
        if len(cell.text) < 60 and _TOTAL.search(cell.text.strip("*_ ")):
            return cell.text.strip("*_ ")
    return ""


def _down(
    before: dict[tuple[str, int, str, str], _Total], after: dict[tuple[str, int, str, str], _Total]
) -> Iterator[Problem]:
    faults: dict[tuple[str, int, str], Problem | None] = {}
    for key, new in after.items():
        old = before.get(key)
        if not old or len(old.parts) < 2 or not _agrees(old.figure, sum(part.value for part in old.parts)):
            continue
        worked = sum(part.value for part in new.parts)
        # Where most figures were converted, each was rounded on its own.
        changed = len({part.value for part in new.parts} - {part.value for part in old.parts})
        holds = _agrees(new.figure, worked, len(new.parts) + 1 if changed > 1 else 1)
        # The checker itself says so when a plain total stays as it was above rows that changed or went.
        told = old.is_plain and old.figure.cell.text == new.figure.cell.text
        told = told and (len(new.parts) <= len(old.parts))
        message = (
            f"{key[0]} of {key[2]} is {new.figure.cell.text}, but its rows add up to {worked:.{new.figure.places}f}"
        )
        fault = None if holds or told else Problem(message, new.figure.cell.start)
        faults[key[:3]] = faults.get(key[:3], fault) and fault
    yield from filter(None, faults.values())


def _rule(rows: Sequence[Node], column: str) -> tuple[Sequence[str], bool] | None:
    """The columns that a column of totals is made from, and whether by multiplying."""
    sample = [figures for row in rows[:_SAMPLE] if len(figures := _figures(row)) > 2 and column in figures]
    if len({figures[column].value for figures in sample}) < 2:
        return None
    others = [name for name in max(sample, key=len) if name != column][:_MOST_COLUMNS]
    rules: list[tuple[Sequence[str], bool]] = [(pair, True) for pair in combinations(others, 2)]
    rules += [(others[start:end], False) for start, end in combinations(range(len(others) + 1), 2) if end > start + 1]
    fits = (rule for rule in reversed(rules) if all(_agrees(each[column], _worked(each, *rule)) for each in sample))
    return max(fits, key=lambda rule: len(rule[0]), default=None)


def _worked(figures: dict[str, _Figure], columns: Sequence[str], multiplies: bool) -> float:
    values = [figures[name].value if name in figures else 0 for name in columns]
    return prod(values) if multiplies else sum(values)


def _across(olds: Sequence[Node], news: Sequence[Node], stood: set[str], document: Document) -> Iterator[Problem]:
    for column in [
        cell.name for cell in news[0].children[:_MOST_COLUMNS] if _TOTAL.search(cell.name.replace("_", " "))
    ]:
        if not (rule := _rule(olds, column)):
            continue
        edited = [row for row in news if document.text[row.start : row.end] not in stood]
        faults = list(_faults(edited, column, *rule))
        if faults and len(faults) > len(list(_faults(olds, column, *rule))):
            for row, total, worked in faults:
                how = (" × " if rule[1] else " + ").join(
                    rule[0] if len(rule[0]) < 4 else (rule[0][0], "…", rule[0][-1])
                )
                label = f"{column} of {row.children[0].text[:40]}"
                yield Problem(f"{label} is {total.cell.text}, but {how} is {worked:.{total.places}f}", total.cell.start)


def _faults(
    rows: Sequence[Node], column: str, columns: Sequence[str], multiplies: bool
) -> Iterator[tuple[Node, _Figure, float]]:
    for row in rows:
        figures = _figures(row)
        if column not in figures or (multiplies and not figures.keys() >= set(columns)):
            continue
        total, worked = figures[column], _worked(figures, columns, multiplies)
        parts = [figures[name] for name in columns if name in figures]
        # A price that was rounded is out by a little for each item.
        slack = (
            sum(abs(worked / part.value) for part in parts if part.places and part.value) if multiplies else len(parts)
        )
        in_other_units = worked * total.value > 0 and round(log10(worked / total.value), 6) in (-6, -3, -2, 2, 3, 6)
        if parts and not in_other_units and not _agrees(total, worked, int(slack) + 1):
            yield row, total, worked


def speaks_of_total(text: str) -> bool:
    """Whether a cell could be the label of a total, or the heading of a column of them."""
    return len(text) < 60 and bool(_TOTAL.search(text.replace("_", " ")))
