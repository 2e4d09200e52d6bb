"""Amounts in words: "at least 3", "300+", "five or fewer", "between 5 and 10", "twice"."""

from __future__ import annotations

import re

from tieout.rulebook.checks import Bounds
from tieout.rulebook.grammar.clause import pattern

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS.split())},
    **{"once": 1, "twice": 2, "thrice": 3, "single": 1, "a": 1},
}
_SCALES = {"hundred": 100, "thousand": 1000}
_SPELLED = f"(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')}"

NUMBER = (
    r"(?<![\w⟦.])(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9}(?![\d⟧]|\.\d)"
    rf"|(?:(?:{_SPELLED}|a) (?:hundred|thousand)|{_SPELLED}|once|twice|thrice|a single)\b)"
)
_LEAST = r"at (?:the )?least|(?:a )?min(?:imum)?(?: of)?|not? (?:fewer|less|shorter) than|>=|≥"
_MOST = r"at (?:the )?most|(?:a )?max(?:imum)?(?: of)?|not? (?:more|longer|greater) than|up to|within|<=|≤"
_OVER = r"(?:more|greater|longer) than|over|above|exceed(?:s|ing)?|beyond"
_UNDER = r"(?:less|fewer|shorter) than|under|below"
_EXACT = r"exactly|precisely|only|just"
ROUGH = r"about|around|roughly|approximately|some|~"
_OR_MORE = r"\+|,? or (?:more|longer|above|greater)|,? at (?:the )?least(?! \w)| min(?:imum)?\b"
_OR_LESS = r",? or (?:less|fewer|shorter|under|below)|,? at (?:the )?most(?! \w)| max(?:imum)?\b"
_RANGE = rf"(?:(?:between|from) )?{NUMBER}(?: ?[-–] ?| to | or | and ){NUMBER}"

TRAILER = rf"(?:{_OR_MORE}|{_OR_LESS})?"  # may follow the number, or the thing counted
AMOUNT = (
    rf"(?:(?<!\w)(?:{_LEAST}|{_MOST}|{_OVER}|{_UNDER}|{_EXACT}|{ROUGH}) ?(?:a total of )?)?"
    rf"(?:{_RANGE}|{NUMBER}){TRAILER}"
)
TIMES = rf"{AMOUNT}(?:(?<=once)|(?<=twice)|(?<=thrice)|(?<=less)|(?<=more)| times?\b){TRAILER}"


def value_of(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    words = re.split("[- ]", number.lower().removeprefix("a "))
    total = sum(_VALUES.get(word, 0) for word in words)
    return (total or 1) * _SCALES[words[-1]] if words[-1] in _SCALES else total


def is_bare(phrase: str) -> bool:
    """Whether it is one number, with no word on how to take it."""
    qualifier = rf"(?<!\w)(?:{_LEAST}|{_MOST}|{_OVER}|{_UNDER}|{_EXACT})|{_OR_MORE}|{_OR_LESS}|{_RANGE}"
    return not pattern(qualifier).search(phrase)


def bounds_of(phrase: str, *, denied: bool = False) -> Bounds | None:
    """What a phrase that holds an AMOUNT allows. None if it is rough, or a denial that leaves no one range."""

    def says(words: str) -> bool:
        return bool(pattern(rf"^(?:{words})").search(phrase))

    def ends(words: str) -> bool:
        return bool(pattern(words).search(phrase))

    first, *others = (value_of(number) for number in pattern(NUMBER).findall(phrase))
    if says(ROUGH):
        return None
    if others and ends(_RANGE):
        gap = " or " in phrase and others[0] != first + 1
        bounds = None if gap or others[0] < first else Bounds(first, others[0])
    elif says(_LEAST) or ends(_OR_MORE):
        bounds = Bounds(first)
    elif says(_MOST) or ends(_OR_LESS):
        bounds = Bounds(0, first)
    elif says(_OVER):
        bounds = Bounds(first + 1)
    elif says(_UNDER):
        bounds = Bounds(0, first - 1) if first else None
    else:
        bounds = Bounds(first, first)
    return _outside(bounds) if denied and bounds else bounds


def _outside(bounds: Bounds) -> Bounds | None:
    if bounds.most is None:
        return Bounds(0, bounds.least - 1) if bounds.least else None
    return None if bounds.least else Bounds(bounds.most + 1)
