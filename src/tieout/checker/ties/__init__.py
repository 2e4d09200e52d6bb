"""Tie the changes that no pattern covers to the request. What it does not ask for is a finding.

Places compete for each clause, and a clause that has had its answer explains nothing more. So a value in the request
explains the place that the clause points at, and not a second place that happened to hold the same old value.
"""

from tieout.checker import budget
from tieout.checker.account import Account
from tieout.checker.diff import Diff
from tieout.checker.rules import leaks
from tieout.checker.ties import (
    company,
    consequences,
    copies,
    leftovers,
    openwork,
    places,
    records,
    second_look,
    values,
)
from tieout.checker.ties.state import Ties

_MOST_OPEN = 3000  # a request does not spell out more changes than this


def explain(diff: Diff, account: Account) -> None:
    asked = account.request.asks_for_change or account.request.granted
    count = len(diff.edits) + len(diff.lost) + len(diff.added)
    if asked and count and budget.allows(count, _MOST_OPEN, "changes", "which findings were asked for", hides=False):
        ties = Ties(diff, account)
        values.stated(ties)
        consequences.find(diff, account, ties.outbid)
        records.removals(ties)
        copies.find(ties)
        records.additions(ties)
        if account.open_work:
            openwork.find(diff, account)
            ties.review()
        places.pointed_at(ties)
        company.find(ties)
        consequences.find(diff, account, ties.outbid)
        places.by_elimination(ties)
        company.at_the_end(ties)
        consequences.patterns(diff, account)
        second_look.take(ties)
    else:
        consequences.find(diff, account)
    second_look.at_the_whole(diff, account)
    records.links(diff, account)
    leaks.truncation(diff, account)
    leftovers.flag(diff, account)
