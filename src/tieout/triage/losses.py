"""Code that vanished with nothing to show that its removal was meant.

Programmers remove code all the time, and leave signs of it: the lines turn up elsewhere, new lines do the same work, or
the callers go too. A model that retypes a file and skips a function leaves none.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from tieout.checker.account import Account, Flag, flag_lost, names_of
from tieout.checker.diff import runs
from tieout.checker.items import Item, Part, plural
from tieout.document import Role
from tieout.report import Level, Location

_REWRITTEN = 0.7  # the share of a definition's words that new lines must hold to stand for it
_LEAST_TAIL = 3  # lines
_LEAST_COMMENTS = 3
_INVITES_LOSS = ("remove", "restructure", "dedupe", "shorten", "rewrite")


class _Change:
    """The lines that came and went, over all the files, so that a line that only moved is neither."""

    def __init__(self, olds: Mapping[str, Part], news: Mapping[str, Part]) -> None:
        was, now = (Counter(leaf.text for part in side.values() for leaf in part.leaves) for side in (olds, news))
        self.went, self.came = was - now, now - was
        self.new_words = _words(self.came)
        self.missing = [
            leaf
            for part in olds.values()
            for leaf in part.leaves
            if leaf.content and leaf.text in self.went and not (leaf.mate and leaf.mate.text == leaf.text)
        ]
        self._missing = set(self.missing)

    def has_lost(self, items: Iterable[Item]) -> bool:
        """Whether most of these lines are gone, and no new ones say the same."""
        lines = [leaf for item in items for leaf in item.leaves if leaf.content]
        gone = [leaf for leaf in lines if leaf in self._missing]
        words = _words(leaf.text for leaf in gone)
        return 2 * len(gone) > len(lines) and len(words & self.new_words) < _REWRITTEN * len(words)


def find(olds: Mapping[str, Part], news: Mapping[str, Part], account: Account) -> None:
    change = _Change(olds, news)
    told = {leaf for flag in account.flags for item in flag.olds for leaf in item.leaves}
    gone = [item for name, old in olds.items() for item in _vanished(old, news.get(name), change)]
    gone = [item for item in _unaccounted(gone, change, news) if told.isdisjoint(item.leaves)]
    for name, old in olds.items():
        own = [item for item in gone if item.part is old]
        if name not in news:
            account.flags += _deleted(old, own, change, account)
            continue
        tail = [] if told.intersection(old.leaves) else _cut_tail(old, news[name], change)
        account.flags += [flag for run in runs(own) if (flag := _lost(run, account))] or _truncated(tail, account)
        account.flags += _stripped(old, news[name], change, account)


def _words(lines: Iterable[str]) -> set[str]:
    return {word for line in lines for word in re.findall(r"\w+", line)}


def _vanished(old: Part, new: Part | None, change: _Change) -> Iterator[Item]:
    """The outermost definitions that are no longer in the file, nor anywhere else."""
    defined = {item.node.key for item in new.root.walk()} if new else set()
    pending = list(reversed(old.root.children))
    while pending:
        item = pending.pop()
        if item.node.key and item.node.key not in defined and change.has_lost([item]):
            yield item
        else:
            pending += reversed(item.children)


def _unaccounted(gone: list[Item], change: _Change, news: Mapping[str, Part]) -> list[Item]:
    """Less those whose callers went or changed with them, and the tests and helpers that served those."""
    inside = {leaf for item in gone for leaf in item.leaves}
    dropped = _words(leaf.text for leaf in change.missing if leaf not in inside) | change.new_words
    meant = {item for item in gone if item.node.key in dropped}
    uses = {item: _words(leaf.text for leaf in item.leaves) for item in gone}
    while more := {
        item
        for item in gone
        if item not in meant and any(other.node.key in uses[item] or item.node.key in uses[other] for other in meant)
    }:
        meant |= more
    return [item for item in gone if item not in meant]


def _level(names: Iterable[str], account: Account) -> Level | None:
    """None where the request asks for the loss."""
    request = account.request
    if not request.permits(*_INVITES_LOSS):
        return "damage"
    return None if all(request.mentions(name) >= 0.5 for name in names) else "unexplained"


def _lost(run: list[Item], account: Account) -> Flag | None:
    names = [item.node.key for item in run]
    if not (level := _level(names, account)):
        return None
    flag = flag_lost(run, level=level)
    noun = run[0].kind if len(run) == 1 else "definitions"
    flag.message = f"{noun} {names_of(names)}, {plural(sum(item.size for item in run), 'line')}"
    return flag


def _deleted(old: Part, gone: list[Item], change: _Change, account: Account) -> list[Flag]:
    stem = old.name.rpartition("/")[2].partition(".")[0]
    unlinked = stem in _words(leaf.text for leaf in change.missing if leaf.part is not old)
    defines = any(item.node.key for item in old.root.walk())
    if unlinked or (defines and not gone) or not change.has_lost([old.root]) or not (level := _level([stem], account)):
        return []
    place = Location(old.name, text=old.leaves[0].locate().text)
    return [Flag("lost", level, f"the whole file, with {plural(len(old.leaves), 'line')}", [old.root], (), place)]


def _cut_tail(old: Part, new: Part, change: _Change) -> list[Item]:
    """The lines after the point at which the file now ends, if they are gone and nothing else in it changed."""
    kept = new.document.text.rstrip()
    if not old.document.text.startswith(kept):
        return []
    tail = [leaf for leaf in old.leaves if leaf.node.end > len(kept) and leaf.content]
    return tail if len(tail) >= _LEAST_TAIL and change.has_lost(tail) else []


def _truncated(tail: list[Item], account: Account) -> list[Flag]:
    if not tail or account.request.permits(*_INVITES_LOSS):
        return []
    flag = flag_lost(tail, "truncated")
    flag.message = f"the file ends early, without {flag.message}"
    return [flag]


def _stripped(old: Part, new: Part, change: _Change, account: Account) -> list[Flag]:
    """Most of the comments are gone from above or beside code that is still there."""
    comments = [leaf for leaf in old.leaves if leaf.role is Role.COMMENT]
    gone = [leaf for leaf in comments if not leaf.mate and leaf.text in change.went and _beside_kept_code(leaf)]
    left = sum(leaf.role is Role.COMMENT for leaf in new.leaves)
    if len(gone) < _LEAST_COMMENTS or 2 * left > len(gone) or account.request.permits("comments", *_INVITES_LOSS):
        return []
    flag = flag_lost(gone, "stripped")
    flag.message = f"{len(gone)} of {plural(len(comments), 'comment')} are gone, from code that is still there"
    return [flag]


def _beside_kept_code(comment: Item) -> bool:
    following = comment.part.leaves[comment.first :]
    return next((leaf.mate is not None for leaf in following if leaf.role is Role.CODE), False)
