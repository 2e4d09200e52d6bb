"""The word tables in `words/`, one per language, merged."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from tieout.checker.tokens import CJK, simplified, stem

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+(?:'[a-z]+)?")


def _key(text: str) -> tuple[str, ...]:
    return tuple(stem(word, whole=True) for word in _WORD.findall(text.casefold().replace("’", "'")))


class Phrases:
    """Finds labelled phrases in text, whatever their inflection."""

    def __init__(self, table: Iterable[tuple[str, Iterable[str]]]) -> None:
        self._labels: dict[tuple[str, ...], set[str]] = {}
        for label, phrases in table:
            for phrase in phrases:
                self._labels.setdefault(_key(phrase), set()).add(label)
        self._longest = max(map(len, self._labels), default=0)

    def find(self, text: str, verbs: frozenset[str] = frozenset()) -> set[str]:
        """The labels of the phrases in `text`. A phrase hides the shorter ones inside it.

        The labels in `verbs` do not count after an article.
        """
        words, found, at = _key(simplified(text)), set[str](), 0
        while at < len(words):
            size = next((n for n in range(self._longest, 0, -1) if words[at : at + n] in self._labels), 0)
            if size:
                noun = verbs and at and words[at - 1] in map(stem, listed("", "articles"))
                found |= self._labels[words[at : at + size]] - (verbs if noun else frozenset())
            at += size or 1
        return found


@cache
def _tables() -> list[dict[str, Any]]:
    files = sorted(Path(__file__).with_name("words").glob("*.toml"))
    return [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]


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
