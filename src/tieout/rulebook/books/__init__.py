"""A rule book's bytes → its rules."""

from __future__ import annotations

import os

from tieout.errors import TieoutError
from tieout.formats.decode import decode
from tieout.rulebook.books import glossary, lists, native, vale
from tieout.rulebook.checks import Rule


def read_book(name: str, data: bytes) -> list[Rule]:
    """`name` is the book's path, whose ending gives its form. Raises TieoutError."""
    suffix = os.path.splitext(name)[1].lower()
    decoded = decode(data)
    try:
        if decoded is None:
            raise ValueError("a rule book must be text: Markdown, a plain list, CSV, Vale's YAML or TOML")
        if suffix in (".yml", ".yaml"):
            rules = vale.read(name, decoded.text)
        elif suffix == ".toml":
            rules = native.read(name, decoded.text)
        elif suffix in (".csv", ".tsv"):
            rules = glossary.read_csv(name, decoded.text)
        else:
            rules = lists.read(name, decoded.text)
        if not rules:
            raise ValueError("it holds no rules")
    except ValueError as error:
        raise TieoutError(f"{name}: {error}") from error
    return rules
