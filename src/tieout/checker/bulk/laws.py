"""How a column changed, as groups of cells that a few witnesses can answer for.

Cells that went from the same text to the same text are a group, and any one of them is a witness. Numbers that were
scaled or shifted are a group for each way of writing them, and the witnesses are the corners of their convex hull: the
points that a line predicts, to within rounding, form a convex band, so a line that holds at the corners holds for all.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout.checker.bulk.figures import Figures, figures_of
from tieout.checker.fitting import Line, Point, fit, usual_places
from tieout.checker.sequence import few, grouped

_WITNESSES = 4  # enough for a change to count as a pattern
_PER_EXCEPTION = 8  # so many more for each cell that a pattern missed, or it would not stand out as a fault
_SAMPLE = 2000


class Group(NamedTuple):
    members: list[int]
    witnesses: list[int]
    numeric: bool = False  # its witnesses answer for arithmetic, and for nothing else


class Law(NamedTuple):
    """Every cell that changed is in a group or among the exceptions."""

    groups: list[Group]
    exceptions: list[int]
    fixed: set[str]  # numbers that the arithmetic leaves as they are, such as 0.00


def law_of(olds: Sequence[str], news: Sequence[str], stated: Sequence[float]) -> Law:
    """`stated` are the numbers in the request."""
    was, now = figures_of(olds), figures_of(news)
    return (was and now and _arithmetic(olds, news, was, now, stated)) or _mapping(olds, news)


def _arithmetic(
    olds: Sequence[str], news: Sequence[str], was: Figures, now: Figures, stated: Sequence[float]
) -> Law | None:
    before, after = was.values(), now.values()
    forms = grouped(range(len(olds)), list(zip(was.forms, now.forms, strict=True)).__getitem__)
    numeric = {form: cells for form, cells in forms.items() if was.units[form[0]] and now.units[form[1]]}
    sample = [at for at in range(0, len(olds), 1 + len(olds) // _SAMPLE) if (was.forms[at], now.forms[at]) in numeric]
    usual = usual_places([now.places(now.forms[at]) for at in sample])
    line = fit([Point(before[at], after[at], max(usual, now.places(now.forms[at]))) for at in sample], stated)
    if not line or line == Line():
        return None
    law = Law([], [at for form in forms.keys() - numeric.keys() for at in forms[form] if olds[at] != news[at]], set())
    for (_, form), cells in numeric.items():
        places, members = max(usual, now.places(form)), []
        for at in cells:
            if not line.holds(Point(before[at], after[at], places)):
                law.exceptions.append(at)
            elif olds[at] == news[at]:
                law.fixed.add(olds[at])
            else:
                members.append(at)
        if members:
            points = {(was.digits[at], now.digits[at]): at for at in members}
            law.groups.append(Group(members, [points[corner] for corner in hull(points)], numeric=True))
    return law if few(len(law.exceptions), len(olds)) else None


def hull(points: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The corners of the smallest convex shape around distinct points."""
    ordered = sorted(points)
    corners: list[tuple[int, int]] = []
    for sweep in (ordered, ordered[::-1]):
        chain: list[tuple[int, int]] = []
        for x, y in sweep:
            while len(chain) > 1:
                (x1, y1), (x2, y2) = chain[-2:]
                if (x2 - x1) * (y - y1) > (y2 - y1) * (x - x1):
                    break
                chain.pop()
            chain.append((x, y))
        corners += chain
    return list(dict.fromkeys(corners))


def _mapping(olds: Sequence[str], news: Sequence[str]) -> Law:
    usual = {old: new for (old, new), _ in reversed(Counter(zip(olds, news, strict=True)).most_common())}
    exceptions = [at for at, (old, new) in enumerate(zip(olds, news, strict=True)) if usual[old] != new]
    missed = Counter(olds[at] for at in exceptions)
    obeying = (at for at, (old, new) in enumerate(zip(olds, news, strict=True)) if usual[old] == new != old)
    law = Law([], exceptions, set())
    for old, members in grouped(obeying, olds.__getitem__).items():
        if len(members) == 1:
            law.exceptions.extend(members)
        else:
            law.groups.append(Group(members, members[: _WITNESSES + _PER_EXCEPTION * missed[old]]))
    return law
