"""Which paragraph, table or row of one version continues which of the other."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

Pair = tuple[int, int]

_LEAST_LIKENESS = 0.4  # below this, a reader prefers the old paragraph struck out whole
_REACH = 150  # how far from its own position a changed block is looked for
_CANDIDATES = 3


class Block(NamedTuple):
    shape: Hashable  # only blocks of one shape can be paired
    words: tuple[str, ...]


_Finder = Callable[[Sequence[Block], Sequence[Block]], list[Pair]]


def pair_up(olds: Sequence[Block], news: Sequence[Block]) -> list[Pair]:
    """Indexes, rising on both sides. Each kind of evidence is tried in the gaps that stronger evidence has left."""
    pairs: list[Pair] = []
    finders: tuple[_Finder, ...] = (_equal_with_text, _alike, _equal, _in_place)
    for find in finders:
        for old, new in list(gaps(pairs, len(olds), len(news))):
            if old and new:
                found = find(olds[old.start : old.stop], news[new.start : new.stop])
                pairs += [(old[left], new[right]) for left, right in found]
        pairs.sort()
    return pairs


def gaps(pairs: Sequence[Pair], old_count: int, new_count: int) -> Iterator[tuple[range, range]]:
    """What is unpaired in front of each pair, and after the last."""
    for (old_start, new_start), (old_stop, new_stop) in pairwise([(-1, -1), *pairs, (old_count, new_count)]):
        yield range(old_start + 1, old_stop), range(new_start + 1, new_stop)


def _equal(olds: Sequence[Block], news: Sequence[Block]) -> list[Pair]:
    numbers: dict[Block, int] = {}
    left, right = ([numbers.setdefault(block, len(numbers)) for block in side] for side in (olds, news))
    matches = LCSseq.opcodes(left, right).as_matching_blocks()
    return [(match.a + step, match.b + step) for match in matches for step in range(match.size)]


def _equal_with_text(olds: Sequence[Block], news: Sequence[Block]) -> list[Pair]:
    """Empty paragraphs are all alike, so they say nothing of where a block belongs."""
    left, right = ([at for at, block in enumerate(side) if block.words] for side in (olds, news))
    return [(left[old], right[new]) for old, new in _equal([olds[at] for at in left], [news[at] for at in right])]


def _alike(olds: Sequence[Block], news: Sequence[Block]) -> list[Pair]:
    """The most alike first, and then each that does not cross those."""
    candidates = []
    for old, block in enumerate(olds):
        middle = old * len(news) // len(olds)
        near = range(len(news))[max(0, middle - _REACH) : middle + _REACH]
        choices = {new: news[new].words for new in near if block.words and news[new].shape == block.shape}
        found = process.extract(
            block.words, choices, scorer=Indel.normalized_similarity, limit=_CANDIDATES, score_cutoff=_LEAST_LIKENESS
        )
        candidates += [(-likeness, abs(new - middle), old, new) for _, likeness, new in found]
    pairs = [(-1, -1), (len(olds), len(news))]
    for _, _, old, new in sorted(candidates):
        at = bisect_left(pairs, (old, new))
        if pairs[at - 1][0] < old < pairs[at][0] and pairs[at - 1][1] < new < pairs[at][1]:
            pairs.insert(at, (old, new))
    return pairs[1:-1]


def _in_place(olds: Sequence[Block], news: Sequence[Block]) -> list[Pair]:
    """Blocks that stand one for one in each other's place, as in a translation."""
    is_parallel = [block.shape for block in olds] == [block.shape for block in news]
    return [(at, at) for at in range(len(olds))] if is_parallel else []
