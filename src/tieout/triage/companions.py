"""The manuals and settings that change along with a program.

A request about a program seldom spells out how they must follow it, so the check cannot hold them to its words. What
is gone with nothing in its place is still damage, and so is whatever a guard finds. Other changes are only unexplained,
and what was merely added is not worth a word. Tables, ledgers and Office files are never taken for companions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from tieout.checker.account import Account, Flag, flag_lost
from tieout.checker.diff import gap_of
from tieout.checker.examination import Workings
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.terms import terms
from tieout.document import Role
from tieout.triage.sorting import is_tool_settings, serves_a_program
from tieout.triage.turnover import Turnover, words_of

_FAMILIES = ("prose", "tree")
_GUARDS = ("elided", "truncated", "chat", "bytes", "broken")
_LOSSES = ("lost", "truncated")
_REMOVING = frozenset({"remove", "dedupe"})
_TASK = re.compile(r"[-*+] \[[ xX]\] ")
_IDENTIFIER = re.compile(r"`[^`]+`|--[\w-]+|\w+_\w+|[a-z]+[A-Z]\w+")


def of(documents: Workings, *, with_code: bool) -> set[str]:
    """A document that the request names is its subject, and no companion. What serves a program needs no code."""
    asked = documents.account.request.text.casefold()
    files = (part.document for part in (*documents.olds, *documents.news))
    names = {file.name for file in files if file.family in _FAMILIES and (with_code or serves_a_program(file.name))}
    return {name for name in names if name.rpartition("/")[2].casefold() not in asked}


def reject_cuts(account: Account) -> None:
    """In any document, a request explains no removal that leaves the file in the middle of a line."""
    for claim in [claim for claim in account.claims if claim.kind == "removed"]:
        if (lost := [old for old, _ in claim.instances if old]) and _breaks_off(lost):
            account.claims.remove(claim)
            account.flags.append(flag_lost(lost, "truncated"))


def soften(documents: Workings, names: set[str], code: Turnover) -> None:
    account, text = documents.account, Turnover(documents.olds, documents.news)
    for claim in [claim for claim in account.claims if claim.kind == "removed"]:
        lost = [old for old, _ in claim.instances if old]
        if lost and lost[0].part.document.name in names and (flag := _unasked(lost, account.request)):
            account.claims.remove(claim)
            account.flags.append(flag)
    for flags in (account.flags, *(claim.flags for claim in account.claims)):
        flags[:] = [flag for flag in flags if not (is_in(flag, names) and _is_programming(flag, text, code))]
        for flag in flags:
            if is_in(flag, names) and not _stands(flag, text, code):
                flag.level = "unexplained"


def _is_programming(flag: Flag, text: Turnover, code: Turnover) -> bool:
    """A notebook's cell that was edited or run, a task struck off a list, or a setting that went with its last use."""
    if not (items := [*flag.olds, *flag.news]):
        return False
    if flag.kind != "lost":
        return flag.kind == "changed" and items[0].part.document.format == "notebook"
    if all(_TASK.match(item.words()) for item in items):
        return len(items) == 1
    if not is_tool_settings(items[0].part.document.name):
        return False
    lost = {leaf for item in items for leaf in item.leaves}
    unused = code.retired | (words_of(leaf.text for leaf in text.missing - lost) - text.words_left)
    return all(any(word[0].isalpha() and word in unused for word in words_of([i.name, i.text])) for i in items)


def _unasked(lost: Sequence[Item], request: Request) -> Flag | None:
    """A "remove" in a request about a program has its object in the code, unless it speaks of these.

    A long request has a word or two in common with any passage, which is enough only to spare the agent.
    """
    if "remove" in request.granted:
        return None
    around = [lost[0].part.name, *(holder.name or holder.leaves[0].text for holder in lost[0].ancestors())]
    own = set(terms(" ".join([*around, *(f"{item.name} {item.words()}" for item in lost)])))
    sentences = {clause.sentence for clause in request.asks if clause.permits & _REMOVING}
    clauses = [clause for clause in request.asks if clause.sentence in sentences or not sentences]
    if any(clause.permits and 2 * len(clause.pointers & own) >= len(clause.pointers) > 0 for clause in clauses):
        return None
    return flag_lost(lost, level="unexplained" if any(clause.terms & own for clause in clauses) else "damage")


def _breaks_off(lost: Sequence[Item]) -> bool:
    """Whether they were the end of their file, which now stops in the middle of a line."""
    old, gap = lost[-1].part, gap_of(lost[-1])
    if gap is None or not old.document.text.endswith("\n"):
        return False
    if any(leaf.content for leaf in old.leaves[lost[-1].first + lost[-1].size :]):
        return False
    ending = gap.part.document.text.rpartition("\n")[2].strip()
    return bool(ending) and ending not in map(str.strip, old.document.text.splitlines()) and ending in old.document.text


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
    if flag.kind == "lost" and all(map(_is_minor, flag.olds)) and flag.olds:
        return False
    if flag.kind == "truncated" and text.has_lost(flag.olds):
        return True
    if not flag.olds or any(leaf.mate for item in flag.olds for leaf in item.leaves if leaf.content):
        return flag.kind in _GUARDS  # it is part of a passage that was revised
    if flag.olds[0].part.document.family == "prose" and len(words_of(item.words() for item in flag.olds)) < 2:
        return False  # a lone word is a marker, such as TODO
    keys = {item.name for item in flag.olds if item.part.document.family == "tree" and item.role is not Role.COMMENT}
    if keys and keys <= words_of(code.went) - code.new_words:
        return False  # a line of code that read them went too
    return text.has_lost(flag.olds) and not _is_replaced(flag.olds) and code.retired.isdisjoint(_names(flag.olds))


def _is_minor(item: Item) -> bool:
    """A remark in settings, or a word of a list that goes on: as little as an argument is in code."""
    if item.part.document.family != "tree" or item.children:
        return False
    return item.role is Role.COMMENT or (not item.name and item.parent is not None and item.parent.mate is not None)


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
