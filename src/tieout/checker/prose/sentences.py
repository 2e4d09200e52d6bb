"""Cut passages into sentences, and pair the old sentences with the new."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout.checker.items import Item
from tieout.checker.terms import terms
from tieout.checker.tokens import has_cjk

_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[MD]r)(?<!\bMrs)(?<!\b\w\.\w)(?<!\bNo)[.!?][\"”’)*]*\s+(?=[^a-z])|[。！？；][”」』）]?\s*|\n+"
)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\\[a-zA-Z]+|(?<=\])\([^()\s]*\)")
_BEADS = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3))
_BAND = 25


@dataclass(frozen=True, eq=False)
class Sentence:
    leaf: Item
    start: int
    text: str

    @cached_property
    def bare(self) -> str:
        """The words that a reader sees."""
        return _MARKUP.sub(" ", self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.bare))

    @cached_property
    def weight(self) -> float:
        """Its length in content words, of which Chinese has about one for each two pairs of characters."""
        return len(self.terms) / (2 if has_cjk(self.text) else 1)


Bead = tuple[list[Sentence], list[Sentence]]


def sentences(leaves: Sequence[Item]) -> list[Sentence]:
    found = []
    for leaf in leaves:
        start = 0
        for end in [*(match.end() for match in _END.finditer(leaf.text)), len(leaf.text)]:
            # A clause number such as "**4.2.**" is no sentence of its own.
            if end == len(leaf.text) or re.search(r"[^\W\d]{2}", leaf.text[start:end]):
                if leaf.text[start:end].strip():
                    found.append(Sentence(leaf, start, leaf.text[start:end].strip()))
                start = end
    return found


def terms_of(group: Sequence[Sentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.terms for sentence in group))


def text_of(group: Sequence[Sentence]) -> str:
    return " ".join(sentence.text for sentence in group)


def beads(olds: Sequence[Sentence], news: Sequence[Sentence]) -> list[Bead]:
    """Groups of old and new sentences that say the same thing, in order. Either side of one may be empty."""
    sizes = [[len(sentence.bare) for sentence in side] for side in (olds, news)]
    ratio = sum(sizes[1]) / (sum(sizes[0]) or 1) or 1
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    for i in range(len(olds) + 1):
        centre = i * len(news) // max(1, len(olds))
        band = _BAND + len(news) // max(1, len(olds))
        for j in range(max(0, centre - band), min(len(news), centre + band) + 1):
            for a, b in _BEADS:
                if (i - a, j - b) not in best:
                    continue
                gain = 0.0
                if a and b:
                    left, right = olds[i - a : i], news[j - b : j]
                    lengths = sum(sizes[0][i - a : i]) * ratio, sum(sizes[1][j - b : j])
                    gain = (
                        len(terms_of(left) & terms_of(right))
                        + 0.9 * min(lengths) / (max(lengths) or 1)
                        - 0.7 * (a + b - 2)
                    )
                    gain += 0.5 * (left[0].leaf.mate is right[0].leaf) - 0.6 * (
                        len({s.leaf for s in (*left, *right)}) > 2
                    )
                if (i, j) not in best or best[i - a, j - b][0] + gain > best[i, j][0]:
                    best[i, j] = best[i - a, j - b][0] + gain, (a, b)
    found, i, j = [], len(olds), len(news)
    while i or j:
        a, b = best[i, j][1]
        found.append((list(olds[i - a : i]), list(news[j - b : j])))
        i, j = i - a, j - b
    return found[::-1]
