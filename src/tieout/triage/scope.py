"""The `[hooks]` settings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from tieout import settings
from tieout.errors import TieoutError

_CODE = ("guards", "full")
_MOST_ROUNDS = 5  # Cursor follows up no more often than this


class Scope(NamedTuple):
    """How much of a project is checked."""

    code: str = "guards"  # or "full", as for a document
    skip: tuple[str, ...] = ()  # patterns, as in .gitignore


class HookSettings(NamedTuple):
    scope: Scope = Scope()
    rules: tuple[str, ...] = ()  # the paths of rule books
    rounds: int = 2  # how often one turn may be sent back


def load(folder: str | os.PathLike[str] = ".") -> HookSettings:
    found = settings.nearest(folder)
    if found is None or "hooks" not in found.table:
        return HookSettings()
    table, source = found.table["hooks"], f"{found.source}, [hooks]"
    if not isinstance(table, dict):
        raise TieoutError(f"{source}: expected a table")
    known = (*Scope._fields, "rules", "rounds")
    if unknown := [key for key in table if key not in known]:
        raise TieoutError(f"{source}: unknown setting '{unknown[0]}'; the settings are {', '.join(known)}")
    rounds = table.get("rounds", HookSettings().rounds)
    if type(rounds) is not int or not 0 <= rounds <= _MOST_ROUNDS:
        raise TieoutError(f"{source}: 'rounds' must be a whole number from 0 to {_MOST_ROUNDS}")
    books = (os.path.join(os.path.dirname(found.path), book) for book in _strings(table, "rules", source))
    return HookSettings(_scope(table, source), tuple(books), rounds)


def recorded(receipt: Mapping[str, object] | None) -> Scope | None:
    """The scope under which a hook checked a step of the history. None for any other step."""
    return _scope(receipt, "a step's receipt") if receipt and "agent" in receipt else None


def _scope(table: Mapping[str, object], source: str) -> Scope:
    code = table.get("code", _CODE[0])
    if code not in _CODE:
        raise TieoutError(f"{source}: 'code' must be one of {', '.join(_CODE)}")
    return Scope(str(code), _strings(table, "skip", source))


def _strings(table: Mapping[str, object], key: str, source: str) -> tuple[str, ...]:
    value = table.get(key, [])
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) and entry.strip() for entry in entries):
        raise TieoutError(f"{source}: '{key}' must be a list of strings, none of them empty")
    return tuple(entries)
