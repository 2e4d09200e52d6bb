"""Tracked changes: give each an identity, reject some, and flag the rest for the reader.

Afterwards a run that is still tracked has the attribute `inserted` or `deleted`, which holds the author, and
paragraphs whose mark is gone are joined.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.formats.office.package import Element, text_of

# LibreOffice turns moves into insertions and deletions, and back, so they count as those.
_KINDS = {
    "ins": "inserted",
    "moveTo": "inserted",
    "cellIns": "inserted",
    "del": "deleted",
    "moveFrom": "deleted",
    "cellDel": "deleted",
    "rPrChange": "formatted",
    "pPrChange": "restyled",
}
_MARKERS = {"r": "rPr/*", "p": "pPr/rPr/*", "tr": "trPr/*", "tc": "tcPr/*"}
_UNITS = {"tr": "row", "tc": "cell"}


class _Stamp(NamedTuple):
    kind: str
    author: str
    day: str  # tells an author's new change from an older one. The time is lost when neighbouring changes are merged


@dataclass(slots=True)
class _Change:
    stamp: _Stamp
    members: list[Element] = field(default_factory=list)
    text: str = ""


class Revisions:
    def __init__(self, reject: frozenset[str]) -> None:
        self.kept: set[str] = set()
        self._reject = reject
        self._seen: Counter[str] = Counter()

    def settle(self, root: Element) -> None:
        if next(root.iter(*_KINDS), None) is None:
            return
        for change in _changes(root):
            identity = "|".join((*change.stamp, change.text))
            self._seen[identity] += 1
            identity += f"|{self._seen[identity]}"
            rejected = identity in self._reject
            if not rejected:
                self.kept.add(identity)
            for member in change.members:
                (_undo if rejected else _flag)(member, change.stamp)
        for paragraph in root.findall(".//p[@joined]"):
            _join(paragraph)


def _stamp(marker: Element) -> _Stamp:
    date = marker.get("date", "")[:10]
    # A change without a date is given one in 1970 or earlier when it is saved again.
    return _Stamp(_KINDS[marker.tag], marker.get("author", ""), date if date > "1971" else "")


def _stamps(element: Element) -> list[_Stamp]:
    markers = [marker for marker in element.iterfind(_MARKERS[element.tag]) if marker.tag in _KINDS]
    if element.tag == "p":
        markers = [marker for marker in markers if marker.tag != "rPrChange"]  # the look of the mark itself
    elif element.tag == "r":
        markers += element.iterancestors(*_KINDS)
    return list(dict.fromkeys(map(_stamp, markers)))


def _atoms(element: Element) -> Iterator[Element]:
    """Runs and paragraph marks, in reading order."""
    for child in element:
        if child.tag == "r":
            yield child
        if child.tag not in ("pPr", "rPr"):
            yield from _atoms(child)
        if child.tag == "p":
            yield child


def _changes(root: Element) -> list[_Change]:
    """Neighbouring runs with one stamp are one change, however they are cut up and whatever is inserted among them."""
    changes: list[_Change] = []
    current: dict[_Stamp, _Change] = {}
    for atom in _atoms(root):
        stamps = _stamps(atom)
        text = "¶" if atom.tag == "p" else "".join(each.text or "" for each in atom.iterchildren("t", "delText"))
        if text and not any(stamp.kind == "inserted" for stamp in stamps):
            current = {stamp: change for stamp, change in current.items() if stamp in stamps}
        for stamp in stamps:
            if stamp not in current:
                current[stamp] = _Change(stamp)
                changes.append(current[stamp])
            current[stamp].members.append(atom)
            current[stamp].text += text
            if atom.tag == "p":
                del current[stamp]
    for marker in root.iterfind(".//p/pPr/pPrChange"):
        changes.append(_Change(_stamp(marker), [next(marker.iterancestors("p"))], "paragraph"))
    for unit in root.iter(*_UNITS):
        for stamp in _stamps(unit):
            changes.append(_Change(stamp, [unit], f"{_UNITS[unit.tag]} {text_of(unit, 't', 'delText')}"))
    return changes


def _flag(element: Element, stamp: _Stamp) -> None:
    if stamp.kind not in ("inserted", "deleted"):
        return
    element.set(stamp.kind, stamp.author)
    if element.tag in _UNITS:
        for inner in element.iter("r", "p"):
            inner.set(stamp.kind, inner.get(stamp.kind, stamp.author))
    elif element.tag == "p" and stamp.kind == "deleted":
        element.set("joined", "")


def _undo(element: Element, stamp: _Stamp) -> None:
    if stamp.kind in ("formatted", "restyled"):
        tag = element.tag + "Pr"
        for properties in element.findall(tag):
            properties[:] = properties.findall(f"{tag}Change/{tag}/*") + properties.findall("sectPr")
    elif stamp.kind == "inserted" and element.tag == "p":
        element.set("joined", "")
        element.set("rejected", "")
    elif stamp.kind == "inserted" and (parent := element.getparent()) is not None:
        parent.remove(element)


def _has_text(paragraph: Element) -> bool:
    return any(run.get("deleted") is None and text_of(run, "t", "delText") for run in paragraph.iter("r"))


def _join(paragraph: Element) -> None:
    """Run a paragraph on into the next. One that is deleted whole stays, to show where the deletion is."""
    following = next(paragraph.itersiblings("p", "tbl", "sdt"), None)
    parent = paragraph.getparent()
    has_text = _has_text(paragraph)
    if parent is None or following is None or following.tag != "p":
        return
    if not has_text and paragraph.get("rejected") is None:
        return
    properties = paragraph.findall("pPr")
    if has_text and not _has_text(following):
        following[:] = properties + [child for child in following if child.tag != "pPr"]
    following[:0] = [child for child in paragraph if child.tag != "pPr"]
    parent.remove(paragraph)
