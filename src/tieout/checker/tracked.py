"""Word's tracked changes: the new ones are the edit, and nothing else may differ."""

from collections.abc import Mapping
from dataclasses import replace

from tieout import formats
from tieout.checker import comparison, limits
from tieout.checker.account import Account, Claim
from tieout.checker.items import parts_of
from tieout.checker.request import Request
from tieout.document import Document


def hold_the_rest(
    olds: dict[str, Document], news: dict[str, Document], after: Mapping[str, bytes], account: Account
) -> dict[str, Document]:
    """Where an edit was tracked, hold everything outside the new tracked changes to be unchanged.

    Returns, by the name of each such new file, its old self: how it reads with those changes rejected.
    """
    found = {}
    for name, new in news.items():
        old = olds.get(name) or (next(iter(olds.values())) if len(olds) == len(news) == 1 else None)
        fresh = new.revisions - old.revisions if old and old.format == new.format else frozenset()
        # Editing inside someone's tracked change gives it a new identity, and makes it no new change.
        reworked = {identity.rsplit("|", 2)[0] for identity in old.revisions - new.revisions} if old else set()
        fresh = frozenset(identity for identity in fresh if identity.rsplit("|", 2)[0] not in reworked)
        if not old or not fresh:
            continue
        rejected = formats.read(name, after[name], reject=fresh)
        # A deleted note, and the changes in it, come to light only once the deletion of its reference is rejected.
        while hidden := _unseen(rejected.revisions - old.revisions - fresh, fresh):
            fresh |= hidden
            rejected = formats.read(name, after[name], reject=fresh)
        untracked = comparison.account_for(parts_of(old), parts_of(rejected), [], Request())
        for claim in untracked.claims:
            untracked.flags += claim.flags
            if not claim.incidental or claim.kind == "respaced":
                untracked.flags.append(limits.rejection(claim, claim.instances, "", "damage"))
        for flag in untracked.flags:
            flag.level, flag.message = "damage", f"{flag.message}, outside the tracked changes"
        account.flags += untracked.flags
        account.claims.append(
            Claim(
                "tracked", "new tracked changes", [(None, None)] * len(fresh), tied=not account.request, incidental=True
            )
        )
        found[name] = replace(rejected, name=old.name)
    return found


def _unseen(revisions: frozenset[str], fresh: frozenset[str]) -> frozenset[str]:
    """Those of `revisions` that someone made on a day on which they made one of the `fresh`."""
    sittings = {tuple(identity.split("|")[1:3]) for identity in fresh}
    return frozenset(identity for identity in revisions if tuple(identity.split("|")[1:3]) in sittings)
