"""The order that an edit put one parent's records in, learnt from the records themselves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.sequence import few, rising
from tieout.checker.tokens import is_word, quantity, tokens
from tieout.mender.habits import Pair

_MOST_VALUES = 40  # of a record, that may have decided its place
_MOST_CHARACTERS = 200
_TELLING = 7  # records in order; fewer are in the order of some field by chance

Name = tuple[str, int]  # a field, and which of the record's values in that field
Feature = tuple[Name, Hashable]
Key = tuple[Feature, bool]  # True is for descending


def values_of(record: Item) -> Iterator[tuple[Name, str]]:
    """Its first values, each under a name that is the same in every record."""
    seen: Counter[str] = Counter()
    for leaf in record.part.leaves[record.first : record.first + min(record.size, _MOST_VALUES)]:
        seen[leaf.field] += 1
        yield (leaf.field, seen[leaf.field]), leaf.text[:_MOST_CHARACTERS]
    yield ("", 0), record.node.key or record.name


def _ranks(record: Item) -> dict[Feature, Any]:
    """What a record may have been sorted by."""
    found: dict[Feature, Any] = {}
    for name, text in values_of(record):
        amounts = [value.value for token in tokens(text) if (value := quantity(token))]
        words = [token.casefold() for token in tokens(text) if is_word(token)]
        found |= {(name, at): amount for at, amount in enumerate(amounts[:3])}
        if len(amounts) < len(words):
            found |= {(name, "folded"): text.casefold(), (name, "text"): text, (name, "last word"): words[-1]}
    return found


def _old_place(old: Item) -> tuple[str, int]:
    return old.part.name, old.first


class Order:
    """A chain of sort keys, with ties left in their old order."""

    def __init__(self, pairs: Sequence[Pair], request: Request, *, is_sorted: bool) -> None:
        pairs = sorted(pairs, key=lambda pair: pair[1].first)
        self.olds, self.news = [old for old, _ in pairs], [new for _, new in pairs]
        self._ranks = list(map(_ranks, self.olds)) if is_sorted else []
        self._request = request
        self._keys: list[list[Key]] = []  # at each level, the keys that fit equally well
        ties = list(range(len(pairs) - 1))  # each stands for a record and the next
        while self._ranks and (keys := self._best_keys(ties)):
            self._keys.append(keys)
            ties = [at for at in ties if self._step(keys[0][0], at) is None]
        places = list(map(_old_place, self.olds))
        if self._keys:
            is_telling = len(places) - len(ties) >= _TELLING or self._is_asked(self._keys[0][0][0])
            self._is_explained = is_telling and few(sum(places[at] > places[at + 1] for at in ties), len(places))
        else:
            strays = len(places) - len(rising(places))
            self._is_explained = few(strays, len(places)) and (not is_sorted or len(places) >= _TELLING)

    def _is_asked(self, feature: Feature) -> bool:
        return self._request.names(feature[0][0])

    def _step(self, feature: Feature, at: int) -> bool | None:
        """Whether the feature falls from one record to the next. None if it does not tell them apart."""
        a, b = self._ranks[at].get(feature), self._ranks[at + 1].get(feature)
        return None if a is None or b is None or a == b else bool(a > b)

    def _best_keys(self, ties: Sequence[int]) -> list[Key]:
        """The features that order the most of the neighbours still tied, and disorder none. Asked ones win."""
        is_as_before = all(_old_place(self.olds[at]) < _old_place(self.olds[at + 1]) for at in ties)
        scores: dict[Key, tuple[bool, int]] = {}
        for feature in self._ranks[len(self._ranks) // 2]:
            steps = {*(self._step(feature, at) for at in ties[:50])} - {None}
            is_asked = len(steps) < 2 and self._is_asked(feature)
            if len(steps) < 2 and (is_asked or not is_as_before):
                counts = Counter(step for at in ties if (step := self._step(feature, at)) is not None)
                if len(counts) == 1:
                    scores[feature, next(iter(counts))] = is_asked, counts.total()
        best = max(scores.values(), default=None)
        return [key for key, score in scores.items() if score == best]

    def position(self, old: Item) -> tuple[int, bool]:
        """How many of the records go before it, and whether every reading of the order agrees on that."""
        own = _ranks(old) if self._keys else {}
        rest = [keys[0] for keys in self._keys[1:]]
        chains = [[key, *rest] for key in self._keys[0][:12]] if self._keys else [[]]
        found = Counter(self._cut(old, own, chain) for chain in chains)
        at, votes = found.most_common(1)[0]
        return at, self._is_explained and 2 * votes > len(chains)

    def arranged(self, olds: Sequence[Item]) -> list[Item]:
        """Records that go in one place, in their order there."""
        found = list(olds)
        for feature, descending in (keys[0] for keys in reversed(self._keys)):
            ranks: dict[Item, Any] = {old: _ranks(old).get(feature) for old in found}
            if None not in ranks.values():
                found.sort(key=ranks.__getitem__, reverse=descending)
        return found

    def _cut(self, old: Item, own: dict[Feature, Any], chain: Sequence[Key]) -> int:
        """The cut that the fewest records are on the wrong side of."""
        scores = [0, *accumulate(1 if self._goes_before(at, old, own, chain) else -1 for at in range(len(self.olds)))]
        return scores.index(max(scores))

    def _goes_before(self, at: int, old: Item, own: dict[Feature, Any], chain: Sequence[Key]) -> bool:
        for feature, descending in chain:
            theirs, mine = self._ranks[at].get(feature), own.get(feature)
            if theirs is not None and mine is not None and theirs != mine:
                return bool(theirs < mine) != descending
        return _old_place(self.olds[at]) < _old_place(old)
