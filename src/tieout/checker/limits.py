"""The exact part of a contract: --allow, --keep and --exact."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from tieout.checker.account import Account, Claim, Flag, Instance, listing, subject
from tieout.checker.items import Item
from tieout.checker.tokens import clip, simplified
from tieout.contract import Contract
from tieout.document import Role
from tieout.nouns import counted

KINDS: Mapping[str, str] = {
    "add": "new records, fields and files",
    "remove": "loss of records, fields and files",
    "reorder": "records in another order, or in another file",
    "rewrite": "new wording, with figures, names, links, negations and obligations kept",
    "restructure": "another format, layout or code structure",
    "numbers": "changes to numbers, dates and times",
    "comments": "changes to comments",
    "formatting": "changes to emphasis, number formats, validations and white space",
    "formulas": "changes to formulas",
    "bytes": "another encoding, byte-order mark, line end or look-alike character",
}

_COVERS = {
    "add": ("invented", "added", "inserted", "copied"),
    "remove": ("lost", "removed", "filtered", "dropped", "stripped"),
    "reorder": ("reordered", "sorted", "moved", "misfiled", "split", "merged", "regrouped", "framed"),
    "rewrite": ("reworded", "translated"),
    "restructure": ("converted", "restructured", "regrouped", "summarised", "exchanged", "split", "merged", "framed"),
    "numbers": ("scaled", "shifted", "rounded", "recomputed", "renumbered"),
    "formatting": ("respaced", "formatted", "unformatted"),
    "bytes": ("bytes", "encoded"),
}
_ROLES = {"comments": Role.COMMENT, "formatting": Role.STYLE, "formulas": Role.FORMULA}
_MOVES = ("reordered", "sorted", "split", "merged", "framed", "regrouped", "copied")


def granted(contract: Contract) -> frozenset[str]:
    """The allowed kinds of change, which the rules treat as asked for."""
    return frozenset(entry for entry in contract.allow if entry in KINDS)


def _names(entry: str, kind: str, items: Sequence[Item], files: Iterable[str] = ()) -> bool:
    if kind in _COVERS.get(entry, ()) or any(_file(entry, name) for name in files):
        return True
    return bool(items) and all(_names_item(entry, item) for item in items)


def _file(entry: str, name: str) -> bool:
    return fnmatchcase(name, entry) or fnmatchcase(name.rpartition("/")[2], entry)


def _names_item(entry: str, item: Item) -> bool:
    if item.role is _ROLES.get(entry) and not item.children:
        return True
    if entry == "numbers" and item.mate:
        return [c for c in item.text if not c.isdigit() and c not in ".,-"] == [
            c for c in item.mate.text if not c.isdigit() and c not in ".,-"
        ]
    wanted = simplified(entry).casefold()
    labels = [
        item.field,
        item.part.sheet,
        *(label for holder in item.ancestors() for label in (holder.name, holder.node.key)),
    ]
    if _file(entry, item.part.document.name) or wanted in (simplified(label).casefold() for label in labels):
        return True
    address = (item.node.address or item.record.node.address).casefold()
    if address and (address == wanted or address.startswith((f"{wanted}.", f"{wanted}(", f"{wanted},", f"{wanted} "))):
        return True
    return entry not in KINDS and wanted in simplified(item.record.words()).casefold()


def apply(contract: Contract, account: Account) -> None:
    """Clear the flags that are allowed, then flag the changes that are not."""
    for entry in contract.allow:
        cleared: list[Flag] = []
        for flags in (account.flags, account.side_effects, *(claim.flags for claim in account.claims)):
            # Allowing a field to change does not excuse a value that breaks the pattern which the rest follow.
            own = flags is account.flags or entry in KINDS
            found = [flag for flag in flags if own and _allows(entry, flag)]
            gone = set(found)
            flags[:] = [flag for flag in flags if flag not in gone]
            cleared += found
        if cleared:
            instances: list[Instance] = [(next(iter(f.olds), None), next(iter(f.news), None)) for f in cleared]
            account.claims.append(Claim("allowed", entry, instances, tied=True))
    for claim in list(account.claims):
        allowed = claim.kind == "allowed" or any(
            all(_names(entry, claim.kind, _items(pair)[:1]) for pair in claim.instances or [(None, None)])
            for entry in contract.allow
        )
        claim.tied = claim.tied or allowed
        for entry in contract.keep:
            broken = [pair for pair in claim.instances if _breaks(entry, claim.kind, pair)]
            if broken:
                account.flags.append(rejection(claim, broken, f", but --keep {entry} forbids that", "damage"))
        if contract.exact and not allowed:
            account.flags.append(rejection(claim, claim.instances, ", which --exact does not allow", "damage"))
            account.claims.remove(claim)
            account.flags += [flag for flag in claim.flags if flag.kind != "skipped"]
    for flag in account.flags:
        if contract.exact or any(_names(entry, flag.kind, [*flag.olds, *flag.news][:1]) for entry in contract.keep):
            flag.level = "damage"


def _allows(entry: str, flag: Flag) -> bool:
    files = [place.file for place in (flag.before, flag.after) if place]
    # A model's placeholder or chat is never what allowing a place to change meant.
    return flag.kind not in ("elided", "chat") and _names(entry, flag.kind, flag.olds or flag.news, files)


def _items(pair: Instance) -> list[Item]:
    return [item for item in pair if item]


def _breaks(entry: str, kind: str, pair: Instance) -> bool:
    if kind in _COVERS.get(entry, ()):
        return True
    old, new = pair
    if kind in _MOVES or kind == "converted":
        return old is not None and _file(entry, old.part.document.name) and kind != "copied"
    if old and new and entry not in KINDS:
        wanted = simplified(entry).casefold()
        counts = [simplified(item.words()).casefold().count(wanted) for item in (old, new)]
        if counts[0] and counts[0] <= counts[1] and old.role is Role.PROSE:
            return False  # the words to keep are still there, though others in the paragraph changed
    return any(_names_item(entry, leaf) for item in _items(pair)[:1] for leaf in (item, *_distinct(item.leaves)))


def _distinct(leaves: Sequence[Item]) -> Iterable[Item]:
    """One value for each field of each record, which an entry names all or none of."""
    return {(leaf.record, leaf.parent, leaf.field, leaf.role, leaf.node.address): leaf for leaf in leaves}.values()


def rejection(claim: Claim, instances: Sequence[Instance], why: str, level: str) -> Flag:
    """One flag for a whole pattern that should not be there."""
    olds, news = ([item for pair in instances if (item := pair[side])] for side in (0, 1))
    old, new = instances[0] if instances else (None, None)
    example = ""
    if old and new and not old.children and old.text != new.text and old.text not in claim.summary:
        example = f" (first: {subject(old)}{clip(old.text, 50)} → {clip(new.text, 50)})"
    elif old and not new:
        example = f" ({listing(olds)})"
    count = len(instances) + claim.unseen * (len(instances) == len(claim.instances))
    message = f"{claim.kind} {claim.summary}, in {counted(count, 'place')}{why}{example}"
    kind = (
        "lost"
        if not news and olds
        else "invented"
        if news and not olds
        else "reordered"
        if claim.kind in _MOVES
        else "changed"
    )
    before, after = (
        item.locate(0) if item and not item.children else item.locate() if item else None for item in (old, new)
    )
    moved = kind == "reordered"
    return Flag(
        kind,
        "damage" if level == "damage" else "unexplained",
        message,
        () if moved else olds,
        news[:1] if moved else news,
        before,
        after,
    )
