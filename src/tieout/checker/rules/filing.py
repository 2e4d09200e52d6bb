"""What should have stayed together when records moved: a record and its section, a comment and its record."""

from collections.abc import Sequence

from tieout.checker.account import Account, Flag, listing
from tieout.checker.items import Item
from tieout.checker.sequence import few
from tieout.document import Role


def find(account: Account) -> None:
    _sections(account)
    for claim in (claim for claim in account.claims if claim.kind == "sorted" and not claim.flags):
        claim.flags = _detached([old for old, _ in claim.instances if old])


def _detached(records: Sequence[Item]) -> list[Flag]:
    """Where the other comments moved with the record below them, the one that did not."""
    pairs = [(remark, record) for record in records if (remark := _remark_on(record)) and remark.mate and remark.first]
    strays = [
        (remark, record) for remark, record in pairs if record.mate and _remark_on(record.mate) is not remark.mate
    ]
    if len(strays) != 1 or len(pairs) < 3:
        return []
    remark, record = strays[0]
    assert remark.mate
    message = f"{listing([remark])} no longer stands above {record.label(40)}"
    return [Flag("misfiled", "damage", message, [remark], [remark.mate], remark.locate(), remark.mate.locate())]


def _remark_on(record: Item) -> Item | None:
    """The comment on the line just above."""
    above = record.part.leaves[record.first - 1] if record.first else None
    if not above or above.role is not Role.COMMENT:
        return None
    text = record.part.document.text
    alone = not text[text.rfind("\n", 0, above.node.start) + 1 : above.node.start].strip()
    return above if alone and text.count("\n", above.node.end - 1, record.node.start) == 1 else None


def _sections(account: Account) -> None:
    """Where records were regrouped inside their sections, one that left its section is misfiled."""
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
