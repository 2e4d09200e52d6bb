"""How strongly a clause of the request points at a place, by the words that they share."""

import math
from collections import Counter
from collections.abc import Sequence

from tieout.checker.items import Item
from tieout.checker.request import Clause, Request, related
from tieout.checker.terms import terms
from tieout.checker.tokens import day_of, parts, quantity, tokens
from tieout.document import Role

_SAMPLE = 20_000


class Relevance:
    def __init__(self, request: Request, leaves: Sequence[Item]) -> None:
        self.request = request
        self._several = bool(leaves) and leaves[0].part is not leaves[-1].part
        self._matches: dict[str, tuple[str, ...]] = {}
        self._contexts: dict[Item, dict[str, float]] = {}
        self._records: dict[Item, set[str]] = {}
        sample = leaves[:: 1 + len(leaves) // _SAMPLE] if request else []
        counts = Counter(term for leaf in sample for term in self.shared(f"{leaf.name} {leaf.text}"))
        scale = math.log(2 + len(sample))
        # A word that is all over the document points at nothing in it.
        self._rarity = {term: max(0.15, 1 - math.log(count) / scale) for term, count in counts.items()}

    def shared(self, text: str) -> set[str]:
        """The request's terms that a text holds."""
        found: set[str] = set()
        words = list(terms(text))
        for token in tokens(text) if len(text) < 200 else ():
            if (value := quantity(token)) and value.unit == "date":
                words += terms(f"{day_of(value.value):%B %A %Y} {day_of(value.value).day}")
        words += [
            "".join(part[0] for part in inner) for token in tokens(text[:200]) if 2 < len(inner := parts(token)) < 6
        ]
        for word in words:
            if word not in self._matches:
                own = frozenset([word])
                asked = self.request.whole.terms
                self._matches[word] = tuple(
                    t
                    for t in asked
                    if t == word or (min(len(t), len(word)) > 2 + (len(word) > len(t)) and related(t, own))
                )
            found.update(self._matches[word])
        return found

    def names_nothing(self, clause: Clause) -> bool:
        return clause.pointers.isdisjoint(self._rarity)

    def context(self, item: Item) -> dict[str, float]:
        """The request's terms around an item, each weighted by how near it is."""
        if item not in self._contexts:
            found: dict[str, float] = {}
            for nearness, words in self._rings(item):
                for term in words:
                    found.setdefault(term, nearness)
            self._contexts[item] = found
        return self._contexts[item]

    def _held(self, item: Item) -> set[str]:
        if item not in self._records:
            # What merely encloses a list of records is not known by their words.
            leaves = item.leaves[:300]
            leaves = [leaf for leaf in leaves if item.listed or not leaf.record.listed or leaf.record is item.record]
            self._records[item] = self.shared(" ".join([item.name, *(leaf.text for leaf in leaves)]))
        return self._records[item]

    def _rings(self, item: Item) -> list[tuple[float, set[str]]]:
        names = " ".join(leaf.name for leaf in item.leaves[:50])
        rings = [(1.0, self._held(item) | self.shared(f"{item.field} {names} {item.kind}"))]
        if item.mate:
            rings.append((1.0, self._held(item.mate)))
        if item.record is not item:
            rings.append((0.8, self._held(item.record)))
        siblings = item.parent.children if item.parent else []
        remarks = [other for other in siblings[max(0, item.index - 1) : item.index + 2] if other.role is Role.COMMENT]
        rings += [(0.8, self._held(other)) for other in remarks if not _heads_the_next(other, item)]
        for holder in item.ancestors():
            own = (leaf for leaf in holder.leaves[:2] if holder.listed or not leaf.record.listed)
            heads = " ".join(leaf.text for leaf in own)
            rings.append((0.7, self.shared(f"{holder.name} {holder.node.key} {holder.kind} {heads[:200]}")))
        above = item.part.leaves[max(0, item.first - 150) : item.first]
        titles = (leaf for leaf in reversed(above) if "heading" in (leaf.kind, leaf.parent.kind if leaf.parent else ""))
        if title := next(titles, None):
            rings.append((0.6, self._held(title)))
        rings.append((0.6, self.shared(item.node.address if item.part.document.format == "docx" else "")))
        if not item.name:
            rings += [
                (0.3, self._held(other))
                for other in siblings[max(0, item.index - 2) : item.index + 3]
                if other.size < 6 and not (other.role is Role.COMMENT and _heads_the_next(other, item))
            ]
        return [*rings, (0.4, self.shared(item.part.name) if self._several else set())]

    def score(self, item: Item, clause: Clause, without: frozenset[str] = frozenset()) -> float:
        """By the clause's own words."""
        context = self.context(item)
        return sum(
            context[term] * self._rarity.get(term, 0.6) for term in sorted(clause.terms - without) if term in context
        )

    def lead(self, item: Item, other: Item, clause: Clause, without: frozenset[str]) -> float:
        """What the clause, and less so the rest of the request, says of `item` and not of `other`."""
        mine, theirs = self.context(item), self.context(other)
        # A clause that asks for a figure of its own is about its own place. One that only tells of a figure is not.
        about = [c for c in self.request.asks if not c.quantities or (not c.permits and c.sentence < clause.sentence)]
        near = clause.terms.union(*(c.terms for c in about if c.sentence == clause.sentence))
        asked = clause.terms.union(*(c.terms for c in about))
        return sum(
            max(0, mine[term] - theirs.get(term, 0)) * (1 if term in near else 0.35)
            for term in sorted(asked - without)
            if term in mine
        )

    def in_a_sibling(self, other: Item, best: Item, without: frozenset[str] = frozenset()) -> bool:
        """Whether the request names the block that holds `best`, and `other` is its like in one that it does not."""
        if other.part.document.family == "prose" or other.field != best.field or self.request.permits("everywhere"):
            return False
        asked = self.request.terms - without
        mine, theirs = ({holder.parent: holder for holder in leaf.ancestors()} for leaf in (best, other))
        for a, b in ((mine[parent], theirs[parent]) for parent in mine if parent in theirs):
            if a is not b and a.kind == b.kind:
                heads = (up.node.key or up.name or up.leaves[0].text * (other.role is Role.CODE) for up in (a, b))
                named, unnamed = (set(terms(head)) for head in heads)
                return not asked.isdisjoint(named - unnamed) and asked.isdisjoint(unnamed - named)
        return False

    def wide_score(self, item: Item, clause: Clause, without: frozenset[str] = frozenset()) -> float:
        """With the rest of the request counting for less, and its limits counting against."""
        score = self.score(item, clause, without)
        for other in self.request.clauses:
            if other is not clause and (other.protects or not other.quantities):
                share = -1.0 if other.protects else 0.4 if other.sentence == clause.sentence else 0.3
                score += share * self.score(
                    item, other, without | (self.request.terms if other.protects else clause.terms)
                )
        return score


def _heads_the_next(remark: Item, item: Item) -> bool:
    """Whether a comment comes after a blank line below an item, and so speaks of what follows."""
    return item.part.document.text.count("\n", item.node.end, remark.node.start) > 1
