"""A request that gives both the old words and the new, as in "replace A with B", held to the letter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_edit
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.sites import Site, flag_skipped, is_quoted
from tieout.checker.terms import terms
from tieout.checker.ties.state import Ties
from tieout.checker.tokens import atoms, clip, quantity, tokens
from tieout.document import Role

_WORDS = r"""(?:["“`']([^"”`']+)["”`']|(?<![\w'])([^\W\d][\w-]*))"""


class Pair(NamedTuple):
    old: str
    new: str


def _pairs(request: Request) -> Iterator[Pair]:
    for side, order in (("old_first", 1), ("new_first", -1)):
        joint = "|".join(lexicon.listed("substitution", side))
        for found in re.finditer(rf"(?i)(?={_WORDS},?(?: \w+)?? (?:{joint}) {_WORDS})", request.text[:1000]):
            yield Pair(*(found[1] or found[2], found[3] or found[4])[::order])


def _count(words: str, leaf: Item) -> int:
    edge = "" if words.endswith("_") else r"(?!\w)"
    return len(re.findall(rf"(?<!\w){re.escape(words)}{edge}", f"{leaf.name}\n{leaf.text}"))


def find(ties: Ties) -> Iterator[Flag]:
    request, edits = ties.request, ties.diff.all_edits[:200]
    if request.limits or request.permits("rewrite", "translate", "restructure"):
        return
    for pair in _pairs(request):
        if pair.old in pair.new or not terms(pair.old) or pair.new.casefold() in lexicon.stop_words():
            continue
        mine = [edit for edit in edits if _count(pair.old, edit.old) and edit.old.role is not Role.COMMENT]
        done = [edit for edit in mine if pair.new in edit.now and pair.old in edit.was]
        if len(request.asks) <= 2 and not ties.diff.all_added and (flag := _badly(pair, mine, request)):
            yield flag
        elif done and (site := _left(pair, done, ties)):
            flag = flag_skipped(site, None)
            flag.level, flag.message = "unexplained", f"{flag.message}, though {pair.old} became {pair.new} elsewhere"
            yield flag


def _badly(pair: Pair, edits: list[Edit], request: Request) -> Flag | None:
    """The new words were put beside the old, or in place of much more."""
    for edit in (edit for edit in edits if not edit.in_name and not edit.old.children):
        old, new = edit.old, edit.new
        beside = (
            edit.now == pair.new
            and not edit.was
            and pair.old in tokens(old.text)[max(0, edit.hunk[0] - 1) : edit.hunk[0] + 1]
        )
        spare = set(terms(old.text)).difference(terms(new.text), request.whole.terms)
        too_much = (
            len(spare) > 1 and not request.permits("remove") and not set(atoms(pair.new)).isdisjoint(atoms(edit.now))
        )
        in_part = " " in pair.new and pair.new in request.whole.quotes and pair.old in request.whole.quotes
        in_part = (
            in_part
            and _count(pair.old, new) < _count(pair.old, old)
            and not set(atoms(pair.new)) <= set(atoms(new.text))
        )
        if (
            (beside and not request.permits("add"))
            or (too_much and pair.old in old.text and old.role is Role.PROSE)
            or in_part
        ):
            flag = flag_edit(edit, level="unexplained")
            flag.message += f", expected “{clip(old.text.replace(pair.old, pair.new), 80)}”"
            return flag
    return None


def _left(pair: Pair, done: list[Edit], ties: Ties) -> Site | None:
    """Another place of the same sort with the old words, where the request says everywhere and names no part."""
    if not lexicon.phrases("manner", "throughout").find(ties.request.text):
        return None
    model, relevance = done[0], ties.relevance

    def near(leaf: Item) -> set[str]:
        return {term for term, nearness in relevance.context(leaf).items() if nearness >= 0.6}

    scope = set.intersection(*(near(edit.old) for edit in done)).difference(
        terms(" ".join(pair)), terms(model.old.kind)
    )
    for leaf in ties.diff.old_leaves:
        if not leaf.mate or not _count(pair.old, leaf.mate) or leaf.role is not model.old.role or quantity(pair.old):
            continue
        in_name = pair.old in leaf.mate.name and pair.old not in leaf.mate.text
        if in_name == model.in_name and (in_name or leaf.field == model.old.field) and scope <= near(leaf):
            words = tokens(leaf.text)
            site = Site(leaf, words.index(first) if (first := tokens(pair.old)[0]) in words else 0)
            if not is_quoted(site):
                return site
    return None
