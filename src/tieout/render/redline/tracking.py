"""Write tracked changes, and settle those that were there already."""

from __future__ import annotations

from collections.abc import Container, Iterable
from copy import deepcopy
from itertools import count

from lxml import etree

from tieout.render.redline.wordml import (
    CELL,
    DELETED,
    ID,
    INSERTED,
    PARAGRAPH,
    ROW,
    RUN,
    RUNS,
    TEXT,
    Element,
    W,
    ensure,
    parent_of,
    remove,
    shell_of,
    unwrap,
    within,
)

Stamp = tuple[str, str | None, str]

_AUTHOR, _DATE = W + "author", W + "date"
_ONCE_DELETED = {TEXT: W + "delText", W + "instrText": W + "delInstrText"}
_REVISIONS = (*INSERTED, *DELETED, W + "cellIns", W + "cellDel")
_FORMAT_CHANGES = tuple(f"{W}{name}PrChange" for name in ("r", "p", "tbl", "tr", "tc", "sect"))


class Tracker:
    """Marks content as inserted or deleted. `kind` is "ins" or "del" throughout."""

    def __init__(self, author: str, date: str) -> None:
        self._stamp = {_AUTHOR: author, _DATE: date}
        self._made: list[Element] = []

    def rename(self, author: str) -> None:
        for marker in self._made:
            marker.set(_AUTHOR, author)

    def whole(self, element: Element, kind: str) -> None:
        """A paragraph, a table, a row or a note, with all that it holds."""
        for row in element.iter(ROW):
            properties = ensure(row, "trPr", before=("tc", "sdt", "customXml"))
            self._flag(properties, kind, len(properties) - len(properties.findall(W + "trPrChange")))
        for paragraph in list(element.iter(PARAGRAPH)):
            self.mark(paragraph, kind)
            self._wrap(list(within(paragraph, *RUNS)), kind)

    def runs(self, runs: Iterable[Element], kind: str) -> None:
        for run in runs:
            self._wrap([run], kind)
            for box in within(run, W + "txbxContent"):
                self.whole(box, kind)

    def mark(self, paragraph: Element, kind: str) -> None:
        """The mark that ends a paragraph."""
        properties = ensure(ensure(paragraph, "pPr"), "rPr", before=("sectPr", "pPrChange"))
        self._flag(properties, kind, len(properties.findall(W + "ins")) if kind == "del" else 0)

    def _flag(self, properties: Element, kind: str, position: int) -> None:
        if properties.find(W + kind) is None:
            properties.insert(position, self._marker(kind))
        elif kind == "ins":
            properties.replace(next(properties.iterfind(W + kind)), self._marker(kind))

    def _marker(self, kind: str) -> Element:
        self._made.append(etree.Element(W + kind, {ID: "", **self._stamp}))
        return self._made[-1]

    def _wrap(self, runs: Iterable[Element], kind: str) -> None:
        for run in runs:
            if kind == "ins" and parent_of(run).tag in INSERTED:
                unwrap(standing_alone(run))  # insertions do not nest
            wrapper = run.getprevious()
            if wrapper is None or wrapper.tag != W + kind or wrapper.get(_AUTHOR) != self._stamp[_AUTHOR]:
                run.addprevious(wrapper := self._marker(kind))
            wrapper.append(run)
            if kind == "del":
                for child in run:
                    child.tag = _ONCE_DELETED.get(child.tag, child.tag)


def standing_alone(run: Element) -> Element:
    """The run, or the insertion that holds it, divided so that it holds nothing else."""
    holder = parent_of(run)
    if holder.tag not in INSERTED:
        return run
    at, children = holder.index(run), list(holder)
    for others, place in ((children[at + 1 :], holder.addnext), (children[:at], holder.addprevious)):
        if others:
            part = shell_of(holder)
            part.extend(others)
            place(part)
    return holder


def stamps(root: Element) -> set[Stamp]:
    return {_stamp(marker) for marker in root.iter(*_REVISIONS)}


def _stamp(marker: Element) -> Stamp:
    # Programs that save a document again keep the minute of a change, and not always its seconds.
    return marker.tag, marker.get(_AUTHOR), marker.get(_DATE, "")[:16]


def settle(root: Element, shared: Container[Stamp]) -> None:
    """Ready a part of the new version. Changes that both versions track stay so; its own are ordinary differences."""
    _accept(root, shared)
    expand_fields(root)


def _accept(root: Element, kept: Container[Stamp]) -> None:
    """Accept each tracked insertion and deletion, apart from those to be `kept`."""
    joined = []
    for marker in list(root.iter(*_REVISIONS)):
        if _stamp(marker) in kept:
            continue
        holder, is_deletion = parent_of(marker), marker.tag in (*DELETED, W + "cellDel")
        if is_deletion and holder.tag in (W + "trPr", W + "tcPr"):
            if parent_of(holder).getparent() is not None:
                remove(parent_of(holder))
        elif is_deletion:
            if holder.tag == W + "rPr" and parent_of(holder).tag == W + "pPr":
                joined.append(parent_of(parent_of(holder)))
            remove(marker)
        else:
            unwrap(marker)
    for paragraph in joined:
        following = next(paragraph.itersiblings(PARAGRAPH, W + "tbl", W + "sdt"), None)
        if following is not None and following.tag == PARAGRAPH:
            start = len(following.findall(W + "pPr"))
            following[start:start] = [child for child in paragraph if child.tag != W + "pPr"]
            remove(paragraph)
    for table in list(root.iter(W + "tbl")):
        if next(table.iter(CELL), None) is None:
            remove(table)


def expand_fields(root: Element) -> None:
    """Write each simple field in the long form, as only runs can be tracked."""
    for field in list(root.iter(W + "fldSimple")):
        runs = [etree.Element(RUN) for _ in range(4)]
        if (look := field.find(f"{RUN}/{W}rPr")) is not None:
            for run in runs:
                run.append(deepcopy(look))
        begin, instruction, separate, end = runs
        for run, step in ((begin, "begin"), (separate, "separate"), (end, "end")):
            etree.SubElement(run, W + "fldChar", {W + "fldCharType": step})
        set_text(etree.SubElement(instruction, W + "instrText"), field.get(W + "instr", ""))
        field[:0] = [begin, instruction, separate]
        field.append(end)
        unwrap(field)


def set_text(element: Element, text: str) -> None:
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def number(trees: Iterable[Element]) -> None:
    """Give an id to each change that has none, or shares one. Bookmarks and comments draw on the same numbers."""
    marked = [element for tree in trees for element in tree.iter(W + "*") if element.get(ID) is not None]
    fresh = count(1 + max((int(found) for each in marked if (found := each.get(ID, "")).isdecimal()), default=0))
    seen = {""}
    for element in marked:
        if element.tag in (*_REVISIONS, *_FORMAT_CHANGES):
            if element.get(ID) in seen:
                element.set(ID, str(next(fresh)))
            seen.add(element.get(ID, ""))
