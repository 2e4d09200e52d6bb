"""What an effect acts on, in terms that can be held against the words of a request."""

from __future__ import annotations

from collections.abc import Iterable

from tieout.delegation.language import covered, is_han, keys, stems_in, terms
from tieout.delegation.request import Clause
from tieout.delegation.tools.effects import Effect, parts

MOST_NAMED = 50  # of an effect's paths and names


def first(found: Iterable[Clause]) -> Clause | None:
    return next(iter(found), None)


def stems_of(*names: str) -> list[str]:
    return stems_in(" ".join(word for name in names[:MOST_NAMED] for word in parts(name)))


def base_of(path: str) -> str:
    """Its last part that says something."""
    named = [part for part in path.replace("\\", "/").split("/") if parts(part)]
    return named[-1] if named else ""


def forbids(clause: Clause, effect: Effect) -> bool:
    """A bare "don't push" does. "Push, but don't push to main" leaves the other branches."""
    name = f"asks.{effect.topic}"
    if not clause.forbids(name):
        return False
    rest = clause.stems[clause.forbids_from :]
    verbs = covered(rest, "negations", "pronouns", *(f"asks.{topic}" for topic in keys("asks")))
    limits = terms([word for at, word in enumerate(rest) if at not in verbs])
    return not limits or bool(limits & terms(stems_of(*effect.names, *effect.paths)))


def spares(clause: Clause, target: list[str]) -> bool:
    name = set(target[:-1] if terms(target[:-1]) else target)
    is_chinese = any(map(is_han, clause.stems))  # its object may come before "don't touch"
    spared = clause.stems if is_chinese and clause.spared() else clause.spared()
    return bool(name) and name <= set(spared)


def is_same(name: str, path: str) -> bool:
    from fnmatch import fnmatch  # late: few calls remove anything

    return fnmatch(base_of(path).lower(), base_of(name).lower())


def is_under(name: str, path: str) -> bool:
    return f"/{name.strip('./')}/".lower() in f"/{path}".lower().rstrip("/")
