"""The statistics that the studies use. Intervals are at 95%, and whatever is drawn at random is seeded."""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import permutations
from statistics import NormalDist, fmean
from typing import NamedTuple, TypeVar

T = TypeVar("T")

SIGNIFICANT = 0.05
RESAMPLES = 10_000
_Z = NormalDist().inv_cdf(1 - SIGNIFICANT / 2)
_ROUNDING = 1e-9  # a resampled figure that equals the observed one but for this much counts as reaching it


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def overlaps(self, other: Interval) -> bool:
        return self.low <= other.high and other.low <= self.high

    def widened(self, other: Interval) -> Interval:
        """The same value, with bounds that take in the other's."""
        return Interval(self.value, min(self.low, other.low), max(self.high, other.high))


class Difference(NamedTuple):
    interval: Interval
    p: float  # two-sided


def wilson(hits: int, total: int) -> Interval:
    """A share, from 0 to 1. `total` must be above 0."""
    share, spread = hits / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Interval(share, centre - half if hits else 0.0, centre + half if hits < total else 1.0)


def bootstrap(
    items: Sequence[T], statistic: Callable[[Sequence[T]], float | None], *, resamples: int = RESAMPLES, seed: int = 0
) -> Interval | None:
    """The percentile interval of `statistic`, such as `statistics.fmean`, over items that are independent.

    A resample on which the statistic is undefined (None) is left out. The result is None where it is undefined on the
    items themselves, or where there are fewer than two: one item has no spread, which must not pass for certainty.
    """
    if len(items) < 2 or (value := statistic(items)) is None:
        return None
    figures = _resampled(items, statistic, resamples, seed)
    return _between_percentiles(value, figures) if figures else None


def paired_bootstrap(
    before: Sequence[float], after: Sequence[float], *, resamples: int = RESAMPLES, seed: int = 0
) -> Difference | None:
    """The mean of `after` less `before`, pair by pair. None with fewer than two pairs."""
    gains = [second - first for first, second in zip(before, after, strict=True)]
    if len(gains) < 2:
        return None
    value, means = fmean(gains), _resampled(gains, fmean, resamples, seed)
    p = _share_reaching(abs(value), [abs(mean - value) for mean in means])
    # Resampling three pairs that all gained finds no doubt at all, though a coin would do the same one time in four.
    by_chance = 2.0 ** (1 - sum(gain != 0 for gain in gains))
    return Difference(_between_percentiles(value, means), min(1.0, max(p, by_chance)))


def holm(ps: Sequence[float]) -> list[float]:
    """The p-values of a family of tests, in the same order, corrected for there being several."""
    corrected, highest = list(ps), 0.0
    for done, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[index] = highest = max(highest, min(1.0, (len(ps) - done) * ps[index]))
    return corrected


def ordinal_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's α. A unit holds the ranks that its raters gave, less those who gave none.

    None where no two ratings of one unit exist, or all are the same: then agreement cannot be told from habit.
    """
    together: defaultdict[tuple[int, int], float] = defaultdict(float)
    totals: Counter[int] = Counter()
    for ranks, times in Counter(tuple(unit) for unit in units if len(unit) > 1).items():
        totals.update(ranks * times)
        for pair in permutations(ranks, 2):
            together[pair[0], pair[1]] += times / (len(ranks) - 1)
    # The ordinal distance between two ranks is the gap between their middles when all ratings stand in a line.
    middle = {rank: sum(totals[lower] for lower in totals if lower < rank) + totals[rank] / 2 for rank in totals}
    observed = sum(weight * (middle[one] - middle[other]) ** 2 for (one, other), weight in together.items())
    expected = sum(totals[a] * totals[b] * (middle[a] - middle[b]) ** 2 for a in totals for b in totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def cramers_v(xs: Sequence[Hashable], ys: Sequence[Hashable]) -> float | None:
    """How closely two labellings of the same items go together, from 0 to 1. None where either has just one label."""
    rows, columns = Counter(xs), Counter(ys)
    freedom = min(len(rows), len(columns)) - 1
    if freedom < 1:
        return None
    cells = Counter(zip(xs, ys, strict=True))
    mean_square = sum(count**2 / (rows[x] * columns[y]) for (x, y), count in cells.items()) - 1  # χ² ÷ n
    return math.sqrt(max(0.0, mean_square) / freedom)


def association_p(
    xs: Sequence[Hashable], ys: Sequence[Hashable], within: Sequence[Hashable], *, shuffles: int = 2000, seed: int = 0
) -> float | None:
    """How often chance reaches the items' Cramér's V, when `ys` are shuffled only among items of one `within`.

    So what merely differs from one user to the next does not pass for an association.
    """
    observed = cramers_v(xs, ys)
    if observed is None:
        return None
    groups: defaultdict[Hashable, list[tuple[Hashable, Hashable]]] = defaultdict(list)
    for x, y, group in zip(xs, ys, within, strict=True):
        groups[group].append((x, y))
    fixed = [x for pairs in groups.values() for x, _ in pairs]
    pools = [[y for _, y in pairs] for pairs in groups.values()]
    chance = random.Random(seed)
    shuffled = ([y for pool in pools for y in chance.sample(pool, len(pool))] for _ in range(shuffles))
    return _share_reaching(observed, [cramers_v(fixed, each) or 0.0 for each in shuffled])


def _resampled(
    items: Sequence[T], statistic: Callable[[Sequence[T]], float | None], resamples: int, seed: int
) -> list[float]:
    chance = random.Random(seed)
    figures = (statistic(chance.choices(items, k=len(items))) for _ in range(resamples))
    return sorted(figure for figure in figures if figure is not None)


def _between_percentiles(value: float, ordered: Sequence[float]) -> Interval:
    tail = round((len(ordered) - 1) * SIGNIFICANT / 2)
    return Interval(value, ordered[tail], ordered[-1 - tail])


def _share_reaching(observed: float, by_chance: Sequence[float]) -> float:
    """The observed figure counts as one of the draws, so that p is never 0."""
    return (1 + sum(figure >= observed - _ROUNDING for figure in by_chance)) / (1 + len(by_chance))
