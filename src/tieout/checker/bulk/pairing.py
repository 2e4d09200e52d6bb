"""Which row became which: by all its cells, or by those in the columns that the edit left alone."""

from collections import Counter
from collections.abc import Hashable, Sequence
from operator import itemgetter
from typing import NamedTuple

from tieout.checker.bulk.table import Table

_FEW = 8  # rows that may differ before it is worth asking which columns changed


class Pairing(NamedTuple):
    """Row `olds[n]` became row `news[n]`, in the new order. They agree in every column but the `changed`."""

    olds: list[int]
    news: list[int]
    changed: list[int]


def pair(old: Table, new: Table) -> Pairing:
    whole = Pairing(*_by_key(old.rows, new.rows), [])
    if min(len(old.rows), len(new.rows)) - len(whole.olds) <= _FEW:
        return whole
    differences = [(Counter(was) - Counter(now)).total() for was, now in zip(old.columns, new.columns, strict=True)]
    # A lost row shows in every column alike.
    changed = [at for at, count in enumerate(differences) if count > min(differences) + _FEW]
    if not changed:
        return whole
    key = itemgetter(*(at for at in range(old.width) if at not in changed))
    return Pairing(*_by_key(list(map(key, old.rows)), list(map(key, new.rows))), changed)


def _by_key(olds: Sequence[Hashable], news: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """Rows that share a key pair off in order, unless one of them came or went: that is for the full check to say."""
    places = dict(zip(olds, range(len(olds)), strict=True))
    found = list(map(places.get, news))
    paired = [at for at, place in enumerate(found) if place is not None]
    if len(places) == len(olds) and len(set(found) - {None}) == len(paired):
        return [place for place in found if place is not None], paired
    counts = Counter(news)
    stacks: dict[Hashable, list[int]] = {}
    for at in reversed(range(len(olds))):
        stacks.setdefault(olds[at], []).append(at)
    paired = [at for at in paired if len(stacks[news[at]]) == counts[news[at]]]
    return [stacks[news[at]].pop() for at in paired], paired
