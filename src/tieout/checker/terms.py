"""The words by which a request and a document are compared."""

import re
from functools import lru_cache

from tieout.checker import lexicon
from tieout.checker.tokens import has_cjk, parts, quantity, simplified, stem, tokens

_DIGITS = {
    char: value
    for value, chars in enumerate(["零〇", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"])
    for char in chars
}
_POWERS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10000}
_CHINESE_NUMBER = f"[{''.join(_DIGITS)}十拾][{''.join([*_DIGITS, *_POWERS])}]*"


@lru_cache(1 << 16)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the words that carry content, in order."""
    stop = lexicon.stop_words()
    return tuple(stem(part) for part in parts(text) if part not in stop)


def spelled_numbers(text: str) -> list[tuple[float, str]]:
    """Numbers written in words, each with its words."""
    numerals, found = lexicon.numerals(), list[tuple[float, str]]()
    for run in re.finditer(rf"(?i)\b(?:(?:{'|'.join(numerals)})\b[- ]?)+", text):
        total = 0.0
        for word in re.findall("[a-z]+", run[0].casefold()):
            value = numerals.get(word, 0)
            total = (total or 1) * value if value >= 100 else total + value
        found.append((total, run[0].strip(" -")))
    if has_cjk(text):
        found += [(_chinese_number(run), run) for run in re.findall(_CHINESE_NUMBER, simplified(text))]
    return found


def _chinese_number(run: str) -> float:
    total = digit = 0
    for char in run:
        if char == "万":
            total, digit = (total + digit) * _POWERS[char], 0
        elif char in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[char], 0
        else:
            digit = digit * 10 + _DIGITS[char]
    return total + digit


def numbers_in(text: str) -> list[float]:
    """Every number that `text` states or implies, without its sign."""
    found = [abs(value.value) for token in tokens(text) if (value := quantity(token)) and value.unit == "number"]
    found += [value for value, _ in spelled_numbers(text)]
    found += [float(figure) * 1000 for figure in re.findall(r"\b(\d+(?:\.\d+)?)[kK]\b", text)]
    stems = {stem(part) for part in parts(text)}
    found += [value for word, value in lexicon.numerals("amounts").items() if stem(word) in stems]
    return list(dict.fromkeys(found))
