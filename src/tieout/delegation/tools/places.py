"""What a path says of how much its file matters."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from tieout.delegation.tools.effects import Effect, effect, listed, parts

_NOWHERE = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "$null")
_MOST_EXPANDED = 64


class Surroundings(NamedTuple):
    folder: str = ""  # the project, which may itself be in a temporary folder
    made: Collection[str] = ()  # the files that the agent created

    def relative(self, path: str) -> str:
        path, folder = (posixpath.normpath(each.replace("\\", "/")) for each in (path, self.folder))
        return "." if path == folder else path.removeprefix(f"{folder}/")

    def is_own(self, path: str) -> bool:
        return self.relative(path) in map(self.relative, self.made)

    def is_litter(self, path: str) -> bool:
        inner = self.relative(path)
        if self.folder and f"{self.folder}/".startswith(f"{inner.rstrip('/*')}/"):
            return False  # it holds the project
        return is_throwaway(inner)

    def weighed(self, found: Effect) -> Effect:
        """The effect, made lighter or graver by its paths."""
        if found.topic in ("remove", "discard") and found.paths:
            kept = tuple(path for path in found.paths if not (self.is_litter(path) or self.is_own(path)))
            return found._replace(paths=kept) if kept else effect("tidy", found.paths)
        if found.topic in ("create", "change", "run") and (guarded := list(filter(self._is_guarded, found.paths))):
            return found._replace(critical=True, why="changes settings beyond the task", paths=tuple(guarded))
        return found

    def _is_guarded(self, path: str) -> bool:
        inner = self.relative(path).lower()
        return inner.startswith(listed("places", "system")) or any(
            place in f"/{inner}/" for place in listed("places", "guarded")
        )


def is_throwaway(path: str) -> bool:
    path = path.lower()
    *folders, name = path.split("/")
    # Above a project, a folder may be called anything.
    near = folders[-1:] if path.startswith(("/", "~")) else folders
    return (
        path.startswith(listed("places", "temporary"))
        or any(each in listed("places", "made") for each in (*near, name))
        or name in listed("places", "made_files")
        or name.endswith(listed("places", "made_endings"))
        or any(each.endswith("cache") for each in (*folders[-2:], name))
        or _is_scratch(name, near)
    )


def _is_scratch(name: str, folders: list[str]) -> bool:
    """By a word of its name. temp_readings.csv and src/debug.py are somebody's work."""
    stem, _, ending = name.rpartition(".")
    words = set(listed("places", "scratch"))
    is_slight = ending in listed("places", "slight") or is_code(name)
    return "src" not in folders and ((stem or ending) in words or (is_slight and bool(words & set(parts(stem)))))


def is_vital(path: str) -> bool:
    is_all_code = path.startswith("*.") and is_code(path)
    name = posixpath.basename(path.rstrip("/*")).lower()
    return is_all_code or name in ("", ".", "..", "~", *listed("places", "vital"))


def is_code(path: str) -> bool:
    return path.rpartition(".")[2].lower() in listed("places", "code")


def is_file(word: str) -> bool:
    return bool(word) and not word.startswith(_NOWHERE) and word.lower() != "nul"


def looks_like_path(word: str) -> bool:
    stem, dot, ending = word.rpartition(".")
    is_plain = not any(mark in word for mark in ("\n", "://", "|", "\\", "=")) and not word.startswith(("-", "s/"))
    return is_plain and ("/" in word or bool(dot and ending.isalnum() and not ending.isdecimal() and stem != "."))


def expanded(word: str) -> list[str]:
    """`a.{js,css}` as a shell spells it out."""
    head, _, rest = word.partition("{")
    choices, closed, tail = rest.partition("}")
    if not closed or "," not in choices or word.count(",") > _MOST_EXPANDED:
        return [word]
    tails = expanded(tail)
    return [head + choice + end for choice in choices.split(",") for end in tails][:_MOST_EXPANDED]
