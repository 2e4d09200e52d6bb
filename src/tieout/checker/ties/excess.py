"""A removal that took more than the request names, or only part of it."""

import re
from collections.abc import Iterator, Sequence

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_lost
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.request import Clause, Request
from tieout.checker.sequence import grouped
from tieout.checker.sites import Site, flag_skipped
from tieout.checker.terms import terms
from tieout.checker.ties import collateral
from tieout.checker.ties.state import Answer, Ties, words_of
from tieout.checker.tokens import clip, quantity
from tieout.document import Role

_BETWEEN_MEMBERS = r"[,，、;；]|\b(?:and|or)\b"
_FEW = 3  # more lost records than this went by a condition, and not by name
_MOST_ITEMS = 20
_SHORT = 4  # words in a value or a member of a list


def _sole_order(request: Request) -> Clause | None:
    """The clause that asks for a removal, where no other adds to it and it sets no condition."""
    orders = [clause for clause in request.asks if "remove" in clause.permits]
    orders = [clause for clause in orders if not clause.is_bare] or orders
    if len(orders) != 1 or request.permits("dedupe", "shorten", "rewrite", "restructure") or request.granted:
        return None
    conditions = lexicon.phrases("meaning", "negation", "with_above", "with_below")
    if conditions.find(orders[0].text) or orders[0].restricts or re.search(r"\bor\b|[/、和或]", orders[0].text):
        return None
    others = [clause.text for clause in request.asks if clause is not orders[0] and not clause.permits & {"renumber"}]
    more = any(lexicon.phrases("manner", "besides").find(text) or text.casefold().startswith("and ") for text in others)
    return None if more else request.with_its_object(orders[0])


def of_removal(answer: Answer, ties: Ties) -> Flag | None:
    request = ties.request
    if request.permits("dedupe") and len(request.asks) == 1 and (note := _not_a_repeat(answer.items[0], ties)):
        return flag_lost(answer.items[:1], level="unexplained", note=f", {note}")
    if not (order := _sole_order(request)):
        return None

    if rival := _still_there(order, ties):
        return flag_lost(answer.items, level="unexplained", note=f", but the request points at {rival.label(40)}")

    def named(item: Item) -> set[str]:
        return ties.relevance.shared(" ".join(f"{inner.name} {inner.text}" for inner in item.walk())) & order.terms

    few = ties.diff.all_lost if len(ties.diff.all_lost) <= _FEW else []
    for item in answer.items[:_MOST_ITEMS]:
        peers = [other for other in few if other.parent is item.parent and other.kind == item.kind]
        note = (
            _beside_the_named(item, [peer for peer in peers if named(peer) > named(item)], named(item), order, ties)
            or _for_one_member(item, order)
            or _for_one_word(item.text, order, ties)
            or _for_a_word_inside(item, order, ties)
            or collateral.fault(item, None, ties)
            or _spared(item, order, ties)
            or _part_of_a_record(item, order, ties)
        )
        if note:
            return flag_lost([item], level="unexplained", note=f", {note}")
    return None


def _still_there(order: Clause, ties: Ties) -> Item | None:
    """Nothing that went has a word of the request, and one line that stayed as it was has two."""
    diff, shared = ties.diff, ties.relevance.shared
    changed = " ".join(
        [words_of(diff.all_lost[:_MOST_ITEMS]), *(edit.old.text for edit in diff.all_edits[:_MOST_ITEMS])]
    )
    if shared(changed) & order.pointers or lexicon.phrases("positions").find(order.text) or order.numbers:
        return None
    kept = (leaf for leaf in diff.old_leaves[:5000] if leaf.mate and leaf.kind == diff.all_lost[0].leaves[0].kind)
    rivals = [leaf for leaf in kept if len(shared(leaf.text) & order.pointers) > 1 and leaf.role is not Role.COMMENT]
    heads = (
        rivals and rivals[0].index == 0 and rivals[0].parent in [*diff.all_lost[0].ancestors()]
    )  # it names their home
    return rivals[0] if len(rivals) == 1 and not heads else None


def _beside_the_named(item: Item, better: Sequence[Item], own: set[str], order: Clause, ties: Ties) -> str:
    """Another record went too, which has all that the request says of this one, and more."""
    if item.role is not Role.DATA or item.kind in ("block", "line", "section"):
        return ""
    for peer in better:
        keys = [peer.name, *(leaf.text for leaf in peer.leaves if len(terms(leaf.text)) <= _SHORT)]
        if any(ties.relevance.shared(key) & order.terms - own for key in keys):
            return f"but the request names only {peer.label(40)}"
    return ""


def _for_one_member(item: Item, order: Clause) -> str:
    """A whole list went, and the request names one of its members."""
    if item.children and item.kind != "row" and all(child.name or not child.content for child in item.children):
        keys = [child.name for child in item.children if child.content and order.pointers.issuperset(terms(child.name))]
        others = terms(" ".join([item.name, item.kind, item.node.key, item.words()]))
        alone = len(keys) == 1 and bool(terms(keys[0])) and len(item.children) > 2 and order.terms.isdisjoint(others)
        return f"but the request names only {keys[0]}" if alone and not item.listed else ""
    if item.kind == "list" and item.name and not any(child.children for child in item.children):
        members = [child.text for child in item.children]
    else:
        members = item.text.split(", ") if item.role is Role.DATA and item.name else []
    meant = [member for member in members if order.mentions(member) == 1]
    return f"but the request names only {clip(meant[0], 40)}" if len(meant) == 1 < len(members) else ""


def _for_one_word(text: str, order: Clause, ties: Ties) -> str:
    """A whole line or sentence went, and the request names one member of a list in it, and nothing around that."""
    members = [member for member in re.split(_BETWEEN_MEMBERS, text) if terms(member)]
    meant = [member for member in members if ties.relevance.shared(member) & order.pointers]
    if len(members) < 3 or lexicon.phrases("manner", "container").find(order.text) or order.quotes:
        return ""
    listed = sum(len(terms(member)) == 1 for member in members[1:-1]) == len(members) - 2
    alone = len(meant) == 1 and meant[0] is not members[0] and len(terms(meant[0])) <= _SHORT
    return f"but the request names only “{clip(meant[0].strip(' .'), 40)}”" if listed and alone else ""


def _for_a_word_inside(item: Item, order: Clause, ties: Ties) -> str:
    """A whole section went, and the request names neither it nor a part of that size, but a word far down in it."""
    leaves = [leaf for leaf in item.leaves if leaf.content]
    if item.kind not in ("section", "statement") or len(leaves) < _SHORT or ties.request.names(item.kind):
        return ""
    meant = [leaf for leaf in leaves if ties.relevance.shared(leaf.text) & order.pointers]
    if len(meant) != 1 or meant[0] in leaves[:2] or lexicon.phrases("manner", "container").find(order.text):
        return ""
    return f"but the request speaks only of “{clip(meant[0].text, 40)}”"


def _spared(item: Item, order: Clause, ties: Ties) -> str:
    """What went is named, as much as by anything, by a clause that says to keep it."""
    words = ties.relevance.shared(words_of([item]))
    for clause in ties.request.asks:
        keeps = clause is not order and "remove" not in clause.permits and not clause.quantities
        opens = lexicon.phrases("manner", "spare").find(" ".join(clause.text.split()[:2]))
        if (
            keeps
            and opens
            and (own := words & clause.pointers - order.terms)
            and len(own) >= len(words & order.pointers)
        ):
            return f"but the request says “{clip(clause.text, 40)}”"
    return ""


def _not_a_repeat(item: Item, ties: Ties) -> str:
    """Repeats were to go, and there were some. The last copy of a record went."""
    peers = item.parent.children if item.parent and item.listed else []
    copies = grouped(peers, lambda peer: peer.digest)
    if all(len(group) == 1 for group in copies.values()) or any(peer.mate for peer in copies[item.digest]):
        return ""
    survive = any(sum(bool(peer.mate) for peer in group) > 1 for group in copies.values())
    return "which leaves no copy of it" * (survive or len(copies[item.digest]) > 1)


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
    if not edit.now and re.search(r"[.。]", edit.was) and (fault := _for_one_word(edit.was, order, ties)):
        return fault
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
