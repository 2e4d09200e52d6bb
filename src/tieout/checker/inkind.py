"""Account for an edit that kept the documents' form, so that records pair off one to one."""

from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import Account
from tieout.checker.diff import Diff
from tieout.checker.facts import Facts
from tieout.checker.rules import (
    affixes,
    arithmetic,
    doubling,
    dropping,
    fields,
    filing,
    filtering,
    formatting,
    leaks,
    numbering,
    ordering,
    replacing,
    respelling,
    rewording,
    splitting,
)
from tieout.checker.ties import consequences, explain, openwork


def account_for(diff: Diff, account: Account, tables: Sequence[Facts]) -> None:
    """Run the rules, the most specific first. `tables` are records in other files, which values may come from."""
    leaks.lookalikes(diff, account)
    leaks.markup(diff, account)
    leaks.chat(diff, account)
    leaks.elisions(diff, account)
    numbering.find(diff, account)
    filtering.shared_frames(diff, account)
    splitting.headings(diff, account)
    formatting.formulas(diff, account)
    formatting.truths(diff, account)
    formatting.styles(diff)
    fields.follow_headings(diff)
    fields.exchanged(diff, account)
    fields.added(diff, account, tables)
    fields.notes(diff, account, tables)
    dropping.find(diff, account)
    formatting.new_formulas(diff, account)
    leaks.framing(diff, account)
    consequences.totals(diff, account)
    doubling.find(diff, account)
    respelling.find(diff, account)
    arithmetic.find(diff, account)
    if account.request and lexicon.phrases("measures", "systems").find(account.request.text):
        from tieout.checker.rules import units  # late: few requests speak of units

        units.find(diff, account)
    filtering.duplicated(diff, account)
    rewording.find(diff, account)
    account.open_work = openwork.is_open(diff, account.request)
    fields.mapped_figures(diff, account)
    replacing.find(diff, account)
    affixes.find(diff, account)
    fields.mapped(diff, account, tables)
    fields.renamed(diff, account)
    filtering.find(diff, account)
    splitting.find(diff, account)
    ordering.find(diff, account)
    filing.find(account)
    if not any(part.document.family == "code" for part in diff.news):
        account.open_work = account.open_work and openwork.is_open(diff, account.request)
    explain(diff, account)
