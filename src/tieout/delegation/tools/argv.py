"""The words of one command: its program, options and operands, and its entry in the table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from tieout.delegation.tools import shell
from tieout.delegation.tools.effects import listed, topics_by
from tieout.delegation.tools.places import looks_like_path

Words = Sequence[str]


def unwrapped(words: list[str]) -> list[str]:
    """Without `sudo`, `xargs`, settings and the like."""
    at, wrappers = 0, listed("programs", "wrappers")
    while at < len(words):
        if shell.is_assignment(words[at]):
            at += 1
            continue
        size = 2 if " ".join(words[at : at + 2]) in wrappers else int(program_of(words[at]) in wrappers)
        if not size or at + size >= len(words) or words[at : at + 2] == ["command", "-v"]:
            break
        at += size
        while at < len(words) and (words[at].startswith("-") or words[at][:1].isdecimal()):
            at += 2 if words[at] in listed("programs", "valued") else 1
    return words[at:]


def program_of(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return "python" if name.startswith("python") else "pip" if name == "pip3" else re.sub(r"^mkfs\..*", "mkfs", name)


def operands_of(words: Words) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def paths_in(words: Words) -> list[str]:
    return list(filter(looks_like_path, words))


def values_of(words: Words, *options: str) -> list[str]:
    return [words[at + 1] for at, word in enumerate(words[:-1]) if word in options]


@cache
def _patterns(program: str) -> list[tuple[list[str], str]]:
    commands = topics_by("commands").items()
    return [(pattern.split()[1:], topic) for pattern, topic in commands if pattern.partition(" ")[0] == program]


def topic_of(program: str, words: Words) -> tuple[str | None, list[str]]:
    """The topic that the table gives, and the operands after the subcommand."""
    matches = []
    for pattern, topic in _patterns(program):
        options = [word for word in pattern if word.startswith("-")]
        places = _places_of(operands_of(pattern), words)
        if places is not None and all(has_option(words, option) for option in options):
            first = places[0] if places else len(words)
            matches.append((-first, len(pattern), topic, places[-1] + 1 if places else 0))
    _, _, found, end = max(matches, key=lambda match: match[:2], default=(0, 0, None, 0))
    return found, operands_of(words[end:])


def _places_of(subcommands: Words, words: Words) -> list[int] | None:
    """Only options, and words that may be their values, can stand before a subcommand."""
    places: list[int] = []
    for at, word in enumerate(words):
        if len(places) == len(subcommands):
            break
        if word == subcommands[len(places)]:
            places.append(at)
        elif not word.startswith("-") and not (at and words[at - 1].startswith("-")):
            break
    return places if len(places) == len(subcommands) else None


def has_option(words: Words, option: str) -> bool:
    if option.startswith("--"):
        return any(word.partition("=")[0] == option for word in words)
    return any(re.fullmatch(rf"-[a-zA-Z0]{{0,3}}{option[1]}[a-zA-Z]{{0,3}}(\..*)?", word) for word in words)
