"""Different words that all gained, lost or changed the same beginning or ending, which the request spells out."""

import re
from itertools import takewhile

from tieout.checker.account import Account, Claim, pairs_of
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import FRAMING
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.sites import Site, reach, site_of, untouched
from tieout.checker.tokens import quantity

Affix = tuple[bool, str, str]  # whether it leads, what it was, what it is

_MOST_EDITS = 50_000


def find(diff: Diff, account: Account) -> None:
    request = account.request
    if not request or not diff.edits or len(diff.all_edits) > _MOST_EDITS:
        return
    still_open = set(diff.edits)
    for affix, edits in grouped(diff.all_edits, _affix).items():
        mine = [edit for edit in edits if edit in still_open]
        if affix and mine and len({edit.was for edit in edits}) > 2 and _is_stated(affix, request):
            account.claims.append(_claim(affix, mine, edits, diff, request))
            diff.close(mine)


def _affix(edit: Edit) -> Affix | None:
    if len(edit.gone) != 1 or len(edit.came) != 1 or edit.old.role in FRAMING or quantity(edit.was):
        return None
    old, new = (re.findall(r"[^\W_]+|.", text) for text in (edit.was, edit.now))
    if tail := _alike(old[::-1], new[::-1]):
        return True, "".join(old[:-tail]), "".join(new[:-tail])
    if head := _alike(old, new):
        return False, "".join(old[head:]), "".join(new[head:])
    return None


def _alike(old: list[str], new: list[str]) -> int:
    """How many pieces the two begin with in common."""
    return len(list(takewhile(bool, map(str.__eq__, old, new))))


def _is_stated(affix: Affix, request: Request) -> bool:
    return all(
        len(part) > 1 and re.search(rf"(?<![^\W_]){re.escape(part)}(?!\d)", request.text) for part in affix[1:] if part
    )


def _claim(affix: Affix, mine: list[Edit], edits: list[Edit], diff: Diff, request: Request) -> Claim:
    leads, was, now = affix

    def has_it(token: str) -> bool:
        return token.startswith(f"{was}{joint}") if leads else token.endswith(f"{joint}{was}")

    def expected(site: Site) -> str:
        return now + site.token.removeprefix(was) if leads else site.token.removesuffix(was) + now

    # The mark between the affix and the rest, so that 10.0.2 is not taken for the start of 10.0.25.1.
    rest = mine[0].was.removeprefix(was)[:1] if leads else mine[0].was.removesuffix(was)[-1:]
    joint = "" if rest.isalnum() else rest
    left = untouched(diff, has_it if was else {edit.was for edit in mine}.__contains__)
    flags = reach([site_of(edit) for edit in edits if not edit.in_name], left, request).flags(expected)
    summary = f"{was}… → {now}…" if leads else f"…{was} → …{now}"
    return Claim("renamed", summary, pairs_of(mine), flags, tied=True)
