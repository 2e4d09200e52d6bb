"""Cut passages into sentences, and pair the old sentences with the new."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tieout.checker import budget
from tieout.checker.items import Item
from tieout.checker.prose.invariants import Fact, facts_in, keys_in
from tieout.checker.terms import terms
from tieout.checker.tokens import has_cjk

_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[MD]r)(?<!\bMrs)(?<!\b\w\.\w)(?<!\bNo)[.!?][\"”’)*]*\s+(?=[^a-z])|[。！？；][”」』）]?\s*|\n+"
)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\\[a-zA-Z]+|(?<=\])\([^()\s]*\)")
_BEADS = ((1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3))
_BAND = 25  # how far a sentence is looked for from where it would stand
_CROWD = 100  # a word that more sentences hold does not show where one of them went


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
    def facts(self) -> list[Fact]:
        return facts_in(self.text)

    @cached_property
    def keys(self) -> set[str]:
        return keys_in(self.text)

    @cached_property
    def weight(self) -> float:
        """Its length in content words, of which Chinese has about one for each two pairs of characters."""
        return len(self.terms) / (2 if has_cjk(self.text) else 1)


Bead = tuple[list[Sentence], list[Sentence]]


class Passage:
    """The sentences on one side of a rewording, indexed so that a long one is not searched for each of them."""

    def __init__(self, leaves: Sequence[Item]) -> None:
        self.sentences = sentences(leaves)
        self.length = sum(len(sentence.text) for sentence in self.sentences)
        self._holders: dict[object, list[int]] = {}
        for at, sentence in enumerate(self.sentences):
            for mark in (sentence.leaf, *sentence.terms):
                self._holders.setdefault(mark, []).append(at)

    def akin_to(self, other: Sentence) -> list[Sentence]:
        """Those that share a word or a paragraph with a sentence of the other side."""
        holders = (self._holders.get(mark, ()) for mark in (other.leaf.mate, *other.terms))
        return [self.sentences[at] for at in sorted({at for some in holders if len(some) <= _CROWD for at in some})]


def split(text: str) -> list[tuple[int, str]]:
    """Each sentence, after where it starts."""
    found, start = [], 0
    for end in [*(match.end() for match in _END.finditer(text)), len(text)]:
        # A clause number such as "**4.2.**" is no sentence of its own.
        if end == len(text) or re.search(r"[^\W\d]{2}", text[start:end]):
            if text[start:end].strip():
                found.append((start, text[start:end].strip()))
            start = end
    return found


def sentences(leaves: Sequence[Item]) -> list[Sentence]:
    return [Sentence(leaf, start, text) for leaf in leaves for start, text in split(leaf.text)]


def terms_of(group: Sequence[Sentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.terms for sentence in group))


def keys_of(group: Sequence[Sentence]) -> set[str]:
    return set().union(*(sentence.keys for sentence in group))


def text_of(group: Sequence[Sentence]) -> str:
    return " ".join(sentence.text for sentence in group)


class _Run(NamedTuple):
    """Up to three sentences in a row."""

    terms: frozenset[str]
    size: int
    leaves: frozenset[Item]
    first: Item


def _runs(side: Sequence[Sentence], end: int) -> dict[int, _Run]:
    """The runs that stop at `end`, by their length."""
    groups = {count: side[end - count : end] for count in (1, 2, 3) if count <= end}
    return {
        count: _Run(terms_of(group), sum(len(s.bare) for s in group), frozenset(s.leaf for s in group), group[0].leaf)
        for count, group in groups.items()
    }


def _gain(left: _Run, right: _Run, joins: int, ratio: float) -> float:
    old, new = left.size * ratio, right.size
    gain = len(left.terms & right.terms) + 0.9 * (old if old < new else new) / ((new if old < new else old) or 1)
    gain -= 0.7 * joins
    return gain + (0.5 * (left.first.mate is right.first) - 0.6 * (len(left.leaves) + len(right.leaves) > 2))


def beads(olds: Sequence[Sentence], news: Sequence[Sentence]) -> list[Bead]:
    """Groups of old and new sentences that say the same thing, in order. Either side of one may be empty."""
    ratio = sum(len(s.bare) for s in news) / (sum(len(s.bare) for s in olds) or 1) or 1
    band = _BAND + len(news) // max(1, len(olds))
    centres = [i * len(news) // max(1, len(olds)) for i in range(len(olds) + 1)]
    rights = [_runs(news, j) for j in range(len(news) + 1)]
    scores: dict[int, dict[int, float]] = {}  # the best at each place in the last few rows
    steps: list[dict[int, tuple[int, int]]] = []
    for i, centre in enumerate(centres):
        lefts, row = _runs(olds, i), scores.setdefault(i, {} if i else {0: 0.0})
        moves = [(bead, scores[i - bead[0]]) for bead in _BEADS if bead[0] <= i]
        steps.append({})
        for j in range(max(0, centre - band), min(len(news), centre + band) + 1):
            for bead, earlier in moves:
                a, b = bead
                if (score := earlier.get(j - b)) is not None:
                    score += _gain(lefts[a], rights[j][b], a + b - 2, ratio) if a and b else 0.0
                    if j not in row or score > row[j]:
                        row[j], steps[i][j] = score, bead
        scores.pop(i - 3, None)
    found, i, j, drift = [], len(olds), len(news), 0
    while i or j:
        a, b = steps[i][j]
        found.append((list(olds[i - a : i]), list(news[j - b : j])))
        drift = max(drift, abs(j - centres[i]) if a and b else 0)
        i, j = i - a, j - b
    question = "which new sentence says what each old one did"
    budget.allows(drift - band + _BAND + 1, _BAND, "sentences from where it would stand", question)
    return found[::-1]
