"""Numbers that had to change because something else did: totals, counts, products, end times."""

from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from tieout.checker.account import Account, Claim, flag_value, pairs_of, subject
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sequence import grouped
from tieout.checker.tokens import quantity, sole_quantity, tokens
from tieout.document import Role

_UNITS = (1, 7, 12, 24, 30, 52, 60, 100, 365, 1000, 1024, 3600, 86400, 60_000, 1024**2, 1024**3, 10**6)
_MOST_EDITS = 60


def _close(a: float, b: float, places: int) -> bool:
    return abs(a - b) <= 0.51 * 10.0**-places + abs(b) * 1e-12


def follows_from_words(edit: Edit, numbers: Sequence[float]) -> bool:
    """Whether a new number is one of the request's in another unit, or the old one moved by one of them."""
    step = step_of(edit)
    if not step:
        return False
    old, new = step.old.value, step.new.value
    options = [
        sign * n * unit + base for n in numbers for unit in _UNITS for sign, base in ((1, 0), (1, old), (-1, old))
    ]
    options += [n / unit for n in numbers for unit in _UNITS if _close(round(n / unit, step.new.places), n / unit, 9)]
    options += [old * factor for n in numbers if n for factor in (n, 1 / n, 1 + n / 100, 1 - n / 100)]
    return any(_close(new, option, step.new.places) for option in options)


def _numbers(item: Item) -> Iterator[float]:
    for leaf in item.leaves[:40]:
        yield from (value.value for token in tokens(leaf.text) if (value := quantity(token)) and value.unit == "number")


def _count(item: Item, side: int) -> tuple[float, float] | None:
    """How many records like this one there were, and are."""
    holders = (item.parent, item.parent.mate if item.parent else None)
    sizes = [sum(child.kind == item.kind for child in holder.children) for holder in holders if holder]
    return (sizes[side], sizes[1 - side]) if len(sizes) == 2 and min(sizes) > 2 and item.listed else None


def find(diff: Diff, account: Account, barred: Set[Edit] = frozenset()) -> None:
    """Close the open numeric edits that follow from those already accounted for."""
    still_open = set(diff.edits)
    suspect = {leaf for flag in account.flags for leaf in flag.olds}
    if not 0 < len(still_open) <= _MOST_EDITS:
        return
    causes = [
        step
        for edit in diff.all_edits[:2000]
        if edit not in still_open and edit.old not in suspect and (step := step_of(edit))
    ]
    moves = [step.new.value - step.old.value for step in causes if step.old.unit == "number"]
    records = [
        [item for item in side if item.content and item not in rest]
        for side, rest in ((diff.all_lost, diff.lost), (diff.all_added, diff.added))
    ]
    amounts = [-n for item in records[0][:5] for n in _numbers(item)] + [
        n for item in records[1][:5] for n in _numbers(item)
    ]
    counts = {_count(item, side) for side, items in enumerate(records) for item in items[:20]}
    found: list[Edit] = []
    for _ in range(4):
        for step in (
            step
            for edit in diff.edits
            if edit not in found and edit not in barred and (step := step_of(edit)) and step.old.value != step.new.value
        ):
            change, places = step.new.value - step.old.value, step.new.places
            beside = [
                cause
                for cause in causes
                if cause.edit.old.record is step.edit.old.record or cause.edit.old.parent is step.edit.old.parent
            ]
            telling = [move for move in (*moves, sum(moves), *map(sum, combinations(moves[:8], 2)), *amounts)]
            same_move = step.old.unit == "number" and any(
                move and _close(abs(change), abs(move), places) for move in telling
            )
            same_start = any(
                cause.old.value == step.old.value and cause.edit.old.record is not step.edit.old.record
                for cause in causes
            )
            if (
                (same_move and not same_start and (abs(change) >= 10 or change % 1 or beside))
                or (step.old.value, step.new.value) in counts
                or any(
                    cause.old.unit == step.old.unit != "number" and cause.new.value - cause.old.value == change
                    for cause in beside
                )
                or any(
                    cause.old.value
                    and cause.old.value != step.old.value
                    and _close(
                        step.old.value * cause.new.value / cause.old.value, step.new.value, places - (places > 1)
                    )
                    for cause in (*beside, *(cause for cause in causes if cause.edit in found))
                    if step.old.unit == cause.old.unit == "number"
                )
                or _still_a_total(step.edit.old, step.edit.new)
            ):
                found.append(step.edit)
                causes.append(step)
                moves.append(change)
    if found:
        account.claims.append(
            Claim("recomputed", "figures that follow from the other changes", pairs_of(found), incidental=True)
        )
        diff.close(found)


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
            column = _column(cell)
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
