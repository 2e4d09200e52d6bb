"""A removal that took more than the request names, or only part of it."""

import re
from collections.abc import Iterator, Sequence

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_lost
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.prose.sentences import sentences
from tieout.checker.request import Clause, Request
from tieout.checker.sites import Site, flag_skipped
from tieout.checker.terms import terms
from tieout.checker.ties.state import Answer, Ties, words_of
from tieout.checker.tokens import clip, quantity
from tieout.document import Role

_BETWEEN_MEMBERS = r"[,，、;；]|\b(?:and|or)\b"
_SHORT = 4  # words in a value or a member of a list


def _sole_order(request: Request) -> Clause | None:
    """The clause that asks for a removal, where no other adds to it and it sets no condition."""
    orders = [clause for clause in request.asks if "remove" in clause.permits]
    if len(orders) != 1 or request.permits("dedupe", "shorten", "rewrite", "restructure") or request.granted:
        return None
    conditions = lexicon.phrases("meaning", "negation", "with_above", "with_below")
    if (
        conditions.find(orders[0].text)
        or "restrict" in orders[0].permits
        or re.search(r"\bor\b|[/、和或]", orders[0].text)
    ):
        return None
    others = [clause.text for clause in request.asks if clause is not orders[0] and not clause.permits & {"renumber"}]
    more = any(lexicon.phrases("manner", "besides").find(text) or text.casefold().startswith("and ") for text in others)
    return None if more else orders[0]


def of_removal(answer: Answer, ties: Ties) -> Flag | None:
    if not (order := _sole_order(ties.request)):
        return None

    def named(item: Item) -> set[str]:
        return ties.relevance.shared(" ".join(f"{inner.name} {inner.text}" for inner in item.walk())) & order.terms

    for item in answer.items:
        peers = [other for other in ties.diff.all_lost if other.parent is item.parent and other.kind == item.kind]
        note = (
            _beside_the_named(item, [peer for peer in peers if named(peer) > named(item)], named(item), order, ties)
            or _for_one_member(item, order)
            or _for_one_sentence(item, None, order, ties)
            or _part_of_a_record(item, order, ties)
        )
        if note:
            return flag_lost([item], level="unexplained", note=f", {note}")
    return None


def _beside_the_named(item: Item, better: Sequence[Item], own: set[str], order: Clause, ties: Ties) -> str:
    """Another record went too, which has all that the request says of this one, and more."""
    if item.role is not Role.DATA or item.kind in ("block", "line", "section") or len(ties.diff.all_lost) > 3:
        return ""
    for peer in better:
        keys = [peer.name, *(leaf.text for leaf in peer.leaves if len(terms(leaf.text)) <= _SHORT)]
        if any(ties.relevance.shared(key) & order.terms - own for key in keys):
            return f"but the request names only {peer.label(40)}"
    return ""


def _for_one_member(item: Item, order: Clause) -> str:
    """A whole list went, and the request names one of its members."""
    if item.kind == "list" and item.name and not any(child.children for child in item.children):
        members = [child.text for child in item.children]
    else:
        members = item.text.split(", ") if item.role is Role.DATA and item.name else []
    meant = [member for member in members if order.mentions(member) == 1]
    return f"but the request names only {clip(meant[0], 40)}" if len(meant) == 1 < len(members) else ""


def _for_one_sentence(old: Item, new: Item | None, order: Clause, ties: Ties) -> str:
    """One sentence was to go, and so did another that the request says nothing of."""
    if "place" not in order.permits or old.role is not Role.PROSE:
        return ""
    left = set(terms(new.text)) if new else set()
    gone = [s for s in sentences(old.leaves) if len(s.terms) > 1 and 2 * len(s.terms - left) > len(s.terms)]
    fits = [len(ties.relevance.shared(sentence.text) & order.terms) for sentence in gone]
    if len(gone) < 2 or min(fits) == max(fits):
        return ""
    return f"which also takes “{clip(gone[fits.index(min(fits))].text, 50)}”"


def _part_of_a_record(item: Item, order: Clause, ties: Ties) -> str:
    """The request names a record by a value, and only that value went, though every record like it has one."""
    record = item.record
    if record is item or not (record.listed and record.mate and record.parent and item.name) or item.children:
        return ""
    if ties.request.names(item.name) or not ties.relevance.shared(item.text) & order.terms or item.kind == "cell":
        return ""
    rest = [leaf for leaf in record.leaves if leaf.mate and leaf.role is not Role.SYNTAX]
    if any(ties.relevance.shared(leaf.text) & order.pointers for leaf in rest):
        return ""  # the record was named apart from what was to go
    peers = [other for other in record.parent.children if other.kind == record.kind]
    usual = all(any(leaf.name == item.name for leaf in peer.leaves) for peer in peers)
    return f"while the rest of its {record.noun} stays" * usual


def of_cut(edit: Edit, ties: Ties) -> str:
    """As `of_removal`, for words that were cut from a value."""
    if edit.in_name or edit.old.role is Role.CODE or not (order := _sole_order(ties.request)):
        return ""
    if "place" in order.permits:
        return _for_one_sentence(edit.old, edit.new, order, ties)
    if (
        terms(edit.now)
        or re.search(r"[.。!?](?:\s|$)|。", edit.was)
        or len(re.findall(_BETWEEN_MEMBERS, edit.old.text)) < 2
    ):
        return ""
    members = [member.strip() for member in re.split(_BETWEEN_MEMBERS, edit.was) if terms(member)]
    strangers = [member for member in members if not ties.relevance.shared(member)]
    named = any(order.mentions(member) == 1 for member in edit.new.text.split(", ")) or len(strangers) < len(members)
    if strangers and named and all(len(terms(member)) <= 2 for member in members):
        return f"but the request does not name “{strangers[0]}”"
    return ""


def survivors(ties: Ties) -> Iterator[Flag]:
    """All the rows with some value were to go, and one of them is still there."""
    order, lost = _sole_order(ties.request), ties.diff.all_lost
    if not order or not lost or not lost[0].parent or any(item.kind != "row" for item in lost):
        return
    if "everywhere" not in order.permits and not re.search(r"(?i)\b(?:rows|lines|entries|records)\b", order.text):
        return
    common = set.intersection(*({(leaf.name, leaf.text) for leaf in row.leaves} for row in lost))
    keys = {key for key in common if not quantity(key[1]) and order.mentions(key[1]) == 1}
    said = {term for key in keys for term in terms(" ".join(key))}
    if len(keys) == 1 and not order.quantities and len(order.pointers - said) <= 1 and not ties.request.limits:
        for leaf in (leaf for leaf in lost[0].parent.leaves if leaf.mate and (leaf.name, leaf.text) in keys):
            flag = flag_skipped(Site(leaf, 0), None)
            flag.level, flag.message = "unexplained", f"{flag.message}, though {clip(words_of(lost[:1]), 40)} went"
            yield flag
            return
