"""Find terms in a text. Any number of plain terms take one pass; each pattern takes its own, against a clock."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from tieout.checker.tokens import CJK, simplified
from tieout.rulebook.checks import Term, Where
from tieout.rulebook.text import Span, Text
from tieout.rulebook.units import WORD_CHARACTER

PATTERN_SECONDS = 1.0  # for one pattern on one file, and as much again for each 100,000 characters
_CHARACTERS_A_SECOND = 100_000
_MOST_REPEATS = 100_000  # the engine writes counted repeats out in full, and no clock runs while it compiles

_TOKEN = re.compile(rf"{WORD_CHARACTER}+|\s+|.")
_IN_WORD = re.compile(WORD_CHARACTER * 2)
_WORD_END = rf"(?!(?<=[^\W{CJK}])[^\W{CJK}])"


class Hit(NamedTuple):
    span: Span  # in the view that the term is looked for in
    groups: tuple[str, ...] = ()


@lru_cache(1 << 16)
def folded(token: str) -> str:
    """Without the differences that no rule means: case, kinds of space and apostrophe, width, traditional forms."""
    if token.isspace():
        return "\n" if "\n" in token else " "
    if token.isascii():
        return token.lower()
    return simplified(unicodedata.normalize("NFKC", token)).casefold().replace("’", "'").replace("\u2010", "-")


def tokens_of(text: str) -> tuple[str, ...]:
    return tuple(map(folded, _TOKEN.findall(text.strip())))


@cache
def compiled(term: Term) -> regex.Pattern[str]:
    """Raises ValueError for a pattern that cannot be used."""
    source = term.text if term.is_pattern else regex.escape(term.text)
    nested = re.findall(r"[)}]\{(\d+)", source)
    largest = max(map(int, re.findall(r"(?<![)}])\{(\d+)", source)), default=1)
    if largest * math.prod(max(1, int(count)) for count in nested) > _MOST_REPEATS:
        raise ValueError("its counted repeats are too large")
    try:
        flags = regex.MULTILINE | (0 if term.cased else regex.IGNORECASE)
        regex.compile(source)  # alone, so that a stray bracket cannot pair with those put around it
        return regex.compile(f"(?:{source}){_WORD_END}" if term.whole_words else source, flags)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from error


class Finder:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._plain: dict[Where, dict[tuple[str, ...], list[Term]]] = defaultdict(lambda: defaultdict(list))
        self._prefixes: set[tuple[str, ...]] = set()
        self._patterns: list[Term] = []
        self.too_slow: dict[Term, str] = {}  # with the file where each ran out of time. None is tried again
        for term in dict.fromkeys(terms):
            if term.is_pattern or not term.whole_words:
                self._patterns.append(term)
            else:
                tokens = tokens_of(term.text)
                self._plain[term.where][tokens].append(term)
                self._prefixes.update(tokens[:length] for length in range(1, len(tokens) + 1))

    def find(self, text: Text) -> dict[Term, list[Hit]]:
        hits: dict[Term, list[Hit]] = defaultdict(list)
        for where, terms in self._plain.items():
            for term, hit in self._plain_hits(text.view(where).text, terms):
                hits[term].append(hit)
        for term in self._patterns:
            try:
                if term not in self.too_slow and (found := list(pattern_hits(term, text.view(term.where).text))):
                    hits[term] = found
            except (TimeoutError, MemoryError):
                self.too_slow[term] = text.name
        for term in [term for term in hits if term.where == "headings"]:
            hits[term] = [hit for hit in hits[term] if _in_heading(text, hit)]
        return dict(hits)

    def _plain_hits(self, words: str, terms: dict[tuple[str, ...], list[Term]]) -> Iterator[tuple[Term, Hit]]:
        spelled = _TOKEN.findall(words)
        tokens, start = list(map(folded, spelled)), 0
        for first, token in enumerate(tokens):
            key: tuple[str, ...] = (token,)
            while key in self._prefixes:
                for term in terms.get(key, ()):
                    found = "".join(spelled[first : first + len(key)])
                    if not term.cased or _same_case(found, term.text):
                        yield term, Hit((start, start + len(found)))
                if first + len(key) == len(tokens):
                    break
                key += (tokens[first + len(key)],)
            start += len(spelled[first])


def pattern_hits(term: Term, words: str) -> Iterator[Hit]:
    """Raises TimeoutError."""
    seconds = PATTERN_SECONDS * (1 + len(words) / _CHARACTERS_A_SECOND)
    done = 0
    # The start of a word is tested here: a pattern that opens with a look-behind cannot skip ahead, and is slow.
    for match in compiled(term).finditer(words, overlapped=term.whole_words, timeout=seconds):
        start, end = match.span()
        inside_word = term.whole_words and start and _IN_WORD.match(words, start - 1)
        if start >= done and end > start and not inside_word:
            done = end
            yield Hit((start, end), match.groups(""))


def _same_case(found: str, term: str) -> bool:
    return [letter.isupper() for letter in found if letter.isalpha()] == [
        letter.isupper() for letter in term if letter.isalpha()
    ]


def _in_heading(text: Text, hit: Hit) -> bool:
    block = text.block_at(text.prose.in_source(*hit.span)[0])
    return block is not None and block.kind == "heading"
