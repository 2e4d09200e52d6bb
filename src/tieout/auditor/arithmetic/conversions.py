"""Whether the two sides of an equality differ because they are in different units."""

from fractions import Fraction
from itertools import combinations

from tieout.auditor.arithmetic import labels, trees, units
from tieout.auditor.arithmetic.agreement import Equality
from tieout.auditor.arithmetic.spelling import IS
from tieout.auditor.arithmetic.trees import Figure
from tieout.auditor.arithmetic.values import NoValue, Reading, evaluate

_ROUNDED_FACTOR = Fraction(7, 100)  # how far a factor such as 1.6 km to the mile, or 250 ml to the cup, is off
_SCALED_DOWN = 900  # a result this many times too small may be in a larger unit than any known here
_SLIPPED_CONVERSION = 10  # further out than this, "2 cm = 5 km" is a map's scale


def is_conversion(equality: Equality, left: Figure, right: Figure) -> bool:
    if not (left.unit and right.unit) or left.unit.measure != right.unit.measure:
        return False
    if left.unit == right.unit and left.written and right.written:
        return False
    is_plain = len(left.label) <= 1 and not right.per and equality.right.relation != IS and left.value != 1
    ratio = _ratio(equality, Reading(converted=True))
    return is_plain and 0 < ratio <= _SLIPPED_CONVERSION


def may_convert(equality: Equality) -> bool:
    if _ratio(equality, Reading()) in {figure.scale for figure in equality.figures} - {1}:
        return True  # 3 + 4 = 7 million
    if len({figure.currency for figure in equality.figures} - {""}) > 1:
        return True
    used = {unit for figure in equality.figures for unit in (figure.unit, figure.per) if unit}
    converted = _ratio(equality, Reading(converted=True))
    if any(_has_rounded_factor(*pair) for pair in combinations(used, 2)) and 0 < converted <= 1 + _ROUNDED_FACTOR:
        return True
    if equality.mixes_units:
        has_unit = any(figure.unit for figure in trees.figures(equality.right.tree))
        return not has_unit or any(unit.system == units.LOOSE for unit in used)
    return _counts_something_else(equality)


def _counts_something_else(equality: Equality) -> bool:
    """Whether the result has a label that the left lacks, and differs from it as a change of unit would."""
    given, stated = trees.figures(equality.left.tree), trees.figures(equality.right.tree)
    if not labels.counted(stated) or labels.counted(stated) & labels.counted(given):
        return False
    target, bare = stated[-1].unit, _ratio(equality, Reading())
    if bare > _SCALED_DOWN and (not target or target.system == units.LOOSE) and stated[-1].value < _SCALED_DOWN:
        return True  # 1920 × 1080 = 2 megapixels
    sources = {figure.unit for figure in given if figure.unit}
    if target and any(_converts_loosely(source, target) for source in sources):
        return True
    if labels.counted(given) and not (target and all(figure.unit for figure in given if figure.label)):
        return bare > 1 and bare.denominator == 1  # 4 × 6 cans = 2 cases
    if not target or sources:
        return False
    return _converts_silently(equality, target)


def _has_rounded_factor(one: units.Unit, other: units.Unit) -> bool:
    systems = {one.system, other.system}
    return systems == {"metric", "imperial"} or (one.measure == other.measure and units.LOOSE in systems)


def _converts_loosely(source: units.Unit, target: units.Unit) -> bool:
    is_akin = source.measure == target.measure or {source.measure, target.measure} == {"mass", "volume"}
    return is_akin and (units.LOOSE in (source.system, target.system) or source.measure != target.measure)


def _converts_silently(equality: Equality, target: units.Unit) -> bool:
    """As in "3 × 20 = 1 hour", where the left is in a unit that it does not name."""
    left, right = (evaluate(side.tree, Reading()).value for side in (equality.left, equality.right))
    akin = (unit for unit in units.UNITS.values() if unit.measure == target.measure)
    sizes = (unit.size for unit in akin if unit != target and unit.system in (target.system, units.LOOSE))
    place = trees.figures(equality.right.tree)[-1].place
    return any(abs(left * size / target.size - right) <= min(place / 2, abs(right) * _ROUNDED_FACTOR) for size in sizes)


def _ratio(equality: Equality, reading: Reading) -> Fraction:
    """The larger side over the smaller, or 0 if there is no such thing."""
    try:
        small, large = sorted(abs(evaluate(side.tree, reading).value) for side in (equality.left, equality.right))
    except NoValue:
        return Fraction(0)
    return large / small if small else Fraction(0)
