"""What the edit did to the values and records that it handled well, so that the same can be done to the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from tieout.checker.account import Flag
from tieout.checker.diff import edits_between
from tieout.checker.items import FRAMING, Item
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.tokens import is_word, quantity, shape, spans, tokens
from tieout.document import Role
from tieout.formats.writing import Splice, applied
from tieout.mender import spelling
from tieout.mender.draft import Draft

T = TypeVar("T")
Pair = tuple[Item, Item]

# Claims whose instances say nothing about other values.
_ONE_OFF = ("edited", "tracked", "allowed", "reworded", "translated", "restructured", "recomputed", "adjusted")
UNWRITTEN = (Role.FORMULA, Role.STYLE)  # a conversion takes a cell's value, and not these
_SAMPLE = 200
_RULE = 3  # changed values that make a rule, if none was left alone


class Carried(NamedTuple):
    text: str
    is_sure: bool  # False where the edit changed its like in a way that could not be learnt


def sample(values: Sequence[T], most: int = _SAMPLE) -> Sequence[T]:
    return values[:: len(values) // most + 1]


def class_of(item: Item) -> Hashable:
    """What values or records that play the same part have in common."""
    name = item.field if not item.children else item.name if item.listed else ""
    return item.kind, name, item.parent.kind if item.parent and name else ""


class Habits:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._spellings: dict[Hashable, spelling.Spelling | None] = {}
        self._tables: dict[Hashable, _Table] = {}

    @cached_property
    def suspect(self) -> set[Item]:
        """What the flags are about, on both sides."""
        return {inner for flag in self.draft.flags for item in (*flag.olds, *flag.news) for inner in item.walk()}

    @cached_property
    def moving(self) -> set[Item]:
        """The records that are out of place, on both sides."""
        flags = (flag for flag in self.draft.flags if flag.kind in ("reordered", "misfiled"))
        return {item for flag in flags for item in (*flag.olds, *flag.news)}

    @cached_property
    def mates(self) -> dict[Item, Item]:
        """What each old record and value became. A conversion says so in its claim, and links no items."""
        found = {old: old.mate for part in self.draft.olds for old in part.root.walk() if old.mate}
        for claim in self.draft.account.claims:
            for old, new in claim.instances if claim.kind in ("converted", "copied") else ():
                if old and new:
                    found |= {inner: inner.mate for inner in old.walk() if inner.mate and inner not in found}
                    found |= _with_parents(old, new)
        return found

    @cached_property
    def _pairs(self) -> dict[Hashable, list[Pair]]:
        sound = (pair for pair in self.mates.items() if pair[0].parent and self.suspect.isdisjoint(pair))
        return grouped(sound, lambda pair: class_of(pair[0]))

    def peers(self, old: Item) -> list[Pair]:
        """Its like, each with what it became."""
        return self._pairs.get(class_of(old), [])

    @cached_property
    def claimed(self) -> set[Item]:
        """The values, on both sides, that some pattern or the request changed."""
        pairs = (pair for claim in self.draft.account.claims for pair in claim.instances)
        changed = (pair for pair in pairs if not (pair[0] and pair[1] and pair[0].children))
        return {leaf for pair in changed for item in pair if item for leaf in item.leaves}

    @cached_property
    def _one_offs(self) -> set[Item]:
        claims = (claim for claim in self.draft.account.claims if claim.kind in _ONE_OFF)
        return {leaf for claim in claims for old, _ in claim.instances if old for leaf in old.leaves}

    @cached_property
    def inventions(self) -> list[Flag]:
        return [flag for flag in self.draft.flags if flag.kind == "invented" and flag.news and not flag.olds][:_SAMPLE]

    @cached_property
    def _translated(self) -> set[Hashable]:
        claims = (claim for claim in self.draft.account.claims if claim.kind == "translated")
        return {class_of(leaf) for claim in claims for old, _ in claim.instances if old for leaf in old.leaves}

    def is_translated(self, old: Item) -> bool:
        """Whether the edit translated its like."""
        return class_of(old) in self._translated

    def _regular(self, old: Item) -> list[Pair]:
        """Its like, without those that changed for a reason of their own."""
        return [
            (was, now)
            for was, now in self.peers(old)
            if not now.children
            and (was.text == now.text or was.role in FRAMING or (was in self.claimed and was not in self._one_offs))
        ]

    def keeps_columns(self, old: Item) -> bool:
        """Whether the edit padded the like of a value again, where it changed their length."""
        pairs = [pair for pair in sample(self.peers(old)) if len(pair[0].source) != len(pair[1].source)]
        return bool(pairs) and 2 * sum(_line_length(was) == _line_length(now) for was, now in pairs) > len(pairs)

    def carried(self, old: Item, stretch: tuple[int, int] | None = None) -> Carried:
        """An old value, or a stretch of it, as the edit's patterns would leave it."""
        text = old.text[slice(*stretch)] if stretch else old.text
        key = class_of(old)
        if key not in self._tables:
            pairs = self._regular(old)
            self._tables[key] = _Table(pairs)
            self._spellings[key] = spelling.learn([(was.text, now.text) for was, now in sample(pairs)])
        if old.role in FRAMING and not self._tables[key].is_idle:
            return Carried(self._tables[key].apply(text).text, True)
        if text == old.text and (spell := self._spellings[key]) and (found := spell(text)) is not None:
            return Carried(found, True)
        return self._tables[key].apply(text, is_whole=text == old.text)


def _line_length(item: Item) -> int:
    text, start = item.part.document.text, item.node.start
    return text.find("\n", start) - text.rfind("\n", 0, start)


def _with_parents(old: Item, new: Item) -> dict[Item, Item]:
    """A pair, and for values the records around them, as far up as those go by the same name."""
    found = {old: new}
    for above in zip(old.ancestors(), new.ancestors(), strict=False) if not old.children else ():
        if above[0].name != above[1].name:
            break
        found[above[0]] = above[1]
    return found


class _Table:
    """The tokens that an edit always replaced in one class of values."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        changed = [pair for pair in pairs if pair[0].text != pair[1].text]
        self.is_idle = not changed
        filled = sum(bool(old.text) for old, _ in pairs)
        self._changes_all = len(changed) >= _RULE and few(max(0, filled - len(changed)), len(changed))
        edits = [edit for pair in sample(changed, 10 * _SAMPLE) for edit in edits_between(*pair)]
        seen = [old for old, new in sample(pairs, 10 * _SAMPLE) if changed and old.text == new.text]
        seen += [old for old, _ in sample(changed, 10 * _SAMPLE)]
        uses = Counter(token for old in seen for token in tokens(old.text))
        gone = Counter(token for edit in edits for token in edit.gone)
        pieces = [piece for edit in edits for piece in _pieces(edit.gone, edit.came, edit.now)]
        self._words = {}
        for was, group in grouped(pieces, lambda piece: piece[0]).items():
            now, count = commonest(now for _, now in group)
            if few(uses[was] - count, count):
                self._words[was] = now
        self._kept = {token for token, count in uses.items() if not gone[token]}
        forms, altered = (Counter(_form(token) for token in side.elements()) for side in (uses, gone))
        self._altered = {form for form, count in altered.items() if count >= _RULE and few(forms[form] - count, count)}

    def apply(self, text: str, *, is_whole: bool = True) -> Carried:
        found = list(zip(tokens(text), spans(text), strict=True))
        splices = [Splice(*span, self._words[token]) for token, span in found if token in self._words]
        unknown = (token for token, _ in found if token not in self._words and token not in self._kept)
        is_missed = any(is_word(token) and _form(token) in self._altered for token in unknown)
        is_odd = self._changes_all and not splices and any(token not in self._kept for token, _ in found)
        return Carried(applied(text, splices), not is_missed and not (is_odd and is_whole))


def _pieces(gone: Sequence[str], came: Sequence[str], now: str) -> list[tuple[str, str]]:
    if len(gone) == 1:
        return [(gone[0], now)]
    return list(zip(gone, came, strict=True)) if len(gone) == len(came) else []


def _form(token: str) -> tuple[str, int]:
    value = quantity(token)
    return shape(token), value.places if value else 0
