"""Code that vanished with nothing to show that its removal was meant.

Programmers remove code all the time, and leave signs of it: the lines turn up elsewhere, new lines do the same work, or
the callers go too. A model that retypes a file and skips a function leaves none.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from tieout.checker.account import Account, Flag, flag_lost, names_of
from tieout.checker.diff import gap_of, runs
from tieout.checker.items import Item, Part
from tieout.checker.terms import terms
from tieout.document import Role
from tieout.nouns import counted
from tieout.report import Level, Location
from tieout.triage.turnover import Turnover, words_of

_LEAST_TAIL = 2  # lines
_LEAST_TAIL_OF_AN_EDIT = 5  # where other code in the file changed too
_LEAST_COMMENTS = 2
INVITING = ("remove", "restructure", "dedupe", "shorten", "rewrite")  # what a request may permit that loses content


def find(olds: Mapping[str, Part], news: Mapping[str, Part], turnover: Turnover, account: Account) -> None:
    told = {leaf for flag in account.flags for item in flag.olds for leaf in item.leaves}
    vanished = [item for old in olds.values() for item in _vanished(old, news, turnover)]
    gone = [item for item in _unaccounted(vanished, news, turnover) if told.isdisjoint(item.leaves)]
    for name, old in olds.items():
        own = [item for item in gone if item.part is old]
        if name not in news:
            account.flags += _deleted(old, own, turnover, account)
            continue
        tail = [] if told.intersection(old.leaves) else _cut_tail(old, news[name], vanished, turnover)
        account.flags += [flag for run in runs(own) if (flag := _lost(run, news, turnover, account))] or _truncated(
            tail, account
        )
        account.flags += _stripped(old, news[name], turnover, account)


def _vanished(old: Part, news: Mapping[str, Part], turnover: Turnover) -> Iterator[Item]:
    """The outermost definitions that are no longer in the file, nor anywhere else."""
    defined = {item.node.key for item in news[old.name].root.walk()} if old.name in news else set()
    pending = list(reversed(old.root.children))
    while pending:
        item = pending.pop()
        absent = item.node.key and item.node.key not in defined
        if absent and (_is_still_called(item, news, turnover) or (turnover.has_lost([item]) and not _is_renamed(item))):
            yield item
        else:
            pending += reversed(item.children)


def _is_renamed(item: Item) -> bool:
    """Whether a definition of the same shape, with half its words, stands for it."""
    if item.mate is None or item.mate.size != item.size:
        return False
    old, new = (words_of(leaf.text for leaf in side.leaves) for side in (item, item.mate))
    return 2 * len(old & new) >= len(old)


def _has_heir(item: Item) -> bool:
    """Whether a new definition stands in its place, with half the words of its name."""
    gap, own = gap_of(item), set(terms(item.node.key))
    following = gap.part.leaves[gap.first + 1 : gap.first + 1 + item.size] if gap else []
    olds = {each.node.key for each in item.part.root.walk()}
    names = {holder.node.key for leaf in following for holder in leaf.ancestors()} - olds
    return any(2 * len(own.intersection(terms(name))) >= len(own) > 1 for name in names)


def _unaccounted(gone: list[Item], news: Mapping[str, Part], turnover: Turnover) -> list[Item]:
    """Less those whose callers went or changed with them, and the tests and helpers that served those."""
    inside = {leaf for item in gone for leaf in item.leaves}
    dropped = words_of(leaf.text for leaf in turnover.missing if leaf not in inside) | turnover.new_words
    # Nobody skips the same definition in two files.
    files = Counter(key for key, _ in {(item.node.key, item.part) for item in gone if item.part.name in news})
    dropped |= {key for key, count in files.items() if count > 1}
    meant = {item for item in gone if item.node.key in dropped and not _is_still_called(item, news, turnover)}
    uses = {item: words_of(leaf.text for leaf in item.leaves) for item in gone}
    while more := {
        item
        for item in gone
        if item not in meant and any(other.node.key in uses[item] or item.node.key in uses[other] for other in meant)
    }:
        meant |= more
    return [item for item in gone if item not in meant]


def _is_still_called(gone: Item, news: Mapping[str, Part], turnover: Turnover) -> bool:
    """In its own file, with no new line that could import or define it."""
    name = re.escape(gone.node.key)
    lines = news[gone.part.name].leaves if gone.part.name in news else []
    if not any(re.search(rf"(?<![\w.]){name}\(", line.text) for line in lines if line.role is Role.CODE):
        return False
    defined = any(item.node.key == gone.node.key for part in news.values() for item in part.root.walk())
    return not defined and not any(re.search(rf"\b{name}\b(?!\()", line) for line in turnover.came)


def _level(names: Iterable[str], account: Account) -> Level | None:
    """None where the request asks for the loss."""
    request = account.request
    if not request.permits(*INVITING):
        return "damage"
    return None if all(request.mentions(name) >= 0.5 for name in names) else "unexplained"


def _lost(run: list[Item], news: Mapping[str, Part], turnover: Turnover, account: Account) -> Flag | None:
    names = [item.node.key for item in run]
    called = [item.node.key for item in run if _is_still_called(item, news, turnover)]
    if not (level := "damage" if called else _level(names, account)):
        return None
    if not called and all(map(_has_heir, run)):
        level = "unexplained"
    flag = flag_lost(run, level=level)
    noun = run[0].kind if len(run) == 1 else "definitions"
    flag.message = f"{noun} {names_of(names)}, {counted(sum(item.size for item in run), 'line')}"
    if called:
        flag.message += f"; the file still calls {names_of(called)}"
    return flag


def _deleted(old: Part, gone: list[Item], turnover: Turnover, account: Account) -> list[Flag]:
    stem = old.name.rpartition("/")[2].partition(".")[0]
    unlinked = stem in words_of(leaf.text for leaf in turnover.missing if leaf.part is not old)
    defines = any(item.node.key for item in old.root.walk())
    if (
        unlinked
        or (defines and not gone)
        or not turnover.has_lost([old.root])
        or not (level := _level([stem], account))
    ):
        return []
    place = Location(old.name, text=old.leaves[0].locate().text)
    return [Flag("lost", level, f"the whole file, with {counted(len(old.leaves), 'line')}", [old.root], (), place)]


def _cut_tail(old: Part, new: Part, vanished: list[Item], turnover: Turnover) -> list[Item]:
    """The last lines of code, if they are gone and nothing follows those that were kept.

    Whole definitions are judged as such, wherever they stood.
    """
    olds, news = ([leaf for leaf in part.leaves if leaf.content and leaf.role is Role.CODE] for part in (old, new))
    last = news[-1].mate if news else None
    if news and last is None:
        return []
    judged = {leaf for item in vanished for leaf in item.leaves}
    tail = [leaf for leaf in olds if (last is None or leaf.first > last.first) and leaf not in judged]
    untouched = [leaf.text for leaf in news] == [leaf.text for leaf in olds[: len(news)]]
    return (
        tail if len(tail) >= (_LEAST_TAIL if untouched else _LEAST_TAIL_OF_AN_EDIT) and turnover.has_lost(tail) else []
    )


def _truncated(tail: list[Item], account: Account) -> list[Flag]:
    if not tail or account.request.permits("remove", "restructure", "dedupe"):
        return []
    flag = flag_lost(tail, "truncated")
    flag.message = f"the file ends early, without {flag.message}"
    return [flag]


def _stripped(old: Part, new: Part, turnover: Turnover, account: Account) -> list[Flag]:
    """Most of the comments are gone from above or beside code that is still there."""
    comments = [leaf for leaf in old.leaves if leaf.role is Role.COMMENT]
    gone = [leaf for leaf in comments if not leaf.mate and leaf.text in turnover.went and _beside_kept_code(leaf)]
    left = sum(leaf.role is Role.COMMENT for leaf in new.leaves)
    if len(gone) < _LEAST_COMMENTS or 2 * left > len(gone) or account.request.permits("comments", *INVITING):
        return []
    flag = flag_lost(gone, "stripped")
    flag.message = f"{len(gone)} of {counted(len(comments), 'comment')} are gone, from code that is still there"
    return [flag]


def _beside_kept_code(comment: Item) -> bool:
    following = comment.part.leaves[comment.first :]
    return next((leaf.mate is not None for leaf in following if leaf.role is Role.CODE), False)
