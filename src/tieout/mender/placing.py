"""Where a record belongs after the edit: under which parent, in which file, and between which neighbours."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.mender.habits import Habits, Pair, class_of
from tieout.mender.layout import Slot, sibling, starts_line
from tieout.mender.ordering import Order, values_of
from tieout.mender.patch import Cannot

_MOST_HOSTS = 3

Hosts = dict[Item | None, list[Pair]]
Feature = tuple[Hashable, ...]

_NO_PLACE = "the edit moved its neighbours by no rule that shows where it goes; if picked, it goes beside one of them"


class Placer:
    def __init__(self, habits: Habits, *, may_guess: bool) -> None:
        """Under `may_guess`, a record whose place cannot be derived goes beside an old neighbour."""
        self.habits, self._may_guess = habits, may_guess
        self._orders: dict[tuple[Hashable, Item | None], Order] = {}
        self._votes: dict[Hashable, dict[Feature, Counter[Item | None]]] = {}
        self._hosts: dict[Hashable, Hosts] = {}
        account = habits.draft.account
        self._kinds = {claim.kind for claim in account.claims}
        self._is_sorted = not self._kinds.isdisjoint(("sorted", "reordered")) or account.request.permits("reorder")

    def is_free(self, old: Item) -> bool:
        """Whether the edit may have taken a record away from its old neighbours."""
        if not self._is_sorted and self._kinds.isdisjoint(("split", "regrouped", "converted")):
            return False
        holder = old.parent
        if not holder or old.kind == "comment" or not self._peers(old)[1]:
            return False
        return (self._is_member(old) and not (holder.listed and holder.mate)) or not self._stayed_together(holder)

    def _is_member(self, old: Item) -> bool:
        """Whether it is one of a list, as against a named setting. A conversion may have made it so."""
        return old.listed or not old.name or any(new.listed for _, new in self.habits.peers(old)[:1])

    def _stayed_together(self, holder: Item) -> bool:
        found = (self.habits.mates.get(child) for child in holder.children if child not in self.habits.moving)
        mates = list(filter(None, found))
        places = [mate.first for mate in mates]
        return len({mate.parent for mate in mates}) < 2 and places == sorted(places)

    def _peers(self, old: Item) -> tuple[Hashable, Hosts]:
        """Its like by their new parents, under a name for the group. Those of a named setting are its siblings."""
        is_member = self._is_member(old)
        key = class_of(old) if is_member else old.parent
        if key not in self._hosts:
            siblings = (item for item in (old.parent or old).children if item.name and item not in self.habits.suspect)
            mated = ((item, self.habits.mates[item]) for item in siblings if item in self.habits.mates)
            self._hosts[key] = grouped(self.habits.peers(old) if is_member else mated, lambda pair: pair[1].parent)
        return key, self._hosts[key]

    def slots(self, first: Item, last: Item) -> Iterator[Slot]:
        """Places for a run of old siblings, the likeliest first."""
        beside = self._beside_neighbours(first, last)
        if not self.is_free(first):
            yield from dict.fromkeys(beside)
            return
        among, is_sure = self._among_peers(first)
        # Neighbours that are still together show that this stretch moved as one, if at all.
        is_between = len(beside) == 2 and beside[0] == beside[1]
        if is_sure:
            yield from dict.fromkeys([*among, *beside] if first.listed or not is_between else [*beside, *among])
        elif is_between or self._may_guess:
            yield from dict.fromkeys([*beside, *among])
        else:
            raise Cannot(_NO_PLACE)

    def apart(self, olds: Sequence[Item]) -> list[Item] | None:
        """Records in their new order, if the edit would have parted or reordered them."""
        if len(olds) < 2 or not all(old.children and self.is_free(old) for old in olds):
            return None
        places = {next(self.slots(old, old), None) for old in olds}
        orders = (order for (key, _), order in self._orders.items() if key == self._peers(olds[0])[0])
        arranged = max(orders, key=lambda order: len(order.olds)).arranged(olds)
        return arranged if len(places) > 1 or arranged != list(olds) else None

    def _beside_neighbours(self, first: Item, last: Item) -> list[Slot]:
        """Next to what its old neighbours became."""
        found = []
        for item, step in ((first, -1), (last, 1)):
            near = sibling(item, step)
            while near and (near not in self.habits.mates or near in self.habits.moving):
                near = sibling(near, step)
            if near:
                mate = self.habits.mates[near]
                other = self._sibling(mate, -step)
                found.append(Slot(mate, other) if step < 0 else Slot(other, mate))
        # A comment on a line of its own goes with what is below it.
        return found[::-1] if first.kind == "comment" and starts_line(first) else found

    def _sibling(self, new: Item, step: int) -> Item | None:
        near = sibling(new, step)
        while near and near in self.habits.moving:
            near = sibling(near, step)
        return near

    def _among_peers(self, old: Item) -> tuple[list[Slot], bool]:
        """Places by the rules that its like were filed and sorted by, and whether those decide it."""
        key, peers = self._peers(old)
        hosts, is_sure = self._likely_hosts(old)
        found: list[Slot] = []
        for host in hosts[:_MOST_HOSTS]:
            if (key, host) not in self._orders:
                request = self.habits.draft.account.request
                self._orders[key, host] = Order(peers[host], request, is_sorted=self._is_sorted)
            order = self._orders[key, host]
            at, is_agreed = order.position(old)
            is_sure = is_sure and (is_agreed or bool(found))
            above, below = (order.news[i] if 0 <= i < len(order.news) else None for i in (at - 1, at))
            options = [Slot(above, self._sibling(above, 1))] if above else []
            options += [Slot(self._sibling(below, -1), below)] if below else []
            # What lies between two records of its kind belongs to one of them, or ends a group.
            is_nearer_below = below and _distance(old, order.olds[at]) < _distance(old, order.olds[at - 1])
            found += options[::-1] if is_nearer_below else options
        return found, is_sure

    def _likely_hosts(self, old: Item) -> tuple[list[Item | None], bool]:
        """The parents that took records which share a value with it, or else those that took its neighbours."""
        key, hosts = self._peers(old)
        if len(hosts) == 1:
            return list(hosts), True
        if key not in self._votes:
            self._votes[key] = _deciding(hosts)
        scores: Counter[Item | None] = Counter()
        for feature in _features(old):
            scores.update(self._votes[key].get(feature, ()))
        nearest = {host: min(_distance(old, pair[0]) for pair in pairs) for host, pairs in hosts.items()}
        ranked = sorted(hosts, key=lambda host: (-scores[host], nearest[host]))
        is_at_home = nearest[ranked[0]][:2] < nearest[ranked[1]][:2]
        return ranked, scores[ranked[0]] > scores[ranked[1]] or is_at_home


def _distance(old: Item, other: Item) -> tuple[bool, bool, int]:
    apart = max(old.first - other.first - other.size, other.first - old.first - old.size)
    return old.part.name != other.part.name, old.parent is not other.parent, apart


def _features(record: Item) -> set[Feature]:
    """What a record may have been filed by: a value, or one of its first pieces, such as the year of a date."""
    found: set[Feature] = set()
    for name, text in values_of(record):
        pieces = "".join(char if char.isalnum() else " " for char in text).split()[:3]
        found |= {(name, text), (name, "initial", text[:1]), *((name, at, piece) for at, piece in enumerate(pieces))}
    return found


def _deciding(hosts: Hosts) -> dict[Feature, Counter[Item | None]]:
    """For the fields whose every value went to one parent, how many records with each value went there."""
    votes: dict[Feature, Counter[Item | None]] = {}
    for host, pairs in hosts.items():
        for old, _ in pairs:
            for feature in _features(old):
                votes.setdefault(feature, Counter())[host] += 1
    mixed = {feature[:-1] for feature, counts in votes.items() if len(counts) > 1}
    return {feature: counts for feature, counts in votes.items() if feature[:-1] not in mixed}
