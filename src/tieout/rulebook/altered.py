"""Tell a required term that is there in another form from one that is not there at all."""

from __future__ import annotations

import re
from functools import cached_property

from rapidfuzz import fuzz

from tieout.checker.tokens import CJK, has_cjk
from tieout.rulebook.terms import folded
from tieout.rulebook.text import Span
from tieout.rulebook.units import WORD_CHARACTER

_WORD = re.compile(rf"[{CJK}]|{WORD_CHARACTER}+")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ability|ibility|ations?|ments?|ness|ities|ity|ally|able|ible|ances?|ences?|ant|ent|ions?|ive|ings?"
    r"|ies|ied|ers?|ed|es|ly|al|(?<!s)s|e|y)$"
)
_LONGEST_PHRASE = 4  # words, in which endings, spaces and hyphens may differ
_SHORTEST_CHINESE = 4  # in a shorter term, one other character makes another word
_ALIKE = 75  # percent


def _stem(word: str) -> str:
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", re.sub("(?<=ing|.ed)ly$", "", word.replace("iz", "is"))))


class Forms:
    """The words of one text, by their stems."""

    def __init__(self, prose: str) -> None:
        self._prose = prose
        self._phrases: dict[int, dict[str, Span]] = {}

    def of(self, term: str) -> Span | None:
        """Where the term stands with another ending, case, spacing or hyphen, or in Chinese another character."""
        if has_cjk(term):
            near = len(term) >= _SHORTEST_CHINESE and fuzz.partial_ratio_alignment(
                term, self._prose, score_cutoff=_ALIKE
            )
            return (near.dest_start, near.dest_end) if near and len(self._prose) >= len(term) else None
        words = [folded(word) for word in _WORD.findall(term)]
        if not 0 < len(words) <= _LONGEST_PHRASE:
            return None
        keys = "".join(map(_stem, words)), _stem("".join(words))
        lengths = (length for length in (len(words), len(words) + 1, len(words) - 1) if length)
        return next(filter(None, (self._index(length).get(key) for length in lengths for key in keys)), None)

    @cached_property
    def _words(self) -> list[tuple[str, Span]]:
        matches = list(_WORD.finditer(self._prose))
        stems = {word: _stem(folded(word)) for word in {match[0] for match in matches}}
        return [(stems[match[0]], match.span()) for match in matches]

    def _index(self, length: int) -> dict[str, Span]:
        if length not in self._phrases:
            runs = zip(*(self._words[skip:] for skip in range(length)), strict=False)
            found = [("".join(stem for stem, _ in run), (run[0][1][0], run[-1][1][1])) for run in runs]
            self._phrases[length] = dict(reversed(found))
        return self._phrases[length]
