"""Algorithms on sequences."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

Hunk = tuple[int, int, int, int]

# The exact algorithm takes a bit of memory for each pair of elements; past this, unique elements anchor it first.
_EXACT_CELLS = 50_000_000


def rising(values: Sequence[Any]) -> list[int]:
    """The positions of a longest run of values, not always adjacent, that never falls."""
    tails: list[Any] = []
    ends: list[int] = []
    previous = []
    for position, value in enumerate(values):
        length = bisect_right(tails, value)
        previous.append(ends[length - 1] if length else -1)
        if length < len(tails):
            tails[length], ends[length] = value, position
        else:
            tails.append(value)
            ends.append(position)
    run, at = [], ends[-1] if ends else -1
    while at >= 0:
        run.append(at)
        at = previous[at]
    return run[::-1]


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Pairs of positions of a long common subsequence."""
    head, most = 0, min(len(old), len(new))
    while head < most and old[head] == new[head]:
        head += 1
    tail = 0
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    middle = _common_middle(old[head : len(old) - tail], new[head : len(new) - tail])
    return [
        *((at, at) for at in range(head)),
        *((i + head, j + head) for i, j in middle),
        *((len(old) - back, len(new) - back) for back in range(tail, 0, -1)),
    ]


def _common_middle(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    if not old or not new or set(old).isdisjoint(new):
        return []
    if len(old) * len(new) <= _EXACT_CELLS:
        return _longest_common(old, new)
    old_counts, new_counts = Counter(old), Counter(new)
    where = {value: j for j, value in enumerate(new) if new_counts[value] == 1}
    unique = [(i, where[value]) for i, value in enumerate(old) if old_counts[value] == 1 and value in where]
    anchors = [unique[at] for at in rising([j for _, j in unique])]
    pairs = list(anchors)
    for i1, i2, j1, j2 in gaps(anchors, len(old), len(new)):
        if (i2 - i1) * (j2 - j1) <= _EXACT_CELLS:
            pairs += [(i + i1, j + j1) for i, j in common(old[i1:i2], new[j1:j2])]
    return sorted(pairs)


def _longest_common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Hyyrö's method, with a row of the usual table in one integer: a bit is clear where the length steps up.

    A library does this little faster, and takes as long to import as a small check takes to run.
    """
    marks = {value: bytearray(len(old) // 8 + 1) for value in set(old).intersection(new)}
    for at, value in enumerate(old):
        if value in marks:
            marks[value][at >> 3] |= 1 << (at & 7)
    places = {value: int.from_bytes(bits, "little") for value, bits in marks.items()}
    row = every = (1 << len(old)) - 1
    rows = [row]
    for value in new:
        if matches := row & places.get(value, 0):
            row = ((row + matches) | (row - matches)) & every
        rows.append(row)
    pairs, i, j = [], len(old), len(new)
    while i and j:
        # Go back along the row to its last step, and up until that step is this row's own.
        i = (~rows[j] & ((1 << i) - 1)).bit_length()
        j -= 1
        if i and rows[j] >> (i - 1) & 1:
            i -= 1
            pairs.append((i, j))
    return pairs[::-1]


def gaps(pairs: Iterable[tuple[int, int]], old_size: int, new_size: int) -> list[Hunk]:
    """The stretches between rising pairs of positions."""
    found, i1, j1 = [], 0, 0
    for i, j in [*pairs, (old_size, new_size)]:
        if i > i1 or j > j1:
            found.append((i1, i, j1, j))
        i1, j1 = i + 1, j + 1
    return found


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """Where two sequences differ. Substitutions in place are preferred to shifts that keep no more."""
    if len(old) == len(new):
        same = [(at, at) for at in range(len(old)) if old[at] == new[at]]
        if len(same) >= len(old) - 2 or len(same) >= len(common(old, new)) - 1:
            return gaps(same, len(old), len(new))
    return gaps(common(old, new), len(old), len(new))


def best_path(rows: int, columns: int, gain: Callable[[int, int], float]) -> list[tuple[int, int]]:
    """The rising pairs with the most gain in all, searched in a band around the diagonal."""
    band = abs(rows - columns) + 8
    best: dict[tuple[int, int], tuple[float, int]] = {}
    for i in range(rows):
        for j in range(max(0, i - band), min(columns, i + band + 1)):
            up, left, both = (best.get(cell, (0.0, 0))[0] for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1)))
            worth = gain(i, j)
            best[i, j] = max((up, 1), (left, 2), (both + worth if worth > 0 else -1.0, 0))
    path, i, j = [], rows - 1, columns - 1
    while (i, j) in best:
        step = best[i, j][1]
        if step == 0:
            path.append((i, j))
        i, j = i - (step != 2), j - (step != 1)
    return path[::-1]


def grouped(values: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups


def commonest(values: Iterable[K]) -> tuple[K, int]:
    return Counter(values).most_common(1)[0]


def few(exceptions: int, conforming: int) -> bool:
    """Whether exceptions are rare enough to be faults in a pattern, and not evidence against it."""
    return exceptions == 0 or (conforming >= 3 and exceptions <= max(1, conforming // 5))
