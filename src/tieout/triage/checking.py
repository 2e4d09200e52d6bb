"""One report for the documents and the code."""

from __future__ import annotations

from tieout.checker import limits
from tieout.checker.examination import Examination, Workings, finish, investigate
from tieout.checker.request import Request
from tieout.contract import Contract
from tieout.triage import code
from tieout.triage.scope import Scope
from tieout.triage.sorting import Files, sort


def examine(before: Files, after: Files, contract: Contract, scope: Scope, *, details: bool = False) -> Examination:
    """As `checker.examine`, for a change to a project."""
    files = sort(before, after, contract, scope)
    documents = investigate(*files.documents, contract)
    programs = code.guard(files.code, Request(contract.asked, limits.granted(contract), contract.implied))
    return finish(_joined(documents, programs), contract, details)


def _joined(documents: Workings, programs: Workings) -> Workings:
    account = documents.account
    if not any(documents.names) and any(programs.names):
        account.unverified.clear()  # it says that nothing changed
    account.absorb(programs.account)
    olds, news = (sorted([*some, *others]) for some, others in zip(documents.names, programs.names, strict=True))
    return Workings(account, documents.olds + programs.olds, documents.news + programs.news, (olds, news))
