"""The guards for source code: bytes, syntax, placeholders, chat and unasked loss. Any other change is programming."""

from __future__ import annotations

from tieout.checker import lexicon, reading, validity
from tieout.checker.account import Account, Flag
from tieout.checker.align import align
from tieout.checker.diff import Diff
from tieout.checker.examination import Workings
from tieout.checker.items import Part
from tieout.checker.request import Request
from tieout.checker.rules import leaks
from tieout.document import Document, Role
from tieout.triage import losses
from tieout.triage.sorting import Sides
from tieout.triage.turnover import Turnover, words_of


def guard(sides: Sides, request: Request) -> tuple[Workings, Turnover]:
    account = Account(request)
    olds: dict[str, Document] = {}
    news: dict[str, Document] = {}
    # One at a time: together, a deleted file and a new one could be read as one file under two names.
    for name in sorted(sides.before.keys() | sides.after.keys()):
        before, after = ({name: side[name]} if name in side else {} for side in sides)
        old, new = reading.read_changed(before, after, account)
        validity.hold(list(old.values()), list(new.values()), {}, account)
        olds, news = olds | old, news | new
    old_parts, new_parts = ({name: Part(doc, doc.root) for name, doc in side.items()} for side in (olds, news))
    for name in sorted(olds.keys() & news.keys()):
        _find_leaks(old_parts[name], new_parts[name], account)
    turnover = Turnover(list(old_parts.values()), list(new_parts.values()))
    account.flags = [flag for flag in account.flags if flag.kind != "elided" or _hides_code(flag, turnover)]
    losses.find(old_parts, new_parts, turnover, account)
    return Workings(account, list(old_parts.values()), list(new_parts.values()), (list(olds), list(news))), turnover


def _find_leaks(old: Part, new: Part, account: Account) -> None:
    align([(old, new)], [old], [new])
    diff = Diff([old], [new])
    leaks.lookalikes(diff, account)
    leaks.chat(diff, account)
    leaks.elisions(diff, account)


def _hides_code(elision: Flag, turnover: Turnover) -> bool:
    """An ordinary comment may well say "other" or "more" where lines were replaced. It comes with new code."""
    (mark,) = elision.news
    code = [leaf for item in elision.olds for leaf in item.leaves if leaf.role is Role.CODE]
    marked = "..." in mark.text or "…" in mark.text
    if marked and mark.role is Role.COMMENT and lexicon.phrases("leaks", "elision").find(mark.text):
        return not turnover.missing.isdisjoint(code)
    if marked or not turnover.has_lost(code):
        return turnover.has_lost(code)
    following = next((leaf for leaf in mark.part.leaves[mark.first :] if leaf.role is Role.CODE), None)
    heads_new_code = following is not None and following.text in turnover.came and not _is_stub(following.text)
    return mark.role is Role.COMMENT and len(code) > 1 and not heads_new_code


def _is_stub(line: str) -> bool:
    """As `pass` and `return None` are."""
    return len(words_of([line])) <= 2
