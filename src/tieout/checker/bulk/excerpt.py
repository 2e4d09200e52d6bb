"""Choose the rows that the full check must see: each exception with its surroundings, and witnesses for the rest."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count, islice
from operator import gt

from tieout.checker.bulk.figures import Sums
from tieout.checker.bulk.laws import law_of
from tieout.checker.bulk.pairing import pair
from tieout.checker.bulk.table import HEAD_ROWS, Table
from tieout.checker.request import Request
from tieout.checker.sequence import rising
from tieout.checker.terms import terms
from tieout.checker.tokens import is_word, tokens
from tieout.formats.validators.totals import speak_of_totals

TAIL_ROWS = 5  # where totals stand
MOST_ASKED = 100  # the single changes that a request may explain in an excerpt
_AROUND = 2  # neighbours on each side, which show where a row stood and keep separate faults apart
_STRETCHES, _STRETCH = 10, 25  # the sample comes in stretches, in which a grouping or a second sort key shows
_PER_EXCEPTION = 5  # regular rows for each exception, so that exceptions are few in the excerpt too
_ECHOES = 8  # rows kept for each value or word that an exception or the request shares with them
_LABELLED = 3  # the columns in which a total's label may stand
_RARE = 40  # exceptions are few while there is at most one in so many rows


class Excerpt:
    """Some rows of both sides. A pair is known by its place in `pairing`, and is in or out as a whole."""

    def __init__(self, old: Table, new: Table, request: Request) -> None:
        self.tables = old, new
        self.pairing = pair(old, new)
        self.paired = self.pairing.olds, self.pairing.news
        self.pairs: set[int] = set()
        self._places = [dict(zip(rows, range(len(rows)), strict=True)) for rows in self.paired]
        self.unpaired = [sorted(set(range(len(self.tables[s].rows))) - self._places[s].keys()) for s in (0, 1)]
        self.most_exceptions = len(old.rows) // _RARE
        self.laws = {
            column: law_of(self.cells(0, column), self.cells(1, column), request.whole.numbers)
            for column in (self.pairing.changed if self._mostly_paired() else ())
        }
        self.exceptions = {at for law in self.laws.values() for at in law.exceptions}
        self.request = request

    def _mostly_paired(self) -> bool:
        return _PER_EXCEPTION * sum(map(len, self.unpaired)) < len(self.pairing.olds)

    def cells(self, side: int, column: int) -> list[str]:
        """One column of the paired rows."""
        cells = self.tables[side].columns[column]
        return [cells[row] for row in self.paired[side]]

    def rows(self, side: int) -> list[int]:
        """The rows of one side that are in."""
        return sorted([*self.unpaired[side], *(self.paired[side][at] for at in self.pairs)])

    @cached_property
    def omitted(self) -> list[int]:
        return [at for at in range(len(self.pairing.olds)) if at not in self.pairs]

    @cached_property
    def descents(self) -> list[int]:
        """The pairs that now follow one which they used to precede."""
        olds = self.pairing.olds
        return [at for at, falls in enumerate(map(gt, olds, olds[1:]), 1) if falls]

    def choose(self) -> bool:
        """False where the excerpt would save too little, or could not show what the whole table does."""
        odd = self._odd_rows()
        if not self._mostly_paired() or len(self.exceptions) > self.most_exceptions or self._has_totals(odd):
            return False
        self.pairs.update(at for law in self.laws.values() for group in law.groups for at in group.witnesses)
        for side, table in enumerate(self.tables):
            size = len(table.rows)
            self._take(side, [*range(HEAD_ROWS), *range(size - TAIL_ROWS, size)])
            self._take_around(side, [*odd[side], *table.beside_odd])
        moved = self.descents if len(self.descents) <= self.most_exceptions else []
        self.take_with_neighbours([*moved, *(self.strays(self.pairing.olds) if moved else ())])
        self._take_sample(max(map(len, odd)) + len(moved))
        self._take_echoes(odd)
        if self.request:
            self._take_named(odd)
        return self.is_small()

    def is_small(self) -> bool:
        return 2 * len(self.pairs) < len(self.pairing.olds)

    def strays(self, keys: Sequence[object]) -> list[int]:
        """The fewest pairs without which `keys` never fall, if they are few."""
        kept = rising(keys)
        return sorted(set(range(len(keys))) - set(kept)) if len(keys) - len(kept) <= self.most_exceptions else []

    def take_with_neighbours(self, pairs: Sequence[int]) -> None:
        self._take_around(0, [self.pairing.olds[at] for at in pairs])
        self._take_around(1, [self.pairing.news[at] for at in pairs])

    def _take(self, side: int, rows: Iterable[int]) -> None:
        self.pairs.update(at for at in map(self._places[side].get, rows) if at is not None)

    def _take_around(self, side: int, rows: Iterable[int]) -> None:
        self._take(side, (row + step for row in rows for step in range(-_AROUND, _AROUND + 1)))

    def _odd_rows(self) -> list[list[int]]:
        """On each side, the rows that have no partner or that break a column's law."""
        return [sorted([*self.unpaired[side], *(self.paired[side][at] for at in self.exceptions)]) for side in (0, 1)]

    def _has_totals(self, odd: list[list[int]]) -> bool:
        """Whether a cell that the check will look at sums up rows, which an excerpt would not add up to."""
        old, new = self.tables
        tail = range(len(old.rows) - TAIL_ROWS, len(old.rows))
        if any(speak_of_totals(cells[1:]) for cells in old.columns[:_LABELLED]):
            return True
        if self.laws and speak_of_totals(old.rows[0]):
            return True
        for column, cells in enumerate(old.columns):
            sums = Sums(cells)
            if sums.has_grand_total(tail):
                return True
            values = [{table.rows[row][column] for row in rows} for table, rows in zip(self.tables, odd, strict=True)]
            edited = [
                [row for row in odd[side] if table.rows[row][column] not in values[1 - side]]
                for side, table in enumerate(self.tables)
            ]
            if edited[1] and sums.has_subtotal(edited[0]) and Sums(new.columns[column]).has_subtotal(edited[1]):
                return True
        return False

    def _take_sample(self, exceptions: int) -> None:
        size = len(self.pairing.olds)
        stretches = _STRETCHES + _PER_EXCEPTION * exceptions // _STRETCH
        for number in range(1, stretches + 1):
            start = size * number // (stretches + 1)
            self.pairs.update(range(start, min(size, start + _STRETCH)))

    def _take_echoes(self, odd: list[list[int]]) -> None:
        """Rows that share a value with an odd one, which may be a copy of them or have taken their key."""
        strange = [self.tables[side].rows[row] for side in (0, 1) for row in odd[side]]
        for column, cells in enumerate(self.tables[0].columns):
            wanted = {row[column] for row in strange}
            holders = list(compress(count(), map(wanted.__contains__, cells)))
            counts = Counter(map(cells.__getitem__, holders))
            self._take(0, (row for row in holders if counts[cells[row]] <= _ECHOES))
        if self.laws:  # a row that changed may have become the twin of one that was added
            twins = compress(count(), map(set(strange).__contains__, self.tables[1].rows))
            self._take(1, islice(twins, self.most_exceptions))

    def _take_named(self, odd: list[list[int]]) -> None:
        """Rows that the request may be about, and those that still hold a word that went from an odd row."""
        rows = self.tables[0].folded
        request = self.request
        fits = Counter[int]()
        for word in sorted({*terms(request.text), *_words([request.text])}):
            holders = [row for row, text in enumerate(rows) if word in text]
            self._take(0, holders[:_ECHOES])
            fits.update(dict.fromkeys(holders, round(10 * math.log(len(rows) / max(1, len(holders))))))
        self._take(0, heapq.nlargest(MOST_ASKED, fits, key=fits.__getitem__))
        if max(map(len, odd)) <= MOST_ASKED:
            was, now = (_words(self.tables[side].folded[row] for row in odd[side]) for side in (0, 1))
            for word in was ^ now:
                self._take(0, islice((row for row, text in enumerate(rows) if word in text), _ECHOES))


def _words(texts: Iterable[str]) -> set[str]:
    return {token.casefold() for text in texts for token in tokens(text) if is_word(token)}
