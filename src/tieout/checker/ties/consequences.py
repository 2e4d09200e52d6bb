"""Numbers that had to change because something else did: totals, counts, products, end times."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, flag_value, pairs_of, subject
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.rules.arithmetic import Step, step_of
from tieout.checker.sequence import grouped
from tieout.checker.terms import numbers_in
from tieout.checker.ties import durations
from tieout.checker.tokens import quantity, sole_quantity, tokens
from tieout.document import Role

_UNITS = (1, 7, 12, 24, 30, 52, 60, 100, 365, 1000, 1024, 3600, 86400, 60_000, 1024**2, 1024**3, 10**6)
_MOST_EDITS = 60


def _close(a: float, b: float, places: int) -> bool:
    return abs(a - b) <= 0.51 * 10.0**-places + abs(b) * 1e-12


def follows_from_words(edit: Edit, clause: Clause) -> bool:
    """Whether a new number is one of the clause's in another unit, or the old one moved by one of them."""
    step = step_of(edit)
    if not step:
        return False
    if durations.moved_by(clause, step):
        return True
    old, places = step.old.value, step.new.places
    measured = bool(re.search(r"%|\d ?[A-Za-z]{1,3}\b", clause.text) or lexicon.scales("measures").find(clause.text))
    measured = measured or bool(lexicon.phrases("", "units").find(clause.text))
    units = _UNITS if measured else (1,)
    amounts = [number * unit for number in clause.numbers for unit in units]
    amounts += [
        number / unit
        for number in clause.numbers
        for unit in units
        if _close(round(number / unit, places), number / unit, 9)
    ]
    options = [
        *amounts,
        *(old * factor for n in clause.numbers if n for factor in (n, 1 / n, 1 + n / 100, 1 - n / 100)),
    ]
    moves = (
        amounts
        if "relative" in clause.permits
        else ()
        if clause.targets or clause.permits - {"restrict"}
        else clause.numbers
    )
    options += [old + sign * amount for amount in moves for sign in (1, -1)]
    return any(_close(step.new.value, option, places) for option in options)


def _amounts(item: Item) -> Iterator[float]:
    values = (sole_quantity(leaf.text) for leaf in item.leaves[:20] if leaf.role is Role.DATA)
    if item.kind == "line":  # a row of a table that is laid out with spaces
        values = (quantity(token) for token in tokens(item.text) if "." in token)
    return (value.value for value in values if value and value.unit == "number")


def _is_counted(item: Item) -> bool:
    return item.listed or item.kind in ("item", "line")


def _count(item: Item, side: int) -> tuple[float, float] | None:
    """How many records like this one there were, and are."""
    holders = (item.parent, item.parent.mate if item.parent else None)
    sizes = [sum(child.kind == item.kind for child in holder.children) for holder in holders if holder]
    return (sizes[side], sizes[1 - side]) if len(sizes) == 2 and min(sizes) > 1 and _is_counted(item) else None


def find(diff: Diff, account: Account, barred: Set[Edit] = frozenset()) -> None:
    """Close the open numeric edits that follow from those already accounted for."""
    if not 0 < len(diff.edits) <= _MOST_EDITS:
        return
    causes = _Causes(diff, account)
    steps = [step for edit in diff.edits if edit not in barred and (step := step_of(edit))]
    # One consequence has its own: a line's amount changes the subtotal, and that the tax.
    while step := next((step for step in steps if step not in causes.found and causes.explain(step)), None):
        causes.found.append(step)
    spelled = (edit for edit in diff.edits if (edit.was + edit.now).isalpha())
    recounted = [edit for edit in spelled if (*numbers_in(edit.was), *numbers_in(edit.now)) in causes.counts]
    if edits := [*(step.edit for step in causes.found), *recounted]:
        account.claims.append(
            Claim("recomputed", "figures that follow from the other changes", pairs_of(edits), incidental=True)
        )
        diff.close(edits)


def patterns(diff: Diff, account: Account) -> None:
    """A few figures that moved together, as a running balance or a total with its tax, may follow from one change."""
    together = [
        c for c in account.claims if c.kind in ("shifted", "scaled") and not c.tied and len(c.instances) <= _MOST_EDITS
    ]
    if not together or not any(claim.tied for claim in account.claims):
        return
    causes = _Causes(diff, account)
    for claim in together:
        leaves = {old for old, _ in claim.instances}
        own = [step for step in causes.steps if step.edit.old in leaves and not account.request.mentions(step.edit.now)]
        moves = [abs(step.new.value - step.old.value) for step in causes.steps if step not in own] + causes.amounts
        if any(_close(abs(step.new.value - step.old.value), move, step.new.places) for step in own for move in moves):
            first = min(step.edit.old.first for step in own)
            claim.flags = [flag for flag in claim.flags if not flag.olds or flag.olds[0].first > first]
            claim.incidental = True


class _Causes:
    """The changes that are accounted for, as causes of others."""

    def __init__(self, diff: Diff, account: Account) -> None:
        still_open = {*diff.edits, *diff.lost, *diff.added}
        suspect = {leaf for flag in account.flags for leaf in flag.olds}
        edits = (edit for edit in diff.all_edits[:2000] if edit not in still_open and edit.old not in suspect)
        self.steps = [step for edit in edits if (step := step_of(edit))]
        self.found: list[Step] = []
        records = [
            [item for item in side if _is_counted(item) and item not in still_open]
            for side in (diff.all_lost, diff.all_added)
        ]
        self.amounts = [amount for side in records if len(side) <= 3 for item in side for amount in _amounts(item)]
        self.counts = {_count(item, side) for side, items in enumerate(records) for item in items[:20]}

    def explain(self, step: Step) -> bool:
        old, new, leaf = step.old.value, step.new.value, step.edit.old
        causes = [*self.steps, *self.found]
        beside = [c for c in causes if c.edit.old.record is leaf.record or c.edit.old.parent is leaf.parent]
        if step.old.unit != "number":
            return any(c.old.unit == step.old.unit and c.new.value - c.old.value == new - old for c in beside)
        restated = any((c.old.value, c.new.value) == (old, new) for c in self.found) and bool(step.old.places)
        return old != new and (
            (old, new) in self.counts
            or restated
            or self._moved_with(step, causes, bool(beside))
            or any(_in_proportion(step, cause) for cause in (*beside, *self.found))
            or _still_a_total(leaf, step.edit.new)
        )

    def _moved_with(self, step: Step, causes: Sequence[Step], beside: bool) -> bool:
        """Whether it moved by as much as others did, or by the amount of a record that came or went."""
        change = abs(step.new.value - step.old.value)
        if any(c.old.value == step.old.value and c.edit.old.record is not step.edit.old.record for c in causes):
            return False  # the same change made twice is no sum
        if not beside and change in (1, 2, 10, 100, 1000):
            return False  # one wrong digit does that
        moves = [cause.new.value - cause.old.value for cause in causes if cause.old.unit == "number"]
        sums = (*moves, sum(moves), *map(sum, combinations(moves[:8], 2)), *self.amounts)
        return (beside or change >= 10 or change % 1 > 0) and any(
            move and _close(change, abs(move), step.new.places) for move in sums
        )


def _in_proportion(step: Step, cause: Step) -> bool:
    if cause.old.unit != "number" or cause.old.value in (0, step.old.value):
        return False
    places = step.new.places - (step.new.places > 1)  # the cause was rounded too
    exact = step.old.value * cause.new.value / cause.old.value
    # Small whole numbers are in any proportion, give or take a half.
    return _close(exact, step.new.value, places) and abs(exact - step.new.value) <= 0.01 * abs(exact)


def _column(leaf: Item) -> list[float]:
    """The values above one in its column."""
    table = leaf.record.parent
    cells = (cell for row in (table.children[: leaf.record.index] if table else []) for cell in row.children)
    same = (
        sole_quantity(cell.text.strip("*")) for cell in cells if cell.name == leaf.name and cell.role is not Role.STYLE
    )
    return [value.value for value in same if value]


def _still_a_total(old: Item, new: Item) -> bool:
    before, after = sole_quantity(old.text.strip("*")), sole_quantity(new.text.strip("*"))
    if not before or not after or not old.name:
        return False
    return all(_sums_to(_column(leaf), value.value, value.places) for leaf, value in ((old, before), (new, after)))


def _sums_to(column: Sequence[float], total: float, places: int) -> bool:
    running = 0.0
    for count, value in enumerate(reversed(column), 1):
        running += value
        if count > 1 and _close(running, total, places):
            return True
    return False


def totals(diff: Diff, account: Account) -> None:
    """Take totals out of the hands of the other rules: they must add up, whatever happened to their parts."""
    edited = grouped(diff.edits, lambda edit: edit.old)
    tables = dict.fromkeys(item.record.parent for item in (*edited, *diff.lost) if item.record.kind == "row")
    for table in (table for table in tables if table):
        rows = [row for row in table.children if row.kind == "row"]
        for cell in (cell for row in rows[3:][-3:] for cell in row.children if cell.role is Role.DATA and cell.mate):
            new = cell.mate
            assert new
            before, after = sole_quantity(cell.text.strip("*")), sole_quantity(new.text.strip("*"))
            column = _column(cell) if before and before.unit == "number" else []
            if (
                not before
                or not after
                or len(column) < 3
                or abs(before.value) < 20
                or not _close(sum(column), before.value, before.places)
            ):
                continue
            total = sum(_column(new))
            if cell in edited and _close(total, after.value, after.places):
                steps = [edit for edit in edited[cell] if step_of(edit)]
                account.claims.append(Claim("recomputed", f"total of {cell.name}", [(cell, new)], incidental=True))
                diff.close(steps)
                diff.settled.add(cell)
            elif cell not in edited and not _close(total, after.value, after.places):
                expected = f"{total:.{after.places}f}"
                message = f"{subject(cell)}{new.text} was the sum of its column, which now adds up to {expected}"
                account.side_effects.append(flag_value("broken", message, cell, new, expected))
                diff.settled.add(cell)
