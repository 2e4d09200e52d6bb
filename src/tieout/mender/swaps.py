"""Two records that exchanged values can be put right in two ways. This is the one that the flags do not point at."""

from collections.abc import Iterator

from tieout.checker.items import Item
from tieout.checker.sequence import rising
from tieout.mender.draft import Fault
from tieout.mender.patch import Cannot, Patch, cut_in


def the_other_values(fault: Fault) -> Iterator[Patch]:
    """Where each record was paired with the one now in the other's place, it is the unflagged values that moved."""
    flagged = {item for flag in fault.flags for item in flag.news}
    records = _records(fault)
    if len(records) != 2 or not records[0].part.document.encoding:
        return
    first, second = records
    if [leaf.name for leaf in first.leaves] != [leaf.name for leaf in second.leaves]:
        return
    pairs = [pair for pair in zip(first.leaves, second.leaves, strict=True) if flagged.isdisjoint(pair)]
    pairs = [(a, b) for a, b in pairs if a.content and a.text != b.text]
    cuts = [cut_in(a, a.node.start, a.node.end, b.source) for pair in pairs for a, b in (pair, pair[::-1])]
    if not cuts and any(flag.expected for flag in fault.flags):
        raise Cannot("the two records differ in nothing else, and are in their old order if paired the other way")
    if cuts:
        yield Patch(tuple(cuts))


def _records(fault: Fault) -> list[Item]:
    return list(dict.fromkeys(item.record for flag in fault.flags for item in flag.news))


def is_crossed(fault: Fault) -> bool:
    """Whether the list would be in its old order, were the two records to change places."""
    if len(records := _records(fault)) != 2:
        return False
    first, second = records
    if not first.parent or first.parent is not second.parent or not first.mate or not second.mate:
        return False
    other = {first: second, second: first}
    mates = (other.get(item, item).mate for item in first.parent.children if item.kind == first.kind)
    places = [(mate.part.name, mate.first) for mate in mates if mate]
    return len(rising(places)) == len(places)
