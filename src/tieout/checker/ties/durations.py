"""Spans of time, which a request gives in one unit and a file keeps in another."""

import re
from functools import cache, lru_cache

from tieout.checker import lexicon
from tieout.checker.diff import Edit
from tieout.checker.request import Clause, Request
from tieout.checker.rules.arithmetic import Step, step_of
from tieout.checker.terms import numbers_in
from tieout.checker.tokens import has_cjk, parts, plain, tokens


@cache
def _pattern() -> re.Pattern[str]:
    names = sorted(lexicon.numerals("durations"), key=len, reverse=True)
    units = "|".join(name if has_cjk(name) else rf"(?<![a-z_]){name}s?\b" for name in names)
    return re.compile(rf"(?i)((?:[\w.]{{1,20}}[ -]){{0,2}}?[\w.]{{1,20}}?)[ -]?({units})")


def _seconds(word: str) -> float | None:
    durations = lexicon.numerals("durations")
    return durations.get(word) or durations.get(word.removesuffix("s"))


@lru_cache(64)
def _spans(text: str) -> tuple[float, ...]:
    """The spans of time that a text gives, in seconds. "A week" is one week."""
    found = []
    for match in _pattern().finditer(text):
        counts = numbers_in(match[1]) or [1.0] * (match[1].casefold().split()[-1] in lexicon.listed("", "one"))
        counts = [count + 0.5 * text.startswith(lexicon.listed("", "and_a_half"), match.end()) for count in counts]
        found += [count * (_seconds(match[2].casefold()) or 0) for count in counts]
    return tuple(found)


def unit_of(name: str) -> float | None:
    """The seconds in the unit of time that ends a name, as in `ttl_minutes`. A bare "min" there is a minimum."""
    words = parts(name)
    return _seconds(words[-1]) if len(words) > 1 and words[-1] != "min" else None


def _unit(edit: Edit) -> float | None:
    """The unit that a value is kept in, by its name or by the letter that follows it."""
    named = re.match(r"\D*?([\w.-]+)[\"']?\s*[=:]\s*[\d.]+\W*$", edit.old.text)
    if tokens(edit.old.text)[1:] == tokens(edit.new.text)[1:] == ("s",):
        return 1.0
    return unit_of(named[1] if named else edit.old.name * (edit.old.text == edit.was))


def gives(clause: Clause, edit: Edit) -> bool:
    """Whether a value whose unit is known became a span that the clause gives in another."""
    step = step_of(edit) if _spans(clause.text) else None
    following = "".join(tokens(edit.new.text)[edit.hunk[3] : edit.hunk[3] + 1]).casefold()
    unit = _unit(edit) or _seconds(following) if step and step.old.unit == "number" else None
    return bool(step and unit and not clause.mentions(edit.now) and step.new.value * unit in _spans(clause.text))


def moved_by(clause: Clause, step: Step) -> bool:
    """Whether a date or a time moved by a span that the clause gives."""
    change = abs(step.new.value - step.old.value)
    return step.old.unit != "number" and any(abs(change - span) < 1e-4 for span in _spans(clause.text))


def fault(edit: Edit, request: Request) -> str:
    """What the request's one span comes to in the value's own unit, if something else was written."""
    step, spans = step_of(edit), _spans(request.text)
    if not step or not spans or step.old.unit != "number" or len(numbers_in(request.text)) > 1:
        return ""
    if not (unit := _unit(edit)) or len(spans) > 1:
        return ""
    amount, old = spans[0] / unit, step.old.value
    if amount == old:
        return ""  # "a day is too short"
    wrong = all(
        abs(step.new.value - value) > 0.51 * 10**-step.new.places for value in (amount, old + amount, old - amount)
    )
    return f"but the time that the request gives is {plain(amount)} in that unit" if wrong else ""
