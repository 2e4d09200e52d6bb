"""A file as a model addresses it: numbered lines, and records with named fields."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tieout import formats
from tieout.checker.items import Item, Part, parts_of
from tieout.checker.sequence import grouped
from tieout.document import Role

_EDITABLE = (Role.DATA, Role.PROSE, Role.HEADER, Role.CODE, Role.COMMENT, Role.FORMULA)


class Refused(Exception):
    """What the model asked for cannot be done as it stands. The message goes back to it."""


class Source:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.document = formats.read(name, data)
        self.is_package = self.document.family == "office"

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.document)

    @cached_property
    def values(self) -> list[Item]:
        """What can be set. Of a package, that is the text of its cells and paragraphs."""
        leaves = (leaf for part in self.parts for leaf in part.leaves if leaf.role in _EDITABLE)
        return [leaf for leaf in leaves if leaf.kind != "sheet name"]

    @cached_property
    def records(self) -> list[Item]:
        editable = set(self.values)
        found = (record for part in self.parts for record in part.records)
        return [record for record in found if not editable.isdisjoint(record.leaves)]

    @cached_property
    def rows(self) -> list[list[Item]]:
        """A package has no lines, so each of its rows and paragraphs stands for one."""
        return list(grouped(self.values, lambda leaf: leaf.record).values())

    @cached_property
    def lines(self) -> list[str]:
        if self.is_package:
            return [" ".join(f"[{leaf.node.address}] {shown(leaf)}" for leaf in row) for row in self.rows]
        return self.document.text.removesuffix("\n").split("\n") if self.document.text else []

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line of a text file, and of its end."""
        ends = accumulate((len(line) + 1 for line in self.lines), initial=0)
        return [min(offset, len(self.document.text)) for offset in ends]

    @cached_property
    def _row_numbers(self) -> dict[Item, int]:
        return {leaf: number for number, row in enumerate(self.rows, 1) for leaf in row}

    def line_at(self, offset: int) -> int:
        return max(1, min(bisect_right(self.starts, offset), len(self.lines)))

    def line_of(self, item: Item) -> int:
        if self.is_package:
            return next((self._row_numbers[leaf] for leaf in item.leaves if leaf in self._row_numbers), 1)
        return self.line_at(item.node.start)


def shown(leaf: Item) -> str:
    """A value as a person would type it."""
    return leaf.source if leaf.role is Role.FORMULA else leaf.text


def fields_of(record: Item) -> dict[str, Item]:
    """A record's values by name. A name that is used again gets a number, and a value with none is "text"."""
    found: dict[str, Item] = {}
    uses: dict[str, int] = {}
    for leaf in (leaf for leaf in record.leaves if leaf.role in _EDITABLE):
        name = leaf.field or ("comment" if leaf.role is Role.COMMENT else "text")
        uses[name] = uses.get(name, 0) + 1
        found[name if uses[name] == 1 else f"{name} ({uses[name]})"] = leaf
    return found
