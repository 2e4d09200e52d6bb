"""Slips that look like an answer to the request: the wrong thing removed, too much removed, a copy for a change."""

from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import flag_added
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.terms import terms
from tieout.checker.ties.state import Ties
from tieout.checker.tokens import quantity
from tieout.document import Role

Unit = Sequence[Item]


def spared_object(clause: Clause, chosen: Sequence[Unit], ties: Ties) -> Item | None:
    """The one value that a clause names first, as in "the map from the list", if it is still there."""
    named = (term for word in clause.text.split() if not lexicon.intents().find(word) for term in terms(word))
    first = next(named, "")
    records = (item for unit in chosen for item in unit[:20] if item.size > 1)
    if not chosen or any(first in ties.relevance.context(item) for item in records):
        return None
    holders = [leaf for leaf in ties.diff.old_leaves if first in terms(f"{leaf.name} {leaf.text}")]
    if len(holders) != 1 or not holders[0].mate or holders[0].mate.text != holders[0].text:
        return None
    (holder,) = holders
    short = len(terms(holder.text)) <= 6 and holder.kind != "heading"
    return holder if short and holder.role in (Role.DATA, Role.PROSE) else None


def bystanders(chosen: Sequence[Unit], ties: Ties) -> list[Item]:
    """Removed rows and list items that hold no word of the request, and only stood beside one that does."""
    entries = [item for unit in chosen if all(item.kind in ("row", "item") for item in unit) for item in unit]
    named = [item for item in entries if ties.relevance.shared(item.words())]
    if len(named) != 1 or len(ties.request.asks) > 1 or ties.request.whole.numbers or ties.request.permits("dedupe"):
        return []
    return [item for item in entries if item is not named[0] and _indent(item) <= _indent(named[0])]


def _indent(item: Item) -> int:
    return item.node.start - item.part.document.text.rfind("\n", 0, item.node.start)


def copies_for_changes(ties: Ties) -> None:
    """The request was to change a record, and the edit added a changed copy and left it as it was."""
    request, diff = ties.request, ties.diff
    if request.permits("add", "restructure") or not request.permits("change") or diff.all_edits or diff.all_lost:
        return
    for record in [item for item in diff.added if item.listed]:
        names = {(leaf.name, leaf.text) for leaf in record.leaves if leaf.name and not quantity(leaf.text)}
        names = {name for name in names if len(name[1]) > 2 and request.mentions(name[1]) == 1}
        olds = [leaf.record for leaf in diff.old_leaves if (leaf.name, leaf.text) in names]
        if len(olds) == 1 and olds[0].kind == record.kind:
            flag = flag_added([record], note=", and the one that was to change is as it was")
            flag.before = olds[0].locate()
            ties.account.flags.append(flag)
            diff.close([record])
