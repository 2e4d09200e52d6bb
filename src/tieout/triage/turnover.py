"""The lines or values that came and went over a set of files. One that only moved is neither."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from tieout.checker.items import Item, Part
from tieout.checker.tokens import CJK
from tieout.document import Role

_REWRITTEN = 0.7  # the share of the lost words that new lines must hold to stand for them


def words_of(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+" if text.isascii() else rf"[{CJK}]|[^\W{CJK}]+", text)}


class Turnover:
    """The parts must be aligned already."""

    def __init__(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        self._news = news
        was, now = (Counter(leaf.text for part in side for leaf in part.leaves) for side in (olds, news))
        self.went, self.came = was - now, now - was
        self.new_words = words_of(self.came)
        self.missing = {
            leaf
            for part in olds
            for leaf in part.leaves
            if leaf.content and leaf.text in self.went and not (leaf.mate and leaf.mate.text == leaf.text)
        }

    def has_lost(self, items: Iterable[Item]) -> bool:
        """Whether most of these lines are gone, and no new ones say the same."""
        lines = [leaf for item in items for leaf in item.leaves if leaf.content]
        gone = [leaf for leaf in lines if leaf in self.missing]
        words = words_of(leaf.text for leaf in gone)
        return 2 * len(gone) > len(lines) and len(words & self.new_words) < _REWRITTEN * len(words)

    @cached_property
    def words_left(self) -> set[str]:
        return words_of(leaf.text for part in self._news for leaf in part.leaves)

    @cached_property
    def retired(self) -> set[str]:
        """The words that these files' code no longer uses."""
        return words_of(leaf.text for leaf in self.missing if leaf.role is Role.CODE) - self.words_left
