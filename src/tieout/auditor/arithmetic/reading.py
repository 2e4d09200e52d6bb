"""Read one figure: its digits, its scale, its label and its unit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from tieout.auditor.arithmetic import cues, units
from tieout.auditor.arithmetic.tokens import EDGE, Token
from tieout.auditor.arithmetic.trees import Figure
from tieout.checker.figures import readings

_MOST_DIGITS = 400
_LONGEST_LABEL = 8  # words


class Unreadable(Exception):
    """The tokens here are not an expression."""


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.at = tokens, 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if 0 <= self.at + ahead < len(self.tokens) else EDGE

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def takes(self, *texts: str) -> str:
        return self.take().text if self.peek().text in texts else ""


def is_symbol(word: str) -> bool:
    """Whether a word is written like a variable: x, v0, total_cost."""
    return bool(re.fullmatch(r"[A-Za-zα-ωΑ-Ω]\d*['’]?|\w+_\w+", word))


def read_figure(cursor: Cursor) -> Figure:
    """A figure, with any smaller parts that belong to it, as in "2 hours and 30 minutes"."""
    figure = _single(cursor)
    while figure.unit and not figure.per and len(figure.label) == 1:
        start = cursor.at
        cursor.takes("and", ",")
        below = units.unit_named(cursor.peek(1).text) if cursor.peek().text.isdecimal() else None
        if not below or below.measure != figure.unit.measure or below.size >= figure.unit.size:
            cursor.at = start
            break
        part = _single(cursor)
        figure = replace(
            part, value=figure.value * figure.unit.size / below.size + part.value, by_comma=None, written=""
        )
    return figure


def _single(cursor: Cursor) -> Figure:
    written = cursor.take().text
    is_money = written[0] in "$€£¥₹"
    figure = _with_fraction(_digits(written[is_money:]), cursor)
    percent = bool(cursor.takes("%"))
    scale_word, label = _scaled(_label(cursor), is_money)
    scale = (units.SCALES | units.MONEY_SCALES).get(scale_word, 1)
    unit, per = units.units_in(label)
    return replace(
        figure,
        value=figure.value * scale,
        place=figure.place * scale,
        by_comma=figure.by_comma and figure.by_comma * scale,
        currency=written[:is_money],
        scale=scale,
        scale_word=scale_word,
        percent=percent,
        label=label,
        unit=units.MONEY if is_money else unit,
        per=per,
    )


def _digits(written: str) -> Figure:
    found = readings("0" * written.startswith(".") + written) if len(written) <= _MOST_DIGITS else {}
    if not found:
        raise Unreadable
    number = found.get("point") or found["comma"]
    mantissa, _, exponent = number.lower().partition("e")
    place = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    by_comma = Fraction(found["comma"]) if found.get("comma", number) != number else None
    digits = mantissa.replace(".", "").lstrip("0")
    return Figure(Fraction(number), place, digits, by_comma, written, unclear="point" not in found)


def _with_fraction(whole: Figure, cursor: Cursor) -> Figure:
    """A mixed number, such as 2 1/2."""
    top, bar, bottom = (cursor.peek(ahead) for ahead in range(3))
    are_small = all(part.text.isdecimal() and len(part.text) < 4 for part in (top, bottom))
    if not (whole.place == 1 and are_small and bar.text == "/" and bar.tight and int(top.text) < int(bottom.text)):
        return whole
    cursor.at += 3
    return Figure(whole.value + Fraction(int(top.text), int(bottom.text)), Fraction(0))


def _label(cursor: Cursor) -> tuple[str, ...]:
    words: list[str] = []
    while len(words) < _LONGEST_LABEL:
        token, following = cursor.peek(), cursor.peek(1)
        if token.kind == "word" and _labels(token, following):
            words.append(cursor.take().text)
        elif token.text == "/" and following.kind == "word" and _is_rate(token, following, bool(words)):
            words += cursor.take().text, cursor.take().text
        elif token.text == "^" and following.text in ("2", "3") and words and units.unit_named(words[-1]):
            words.append(cursor.take().text + cursor.take().text)
        elif token.text == "(" and (aside := _aside(cursor)):
            words += aside
        else:
            break
    return tuple(word.lower() for word in words)


def _labels(word: Token, following: Token) -> bool:
    if word.text.lower() in cues.JOINTS or (word.text.lower() in cues.REMAINDERS and following.kind == "number"):
        return False
    return not (word.text == "of" and (following.kind == "number" or following.text in ("(", "√")))


def _is_rate(slash: Token, word: Token, labelled: bool) -> bool:
    """ "$20/hour" is a rate, where "20 / hours" and "20/h" may divide by a name."""
    if is_symbol(word.text):
        return labelled and units.unit_named(word.text) is not None
    return labelled or slash.tight


def _aside(cursor: Cursor) -> list[str]:
    """Words in brackets, as in "5 (apples)"."""
    words: list[str] = []
    while (token := cursor.peek(len(words) + 1)).kind == "word" and len(words) < _LONGEST_LABEL:
        words.append(token.text)
    if token.text != ")" or not words or is_symbol(words[0]):
        return []
    cursor.at += len(words) + 2
    return words


def _scaled(label: tuple[str, ...], is_money: bool) -> tuple[str, tuple[str, ...]]:
    """The scale that a label begins with, and the rest of it."""
    first = label[0] if label else ""
    if is_money and first in units.MONEY_SCALES:
        return first, label[1:]
    for word in units.SCALES:
        if first == word or (first.startswith(word) and not word.isascii()):
            return word, tuple(filter(None, (first.removeprefix(word), *label[1:])))
    return "", label
