"""A paragraph as a row of words that can be cut at any of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import accumulate, groupby
from typing import NamedTuple

from lxml import etree

from tieout.render.redline.tracking import set_text
from tieout.render.redline.wordml import RUN, RUNS, TEXT, Element, W, shell_of, text_of, within
from tieout.render.worddiff import words

# These show nothing of their own.
_SILENT = frozenset(W + name for name in ("rPr", "lastRenderedPageBreak", "commentReference", "annotationRef"))
_OBJECT = "\0"  # starts the key of what is not text. XML cannot hold this character
_BEGIN, _END = f"{_OBJECT}fldChar begin", f"{_OBJECT}fldChar end"


class _Atom(NamedTuple):
    """A character, or an object that counts as one."""

    key: str
    element: Element


class Line:
    """`identify` tells apart the pictures and other objects that an element holds."""

    def __init__(self, paragraph: Element, identify: Callable[[Element], str]) -> None:
        self.paragraph = paragraph
        self._atoms = [atom for run in within(paragraph, *RUNS) for atom in _atoms(run, identify)]
        tokens = list(_tokens([atom.key for atom in self._atoms]))
        self.words = [key for key, _ in tokens]
        self._starts = list(accumulate((size for _, size in tokens), initial=0))

    def objects(self, first: int, stop: int) -> list[Element]:
        """What is not text, among these words: pictures, and references to notes."""
        atoms = self._atoms[self._starts[first] : self._starts[stop]]
        return [atom.element for atom in atoms if atom.key.startswith(_OBJECT) and atom.element.tag != W + "instrText"]

    def cut(self, boundaries: set[int]) -> list[list[Element]]:
        """Divide the runs in front of these words. Gives, for each word, the runs that start in it."""
        offsets = sorted((self._starts[index] for index in boundaries), reverse=True)
        word_at = [
            index for index in range(len(self.words)) for _ in range(self._starts[index], self._starts[index + 1])
        ]
        starting: list[list[Element]] = [[] for _ in self.words]
        at = 0
        for run in list(within(self.paragraph, *RUNS)):
            while size := _size(run):
                starting[word_at[at]].append(run)
                while offsets and offsets[-1] <= at:
                    offsets.pop()
                if not offsets or offsets[-1] >= at + size:
                    at += size
                    break
                run, at = _split(run, offsets[-1] - at), offsets[-1]
        return starting


def _atoms(run: Element, identify: Callable[[Element], str]) -> Iterator[_Atom]:
    if run.tag != RUN:
        yield _Atom(f"{_OBJECT}equation {text_of(run)}", run)
        return
    for child in run:
        name = child.tag.rpartition("}")[2]
        if child.tag == TEXT:
            yield from (_Atom(char, child) for char in child.text or "")
        elif name == "instrText":
            yield _Atom(f"{_OBJECT}={child.text or ''}", child)
        elif name in ("fldChar", "br", "sym"):
            detail = child.get(W + "fldCharType") or child.get(W + "char") or child.get(W + "type", "")
            yield _Atom(f"{_OBJECT}{name} {detail}", child)
        elif child.tag not in _SILENT:
            yield _Atom(f"{_OBJECT}{name} {identify(child)}", child)


def _tokens(keys: list[str]) -> Iterator[tuple[str, int]]:
    """Each word with its number of atoms. A field is one word, as Word cannot take half of one."""
    ends, opened = {}, []
    for at, key in enumerate(keys):
        if key == _BEGIN:
            opened.append(at)
        elif key == _END and opened:
            ends[opened.pop()] = at + 1
    units, at = [], 0
    while at < len(keys):
        stop = ends.get(at, at + 1)
        # Programs cut a field's instruction into runs wherever they like.
        units.append(("".join(keys[at:stop]).replace(f"{_OBJECT}=", "") if stop > at + 1 else keys[at], stop - at))
        at = stop
    for is_object, group in groupby(units, key=lambda unit: unit[0].startswith(_OBJECT)):
        yield from group if is_object else ((word, len(word)) for word in words("".join(key for key, _ in group)))


def _size(element: Element) -> int:
    """In atoms."""
    if element.tag == RUN:
        return sum(map(_size, element))
    return len(element.text or "") if element.tag == TEXT else int(element.tag not in _SILENT)


def _split(run: Element, offset: int) -> Element:
    """Move what follows `offset` to a new run of the same look, and return that."""
    rest = shell_of(run)
    for child in list(run):
        size = _size(child)
        if child.tag == W + "rPr":
            rest.append(deepcopy(child))
        elif offset <= 0:
            rest.append(child)
        elif offset < size:
            text = child.text or ""
            set_text(child, text[:offset])
            set_text(etree.SubElement(rest, TEXT), text[offset:])
        offset -= size
    run.addnext(rest)
    return rest
