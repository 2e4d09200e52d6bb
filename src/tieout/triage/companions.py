"""The manuals and settings that change along with a program.

A request about a program seldom spells out how they must follow it, so the check cannot hold them to its words. What
is gone with nothing in its place is still damage, and so is whatever a guard finds. Other changes are only unexplained,
and what was merely added is not worth a word. Tables, ledgers and Office files are never taken for companions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from tieout.checker.account import Flag, flag_lost
from tieout.checker.diff import gap_of
from tieout.checker.examination import Workings
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.terms import terms
from tieout.triage.turnover import Turnover, words_of

_FAMILIES = ("prose", "tree")
_GUARDS = ("elided", "truncated", "chat", "bytes", "broken")
_LOSSES = ("lost", "truncated")
_IDENTIFIER = re.compile(r"`[^`]+`|--[\w-]+|\w+_\w+|[a-z]+[A-Z]\w+")


def of(documents: Workings) -> set[str]:
    """A document that the request names is its subject, and no companion."""
    asked = documents.account.request.text.casefold()
    files = (part.document for part in (*documents.olds, *documents.news))
    return {
        file.name for file in files if file.family in _FAMILIES and file.name.rpartition("/")[2].casefold() not in asked
    }


def soften(documents: Workings, names: set[str], code: Turnover) -> None:
    account, text = documents.account, Turnover(documents.olds, documents.news)
    for claim in [claim for claim in account.claims if claim.kind == "removed"]:
        lost = [old for old, _ in claim.instances if old]
        if lost and lost[0].part.document.name in names and not _is_asked_for(lost, account.request):
            account.claims.remove(claim)
            account.flags.append(flag_lost(lost))
    for flag in (*account.flags, *(flag for claim in account.claims for flag in claim.flags)):
        if is_in(flag, names) and not _stands(flag, text, code):
            flag.level = "unexplained"


def _is_asked_for(lost: Sequence[Item], request: Request) -> bool:
    """A "remove" in a request about a program has its object in the code, unless it shares a word with these."""
    around = [lost[0].part.name, *(holder.name or holder.leaves[0].text for holder in lost[0].ancestors())]
    own = set(terms(" ".join([*around, *(f"{item.name} {item.words()}" for item in lost)])))
    sentences = {clause.sentence for clause in request.asks if clause.permits & {"remove", "dedupe"}}
    clauses = [clause for clause in request.asks if clause.sentence in sentences or not sentences]
    return "remove" in request.granted or any(clause.terms & own for clause in clauses)


def is_in(flag: Flag, names: set[str]) -> bool:
    files = {place.file for place in (flag.before, flag.after) if place}
    return bool(files) and files <= names


def only_adds(flag: Flag, names: set[str]) -> bool:
    """Whether it is about a new file, or a change to a companion that kept every word of the old text."""
    if flag.kind == "invented" and flag.before is None and all(item.parent is None for item in flag.news):
        return True
    olds, news = ([leaf.text for item in side for leaf in item.leaves] for side in (flag.olds, flag.news))
    return is_in(flag, names) and flag.kind in ("invented", "changed") and words_of(olds) <= words_of(news)


def _stands(flag: Flag, text: Turnover, code: Turnover) -> bool:
    if flag.kind not in _LOSSES:
        return flag.kind in _GUARDS
    if flag.kind == "truncated" and text.has_lost(flag.olds):
        return True
    if not flag.olds or any(leaf.mate for item in flag.olds for leaf in item.leaves if leaf.content):
        return flag.kind in _GUARDS  # it is part of a passage that was revised
    if flag.olds[0].part.document.family == "prose" and len(words_of(item.words() for item in flag.olds)) < 2:
        return False  # a lone word is a marker, such as TODO
    return text.has_lost(flag.olds) and not _is_replaced(flag.olds) and code.retired.isdisjoint(_names(flag.olds))


def _is_replaced(lost: Sequence[Item]) -> bool:
    """Whether something new, and not far shorter, stands where they stood."""
    gap = gap_of(lost[0])
    new = takewhile(lambda leaf: not leaf.mate, gap.part.leaves[gap.first + 1 :] if gap else [])
    return 3 * sum(len(leaf.text) for leaf in new if leaf.content) >= sum(len(item.words()) for item in lost)


def _names(lost: Sequence[Item]) -> set[str]:
    """The words by which a program could know these passages or settings."""
    items = [inner for item in lost for inner in item.walk()]
    if lost[0].part.document.family == "tree":
        return words_of(text for item in items for text in (item.name, item.text))
    return words_of(name for item in items for name in _IDENTIFIER.findall(item.text))
