"""Track the differences between two whole documents: the body, and the notes and margins that it refers to."""

from __future__ import annotations

from tieout.render.redline import tracking
from tieout.render.redline.margins import Margins
from tieout.render.redline.parts import Parts
from tieout.render.redline.story import NOTES, Source, Story
from tieout.render.redline.tracking import Tracker
from tieout.render.redline.wordml import ID, Element, W, remove

_STORIES = ("header", "footer", "footnotes", "endnotes")


class Comparison:
    def __init__(self, old: Parts, new: Parts, tracker: Tracker) -> None:
        self._old, self._new, self._tracker = old, new, tracker
        self._sections: dict[Element, Element] = {}  # each of the new version, with the old one that it continues
        self._renumbered: set[str] = set()

    def run(self) -> None:
        shared = {stamp for root in _stories(self._old) for stamp in tracking.stamps(root)}
        for root in _stories(self._old):
            tracking.expand_fields(root)
        for root in _stories(self._new):
            tracking.settle(root, shared)
        margins = Margins(self._old, self._new, self._tracker, self._story, shared)
        old, new = (next(parts.xml(parts.main).iter(W + "body")) for parts in (self._old, self._new))
        for sections in zip(old.iterfind(W + "sectPr"), new.iterfind(W + "sectPr"), strict=False):
            self.pair_sections(*sections)
        self._story(self._old.main, self._new.main).compare(old, new)
        margins.track(self._sections)
        for tag in self._renumbered:
            self._renumber(tag)
        tracking.number(self._new.trees)

    def pair_sections(self, old: Element, new: Element) -> None:
        self._sections[new] = old

    def pair_notes(self, old: Element, new: Element) -> None:
        was, now = _note(self._old, old), _note(self._new, new)
        if was is not None and now is not None:
            self._notes_story(new).compare(was, now)

    def insert_note(self, reference: Element) -> None:
        if (note := _note(self._new, reference)) is not None:
            self._notes_story(reference).insert(note)

    def restore_note(self, reference: Element) -> None:
        """Bring over the note of a reference that was copied from the old version."""
        note, kind = _note(self._old, reference), NOTES[reference.tag]
        relation = self._old.related(self._old.main, kind + "s")
        if note is None or relation is None:
            return
        if not _notes_part(self._new, reference.tag):
            self._new.adopt(self._new.main, self._old, self._old.main, relation)
            for each in _ordinary(self._new.xml(_notes_part(self._new, reference.tag))):
                remove(each)
        notes, copy = self._new.xml(_notes_part(self._new, reference.tag)), self._notes_story(reference).restored(note)
        for element in (copy, reference):
            element.set(ID, f"restored {len(notes)}")
        notes.append(copy)
        self._renumbered.add(reference.tag)

    def _story(self, old: str, new: str) -> Story:
        return Story(Source(self._old, old), Source(self._new, new), self._tracker, self)

    def _notes_story(self, reference: Element) -> Story:
        return self._story(_notes_part(self._old, reference.tag), _notes_part(self._new, reference.tag))

    def _renumber(self, tag: str) -> None:
        """LibreOffice pairs notes with references by their order, and not by their ids."""
        root = self._new.xml(_notes_part(self._new, tag))
        notes = {note.get(ID): note for note in _ordinary(root)}
        for note in notes.values():
            remove(note)
        first = 1 + max((int(note.get(ID, "0")) for note in root), default=0)
        for number, reference in enumerate(self._new.xml(self._new.main).iter(tag), first):
            if (found := notes.get(reference.get(ID))) is not None:
                root.append(found)
                found.set(ID, str(number))
                reference.set(ID, str(number))


def _stories(parts: Parts) -> list[Element]:
    others = [part for kind in _STORIES for part in parts.package.related(parts.main, kind)]
    return [parts.xml(part) for part in (parts.main, *others)]


def _notes_part(parts: Parts, tag: str) -> str:
    return parts.target(parts.main, parts.related(parts.main, NOTES[tag] + "s"))


def _note(parts: Parts, reference: Element) -> Element | None:
    part = _notes_part(parts, reference.tag)
    return next((note for note in parts.xml(part) if note.get(ID) == reference.get(ID)), None) if part else None


def _ordinary(notes: Element) -> list[Element]:
    """Without the separators, which are stored as notes."""
    return [note for note in notes if note.get(W + "type", "normal") == "normal"]
