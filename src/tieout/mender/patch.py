"""A proposed change to the edited files, and making it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.formats.writing import Splice, spliced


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


Step = Cut | Whole


class Patch(NamedTuple):
    steps: tuple[Step, ...]
    # Old values that are put back as they were, though the edit changed their like. The check must correct each.
    stale: tuple[Item, ...] = ()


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
        raise Cannot("only the values of cells and paragraphs are mended in an Office file")
    return Cut(document.name, start, end, text)


def apply(files: Mapping[str, bytes], patch: Patch) -> dict[str, bytes]:
    """Raises Unwritable."""
    result = dict(files)
    for name, steps in grouped(patch.steps, lambda step: step.file).items():
        if not isinstance(steps[0], Whole):
            cuts = [Splice(step.start, step.end, step.text) for step in steps if isinstance(step, Cut)]
            result[name] = spliced(files[name], cuts)
        elif steps[0].data is None:
            del result[name]
        else:
            result[name] = steps[0].data
    return result
