"""One thing that a call does, and the table that says what programs do."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from tieout.delegation.work import Work


class Effect(NamedTuple):
    topic: str  # a key of the table, and of each language's verbs
    work: Work
    critical: bool
    why: str
    paths: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # what else it acts on: tables, branches, hosts, search terms
    command: str = ""  # as a user might have typed it
    sieve: str = ""  # the test by which it picks its files: a key of `sieves`


def effect(topic: str, paths: Iterable[str] = (), names: Iterable[str] = ()) -> Effect:
    entry = _table()["topics"][topic]
    return Effect(topic, entry["work"], entry.get("critical", False), entry["why"], tuple(paths), tuple(names))


def read_toml(*path: str) -> dict[str, Any]:
    """A file of this package's data. importlib.resources would take longer to import than a hook has."""
    import tomllib  # late, for the same reason

    with open(os.path.join(os.path.dirname(os.path.dirname(__file__)), *path), "rb") as file:
        return tomllib.load(file)


def entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",") if entry.strip()]


@cache
def _table() -> dict[str, Any]:
    return read_toml("tools", "programs.toml")


@cache
def listed(section: str, key: str) -> tuple[str, ...]:
    return tuple(entries(_table()[section][key]))


@cache
def topics_by(key: str) -> dict[str, str]:
    """The topic of each of the `commands`, `tools` or `verbs`."""
    return {entry: topic for topic, lists in _table()["topics"].items() for entry in entries(lists.get(key, ""))}


def parts(name: str) -> list[str]:
    """The words of an identifier or a path, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def topic_in(*names: str) -> str | None:
    """The topic of the first verb in these names: `get_deploy_status` only reads."""
    verbs = topics_by("verbs")
    return next((verbs[word] for name in names for word in parts(name) if word in verbs), None)
