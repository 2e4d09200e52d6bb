"""Learn, from examples, how an edit spells a value anew."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

from tieout.checker.sequence import common, gaps, hunks

Example = tuple[str, str]
Spelling = Callable[[str], "str | None"]

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d{1,3})?")
_RUN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*\d*|\d+")
_SEEDS = 3  # examples from which a rule is drawn, before the rest test it


def learn(examples: Sequence[Example]) -> Spelling | None:
    """The simplest rule that every example follows. It gives None for a value of another form."""
    distinct = [example for example in dict.fromkeys(examples) if example != ("", "")]
    if not examples or any(not old for old, _ in distinct):
        return None
    rule = next((rule for rule in _rules(distinct) if all(rule(old) == new for old, new in distinct)), None)
    return (lambda text: text and rule(text)) if rule else None


def _rules(examples: Sequence[Example]) -> Iterator[Spelling]:
    yield from (str, str.strip, _unwrapped)
    changed = [example for example in examples if example[0] != example[1]]
    # One example fits any rule that is drawn from it.
    if len(examples) < 2:
        return
    for old, new in changed[:_SEEDS]:
        yield from _numbers(new)
        yield from _affixes(old, new)
        yield from _rearranged(old, new)
    yield from (str.lower, str.upper, str.title)
    for joint in "_- ":
        yield _cased(joint, str.lower)
        yield _cased(joint, str.upper)
    yield _characters(changed)


def _unwrapped(text: str) -> str:
    return " ".join(text.split())


def _numbers(model: str) -> Iterator[Spelling]:
    """The same number, to the model's places and between the model's signs."""
    match = _NUMBER.search(model)
    if not match:
        return
    places = len(match[0].partition(".")[2])
    lead, tail = model[: match.start()], model[match.end() :]
    for grouping in ("", ","):
        yield _number(lead, tail, f"{grouping}.{places}f", places, trimmed=False)
    for more in (0, 1, 2, 12):
        yield _number(lead, tail, f".{places + more}f", places + more, trimmed=True)


def _number(lead: str, tail: str, layout: str, places: int, *, trimmed: bool) -> Spelling:
    def spell(text: str) -> str | None:
        found = _NUMBER.findall(text)
        if len(found) != 1:
            return None
        try:
            value = Decimal(found[0].replace(",", "")).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
        except InvalidOperation:
            return None
        digits = format(abs(value), layout)
        digits = digits.rstrip("0").rstrip(".") if trimmed and "." in digits else digits
        if "-" not in text.partition(found[0].lstrip("-"))[0]:
            return f"{lead.lstrip('-')}{digits}{tail}"
        return f"-{lead.lstrip('-')}{digits}{tail}"

    return spell


def _affixes(old: str, new: str) -> Iterator[Spelling]:
    """The same text with something put around it, or taken from around it."""
    if old in new:
        lead, _, tail = new.partition(old)
        yield lambda text: f"{lead}{text}{tail}"
    elif new and new in old:
        start, _, end = old.partition(new)
        yield lambda text: text.removeprefix(start).removesuffix(end)


def _rearranged(old: str, new: str) -> Iterator[Spelling]:
    """Some runs of digits and letters, in another order and between other marks, as in a date."""
    runs = _RUN.findall(old)
    recipe = [runs.index(run) if run.isalnum() and run in runs else run for run in _RUN.findall(new)]

    def spell(text: str) -> str | None:
        own = _RUN.findall(text)
        if len(own) != len(runs):
            return None
        return "".join(own[piece] if isinstance(piece, int) else piece for piece in recipe)

    if any(isinstance(piece, int) for piece in recipe):
        yield spell


def _cased(joint: str, case: Callable[[str], str]) -> Spelling:
    return lambda text: case(joint.join(_WORD.findall(text))) if text.isascii() else None


def _characters(changed: Sequence[Example]) -> Spelling:
    """Marks that are dropped or replaced wherever they stand."""
    table: dict[int, str] = {}
    for old, new in changed:
        found = hunks(old, new) if len(old) == len(new) else gaps(common(old, new), len(old), len(new))
        table |= {ord(old[i1]): new[j1:j2] for i1, i2, j1, j2 in found if i2 == i1 + 1 and not old[i1].isalnum()}
    return lambda text: text.translate(table)
