"""A change with two ends, of which only one was made: a move, a swap, a renaming, a request in two parts."""

import re
from collections.abc import Iterator

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_added, flag_edit, flag_lost
from tieout.checker.diff import Diff
from tieout.checker.items import Item
from tieout.checker.sites import Site, flag_skipped, is_quoted, untouched
from tieout.checker.terms import terms
from tieout.checker.ties.state import Ties, words_of
from tieout.checker.tokens import clip, quantity, tokens
from tieout.document import Role

_NAME = r"[\"'`“]?([^\W\d][\w-]*)(?:\(\))?[\"'`”]?"


def find(ties: Ties, met: set[str]) -> Iterator[Flag]:
    """`met` holds the request's words that are at some change."""
    manner = lexicon.phrases("manner").find(ties.request.text, frozenset(["move", "exchange"]))
    for way, test in (("move", _move), ("exchange", _swap), ("rename", _renaming)):
        if way in manner and (flag := test(ties)):
            yield flag
    yield from _not_removed(ties)
    yield from _other_parts(ties, met)


def _noted(flag: Flag, note: str) -> Flag:
    flag.level, flag.message = "unexplained", f"{flag.message}, {note}"
    return flag


def _move(ties: Ties) -> Flag | None:
    diff, request = ties.diff, ties.request
    if request.permits("remove", "insert", "restrict") or any(claim.kind == "moved" for claim in ties.account.claims):
        return None
    gone = set(terms(" ".join([words_of(diff.all_lost), *(edit.was for edit in diff.all_edits)])))
    came = set(terms(" ".join([words_of(diff.all_added), *(edit.now for edit in diff.all_edits)])))
    if bool(gone) == bool(came) or request.terms.isdisjoint(gone | came):
        return None
    if came and not any(came <= set(terms(f"{leaf.name} {leaf.text}")) for leaf in diff.old_leaves):
        return None
    note = "which was to be moved, and " + ("was put nowhere" if gone else "is still where it was")
    if diff.all_edits:
        return _noted(flag_edit(diff.all_edits[0]), note)
    return _noted(flag_lost(diff.all_lost) if gone else flag_added(diff.all_added, "duplicated"), note)


def _swap(ties: Ties) -> Flag | None:
    diff = ties.diff
    if len(diff.all_edits) != 1 or diff.all_lost or diff.all_added:
        return None
    edit = diff.all_edits[0]
    replaces = re.search(rf"(?i)\b(?:for|to|with)\W+{re.escape(edit.now)}", ties.request.text)
    if replaces or not edit.was or not edit.now or edit.now not in edit.old.record.words():
        return None
    return _noted(flag_edit(edit), "which is only half of the swap")


def _renaming(ties: Ties) -> Flag | None:
    """What was to be renamed still has its name, whatever else was changed."""
    diff = ties.diff
    asked = re.search(rf"(?i)renam\w+\s+((?:\S+\s+){{1,4}}?)to\s+{_NAME}", ties.request.text)
    if not asked or ties.request.limits:
        return None
    names = [name for name in re.findall(_NAME, asked[1]) if name not in lexicon.stop_words()]
    for item in (item for part in diff.olds for item in part.root.walk() if item.name in names):
        if item.mate and _kept_its_name(item, asked[2], diff):
            message = f"{item.name} was to be renamed, and still has that name"
            return Flag("skipped", "unexplained", message, [item], [item.mate], item.locate(), item.mate.locate())
    if any(name in edit.gone for edit in diff.all_edits for name in names):
        return None
    sites = (site for site in untouched(diff, names.__contains__) if site.leaf.role is Role.CODE)
    site = next((site for site in sites if not is_quoted(site)), None)
    return _noted(flag_skipped(site, None), f"though {site.token} was to be renamed") if site else None


def _kept_its_name(item: Item, new: str, diff: Diff) -> bool:
    # "Rename the title to Spring" is about the value. A new name that is spelled as keys are is about the key.
    about_the_key = bool(item.children) or ("_" in item.name and "_" in new and "_" not in item.text)
    changed = any(edit.in_name or item in edit.old.ancestors() for edit in diff.all_edits)
    return about_the_key and not changed and item.part.names[item.name] == 1


def _not_removed(ties: Ties) -> Iterator[Flag]:
    """A record was to go, and one of its figures changed instead."""
    diff = ties.diff
    orders = (clause for clause in ties.request.asks if "remove" in clause.permits and not clause.numbers)
    whole = any(lexicon.phrases("manner", "container").find(clause.text) for clause in orders)
    figures = bool(diff.all_edits) and all(quantity(edit.was) and quantity(edit.now) for edit in diff.all_edits)
    if whole and figures and not diff.all_lost and diff.all_edits[0].old.record.listed:
        yield _noted(flag_edit(diff.all_edits[0]), "and nothing was removed")


def _other_parts(ties: Ties, met: set[str]) -> Iterator[Flag]:
    """A clause that removes, switches or sets names something that is there, and that was not touched."""
    diff, request = ties.diff, ties.request
    written = " ".join(part.document.text for part in diff.news).casefold()
    for clause in (clause for clause in request.asks if clause not in ties.answered and len(request.asks) > 1):
        if request.chatty and not clause.orders:
            continue
        unmet = clause.pointers - met
        imperative = any("remove" in lexicon.intents().find(word) for word in clause.text.split()[:2])
        removes = imperative and "remove" in clause.permits and not diff.all_lost
        removes = removes and not any(set(terms(edit.was)) & clause.terms for edit in diff.all_edits)
        turns = {point for point in lexicon.scales().find(clause.text) if point in lexicon.scales().find("true false")}
        for leaf in diff.old_leaves if unmet and (removes or turns or "change" in clause.permits) else ():
            if not leaf.mate or leaf in diff.touched or leaf.role is not Role.DATA or quantity(leaf.text):
                continue
            state = lexicon.scales().find(leaf.text) & lexicon.scales().find("true false")
            if state and len(turns) == 1 and state != turns and len(tokens(leaf.text)) == 1:
                fits = not unmet.isdisjoint(terms(leaf.name)) and any(
                    leaf.parent is e.old.parent for e in diff.all_edits
                )
            else:
                words = terms(leaf.text if not leaf.name else "" if leaf.record.listed else leaf.name)
                fits = removes and bool(words) and unmet.issuperset(words)
            stated = re.search(r"(?i)\bto (\w+)\W*$", clause.text) if "change" in clause.permits else None
            if stated and stated[1].casefold() not in written and leaf.name and not leaf.record.listed and not state:
                fits = unmet.issuperset(terms(leaf.name)) and len(unmet) <= len(terms(leaf.name)) + 1 < 4
            if fits:
                yield _noted(flag_skipped(Site(leaf, 0), None), f"though the request says “{clip(clause.text, 50)}”")
                break
