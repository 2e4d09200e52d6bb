"""Slips that look like an answer to the request: the wrong thing removed, or too much."""

import re
from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.terms import numbers_in, terms
from tieout.checker.ties.state import Ties
from tieout.document import Role

Unit = Sequence[Item]


def spared_object(clause: Clause, chosen: Sequence[Unit], ties: Ties) -> Item | None:
    """The one value that a clause names first, as in "the map from the list", if it is still there."""
    named = (term for word in clause.text.split() if not lexicon.intents().find(word) for term in terms(word))
    first = next(named, "")
    records = (item for unit in chosen for item in unit[:20] if item.size > 1)
    if re.search(r"(?i)\b(?:it|them|him|her)\b", clause.text):
        return None  # its object was named before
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
    request = ties.request
    one_line = bool(re.search(r"(?i)\bline\b", request.text)) and any(unit[0].role is Role.CODE for unit in chosen)
    entries = [item for unit in chosen if one_line or all(map(_is_entry, unit)) for item in unit]
    named = [item for item in entries if ties.relevance.shared(item.words())]
    first = next((at for at, clause in enumerate(request.asks) if "remove" in clause.permits), 0)
    orders = [c for c in request.asks[first:] if "remove" in c.permits or c.text[:4] == "and "]
    several = sum(not clause.is_bare for clause in orders) > 1
    several = several or (bool(orders) and orders[0].is_bare and any(c.text[:4] == "and " for c in request.asks))
    spent = {number for item in named for number in numbers_in(item.words())}  # "order 84" counts nothing
    bounded = request.whole.numbers and lexicon.phrases("meaning", "with_above", "with_below").find(request.text)
    beyond = bounded or lexicon.phrases("positions").find(request.text) or not spent.issuperset(request.whole.numbers)
    if len(named) != 1 or several or beyond or request.permits("dedupe"):
        return []
    return [item for item in entries if item is not named[0] and _indent(item) <= _indent(named[0])]


def overrun(chosen: Sequence[Unit], ties: Ties) -> list[Item]:
    """What a removal took beyond the last thing that the request names: the next section, or the rest of the file."""
    request = ties.request
    if lexicon.phrases("positions").find(request.text) or request.permits("dedupe", "restructure", "shorten"):
        return []
    items = [item for unit in chosen for item in unit]
    named = [item for item in items if ties.relevance.shared(f"{item.name} {item.words()}") & request.terms]
    if not named or any(item.part is not named[0].part or item.role is Role.CODE for item in items):
        return []
    inside = set(named[-1].parent.children if named[-1].parent and named[-1].kind == "heading" else ())
    rest = [item for item in items if item.first > named[-1].first and item not in inside]
    if (
        rest
        and len(named) == 1
        and sum(clause.permits >= {"remove"} and not clause.is_bare for clause in request.asks) < 2
    ):
        leaves = named[0].part.leaves
        to_the_end = len(rest) > 1 and not any(leaf.content for leaf in leaves[rest[-1].first + rest[-1].size :])
        if to_the_end or rest[0].kind == ("heading" if named[0].kind == "section" else "section"):
            return rest
    return []


def _is_entry(item: Item) -> bool:
    return item.kind in ("row", "item") or (item.kind == "line" and item.part.document.format == "text")


def _indent(item: Item) -> int:
    return item.node.start - item.part.document.text.rfind("\n", 0, item.node.start)
