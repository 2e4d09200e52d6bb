"""Flag whatever nothing has accounted for."""

from tieout.checker.account import Account, Claim, Flag, flag_added, flag_edit, flag_lost, flag_value, subject
from tieout.checker.diff import Diff, Edit, runs
from tieout.checker.prose.meaning import is_charged
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import tokens
from tieout.document import Role
from tieout.nouns import counted

_STRIPPED = {Role.COMMENT: "comments", Role.FORMULA: "formulas", Role.STYLE: "formatting"}


def flag(diff: Diff, account: Account) -> None:
    account.flags += map(_flag_edit, diff.edits)
    lost = runs(item for item in diff.lost if item.content)
    bare = [all(not item.children and item.role in _STRIPPED for item in run) for run in lost]
    extras = (item for run, alone in zip(lost, bare, strict=True) if alone for item in run)
    for (_, role), items in grouped(extras, lambda item: (item.part.document.name, item.role)).items():
        if (
            account.request.permits(_STRIPPED[role])
            and account.request.permits("remove", *["change"] * (role is Role.FORMULA))
            and len(items) > 1
        ):
            account.claims.append(
                Claim("stripped", _STRIPPED[role], [(item, None) for item in items], tied=True, lossy=True)
            )
        else:
            account.flags.append(flag_lost(items, "stripped"))
    account.flags += [flag_lost(run) for run, alone in zip(lost, bare, strict=True) if not alone]
    # The value that stands where a formula was is that same fault.
    flattened = {(item.parent.mate, item.name) for item in diff.lost if item.role is Role.FORMULA and item.parent}
    account.flags += map(
        flag_added, runs(item for item in diff.added if item.content and (item.parent, item.name) not in flattened)
    )
    _same_text(diff, account)


def _flag_edit(edit: Edit) -> Flag:
    if edit.old.role in (Role.PROSE, Role.COMMENT) and is_charged(edit.was, edit.now):
        return flag_edit(edit, "meaning", "unexplained")
    if edit.now or not terms(edit.was):
        return flag_edit(edit, "changed", "unexplained")
    cut = edit.hunk[1] >= len(tokens(edit.old.text)) - 1 and len(edit.gone) > 8
    return flag_edit(edit, "truncated" if cut else "lost")


def _same_text(diff: Diff, account: Account) -> None:
    """Values that differ only in white space, or in type."""
    pairs = [(leaf, leaf.mate) for leaf in diff.respaced if leaf.mate]
    spaced = [(old, new) for old, new in pairs if old.text != new.text]
    retyped = [
        (old, new)
        for old, new in pairs
        if old.text == new.text and old.part.document.format == new.part.document.format
    ]
    if spaced:
        account.claims.append(
            Claim("respaced", f"white space in {counted(len(spaced), 'value')}", spaced, incidental=True)
        )
    if len(retyped) > 2:
        account.claims.append(Claim("retyped", "values changed between text and number", retyped))
        return
    for old, new in retyped:
        found = flag_value("changed", f"{subject(old)}{old.text} was a {old.kind} and is now a {new.kind}", old, new)
        found.level = "unexplained"
        account.flags.append(found)
