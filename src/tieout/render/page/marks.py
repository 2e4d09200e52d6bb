"""What to mark on each side of a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Postfix, Prefix

from tieout.render.page.excerpts import Excerpt, Files
from tieout.render.worddiff import text_differences, words
from tieout.render.wording import LOSSES
from tieout.report import Finding

# An entry of the focus, a column, and whether it is the cell's formula that is meant.
Slot = tuple[int, int, bool]
Gap = Literal["above", "below"]

_NEIGHBOURHOODS = (5, 400)  # where the neighbour of something lost mostly is, and how far the checker looks for it
_LEAST_LIKENESS = 50  # of 100. Between texts less alike, a word-by-word comparison marks only noise
_NOTE_OPENING = 24  # characters of a note by which to know it in a message, which clips it
_SETTING = re.compile(r" in “[^“”]*”$")  # the sentence around the words at issue
_QUOTED = re.compile("“([^“”]{3,})”")
_SUBJECT = re.compile(r"(?:([^“→]*?\S)  (?=\S))?(.*)", re.DOTALL)
_WHOLE = frozenset({"invented", "duplicated", "chat", "elided", "misfiled", "reordered"})


class Mark(NamedTuple):
    start: int
    end: int
    is_main: bool = True  # it is the finding itself, not another change in the same passage
    core: tuple[int, int] | None = None  # the very characters that differ, where the rest of the word is the same


Marks = dict[Slot, list[Mark]]


class Pane(NamedTuple):
    """One side of a finding."""

    excerpt: Excerpt | None
    marks: Marks
    is_whole: bool = False  # the finding is about all of the focus
    gap: Gap | None = None  # the focus is only a neighbour, and what is missing stood on this side of it
    notes: tuple[str, ...] = ()  # formatting and comments that the other side lacks


def panes(finding: Finding, before: Files, after: Files) -> tuple[Pane, Pane]:
    old, new = before.excerpt(finding.before), after.excerpt(finding.after)
    if not old or not new:
        return _alone(old, finding), _alone(new, finding)
    if gap := _gap(finding, old, new, before):
        return _alone(old, finding), Pane(new, {}, gap=gap)
    old_marks, new_marks = _compared(old, new, " ".join(said for _, said in clauses(finding.message)))
    is_unmarked = not any(old_marks.values()) and not any(new_marks.values())
    if finding.kind in _WHOLE and is_unmarked:
        return Pane(old, {}, is_whole=finding.kind != "duplicated"), Pane(new, {}, is_whole=True)
    old_notes, new_notes = ([note for entry in side.focus for note in entry.notes] for side in (old, new))
    if is_unmarked and set(old_notes) == set(new_notes):
        return Pane(old, _echoed(old, finding.message)), Pane(new, _echoed(new, finding.message))
    if not is_unmarked and finding.kind != "stripped":
        return Pane(old, old_marks), Pane(new, new_marks)
    return (
        Pane(old, old_marks, notes=tuple(note for note in old_notes if note not in new_notes)),
        Pane(new, new_marks, notes=tuple(note for note in new_notes if note not in old_notes)),
    )


def clauses(message: str) -> list[tuple[str, str]]:
    """Each part of a message, as the record that it names (before two spaces) and what it says of that."""
    found = (_SUBJECT.match(part) for part in re.split("(?<=; )", message))
    return [(part[1] or "", part[2]) for part in found if part]


def _alone(excerpt: Excerpt | None, finding: Finding) -> Pane:
    """A side with nothing to compare it to."""
    if excerpt is None:
        return Pane(None, {})
    notes = tuple(note for entry in excerpt.focus for note in entry.notes if note[:_NOTE_OPENING] in finding.message)
    cell = {slot: [Mark(0, len(text))] for slot, text in _slots(excerpt).items() if slot[1] == excerpt.column}
    marks = _quoted(excerpt, finding.message) or ({} if notes else cell)
    return Pane(excerpt, marks, is_whole=not marks and not notes, notes=notes)


def _gap(finding: Finding, old: Excerpt, new: Excerpt, before: Files) -> Gap | None:
    """Whether the edited side shows only a neighbour of what was lost: it is more like an entry beside the loss."""
    if finding.kind not in LOSSES or not finding.before or " → " in finding.message:
        return None
    text = new.focus[0].text
    own = _best(text, [entry.text for entry in old.focus])
    for reach in _NEIGHBOURHOODS:
        others = [_best(text, texts) for texts in before.neighbours(finding.before, reach)]
        if max(others) >= max(own, _LEAST_LIKENESS):
            break
    if own > max(others) and own >= _LEAST_LIKENESS and len(new.focus) >= len(old.focus) // 2:
        return None
    return "below" if others[0] >= others[1] else "above"


def _best(text: str, candidates: list[str]) -> float:
    """The most of the text's words that any one candidate has, of 100."""
    wanted = {word for word in words(text) if word[0].isalnum()}
    return max((100 * len(wanted.intersection(words(each))) / (len(wanted) or 1) for each in candidates), default=0)


def _slots(excerpt: Excerpt) -> dict[Slot, str]:
    return {
        (index, column, is_formula): text
        for index, entry in enumerate(excerpt.focus)
        for column, value in entry.values.items()
        for is_formula, text in ((False, value.text), (True, value.formula))
        if text
    }


def _compared(old: Excerpt, new: Excerpt, message: str) -> tuple[Marks, Marks]:
    if _have_one_layout(old, new):
        sides = _by_cell(old, new)
    else:
        old_text, new_text = ("\n".join(_slots(side).values()) for side in (old, new))
        if "table" in (old.style, new.style) or fuzz.ratio(old_text, new_text) < _LEAST_LIKENESS:
            return _mentioned(old, new, message), _mentioned(new, old, message)
        old_marks, new_marks = _differing(old_text, new_text)
        sides = _dealt(old_marks, old), _dealt(new_marks, new)
    return _ranked(sides, (old, new), message)


def _have_one_layout(old: Excerpt, new: Excerpt) -> bool:
    """Whether they are tables with mostly the same headings, or the same columns."""
    if not old.style == new.style == "table":
        return False
    shared = set(old.headings.values()) & set(new.headings.values())
    same_columns = (old.headings or old.focus[0].values).keys() == (new.headings or new.focus[0].values).keys()
    return same_columns or not (old.headings or new.headings) or 2 * len(shared) > len(new.headings) > 0


def _by_cell(old: Excerpt, new: Excerpt) -> tuple[Marks, Marks]:
    """Cells are compared under the same heading, or else in the same column."""
    old_slots, new_slots = _slots(old), _slots(new)
    by_heading = {heading: column for column, heading in new.headings.items()}
    has_same_headings = any(heading in by_heading for heading in old.headings.values())
    old_marks: Marks = {}
    new_marks = {slot: [Mark(0, len(text))] for slot, text in new_slots.items()}
    for slot, text in old_slots.items():
        index, column, is_formula = slot
        if has_same_headings and column in old.headings:
            column = by_heading.get(old.headings[column], column if new.headings.keys() == old.headings.keys() else 0)
        mate = index, column, is_formula
        old_marks[slot], new_marks[mate] = _differing(text, new_slots.get(mate, ""))
        if not is_formula and mate not in new_slots and (index, column, True) in new_slots:
            del old_marks[slot]  # the formula is there, and its result was not stored
    return old_marks, {slot: marks for slot, marks in new_marks.items() if slot in new_slots}


def _differing(old: str, new: str) -> tuple[list[Mark], list[Mark]]:
    sides: tuple[list[Mark], list[Mark]] = [], []
    for change in text_differences(old, new):
        was, now = old[change.old_start : change.old_end], new[change.new_start : change.new_end]
        head = Prefix.similarity(was, now)
        tail = Postfix.similarity(was[head:], now[head:])
        has_core = head + tail > 0 and " " not in was + now
        for marks, text, start, end in ((sides[0], was, *change[:2]), (sides[1], now, *change[2:])):
            if text.strip():
                start, end = end - len(text.lstrip()), start + len(text.rstrip())
            if start < end:
                marks.append(Mark(start, end, core=(start + head, end - tail) if has_core else None))
    return sides


def _dealt(marks: list[Mark], excerpt: Excerpt) -> Marks:
    """Marks on the joined text of the focus, dealt back to its lines."""
    dealt: Marks = {}
    at = 0
    for slot, text in _slots(excerpt).items():
        dealt[slot] = [
            Mark(max(0, start - at), min(len(text), end - at), core=core and (core[0] - at, core[1] - at))
            for start, end, _, core in marks
            if start < at + len(text) and end > at
        ]
        at += len(text) + 1
    return dealt


def _ranked(sides: tuple[Marks, Marks], excerpts: tuple[Excerpt, Excerpt], message: str) -> tuple[Marks, Marks]:
    """A passage may also hold changes that were asked for. Those that the message speaks of stand out from them."""
    old, new = (
        {
            slot: [mark._replace(is_main=_is_spoken_of(texts[slot], mark, message)) for mark in marks]
            for slot, marks in side.items()
        }
        for side, texts in zip(sides, map(_slots, excerpts), strict=True)
    )
    has_main = any(mark.is_main for side in (old, new) for marks in side.values() for mark in marks)
    return (old, new) if has_main else sides


def _is_spoken_of(text: str, mark: Mark, message: str) -> bool:
    message = _SETTING.sub("", message)
    phrases = [re.escape(phrase.strip("…")) for phrase in _QUOTED.findall(message)]
    if quoted := [found.span() for phrase in phrases for found in re.finditer(phrase, text)]:
        return any(start < mark.end and mark.start < end for start, end in quoted)
    spoken = set(words(message))
    marked = [word for word in words(text[mark.start : mark.end]) if word[0].isalnum()]
    return 2 * sum(word in spoken for word in marked) > len(marked)


def _mentioned(excerpt: Excerpt, other: Excerpt, message: str) -> Marks:
    """Across formats: the words that the message speaks of, and the other side lacks."""
    lacking = {word for word in words(message) if word[0].isalnum()}
    lacking -= {word for entry in (*other.above, *other.focus) for word in words(entry.text)}
    lacking -= {word for heading in other.headings.values() for word in words(heading)}
    return {slot: list(_occurrences(text, lacking)) for slot, text in _slots(excerpt).items()}


def _occurrences(text: str, wanted: set[str]) -> Iterator[Mark]:
    at = 0
    for word in words(text):
        if word in wanted:
            yield Mark(at, at + len(word))
        at += len(word)


def _echoed(excerpt: Excerpt, message: str) -> Marks:
    """Where nothing differs, as when the edit skipped a value: the longest run of words that the message repeats."""
    said = words(clauses(message)[0][1].partition(", expected ")[0])
    best: tuple[int, Marks] = 1, {}
    for slot, text in _slots(excerpt).items():
        own = words(text)
        match = SequenceMatcher(None, own, said, autojunk=False).find_longest_match()
        run = "".join(own[match.a : match.a + match.size])
        start, size = len("".join(own[: match.a])) + len(run) - len(run.lstrip()), len(run.strip())
        if size > best[0]:
            best = size, {slot: [Mark(start, start + size)]}
    return best[1]


def _quoted(excerpt: Excerpt, message: str) -> Marks:
    """The first phrase that the message quotes, where it is found."""
    phrases = [phrase.strip("…") for phrase in _QUOTED.findall(message)]
    if not message.startswith("“"):
        phrases = [phrase for phrase in phrases if message.endswith(f"“{phrase}”")]
    return {
        slot: [Mark(text.index(phrase), text.index(phrase) + len(phrase))]
        for phrase in phrases[:1]
        for slot, text in _slots(excerpt).items()
        if phrase and phrase in text
    }
