"""Put a row in a settings file, and keep every other byte.

TOML has several ways to write one table. Rather than know them all, this tries the few small edits that could serve,
and takes the first after which the file parses to exactly what it should.
"""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tieout.delegation.policy_rows import Row, read_row
from tieout.errors import TieoutError

_ANSWER = re.compile(r"""(["'])\s*(?:silent|disclose|consult|calibrate\s+(?:less|more))\s*\1""", re.IGNORECASE)
_BOM = "\ufeff"


def as_line(steps: str, answer: str) -> str:
    return f'{json.dumps(steps, ensure_ascii=False)} = "{answer}"'


def with_row(text: str, path: str, row: Row) -> str:
    """The text of the settings at `path`, with `row` added or in place of the one for the same steps."""
    keys = ["tool", "tieout", "policy"] if os.path.basename(path) == "pyproject.toml" else ["policy"]
    table = wanted = _parsed(text) or {}
    for key in keys:
        table = table.setdefault(key, {})
    known = [steps for steps, answer in table.items() if read_row(steps, answer).steps == row.steps]
    if len(known) < 2:
        table[known[0] if known else row.steps] = row.answer
        for edited in _replacements(text, row) if known else _additions(text, keys, row):
            if _parsed(edited) == wanted:
                return edited
    raise TieoutError(f"cannot change {path} without rewriting it; add this by hand: {as_line(row.steps, row.answer)}")


def _replacements(text: str, row: Row) -> Iterator[str]:
    for found in _ANSWER.finditer(text):
        yield f"{text[: found.start()]}{found[1]}{row.answer}{found[1]}{text[found.end() :]}"


def _additions(text: str, keys: list[str], row: Row) -> Iterator[str]:
    line, newline = as_line(row.steps, row.answer), "\r\n" if "\r\n" in text else "\n"
    answers = [found.end() for found in _ANSWER.finditer(text)][::-1]
    for at in [*answers, *(found.end() for found in re.finditer("policy", text))]:
        end = at + len(text[at:].partition("\n")[0].removesuffix("\r"))
        for depth in range(len(keys) + 1):  # under the table's own header, or as a dotted key further up
            yield text[:end] + newline + ".".join([*keys[len(keys) - depth :], line]) + text[end:]
    for at in answers:  # in an inline table
        yield f"{text[:at]}, {line}{text[at:]}"
    gap = "" if not text.removeprefix(_BOM) else newline if text.endswith("\n") else newline * 2
    yield f"{text}{gap}[{'.'.join(keys)}]{newline}{line}{newline}"


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text.removeprefix(_BOM))
    except tomllib.TOMLDecodeError:
        return None
