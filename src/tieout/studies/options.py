"""A study's options: one frozen dataclass gives the flags of `tieout bench`, and the `-T` arguments of Inspect.

    @dataclass(frozen=True)
    class Options:
        round_trips: int = option(10, "round trips in each chain")
        sizes: tuple[int, ...] = option((10, 50), "how many rules")
        judge: str = helper("the model that judges coherence")

A field is a bool (False by default), an int, a float, a str ("" for none; paths too) or a tuple of int or str.
Studies that share a field's name share the flag, so they must agree on its type.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field, fields
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from tieout.errors import TieoutError

T = TypeVar("T")


def option(default: T, meaning: str, *, metavar: str = "") -> T:
    return field(default=default, metadata={"help": meaning, "metavar": metavar})


def helper(meaning: str) -> str:
    """An option that names a second model, such as a judge. `Trial.helper` gives that model."""
    return field(default="", metadata={"help": meaning, "metavar": "MODEL", "helper": True})


def helpers_in(options: Any) -> dict[str, str]:
    """The name of each second model that is set, by its option."""
    named = {item.name: getattr(options, item.name) for item in fields(options) if item.metadata.get("helper")}
    return {key: name for key, name in named.items() if name}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def filled(kind: type[T], given: Mapping[str, object]) -> T:
    """Options from values of the right types, or from text as it is typed: `10,50` for a tuple."""
    hints = get_type_hints(kind)
    if unknown := [name for name in given if name not in hints]:
        raise TieoutError(f"there is no option {unknown[0]!r}; the options are {', '.join(hints)}")
    return kind(**{name: _converted(name, value, hints[name]) for name, value in given.items()})


def _converted(name: str, value: object, hint: Any) -> object:
    if get_origin(hint) is tuple:
        items = value if isinstance(value, list | tuple) else str(value).split(",")
        return tuple(_converted(name, str(item).strip(), get_args(hint)[0]) for item in items if str(item).strip())
    try:
        return {"true": True, "false": False}[str(value).lower()] if hint is bool else hint(str(value))
    except (ValueError, KeyError):
        wanted = {bool: "true or false", int: "a whole number"}.get(hint, "a number")
        raise TieoutError(f"{flag_of(name)} takes {wanted}, not {value!r}") from None
