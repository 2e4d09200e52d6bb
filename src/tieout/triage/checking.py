"""One report for the documents and the code."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.checker import conclude, limits
from tieout.checker.account import Account
from tieout.checker.examination import Examination, Workings, finish, investigate
from tieout.checker.request import Request
from tieout.contract import Contract
from tieout.report import Unverified
from tieout.triage import code, companions
from tieout.triage.scope import Scope
from tieout.triage.sorting import Files, sort


def examine(before: Files, after: Files, contract: Contract, scope: Scope, *, details: bool = False) -> Examination:
    """As `checker.examine`, for a change to a project."""
    files = sort(before, after, contract, scope)
    request = Request(contract.asked, limits.granted(contract), contract.implied)
    programs, turnover = code.guard(files.code, request)
    parts = [investigate(*files.documents, contract), investigate({}, files.fresh, contract)]
    documents = _joined([part for part in parts if any(part.names)], request)
    companions.reject_cuts(documents.account)
    if following := companions.of(documents, with_code=any(programs.names)):
        companions.soften(documents, following, turnover)
    if any(programs.names):
        programs.account.unverified.append(Unverified("the changes to source code, which gets only the guards"))
    whole = _joined([documents, programs], documents.account.request)
    found = finish(whole, contract, details)
    if not following and not any(programs.names):
        return found
    flags = [flag for flag in found.flags if flag.level == "damage" or not companions.only_adds(flag, following)]
    return found._replace(flags=flags, report=conclude.report(found.account, flags, found.olds, whole.names, details))


def _joined(parts: Sequence[Workings], request: Request) -> Workings:
    # The first may have taken a brief into its request.
    joined = Workings(Account(parts[0].account.request if parts else request), [], [], ([], []))
    for part in parts:
        joined.account.absorb(part.account)
        joined.olds.extend(part.olds)
        joined.news.extend(part.news)
        for names, more in zip(joined.names, part.names, strict=True):
            names[:] = sorted([*names, *more])
    return joined
