"""Figures that a contract gives twice, as in "thirty (30) days", and that now stand as figures alone."""

import re

from tieout.checker.account import Account, Claim, flag_edit, pairs_of
from tieout.checker.diff import Diff, Edit
from tieout.checker.terms import numbers_in, spelled_numbers
from tieout.checker.tokens import quantity, tokens


def find(diff: Diff, account: Account) -> None:
    closing = {(edit.old, edit.hunk[0]): edit for edit in diff.edits if edit.was == ")" and not edit.now}
    opening = [edit for edit in diff.edits if (edit.old, edit.hunk[1] + 1) in closing and _drops_the_words(edit)]
    if len(opening) < 2:
        return
    flags = [flag_edit(edit) for edit in opening if not _agrees(edit)]
    tied = bool(re.search(r"\(\d", account.request.text)) or account.request.names("figure number digit numeral")
    account.claims.append(Claim("respelled", "numbers in words and figures → figures", pairs_of(opening), flags, tied))
    diff.close([*opening, *(closing[edit.old, edit.hunk[1] + 1] for edit in opening)])


def _drops_the_words(edit: Edit) -> bool:
    found = spelled_numbers(edit.was) if not edit.now and edit.was.endswith("(") else []
    return len(found) == 1 and found[0][1] == edit.was[:-1].strip()


def _agrees(edit: Edit) -> bool:
    """Where the words and the figure differed, dropping the words settles a conflict."""
    figure = quantity(tokens(edit.old.text)[edit.hunk[1]])
    return figure is not None and figure.value in numbers_in(edit.was)
