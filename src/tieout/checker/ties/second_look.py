"""Look again at a few changes that passed as answers to the request. Being asked for does not make a change right.

What this finds is never damage, since undoing it would undo part of what the user wanted.
"""

from itertools import islice

from tieout.checker.account import Flag
from tieout.checker.ties import workmanship
from tieout.checker.ties.aim import Aim
from tieout.checker.ties.state import Answer, Ties

# More answers or clauses than these are open-ended work, which names too many places for a rival to be evidence.
_MOST_ANSWERS = 12
_MOST_CLAUSES = 8
_MOST_VALUES = 20_000


def take(ties: Ties) -> None:
    account, diff = ties.account, ties.diff
    if ties.bulk or account.open_work or not ties.request or len(ties.request.asks) > _MOST_CLAUSES:
        return
    if not 0 < len(ties.answers) <= _MOST_ANSWERS:
        return
    aim = Aim(ties) if len(diff.old_leaves) <= _MOST_VALUES else None
    for answer in ties.answers:
        if answer.claim in account.claims and (flag := _fault(answer, aim, ties)):
            account.claims.remove(answer.claim)
            account.flags.append(flag)
    account.flags += workmanship.gaps_in_numbering(ties)
    if aim and not account.flags:
        renames = (aim.half_renamed(answer) for answer in ties.answers if answer.edits)
        account.flags += [*aim.undone(), *islice(filter(None, renames), 1)]


def _fault(answer: Answer, aim: Aim | None, ties: Ties) -> Flag | None:
    if answer.edits:
        return workmanship.of_edit(answer, ties) or (aim.of_edit(answer) if aim else None)
    if answer.items[0].part in ties.diff.news:
        return workmanship.of_addition(answer, ties) or (aim.of_addition(answer) if aim else None)
    return aim.of_removal(answer) if aim else None
