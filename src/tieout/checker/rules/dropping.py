"""Whole fields that left their records: dropped, taken apart, or set once for all."""

from collections.abc import Sequence

from tieout.checker.account import Account, Claim, flag_lost, flag_value, names_of
from tieout.checker.diff import Diff
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.rules.fields import headings_of, named_values, peers_of
from tieout.checker.sequence import few
from tieout.checker.sites import Site, reach_among
from tieout.checker.terms import terms
from tieout.checker.tokens import atoms, clip
from tieout.document import Role


def find(diff: Diff, account: Account) -> None:
    request = account.request
    columns = named_values(diff.lost)
    if not columns:
        return
    fresh = {word for item in diff.all_added for leaf in item.leaves for word in atoms(leaf.text)}
    fresh |= {word for edit in (diff.all_edits if request else ()) for word in atoms(edit.now)}
    for (name, role), items in columns.items():
        heading = headings_of(diff.lost, name)
        if (len(items) < 3 and not heading) or role in (Role.COMMENT, Role.SYNTAX):
            continue
        if role in (Role.STYLE, Role.FORMULA, Role.DERIVED):
            if heading or (name, Role.DATA) in columns or any(headings_of(diff.all_lost, name)):
                diff.close(items)
            if not heading:
                continue
        holders = [item.parent for item in items if item.parent]
        if hoisted := _hoisted(name, items, diff, request):
            account.claims.append(hoisted)
            diff.close(items)
            continue
        keeping = [c for peer in peers_of(holders, diff.old_leaves) for c in peer.children if c.name == name and c.mate]
        moved = sum(set(atoms(item.words())) <= fresh for item in items) >= 0.8 * len(items)
        blank = not any(item.content for item in items)
        tied = request.permits("remove", "restrict") or (
            request.permits("restructure") and (request.names(name) or blank)
        )
        claim = Claim(
            "dropped",
            f"field {name}",
            [(item, None) for item in (*heading, *items)],
            tied=tied,
            lossy=not (moved or blank),
        )
        if moved and not blank:
            claim.kind, claim.summary, claim.tied = "moved", f"field {name}, into other values", True
            strays = [item for item in items if not set(atoms(item.words())) <= fresh]
            # Where nearly all went to other fields of their own record, so must the rest.
            astray = [item for item in items if not _stayed_home(item)]
            strays = astray if few(len(astray), len(items) - len(astray)) else strays
            claim.flags += [flag_lost([item]) for item in strays]
        empty = [item for item in items if not item.content]
        if keeping and few(len(items) - len(empty), len(empty)) and any(item.content for item in keeping):
            claim.summary, claim.lossy, claim.tied = f"empty field {name}", False, request.permits("remove")
            claim.flags += [flag_lost([item]) for item in items if item.content]
        elif keeping:
            done = [Site(item, 0) for item in items]
            claim.flags += reach_among(done, [Site(item, 0) for item in keeping], request).flags(lambda _: "it to go")
        account.claims.append(claim)
        diff.close([*items, *heading])
    _spread_tie(account)


def _hoisted(name: str, items: Sequence[Item], diff: Diff, request: Request) -> Claim | None:
    """A setting that many records had alike, and that now stands once, in a new place, for them all."""
    if not request.permits("restructure", "dedupe", "add", "reorder"):
        return None
    shared = [leaf for leaf in diff.new_leaves if leaf.name == name and leaf.parent and not leaf.parent.mate]
    if len(shared) != 1:
        return None
    others = [item for item in items if item.words() != shared[0].text]
    if len(others) == len(items) and len({item.words() for item in items}) > 1:
        return None
    instances = [(item, None) for item in items if item.words() == shared[0].text]
    note = f", and what stands for it is {clip(shared[0].text, 40)}"
    flags = [flag_lost([item], note=note) for item in others]
    if not instances:
        flags = [flag_value("changed", f"{name} was {items[0].words()} in each{note}", items[0], shared[0])]
    return Claim("moved", f"field {name}, to one place for all", instances, flags, tied=True)


def _stayed_home(item: Item) -> bool:
    home = item.parent.mate if item.parent else None
    return home is not None and set(atoms(item.words())) <= {w for leaf in home.leaves[:200] for w in atoms(leaf.text)}


def _spread_tie(account: Account) -> None:
    """Where the request names some of the dropped fields, a lone other one that went with them was not asked for."""
    request = account.request
    claims = [claim for claim in account.claims if claim.kind == "dropped" and claim.lossy]
    asked = frozenset(term for clause in request.asks if "remove" in clause.permits for term in clause.terms)
    named = [claim for claim in claims if asked.intersection(terms(claim.summary.removeprefix("field ")))]
    if named and len(claims) == len(named) + 1:
        for claim in claims:
            claim.tied = claim in named
    if len(claims) > 3 and len({claim.tied for claim in claims}) == 1 and not any(claim.flags for claim in claims):
        first = claims[0]
        first.summary = "fields " + names_of([claim.summary.removeprefix("field ") for claim in claims])
        first.instances = [pair for claim in claims for pair in claim.instances]
        account.claims[:] = [claim for claim in account.claims if claim not in claims[1:]]
