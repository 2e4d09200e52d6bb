"""Which of the records that changed are the same record: a bounded search by rare shared values."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from tieout import progress
from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.checker.tokens import parts, quantity, tokens
from tieout.document import Role

Bag = dict[Hashable, float]

_ALL_PAIRS = 2500  # below this, every pair is scored
_PROBES = 8  # the rarest features of a record, by which candidates are looked up
_CROWD = 40  # a feature that more records share does not single one out


def stability(olds: Sequence[Item], news: Sequence[Item]) -> dict[str, float]:
    """For each field, how far its values survived. One that was converted throughout says nothing about identity."""
    sides = []
    for items in (olds, news):
        holders = dict.fromkeys(item.parent for item in items if item.children and item.parent)
        sides.append(
            grouped((leaf for holder in holders for leaf in holder.leaves if leaf.name), lambda leaf: leaf.name)
        )
    present = (
        {leaf.text for leaves in sides[1].values() for leaf in leaves},
        {leaf.text for leaves in sides[0].values() for leaf in leaves},
    )
    found = {}
    for name in dict.fromkeys([*sides[0], *sides[1]]):
        old, new = ({leaf.text for leaf in side.get(name, ())} for side in sides)
        if max(len(sides[0].get(name, ())), len(sides[1].get(name, ()))) < 4:
            continue
        if old and new:
            share = len(old & new) / min(len(old), len(new))
        else:
            share = len(old & present[0] or new & present[1]) / len(old or new)
        found[name] = 1.0 if share > 0.6 else 0.1
    return found


def same_where_stable(olds: Sequence[Item], news: Sequence[Item], stable: dict[str, float]) -> list[tuple[Item, Item]]:
    """Pairs that differ only in fields that were converted throughout. It spares a large table the search below."""
    if len(olds) * len(news) <= _ALL_PAIRS or all(weight == 1 for weight in stable.values()):
        return []

    def rest(item: Item) -> tuple[int, ...]:
        return tuple(leaf.digest for leaf in item.leaves if stable.get(leaf.name, 1) == 1)

    mine, theirs = grouped(olds, rest), grouped(news, rest)
    return [(old[0], theirs[key][0]) for key, old in mine.items() if key and len(old) == len(theirs.get(key, ())) == 1]


def bag(item: Item, stable: dict[str, float]) -> Bag:
    features: Bag = {}
    steady = []
    for leaf in item.leaves:
        if leaf.role in (Role.DERIVED, Role.SYNTAX) and leaf is not item:
            continue
        weight = stable.get(leaf.name, 1.0) * (0.3 if leaf.role is Role.STYLE else 1.0)
        words = parts(leaf.text) if not quantity(leaf.text) else ()
        if item.children and leaf.text:
            features[leaf.name, leaf.text] = weight
            if weight == 1.0:
                steady.append(leaf.text)
        share = weight / math.sqrt(len(words)) if leaf.name and item.children and words else weight
        for word in words or tokens(leaf.text):
            features[word] = max(share, features.get(word, 0.0))
    if len(steady) > 1:
        features[hash(tuple(steady))] = 0.1
    return features


def similar(olds: Sequence[Item], news: Sequence[Item], stable: dict[str, float]) -> list[tuple[float, Item, Item]]:
    """Candidate pairs with their likeness from 0 to 1, in no order."""
    if not olds or not news:
        return []
    old_bags, new_bags = [bag(item, stable) for item in olds], [bag(item, stable) for item in news]
    holders: dict[Hashable, list[int]] = {}
    for at, features in enumerate(new_bags):
        for feature in features:
            holders.setdefault(feature, []).append(at)
    counts = Counter(feature for features in old_bags for feature in features)
    size = max(len(olds), len(news))
    for features in (*old_bags, *new_bags):
        for feature in features:
            spread = max(counts[feature], len(holders.get(feature, ())))
            features[feature] *= 0.3 + math.log(1 + size / spread)
    totals = [sum(features.values()) for features in new_bags]
    keyed = grouped(range(len(news)), lambda at: news[at].node.key)
    found = []
    for old, features in zip(progress.counted(olds, "looking for like records"), old_bags, strict=True):
        namesakes = keyed.get(old.node.key, []) if old.node.key else []
        if len(olds) * len(news) <= _ALL_PAIRS:
            candidates = list(range(len(news)))
        else:
            lists = sorted((holders[feature] for feature in features if feature in holders), key=len)[:_PROBES]
            votes = Counter(at for holder in lists if len(holder) <= _CROWD for at in holder)
            candidates = [at for at, _ in votes.most_common(3 if lists and len(lists[0]) == 1 else _CROWD)]
            candidates += namesakes[:1]
        total = sum(features.values())
        for at in dict.fromkeys(candidates):
            other = new_bags[at]
            shared = sum(min(weight, other[feature]) for feature, weight in features.items() if feature in other)
            if not shared and at not in namesakes:
                continue
            score = 2 * shared / (total + totals[at] or 1)
            if old.children:
                # A record that was cut short, or that gained much, is still itself.
                score = max(score, 0.6 * shared / (min(total, totals[at]) or 1))
            if namesakes == [at]:
                score = 0.45 + 0.6 * score
            found.append((score, old, news[at]))
    return found
