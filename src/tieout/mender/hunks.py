"""Show each mend as the few lines that it changed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from rapidfuzz import fuzz

from tieout import formats
from tieout.checker.sequence import common, gaps
from tieout.formats.decode import decode
from tieout.mender.draft import Draft
from tieout.mender.patch import Patch, Whole
from tieout.mender.results import Hunk

Gap = tuple[int, int, int, int]  # lines of the old text, and of the new
_ALIKE = 80  # of 100
_COMPARED = 1000  # characters of a line; comparing takes quadratic time


def hunks_of(draft: Draft, outcome: Draft, patches: Sequence[Patch]) -> list[tuple[Hunk, ...]]:
    """What differs between two drafts, dealt to the patch that was made nearest to it."""
    found: list[list[Hunk]] = [[] for _ in patches]
    marks: dict[str, list[tuple[int, int]]] = {}
    for number, patch in enumerate(patches):
        for step in patch.steps:
            marks.setdefault(step.file, []).append((0 if isinstance(step, Whole) else step.start, number))
    for name, spots in marks.items():
        spots.sort()
        for start, end, hunk in _differences(name, draft.files, outcome.files):
            at = bisect_left(spots, (start,))
            near = spots[max(0, at - 1) : at + 2]
            found[min(near, key=lambda spot: max(start - spot[0], spot[0] - end))[1]].append(hunk)
    return [tuple(hunks) for hunks in found]


def _differences(name: str, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[tuple[int, int, Hunk]]:
    """Each hunk, with its span in the old text."""
    left, right = (_text(name, files.get(name, b"")).split("\n") for files in (old, new))
    starts = [0, *accumulate(len(line) + 1 for line in left)]
    has_lines = decode(old.get(name, b"")) is not None
    for i1, i2, j1, j2 in gaps(common(left, right), len(left), len(right)):
        for a, b, c, d in _pieces(left, right, i1, i2, j1, j2):
            hunk = Hunk(name, a + 1 if has_lines else None, tuple(left[a:b]), tuple(right[c:d]))
            yield starts[a], max(starts[a], starts[b] - 1), hunk


def _pieces(left: Sequence[str], right: Sequence[str], i1: int, i2: int, j1: int, j2: int) -> list[Gap]:
    """Neighbouring lines may have been changed by different mends, so a line that has its like stands alone."""
    is_even = i2 - i1 == j2 - j1
    head: list[Gap] = []
    tail: list[Gap] = []
    while i1 < i2 and j1 < j2:
        first, last = (100, 0) if is_even else (_likeness(left[i1], right[j1]), _likeness(left[i2 - 1], right[j2 - 1]))
        if first >= max(last, _ALIKE):
            head.append((i1, i1 + 1, j1, j1 + 1))
            i1, j1 = i1 + 1, j1 + 1
        elif last >= _ALIKE:
            tail.append((i2 - 1, i2, j2 - 1, j2))
            i2, j2 = i2 - 1, j2 - 1
        else:
            break
    return [*head, *[(i1, i2, j1, j2)] * (i1 < i2 or j1 < j2), *reversed(tail)]


def _likeness(old: str, new: str) -> float:
    return fuzz.ratio(old[:_COMPARED], new[:_COMPARED])


def _text(name: str, data: bytes) -> str:
    return decoded.text if (decoded := decode(data)) else formats.read(name, data).text
