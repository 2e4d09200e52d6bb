"""The guards for source code: bytes, syntax, placeholders, chat and unasked loss. Any other change is programming."""

from __future__ import annotations

from tieout.checker import reading, validity
from tieout.checker.account import Account
from tieout.checker.align import align
from tieout.checker.diff import Diff
from tieout.checker.examination import Workings
from tieout.checker.items import Part
from tieout.checker.request import Request
from tieout.checker.rules import leaks
from tieout.document import Document
from tieout.triage import losses
from tieout.triage.sorting import Sides


def guard(sides: Sides, request: Request) -> Workings:
    account = Account(request)
    olds: dict[str, Document] = {}
    news: dict[str, Document] = {}
    # One at a time: together, a deleted file and a new one could be read as one file under two names.
    for name in sorted(sides.before.keys() | sides.after.keys()):
        old, new = reading.read_changed(*({name: side[name]} if name in side else {} for side in sides), account)
        validity.hold(list(old.values()), list(new.values()), {}, account)
        olds, news = olds | old, news | new
    old_parts, new_parts = ({name: Part(doc, doc.root) for name, doc in side.items()} for side in (olds, news))
    for name in sorted(olds.keys() & news.keys()):
        _find_leaks(old_parts[name], new_parts[name], account)
    losses.find(old_parts, new_parts, account)
    return Workings(account, list(old_parts.values()), list(new_parts.values()), (list(olds), list(news)))


def _find_leaks(old: Part, new: Part, account: Account) -> None:
    align([(old, new)], [old], [new])
    diff = Diff([old], [new])
    leaks.lookalikes(diff, account)
    leaks.chat(diff, account)
    leaks.elisions(diff, account)
