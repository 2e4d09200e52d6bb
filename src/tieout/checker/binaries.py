"""Files that have no records to align: those compared only by hash, and empty ones."""

from dataclasses import replace

from tieout.checker.account import Account, Claim, Flag
from tieout.checker.reading import stem_of
from tieout.document import Document
from tieout.report import Location


def take_out(olds: dict[str, Document], news: dict[str, Document], account: Account) -> None:
    """Account for each binary file, and take it out of the comparison with its counterpart."""
    _empty_files(olds, news, account)
    for name in olds.keys() & news.keys():
        olds[name], news[name] = _opened(olds[name], news[name]), _opened(news[name], olds[name])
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
        if new and new.unreadable and not (old and old.unreadable):  # it is reported as broken
            continue
        kind, verb = ("changed", "changed") if old and new else ("lost", "deleted") if old else ("invented", "added")
        if renamed or account.request.names(stem_of(name)):
            doubt = f"the content of {name}, which is compared only by hash" if new and not renamed else ""
            account.claims.append(Claim("moved" if renamed else verb, name, [], tied=True, doubt=doubt))
        else:
            message = f"binary file {verb}; it is compared only by hash"
            account.flags.append(Flag(kind, "unexplained" if new else "damage", message, (), (), *places))


def _empty_files(olds: dict[str, Document], news: dict[str, Document], account: Account) -> None:
    """Account for each one that came or went, since a file such as `__init__.py` matters by being there."""
    if len(olds) == len(news) == 1:  # two files are compared whatever their names
        return
    deleted = [name for name in sorted(olds.keys() - news.keys()) if _is_empty(olds[name])]
    added = [name for name in sorted(news.keys() - olds.keys()) if _is_empty(news[name]) and not news[name].unreadable]
    moved = min(len(deleted), len(added))
    request = account.request
    account.claims += [Claim("moved", name, [], tied=True) for name in added[:moved]]
    for name in deleted[moved:]:
        if "remove" in request.granted or (request.permits("remove") and request.names(stem_of(name) or name)):
            account.claims.append(Claim("removed", name, [], tied=True))
        else:
            account.flags.append(Flag("lost", "damage", "empty file deleted", before=Location(name)))
    for name in added[moved:]:
        if request.permits("add", "restructure") or request.names(stem_of(name) or name):
            doubt = f"that {name} is meant to be empty"
            account.claims.append(Claim("added", f"new file {name}", [], tied=True, doubt=doubt))
        else:
            account.flags.append(Flag("invented", "unexplained", "empty file added", after=Location(name)))


def _is_empty(document: Document) -> bool:
    return bool(document.encoding) and not document.text.strip()


def _opened(document: Document, other: Document) -> Document:
    """`{}` or `[]` is a value, except beside the same brackets with something in them: filling them loses nothing."""
    brackets = _empty_brackets(document)
    if brackets != ("[]" if other.root.ordered else "{}") or other.family != "tree" or _empty_brackets(other):
        return document
    if other.root.ordered and not other.text.lstrip().startswith(("[", "- ")):  # a lone value, or nothing at all
        return document
    return replace(document, root=document.root._replace(children=(), ordered=other.root.ordered))


def _empty_brackets(document: Document) -> str:
    children = document.root.children
    if document.family == "tree" and len(children) == 1 and children[0].kind in ("record", "list"):
        return "" if children[0].name else children[0].text
    return ""
