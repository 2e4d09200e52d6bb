"""Find the parts of the evidence that bear on a claim, and check quotes against them."""

from __future__ import annotations

import heapq
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tieout.panel.statements import Statement, terms_of

SHOWN = 4000  # characters of evidence that a language model is shown for one claim
CLOSEST = 600  # and the entailment model, which overlooks things in a longer text

_CANDIDATES = 30
_CONTEXT_WEIGHT = 0.2  # of a word in the text before a claim, which may say what its "it" is
_REPEAT_WEIGHT = 0.15  # of a word that a statement chosen earlier already has
_K1, _B = 1.2, 0.5  # BM25's: how soon a word's weight levels off, and how much length counts against a statement
_SHORTEST_QUOTE = 8  # bytes, so three Chinese characters; "the" is in any evidence, and shows nothing
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
_PASSAGE_NUMBER = re.compile(r"^\s*\[\d+\]")
_ALIKE = str.maketrans({"–": "-", "—": "-", "−": "-", "‐": "-", **dict.fromkeys("\"'“”‘’", "")})


@dataclass(frozen=True, slots=True)
class Passage:
    """Statements that follow one another in a file."""

    statements: tuple[Statement, ...]

    @property
    def text(self) -> str:
        return " ".join(statement.text for statement in self.statements)


class Evidence:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._places = {statement: at for at, statement in enumerate(statements)}
        self._holders: dict[str, list[int]] = {}
        for at, statement in enumerate(statements):
            for term in statement.terms:
                self._holders.setdefault(term, []).append(at)
        self._mean_terms = sum(len(statement.terms) for statement in statements) / max(1, len(statements)) or 1
        self._size = sum(len(statement.text) for statement in statements)

    def __bool__(self) -> bool:
        return bool(self.statements)

    def passages(self, claim: str, context: str = "", room: int = SHOWN) -> list[Passage]:
        """The best statements with their neighbours. Evidence that fits is given whole, so that no wording hides it."""
        if self._size <= room:
            return self._joined(range(len(self.statements)))
        ranked = self._ranked(claim, context)
        around = (near for at in ranked for near in (at - 1, at + 1) if 0 <= near < len(self.statements))
        best = self._fitting(ranked, room * 2 // 3)
        return self._joined(self._fitting(list(dict.fromkeys([*best, *around])), room))

    def closest(self, claim: str, context: str = "") -> list[Statement]:
        """The few statements that between them hold most of the claim's words, the best one first."""
        missing, chosen = set(terms_of(claim)), []
        for at in self._ranked(claim, context):
            if missing & self.statements[at].terms:
                missing -= self.statements[at].terms
                chosen.append(at)
        return [self.statements[at] for at in self._fitting(chosen, CLOSEST)]

    def in_order(self, some: Iterable[Statement]) -> list[Statement]:
        return sorted(some, key=self._places.__getitem__)

    def _ranked(self, claim: str, context: str) -> list[int]:
        """By BM25, but a word counts for less once it has been found, so that each part of the claim gets its turn."""
        shares = dict.fromkeys(terms_of(context), _CONTEXT_WEIGHT) | dict.fromkeys(terms_of(claim), 1.0)
        weights = {term: share * self._rarity(term) for term, share in sorted(shares.items()) if term in self._holders}
        sums: defaultdict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for at in self._holders[term]:
                sums[at] += weight
        left = heapq.nlargest(_CANDIDATES, sums, key=lambda at: (sums[at] * self._brevity(at), -at))
        ranked = []
        while left:
            held = {at: sorted(self.statements[at].terms & weights.keys()) for at in left}
            best = max(left, key=lambda at: sum(weights[term] for term in held[at]) * self._brevity(at))
            weights |= {term: weights[term] * _REPEAT_WEIGHT for term in held[best]}
            left.remove(best)
            ranked.append(best)
        return ranked

    def _rarity(self, term: str) -> float:
        holders = len(self._holders[term])
        return math.log(1 + (len(self.statements) - holders + 0.5) / (holders + 0.5))

    def _brevity(self, at: int) -> float:
        length = max(1.0, len(self.statements[at].terms) / self._mean_terms)  # no prize for being a menu entry
        return (_K1 + 1) / (1 + _K1 * (1 - _B + _B * length))

    def _fitting(self, wanted: Sequence[int], room: int) -> list[int]:
        kept: list[int] = []
        for at in wanted:
            size = len(self.statements[at].text)
            if size <= room or not kept:
                kept.append(at)
                room -= size
        return kept

    def _joined(self, chosen: Iterable[int]) -> list[Passage]:
        runs: list[list[Statement]] = []
        last = -2
        for at in sorted(chosen):
            if at != last + 1 or self.statements[at].file != self.statements[last].file:
                runs.append([])
            runs[-1].append(self.statements[at])
            last = at
        return [Passage(tuple(run)) for run in runs]


def sources_of(quote: str, passages: Sequence[Passage]) -> list[Statement]:
    """The statements that hold a quote, or none if any part of it is not there.

    Case, spacing and the style of dashes and quotation marks may differ. An ellipsis divides it into several quotes.
    """
    pieces = [piece for piece in map(_plain, _ELLIPSIS.split(_PASSAGE_NUMBER.sub("", quote))) if piece]
    found = [_holding(piece, passages) for piece in pieces]
    sources = list(dict.fromkeys(statement for some in found for statement in some))
    whole = any(_plain(statement.text) in pieces for statement in sources)
    size = max((len(piece.encode(errors="replace")) for piece in pieces), default=0)
    return sources if all(found) and (whole or size >= _SHORTEST_QUOTE) else []


def _holding(piece: str, passages: Sequence[Passage]) -> list[Statement]:
    # "1,200" is no quote from "11,200" or "1,200,000", nor "safe" from "unsafe".
    pattern = re.compile(rf"(?<![a-z\d])(?<!\d[.,]){re.escape(piece)}(?![a-z\d]|(?<=\d)[.,]\d)")
    for passage in passages:
        texts = [_folded(statement.text) for statement in passage.statements]
        if match := pattern.search(" ".join(texts)):
            found, start = [], 0
            for statement, text in zip(passage.statements, texts, strict=True):
                if start < match.end() and match.start() < start + len(text):
                    found.append(statement)
                start += len(text) + 1
            return found
    return []


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_ALIKE).casefold().split())


def _plain(text: str) -> str:
    return _folded(text).strip(" .,;:。")
