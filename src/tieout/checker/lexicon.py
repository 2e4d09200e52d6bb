"""The word tables in `words/`, one per language, merged."""

import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from tieout.checker.tokens import CJK, simplified, stem

_WORD = rf"[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+)?"
_ASCII_WORD = r"[^\W_]+(?:'[a-z]+)?"  # compiles a hundred times as fast
_NOT_STEMMED = ("not", "they", "word", "words", "wording")  # or they would be taken for "note", "the" and "wordy"
_LONGEST_OBJECT = 8  # words


@lru_cache(256)  # one sentence is searched for many lists in a row
def _key(text: str) -> tuple[str, ...]:
    text = text.casefold().replace("’", "'")
    words = re.findall(_ASCII_WORD if text.isascii() else _WORD, text)
    return tuple(f"={word}" if word in _NOT_STEMMED else stem(word, whole=True) for word in words)


class Phrases:
    """Finds labelled phrases in text, whatever their inflection."""

    def __init__(self, table: Iterable[tuple[str, Iterable[str]]]) -> None:
        self._labels: dict[tuple[str, ...], set[str]] = {}
        self._longest: dict[str, int] = {}  # by a phrase's first word
        entries = [(label, phrase) for label, phrases in table for phrase in phrases]
        self._learn(entry for entry in entries if entry[1].isascii())
        self._beyond_ascii = [entry for entry in entries if not entry[1].isascii()]  # learnt when a text could hold one

    def _learn(self, entries: Iterable[tuple[str, str]]) -> None:
        for label, phrase in entries:
            key = _key(phrase)
            self._labels.setdefault(key, set()).add(label)
            for first in key[:1]:
                self._longest[first] = max(len(key), self._longest.get(first, 0))

    def find(self, text: str, verbs: frozenset[str] = frozenset()) -> set[str]:
        """The labels of the phrases in `text`. A phrase hides the shorter ones inside it.

        The labels in `verbs` do not count after an article.
        """
        if self._beyond_ascii and not text.isascii():
            self._learn(self._beyond_ascii)
            self._beyond_ascii = []
        words, found, at = _key(simplified(text)), set[str](), 0
        while at < len(words):
            longest = self._longest.get(words[at], 0)
            size = longest and next((n for n in range(longest, 0, -1) if words[at : at + n] in self._labels), 0)
            if size <= 1 < longest and (apart := self._apart(words, at)):
                found |= apart
            elif size:
                noun = verbs and at and words[at - 1] in map(stem, listed("", "articles"))
                found |= self._labels[words[at : at + size]] - (verbs if noun else frozenset())
            at += size or 1
        return found

    def _apart(self, words: tuple[str, ...], at: int) -> set[str]:
        """The labels of a verb whose particle follows its object, as in "take that row out"."""
        particles = (word for word in words[at + 2 : at + 2 + _LONGEST_OBJECT] if word in listed("", "particles"))
        return {label for particle in particles for label in self._labels.get((words[at], particle), ())}


@cache
def _tables() -> list[dict[str, Any]]:
    import tomllib  # late: a check of data with no request needs no words

    folder, tables = os.path.join(os.path.dirname(__file__), "words"), []
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".toml")):
        with open(os.path.join(folder, name), "rb") as file:
            tables.append(tomllib.load(file))
    return tables


@cache
def listed(section: str, name: str) -> tuple[str, ...]:
    """One list, in all languages. The top level is the section ""."""
    return tuple(word for table in _tables() for word in (table[section] if section else table).get(name, ()))


@cache
def phrases(section: str, *names: str) -> Phrases:
    """A finder for some lists of a section, or all of them."""
    names = names or tuple(_tables()[0][section])
    return Phrases((name, listed(section, name)) for name in names)


@cache
def intents() -> Phrases:
    """What a request permits, and under the label "protect", what it forbids."""
    permits = [(name, listed("permits", name)) for name in _tables()[0]["permits"]]
    return Phrases([*permits, ("protect", listed("", "protect"))])


@cache
def scales(*names: str) -> Phrases:
    """Words on a scale of meaning, labelled "scale:point"."""
    return Phrases(
        (f"{scale}:{point}", words.split())
        for scale, line in enumerate(
            line for name in names or ("opposites", "measures") for line in listed("meaning", name)
        )
        for point, words in enumerate(line.split("|"))
    )


@cache
def stop_words() -> frozenset[str]:
    return frozenset(word for table in _tables() for word in table["stop"].split())


@cache
def numerals(section: str = "numbers") -> dict[str, float]:
    return {word: float(value) for table in _tables() for word, value in table[section].items()}
