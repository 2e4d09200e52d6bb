"""Which line of one version of a text is which line of another, though it was moved or edited."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from tieout.checker.sequence import common, gaps, grouped

_WORD = re.compile(r"\w+(?:[.:/-]\d+)*")


def counterparts(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The position in `new` of each line of `old` that can be told with confidence."""
    kept = common(old, new)
    found = dict(kept)
    found |= _moved(*_left_over(old, new, found))
    found |= _edited(*_left_over(old, new, found))
    taken = set(found.values())
    for i1, i2, j1, j2 in gaps(kept, len(old), len(new)):
        # A line such as `"price": 3,` has no rare word, but its neighbours place it.
        alone = i2 - i1 == j2 - j1 == 1 and i1 not in found and j1 not in taken
        if alone and _alike(old[i1], new[j1]):
            found[i1] = j1
    return found


def _left_over(old: Sequence[str], new: Sequence[str], found: dict[int, int]) -> tuple[dict[int, str], dict[int, str]]:
    taken = set(found.values())
    olds = {at: line for at, line in enumerate(old) if at not in found}
    return olds, {at: line for at, line in enumerate(new) if at not in taken}


def _moved(olds: dict[int, str], news: dict[int, str]) -> dict[int, int]:
    left, right = grouped(olds, olds.__getitem__), grouped(news, news.__getitem__)
    return {at[0]: right[line][0] for line, at in left.items() if len(at) == len(right.get(line, ())) == 1}


def _edited(olds: dict[int, str], news: dict[int, str]) -> dict[int, int]:
    """Each word that only one line on each side has is a vote for that pair. A pair needs a majority on both sides."""
    left, right = _owners(olds), _owners(news)
    votes = Counter((left[word], right[word]) for word in left.keys() & right.keys())
    cast_by_old: Counter[int] = Counter()
    cast_by_new: Counter[int] = Counter()
    for (i, j), count in votes.items():
        cast_by_old[i] += count
        cast_by_new[j] += count
    return {
        i: j
        for (i, j), count in votes.items()
        if 2 * count > max(cast_by_old[i], cast_by_new[j]) and _alike(olds[i], news[j])
    }


def _owners(lines: dict[int, str]) -> dict[str, int]:
    places = grouped(((word, at) for at, line in lines.items() for word in _words(line)), lambda pair: pair[0])
    return {word: pairs[0][1] for word, pairs in places.items() if len(pairs) == 1}


def _words(line: str) -> set[str]:
    return set(_WORD.findall(line))


def _alike(one: str, other: str) -> bool:
    left, right = _words(one), _words(other)
    return 2 * len(left & right) >= min(len(left), len(right))
