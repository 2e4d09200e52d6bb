"""Where a record belongs after the edit: under which parent, in which file, and between which neighbours."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from tieout.checker.items import Item
from tieout.checker.sequence import few, grouped, rising
from tieout.checker.tokens import is_word, quantity, tokens
from tieout.mender.habits import Habits, Pair, class_of
from tieout.mender.layout import Slot, sibling

_MOST_VALUES = 40  # of a record, that may have decided its place
_MOST_HOSTS = 3
_CLASSIFIED = 4  # records that must show a sort order before it is believed

Feature = tuple[Hashable, ...]


class Placer:
    def __init__(self, habits: Habits) -> None:
        self.habits = habits
        self._ranks: dict[Item, dict[Feature, Any]] = {}
        self._orders: dict[Hashable, _Order] = {}
        self._votes: dict[Hashable, dict[Feature, Counter[Item | None]]] = {}
        self._hosts: dict[Hashable, dict[Item | None, list[Pair]]] = {}
        kinds = {claim.kind for claim in habits.draft.account.claims}
        self.is_sorted = not kinds.isdisjoint(("sorted", "reordered"))
        self.is_dealt = not kinds.isdisjoint(("split", "regrouped", "converted"))

    def slots(self, first: Item, last: Item) -> Iterator[Slot]:
        """Places for a run of old siblings, the likeliest first."""
        beside = list(self._beside_neighbours(first, last))
        peers = self.habits.peers(first)
        in_place = first.parent and first.parent.mate and first.parent.listed and not self._is_sorted_within(first)
        among = self._among_peers(first) if peers and not in_place and (self.is_sorted or self.is_dealt) else []
        is_listed = first.listed or self.is_sorted or not beside
        yield from dict.fromkeys([*among, *beside] if is_listed else [*beside, *among])

    def parts(self, olds: Sequence[Item]) -> bool:
        """Whether records that were neighbours now belong in different places."""
        if len(olds) < 2 or not (self.is_sorted or self.is_dealt) or not all(old.listed for old in olds):
            return False
        return len({next(self.slots(old, old), None) for old in olds}) > 1

    def _is_sorted_within(self, old: Item) -> bool:
        places = [item.mate.first for item in (old.parent.children if old.parent else ()) if item.mate]
        return not few(len(places) - len(rising(places)), len(places))

    def _beside_neighbours(self, first: Item, last: Item) -> Iterator[Slot]:
        """Next to what its old neighbours became, the nearer one first."""
        found = []
        for item, step in ((first, -1), (last, 1)):
            near, distance = sibling(item, step), 0
            while near and (near not in self.habits.mates or near in self.habits.moving):
                near, distance = sibling(near, step), distance + 1
            if near:
                mate = self.habits.mates[near]
                other = self._sibling(mate, -step)
                slot = Slot(mate, other) if step < 0 else Slot(other, mate)
                # A comment goes with what it stands above, and a paragraph with what stands above it.
                found.append(((step < 0) == (first.kind == "comment" and _starts_line(first)), distance, slot))
        return (slot for *_, slot in sorted(found, key=lambda entry: entry[:2]))

    def _sibling(self, new: Item, step: int) -> Item | None:
        near = sibling(new, step)
        while near in self.habits.moving and near:
            near = sibling(near, step)
        return near

    def _among_peers(self, old: Item) -> list[Slot]:
        key = class_of(old)
        if key not in self._hosts:
            self._hosts[key] = grouped(self.habits.peers(old), lambda pair: pair[1].parent)
        found = []
        for host in self._likely_hosts(old, self._hosts[key])[:_MOST_HOSTS]:
            if (key, host) not in self._orders:
                self._orders[key, host] = _Order(self._hosts[key][host], self.is_sorted)
            order = self._orders[key, host]
            at = order.position(old)
            above, below = (order.news[i] if 0 <= i < len(order.news) else None for i in (at - 1, at))
            options = [Slot(above, self._sibling(above, 1))] if above else []
            options += [Slot(self._sibling(below, -1), below)] if below else []
            # What lies between two records of its kind belongs to one of them, or ends a group.
            is_nearer_below = below and _distance(old, order.olds[at]) < _distance(old, order.olds[at - 1])
            found += options[::-1] if is_nearer_below else options
        return found

    def _likely_hosts(self, old: Item, hosts: dict[Item | None, list[Pair]]) -> list[Item | None]:
        """The parents that took records which share a value with it, or else those that took its neighbours."""
        if len(hosts) == 1:
            return list(hosts)
        key = class_of(old)
        if key not in self._votes:
            self._votes[key] = _deciding(hosts)
        votes = self._votes[key]
        scores: Counter[Item | None] = Counter()
        for feature in _features(old):
            scores.update(votes.get(feature, ()))
        nearest = {host: min(_distance(old, pair[0]) for pair in pairs) for host, pairs in hosts.items()}
        return sorted(hosts, key=lambda host: (-scores[host], nearest[host]))


def _starts_line(item: Item) -> bool:
    text = item.part.document.text
    return not text[text.rfind("\n", 0, item.node.start) + 1 : item.node.start].strip()


def _distance(old: Item, other: Item) -> tuple[bool, bool, int]:
    apart = max(old.first - other.first - other.size, other.first - old.first - old.size)
    return old.part.name != other.part.name, old.parent is not other.parent, apart


def _values(record: Item) -> Iterator[tuple[Hashable, str]]:
    """Its first values, each under a name that is the same in every record."""
    seen: Counter[str] = Counter()
    for leaf in record.part.leaves[record.first : record.first + min(record.size, _MOST_VALUES)]:
        seen[leaf.field] += 1
        yield (leaf.field, seen[leaf.field]), leaf.text
    yield "key", record.node.key or record.name


def _features(record: Item) -> set[Feature]:
    """What a record may have been filed by: a value, or one of its first pieces, such as the year of a date."""
    found: set[Feature] = set()
    for name, text in _values(record):
        pieces = "".join(char if char.isalnum() else " " for char in text[:80]).split()[:3]
        found |= {(name, text), (name, "initial", text[:1]), *((name, at, piece) for at, piece in enumerate(pieces))}
    return found


def _deciding(hosts: dict[Item | None, list[Pair]]) -> dict[Feature, Counter[Item | None]]:
    """For the fields whose every value went to one parent, how many records with each value went there."""
    votes: dict[Feature, Counter[Item | None]] = {}
    for host, pairs in hosts.items():
        for old, _ in pairs:
            for feature in _features(old):
                votes.setdefault(feature, Counter())[host] += 1
    mixed = {feature[:-1] for feature, counts in votes.items() if len(counts) > 1}
    return {feature: counts for feature, counts in votes.items() if feature[:-1] not in mixed}


def _ranks(record: Item) -> dict[Feature, Any]:
    """What a record may have been sorted by."""
    found: dict[Feature, Any] = {}
    for name, text in _values(record):
        amounts = [value.value for token in tokens(text[:200]) if (value := quantity(token))]
        found |= {(name, "amount", at): amount for at, amount in enumerate(amounts[:3])}
        words = [token.casefold() for token in tokens(text[:200]) if is_word(token)]
        found |= {(name, "folded"): text.casefold(), (name, "text"): text, (name, "last word"): words[-1:]}
    return found


class _Order:
    """The order of one parent's records, as a chain of sort keys that ends in their old order."""

    def __init__(self, pairs: Sequence[Pair], is_sorted: bool) -> None:
        pairs = sorted(pairs, key=lambda pair: pair[1].first)
        self.olds, self.news = [old for old, _ in pairs], [new for _, new in pairs]
        self._keys: list[tuple[Feature, bool]] = []
        self._ranks: list[dict[Feature, Any]] = []
        ties = [(at, at + 1) for at in range(len(pairs) - 1)]
        if is_sorted and len(pairs) >= _CLASSIFIED and not self._is_as_before(ties):
            self._ranks = list(map(_ranks, self.olds))
            while not self._is_as_before(ties) and (key := self._best_key(ties)):
                self._keys.append(key)
                ties = [(a, b) for a, b in ties if self._ranks[a].get(key[0]) == self._ranks[b].get(key[0])]

    def _is_as_before(self, ties: Sequence[tuple[int, int]]) -> bool:
        return all(_old_place(self.olds[a]) <= _old_place(self.olds[b]) for a, b in ties)

    def _best_key(self, ties: Sequence[tuple[int, int]]) -> tuple[Feature, bool] | None:
        """The feature that orders the most of the neighbours still tied, and disorders none. True is for descending."""
        best, most = None, 0
        for feature in self._ranks[len(self._ranks) // 2]:
            pairs = [(self._ranks[a].get(feature), self._ranks[b].get(feature)) for a, b in ties]
            steps = Counter(a > b for a, b in pairs if a is not None and b is not None and a != b)
            if len(steps) == 1 and steps.total() > most:
                best, most = (feature, next(iter(steps))), steps.total()
        return best

    def position(self, old: Item) -> int:
        """How many of the records go before it."""
        own = _ranks(old) if self._keys else {}
        before = [self._goes_before(at, own, old) for at in range(len(self.olds))]
        # The cut that the fewest records are on the wrong side of.
        best, score, top = 0, 0, 0
        for at, is_before in enumerate(before, 1):
            score += 1 if is_before else -1
            if score > top:
                best, top = at, score
        return best

    def _goes_before(self, at: int, own: dict[Feature, Any], old: Item) -> bool:
        for feature, descending in self._keys:
            theirs, mine = self._ranks[at].get(feature), own.get(feature)
            if theirs is not None and mine is not None and theirs != mine:
                return bool(theirs < mine) != descending
        return _old_place(self.olds[at]) < _old_place(old)


def _old_place(old: Item) -> tuple[str, int]:
    return old.part.name, old.first
