"""What is invalid after an edit and was not before."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tieout.checker.account import Account, Flag
from tieout.checker.items import place_in
from tieout.checker.tokens import clip
from tieout.document import Document, Problem
from tieout.report import Location, Unverified


def hold(olds: Sequence[Document], news: Sequence[Document], unchanged: Mapping[str, bytes], account: Account) -> None:
    """Say what the edit broke. `unchanged` are the other files on both sides, which references may point into."""
    for new in news:
        account.side_effects += _new_problems(new, olds, account)


def _new_problems(new: Document, olds: Sequence[Document], account: Account) -> list[Flag]:
    """What is invalid now and was not before."""
    if new.unreadable:
        if any(old.unreadable and old.expected == new.expected for old in olds):
            message = f"{new.name} was not valid {new.expected} before the edit either, and was compared as plain text"
            account.unverified.append(Unverified(message, _place(new, new.unreadable)))
            return []
        message = f"no longer valid {new.expected}: {clip(new.unreadable.message, 160)}"
        return [Flag("broken", "damage", message, after=_place(new, new.unreadable))]
    relatives = [old for old in olds if old.format == new.format]
    known = Counter(problem.message for old in relatives for problem in old.problems)
    fresh = [problem for problem in new.problems if not known[problem.message]]
    # An edit may respell an old problem, by renaming what it names or changing its figures.
    surplus = len(new.problems) - sum(known.values())
    if not fresh or surplus <= 0:
        return []
    more = f" (and {len(fresh) - 1} more)" if len(fresh) > 1 else ""
    return [Flag("broken", "damage", clip(fresh[0].message, 200) + more, after=_place(new, fresh[0]))]


def _place(document: Document, problem: Problem) -> Location:
    return place_in(document, min(problem.offset, max(0, len(document.text) - 1)))
