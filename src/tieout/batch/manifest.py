"""Read a manifest: JSON Lines, with one pair to a line."""

from __future__ import annotations

import codecs
import io
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any

from tieout.batch.result import Outcome, PairResult
from tieout.batch.stamps import key_of
from tieout.contract import NOTATIONS, Contract
from tieout.errors import TieoutError

# In characters. It keeps a file that is no manifest, such as one huge JSON array, out of memory.
MAX_LINE = 1_000_000

_KEYS = ("before", "after", "id", "asked", "allow", "keep", "exact", *NOTATIONS)


@dataclass(frozen=True, slots=True)
class Job:
    """A pair that is ready to check."""

    before: str  # absolute
    after: str
    contract: Contract
    details: bool
    heading: PairResult  # its result, but for the outcome

    def result(self, outcome: Outcome) -> PairResult:
        if isinstance(outcome, str):
            return replace(self.heading, error=outcome)
        return replace(self.heading, report=outcome)


@dataclass(frozen=True, slots=True)
class Manifest:
    """A manifest as it was when the run began, which can be read any number of times."""

    text: IO[str]
    folder: str
    defaults: Contract
    details: bool

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, with its number. One that is too long is cut just past the limit."""
        self.text.seek(0)
        for number, line in enumerate(iter(lambda: self.text.readline(MAX_LINE + 1), ""), 1):
            rest = line
            while len(rest) > MAX_LINE and not rest.endswith("\n"):
                rest = self.text.readline(MAX_LINE + 1)
            if line.strip() or len(line) > MAX_LINE:
                yield number, line.removesuffix("\n")

    def job(self, number: int, line: str) -> Job | PairResult:
        """The job that a line asks for, or the error that it makes."""
        heading = PairResult(number)
        try:
            entry = _parse(line)
            heading = PairResult(number, _id(entry))
            before, after = _path(entry, "before"), _path(entry, "after")
            heading = replace(heading, before=before, after=after)
            contract = _contract(entry, self.defaults)
        except TieoutError as error:
            return replace(heading, error=str(error))
        before, after = os.path.join(self.folder, before), os.path.join(self.folder, after)
        key = key_of((heading.id, heading.before, heading.after, contract, self.details), (before, after))
        return Job(before, after, contract, self.details, replace(heading, key=key))


@contextmanager
def open_manifest(path: str, defaults: Contract, details: bool) -> Iterator[Manifest]:
    """Work from a copy, since the original may be a pipe, or be edited during the run."""
    with ExitStack() as stack:
        try:
            copy = stack.enter_context(tempfile.TemporaryFile())
            mode = os.stat(path).st_mode
            if not (stat.S_ISREG(mode) or stat.S_ISFIFO(mode)):
                raise TieoutError(f"cannot read {path}: not a file or a pipe")
            with open(path, "rb") as original:
                shutil.copyfileobj(original, copy)
        except OSError as error:
            raise TieoutError(f"cannot read {path}: {error.strerror}") from error
        copy.seek(0)
        wide = copy.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # what Windows PowerShell's `>` writes
        # A stray byte may belong to a file's name, so it is kept.
        encoding, errors = ("utf-16", "replace") if wide else ("utf-8-sig", "surrogateescape")
        text = stack.enter_context(io.TextIOWrapper(copy, encoding, errors))
        piped = stat.S_ISFIFO(mode) or path.startswith(("/dev/stdin", "/dev/fd/"))
        folder = "" if piped else os.path.dirname(path)
        yield Manifest(text, os.path.join(os.getcwd(), folder), defaults, details)


def _parse(line: str) -> dict[str, Any]:
    if len(line) > MAX_LINE:
        raise TieoutError(f"the line is longer than {MAX_LINE:,} characters")
    try:
        entry = json.loads(line)
    except json.JSONDecodeError as error:
        raise TieoutError(f"not valid JSON at column {error.colno}: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise TieoutError("not valid JSON: a number or a nesting is too large") from error
    if not isinstance(entry, dict):
        raise TieoutError('expected an object, such as {"before": "a.csv", "after": "b.csv"}')
    # A table exported as JSON Lines has null in its empty cells.
    return {key: value for key, value in entry.items() if value is not None}


def _id(entry: dict[str, Any]) -> str | int | None:
    name: str | int | None = entry.get("id")
    if name is not None and type(name) not in (str, int):
        raise TieoutError("'id' must be a string or a whole number")
    return name


def _path(entry: dict[str, Any], key: str) -> str:
    if key not in entry:
        raise TieoutError(f"'{key}' is missing")
    path = entry[key]
    with suppress(UnicodeError):
        if isinstance(path, str) and path and b"\0" not in os.fsencode(path):
            return path
    raise TieoutError(f"'{key}' must be the path of a file or a folder")


def _contract(entry: dict[str, Any], defaults: Contract) -> Contract:
    # A misspelt "keep" that went unnoticed would let a fault through.
    if unknown := [key for key in entry if key not in _KEYS]:
        raise TieoutError(f"unknown key '{unknown[0]}'; the keys are {', '.join(_KEYS)}")
    asked, exact = entry.get("asked", defaults.asked), entry.get("exact", defaults.exact)
    if not isinstance(asked, str):
        raise TieoutError("'asked' must be a string")
    if not isinstance(exact, bool):
        raise TieoutError("'exact' must be true or false")
    # Lists add up, as flags do over settings, so that one line's "keep" does not lift the limits set for all.
    allow, keep = _entries(entry, "allow"), _entries(entry, "keep")
    named = {*allow, *keep}
    allow += tuple(item for item in defaults.allow if item not in named)
    keep += tuple(item for item in defaults.keep if item not in named)
    dates, decimal = _notation(entry, "dates") or defaults.dates, _notation(entry, "decimal") or defaults.decimal
    return replace(defaults, asked=asked, allow=allow, keep=keep, exact=exact, dates=dates, decimal=decimal)


def _notation(entry: dict[str, Any], key: str) -> str:
    if key in entry and entry[key] not in NOTATIONS[key]:
        raise TieoutError(f"'{key}' must be one of {', '.join(NOTATIONS[key])}")
    return str(entry.get(key, ""))


def _entries(entry: dict[str, Any], key: str) -> tuple[str, ...]:
    given = entry.get(key, [])
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list) or not all(isinstance(item, str) and item.strip() for item in items):
        raise TieoutError(f"'{key}' must be a list of strings, none of them empty")
    return tuple(items)
