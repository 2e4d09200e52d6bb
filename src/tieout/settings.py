"""Settings from `tieout.toml`, or from `[tool.tieout]` in `pyproject.toml`. `check` as a function reads none."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from tieout.contract import NOTATIONS
from tieout.errors import TieoutError

SECTIONS = ("hooks", "policy")


class Settings(NamedTuple):
    allow: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    exact: bool = False
    strict: bool = False
    dates: str = ""
    decimal: str = ""

    def under_flags(
        self, allow: Sequence[str], keep: Sequence[str], exact: bool | None, strict: bool | None
    ) -> Settings:
        """Flags win. Lists add up, so that one `--keep` does not lift every limit that the project has set."""
        return self._replace(
            allow=(*allow, *(entry for entry in self.allow if entry not in allow and entry not in keep)),
            keep=(*keep, *(entry for entry in self.keep if entry not in allow and entry not in keep)),
            exact=self.exact if exact is None else exact,
            strict=self.strict if strict is None else strict,
        )


def load(folder: str | os.PathLike[str] = ".") -> Settings:
    """The nearest settings in `folder` or above it, looking no further than the root of its repository."""
    found = nearest(folder)
    return _validate(found) if found else Settings()


class Found(NamedTuple):
    """One file's settings as they stand. Each of SECTIONS is validated by the code that reads it."""

    table: dict[str, Any]
    path: str
    source: str  # how an error names it


def nearest(folder: str | os.PathLike[str] = ".") -> Found | None:
    folder = os.path.abspath(folder)
    while True:
        path = os.path.join(folder, "tieout.toml")
        if (data := _read(path)) is not None:
            return Found(_parse(data, path), path, path)
        path = os.path.join(folder, "pyproject.toml")
        # A pyproject.toml that never mentions tieout is not parsed: its mistakes should not stop a check.
        if (data := _read(path)) and b"tieout" in data:
            tools = _parse(data, path).get("tool")
            if isinstance(tools, dict) and "tieout" in tools:
                source = f"{path}, [tool.tieout]"
                if not isinstance(tools["tieout"], dict):
                    raise TieoutError(f"{source}: expected a table")
                return Found(tools["tieout"], path, source)
        parent = os.path.dirname(folder)
        if parent == folder or os.path.lexists(os.path.join(folder, ".git")):
            return None
        folder = parent


def _read(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}") from error


def _parse(data: bytes, path: str) -> dict[str, Any]:
    import tomllib  # late: most runs have no settings

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TieoutError(f"{path} is not valid TOML: {error}") from error


def _validate(found: Found) -> Settings:
    source = found.source
    values: dict[str, Any] = {}
    for key, value in found.table.items():
        if key in SECTIONS:
            continue
        if key not in Settings._fields:
            known = ", ".join((*Settings._fields, *SECTIONS))
            raise TieoutError(f"{source}: unknown setting '{key}'; the settings are {known}")
        if isinstance(Settings._field_defaults[key], bool):
            if not isinstance(value, bool):
                raise TieoutError(f"{source}: '{key}' must be true or false")
            values[key] = value
        elif key in NOTATIONS:
            if value not in NOTATIONS[key]:
                raise TieoutError(f"{source}: '{key}' must be one of {', '.join(NOTATIONS[key])}")
            values[key] = value
        elif isinstance(value, list) and all(isinstance(entry, str) and entry.strip() for entry in value):
            values[key] = tuple(value)
        else:
            raise TieoutError(f"{source}: '{key}' must be a list of strings, none of them empty")
    return Settings(**values)
