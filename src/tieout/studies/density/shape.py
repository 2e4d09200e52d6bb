"""Name the shape of a curve of accuracy against the number of rules.

IFScale (arXiv 2507.11538) names three shapes and gives no rule for telling them apart. It says that threshold models
hold up through 150 of its 500 rules, so that is where this rule looks: three tenths of the way along, a straight line
has made three tenths of its fall. Under half of that is a threshold, and over twice that is exponential.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Literal

Shape = Literal["threshold", "linear", "exponential", "flat"]

FEWEST_COUNTS = 4
_EARLY = 0.3  # of the way from the fewest rules to the most
_FACTOR = 2
_LEAST_FALL = 0.05  # of accuracy; a curve that loses less has no shape to name


def shape_of(curve: Mapping[int, float]) -> Shape | None:
    """`curve` is accuracy, from 0 to 1, by the number of rules. None if it has too few points."""
    if len(curve) < FEWEST_COUNTS:
        return None
    share = early_share(curve)
    if share is None:
        return "flat"
    return "threshold" if share < _EARLY / _FACTOR else "exponential" if share > _EARLY * _FACTOR else "linear"


def early_share(curve: Mapping[int, float]) -> float | None:
    """How much of its whole fall the curve has made early on. None if it hardly falls."""
    counts = sorted(curve)
    smooth = _never_rising([curve[count] for count in counts])
    fall = smooth[0] - smooth[-1]
    if fall < _LEAST_FALL:
        return None
    mark = counts[0] + _EARLY * (counts[-1] - counts[0])
    (left, upper), (right, lower) = next(
        pair for pair in pairwise(zip(counts, smooth, strict=True)) if pair[1][0] >= mark
    )
    return (smooth[0] - upper + (upper - lower) * (mark - left) / (right - left)) / fall


def _never_rising(values: Sequence[float]) -> list[float]:
    """The nearest sequence that never rises (isotonic regression), so that one noisy point does not decide."""
    pools: list[list[float]] = []
    for value in values:
        pools.append([value])
        while len(pools) > 1 and fmean(pools[-2]) < fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [fmean(pool) for pool in pools for _ in pool]
