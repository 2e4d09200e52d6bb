"""The steps of a check, in two halves: find the patterns and faults, then judge them by the contract."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from tieout import progress
from tieout.checker import binaries, budget, comparison, conclude, limits, reading, tracked, validity
from tieout.checker.account import Account, Flag
from tieout.checker.items import Part, readable_parts
from tieout.checker.reading import stem_of
from tieout.checker.request import Request, related
from tieout.checker.terms import terms
from tieout.contract import Contract
from tieout.document import Document
from tieout.report import Report, Unverified

_MOST_BRIEF = 6000  # characters


class Workings(NamedTuple):
    account: Account
    olds: list[Part]
    news: list[Part]
    names: tuple[list[str], list[str]]  # the files that took part, before and after


class Examination(NamedTuple):
    """A report with the workings behind it, which a repair needs."""

    report: Report
    account: Account
    flags: list[Flag]  # one for each finding, in the same order
    olds: list[Part]
    news: list[Part]


def investigate(before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract) -> Workings:
    account = Account(Request(contract.asked, limits.granted(contract), contract.implied))
    with progress.stage("reading"):
        olds, news = reading.read_changed(before, after, account)
        names = list(olds), list(news)
        if not olds and not news:
            if account.request.asks_for_change:
                account.unverified.append(Unverified("that the request was carried out: nothing changed"))
            return Workings(account, [], [], names)
        same = {name: data for name, data in sorted(before.items()) if after.get(name) == data}
        validity.hold(list(olds.values()), list(news.values()), same, account)
        binaries.take_out(olds, news, account)
        unchanged = _sources(same, olds, news, account.request)
        if news.keys() <= olds.keys():
            account.request = _with_briefs(account.request, unchanged)
        olds, news, unchanged = reading.settled(olds, news, unchanged, contract, account)
        rejected = tracked.hold_the_rest(olds, news, after, account)
        if rejected and not account.request:
            news |= {name: replace(old, name=name) for name, old in rejected.items()}
        olds |= {old.name: old for old in rejected.values()}
        old_parts, new_parts = readable_parts(olds.values()), readable_parts(news.values())
    with progress.stage("accounting for the changes"), budget.watch() as cut_short:
        found = comparison.account_for(old_parts, new_parts, readable_parts(unchanged), account.request)
    found.unverified += cut_short
    broken = [new.name for new in news.values() if new.unreadable and not any(old.unreadable for old in olds.values())]
    if broken and (found.trouble() > 1 or found.claims[3:] or not set(broken) <= olds.keys()):
        # Compared as plain text, a bulk edit is all noise, and the one sure finding would drown in it.
        account.unverified.append(Unverified(f"the records, as {broken[0]} can no longer be read in its format"))
    else:
        account.absorb(found)
    return Workings(account, old_parts, new_parts, names)


def finish(work: Workings, contract: Contract, details: bool) -> Examination:
    account = work.account
    if not any(work.names):
        return Examination(Report(unverified=tuple(account.unverified)), account, [], [], [])
    with progress.stage("writing the report"):
        limits.apply(contract, account)
        conclude.reject_unasked(account)
        flags = conclude.faults(account)
        report = conclude.report(account, flags, work.olds, work.names, details)
    return Examination(report, account, flags, work.olds, work.news)


def _sources(
    same: Mapping[str, bytes], olds: Mapping[str, Document], news: Mapping[str, Document], request: Request
) -> list[Document]:
    """The unchanged files, read, if the edit may have drawn on them."""
    grew = news.keys() - olds.keys() or request.permits("add", "restructure")
    if grew or any(request.names(stem_of(name)) for name in same):
        return [reading.read_unchanged(name, data) for name, data in same.items()]
    return []


def _with_briefs(request: Request, unchanged: Iterable[Document]) -> Request:
    """A request such as "Apply the changes in amendment.md" takes that file in."""

    def is_named(document: Document) -> bool:
        """By most words of its name. One in two is chance: "the main hall" does not name hall-hire.md."""
        words = [term for term in terms(stem_of(document.name)) if not term[0].isdigit()]
        return 2 * sum(related(word, request.whole.terms) for word in words) > len(words)

    briefs = [
        doc.text
        for doc in unchanged
        if doc.family in ("prose", "office") and len(doc.text) < _MOST_BRIEF and is_named(doc)
    ]
    return Request("\n".join([request.text, *briefs]), request.granted, request.implied) if briefs else request
