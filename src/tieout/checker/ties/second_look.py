"""Look again at a few changes that passed as answers to the request. Being asked for does not make a change right.

What this finds is never damage, since undoing it would undo part of what the user wanted.
"""

from itertools import chain, islice

from tieout.checker.account import Account, Flag, flag_added, flag_edit
from tieout.checker.diff import Diff
from tieout.checker.ties import (
    amounts,
    assigning,
    collateral,
    excess,
    halfway,
    literals,
    pasting,
    row_sums,
    seams,
    substitution,
    undone,
    workmanship,
)
from tieout.checker.ties.aim import Aim
from tieout.checker.ties.state import Answer, Ties

# More answers or clauses than these are open-ended work, which names too many places for a rival to be evidence.
_MOST_ANSWERS = 12
_MOST_CLAUSES = 8
_MOST_VALUES = 20_000
_FEW = 3


def _is_plain(account: Account) -> bool:
    request = account.request
    clauses = sum(clause.orders or bool(clause.quantities) or not request.chatty for clause in request.asks)
    return bool(request) and not account.open_work and clauses <= _MOST_CLAUSES


def at_the_whole(diff: Diff, account: Account) -> None:
    """Once everything is explained, whether by patterns or one change at a time."""
    if not account.request or account.trouble() or diff.edits or diff.lost or diff.added:
        return
    if sum(len(part.leaves) for part in diff.olds) > _MOST_VALUES:
        return
    account.flags += islice(
        chain(pasting.find(diff, account.request), workmanship.stray_rows(diff, account.request), row_sums.find(diff)),
        1,
    )
    if not _is_plain(account) or account.flags:
        return
    for claim in (claim for claim in account.claims if claim.kind == "filtered" and len(claim.instances) <= _FEW):
        # So few rows fit some condition by chance, and it may be only part of the one that was asked for.
        answer = Answer(account.request.whole, claim, items=[old for old, _ in claim.instances if old])
        claim.flags += filter(None, [excess.of_removal(answer, Ties(diff, account))])
    request = account.request
    found = chain(literals.misspelt(diff, request), undone.find(diff, request), assigning.find(diff, request))
    account.flags += islice(chain(found, substitution.find(Ties(diff, account)) if diff.all_edits else ()), 1)


def take(ties: Ties) -> None:
    account = ties.account
    if ties.bulk or not _is_plain(account) or not 0 < len(ties.answers) <= _MOST_ANSWERS:
        return
    aim = Aim(ties) if len(ties.diff.old_leaves) <= _MOST_VALUES else None
    for answer in ties.answers:
        if answer.claim in account.claims and (flag := _fault(answer, aim, ties)):
            account.claims.remove(answer.claim)
            account.flags.append(flag)
    account.flags += workmanship.gaps_in_numbering(ties)
    if aim and not account.flags:
        renames = (aim.half_renamed(answer) for answer in ties.answers if answer.edits)
        account.flags += [*aim.undone(), *islice(filter(None, renames), 1)]
    if aim and not (account.flags or ties.diff.edits or ties.diff.lost or ties.diff.added):
        account.flags += islice(chain(halfway.find(ties, aim.met), excess.survivors(ties)), 1)


def _fault(answer: Answer, aim: Aim | None, ties: Ties) -> Flag | None:
    if answer.edits:
        return workmanship.of_edit(answer, ties) or _in_edit(answer, ties) or (aim.of_edit(answer) if aim else None)
    if answer.items[0].part in ties.diff.news:
        found = workmanship.of_addition(answer, ties) or _in_addition(answer, ties)
        return found or (aim.of_addition(answer) if aim else None)
    return excess.of_removal(answer, ties) or (aim.of_removal(answer) if aim else None)


def _in_edit(answer: Answer, ties: Ties) -> Flag | None:
    edit = answer.edits[0]
    fault = amounts.of_edit(answer, ties) or excess.of_cut(edit, ties)
    fault = fault or collateral.fault(edit.old, edit.new, ties) or seams.fault(edit.old, edit.new, ties.request)
    if not fault:
        return None
    flag = flag_edit(edit, level="unexplained")
    flag.message += f", {fault}"
    return flag


def _in_addition(answer: Answer, ties: Ties) -> Flag | None:
    spliced = (seams.fault(None, leaf, ties.request) for item in answer.items for leaf in item.leaves[:50])
    fault = amounts.of_addition(answer, ties) or next(filter(None, spliced), "")
    return flag_added(answer.items, "changed", note=f", {fault}") if fault else None
