"""A figure, date or time that is not the one that the request gave. Each test gives the fault in a few words, or ""."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.checker import lexicon
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.terms import numbers_in, spelled_numbers, terms
from tieout.checker.ties import durations
from tieout.checker.ties.state import Answer, Ties, words_of
from tieout.checker.tokens import DAY, MONTH, MONTHS, day_of, plain, quantity, tokens
from tieout.document import Role

_HOUR = 3600


def of_edit(answer: Answer, ties: Ties) -> str:
    request = ties.request
    for edit in answer.edits:
        if (
            fault := durations.fault(edit, request)
            or _the_step_itself(edit, request)
            or _the_wrong_way(edit, answer.clause.text, request)
        ):
            return fault
    old, new = answer.edits[0].old, answer.edits[0].new
    return _on_another_day(old.text, new.text, ties) or _in_the_morning(old.text, new, ties)


def of_addition(answer: Answer, ties: Ties) -> str:
    written = words_of(answer.items)
    leaves = [leaf for item in answer.items for leaf in item.leaves[:50]]
    mornings = (_in_the_morning("", leaf, ties) for leaf in leaves)
    return (
        _on_another_day("", written, ties)
        or _another_measure(written, ties.request)
        or _under_another_name(leaves, ties.request)
        or next(filter(None, mornings), "")
    )


def _the_step_itself(edit: Edit, request: Request) -> str:
    """A figure was to move by some amount, and became that amount."""
    step, numbers = step_of(edit), request.whole.numbers
    if not step or not step.old.value or numbers != [step.new.value] or request.whole.targets:
        return ""
    by = re.search(
        rf"(?i)\b(?:subtract|deduct)\b|\bby {re.escape(edit.now)}\b|\b{re.escape(edit.now)} (?:more|fewer)\b",
        request.text,
    )
    is_result = step.old.value == 2 * step.new.value or step.old.value == step.new.value**2
    return "which is the amount that it was to move by" * bool(by and not is_result and edit.old.text == edit.was)


def _the_wrong_way(edit: Edit, clause: str, request: Request) -> str:
    step, asked = step_of(edit), lexicon.phrases("manner", "earlier", "later", "halve", "double").find(clause)
    if not step or len(asked) != 1 or request.mentions(edit.now) == 1:
        return ""
    old, new = step.old.value, step.new.value
    if step.old.unit == "number":
        factor = 0.5 if asked == {"halve"} else 2 if asked == {"double"} else 0
        alone = edit.old.text.replace(edit.was, edit.now, 1) == edit.new.text and len(numbers_in(clause)) == 1
        # Rounding either way is allowed.
        if factor and alone and abs(new - old * factor) >= 10**-step.new.places:
            return f"where the request gives {plain(old * factor)}"
        wrong = False
    else:
        across_midnight = step.old.unit == "time" and abs(new - old) > DAY / 2
        sure = step.old.other is None and step.new.other is None and not across_midnight
        wrong = sure and ("earlier" if new > old else "later") in asked
    return "which is the wrong way" * bool(wrong)


def _days(text: str) -> set[tuple[int, int]]:
    """The month and day of each date, with or without a year, under each reading that it has."""
    found = {(int(month), int(day)) for month, day in re.findall(r"(\d\d?)月(\d\d?)[日号]", text)}
    day = r"(\d\d?)(?:st|nd|rd|th)?"
    for match in re.finditer(rf"(?<![\d:.]){day}(?: of)? ({MONTH})\b|\b({MONTH})\.? {day}(?![\d:])", text):
        found.add((MONTHS.index((match[2] or match[3])[:3].casefold()) + 1, int(match[1] or match[4])))
    for value in filter(None, map(quantity, tokens(text))):
        readings = (value.value, value.other) if value.unit == "date" else ()
        found |= {(date.month, date.day) for date in map(day_of, filter(None, readings))}
    return found


def _on_another_day(old: str, new: str, ties: Ties) -> str:
    """The request's date is nowhere, and a new one has its day in another month, or its month and day crossed."""
    asked = _days(ties.request.text)
    fresh = _days(new) - _days(old) if asked else set()
    if not fresh or not fresh.isdisjoint(asked):
        return ""
    changed = (*ties.diff.all_added, *(leaf.record for edit in ties.diff.all_edits for leaf in (edit.old, edit.new)))
    for month, day in sorted(asked - _days(words_of(changed))):
        if any(other[1] == day or other == (day, month) for other in fresh):
            return f"but the request says {day} {MONTHS[month - 1].title()}"
    return ""


def _clocks(text: str) -> Iterator[float]:
    values = filter(None, map(quantity, tokens(text)))
    return (value.value % DAY for value in values if value.unit != "number" and value.value % DAY)


def _in_the_morning(old: str, new: Item, ties: Ties) -> str:
    """An hour of the afternoon was written as it is spoken, in a file that keeps the 24-hour clock."""
    afternoon, text = lexicon.phrases("manner", "afternoon"), ties.request.text
    if not afternoon.find(re.sub(r"\d", " ", text)) or re.search(r"(?i)\d ?a\.?m\b", text):
        return ""
    if any(afternoon.find(re.sub(r"\d", " ", leaf.text)) for leaf in new.part.leaves[:500]):
        return ""
    hours = {*numbers_in(text), *(clock // _HOUR % 12 for clock in _clocks(text))}
    early = [clock for clock in {*_clocks(new.text)} - {*_clocks(old)} if 1 <= clock // _HOUR < 12]
    late = any(clock >= 13 * _HOUR for leaf in ties.diff.old_leaves[:500] for clock in _clocks(leaf.text))
    return "which is in the morning" * (late and any(clock // _HOUR in hours for clock in early))


def _another_measure(written: str, request: Request) -> str:
    """The request's figure stands with another unit of the same scale, as a tablespoon for a teaspoon."""
    asked, given = (lexicon.scales("measures").find(text) for text in (request.text, written))
    for point in given - asked:
        rivals = {other for other in asked if other.partition(":")[0] == point.partition(":")[0]}
        words = tokens(written)
        figures = [a for a, b in pairwise(words) if point in lexicon.scales("measures").find(b)]
        if rivals and rivals.isdisjoint(given) and any(quantity(a) and request.mentions(a) for a in figures):
            return "in another unit than the request's"
    return ""


def _under_another_name(leaves: Sequence[Item], request: Request) -> str:
    """The request says "100 seats", and the 100 went to another field."""
    fields = [leaf for leaf in leaves if leaf.name and leaf.role is Role.DATA and quantity(leaf.text)]
    for leaf in fields:
        beside = [
            value.value
            for clause in request.asks
            if len(clause.quantities) == 1 and not spelled_numbers(clause.text)
            if clause.pointers and clause.pointers <= set(terms(leaf.name))
            for value in clause.quantities
        ]
        holders = [other for other in fields if (value := quantity(other.text)) and [value.value] == beside]
        if holders and leaf not in holders:
            return f"whose {leaf.name} is {leaf.text}, where the request says {holders[0].text}"
    return ""
