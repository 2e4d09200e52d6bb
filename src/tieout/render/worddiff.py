"""Which words differ between two versions of a passage."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

# These scripts put no space between words, so each character counts as one.
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LETTER = f"(?:[^\\W{_UNSPACED}]|[\u0300-\u036f])"
_WORD = re.compile(rf"{_LETTER}+(?:(?:(?<=\d)[.,](?=\d)|['’]){_LETTER}+)*| +|.", re.DOTALL)


class Difference(NamedTuple):
    """Offsets of a stretch of the old text, and of what the new one has in its place. Either may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def words(text: str) -> list[str]:
    """Words, figures, spaces and signs, which together spell the text."""
    return _WORD.findall(text)


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """The stretches that differ, in words. A space alone does not part two of them."""
    found: list[Difference] = []
    for step in Indel.opcodes(old, new):
        if step.tag == "equal":
            continue
        change = Difference(step.src_start, step.src_end, step.dest_start, step.dest_end)
        if found and not "".join(old[found[-1].old_end : change.old_start]).strip(" "):
            last = found.pop()
            change = change._replace(old_start=last.old_start, new_start=last.new_start)
        found.append(change)
    return found


def text_differences(old: str, new: str) -> list[Difference]:
    """As `differences`, in characters."""
    old_words, new_words = words(old), words(new)
    in_old, in_new = (list(accumulate(map(len, side), initial=0)) for side in (old_words, new_words))
    return [
        Difference(in_old[each.old_start], in_old[each.old_end], in_new[each.new_start], in_new[each.new_end])
        for each in differences(old_words, new_words)
    ]
