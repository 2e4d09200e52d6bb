"""Files that can only be compared by hash."""

from tieout.checker.account import Account, Claim, Flag
from tieout.checker.reading import stem_of
from tieout.document import Document
from tieout.report import Location


def take_out(olds: dict[str, Document], news: dict[str, Document], account: Account) -> None:
    """Account for each binary file, and take it out of the comparison with its counterpart."""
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
        if renamed or account.request.names(stem_of(name)):
            doubt = f"the content of {name}, which is compared only by hash" if new and not renamed else ""
            account.claims.append(Claim("moved" if renamed else verb, name, [], tied=True, doubt=doubt))
        else:
            message = f"binary file {verb}; it is compared only by hash"
            account.flags.append(Flag(kind, "unexplained" if new else "damage", message, (), (), *places))
