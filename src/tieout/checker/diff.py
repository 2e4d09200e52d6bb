"""What differs once two sides are aligned. Rules take from it what they can account for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import dropwhile

from tieout.checker.items import FRAMING, Item, Part
from tieout.checker.sequence import Hunk, hunks
from tieout.checker.tokens import clip, is_word, quantity, spans, tokens
from tieout.document import Role


class Edit:
    """One stretch of tokens that differs between a value and its mate, or between their names."""

    __slots__ = ("came", "gone", "hunk", "in_name", "new", "now", "old", "was")

    def __init__(self, old: Item, new: Item, hunk: Hunk, in_name: bool = False) -> None:
        self.old, self.new, self.hunk, self.in_name = old, new, hunk, in_name
        before, after = self._texts()
        # Every rule reads these, by when a large document's tokens have left the cache.
        self.gone, self.came = tokens(before)[hunk[0] : hunk[1]], tokens(after)[hunk[2] : hunk[3]]
        self.was = self.gone[0] if len(self.gone) == 1 and type(before) is str else stretch(before, *hunk[:2])
        self.now = self.came[0] if len(self.came) == 1 and type(after) is str else stretch(after, *hunk[2:])

    def _texts(self) -> tuple[str, str]:
        return (self.old.name, self.new.name) if self.in_name else (self.old.text, self.new.text)

    @property
    def offsets(self) -> tuple[int | None, int | None]:
        if self.in_name:
            return None, None
        return offset_of(self.old.text, self.hunk[0]), offset_of(self.new.text, self.hunk[2])

    def describe(self) -> str:
        """The change with a little of what is around it."""
        old, new = self._texts()
        if self.old.role is Role.FORMULA and not self.in_name:
            return f"{clip(self.old.source, 110)} → {clip(self.new.source, 110)}"
        if max(len(old), len(new)) > 40:
            return f"“{excerpt(old, *self.hunk[:2])}” → “{excerpt(new, *self.hunk[2:])}”"
        return f"{old or '(empty)'} → {new or '(empty)'}"


def excerpt(text: str, start: int, end: int) -> str:
    """Tokens `start` to `end`, with a few whole words on either side."""
    low = offset_of(text, start) if start < len(spans(text)) else len(text)
    high = spans(text)[min(end, len(spans(text))) - 1][1] if end > start else low
    ahead = re.search(r"(?:\S{1,24}\s+){0,3}\S{0,14}$", text[max(0, low - 100) : low])
    behind = re.match(r"\S{0,14}(?:\s+\S{1,24}){0,3}", text[high : high + 400])
    lead = re.split(r"[.!?。]\s|。", ahead[0])[-1] if ahead else ""
    return clip(lead + text[low:high] + (behind[0] if behind else ""), 140)


def stretch(text: str, start: int, end: int) -> str:
    """The source of tokens `start` to `end`."""
    found = spans(text)[start:end] if end != start else ()
    return text[found[0][0] : found[-1][1]] if found else ""


def offset_of(text: str, token: int) -> int:
    found = spans(text)
    return found[min(token, len(found) - 1)][0] if found else 0


def edits_between(old: Item, new: Item) -> list[Edit]:
    left, right = tokens(old.text), tokens(new.text)
    joined: list[Hunk] = []
    for hunk in hunks(left, right):
        # A mark inside a word, as in "r6g.large" or "2-3", does not cut a change in two.
        if joined and hunk[0] - joined[-1][1] == 1 and _inside_word(old.text, new.text, joined[-1], hunk):
            joined[-1] = (joined[-1][0], hunk[1], joined[-1][2], hunk[3])
        else:
            joined.append(hunk)
    return [Edit(old, new, piece) for hunk in joined for piece in _around_numbers(left, right, hunk)]


def _inside_word(old: str, new: str, first: Hunk, second: Hunk) -> bool:
    mark = tokens(old)[first[1]]
    return mark in "-./" and " " not in stretch(old, first[1] - 1, second[0] + 1) + stretch(
        new, first[3] - 1, second[2] + 1
    )


def _around_numbers(left: Sequence[str], right: Sequence[str], hunk: Hunk) -> list[Hunk]:
    """Give each number its own edit, so that "$7.00" → "€6.37" is a new sign and a new amount."""
    i1, i2, j1, j2 = hunk
    olds, news = [i for i in range(i1, i2) if quantity(left[i])], [j for j in range(j1, j2) if quantity(right[j])]
    words = sum(map(is_word, [*left[i1:i2], *right[j1:j2]])) - len(olds) - len(news)
    if len(olds) != len(news) or words > 2 + 2 * len(olds):
        return [hunk]
    pieces = []
    for i, j in zip(olds, news, strict=True):
        pieces += [(i1, i, j1, j), (i, i + 1, j, j + 1)]
        i1, j1 = i + 1, j + 1
    pieces.append((i1, i2, j1, j2))
    return [(a, b, c, d) for a, b, c, d in pieces if left[a:b] != right[c:d]]


class Diff:
    """The differences that are still open."""

    def __init__(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        self.olds, self.news = olds, news
        self._closed: set[Edit | Item] = set()  # not yet taken out of the lists, which costs a pass over each
        self._edits: list[Edit] = []
        self.respaced: list[Item] = []  # old values whose mates differ in white space or type alone
        self.settled: set[Item] = set()  # old values that no pattern is to be held against
        self._lost = [item for part in olds for item in _unmatched(part.root)]
        self._added = [item for part in news for item in _unmatched(part.root)]
        for part in olds:
            for old in part.root.differing():
                new = old.mate
                if new is None or old.digest == new.digest:
                    continue
                if old.name != new.name and old.parent:
                    self._edits.append(Edit(old, new, (0, len(tokens(old.name)), 0, len(tokens(new.name))), True))
                if old.parent and not old.children and (old.text != new.text or old.name == new.name):
                    found = edits_between(old, new)
                    self._edits += found
                    if not found:
                        self.respaced.append(old)
        # A sheet's name is a value only where the sheet was renamed; otherwise it comes and goes as a file's does.
        self.close(
            i
            for i in (*self.lost, *self.added)
            if i.text == i.part.sheet != "" and i.first == 0 and not i.part.root.mate
        )
        self.all_edits, self.all_lost, self.all_added = list(self.edits), list(self.lost), list(self.added)

    def close(self, done: Iterable[Edit | Item]) -> None:
        gone = set(done)  # first, as `done` may read the lists, which sweeps them
        self._closed |= gone

    def _sweep(self) -> None:
        closed, self._closed = self._closed, set()
        if closed:
            self._edits = [edit for edit in self._edits if edit not in closed]
            self._lost = [item for item in self._lost if item not in closed]
            self._added = [item for item in self._added if item not in closed]

    @property
    def edits(self) -> list[Edit]:
        self._sweep()
        return self._edits

    @property
    def lost(self) -> list[Item]:
        self._sweep()
        return self._lost

    @property
    def added(self) -> list[Item]:
        self._sweep()
        return self._added

    @cached_property
    def old_leaves(self) -> list[Item]:
        return [leaf for part in self.olds for leaf in part.leaves]

    @cached_property
    def new_leaves(self) -> list[Item]:
        return [leaf for part in self.news for leaf in part.leaves]

    @cached_property
    def standing(self) -> dict[str, list[tuple[int, int]]]:
        """Each token that no edit replaced, with where it stands: its place among `old_leaves`, and in that value."""
        found: dict[str, list[tuple[int, int]]] = {}
        for place, leaf in enumerate(self.old_leaves):
            replaced = self.touched.get(leaf, ())
            for at, token in enumerate(tokens(leaf.text)) if leaf.mate and leaf.role not in FRAMING else ():
                if at not in replaced:
                    found.setdefault(token, []).append((place, at))
        return found

    @cached_property
    def touched(self) -> dict[Item, set[int]]:
        """The tokens of each old value that any edit replaced."""
        found: dict[Item, set[int]] = {}
        for edit in self.all_edits:
            if not edit.in_name:
                found.setdefault(edit.old, set()).update(range(*edit.hunk[:2]))
        return found


def _unmatched(item: Item) -> list[Item]:
    """The largest pieces below `item` in which nothing has a mate."""
    found = []
    for child in item.children:
        if child.mate is None and not any(leaf.mate and leaf.content for leaf in _body(child)):
            found.append(child)
        elif child.children and (child.mate is None or child.digest != child.mate.digest):
            found += _unmatched(child)
    return found


def _body(item: Item) -> list[Item]:
    """A record's values without the comment above it, which may have been the file's and not the record's."""
    leaves = item.leaves
    return (list(dropwhile(lambda leaf: leaf.role is Role.COMMENT, leaves)) if item.listed else leaves) or leaves


def runs(items: Iterable[Item]) -> list[list[Item]]:
    """Items in document order, cut wherever kept content lies between two."""
    found: list[list[Item]] = []
    for item in items:
        last = found[-1][-1] if found else None
        if last and last.part is item.part and 0 <= item.first - last.first - last.size <= 8:
            between = item.part.leaves[last.first + last.size : item.first]
            if not any(leaf.content for leaf in between):
                found[-1].append(item)
                continue
        found.append([item])
    return found


def gap_of(item: Item) -> Item | None:
    """On the other side, the value next to which an unmatched item would stand."""
    leaves = item.part.leaves
    around = [*reversed(leaves[max(0, item.first - 399) : item.first]), *leaves[item.first : item.first + 400]]
    return next((leaf.mate for leaf in around if leaf.mate), None)
