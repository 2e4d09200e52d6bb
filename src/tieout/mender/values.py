"""Proposals for a value that is wrong: put in the expected one, or take back the change."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tieout.checker.account import Account, Flag
from tieout.checker.diff import Diff, Edit, edits_between
from tieout.checker.items import Item
from tieout.checker.rules import leaks
from tieout.checker.tokens import atoms, clip, spans
from tieout.document import Role
from tieout.formats.writing import Splice
from tieout.mender import office, spelling
from tieout.mender.habits import UNWRITTEN, Habits, sample
from tieout.mender.patch import Cannot, Patch, cut_in, joined
from tieout.mender.wording import copy_stretch, retext, set_name, set_text, stretches

_SAID = re.compile(r"\bis (\S+), expected ")

UNKNOWN = "the right value cannot be derived from the rest of the edit"


def changed(flag: Flag, habits: Habits) -> Iterator[Patch]:
    """For a flag on a value and its mate."""
    old, new = flag.olds[0], flag.news[0]
    edits = edits_between(old, new)
    named = [edit for edit in edits if edit.now == flag.now and edit.describe() in flag.message]
    if old.role is Role.FORMULA:
        yield _copied(old, new)
    elif new.part.document.format == "xlsx" and len(edits) > 1 and flag.expected is None:
        yield restored(old, new, habits)  # a cell is written whole, so its edits cannot be taken back one by one
    elif old.name != new.name and flag.message.startswith("name "):
        yield Patch(set_name(new, old.name))
    elif named and flag.expected is not None and flag.expected != old.text:
        yield from (_put(edit, flag.expected) for edit in named)
    elif flag.expected is not None:
        yield from expected(flag, habits)
    elif named and len(edits) == 1 and habits.carried(old) == (old.text, True):
        yield _copied(old, new)
    elif named:
        yield from (_reverted([edit], habits) for edit in named)
    elif not edits or f"{clip(old.text)} → {clip(new.text)}" in flag.message or len(edits) == 1:
        yield restored(old, new, habits)
    else:
        raise Cannot(UNKNOWN)


def expected(flag: Flag, habits: Habits) -> Iterator[Patch]:
    """For a flag that says what a whole value should be, perhaps in its source's spelling."""
    new, text = flag.news[0], flag.expected
    assert text is not None
    old = flag.olds[0] if flag.olds else None
    if old and old.mate is new and old.text == text and old.name == new.name:
        yield _copied(old, new)
        return
    if old and old.text == text and old.mate is not new:
        examples = _column(old, new, habits)
        spell = spelling.learn(examples) if examples else str
        if not spell or (text := spell(text)) is None:
            raise Cannot("how the edit spells this field cannot be derived from the other records")
    elif (said := _SAID.search(flag.message)) and said[1] != new.text and new.text.count(said[1]) == 1:
        text = new.text.replace(said[1], text)  # the flag is about one figure among other words
    yield Patch(set_text(new, text))


def emptied(flag: Flag) -> Iterator[Patch]:
    """For a converted cell that was filled in, where its source has nothing."""
    old, new = flag.olds[0], flag.news[0]
    is_absent = set(atoms(new.text)).isdisjoint(atoms(old.words())) and "its source has no" in flag.message
    if is_absent and any(not leaf.text and leaf.name == new.name for leaf in new.part.leaves):
        yield Patch((cut_in(new, new.node.start, new.node.end),))
    raise Cannot(UNKNOWN)


def _column(old: Item, new: Item, habits: Habits) -> list[spelling.Example]:
    """In a conversion, what the same field became in the other records."""
    for source, target in zip((old, *old.ancestors()), [new.record] * 9, strict=False):
        found = [
            (was.text, now.text)
            for left, right in sample(habits.peers(source))
            if habits.suspect.isdisjoint(right.leaves)
            and (was := _counterpart(old, source, left))
            and (now := _counterpart(new, target, right))
        ]
        if found:
            return found
    return []


def _counterpart(leaf: Item, record: Item, other: Item) -> Item | None:
    """The value that is to `other` what `leaf` is to `record`."""
    own, theirs = (
        [
            inner
            for inner in holder.leaves
            if _path(inner, holder) == _path(leaf, record) and inner.role not in UNWRITTEN
        ]
        for holder in (record, other)
    )
    return next(iter(theirs[own.index(leaf) :]), None) if leaf in own else None


def _path(leaf: Item, record: Item) -> tuple[str, str]:
    return leaf.field, leaf.parent.name if leaf.parent and record not in (leaf, leaf.parent) else ""


def restored(old: Item, new: Item, habits: Habits) -> Patch:
    """The whole of the old value, with the edit's patterns applied."""
    text, is_sure = habits.carried(old)
    patch = _copied(old, new) if text == old.text else Patch(set_text(new, text))
    return patch._replace(stale=() if is_sure else ((old, text),))


def _copied(old: Item, new: Item) -> Patch:
    was, now = old.part.document, new.part.document
    if was.format == now.format and now.encoding and old.name == new.name and "\n" not in old.source + new.source:
        return Patch((cut_in(new, new.node.start, new.node.end, old.source),))
    if now.format == "xlsx":
        return office.cell_as_it_was(old, new) if was.format == "xlsx" else Patch(set_text(new, old.text))
    edits = edits_between(old, new)
    return joined(map(_taken_back, edits)) if edits else Patch(set_text(new, old.text))


def _put(edit: Edit, text: str) -> Patch:
    _, here = stretches(edit.old.text, edit.new.text, edit.hunk)
    found = spans(edit.new.text)[edit.hunk[2] : edit.hunk[3]]
    span = (found[0][0], found[-1][1]) if found else here
    return Patch(retext(edit.new, [Splice(*span, text)]))


def _taken_back(edit: Edit) -> Patch:
    there, here = stretches(edit.old.text, edit.new.text, edit.hunk)
    return Patch(copy_stretch(edit.old, there, edit.new, here))


def _reverted(edits: Sequence[Edit], habits: Habits) -> Patch:
    """Take back some edits to a value. What comes back has the edit's patterns applied."""
    patches = []
    for edit in edits:
        there, here = stretches(edit.old.text, edit.new.text, edit.hunk)
        text, is_sure = habits.carried(edit.old, there)
        if not is_sure and there != (0, len(edit.old.text)):
            raise Cannot(UNKNOWN)
        is_same = text == edit.old.text[slice(*there)]
        patch = _taken_back(edit) if is_same else Patch(retext(edit.new, [Splice(*here, text)]))
        patches.append(patch._replace(stale=() if is_sure else ((edit.old, text),)))
    return joined(patches)


def guarded(flag: Flag, habits: Habits) -> Iterator[Patch]:
    """For one flag on many look-alike characters or lost marks. The guard is run again, to see which edits it meant."""
    draft = habits.draft
    diff = Diff(draft.olds, draft.news)
    (leaks.lookalikes if flag.kind == "bytes" else leaks.markup)(diff, Account(draft.account.request))
    still_open = set(diff.edits)
    edits = [edit for edit in diff.all_edits if edit not in still_open and edit.new.part is flag.news[0].part]
    if edits:
        yield joined(Patch(set_name(e.new, e.old.name)) if e.in_name else _taken_back(e) for e in edits)
