"""Words, and the lists of them in `words/`: one TOML file for each language, all of which apply at once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from tieout.delegation.tools.effects import entries, read_toml

_HAN = "\u3400-\u9fff"
_WORD = rf"[{_HAN}]|[^\W_{_HAN}]+(?:['’][a-z]+)?"
_ENDINGS = ("ing", "ed", "es", "s", "e")
_LEAST_STEM = 3
_SHORT_SYLLABLE = r"[^aeiou][aeiou][^aeiouwxy]"


class Word(NamedTuple):
    stem: str  # a Chinese character is a word
    start: int
    end: int


class Hit(NamedTuple):
    """Where a phrase stands, in words."""

    start: int
    end: int


def words_in(text: str) -> list[Word]:
    return [Word(stem(found[0]), *found.span()) for found in re.finditer(_pattern(text), _simplified(text))]


def stems_in(text: str) -> list[str]:
    return [word.stem for word in words_in(text)]


def _pattern(text: str) -> str:
    return r"[A-Za-z0-9]+(?:'[a-z]+)?" if text.isascii() else _WORD  # a class of all Chinese takes 2 ms to compile


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    word = word.lower().replace("’", "'")
    ending = next((each for each in _ENDINGS if word.endswith(each) and len(word) - len(each) >= _LEAST_STEM), "")
    word = word.removesuffix(ending)
    if ending not in ("", "s") and re.fullmatch(_SHORT_SYLLABLE, word):
        return f"{word}e"  # "noted" is "note", and not "not"
    return word[:-1] if len(word) > _LEAST_STEM and word[-1] == word[-2] else word


def is_han(word: str) -> bool:
    return _HAN[0] <= word[:1] <= _HAN[-1]


def _simplified(text: str) -> str:
    if text.isascii() or not any(map(is_han, text)):
        return text
    folded: str = _converter().convert(text.encode(errors="replace").decode())
    return folded if len(folded) == len(text) else text


@cache
def _converter() -> Any:
    import opencc  # late: most requests are not in Chinese

    return opencc.OpenCC("t2s")


@cache
def _languages() -> list[dict[str, Any]]:
    names = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "words")))
    return [read_toml("words", name) for name in names if name.endswith(".toml")]


def keys(section: str) -> list[str]:
    return list(_languages()[0][section])


@cache
def _phrases(name: str) -> dict[str, list[tuple[str, ...]]]:
    """A list such as "leads" or "asks.push", by each phrase's first word, the longest first."""
    section, _, key = name.rpartition(".")
    found: dict[str, list[tuple[str, ...]]] = {}
    for language in _languages():
        for entry in entries((language.get(section, {}) if section else language).get(key, "")):
            phrase = tuple(entry) if is_han(entry) else tuple(map(stem, entry.split()))
            found.setdefault(phrase[0], []).append(phrase)
    return {first: sorted(phrases, key=len, reverse=True) for first, phrases in found.items()}


def hits(name: str, stems: Sequence[str]) -> Iterator[Hit]:
    phrases = _phrases(name)
    for at, first in enumerate(stems):
        for phrase in phrases.get(first, ()):
            if tuple(stems[at : at + len(phrase)]) == phrase:
                yield Hit(at, at + len(phrase))
                break


def has(name: str, stems: Sequence[str]) -> bool:
    return any(hits(name, stems))


def covered(stems: Sequence[str], *names: str) -> set[int]:
    """The places of the words that are part of a listed phrase."""
    return {at for name in names for hit in hits(name, stems) for at in range(*hit)}


def terms(stems: Sequence[str]) -> set[str]:
    """The words that carry meaning. For Chinese, they are pairs of characters."""
    empty = covered(stems, "stop")
    kept = ["" if at in empty else each for at, each in enumerate(stems)]
    pairs = {first + second for first, second in pairwise(kept) if is_han(first) and is_han(second)}
    return pairs | {each for each in kept if len(each) > 1}
