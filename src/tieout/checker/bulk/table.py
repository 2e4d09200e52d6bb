"""A large delimited table as columns of text, with no node for any cell."""

from __future__ import annotations

import csv
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count, pairwise, repeat
from operator import is_, not_

from tieout import formats, limits
from tieout.formats import validators
from tieout.formats.decode import Decoded, decode

Row = tuple[str, ...]

HEAD_ROWS = 250  # more than the reader looks at to find the separator, the titles and the header
_HEAD_BYTES = 16_384
_WHOLE_FILE_VALIDATORS = (validators.ALONE, validators.WITH_LIBRARY, validators.LINKED)


class Table:
    """The records of a file. `rows` have the usual number of cells; a title, or a row cut short, is among the `odd`."""

    def __init__(self, name: str, decoded: Decoded, separator: str, earlier: Table | None = None) -> None:
        """Lines that an `earlier` version had share its cells, which spares their time and memory."""
        self.name, self.decoded, self._separator = name, decoded, separator
        self._lines = decoded.text.split("\n")
        self._one_per_line = '"' not in decoded.text or not any(line.count('"') % 2 for line in self._lines)
        self._records, self._ends = self._by_line(earlier) if self._one_per_line else self._across_lines()
        widths = Counter(map(len, self._records))
        self.width = width = max(widths.keys() - {0}, key=widths.__getitem__)
        usual = [len(cells) == width and bool(cells[0].strip() or "".join(cells).strip()) for cells in self._records]
        self.rows = list(compress(self._records, usual))
        self._places = list(compress(count(), usual))  # each row's place among the records
        self._odd = [place for place in compress(count(), map(not_, usual)) if self._records[place]]
        self.beside_odd = {bisect(self._places, place) for place in self._odd}  # the rows that follow an odd record

    def _by_line(self, earlier: Table | None) -> tuple[list[Row], Sequence[int]]:
        """The records, and how many lines come before each."""
        known: dict[str, Row] = {}
        if earlier and earlier._one_per_line and earlier._separator == self._separator:
            known = dict(zip(earlier._lines, earlier._records, strict=True))
        found = list(map(known.get, self._lines))
        fresh = csv.reader(compress(self._lines, map(is_, found, repeat(None))), delimiter=self._separator)
        return [tuple(next(fresh)) if cells is None else cells for cells in found], range(len(found) + 1)

    def _across_lines(self) -> tuple[list[Row], Sequence[int]]:
        # The reader joins the lines of a quoted cell as they come, so they need their ends back.
        reader = csv.reader(map("{}\n".format, self._lines), delimiter=self._separator)
        records, ends = [], [0]
        for cells in reader:
            records.append(tuple(cells))
            ends.append(reader.line_num)
        return records, ends

    @cached_property
    def columns(self) -> list[Row]:
        return list(zip(*self.rows, strict=True))

    @cached_property
    def folded(self) -> list[str]:
        """Each row as words in lower case, to search in."""
        return [" ".join(row).casefold() for row in self.rows]

    def line_of(self, row: int) -> int:
        return self._ends[self._places[row]] + 1

    def odd_lines(self) -> set[int]:
        return {self._ends[place] + 1 for place in self._odd}

    def with_only(self, rows: Iterable[int]) -> bytes:
        """The file with the other rows blanked out, so that these stay on their lines."""
        lines = [""] * len(self._lines)
        for place in (*self._odd, *map(self._places.__getitem__, rows)):
            start, end = self._ends[place : place + 2]
            lines[start:end] = self._lines[start:end]
        runs = pairwise([*self.decoded.line_ends, (len(lines), "")])
        text = "".join(ending.join(lines[start - 1 : end - 1]) + ending for (start, ending), (end, _) in runs)
        return ("\ufeff" * self.decoded.bom + text + lines[-1]).encode(self.decoded.encoding)


def cut(name: str, data: bytes, earlier: Table | None = None) -> Table | None:
    """None unless the file is a table written so plainly that every reader cuts it alike."""
    separator = _separator(name, data) if len(data) <= limits.MAX_FILE_BYTES else ""
    decoded = decode(data) if separator else None
    if not separator or not decoded or any(ending == "\r" for _, ending in decoded.line_ends):
        return None
    if "\0" in decoded.text or "\ufffd" in decoded.text or not _plainly_quoted(decoded.text, separator):
        return None
    try:
        return Table(name, decoded, separator, earlier)
    except csv.Error:  # a cell too long for it
        return None


def _separator(name: str, data: bytes) -> str:
    """What stands between the cells, where the start of the file reads as a table."""
    head = data[:_HEAD_BYTES]
    # The first cut may fall inside a quoted cell or a character.
    for end in [match.end() for match in re.finditer(b"\n\0?", head)][:-9:-1]:
        document = formats.read(name, head[:end])
        if any(each.suits(document) for kind in _WHOLE_FILE_VALIDATORS for each in kind):
            break  # such as a transit feed, whose every id must be looked at
        if document.family == "table":
            rows = document.root.children
            between = Counter(document.text[a.end : b.start] for row in rows for a, b in pairwise(row.children))
            return next((text for text, _ in between.most_common(1) if len(text) == 1), "")
        if not any(entry.name == document.expected and entry.family == "table" for entry in formats.known()):
            break
    return ""


def _plainly_quoted(text: str, separator: str) -> bool:
    """Whether quotes only ever enclose whole cells."""
    if '"' not in text:
        return True
    stop = re.escape(separator) + r"\n"
    return bool(re.fullmatch(rf'(?:[^"]++|(?<![^{stop}])(?:"[^"]*+")++(?![^{stop}]))*+', text))
