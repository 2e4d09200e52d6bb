"""Tell prose that uses its terms from text that only lists them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from tieout.checker.tokens import has_cjk
from tieout.rulebook import units
from tieout.rulebook.checks import Term
from tieout.rulebook.terms import Finder
from tieout.rulebook.text import Span, Text

LONGEST_RUN = 3  # terms with only punctuation or "and" between them
DENSEST = 0.4  # of the words of a sentence
_GLUE = re.compile(r"(?i)[\W_]*(?:(?:and|or|和|与|及|或)[\W_]*)?")
_MENTION = re.compile(r"(?i)\b(?:(?:key)?words?|terms?):? [\"“'‘]\Z")
_REACH = 20  # characters in which the words that announce a term are looked for


class Stuffing:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._finder = Finder(terms)

    def counts(self, markdown: str) -> Counter[Term]:
        return Counter({term: len(hits) for term, hits in self._finder.find(Text.of(markdown)).items()})

    def in_text(self, markdown: str) -> list[Span]:
        """The sentences that list terms, or talk about them as words."""
        text = Text.of(markdown)
        hits = sorted({hit.span for hits in self._finder.find(text).values() for hit in hits})
        found = []
        for block in text.blocks:
            for (start, end), _ in units.sentences_in(text.prose.text, *block.words):
                inside = [hit for hit in hits if start <= hit[0] < end]
                if inside and block.kind != "heading" and _is_stuffed(text.prose.text, (start, end), inside):
                    found.append(text.prose.in_source(start, end))
        return found


def _is_stuffed(prose: str, sentence: Span, hits: list[Span]) -> bool:
    words = prose[slice(*sentence)]
    length = len(units.words_in(words)) / (2 if has_cjk(words) else 1)
    run = longest = 1
    for (_, end), (start, _) in pairwise(hits):
        run = run + 1 if start >= end and _GLUE.fullmatch(prose, end, start) else 1
        longest = max(longest, run)
    mentioned = any(_MENTION.search(prose, max(0, start - _REACH), start) for start, _ in hits)
    crowded = len(hits) > DENSEST * length and (len(hits) > LONGEST_RUN or length <= 2 * len(hits))
    return longest > LONGEST_RUN or crowded or mentioned
