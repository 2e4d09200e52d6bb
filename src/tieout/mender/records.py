"""Proposals for whole records: put back what is lost, take out what has no place, and move what is misplaced."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from tieout.checker.account import Flag
from tieout.checker.items import Item
from tieout.formats.writing import Splice, applied
from tieout.mender import layout, losses
from tieout.mender.analogy import Analogy, is_recast
from tieout.mender.draft import Fault
from tieout.mender.habits import Habits
from tieout.mender.layout import Block, bounds, indent_at, sibling_runs, text_of
from tieout.mender.patch import Cannot, Cut, Patch, Stale, Whole, cut_in, in_step, joined
from tieout.mender.placing import Placer
from tieout.mender.wording import set_text


def taken_out(news: Sequence[Item]) -> Iterator[Patch]:
    if news[0].parent is None:
        yield Patch((Whole(news[0].part.document.name, None),))
        return
    yield from in_step([(Patch((cut,)) for cut in layout.removed(run[0], run[-1])) for run in sibling_runs(news)])


def without_copy(news: Sequence[Item]) -> Iterator[Patch]:
    """Of two equal records in one list, the one to go is the one among unusual neighbours."""
    copy = news[0]
    siblings = copy.parent.children if copy.parent and len(news) == 1 else []
    twins = [item for item in siblings if item.source == copy.source and item is not copy]
    if len(twins) == 1 and not _is_where_it_was(twins[0]):
        usual = Counter((a.kind, b.kind) for a, b in pairwise(siblings))

        def fit(item: Item) -> int:
            return sum(usual[a.kind, b.kind] for a, b in pairwise(siblings[max(0, item.index - 1) : item.index + 2]))

        if fit(twins[0]) < fit(copy):
            yield from islice(taken_out(twins), 1)
    yield from taken_out(news)


def _is_where_it_was(new: Item) -> bool:
    around = ((layout.sibling(new, step), new.mate and layout.sibling(new.mate, step)) for step in (-1, 1))
    return all((near and near.mate) is old for near, old in around)


def as_it_was(fault: Fault, habits: Habits) -> list[Patch]:
    """The old source of a record whose fields no longer line up, if the edit had nothing to do to it."""
    olds = {item.record for item in fault.olds}
    if len(olds) != 1 or len(fault.flags) < 2 or any(flag.expected or flag.kind == "skipped" for flag in fault.flags):
        return []
    old = olds.pop()
    new, document = old.mate, old.part.document
    if not new or not old.children or not document.encoding or document.format != new.part.document.format:
        return []
    if is_recast(old, habits) or not habits.claimed.isdisjoint([*old.leaves, *new.leaves]):
        return []
    return [Patch((cut_in(new, *bounds(new), layout.block_of(old, old).text),))]


def moved(olds: Sequence[Item], news: Sequence[Item], placer: Placer) -> Iterator[Patch]:
    block = layout.block_of(news[0], news[-1])
    is_same_form = olds[0].part.document.format == news[0].part.document.format
    models = olds if is_same_form else news
    for slot in placer.slots(olds[0], olds[-1]):
        cut = next(layout.inserted(block, slot, models[0], models[-1]))
        yield Patch((next(layout.removed(news[0], news[-1])), cut))


def put_back(flag: Flag, placer: Placer, analogy: Analogy) -> Iterator[Patch]:
    habits = placer.habits
    olds, stand_ins = losses.extent(flag, habits)
    name = olds[0].part.document.name
    if name in habits.draft.files and not habits.draft.files[name].strip():
        yield Patch((Whole(name, habits.draft.before[name]),))  # nothing is left to place it by
    elif olds[0].parent is None:
        if olds[0].part.sheet or name in habits.draft.files:
            raise Cannot("a whole sheet cannot be put back")
        yield Patch((Whole(name, habits.draft.before[name]),))
    elif is_recast(olds[0], habits):
        placed = in_step([_written(run, placer, analogy) for run in _batches(_whole_records(olds, habits), placer)])
        yield from _in_place_of(stand_ins, placed)
    else:
        yield from in_step([_copied(run, stand_ins, placer) for run in _adjacent(olds, placer)])


def _whole_records(olds: Sequence[Item], habits: Habits) -> list[Item]:
    """Lost values, gathered into the records of which nothing else is left."""
    lost = {leaf for item in olds for leaf in item.leaves}

    def widened(item: Item) -> Item:
        holder = item.parent
        if item.listed or not holder or not holder.parent or (item.children and habits.peers(item)):
            return item
        return widened(holder) if all(leaf in lost or not leaf.content for leaf in holder.leaves) else item

    return list(dict.fromkeys(map(widened, olds)))


def _batches(olds: Sequence[Item], placer: Placer) -> list[list[Item]]:
    """Siblings go back together, unless the edit may have parted them."""
    return [[item] for item in placer.apart(olds) or ()] or sibling_runs(olds)


def _adjacent(olds: Sequence[Item], placer: Placer) -> list[list[Item]]:
    """Items cut wherever something that was kept lies between two."""
    if apart := placer.apart(olds):
        return [[item] for item in apart]
    found: list[list[Item]] = []
    for item in olds:
        last = found[-1][-1] if found else None
        between = item.part.leaves[last.first + last.size : item.first] if last else []
        if last and last.part is item.part and not any(leaf.mate or leaf.content for leaf in between):
            found[-1].append(item)
        else:
            found.append([item])
    return found


def _in_place_of(stand_ins: Sequence[Item], patches: Iterator[Patch]) -> Iterator[Patch]:
    return (joined([patch, next(taken_out(stand_ins))]) for patch in patches) if stand_ins else patches


def _written(run: Sequence[Item], placer: Placer, analogy: Analogy) -> Iterator[Patch]:
    """Records in the edit's new form."""
    blocks, models = zip(*map(analogy.written, run), strict=True)
    gap = layout.usual_gap(models[0]) or f"\n{blocks[0].indent}"
    block = Block(gap.join(block.text for block in blocks), blocks[0].indent)
    for slot in placer.slots(run[0], run[-1]):
        yield Patch((next(layout.inserted(block, slot, models[0], models[0])),))


def _copied(run: Sequence[Item], stand_ins: Sequence[Item], placer: Placer) -> Iterator[Patch]:
    """Records in their old source."""
    bridge = _bridged(run, stand_ins, placer.habits)
    placed = _in_place_of(stand_ins, in_step([_placed(siblings, placer) for siblings in sibling_runs(run)]))
    is_free = placer.is_free(run[0]) and run[0].children and not stand_ins
    yield from chain(islice(placed, 1), bridge, placed) if is_free else chain(bridge, placed)


def _placed(run: Sequence[Item], placer: Placer) -> Iterator[Patch]:
    first, last = run[0], run[-1]
    label = layout.sibling(first, -1)
    if first.name and label and not label.mate and not label.content and first.name in label.source:
        first = label  # the line that names the field
    start = bounds(first)[0]
    text, stale = _carried(run, start, bounds(last)[1], placer.habits)
    block = Block(text, indent_at(text_of(first), start))
    options = [list(islice(layout.inserted(block, slot, first, last), 2)) for slot in placer.slots(first, last)]
    for rank in range(2):
        yield from (Patch((cuts[rank],), stale) for cuts in options if rank < len(cuts))


def _carried(items: Sequence[Item], start: int, end: int, habits: Habits) -> tuple[str, tuple[Stale, ...]]:
    """A stretch of the old file with the edit's patterns applied to `items`, and the values that they missed."""
    splices, stale = [], []
    for leaf in (leaf for item in items for leaf in item.leaves if not layout.is_implied(leaf)):
        text, is_sure = habits.carried(leaf)
        if not is_sure:
            stale.append((leaf, text))
        if text != leaf.text:
            steps = set_text(leaf, text, pads=habits.keeps_columns(leaf))
            cuts = (step for step in steps if isinstance(step, Cut))
            splices += [Splice(cut.start - start, cut.end - start, cut.text) for cut in cuts]
    if any(splice.start < 0 or splice.end > end - start for splice in splices):
        raise Cannot("its padding reaches into the records around it")
    return applied(text_of(items[0])[start:end], splices), tuple(stale)


def _bridged(run: Sequence[Item], stand_ins: Sequence[Item], habits: Habits) -> Iterator[Patch]:
    """Where the values on both sides of a loss are now neighbours, put back all that stood between them."""
    leaves = run[0].part.leaves
    low, high = run[0].first - 1, run[-1].first + run[-1].size
    while low >= 0 and not leaves[low].mate and not leaves[low].content:
        low -= 1
    while high < len(leaves) and not leaves[high].mate and not leaves[high].content:
        high += 1
    above, below = (leaves[at] if 0 <= at < len(leaves) else None for at in (low, high))
    anchors = [leaf.mate for leaf in (above, below) if leaf]
    anchor = next(iter(anchors), None)
    if not anchor or any(not mate or mate.part is not anchor.part for mate in anchors):
        return
    first, last = above and above.mate, below and below.mate
    between = anchor.part.leaves[first.first + 1 if first else 0 : last.first if last else None]
    spare = {leaf for item in stand_ins for leaf in item.leaves}
    if (first and last and first.first >= last.first) or any(i.content and i not in spare for i in between):
        return
    old, new = run[0].part.document, anchor.part.document
    if old.format != new.format:
        return
    there = above.node.end if above else 0, below.node.start if below else len(old.text)
    here = first.node.end if first else 0, last.node.start if last else len(new.text)
    text, stale = _carried(run, *there, habits)
    assert anchor.mate
    indents = (indent_at(text_of(leaf), leaf.node.start) for leaf in (anchor.mate, anchor))
    yield Patch((cut_in(anchor, *here, layout.reindented(text, *indents)),), stale)
