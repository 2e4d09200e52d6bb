"""A change that answers the request in the wrong place.

The evidence is always a better place: one that the request names, that could have taken the same change, and that was
left as it was. A request that names its place only by a synonym has no such rival, and passes.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_added, flag_edit, flag_lost, subject
from tieout.checker.diff import Edit, excerpt
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.sites import Site, flag_skipped, site_of, untouched
from tieout.checker.terms import terms
from tieout.checker.ties import durations
from tieout.checker.ties.consequences import follows_from_words
from tieout.checker.ties.state import Answer, Ties, words_of
from tieout.checker.tokens import clip, parts, quantity, shape, tokens
from tieout.document import Role

T = TypeVar("T")

_ENTRIES = ("item", "row")
_SHORT_FILE = 80  # values


class Aim:
    def __init__(self, ties: Ties) -> None:
        self._ties, diff = ties, ties.diff
        self._words: dict[Item, set[str]] = {}
        renumbered = {old for claim in ties.account.claims if claim.kind == "renumbered" for old, _ in claim.instances}
        edited = (edit.old for edit in diff.all_edits if edit.old not in renumbered or not _figures(edit.was))
        changed = (*edited, *diff.all_lost, *diff.all_added)
        self.met = {term for item in changed for term in self._at(item)}
        self._leaves = [leaf for leaf in diff.old_leaves if leaf.mate and leaf.role is not Role.COMMENT]

    def _at(self, item: Item) -> set[str]:
        """The request's words in a place, in its record, and in the names and headings above it."""
        if item not in self._words:
            record, relevance = item.record, self._ties.relevance
            entry = record if record.listed or record.kind in ("row", "paragraph", "heading") else item
            texts = [item.field, item.kind, entry.words()[:2000], item.mate.words()[:2000] if item.mate else ""]
            texts += [leaf.name for leaf in item.leaves[:50]]
            for holder in item.ancestors():
                heads = holder.leaves[:3] if holder.listed and holder.kind not in ("list", "section") else ()
                texts += [_title(holder), *(leaf.text for leaf in heads)]
            siblings = item.parent.children[max(0, item.index - 1) : item.index + 2] if item.parent else []
            texts += [other.text for other in siblings if other.role is Role.COMMENT]
            self._words[item] = set().union(*map(relevance.shared, texts))
        return self._words[item]

    def _unmet(self, clause: Clause) -> frozenset[str]:
        """The clause's words that are at none of the changes, and do not say what is to stay the same."""
        kept = re.findall(rf"(?i)\b(?:{'|'.join(lexicon.listed('manner', 'same'))}) (\w+)", clause.text)
        return clause.pointers.difference(self.met, *map(terms, kept))

    def of_edit(self, answer: Answer) -> Flag | None:
        edit, clause, asks = answer.edits[0], answer.clause, self._ties.request.asks
        own = set(terms(f"{edit.was} {edit.now}"))
        if not (clause.mentions(edit.now) or "change" in clause.permits or follows_from_words(edit, clause)):
            return None  # the clause may only have described the place
        if clause.pointers <= own and clause in asks[1:]:  # "the place: the value"
            clause = asks[asks.index(clause) - 1]
        unmet = self._unmet(clause)
        if durations.gives(clause, edit):  # the unit that was converted names no other place
            unmet = unmet.difference(*map(terms, lexicon.numerals("durations")))
        if not unmet or edit.in_name or not edit.now or (_figures(edit.was) and clause.mentions(edit.was) == 1):
            return None
        if any(other.clause is not answer.clause and _home(other) is _home(answer) for other in self._ties.answers):
            return None  # another clause named this record
        mine = self._at(edit.old) & clause.pointers - own
        for site in self._like(edit):
            if len(self._leaves) > _SHORT_FILE and not _akin(site, edit):
                continue  # in a long file, most words of a request are somewhere by chance
            theirs = self._at(site.leaf)
            if mine <= theirs and unmet & theirs and edit.now not in site.leaf.text:
                flag = flag_edit(edit, level="unexplained")
                flag.message += f", but the request points at {_shown(site)}"
                return flag
        return None

    def _like(self, edit: Edit) -> Iterator[Site]:
        """The untouched places that could take an edit's new value."""
        diff, old = self._ties.diff, edit.old
        if old.role is Role.CODE:  # a name is used in many places, and set in one
            yield from (site for site in untouched(diff, edit.was.__eq__) if site.leaf not in diff.touched)
        elif figures := _figures(edit.now):
            unit = _unit(site_of(edit))
            for site in untouched(diff, lambda token: _sort_of(token) == _sort_of(figures[0])):
                inside = bool(quantity(old.text)) and site.token != site.leaf.text and site.leaf.field != old.field
                if site.leaf not in diff.touched and site.leaf.role is old.role and _unit(site) == unit and not inside:
                    yield site
        elif old.field and old.role is Role.DATA:
            for leaf in self._leaves:
                related = leaf.field == old.field or leaf.record is old.record
                if related and leaf not in diff.touched and _has_digits(leaf) == _has_digits(old):
                    yield Site(leaf, 0)

    def undone(self) -> Iterator[Flag]:
        """Clauses whose figure was written nowhere, though the value that they name is there to take it."""
        diff = self._ties.diff
        written = Clause(words_of([*(edit.new for edit in diff.all_edits), *diff.all_added]), 0, frozenset(), False)
        for clause in self._ties.request.asks:
            if len(targets := [value for value in clause.targets if _figures(value) == [value]]) != 1:
                continue
            if written.mentions(targets[0]) or any(follows_from_words(edit, clause) for edit in diff.all_edits):
                continue
            sites = untouched(diff, lambda token: _sort_of(token) == _sort_of(targets[0]))
            sites = [site for site in sites if not self._unmet(clause).isdisjoint(terms(site.leaf.field))]
            spelled = [site for site in sites if set(parts(site.leaf.field)) <= set(parts(clause.text))]
            named = _best([(len(self._at(site.leaf)), site) for site in spelled or sites])
            if len(named) == 1 and clause.mentions(named[0].token) < 1:
                flag = flag_skipped(named[0], targets[0])
                flag.level = "unexplained"
                yield flag

    def half_renamed(self, answer: Answer) -> Flag | None:
        """A name that the request spells out changed in one place, and stands as it was in others that share it."""
        edit, request, diff = answer.edits[0], self._ties.request, self._ties.diff
        if not (edit.was.isidentifier() and edit.now.isidentifier()) or request.limits:
            return None
        if not {edit.was, edit.now} <= set(tokens(request.text)):
            return None
        left: list[Item] = []
        if edit.in_name and edit.old.record.listed:
            if self._ties.relevance.shared(edit.old.record.words()) <= set(terms(f"{edit.was} {edit.now}")):
                left = [leaf for leaf in self._leaves if leaf.mate and leaf.mate.name == edit.was]
        elif edit.in_name and request.permits("everywhere"):
            left = [leaf for leaf in self._leaves if leaf.mate and leaf.mate.text == edit.was]
        elif edit.old.role is Role.CODE and (scope := [*edit.old.ancestors()][-1:]):
            sites = (site for site in untouched(diff, edit.was.__eq__) if scope[0] in site.leaf.ancestors())
            was_used = any(edit.now in tokens(leaf.text) for leaf in diff.old_leaves)  # so it is no new name
            left = [site.leaf for site in sites if site.leaf.role is Role.CODE and not was_used]
        if not left:
            return None
        flag = flag_skipped(Site(left[0], 0), None)
        flag.level, flag.message = "unexplained", f"{flag.message}, though {edit.was} became {edit.now} elsewhere"
        return flag

    def of_addition(self, answer: Answer) -> Flag | None:
        item = answer.items[0]
        if len(self._ties.answers) == 1:  # the place may be named in any clause
            answer = answer._replace(clause=self._ties.request.whole)
        fault = self._out_of_turn(answer) or self._in_another_holder(item, answer.clause)
        return flag_added(answer.items, "misfiled", note=f", but the request {fault}") if fault else None

    def _in_another_holder(self, item: Item, clause: Clause) -> str:
        unmet, home = self._unmet(clause), item.parent
        if not home or item.role is Role.COMMENT:
            return ""
        positions = lexicon.phrases("positions").find(clause.text)
        placed = positions & {"after", "before"} and not positions & {"first", "last"}
        at_home = not clause.pointers.isdisjoint(terms(_title(home)))
        spelled = self._ties.request.mentions(item.words()) > 0.9
        for holder in (holder for holder in item.part.root.walk() if holder.children and holder.mate):
            if holder.kind in ("list", "table") and spelled and item.kind == "paragraph" and not placed:
                if holder.kind in terms(clause.text):
                    return f"puts it in the {holder.kind}"
            elif (named := set(terms(_title(holder)))) and named <= unmet and not placed and not at_home:
                of_a_kind = holder.kind == item.kind and bool(item.children)  # "one more, like that one"
                if not of_a_kind and any(inner.kind == item.kind for inner in holder.walk()):
                    return f"puts it in {clip(_title(holder), 40)}"
        return ""

    def _out_of_turn(self, answer: Answer) -> str:
        first, last, positions = answer.items[0], answer.items[-1], lexicon.phrases("positions")
        words = words_of(answer.items)
        asked = positions.find(answer.clause.text) - positions.find(words)
        asked = asked & {"first", "last"} or asked  # "as the first item under stops"
        if len(asked) != 1 or not first.parent or not _is_entry(first):
            return ""
        kept = [other for other in first.parent.children if other.mate and _is_like(other, first)]
        above, below = [o for o in kept if o.index < first.index], [o for o in kept if o.index > last.index]
        (position,) = asked
        if position == "first":
            return "puts it first" * bool(above)
        if position == "last":
            totals = lexicon.phrases("manner", "total")  # which may stay below it
            return "puts it last" * any(row.kind != "row" or not totals.find(row.words()) for row in below)
        leads = "|".join(word for word in lexicon.listed("positions", position) if word.isascii())
        anchor = re.split(rf"(?i)\b(?:{leads})\b", answer.clause.text, maxsplit=1)[-1]
        wanted = answer.clause.terms.intersection(terms(re.split("[,:;] ", anchor)[0])) - set(terms(words))
        fits = [(len(wanted & self._ties.relevance.shared(words_of([other]))), other) for other in kept]
        if position == "between":
            ends = [other for fit, other in fits if fit]
            apart = len(ends) == 2 and kept.index(ends[1]) - kept.index(ends[0]) == 1
            return f"puts it after {ends[0].label(40)}" if apart and ends[:1] != above[-1:] else ""
        anchors = _best(fits)
        if len(anchors) == 1 and anchors != (above[-1:] if position == "after" else below[:1]):
            return f"puts it {position} {anchors[0].label(40)}"
        return ""

    def of_removal(self, answer: Answer) -> Flag | None:
        item, clause = answer.items[0], answer.clause
        if len(answer.items) > 1 or not item.parent or not (item.listed or item.kind in _ENTRIES or item.name):
            return None
        # A condition names what stays as often as what goes.
        conditions = lexicon.phrases("meaning", "negation", "with_above", "with_below").find(clause.text)
        if "remove" not in clause.permits or "dedupe" in clause.permits or clause.restricts or conditions:
            return None

        wanted = self._ties.request.with_its_object(clause).terms
        if re.search(r"(?i)\b(?:him|her|them)\b", clause.text):  # who is meant was said before
            wanted = wanted.union(*(c.terms for c in self._ties.request.asks if c.sentence == clause.sentence))

        def named(record: Item) -> set[str]:
            return self._ties.relevance.shared(words_of([record])) & wanted

        peers = [other for other in item.parent.children if _is_like(other, item) and other.mate]
        best = _best([(len(named(peer)), peer) for peer in peers if named(peer) > named(item)])
        if len(best) == 1 and named(best[0]) - self.met and _was_left(best[0]):
            return flag_lost(answer.items, level="unexplained", note=f", but the request points at {best[0].label(40)}")
        return None


def _is_like(one: Item, other: Item) -> bool:
    """Settings are of a kind, whatever the types of their values."""
    return one.kind == other.kind or all(item.name and not item.children for item in (one, other))


def _is_entry(item: Item) -> bool:
    """Whether it stands in a series whose order a request can speak of."""
    if item.role is not Role.CODE and item.kind in (*_ENTRIES, "line", "setting"):
        return True
    return item.role is Role.DATA and item.kind != "block" and (item.listed or not item.children)


def _home(answer: Answer) -> Item:
    return answer.edits[0].old.record if answer.edits else answer.items[0]


def _akin(site: Site, edit: Edit) -> bool:
    """Whether a place is easily taken for the edited one: in the same column or record, or with the same figure."""
    leaf, old = site.leaf, edit.old
    return leaf.field == old.field != "" or leaf.record is old.record or (site.token == edit.was and len(edit.was) > 1)


def _was_left(item: Item) -> bool:
    return bool(item.mate) and all(leaf.mate for leaf in item.leaves)


def _best(scored: Sequence[tuple[int, T]]) -> list[T]:
    top = max((score for score, _ in scored), default=0)
    return [item for score, item in scored if score == top > 0]


def _title(holder: Item) -> str:
    """The name that a request would know a section, table or record by."""
    if holder.kind == "list" and holder.parent and not holder.name:
        return _title(holder.parent)
    heading = holder.children[0].words() if holder.children and holder.children[0].kind == "heading" else ""
    return holder.name or holder.node.key or heading.lstrip("# ")


def _sort_of(token: str) -> str:
    """What a figure can stand in for: a number, a date, a time, or a version of so many parts."""
    value = quantity(token)
    return value.unit if value else shape(token) if token[0].isdigit() else ""


def _figures(text: str) -> list[str]:
    return [token for token in tokens(text) if _sort_of(token)]


def _has_digits(leaf: Item) -> bool:
    return any(map(str.isdigit, leaf.text))


def _unit(site: Site) -> str:
    """In running text, the word that follows a figure, or the sign before it."""
    words = tokens(site.leaf.text)
    if site.leaf.role is not Role.PROSE:
        return ""
    if site.at and words[site.at - 1] in "$€£¥":
        return words[site.at - 1]
    return next((word for word in words[site.at + 1 : site.at + 3] if word != ")"), "").casefold().removesuffix("s")


def _shown(site: Site) -> str:
    leaf = site.leaf
    return subject(leaf) + (leaf.text if len(leaf.text) <= 40 else f"“{excerpt(leaf.text, site.at, site.at + 1)}”")
