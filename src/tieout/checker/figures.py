"""A number with either decimal mark and any grouping: what it may amount to, and how to spell another like it."""

import re
from collections.abc import Sequence
from functools import cache

from tieout.checker.notation import is_negated, narrow, notation_of

LONGEST = 40  # characters, with a sign and a unit

_GAPS = " \xa0\u2009\u202f'’"
_MARKS = {"point": ".,", "comma": ",."}  # the decimal mark, then the one that groups


@cache
def _amount() -> re.Pattern[str]:
    """One number, with at most a sign, brackets, a currency and a unit around it."""
    ahead = r"(?:[+(]|[-−](?!\d))?(?:[A-Z]{0,2}[$€£¥₹₩₽]\s?|[A-Z]{3}\s|(?:kr|Fr|Rs)\.?\s?)?"
    number = rf"[-−]?\d(?:[\d.,{_GAPS}]*\d)?(?:[eE][-+]?\d{{1,3}})?(?:[-−](?=\s|$))?"
    return re.compile(rf"\s*{ahead}({number})\s?[^\d\s.,;:/-]?[^\d\s,;:]{{0,7}}\s*")


@cache
def _spelling(notation: str) -> re.Pattern[str]:
    decimal, grouping = map(re.escape, _MARKS[notation])
    # India groups by twos above the first thousand.
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{grouping}{_GAPS}])(?:(?:\d{{3}}(?P=gap))*|(?:\d\d,)+)\d{{3}}"
    return re.compile(rf"(?P<whole>{grouped}|\d+)(?:{decimal}(?P<fraction>\d+))?(?P<exponent>[eE][-+]?\d+)?")


def span(text: str) -> tuple[int, int] | None:
    """Where the number is, in a text that is an amount and nothing else."""
    match = _amount().fullmatch(narrow(text)) if len(text) <= LONGEST else None
    return match.span(1) if match and readings(match[1]) else None


def sign_apart(text: str) -> bool:
    """Whether an amount is made negative by brackets, or by a minus sign before its currency."""
    return bool(re.fullmatch(r"\s*(?:\([^-−]*\)|[-−][^\d.][^-−]*)\s*", narrow(text)))


def readings(token: str) -> dict[str, str]:
    """The number as Python writes it, under each decimal mark that it can be read with."""
    text = narrow(token).replace("−", "-")
    sign = "-" if "-" in (text[:1], text[-1:]) else ""
    found = {}
    for notation in _MARKS:
        if match := _spelling(notation).fullmatch(text.strip("-")):
            whole = match["whole"].replace(match["gap"] or " ", "")
            fraction = f".{match['fraction']}" if match["fraction"] else ""
            found[notation] = sign + whole + fraction + (match["exponent"] or "")
    return found


def spelled_like(number: str, examples: Sequence[str]) -> str:
    """A number that Python wrote, with the marks of the examples."""
    notation = next((found for found in (notation_of(examples[0]), *readings(examples[0])) if found in _MARKS), "point")
    texts = [narrow(example).replace("−", "-") for example in examples]
    matches = (_spelling(notation).fullmatch(text.strip("-")) for text in texts)
    gap = next((match["gap"] for match in matches if match and match["gap"]), "")
    whole, point, fraction = number.lstrip("-").partition(".")
    text = f"{int(whole):,}".replace(",", gap) + (_MARKS[notation][0] if point else "") + fraction
    if not number.startswith("-") or any(map(is_negated, examples)):
        return text
    return f"{text}-" if any(example.endswith("-") for example in texts) else f"-{text}"
