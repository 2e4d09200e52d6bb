"""What an expression comes to, in exact fractions of bounded size, under each way to read it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from tieout.auditor.arithmetic.trees import BESIDE, TIGHT_SLASH, Call, Figure, Name, Row, Tree, figures, operators

MOST_BITS = 4096  # of a numerator or a denominator: over 1,200 digits
_MOST_FACTORIAL = 500
_FLOAT_ERROR = Fraction(1, 10**13)  # relative, of a root or of π
_ZERO = Fraction(0)


class NoValue(Exception):
    """The expression has no value that can be worked out here. The message says why."""


class Amount(NamedTuple):
    value: Fraction
    error: Fraction = _ZERO  # how far the true value may lie from it


def _exact(figure: Figure) -> Fraction:
    return _ZERO


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to take what is written. The defaults are the usual way."""

    percent: str = "share"  # or "label", as in 3/5 × 100 = 60%; or "markup", as in 50 + 10% = 55
    converted: bool = False  # figures are in their units, and not bare numbers
    fractions: bool = False  # 6 / 2/3 divides by two thirds
    beside: bool = False  # 1 / 2π divides by 2π
    comma: bool = False  # is the decimal mark
    slack: Callable[[Figure], Fraction] = _exact  # how far a figure may have been rounded


def readings_of(*trees: Tree) -> Iterator[Reading]:
    """The ways that could make a difference to these trees, the usual one first."""
    found = [figure for tree in trees for figure in figures(tree)]
    choices = product(
        ("share", "label", "markup") if any(figure.percent for figure in found) else ("share",),
        {False, any(figure.unit or figure.per for figure in found)},
        {False, any(TIGHT_SLASH in operators(tree) for tree in trees)},
        {False, any(BESIDE in operators(tree) for tree in trees)},
        {False, any(figure.by_comma for figure in found)},
    )
    return (Reading(*choice) for choice in choices)


def worth(figure: Figure, reading: Reading) -> Fraction:
    """What one of the figure's own counts stands for: 1/100 for a percentage, 60 for minutes."""
    size = Fraction(1, 100) if figure.percent and reading.percent != "label" else Fraction(1)
    if reading.converted:
        size *= (figure.unit.size if figure.unit else 1) / (figure.per.size if figure.per else Fraction(1))
    return size


def evaluate(tree: Tree, reading: Reading) -> Amount:
    """Raises NoValue."""
    match tree:
        case Figure():
            size = worth(tree, reading)
            value = tree.by_comma if reading.comma and tree.by_comma else tree.value
            return Amount(value * size, reading.slack(tree) * size)
        case Name(text, meaning):
            if meaning is None:
                raise NoValue(f"{text} has no value")
            return evaluate(meaning, reading)
        case Row():
            return _sum(tree, reading) if tree.is_sum else _product(tree, reading)
        case Call(function, operands):
            return _bounded(_FUNCTIONS[function](*(evaluate(operand, reading) for operand in operands)))


def _sum(row: Row, reading: Reading) -> Amount:
    total = evaluate(row.operands[0], reading)
    for operator, operand in zip(row.operators, row.operands[1:], strict=True):
        term = evaluate(operand, reading)
        if reading.percent == "markup" and isinstance(operand, Figure) and operand.percent:
            term = _times(total, term)
        value = total.value + term.value if operator == "+" else total.value - term.value
        total = _bounded(Amount(value, total.error + term.error))
    return total


def _product(row: Row, reading: Reading) -> Amount:
    factors = [("×", evaluate(row.operands[0], reading))]
    for operator, operand in zip(row.operators, row.operands[1:], strict=True):
        factor = evaluate(operand, reading)
        if operator == TIGHT_SLASH and reading.fractions and isinstance(operand, Figure):
            # In "1/2 hour" the unit belongs to the whole fraction.
            earlier, top = factors.pop()
            factors.append((earlier, _times(_over(top, Amount(operand.value)), Amount(worth(operand, reading)))))
        elif operator == BESIDE and reading.beside:
            earlier, last = factors.pop()
            factors.append((earlier, _times(last, factor)))
        else:
            factors.append((operator, factor))
    total = Amount(Fraction(1))
    for operator, factor in factors:
        total = _bounded(_OPERATORS[operator](total, factor))
    return total


def _bounded(amount: Amount) -> Amount:
    if max(map(_bits, amount)) > MOST_BITS:
        raise NoValue("its numbers are too large")
    return amount


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _times(a: Amount, b: Amount) -> Amount:
    return Amount(a.value * b.value, abs(a.value) * b.error + abs(b.value) * a.error + a.error * b.error)


def _over(a: Amount, b: Amount) -> Amount:
    size = abs(b.value)
    if size <= b.error:
        raise NoValue("it divides by zero")
    return _times(a, Amount(1 / b.value, b.error / (size * (size - b.error))))


def _modulo(a: Amount, b: Amount) -> Amount:
    if a.value < 0 or b.value <= 0:
        raise NoValue("conventions differ on its remainder")
    return Amount(a.value % b.value, a.error)


def _power(base: Amount, exponent: Amount) -> Amount:
    if exponent.value < 0:
        return _over(Amount(Fraction(1)), _power(base, Amount(-exponent.value, exponent.error)))
    is_whole = exponent.value.denominator == 1 and not exponent.error
    if is_whole and max(map(_bits, base)) * exponent.value <= MOST_BITS / 2:
        times = exponent.value.numerator
        return Amount(base.value**times, (abs(base.value) + base.error) ** times - abs(base.value) ** times)
    # A root, or interest compounded daily: close enough, with the error carried along.
    try:
        value = Fraction(math.pow(base.value, exponent.value))
        furthest = Fraction(math.pow(abs(base.value) + base.error, exponent.value + exponent.error))
    except (OverflowError, ValueError):
        raise NoValue("its power is too large, or no real number") from None
    return Amount(value, abs(furthest - abs(value)) + abs(value) * _FLOAT_ERROR * (1 + exponent.value))


def _factorial(a: Amount) -> Amount:
    if a.value.denominator != 1 or not 0 <= a.value <= _MOST_FACTORIAL:
        raise NoValue("its factorial is out of range")
    return Amount(Fraction(math.factorial(a.value.numerator)))


_OPERATORS = {"×": _times, BESIDE: _times, "of": _times, "/": _over, TIGHT_SLASH: _over, "mod": _modulo}
_FUNCTIONS: dict[str, Callable[..., Amount]] = {
    "(": lambda a: a,
    "-": lambda a: Amount(-a.value, a.error),
    "|": lambda a: Amount(abs(a.value), a.error),
    "%": lambda a: Amount(a.value / 100, a.error / 100),
    "√": lambda a: _power(a, Amount(Fraction(1, 2))),
    "π": lambda: Amount(Fraction(math.pi), Fraction(16, 10_000)),  # wide enough for 3.14 and 22/7
    "!": _factorial,
    "^": _power,
}


def shown(value: Fraction, decimals: int = 4) -> str:
    """In decimals, with "…" where digits are left off."""
    if value:
        decimals += max(0, len(str(int(1 / abs(value)))) - 1)  # so that a small value keeps its digits
    scaled = abs(value) * 10**decimals
    whole, part = divmod(
        round(scaled) if abs(scaled - round(scaled)) < Fraction(1, 10**6) else int(scaled), 10**decimals
    )
    text = f"{'-' * (value < 0)}{whole:,}.{part:0{decimals}}"
    return re.sub(r"\.?0*$", "", text) if abs(scaled - round(scaled)) < Fraction(1, 10**6) else f"{text}…"
