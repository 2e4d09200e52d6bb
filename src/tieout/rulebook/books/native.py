"""tieout's own form, in TOML, for rules that must be exact about what they mean."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from typing import Any, cast, get_args

from tieout.rulebook import grammar, units
from tieout.rulebook.checks import SOME, Ban, Bounds, Check, Count, Rule, Term, Use, Where
from tieout.rulebook.terms import compiled

VERSION = 1

_TYPES: dict[str, type] = {
    **dict.fromkeys(("ban", "use", "except", "require", "files"), list),
    **dict.fromkeys(("text", "where", "count", "mark", "per"), str),
    **dict.fromkeys(("least", "most", "priority"), int),
    **dict.fromkeys(("regex", "match_case", "advice", "judge"), bool),
}
_NEEDS: dict[str, tuple[str, ...]] = {
    "use": ("ban",),
    "except": ("ban",),
    "mark": ("count",),
    "per": ("count",),
    "judge": ("text",),
}
_NEEDS |= dict.fromkeys(("regex", "match_case", "where"), ("ban", "require"))
_CHOICES = {"where": get_args(Where), "count": units.UNITS, "per": units.SCOPES}
_NAMES = {list: "a string or a list of strings", str: "a string", int: "a whole number", bool: "true or false"}
_MARKED = ("letter", "part", "section")


def read(name: str, source: str) -> list[Rule]:
    try:
        book = tomllib.loads(source)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid TOML: {error}") from error
    if book.pop("version", VERSION) != VERSION:
        raise ValueError(f"this tieout reads rule books of version {VERSION}")
    tables = book.pop("rule", [])
    if book or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("a rule book in TOML holds `version` and [[rule]] tables, and nothing else")
    lines = [number for number, line in enumerate(source.split("\n"), 1) if re.match(r"\s*\[\[\s*rule\s*\]\]", line)]
    rules = []
    for index, table in enumerate(tables):
        line = lines[index] if len(lines) == len(tables) else None
        try:
            rules.append(_rule(name, line, _validated(table)))
        except ValueError as error:
            raise ValueError(f"{f'line {line}' if line else f'rule {index + 1}'}: {error}") from error
    return rules


def _validated(table: dict[str, Any]) -> dict[str, Any]:
    table = {key: [value] if _TYPES.get(key) is list and type(value) is str else value for key, value in table.items()}
    for key, value in table.items():
        if key not in _TYPES:
            raise ValueError(f"unknown key '{key}'; the keys are {', '.join(_TYPES)}")
        if type(value) is not _TYPES[key] or (type(value) is list and not all(type(each) is str for each in value)):
            raise ValueError(f"'{key}' must be {_NAMES[_TYPES[key]]}")
        if key in _CHOICES and value not in _CHOICES[key]:
            raise ValueError(f"'{key}' must be one of {', '.join(_CHOICES[key])}")
        if key in _NEEDS and not any(other in table for other in _NEEDS[key]):
            raise ValueError(f"'{key}' goes with '{_NEEDS[key][0]}'")
    return table


def _rule(name: str, line: int | None, table: dict[str, Any]) -> Rule:
    text, checks, judged = table.get("text", "").strip(), tuple(_checks(table)), table.get("judge", False)
    if not checks and not text:
        raise ValueError("a rule needs 'text', 'ban', 'require' or 'count'")
    if not checks and not judged:
        checks, is_whole = grammar.read_rule(text)
        judged = not is_whole
    rest = {"advice": table.get("advice", False), "priority": table.get("priority", 0)}
    return Rule(
        text or "; ".join(map(str, checks)), name, line, checks, judged, files=tuple(table.get("files", ())), **rest
    )


def _checks(table: dict[str, Any]) -> Iterator[Check]:
    bounded = "least" in table or "most" in table
    bounds = Bounds(table.get("least", 0), table.get("most")) if bounded else SOME
    if bounds.least < 0 or not bounds.hold(bounds.least):
        raise ValueError("'least' and 'most' leave no number that would do")
    if bounded and "require" not in table and "count" not in table:
        raise ValueError("'least' and 'most' go with 'require' or 'count'")
    exceptions = tuple(_terms(table, "except"))
    for term in _terms(table, "ban"):
        yield Ban(term, tuple(table.get("use", ())), exceptions, "" if "use" in table else table.get("text", ""))
    yield from (Use((term,), bounds) for term in _terms(table, "require"))
    if unit := table.get("count"):
        if (unit in _MARKED) != bool(table.get("mark")):
            raise ValueError(f"'mark' is needed for a count of {', '.join(_MARKED)}, and for no other")
        if "per" in table and unit not in units.IN_WORDS:
            raise ValueError(f"'per' goes with a count of {', '.join(units.IN_WORDS)}")
        yield Count(unit, bounds, table.get("mark", ""), table.get("per", ""))


def _terms(table: dict[str, Any], key: str) -> Iterator[Term]:
    is_pattern, where = table.get("regex", False), cast(Where, table.get("where", "prose"))
    for text in table.get(key, ()):
        if not text.strip():
            raise ValueError(f"'{key}' holds an empty term")
        term = Term(text, is_pattern, table.get("match_case", False), not is_pattern, where)
        try:
            if is_pattern:
                compiled(term)
        except ValueError as error:
            raise ValueError(f"cannot use the pattern {term}: {error}") from error
        yield term
