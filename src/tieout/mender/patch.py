"""A proposed change to the edited files, and making it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.document import Document
from tieout.formats.decode import decode
from tieout.formats.writing import Splice, Unwritable, docx, spliced, xlsx

ONLY_VALUES = "in an Office file, only cell values, formulas and Word paragraphs are mended"


class Cannot(Exception):
    """Why a fault cannot be mended, in words for the user."""


class Cut(NamedTuple):
    """Put `text` in place of a stretch of a file's text."""

    file: str
    start: int
    end: int
    text: str


class Whole(NamedTuple):
    """Put `data` in place of a file. None deletes it."""

    file: str
    data: bytes | None


class InSheet(NamedTuple):
    """Set a cell. Its span in the workbook's text serves to keep two patches apart."""

    file: str
    start: int
    end: int
    address: str
    entry: xlsx.Entry


class InWord(NamedTuple):
    file: str
    start: int
    end: int
    edit: docx.ParagraphEdit


Step = Cut | Whole | InSheet | InWord


# An old value and the text that it comes back with, though the edit changed its like in a way that was not learnt.
# The patch holds only if the check then says what it should be.
Stale = tuple[Item, str]


class Patch(NamedTuple):
    steps: tuple[Step, ...]
    stale: tuple[Stale, ...] = ()


def joined(patches: Iterable[Patch]) -> Patch:
    patches = list(patches)
    steps = dict.fromkeys(step for patch in patches for step in patch.steps)
    return Patch(tuple(steps), tuple(leaf for patch in patches for leaf in patch.stale))


def in_step(options: Sequence[Iterator[Patch]]) -> Iterator[Patch]:
    """The best patch for each piece of a fault, then the second best of each, and so on."""
    if len(options) == 1:
        yield from options[0]
        return
    chosen = [next(patches, None) for patches in options]
    if not chosen or None in chosen:
        return
    best = [patch for patch in chosen if patch is not None]
    yield joined(best)
    while any(following := [_next_of(patches) for patches in options]):
        yield joined(patch or first for patch, first in zip(following, best, strict=True))


def _next_of(patches: Iterator[Patch]) -> Patch | None:
    try:
        return next(patches, None)
    except Cannot:
        return None


def cut_in(item: Item, start: int, end: int, text: str = "") -> Cut:
    """A cut in the file that holds `item`."""
    document = item.part.document
    if not document.encoding:
        raise Cannot(ONLY_VALUES)
    return Cut(document.name, start, end, text)


def apply(files: Mapping[str, bytes], documents: Mapping[str, Document], patch: Patch) -> dict[str, bytes]:
    """`documents` are the files as the patch's offsets know them. Raises Unwritable."""
    result = dict(files)
    for name, steps in grouped(patch.steps, lambda step: step.file).items():
        if not isinstance(steps[0], Whole):
            result[name] = _changed(files[name], documents[name], steps)
        elif steps[0].data is None:
            del result[name]
        else:
            result[name] = steps[0].data
    return result


def _changed(data: bytes, document: Document, steps: Sequence[Step]) -> bytes:
    if cells := {step.address: step.entry for step in steps if isinstance(step, InSheet)}:
        return xlsx.with_cells(data, cells)
    if edits := [step.edit for step in steps if isinstance(step, InWord)]:
        return docx.with_paragraphs(data, document, edits)
    # The check reads through damage to the encoding, so its offsets hold only once that is mended.
    if not (decoded := decode(data)) or decoded.text != document.text:
        raise Unwritable("the file's encoding must be mended first")
    return spliced(data, [Splice(step.start, step.end, step.text) for step in steps if isinstance(step, Cut)])
