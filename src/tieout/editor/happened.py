"""Doing nothing breaks nothing, so an edit is also held to having done what was asked."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from tieout.checker import Examination
from tieout.checker.account import Claim
from tieout.checker.diff import edits_between
from tieout.checker.items import Item
from tieout.checker.request import Clause, Request
from tieout.checker.ties.consequences import follows_from_words
from tieout.checker.tokens import clip, quantity, simplified

# What shows that a planned kind of change took place, beside a record or value coming or going.
_SIGNS = {
    "reorder": ("sorted", "reordered", "moved", "regrouped", "exchanged", "split", "merged", "converted", "copied"),
    "translate": ("translated",),
}


def undone(before: Mapping[str, bytes], after: Mapping[str, bytes], found: Examination, kinds: Collection[str]) -> str:
    """What was asked for and is not in the result, or "". `kinds` are the kinds of change that were planned."""
    if before == after:
        return "nothing changed"
    request, claims = found.account.request, found.account.claims
    if found.flags:
        return ""  # the findings say what is wrong
    recast = request.permits("formatting", "bytes", "restructure", "reorder", "rewrite")
    if not recast and all(claim.kind == "respaced" for claim in claims):
        return "only white space changed"
    return next(_missing(request, claims, found, kinds), "")


def _missing(request: Request, claims: list[Claim], found: Examination, kinds: Collection[str]) -> Iterator[str]:
    for kind in (kind for kind in kinds if request.permits(kind)):
        if kind in _SIGNS and not any(claim.kind in _SIGNS[kind] for claim in claims):
            yield f"nothing was {'translated' if kind == 'translate' else 'put in another order'}"
        if kind in ("add", "remove") and not _grew_or_shrank(claims, kind == "add"):
            yield f"nothing was {'added' if kind == 'add' else 'removed'}"
    leaves = (leaf for part in found.news for leaf in part.leaves)
    fresh = [leaf for leaf in leaves if not leaf.mate or (leaf.mate.text, leaf.mate.name) != (leaf.text, leaf.name)]
    # Arithmetic and recasting turn the request's figures into others.
    if any(claim.kind not in ("edited", "added", "removed", "renamed", "replaced", "respaced") for claim in claims):
        return
    written = "\n".join([*(f"{leaf.name} {leaf.text}" for leaf in fresh), *(part.name for part in found.news)])
    result = Clause(simplified(written), 0, frozenset(), False)
    for value in (value for clause in request.asks for value in clause.targets):
        there = value.casefold() in result.text.casefold() if not quantity(value) else result.mentions(value) == 1
        if not there and not _converted(value, found):
            yield f"the request asks for {clip(value, 60)}, which the edit does not write"


def _grew_or_shrank(claims: list[Claim], grew: bool) -> bool:
    def size(item: Item | None) -> int:
        return len(item.source) if item else 0

    if any(claim.kind in ("converted", "copied", "split", "merged", "restructured", "reworded") for claim in claims):
        return True
    pairs = (pair for claim in claims for pair in claim.instances)
    return any(size(new) > size(old) if grew else size(old) > size(new) for old, new in pairs)


def _converted(value: str, found: Examination) -> bool:
    """Whether the check tied a new figure to the request by arithmetic, as 2 hours to 7200."""
    if not (figure := quantity(value)):
        return False
    clauses = [clause for clause in found.account.request.asks if value in clause.text]
    pairs = [(old, new) for claim in found.account.claims for old, new in claim.instances[:50] if old and new]
    edits = [edit for old, new in pairs for edit in edits_between(old, new)]
    if figure.unit != "number":
        return any(clause.mentions(edit.now) == 1 for clause in clauses for edit in edits if quantity(edit.now))
    return any(follows_from_words(edit, c) and not c.mentions(edit.now) for c in clauses for edit in edits)
