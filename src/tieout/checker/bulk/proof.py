"""Prove that what the check said of an excerpt is true of the rows left out, and count those rows in."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from tieout.checker.account import Account, Claim, Flag
from tieout.checker.bulk.excerpt import MOST_ASKED, TAIL_ROWS, Excerpt
from tieout.checker.items import Item, Part, Unseen
from tieout.checker.limits import KINDS
from tieout.checker.notation import notation_of, written
from tieout.checker.rules.ordering import SortedClaim, ranks
from tieout.checker.tokens import has_cjk, is_word, parts, simplified, tokens
from tieout.contract import Contract
from tieout.nouns import counted

_ARITHMETIC = ("scaled", "shifted", "rounded")
_WORDING = ("renamed", "replaced")
_SINGLE = ("edited", "added", "removed", "moved")
_MOVES = ("reordered", "sorted")
_FEW_MOVES = 3  # so few blocks that moved are findings, not a new order


class Unproven(Exception):
    """The excerpt cannot stand for the whole table."""


def _require(condition: object, claim: str) -> None:
    if not condition:
        raise Unproven(claim)


class Proof:
    """Each step raises Unproven unless it holds."""

    def __init__(self, excerpt: Excerpt, olds: Sequence[Part], news: Sequence[Part], account: Account) -> None:
        _require(len(olds) == len(news) == 1, "each side is one table")
        self.excerpt, self.account, self._old = excerpt, account, olds[0]
        rows = [self._rows(side, part) for side, part in enumerate((olds[0], news[0]))]
        self._items = {at: rows[0][excerpt.pairing.olds[at]] for at in sorted(excerpt.pairs)}
        self._pairs = {item: at for at, item in self._items.items()}
        for at, item in self._items.items():
            mine = rows[1][excerpt.pairing.news[at]]
            _require(at in excerpt.exceptions or (item.mate and item.mate.digest == mine.digest), "rows pair alike")
        self._names = [cell.name for cell in self._items[max(self._items)].children]

    def _rows(self, side: int, part: Part) -> dict[int, Item]:
        """The items of the excerpt's rows, which must hold just the cells that were compared in bulk."""
        table, document = self.excerpt.tables[side], part.document
        _require(document.family == "table" and document.encoding == table.decoded.encoding, "it reads as a table")
        lines = {item.locate().line: item for item in part.root.children}
        found = {}
        for row in self.excerpt.rows(side):
            item = lines.get(table.line_of(row))
            cells = [cell.text.strip() for cell in item.children] if item else []
            # A title padded to the table's width is one value.
            _require(cells == [cell.strip() for cell in table.rows[row]] or (item and not cells), "cells are cut alike")
            assert item
            found[row] = item
        return found

    def _flagged(self, flags: Iterable[Flag], moved: bool) -> set[Item]:
        return {item for flag in flags if (flag.kind == "reordered") == moved for item in flag.olds}

    def _flags(self) -> list[Flag]:
        return [*self.account.flags, *(flag for claim in self.account.claims for flag in claim.flags)]

    def _sort_keys(self) -> list[tuple[int, ...]] | None:
        """Where each pair belongs, if the check found that the rows were sorted."""
        claim = next((claim for claim in self.account.claims if claim.kind == "sorted"), None)
        if claim is None:
            return None
        keys = claim.keys if isinstance(claim, SortedClaim) else ()
        _require(keys and all(key.field in self._names for key in keys), "the sort is by columns")
        return list(zip(*(ranks(self._as_read(self._names.index(key.field)), key) for key in keys), strict=True))

    def _as_read(self, column: int) -> list[str]:
        """The new cells of a column, in the notation that the check took its dates or numbers to be in."""
        seen = (cell.mate for item in self._items.values() for cell in item.children[column : column + 1])
        notation = max((notation_of(cell.text) for cell in seen if cell), default="")
        return [written(cell, notation) for cell in self.excerpt.cells(1, column)]

    def take_strays(self) -> bool:
        """Add to the excerpt the rows that are out of the order which it showed. True if any were missing."""
        excerpt, keys = self.excerpt, self._sort_keys()
        if keys is None:
            return False
        size = len(excerpt.pairs)
        # A row that left its place among its ties is a fault too, where the rest kept theirs.
        stable = excerpt.strays([(*key, old) for key, old in zip(keys, excerpt.pairing.olds, strict=True)])
        excerpt.take_with_neighbours(stable or excerpt.strays(keys))
        _require(excerpt.is_small(), "few rows are out of order")
        return len(excerpt.pairs) > size

    def hold(self, contract: Contract, details: bool) -> None:
        """Prove every claim for the rows left out, and add those rows to the counts."""
        excerpt, claims = self.excerpt, self.account.claims
        patterns = [claim for claim in claims if not self._is_single(claim)]
        _require(not self.account.open_work and not self.account.unverified, "the whole table would settle no doubt")
        _require(all(map(self._is_ragged, self.account.side_effects)), "nothing that broke turns on other rows")
        _require(self.account.request.text == excerpt.request.text, "the request took in no other file")
        _require(not (details and patterns), "no list of every change is wanted")
        self._hold_order()
        for claim in patterns:
            if claim.kind not in _MOVES:
                self._hold_reach(claim)
        self._hold_groups(patterns)
        if patterns:
            self._hold_limits(contract)
        rows = excerpt.tables[0].rows
        self._old.unseen = Unseen(len(excerpt.omitted), _filled(rows) - _filled(rows[at] for at in excerpt.rows(0)))

    def hold_findings(self, flags: Sequence[Flag]) -> None:
        """A finding on a regular row would be one on its like among the rows left out."""
        rows = {self._pairs.get(item.record) for item in self._flagged(flags, moved=False)}
        _require(self.excerpt.exceptions.issuperset(at for at in rows if at is not None), "regular rows are sound")

    def _is_ragged(self, effect: Flag) -> bool:
        """Whether something invalid is in a row of an unusual width."""
        return bool(effect.after and effect.after.line in self.excerpt.tables[1].odd_lines())

    def _is_single(self, claim: Claim) -> bool:
        """Whether a claim is about its own instances alone, as when the request explains one change."""
        lone = (
            claim.kind in _SINGLE and max(map(len, self.excerpt.unpaired)) + len(self.excerpt.exceptions) <= MOST_ASKED
        )
        rows = (self._pairs.get(old.record) for old, _ in claim.instances if old and claim.kind != "moved")
        whole = claim.kind == "edited" or all(item.children for pair in claim.instances for item in pair if item)
        return lone and whole and all(at is None or at in self.excerpt.exceptions for at in rows)

    def _hold_order(self) -> None:
        excerpt, claims = self.excerpt, [claim for claim in self.account.claims if claim.kind in _MOVES]
        _require(len(claims) <= 1, "the rows have one order")
        for claim in claims:
            _require(2 * len(claim.instances) > len(self._items), "the order is that of the rows")
            claim.unseen = len(excerpt.omitted)
        if claims and claims[0].kind == "reordered":
            _require(len(excerpt.descents) > _FEW_MOVES, "the rows are in a new order")
            counts = len(claims[0].instances), len(claims[0].instances) + claims[0].unseen
            _require(claims[0].summary.startswith(counted(counts[0], "row")), "the order is that of the rows")
            claims[0].summary = claims[0].summary.replace(counted(counts[0], "row"), counted(counts[1], "row"), 1)
            return
        moved = self._flagged(self._flags(), moved=True)
        moved |= {old for claim in self.account.claims if claim.kind == "moved" for old, _ in claim.instances if old}
        aside = {self._pairs.get(item) for item in moved}
        _require(len(aside) <= excerpt.most_exceptions, "few rows moved")
        keys = self._sort_keys() or [(old,) for old in excerpt.pairing.olds]
        ends = TAIL_ROWS if claims else 0  # a header or a total is no part of a sort
        rest = (keys[at] for at in range(ends, len(keys) - ends) if at not in aside)
        _require(all(a <= b for a, b in pairwise(rest)), "the other rows are in order")

    def _hold_reach(self, claim: Claim) -> None:
        """No cell that stayed as it was is one that the pattern could have been meant for, unless it is a finding."""
        _require(claim.kind in (*_ARITHMETIC, *_WORDING, "respelled") and not claim.doubt, "a cell decides its change")
        changes = {(old.name, old.text, new.text) for old, new in claim.instances if old and new and not old.children}
        names = {name for name, _, _ in changes}
        _require(names and names <= set(self._names), "the pattern is one of cells")
        left = {cell for name in names for cell in self._left_alone(self._names.index(name))}
        if claim.kind not in _WORDING:
            figures = claim.kind in _ARITHMETIC
            _require(not any(re.search("[1-9]" if figures else r"\S", cell) for cell in left), "it reached every cell")
            _require(figures or not any(has_cjk(was) for _, was, _ in changes), "it is confined to its columns")
            return
        gone = {token.casefold() for _, was, now in changes for token in set(tokens(was)) - set(tokens(now))}
        _require(gone and all(map(is_word, gone)), "words were replaced")
        _require(not _holding(left, gone), "it reached every cell")
        # A word that lives on in a few other places was missed there. One that is common there means something else.
        others = (self._left_alone(column) for column, name in enumerate(self._names) if name not in names)
        elsewhere = sum(cells[cell] for cells in others for cell in _holding(cells, gone))
        done = sum(len(group.members) for law in self.excerpt.laws.values() for group in law.groups)
        _require(not elsewhere or 2 * elsewhere > done + len(claim.instances), "it missed no other column")

    def _left_alone(self, column: int) -> Counter[str]:
        """The cells of a column that did not change, apart from the header and those that are findings."""
        flagged = self._flagged(self._flags(), moved=False)
        aside = {
            at
            for at, item in self._items.items()
            if item.kind != "row" or not flagged.isdisjoint(item.children[column : column + 1])
        }
        law = self.excerpt.laws.get(column)
        cells = enumerate(zip(self.excerpt.cells(0, column), self.excerpt.cells(1, column), strict=True))
        return Counter(
            was for at, (was, now) in cells if was == now and at not in aside and not (law and was in law.fixed)
        )

    def _hold_groups(self, patterns: Sequence[Claim]) -> None:
        """The members of a group that were seen all fell to the same patterns, which then hold for the others."""
        claims: dict[Item, list[Claim]] = {}
        for claim in patterns:
            for old, _ in claim.instances:
                if old:
                    claims.setdefault(old, []).append(claim)
        for column, law in self.excerpt.laws.items():
            for group in law.groups:
                seen = [self._items[at] for at in group.members if at in self._items]
                if len(seen) == len(group.members):
                    continue
                verdicts = {tuple(claims.get(cell, ())) for item in seen for cell in item.children[column : column + 1]}
                _require(len(verdicts) == 1 and () not in verdicts, "the witnesses agree")
                (verdict,) = verdicts
                _require(not group.numeric or any(c.kind in _ARITHMETIC for c in verdict), "arithmetic explains it")
                for claim in verdict:
                    claim.unseen += len(group.members) - len(seen)

    def _hold_limits(self, contract: Contract) -> None:
        """--allow and --keep may name a row by any text in it."""
        entries = [entry for entry in contract.allow if entry not in self._names] + list(contract.keep)
        wanted = [simplified(entry).casefold() for entry in entries if entry not in KINDS]
        excerpt = self.excerpt
        for table, rows in zip(excerpt.tables, excerpt.paired, strict=True) if wanted else ():
            text = simplified("\n".join(table.folded[rows[at]] for at in excerpt.omitted))
            _require(not any(entry in text for entry in wanted), "no limit names a row that was left out")


def _filled(rows: Iterable[Sequence[str]]) -> int:
    return sum(map(bool, map(str.strip, chain.from_iterable(rows))))


def _holding(cells: Iterable[str], words: set[str]) -> list[str]:
    """The cells that have one of these words."""
    maybe = re.compile("|".join(map(re.escape, sorted(words)))).search
    return [cell for cell in cells if maybe(cell.casefold()) and not words.isdisjoint(_pieces(cell))]


def _pieces(cell: str) -> set[str]:
    return {*(token.casefold() for token in tokens(cell)), *parts(cell)}
