"""Change the text of a value, through the quoting and wrapping of its source."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tieout.checker.items import Item
from tieout.checker.sequence import common, hunks
from tieout.checker.tokens import spans, tokens
from tieout.document import Role
from tieout.formats.writing import Splice, applied, docx, quoting_of, xlsx
from tieout.mender.padding import padded
from tieout.mender.patch import Cannot, Cut, InSheet, InWord, Step, cut_in

Span = tuple[int, int]


def set_text(leaf: Item, text: str, *, pads: bool = True) -> tuple[Step, ...]:
    """Make a value read as `text`, changing as little of its source as can be."""
    found = [stretches(leaf.text, text, hunk) for hunk in hunks(tokens(leaf.text), tokens(text))]
    splices = [Splice(*here, text[slice(*there)]) for here, there in found]
    if applied(leaf.text, splices) != text:
        splices = [Splice(0, len(leaf.text), text).narrowed(leaf.text)]
    return retext(leaf, splices, pads=pads)


def retext(leaf: Item, splices: Sequence[Splice], *, pads: bool = True) -> tuple[Step, ...]:
    """Make splices whose offsets are into a value's text. Under `pads`, columns stay lined up."""
    document, node = leaf.part.document, leaf.node
    result = applied(leaf.text, list(splices))
    if document.format == "docx" and leaf.role in (Role.PROSE, Role.DATA, Role.HEADER):
        return (InWord(document.name, node.start, node.end, docx.Retext(node, tuple(splices))),)
    if document.format == "xlsx" and leaf.kind in ("cell", "text cell") and leaf.role is not Role.DERIVED:
        entry = xlsx.Entry(result, is_text=leaf.kind == "text cell")
        return (InSheet(document.name, node.start, node.end, node.address, entry),)
    quoting = quoting_of(document, node)
    place = source_map(leaf)
    if leaf.source.endswith(leaf.text) and (quoted := quoting.enclose(result)) != result:
        return (cut_in(leaf, *place(0, len(leaf.text)), quoted),)
    cuts = [cut_in(leaf, *place(splice.start, splice.end), quoting.escape(splice.text)) for splice in splices]
    if not pads or not cuts or "\n" in leaf.source:
        return tuple(cuts)
    start, end = min(cut.start for cut in cuts), max(cut.end for cut in cuts)
    inner = [Splice(cut.start - start, cut.end - start, cut.text) for cut in cuts]
    whole = Cut(document.name, start, end, applied(document.text[start:end], inner))
    return tuple(cuts) if (wider := padded(document.text, whole)) == whole else (wider,)


def set_name(item: Item, name: str) -> tuple[Step, ...]:
    """Give a key, attribute or element another name."""
    was, now = item.name.lstrip("@"), name.lstrip("@")
    source, start = item.source, item.node.start
    if not was or was not in source:
        raise Cannot("its name is not written where it can be changed")
    places = [source.index(was), *([source.rindex(was)] if source.endswith(f"</{was}>") else [])]
    return tuple(cut_in(item, start + at, start + at + len(was), now) for at in places)


def copy_stretch(donor: Item, there: Span, leaf: Item, here: Span) -> tuple[Step, ...]:
    """Put a stretch of an old value in place of a stretch of a new one, with its line breaks if it was wrapped."""
    text = donor.text[slice(*there)]
    old, new = donor.part.document, leaf.part.document
    if old.format == new.format and new.encoding and "\n" in donor.source and "\n" not in donor.text:
        return (cut_in(leaf, *source_map(leaf)(*here), old.text[slice(*source_map(donor)(*there))]),)
    return retext(leaf, [Splice(*here, text)])


def stretches(left: str, right: str, hunk: tuple[int, int, int, int]) -> tuple[Span, Span]:
    """The characters of a hunk of tokens on each side, with the white space around them where that differs too."""
    i1, i2, j1, j2 = hunk
    outer = _between(left, i1, i2), _between(right, j1, j2)
    if i1 == i2 or j1 == j2:
        return outer
    inner = (spans(left)[i1][0], spans(left)[i2 - 1][1]), (spans(right)[j1][0], spans(right)[j2 - 1][1])
    spaced = [(a[0] < b[0], b[1] < a[1]) for a, b in zip(outer, inner, strict=True)]
    return inner if spaced[0] == spaced[1] else outer


def _between(text: str, start: int, end: int) -> Span:
    found = spans(text)
    return found[start - 1][1] if start else 0, found[end][0] if end < len(found) else len(text)


def source_map(leaf: Item) -> Callable[[int, int], Span]:
    """Turns a span of a value's text into a span of its document."""
    document, text = leaf.part.document, leaf.text
    quoting = quoting_of(document, leaf.node)
    window = document.text[quoting.start : quoting.end]
    # From the right, as a value's name comes before it and may hold the same letters.
    if (at := window.rfind(quoting.escape(text))) >= 0:
        base = quoting.start + at
        return lambda start, end: (base + len(quoting.escape(text[:start])), base + len(quoting.escape(text[:end])))
    places = {i: quoting.start + j for i, j in common(text.replace("\n", " "), window.replace("\n", " "))}

    def place(start: int, end: int) -> Span:
        # White space at the edge of a span stands for all of the source between two words.
        wide_start = start > 0 and (start == end or text[start].isspace())
        wide_end = start < end < len(text) and text[end - 1].isspace()
        try:
            low = places[start - 1] + 1 if wide_start else places[start]
            return low, low if start == end else places[end] if wide_end else places[end - 1] + 1
        except KeyError:
            raise Cannot("the value is written with escapes that cannot be reproduced") from None

    return place
