"""Where records were regrouped inside their sections, one that left its section is misfiled."""

from tieout.checker.account import Account, Flag, listing
from tieout.checker.items import Item
from tieout.checker.sequence import few


def find(account: Account) -> None:
    for claim in (claim for claim in account.claims if claim.kind == "regrouped" and not claim.flags):
        olds = {old.part for old, _ in claim.instances if old}
        pairs = [(leaf, leaf.mate) for part in olds for leaf in part.leaves if leaf.mate and leaf.content]
        strays = list(dict.fromkeys(old.record for old, new in pairs if _left_home(old, new)))
        stayed = [home for old, new in pairs if (home := _home(old.record)) and not _left_home(old, new)]
        # Unless several sections got new parts of their own, records were meant to go from one section to another.
        divided = {_home(new) for _, new in claim.instances if new and new.parent and not _rooted(new)}
        if len(divided) > 1 and len(strays) <= 2 and few(len(strays), len(stayed)):
            claim.flags = [_flag(record) for record in strays if record.mate]


def _rooted(item: Item) -> bool:
    """Whether all that is above an item was there before."""
    return all(holder.mate for holder in item.ancestors())


def _home(item: Item) -> Item | None:
    """The nearest titled record above an item that is on both sides."""
    return next((up for up in item.ancestors() if up.mate and up.node.key and up.mate.node.key == up.node.key), None)


def _left_home(old: Item, new: Item) -> bool:
    home = _home(old.record)
    return home is not None and all(holder is not home.mate for holder in new.ancestors())


def _flag(old: Item) -> Flag:
    assert old.mate
    names = [f"“{home.node.key}”" if (home := _home(item)) else "the top level" for item in (old, old.mate)]
    message = f"{listing([old.mate])} moved from {names[0]} to {names[1]}, though the others kept their section"
    return Flag("misfiled", "damage", message, [old], [old.mate], old.locate(), old.mate.locate())
