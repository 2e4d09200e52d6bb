"""Fit "new = old × factor + offset, rounded" to pairs of numbers, some of which are wrong."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tieout.checker.tokens import plain

_SAMPLE = 400
_STEPS = (1000, 500, 100, 50, 25, 10, 5, 1, 0.5, 0.25, 0.1, 0.05)


class Point(NamedTuple):
    old: float
    new: float
    places: int  # the decimals that the new value was rounded to


@dataclass(frozen=True)
class Line:
    factor: float = 1.0
    offset: float = 0.0
    step: float = 0.0  # rounded to a multiple of this, where that is coarser than the decimals written
    lean: float = 0.0  # 0.5 rounds up, -0.5 down
    stated: bool = False  # its figures are in the request

    def exact(self, old: float) -> float:
        return old * self.factor + self.offset

    def predict(self, old: float, places: int) -> float:
        unit = self.step or 10.0**-places
        value = self.exact(old) / unit
        if self.lean:
            return unit * (math.ceil(value - 1e-9) if self.lean > 0 else math.floor(value + 1e-9))
        return unit * math.copysign(math.floor(abs(value) + 0.5 + 1e-9), value)

    def holds(self, point: Point) -> bool:
        unit = self.step or 10.0**-point.places
        slack = unit * (0.5 + 1e-6) + abs(point.new) * 1e-13
        return abs(point.new - self.exact(point.old) - self.lean * unit) <= slack

    def __str__(self) -> str:
        words = []
        if self.factor != 1:
            inverse = 1 / self.factor
            divides = len(f"{inverse:.9g}") < len(f"{self.factor:.9g}")
            words.append(f"÷ {inverse:.9g}" if divides else f"× {self.factor:.9g}")
        if self.offset:
            words.append(f"{'+' if self.offset > 0 else '−'} {abs(self.offset):.9g}")
        if self.step:
            words.append(f"{'up ' if self.lean > 0 else 'down ' if self.lean else ''}to the nearest {plain(self.step)}")
        return " ".join(words)


def stated_lines(numbers: Sequence[float]) -> Iterator[Line]:
    """What a request's numbers could mean as arithmetic."""
    figures = [number for number in numbers if number][:12]
    for number in figures:
        factors = [number, 1 / number, 1 + number / 100, 1 - number / 100, number / 100, 1 / (1 + number / 100)]
        factors += [number * scale for scale in (100, 1000, 0.001) if number % 1]
        factors += [number / other for other in figures if other != number]
        yield from (Line(factor, stated=True) for factor in factors if factor not in (0, 1))
        yield from (Line(1, sign * number, stated=True) for sign in (1, -1))


def fit(points: Sequence[Point], numbers: Sequence[float] = (), rounds: bool = False) -> Line | None:
    """The simplest line that most points obey. `numbers` are those in the request, which `rounds` if it says so."""
    sample = list(dict.fromkeys(points[:: max(1, len(points) // _SAMPLE)]))
    if not sample:
        return None
    best: Line | None = None
    most = 0.0
    for handicap, step, lean in _roundings(sample, numbers if rounds else ()):
        plain_lines = [Line(), *stated_lines(numbers)]
        candidates = [(0.0, Line(line.factor, line.offset, step, lean, line.stated)) for line in plain_lines]
        if not lean and (not step or step in _STEPS):
            candidates += _from_data(sample, step)
        for cost, line in candidates:
            score = sum(map(line.holds, sample)) - cost - handicap
            if score > most:
                best, most = line, score
        if most >= len(sample) - 1.5:
            break
    return best


def _roundings(points: Sequence[Point], numbers: Sequence[float]) -> Iterator[tuple[float, float, float]]:
    """Ways of rounding, each with how many more points it must explain to be preferred."""
    yield 0, 0, 0
    if len(points) < 4:
        return
    for step in sorted({*_STEPS, *(number for number in numbers[:12] if number > 1)}, reverse=True):
        fits = sum(abs(point.new / step - round(point.new / step)) < 1e-9 for point in points)
        if fits >= len(points) - max(1, len(points) // 10) and step > 10.0 ** -max(point.places for point in points):
            yield from ((1.2, step, 0), (1.4, step, 0.5), (1.4, step, -0.5))
            break
    yield from ((2.2, 0, 0.5), (2.2, 0, -0.5))


def _from_data(points: Sequence[Point], step: float) -> Iterator[tuple[float, Line]]:
    """Lines that the points suggest. Each free figure costs more than a point, so that it cannot absorb a fault."""
    halves = [(step or 10.0**-point.places) / 2 for point in points]
    ratios = [sorted(((p.new - h) / p.old, (p.new + h) / p.old)) for p, h in zip(points, halves, strict=True) if p.old]
    shifts = [[p.new - p.old - h, p.new - p.old + h] for p, h in zip(points, halves, strict=True)]
    for factor in _simplest(ratios):
        if factor:
            yield 1.1 + _digits(factor) / 50, Line(factor, 0, step)
    for offset in _simplest(shifts):
        yield 1.1 + _digits(offset) / 50, Line(1, offset, step)
    ordered = sorted(points)
    for low, high in {(0, -1), (1, -2), (0, -2), (1, -1)} if len(ordered) >= 5 else ():
        first, last = ordered[low], ordered[high]
        if last.old != first.old:
            slope = (last.new - first.new) / (last.old - first.old)
            for factor in dict.fromkeys((float(f"{slope:.2g}"), round(slope * 9) / 9, slope)):
                rests = [
                    [p.new - p.old * factor - h, p.new - p.old * factor + h]
                    for p, h in zip(points, halves, strict=True)
                ]
                if factor:
                    yield from ((3.3, Line(factor, offset, step)) for offset in _simplest(rests))


def _digits(number: float) -> int:
    return min(len(f"{value:.9g}".replace(".", "").strip("-0")) for value in (number, 1 / number if number else 0))


def _simplest(intervals: Sequence[Sequence[float]]) -> list[float]:
    """Short decimals that lie in the most intervals."""
    events = sorted(
        event for low, high in intervals for event in ((low - abs(low) * 1e-12, -1), (high + abs(high) * 1e-12, 1))
    )
    depth, deepest, low, high = 0, 0, 0.0, 0.0
    for at, (position, change) in enumerate(events):
        depth -= change
        if depth > deepest:
            deepest, low, high = depth, position, events[at + 1][0]
    if not deepest:
        return []
    middle = (low + high) / 2
    rounded = [float(f"{middle:.{digits}g}") for digits in range(1, 13)]
    inverses = [1 / float(f"{1 / middle:.{digits}g}") for digits in range(1, 7)] if abs(middle) > 1e-12 else []
    inside = sorted((value for value in (*rounded, *inverses) if low <= value <= high), key=_digits)
    return list(dict.fromkeys([*inside[:1], *rounded[:3]]))


def usual_places(places: Sequence[int]) -> int:
    """The decimals that a field is rounded to, though trailing zeros may have been dropped."""
    counts = Counter(places)
    return max((count for count in counts if counts[count] * 2 >= len(places)), default=0)
