"""Track the differences between two versions of one flow of text: the body, the notes, or a header."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import chain
from typing import NamedTuple, Protocol

from lxml import etree

from tieout.render.redline.pairing import Block, gaps, pair_up
from tieout.render.redline.parts import Parts
from tieout.render.redline.runs import Line
from tieout.render.redline.tracking import Tracker, standing_alone
from tieout.render.redline.wordml import (
    CELL,
    DELETED,
    INSERTED,
    PARAGRAPH,
    ROW,
    TABLE,
    Element,
    R,
    W,
    parent_of,
    remove,
    shell_of,
    text_of,
    within,
)
from tieout.render.worddiff import Difference, differences

NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_BOX = W + "txbxContent"
# Each of these has a partner or an id that belongs to the other package.
_ANCHORS = tuple(
    f"{W}{name}{end}"
    for name in ("bookmark", "commentRange", "perm", "moveFromRange", "moveToRange")
    for end in ("Start", "End")
)


class Source(NamedTuple):
    parts: Parts
    part: str

    def identify(self, element: Element) -> str:
        """An object by what it shows. The text in a text box is compared apart."""
        if next(within(element, _BOX), None) is not None:
            return "text box"
        ids = [value for inner in element.iter() for name, value in inner.items() if str(name).startswith(R)]
        targets = [self.parts.target(self.part, self.parts.relation(self.part, str(each))) for each in ids]
        digests = sorted({self.parts.package.digest(target) for target in targets if target in self.parts.package})
        return " ".join((text_of(element), *digests))


class Links(Protocol):
    """Follows the references from a story to other stories."""

    def pair_notes(self, old: Element, new: Element) -> None: ...

    def pair_sections(self, old: Element, new: Element) -> None: ...

    def insert_note(self, reference: Element) -> None: ...

    def restore_note(self, reference: Element) -> None: ...


class Story:
    """The new version is marked in place, and receives copies of what only the old one has."""

    def __init__(self, old: Source, new: Source, tracker: Tracker, links: Links) -> None:
        self._old, self._new, self._tracker, self._links = old, new, tracker, links

    def compare(self, old: Element, new: Element) -> None:
        """Two containers of paragraphs and tables."""
        olds, news = (list(within(side, PARAGRAPH, TABLE)) for side in (old, new))
        pairs = pair_up([_block(each, self._old) for each in olds], [_block(each, self._new) for each in news])
        # The mark of a container's last paragraph can be neither inserted nor deleted.
        last_old, last_new = list(gaps(pairs, len(olds), len(news)))[-1]
        ends_anew = bool(last_old and last_new) and olds[-1].tag == news[-1].tag == PARAGRAPH
        if ends_anew:
            pairs.append((len(olds) - 1, len(news) - 1))
        self._merge(olds, news, pairs, new)
        if pairs and not ends_anew and bool(last_old) != bool(last_new):
            self._spare_last_mark(news[pairs[-1][1]], new, "del" if last_old else "ins")

    def insert(self, element: Element) -> None:
        self._insert_notes([element])
        self._tracker.whole(element, "ins")

    def restored(self, element: Element) -> Element:
        """A deleted copy of a block of the old version."""
        copy = self._carried(element)
        self._tracker.whole(copy, "del")
        return copy

    def _merge(
        self, olds: Sequence[Element], news: Sequence[Element], pairs: Sequence[tuple[int, int]], parent: Element
    ) -> None:
        for gone, added in gaps(pairs, len(olds), len(news)):
            copies = [self.restored(olds[at]) for at in gone]
            if added.start < len(news):
                for copy in copies:
                    news[added.start].addprevious(copy)
            elif news:
                for copy in reversed(copies):
                    news[-1].addnext(copy)
            else:
                parent[:0] = copies
            for at in added:
                self.insert(news[at])
        for old, new in pairs:
            compare = {PARAGRAPH: self._paragraphs, TABLE: self._tables, ROW: self._rows}[news[new].tag]
            compare(olds[old], news[new])

    def _spare_last_mark(self, kept: Element, container: Element, kind: str) -> None:
        """Track the mark in front of the closing paragraphs in place of the last, as typing them would have."""
        *_, last = within(container, PARAGRAPH, TABLE)
        marker = last.find(f"{W}pPr/{W}rPr/{W}{kind}")
        between = [kept, *kept.itersiblings(PARAGRAPH, TABLE)]
        is_plain_run = last in between and all(block.tag == PARAGRAPH for block in between)
        if marker is not None and is_plain_run and _layout(kept) == _layout(last):
            remove(marker)
            self._tracker.mark(kept, kind)

    def _tables(self, old: Element, new: Element) -> None:
        olds, news = list(within(old, ROW)), list(within(new, ROW))
        pairs = pair_up([_block(row, self._old) for row in olds], [_block(row, self._new) for row in news])
        self._merge(olds, news, pairs, new)

    def _rows(self, old: Element, new: Element) -> None:
        for cells in zip(within(old, CELL), within(new, CELL), strict=True):
            self.compare(*cells)

    def _paragraphs(self, old: Element, new: Element) -> None:
        for sections in zip(old.iterfind(f"{W}pPr/{W}sectPr"), new.iterfind(f"{W}pPr/{W}sectPr"), strict=False):
            self._links.pair_sections(*sections)
        was, now = Line(old, self._old.identify), Line(new, self._new.identify)
        changes = differences(was.words, now.words)
        old_at = new_at = 0
        for change in (*changes, Difference(len(was.words), 0, len(now.words), 0)):
            same = was.objects(old_at, change.old_start), now.objects(new_at, change.new_start)
            for objects in zip(*same, strict=True):
                self._objects(*objects)
            old_at, new_at = change.old_end, change.new_end
        if changes:
            self._track(was, now, changes)

    def _objects(self, old: Element, new: Element) -> None:
        if new.tag in NOTES:
            self._links.pair_notes(old, new)
        # A text box is often stored twice, the second time for older programs.
        if boxes := list(within(old, _BOX)):
            for at, box in enumerate(list(within(new, _BOX))):
                self.compare(deepcopy(boxes[min(at, len(boxes) - 1)]), box)

    def _track(self, was: Line, now: Line, changes: Sequence[Difference]) -> None:
        olds = was.cut({at for change in changes for at in change[:2]})
        news = now.cut({at for change in changes for at in change[2:]})
        for change in changes:
            gone = list(chain(*olds[change.old_start : change.old_end]))
            added = list(chain(*news[change.new_start : change.new_end]))
            ahead = next(chain(*news[change.new_start :]), None)
            behind = next((runs[-1] for runs in reversed(news[: change.new_start]) if runs), None)
            for run in gone:
                self._restore_run(run, now.paragraph, behind, ahead)
            self._insert_notes(added)
            self._tracker.runs(added, "ins")

    def _restore_run(self, run: Element, paragraph: Element, behind: Element | None, ahead: Element | None) -> None:
        placed = copy = self._carried(run)
        if parent_of(run).tag in INSERTED:  # it is someone's tracked insertion, and stays so
            placed = shell_of(parent_of(run))
            placed.tag = W + "ins"
            placed.append(copy)
        if ahead is None:
            paragraph.append(placed)
        else:
            anchor = standing_alone(ahead)
            # Text that stood in front of a link or a content control goes back in front of it.
            is_loose = parent_of(run).tag == PARAGRAPH
            while is_loose and parent_of(anchor) is not paragraph and not _holds(parent_of(anchor), behind):
                anchor = parent_of(anchor)
            anchor.addprevious(placed)
        self._tracker.runs([copy], "del")

    def _insert_notes(self, elements: Iterable[Element]) -> None:
        for element in elements:
            for reference in element.iter(*NOTES):
                if next(reference.iterancestors(*DELETED), None) is None:
                    self._links.insert_note(reference)

    def _carried(self, element: Element) -> Element:
        """A copy of old content that works in the new package, with its pictures, links and notes."""
        copy = deepcopy(element)
        for anchor in list(copy.iter(*_ANCHORS, W + "commentReference")):
            remove(anchor)
        for inner in copy.iter():
            for name, value in inner.items():
                relation = self._old.parts.relation(self._old.part, str(value)) if str(name).startswith(R) else None
                if relation is not None:
                    adopted = self._new.parts.adopt(self._new.part, self._old.parts, self._old.part, relation)
                    inner.set(name, adopted.get("Id", ""))
                elif str(name).endswith("}paraId"):  # must be unique, and a moved paragraph would have it twice
                    del inner.attrib[name]
            if inner.tag in NOTES:
                self._links.restore_note(inner)
        return copy


def _block(element: Element, source: Source) -> Block:
    lines = (Line(paragraph, source.identify) for paragraph in element.iter(PARAGRAPH))
    words = tuple(word for line in lines for word in line.words if word.strip())
    # Word tracks rows and not columns, so only rows and tables of one width are paired.
    widths = [len(list(within(row, CELL))) for row in ([element] if element.tag == ROW else within(element, ROW))]
    ends_section = element.find(f"{W}pPr/{W}sectPr") is not None
    return Block((element.tag, max(widths, default=0), ends_section), words)


def _holds(element: Element, inner: Element | None) -> bool:
    return inner is not None and element in inner.iterancestors()


def _layout(paragraph: Element) -> list[bytes]:
    settings = paragraph.iterfind(f"{W}pPr/*")
    return [etree.tostring(each, method="c14n", exclusive=True) for each in settings if each.tag != W + "rPr"]
