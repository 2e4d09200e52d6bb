"""Two sets of files in, a report out. No model and no I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tieout import formats
from tieout.checker import comparison, conclude, guards, limits
from tieout.checker.account import Account, Claim, Flag
from tieout.checker.items import Part, parts_of
from tieout.checker.limits import KINDS
from tieout.checker.request import Request
from tieout.contract import Contract
from tieout.document import Document
from tieout.report import Location, Report, Unverified

__all__ = ["KINDS", "compare"]

_MOST_BRIEF = 6000  # characters


def compare(
    before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, *, details: bool = False
) -> Report:
    """Account for every change. Files that are the same on both sides serve only as sources for new content."""
    names = [
        [name for name in sorted(mine) if mine[name] != theirs.get(name)]
        for mine, theirs in ((before, after), (after, before))
    ]
    if not names[0] and not names[1]:
        return Report()
    request = Request(contract.asked, limits.granted(contract))
    account = Account(request)
    olds = {name: formats.read(name, before[name]) for name in names[0]}
    lone = next(iter(olds.values())) if len(names[0]) == len(names[1]) == 1 else None
    news = {}
    for name in names[1]:
        old = olds.get(name) or (lone if lone and _suffix(name) in (_suffix(lone.name), "") else None)
        old_read, news[name] = _read_pair(
            old, before[old.name] if old else b"", name, after[name], list(olds.values()), account
        )
        if old_read:
            olds[old_read.name] = old_read
    _binaries(olds, news, account)
    grew = (
        any(request.names(_stem(name)) for name in before if name not in olds)
        or len(news.keys() - olds.keys()) > 0
        or request.permits("add", "restructure")
    )
    unchanged = [formats.read(name, data) for name, data in sorted(before.items()) if grew and after.get(name) == data]
    if news.keys() <= olds.keys():
        # "Apply the changes in amendment.md" makes that file part of the request.
        briefs = [
            doc.text
            for doc in unchanged
            if doc.family in ("prose", "office") and len(doc.text) < _MOST_BRIEF and request.names(_stem(doc.name))
        ]
        request = account.request = (
            Request("\n".join([contract.asked, *briefs]), request.granted) if briefs else request
        )
    rejected = _tracked(olds, news, before, after, account)
    old_parts = _parts([*(olds | rejected).values()])
    if rejected and not request:
        news |= rejected
    found = comparison.account_for(old_parts, _parts([*news.values()]), _parts(unchanged), request)
    broken = [new.name for new in news.values() if new.unreadable and not any(old.unreadable for old in olds.values())]
    if broken and (found.trouble() > 1 or found.claims[3:] or not set(broken) <= olds.keys()):
        # Compared as plain text, a bulk edit is all noise, and the one sure finding would drown in it.
        account.unverified.append(Unverified(f"the records, as {broken[0]} can no longer be read in its format"))
    else:
        account.absorb(found)
    limits.apply(contract, account)
    conclude.reject_unasked(account)
    return conclude.report(account, old_parts, (names[0], names[1]), details)


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]


def _suffix(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[2].rpartition(".")[2].lower()


def _is_piece(new: Document, old: Document) -> bool:
    if _suffix(new.name) == _suffix(old.name):
        return new.format == "text"
    lines = {line.strip() for line in new.text.splitlines()[:2000]} - {""}
    return (
        new.family in ("code", "prose")
        and old.family != "prose"
        and len(lines & {line.strip() for line in old.text.splitlines()}) > 0.7 * len(lines)
    )


def _parts(documents: Sequence[Document]) -> list[Part]:
    return [part for document in documents if document.family != "binary" for part in parts_of(document)]


def _read_pair(
    old: Document | None, old_data: bytes, name: str, data: bytes, olds: Sequence[Document], account: Account
) -> tuple[Document | None, Document]:
    """Read a new file the way its old self was read, and check its bytes and validity."""
    same_way = (old.expected or old.format) if old and old.family != "binary" else None
    new = formats.read(name, data, format=same_way)
    if not old and new.encoding and not new.unreadable:
        # A piece of a file may be too short, or too oddly named, to recognise on its own.
        kin = next(
            (other for other in olds if other.encoding and other.format != new.format and _is_piece(new, other)), None
        )
        piece = formats.read(name, data, format=kin.format) if kin else new
        new = new if piece.unreadable else piece
    guards.compare_bytes(old, new, olds, account)
    if (text := guards.unmangled(new, olds, account)) is not None:
        data = text.encode()
        new = replace(formats.read(name, data, format=new.expected or new.format), encoding=new.encoding)
    account.side_effects += guards.new_problems(new, olds, account)
    if old and old.encoding and new.encoding and old.format != new.format:
        return formats.read(old.name, old_data, format="text"), replace(
            formats.read(name, data, format="text"), unreadable=new.unreadable
        )
    return old, new


def _binaries(olds: dict[str, Document], news: dict[str, Document], account: Account) -> None:
    """Files that can only be compared by hash. Each is taken out of the comparison with its counterpart."""
    hashes = [
        {name: document.root.children[0].text for name, document in side.items() if document.family == "binary"}
        for side in (olds, news)
    ]
    for name in dict.fromkeys([*hashes[0], *hashes[1]]):
        old, new = olds.pop(name, None), news.pop(name, None)
        renamed = (
            hashes[0].get(name) in hashes[1].values() if not new else not old and hashes[1][name] in hashes[0].values()
        )
        places = Location(name) if old else None, Location(name) if new else None
        if new and new.unreadable:
            continue
        kind, verb = ("changed", "changed") if old and new else ("lost", "deleted") if old else ("invented", "added")
        if renamed or account.request.names(_stem(name)):
            doubt = f"the content of {name}, which is compared only by hash" if new and not renamed else ""
            account.claims.append(Claim("moved" if renamed else verb, name, [], tied=True, doubt=doubt))
        else:
            message = f"binary file {verb}; it is compared only by hash"
            account.flags.append(Flag(kind, "unexplained" if new else "damage", message, (), (), *places))


def _tracked(
    olds: dict[str, Document],
    news: dict[str, Document],
    before: Mapping[str, bytes],
    after: Mapping[str, bytes],
    account: Account,
) -> dict[str, Document]:
    """Where an edit was tracked, hold everything outside the new tracked changes to be unchanged.

    Returns each such old file as the new one reads with those changes rejected.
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
        found[old.name] = replace(rejected, name=old.name)
    return found
