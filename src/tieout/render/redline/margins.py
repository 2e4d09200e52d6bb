"""Track the differences in headers and footers, which a section has either of its own or from the one above."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping

from lxml import etree

from tieout.formats.office.package import is_on
from tieout.render.redline import tracking
from tieout.render.redline.parts import Parts
from tieout.render.redline.story import Story
from tieout.render.redline.tracking import Stamp, Tracker
from tieout.render.redline.wordml import Element, R, W, remove

_REFERENCES = (W + "headerReference", W + "footerReference")

# The id of a relation, for each tag of reference and type of page.
References = dict[tuple[str, str], str]


class Margins:
    """Made before the body is changed, while each version still has only its own sections."""

    def __init__(
        self, old: Parts, new: Parts, tracker: Tracker, story: Callable[[str, str], Story], shared: Container[Stamp]
    ) -> None:
        self._old, self._new, self._tracker, self._story, self._shared = old, new, tracker, story, shared
        self._olds, self._news = _in_effect(old), _in_effect(new)
        self._tracked: dict[tuple[str, str], str] = {}  # for an old part and a new one, the relation that shows both
        self._done: set[str] = set()

    def track(self, paired: Mapping[Element, Element]) -> None:
        """`paired` gives the old section that each new one continues."""
        sections = list(self._new.xml(self._new.main).iter(W + "sectPr"))
        inherited: References = {}
        for section in sections:
            if section in paired:
                self._track_section(paired[section], section, inherited)
            inherited |= _own(section)
        # What is left belongs to a section that was inserted, or to one that was brought over as deleted.
        for section in sections:
            for part in (_part(self._new, relation) for relation in _own(section).values()):
                if part and part not in self._done:
                    self._whole(part, "ins" if section in self._news else "del")

    def _track_section(self, old: Element, new: Element, inherited: References) -> None:
        olds, news = self._olds[old], self._news[new]
        for key in sorted(olds.keys() | news.keys()):
            was = olds.get(key, "") if _shows(old, key) or not _shows(new, key) else ""
            parts = _part(self._old, was), _part(self._new, news.get(key, ""))
            if not any(parts):
                continue
            if parts not in self._tracked:
                self._tracked[parts] = self._track_part(was, news.get(key, ""))
            if (inherited | _own(new)).get(key) != self._tracked[parts]:
                _refer(new, key, self._tracked[parts])

    def _track_part(self, old: str, new: str) -> str:
        """Takes and gives the ids of relations."""
        if not _part(self._new, new):
            new = self._copy(self._old, old)
            self._whole(_part(self._new, new), "del")
            return new
        if _part(self._new, new) in self._done:  # it already shows its differences from another part
            new = self._copy(self._new, new)
            tracking.settle(self._new.xml(_part(self._new, new)), self._shared)
        was, now = _part(self._old, old), _part(self._new, new)
        if was:
            self._done.add(now)
            self._story(was, now).compare(self._old.xml(was), self._new.xml(now))
        else:
            self._whole(now, "ins")
        return new

    def _copy(self, source: Parts, identifier: str) -> str:
        relation = source.relation(source.main, identifier)
        assert relation is not None
        return self._new.adopt(self._new.main, source, source.main, relation).get("Id", "")

    def _whole(self, part: str, kind: str) -> None:
        self._done.add(part)
        tracking.expand_fields(self._new.xml(part))
        self._tracker.whole(self._new.xml(part), kind)


def _key(reference: Element) -> tuple[str, str]:
    return reference.tag, reference.get(W + "type", "default")


def _own(section: Element) -> References:
    return {_key(each): each.get(R + "id", "") for each in section if each.tag in _REFERENCES}


def _in_effect(parts: Parts) -> dict[Element, References]:
    shown: References = {}
    return {section: (shown := shown | _own(section)) for section in parts.xml(parts.main).iter(W + "sectPr")}


def _refer(section: Element, key: tuple[str, str], relation: str) -> None:
    for reference in [each for each in section if _key(each) == key]:
        remove(reference)
    section.insert(0, etree.Element(key[0], {W + "type": key[1], R + "id": relation}))


def _shows(section: Element, key: tuple[str, str]) -> bool:
    """A first page has a header of its own only if its section says so."""
    return key[1] != "first" or any(is_on(flag.get(W + "val", "1")) for flag in section.iterfind(W + "titlePg"))


def _part(parts: Parts, identifier: str) -> str:
    return parts.target(parts.main, parts.relation(parts.main, identifier))
