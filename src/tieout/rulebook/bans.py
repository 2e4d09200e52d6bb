"""Decide whether a banned term that was found is really a violation, and what could stand in its place."""

from __future__ import annotations

import re

from tieout.rulebook.checks import Ban, Term, either, quoted
from tieout.rulebook.terms import Hit, compiled

_REACH = 60  # characters on each side in which a path or an exception is looked for
_BEFORE, _AFTER = re.compile(r"[\w./\\@-]*\Z", re.ASCII), re.compile(r"(?:[\w/\\@-]|\.(?=\w))*", re.ASCII)
_NAME_OF_A_THING = re.compile(r"^(?:/|--?|\.|@)\w|\w\.[a-z]\w|/.*/|\\")  # a path, an option, a file or a host
_SENTENCE_START = re.compile(r"(?:\A|\n|[.!?:]\s)[\s\"“‘(]*\Z")
_GROUP = re.compile(r"\$(\d)")


def replacements(ban: Ban, hit: Hit) -> tuple[str, ...]:
    def group(match: re.Match[str]) -> str:
        return hit.groups[int(match[1]) - 1] if 0 < int(match[1]) <= len(hit.groups) else match[0]

    return tuple(_GROUP.sub(group, option) for option in ban.instead)


def starts_sentence(words: str, start: int) -> bool:
    return bool(_SENTENCE_START.search(words, max(0, start - _REACH), start))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def is_excused(ban: Ban, hit: Hit, words: str) -> bool:
    """It is, where it is part of its own replacement, of an exception, or of a name such as config.yaml."""
    start, end = hit.span
    found = words[start:end]
    for option in replacements(ban, hit):
        if len(option) > len(found) and _stands_around(option, words, hit, cased=ban.term.cased):
            return True
        if found == option or (not ban.term.cased and _is_recased(found, option, starts_sentence(words, start))):
            return True
    if any(_covers(exception, words, hit) for exception in ban.exceptions):
        return True
    return ban.term.where in ("prose", "headings") and ban.term.whole_words and _in_name(words, start, end)


def _is_recased(found: str, option: str, opens_sentence: bool) -> bool:
    return (found == option.upper() != option.title() and option.islower()) or (
        opens_sentence and option.islower() and found == capitalised(option)
    )


def _stands_around(option: str, words: str, hit: Hit, *, cased: bool) -> bool:
    start, end = hit.span
    around = words[max(0, end - len(option)) : start + len(option)]
    return option in around if cased else option.lower() in around.lower()


def _covers(exception: Term, words: str, hit: Hit) -> bool:
    start, end = hit.span
    near = compiled(exception).finditer(words, max(0, start - _REACH), end + _REACH, overlapped=True, timeout=1)
    return any(match.start() <= start and end <= match.end() for match in near)


def _in_name(words: str, start: int, end: int) -> bool:
    before, after = _BEFORE.search(words, max(0, start - _REACH), start), _AFTER.match(words, end, end + _REACH)
    assert before and after
    found = words[start:end]
    if not (before[0] or after[0]) or not (found[0].isalnum() and found.isascii()):
        return False
    return bool(_NAME_OF_A_THING.search(f"{before[0]}{'x' * len(found) if found[0].isupper() else found}{after[0]}"))


def message(ban: Ban, found: str, options: tuple[str, ...]) -> str:
    if ban.note:
        return (
            ban.note.replace("%s", found) if found in ban.note or "%s" in ban.note else f"{quoted(found)}: {ban.note}"
        )
    ways = [f"use {either(filter(None, options))}"] * any(options) + ["leave it out"] * ("" in options)
    return f"{quoted(found)}: {', or '.join(ways)}" if ways else f"{quoted(found)} is not allowed"
