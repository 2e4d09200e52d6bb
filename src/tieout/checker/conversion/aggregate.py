"""Summary tables: each row is a count, sum, mean or extreme over the source rows that share its key."""

from collections.abc import Callable, Iterator, Sequence

from tieout.checker.account import Claim, flag_value, names_of
from tieout.checker.conversion.rows import Cell, Row, variants
from tieout.checker.sequence import few, grouped
from tieout.checker.tokens import sole_quantity

_MEASURES: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "mean": lambda values: sum(values) / len(values),
    "least": min,
    "greatest": max,
}
_TRIAL_ROWS = 2000  # enough to tell whether a table is a summary


def _amount(cell: Cell) -> float | None:
    value = sole_quantity(cell.text.strip("*"))
    return value.value if value and value.unit == "number" else None


def _agrees(cell: Cell, expected: float) -> bool:
    value = sole_quantity(cell.text.strip("*"))
    return value is not None and abs(abs(value.value) - abs(expected)) <= 0.51 * 10.0**-value.places


def is_total(row: Row, rows: Sequence[Row]) -> bool:
    """Whether one of a row's figures is the sum of its column in the other rows."""
    others = grouped((cell for other in rows if other is not row for cell in other.own), lambda cell: cell.slot)
    return any(_agrees(cell, sum(_amount(other) or 0 for other in others.get(cell.slot, ()))) for cell in row.own)


def _statistics(members: Sequence[Row]) -> Iterator[tuple[str, float]]:
    yield "count", len(members)
    for slot, cells in grouped((cell for row in members for cell in row.own), lambda cell: cell.slot).items():
        if values := [value for cell in cells if (value := _amount(cell)) is not None]:
            yield from ((f"{name} of {slot}", measure(values)) for name, measure in _MEASURES.items())


def _is_key(cell: Cell) -> bool:
    amount = _amount(cell)
    return bool(cell.words) and (amount is None or cell.slot == "column name")


def check(rows: Sequence[Row], sources: Sequence[Row]) -> Claim | None:
    if not 2 <= len(rows) <= 0.7 * len(sources) or (len(rows) > _TRIAL_ROWS and not check(rows[:_TRIAL_ROWS], sources)):
        return None
    index: dict[str, set[int]] = {}
    for at, source in enumerate(sources):
        for word in set().union(*map(variants, source.cells)):
            index.setdefault(word, set()).add(at)
    groups = {}
    for row in rows:
        keys = [cell for cell in row.cells[:-1] if _is_key(cell) or (cell is row.own[0] and len(row.own) > 1)]
        holders = sorted((index[word] for cell in keys for word in cell.words if word in index), key=len)
        if holders and (members := sorted(set.intersection(*holders))):
            groups[row] = [sources[at] for at in members]
    if 2 * sum(len(members) > 1 for members in groups.values()) < len(rows):
        return None
    statistics = {row: dict(_statistics(members)) for row, members in groups.items()}
    claim = Claim("summarised", "", [], tied=True)
    found, unknown = [], []
    figures = ((row, cell) for row in groups for cell in row.own if _amount(cell) is not None)
    for slot, entries in grouped(figures, lambda entry: entry[1].slot).items():
        names = dict.fromkeys(name for row, _ in entries for name in statistics[row])
        misses = {name: [(r, c) for r, c in entries if not _agrees(c, statistics[r].get(name, 1e99))] for name in names}
        name = min(misses, key=lambda name: len(misses[name]))
        copied = 2 * sum(
            any(other.words == cell.words for member in groups[row] for other in member.cells) for row, cell in entries
        ) > len(entries)
        copied = copied and name != "count"
        if copied or not few(len(misses[name]), len(entries) - len(misses[name]) + 1):
            unknown += [] if copied else [slot]
            continue
        found.append(name)
        for row, cell in misses[name]:
            value = sole_quantity(cell.text.strip("*"))
            expected = f"{statistics[row].get(name, 0):.{value.places if value else 2}f}"
            message = f"{row.item.label(40)}  {slot} is {cell.text}, but the {name} is {expected}"
            claim.flags.append(flag_value("changed", message, groups[row][0].item, cell.leaf, expected))
    if not found:
        return None
    covered = {member for members in groups.values() for member in members}
    kind = next(iter(groups.values()))[0]
    left = [row for row in sources if row not in covered and row.kind == kind.kind and row.item.part is kind.item.part]
    if left and 4 * len(left) <= len(covered):
        message = f"no summary row covers {left[0].item.label()}" + (f" and {len(left) - 1} more" if left[1:] else "")
        claim.flags.append(flag_value("lost", message, left[0].item, None))
    claim.summary = names_of(found)
    claim.instances = [(members[0].item, row.item) for row, members in groups.items()]
    claim.doubt = f"where the values of {names_of(unknown)} come from" if unknown else ""
    return claim
