"""Show each mend as the few lines that it changed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from tieout import formats
from tieout.checker.sequence import common, gaps
from tieout.formats.decode import decode
from tieout.mender.draft import Draft
from tieout.mender.patch import Patch, Whole
from tieout.mender.results import Hunk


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
            near = spots[max(0, at - 1) : at + 1]
            found[min(near, key=lambda spot: max(start - spot[0], spot[0] - end))[1]].append(hunk)
    return [tuple(hunks) for hunks in found]


def _differences(name: str, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[tuple[int, int, Hunk]]:
    """Each hunk, with its span in the old text."""
    left, right = (_text(name, files.get(name, b"")).split("\n") for files in (old, new))
    starts = [0, *accumulate(len(line) + 1 for line in left)]
    has_lines = decode(old.get(name, b"")) is not None
    for i1, i2, j1, j2 in gaps(common(left, right), len(left), len(right)):
        # Neighbouring lines may have been changed by different mends.
        lines = [(i, i + 1, j1 + i - i1, j1 + i - i1 + 1) for i in range(i1, i2)]
        for a, b, c, d in lines if i2 - i1 == j2 - j1 else [(i1, i2, j1, j2)]:
            hunk = Hunk(name, a + 1 if has_lines else None, tuple(left[a:b]), tuple(right[c:d]))
            yield starts[a], max(starts[a], starts[b] - 1), hunk


def _text(name: str, data: bytes) -> str:
    return decoded.text if (decoded := decode(data)) else formats.read(name, data).text
