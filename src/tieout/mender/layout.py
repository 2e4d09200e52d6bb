"""Put text among the children of a record, or take it out, with the separators that its neighbours have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeGuard

from tieout.checker.items import Item
from tieout.checker.sequence import commonest
from tieout.mender.patch import Cut, cut_in

_NEAR = 20  # siblings on either side that show the usual separator


class Block(NamedTuple):
    """Source text, with the indentation of the line on which it starts."""

    text: str
    indent: str


class Slot(NamedTuple):
    """A place between two children of one record. Either may be missing."""

    above: Item | None
    below: Item | None


def bounds(item: Item) -> tuple[int, int]:
    """Its span, without line breaks at either end."""
    source = item.source
    start = item.node.start + len(source) - len(source.lstrip("\n"))
    return start, max(start, item.node.start + len(source.rstrip("\n")))


def is_implied(leaf: Item) -> bool:
    """Whether the format works a value out, as a ledger does the last amount, and the file does not spell it."""
    return leaf.node.start == leaf.node.end and bool(leaf.text)


def text_of(item: Item) -> str:
    return item.part.document.text


def indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def block_of(first: Item, last: Item) -> Block:
    start = bounds(first)[0]
    return Block(text_of(first)[start : bounds(last)[1]], indent_at(text_of(first), start))


def gap_between(above: Item, below: Item) -> str:
    return text_of(above)[bounds(above)[1] : bounds(below)[0]]


def sibling(item: Item, step: int) -> Item | None:
    """The nearest one before (-1) or after (1) that is written out."""
    children = item.parent.children if item.parent else []
    at = item.index + step
    while 0 <= at < len(children) and children[at].node.start == children[at].node.end and not children[at].name:
        at += step
    return children[at] if 0 <= at < len(children) else None


def reindented(text: str, was: str, now: str) -> str:
    return text if was == now else re.sub(rf"\n{re.escape(was)}(?=[^\n])", lambda _: f"\n{now}", text)


def usual_gap(item: Item) -> str | None:
    """What stands between the like of `item`, near it."""
    near = item.parent.children[max(0, item.index - _NEAR) : item.index + _NEAR] if item.parent else []
    found = [gap_between(a, b) for a, b in pairwise(near) if a.kind == b.kind == item.kind]
    return commonest(found)[0] if found else None


def inserted(block: Block, slot: Slot, first: Item, last: Item) -> Iterator[Cut]:
    """Ways to put `block` in a slot. `first` and `last` are the items that it is copied from, or modelled on."""
    above, below = slot
    before, after = sibling(first, -1), sibling(last, 1)
    lead = gap_between(before, first) if before else None
    trail = gap_between(last, after) if after else None
    options: list[tuple[Item | None, str | None]] = []
    if lead and first.name and first.name in lead:
        # The field's name is written before its span, and must come with it.
        options.append((above, lead))
    if above and above.mate is before and below and below.mate is not after:
        options.append((above, lead))
    if below and below.mate is after and above and above.mate is not before:
        options.append((below, trail))
    kin = [item for item in slot if item and item.kind == first.kind]
    options += [(item, usual_gap(item)) for item in kin]
    options += [(above, lead), (below, trail), (above, trail), (below, lead)]
    options += [(item, gap) for item in slot if item for gap in _likely_gaps(item)]
    cuts = (_beside(item, item is above, gap, block) for item, gap in options if item and _may_part(gap, first))
    yield from dict.fromkeys(cuts)


def _may_part(gap: str | None, first: Item) -> TypeGuard[str]:
    """Whether a gap holds only separators, and not some other field's name."""
    return gap is not None and (not any(map(str.isalpha, gap)) or not first.name or first.name in gap)


def _likely_gaps(item: Item) -> Iterator[str]:
    """For an only child: the marks that part the records around it, then a line break alone."""
    line_break = "\n" + indent_at(text_of(item), bounds(item)[0])
    for holder in item.ancestors():
        pair = (sibling(holder, -1), holder) if holder.index else (holder, sibling(holder, 1))
        if pair[0] and pair[1] and (marks := gap_between(pair[0], pair[1]).strip()) in (",", ";"):
            yield marks + (line_break if starts_line(item) else " ")
            break
    yield line_break


def starts_line(item: Item) -> bool:
    text = text_of(item)
    return not text[text.rfind("\n", 0, item.node.start) + 1 : item.node.start].strip()


def _beside(item: Item, goes_after: bool, gap: str, block: Block) -> Cut:
    start, end = bounds(item)
    indent = indent_at(gap, len(gap)) if "\n" in gap and goes_after else indent_at(text_of(item), start)
    text = reindented(block.text, block.indent, indent)
    return cut_in(item, end, end, gap + text) if goes_after else cut_in(item, start, start, text + gap)


def removed(first: Item, last: Item) -> Iterator[Cut]:
    """Ways to take out a run of siblings, with one of the separators around it."""
    start, end = bounds(first)[0], bounds(last)[1]
    above, below = sibling(first, -1), sibling(last, 1)
    options = []
    if above:
        options.append(cut_in(first, bounds(above)[1], end))
    if below:
        options.append(cut_in(first, start, bounds(below)[0]))
    if above and below and _keeps_lead(gap_between(above, first), gap_between(last, below), above, below):
        options.reverse()
    yield from options
    text = text_of(first)
    line_start = text.rfind("\n", 0, start) + 1
    if not options and not text[line_start:start].strip(" \t-") and text[end : end + 1] == "\n":
        yield cut_in(first, line_start, end + 1)
    yield cut_in(first, start, end)


def _keeps_lead(lead: str, trail: str, above: Item, below: Item) -> bool:
    """Whether the separator that stays should be the one before the run."""
    if above.mate and below.mate and sibling(above.mate, 1) is below.mate:
        return gap_between(above.mate, below.mate) == lead != trail
    return lead.count("\n") > trail.count("\n") > 0


def sibling_runs(items: Sequence[Item]) -> list[list[Item]]:
    """Items cut wherever the next is not the next sibling."""
    found: list[list[Item]] = []
    for item in items:
        if found and sibling(found[-1][-1], 1) is item:
            found[-1].append(item)
        else:
            found.append([item])
    return found
