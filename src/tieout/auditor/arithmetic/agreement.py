"""Whether the two sides of an equality agree, under any fair reading."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from tieout.auditor.arithmetic import cues, trees
from tieout.auditor.arithmetic.parsing import Side
from tieout.auditor.arithmetic.trees import TIGHT_SLASH, Call, Figure, Row, Tree
from tieout.auditor.arithmetic.units import Unit, is_factor, unit_named
from tieout.auditor.arithmetic.values import Amount, NoValue, Reading, evaluate, readings_of, shown, worth

_FLOAT_DIGITS = 15  # a figure this long came from a calculator, and its last digits are noise
_FLOAT_NOISE = Fraction(1, 10**13)
_DECIMALS = 4  # that a correction shows, at least
_ESTIMATE = Fraction(1, 10)  # how far "about 400" may be off
_ESTIMATE_DIGITS = 2  # a figure with more is too precise for an estimate


@dataclass(frozen=True, slots=True)
class Equality:
    left: Side
    right: Side
    step: str  # all of it, plainly spelt

    @property
    def opens(self) -> bool:
        """Whether it is the first of its chain."""
        return not self.left.relation

    @property
    def figures(self) -> list[Figure]:
        return [*trees.figures(self.left.tree), *trees.figures(self.right.tree)]

    @property
    def mixes_units(self) -> bool:
        """Whether it adds unlike units of one measure, such as hours and minutes."""
        for row in (*trees.sums(self.left.tree), *trees.sums(self.right.tree)):
            found = {unit for term in row.operands if (unit := _sole_unit(term))}
            if len({unit.size for unit in found}) > 1 and len({unit.measure for unit in found}) == 1:
                return True
        return False

    def readings(self) -> list[Reading]:
        found = list(readings_of(self.left.tree, self.right.tree))
        if self.mixes_units:
            return [reading for reading in found if reading.converted]
        has_units = all(any(each.unit for each in trees.figures(side.tree)) for side in (self.left, self.right))
        return [reading for reading in found if has_units or not reading.converted]


def _sole_unit(term: Tree) -> Unit | None:
    """The unit of "30 minutes" or of "2 × 30 minutes"."""
    labelled = [figure for figure in trees.figures(term) if figure.unit or figure.label]
    is_scaled = len(labelled) == 1 and not labelled[0].per and "per" not in labelled[0].label
    # In "2 hours × 60 + 30 minutes" the bare factor is the conversion.
    factors = {figure.value for figure in trees.figures(term) if figure not in labelled}
    unit = labelled[0].unit if is_scaled else None
    return None if unit and any(is_factor(factor, unit) for factor in factors) else unit


def holds(equality: Equality) -> bool:
    """Raises NoValue if a side cannot be worked out."""
    left, right = equality.left.tree, equality.right.tree
    evaluate(left, Reading())
    if (remainder := remainder_of(equality)) is not None:
        return remainder[0] == evaluate(right, Reading()).value and remainder[1] == remainder[2]
    if any(_agree(equality, right, *pair) for pair in _pairs(equality)):
        return True
    # People write 3 + 4 = 7 × 2 = 14 for two calculations, of which the second goes on from the first.
    head = _head(right)
    if head and not trees.lone(left) and any(_agree(equality, head, *pair) for pair in _pairs(equality)):
        return True
    evaluate(right, Reading())
    return False


def holds_if_rounded(equality: Equality) -> bool:
    """Whether it would hold had its figures been rounded from longer ones."""
    if remainder_of(equality):
        return False
    slack = _uneven_decimal if equality.right.relation == "≈" else _long_decimal
    loosened = ((replace(left, slack=slack), replace(right, slack=slack)) for left, right in _pairs(equality))
    return any(_agree(equality, equality.right.tree, left, right, loosely=True) for left, right in loosened)


def remainder_of(equality: Equality) -> tuple[Fraction, Fraction, Fraction] | None:
    """For "17 ÷ 5 = 3 remainder 2": the true quotient, the true remainder and the stated one."""
    words = " ".join(token.text.lower() for token in equality.right.after if token.text not in (",", "with", "a", "of"))
    stated = re.match(rf"(?:{'|'.join(cues.REMAINDERS)}|…+|\.\.\.+) (\d{{1,30}})(?: |$)", words)
    left = equality.left.tree
    if not (stated and isinstance(left, Row) and left.operators in (("/",), (TIGHT_SLASH,))):
        return None
    dividend, divisor = (evaluate(operand, Reading()).value for operand in left.operands)
    quotient, rest = divmod(dividend, divisor)
    return Fraction(quotient), rest, Fraction(stated[1])


def correction(equality: Equality) -> str:
    """What the left side comes to, in the terms of the right."""
    if remainder := remainder_of(equality):
        return f"{shown(remainder[0])} remainder {shown(remainder[1])}"
    stated = trees.lone(equality.right.tree)
    if not stated:
        return shown(evaluate(equality.left.tree, Reading()).value)
    target = evaluate(equality.right.tree, Reading("label")).value
    value = min(_in_terms_of(stated, equality), key=lambda value: _distance(value, target))
    return written_like(stated, value)


def written_like(figure: Figure, value: Fraction) -> str:
    """A value with the figure's currency, decimals, scale and unit."""
    decimals = len(str((figure.place / figure.scale).denominator)) - 1
    number = shown(abs(value) / figure.scale, max(_DECIMALS, decimals))
    if figure.currency and decimals and len(number.partition(".")[2]) < decimals:
        whole, _, part = number.partition(".")
        number = f"{whole}.{part.ljust(decimals, '0')}"
    # Labels are kept in lower case, which would garble a symbol such as MB.
    unit = "".join(word for word in figure.label[:1] if unit_named(word) and (len(word) > 2 or not word.isascii()))
    words = "".join(f" {word}" if word.isascii() else word for word in (figure.scale_word, unit) if word)
    return f"{'-' * (value < 0)}{figure.currency}{number}{'%' * figure.percent}{words}"


def _in_terms_of(stated: Figure, equality: Equality) -> Iterator[Fraction]:
    """The values that the writer may have been after."""
    tree = equality.left.tree
    given = {figure.unit for figure in trees.figures(tree) if figure.unit}
    converts = stated.unit and any(unit != stated.unit and unit.measure == stated.unit.measure for unit in given)
    if converts or equality.mixes_units:
        reading = Reading(converted=True, fractions=True)
        yield evaluate(tree, reading).value / worth(stated, reading)
    if not equality.mixes_units and not trees.lone(tree):
        value = evaluate(tree, Reading(fractions=True)).value
        yield value / worth(stated, Reading())
        if not stated.percent and trees.sums(tree):
            yield evaluate(tree, Reading("markup", fractions=True)).value
        if stated.percent and any(figure.value == 100 and not figure.percent for figure in trees.figures(tree)):
            yield value
    elif not converts:
        yield evaluate(tree, Reading()).value / worth(stated, Reading())


def _distance(value: Fraction, target: Fraction) -> Fraction:
    return abs(value - target) / (abs(value) + abs(target) or 1)


def _pairs(equality: Equality) -> Iterator[tuple[Reading, Reading]]:
    """Both sides are read alike, except that only one may treat a percent sign as a mere label."""
    for reading, percent in product(equality.readings(), ("", "label")):
        if not percent:
            yield reading, reading
        elif reading.percent == "share" and any(figure.value == 100 for figure in equality.figures):
            yield reading, replace(reading, percent=percent)


def _head(tree: Tree) -> Tree | None:
    """The figure that a longer expression begins with."""
    head = tree
    while isinstance(head, Row) or (isinstance(head, Call) and head.function == "!"):
        if isinstance(head, Row) and head.operators[0] == TIGHT_SLASH and len(head.operands) == 2 and head is not tree:
            return head
        head = head.operands[0]
    is_plain = isinstance(head, Figure) or (isinstance(head, Call) and head.function == "-")
    return head if head is not tree and is_plain else None


def _agree(equality: Equality, stated: Tree, reading: Reading, other: Reading, *, loosely: bool = False) -> bool:
    figure = trees.lone(stated)
    if figure is None and not loosely:
        # A decimal that is new on the right is a part of the left, worked out and perhaps rounded.
        old = {each.value for each in trees.figures(equality.left.tree)}
        other = replace(other, slack=lambda each: Fraction(0) if each.value in old else _any_decimal(each))
    try:
        exact, written = evaluate(equality.left.tree, reading), evaluate(stated, other)
    except NoValue:
        return False
    gap = abs(exact.value - written.value) - exact.error
    if figure is None:
        is_estimate = loosely and equality.right.relation == "≈"
        return gap <= written.error + abs(written.value) * _ESTIMATE * is_estimate
    size = worth(figure, other)
    if other.comma and figure.by_comma:
        size *= figure.by_comma / figure.value  # its last digit counts as much more, or less, as all of it
    if len(figure.digits) >= _FLOAT_DIGITS and figure.place < 1:
        gap -= abs(exact.value) * _FLOAT_NOISE
    if gap <= figure.place * size / 2:
        return True
    is_cut = figure.place < 1 or any(operator in ("/", TIGHT_SLASH) for operator in trees.operators(equality.left.tree))
    if abs(exact.value - written.value) < figure.place * size and (loosely or (is_cut and figure.scale == 1)):
        return True  # digits were cut off, or a count was rounded up
    return _is_estimate(equality, figure, exact, gap / size, loosely)


def _is_estimate(equality: Equality, figure: Figure, exact: Amount, gap: Fraction, loosely: bool) -> bool:
    """Whether a figure with few significant digits is near enough."""
    significant = figure.digits.rstrip("0")
    is_rounded = gap <= figure.place * 10 ** (len(figure.digits) - len(significant)) / 2 and bool(significant)
    if equality.right.relation == "≈":
        return is_rounded or (loosely and len(significant) <= _ESTIMATE_DIGITS and gap <= figure.value * _ESTIMATE)
    is_measured = exact.value.denominator > 1 and figure.place >= 1
    return loosely and is_rounded and is_measured and len(significant) >= _ESTIMATE_DIGITS


def _any_decimal(figure: Figure) -> Fraction:
    is_decimal = figure.place < 1 or figure.scale > 1
    return figure.place * Fraction(99, 100) if is_decimal else Fraction(0)


def _uneven_decimal(figure: Figure) -> Fraction:
    """Before "≈", 1.4 may be √2. A rate such as 0.05 or 1.07 is still exact."""
    is_even = len(figure.digits) < 2 or figure.digits[-1] in "05" or _is_rate(figure)
    return _long_decimal(figure) if is_even else _any_decimal(figure) / 2


def _is_rate(figure: Figure) -> bool:
    return bool(re.fullmatch(r"1\.[01]\d", figure.written))


def _long_decimal(figure: Figure) -> Fraction:
    """Short and round decimals, such as 1.5 and 0.15, are taken as exact; 0.33, 12.47 and 1.2 million are not."""
    is_third = figure.digits in ("33", "66", "67", "17", "83") and figure.place < Fraction(1, 10)
    is_long = len(figure.digits) > 3 or (
        len(figure.digits) == 3 and figure.digits[-1] not in "05" and not _is_rate(figure)
    )
    if figure.scale > 1:
        return figure.place / 2 if figure.place < figure.scale else Fraction(0)
    if is_third:
        return figure.place
    return figure.place / 2 if figure.place < 1 and is_long and not figure.digits.endswith("00") else Fraction(0)
