"""Where a pattern should have applied. Its reach is learnt from where it did; what it left there, it skipped."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.checker import budget, lexicon
from tieout.checker.account import Flag, flag_value, subject
from tieout.checker.diff import Diff, Edit, excerpt, offset_of
from tieout.checker.items import FRAMING, Item
from tieout.checker.request import Request
from tieout.checker.sequence import few, grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import clip, quantity, shape, stem, tokens
from tieout.document import Role

_MOST_RECORDS = 250_000  # a condition is sought among no more records than this


class Site(NamedTuple):
    leaf: Item
    at: int

    @property
    def token(self) -> str:
        return "".join(tokens(self.leaf.text)[self.at : self.at + 1])


def site_of(edit: Edit) -> Site:
    return Site(edit.old, edit.hunk[0])


def untouched(diff: Diff, wanted: Callable[[str], object], fields: Iterable[str] | None = None) -> list[Site]:
    """The tokens that are `wanted` and that the edit left as they were."""
    names = None if fields is None else set(fields)
    return [
        Site(leaf, at)
        for leaf in diff.old_leaves
        if leaf.mate
        and leaf.role not in FRAMING
        and leaf not in diff.settled
        and (names is None or leaf.field in names)
        for at, token in enumerate(tokens(leaf.text))
        if wanted(token) and at not in diff.touched.get(leaf, ())
    ]


def still_standing(diff: Diff, words: Iterable[str]) -> list[Site]:
    """As `untouched`, through an index, for a rule that asks about one word after another."""
    places = sorted(place for word in words for place in diff.standing.get(word, ()))
    return [Site(diff.old_leaves[place], at) for place, at in places if diff.old_leaves[place] not in diff.settled]


def _traits(site: Site) -> list[tuple[object, ...]]:
    """What a token has in common with others that play its part."""
    words, at = tokens(site.leaf.text), site.at
    if len(words) <= 1:
        return [("whole",)]

    def blank(token: str) -> str:
        return "9" if quantity(token) else token.casefold()

    before, after = blank(words[at - 1]) if at else "", blank(words[at + 1]) if at + 1 < len(words) else ""
    traits: list[tuple[object, ...]] = [("before", before), ("after", after), ("between", before, after)]
    if site.token[:1].isalpha():
        traits.append(("begins", "".join(c for c in site.token if not c.isdigit())[:12]))
    if len(words) < 60:
        ordinal, rest = (sum(quantity(word) is not None for word in side) for side in (words[:at], words[at + 1 :]))
        traits += [("nth", ordinal, rest), ("nth after", blank(words[0]), ordinal), ("in", len(words), at)]
    return [*traits, ("shape", shape(site.token))]


@dataclass
class Reach:
    """Where a pattern fell short, and where it went too far."""

    skipped: list[Site] = field(default_factory=list)
    overreached: list[Site] = field(default_factory=list)

    def flags(self, expected: Callable[[Site], str | None] = lambda _: None, width: int = 1) -> list[Flag]:
        found = [flag_skipped(site, expected(site), width) for site in self.skipped]
        for leaf in dict.fromkeys(site.leaf for site in self.overreached):
            now = clip(leaf.mate.text) if leaf.mate else "(none)"
            message = f"{subject(leaf)}{clip(leaf.text)} → {now}, though others like it were left alone"
            found.append(flag_value("changed", message, leaf, leaf.mate, leaf.text))
        return found


def reach(done: Sequence[Site], undone: Sequence[Site], request: Request) -> Reach:
    """Judge a pattern that applied at the `done` sites, and could have at the `undone`."""

    def place(site: Site) -> Hashable:
        leaf = site.leaf
        return leaf.field, leaf.role, leaf.parent.name if leaf.name and leaf.parent else ""

    others, found = grouped(undone, place), Reach()
    for key, mine in grouped(done, place).items():
        left = others.get(key, [])
        if (
            len(mine) == 1
            and len(left) >= 5
            and len(done) >= 6
            and mine[0].leaf.field
            and not request.names(mine[0].leaf.field)
        ):
            found.overreached += mine
        elif left:
            within = _within_field(mine, left, request)
            found.skipped += within.skipped
            found.overreached += within.overreached
    found.overreached += _lone_in_its_field(done, undone, request)
    # One figure changed among several of its unit that did not: the oven was scaled along with the flour.
    units = [Counter(map(_unit, side)) for side in (done, undone)]
    alone = [site for site in done if (unit := _unit(site)) and units[0][unit] == 1 and units[1][unit]]
    if len(alone) == 1 and len(done) > 5 and not found.skipped:
        found.overreached += alone
    lone = (site for site in done if (unit := _unit(site)) and units[0][unit] == 1)
    odd = [site for site in lone if _like_the_untouched(site, [o for o in done[:60] if o != site], undone)]
    if len(odd) == 1 and len(done) > 5:
        found.overreached += odd
    forbidden = [site for site in done if protected(site.leaf, done, request, strictly=True)]
    if len(forbidden) == 1 and len(done) > 3 and not _left_beside(forbidden[0]):
        found.overreached += forbidden
    found.skipped = [
        site
        for site in dict.fromkeys(found.skipped)
        if not protected(site.leaf, done, request) and not _like_the_untouched(site, done, undone)
    ]
    return found


def _left_beside(site: Site) -> bool:
    """Whether the word is still in its line, where it may be the one that was to stay."""
    return bool(site.leaf.mate and site.token.isalpha() and site.token in site.leaf.mate.text)


def _lone_in_its_field(done: Sequence[Site], undone: Sequence[Site], request: Request) -> list[Site]:
    """The one figure that changed in a second field, in a record of which the request says nothing."""
    fields = grouped(done, lambda site: site.leaf.field)
    if len(fields) != 2 or len(done) < 5 or "" in fields:
        return []
    lone = min(fields.values(), key=len)
    leaf = lone[0].leaf
    if len(lone) > 1 or not quantity(lone[0].token) or sum(site.leaf.field == leaf.field for site in undone) < 3:
        return []
    names = " ".join([*(up.name for up in leaf.ancestors()), *(cell.text for cell in leaf.record.leaves[:1])])
    return lone if request.terms.isdisjoint(terms(names)) or not request.names(leaf.field) else []


def _like_the_untouched(site: Site, done: Sequence[Site], undone: Sequence[Site]) -> bool:
    """Whether a figure in prose is worded as others that were left are, and as none that changed is."""
    if site.leaf.role is not Role.PROSE or not _unit(site) or _unit(site) in map(_unit, done):
        return False

    def marks(other: Site) -> set[object]:
        scale = {point.partition(":")[0] for point in lexicon.scales("measures").find(_unit(other))}
        return {*scale, *(trait for trait in _traits(other)[:1] if str(trait[-1]).isalpha())}

    own = marks(site).difference(*map(marks, done[:300]))
    return sum(not own.isdisjoint(marks(other)) for other in undone[:300] if other != site) >= 2


def is_quoted(site: Site) -> bool:
    """Whether a word of code stands among others in a string."""
    if site.leaf.role is not Role.CODE or quantity(site.token):
        return False
    offset = offset_of(site.leaf.text, site.at)
    strings = re.finditer(r"\"[^\"]*\"|'[^']*'", site.leaf.text)
    return any(s.start() < offset < s.end() and " " in s[0] and "{" not in s[0] for s in strings)


def _unit(site: Site) -> str:
    following = "".join(tokens(site.leaf.text)[site.at + 1 : site.at + 2])
    measured = (
        site.leaf.role is Role.PROSE and quantity(site.token) and (following.isalpha() or following in ("°", "%"))
    )
    return stem(following.casefold()) if measured else ""


def _within_field(done: Sequence[Site], undone: Sequence[Site], request: Request) -> Reach:
    traits = {site: _traits(site) for site in (*done, *undone)}
    counts = Counter(trait for site in done for trait in traits[site])
    shared = [trait for trait, count in counts.items() if count == len(done) and trait[0] != "shape"]
    peers = [site for site in undone if all(trait in traits[site] for trait in shared)]
    verdict = _by_condition(done, peers, request) if peers else Reach()
    if verdict is not None:
        return verdict
    # No one class holds them all, so cover them with several.
    against = Counter(trait for site in undone for trait in traits[site])
    found, open_sites = Reach(), list(done)
    for _ in range(12):
        gains = Counter(trait for site in open_sites for trait in traits[site])
        usable = [trait for trait in gains if counts[trait] >= 3 and few(against[trait], counts[trait])]
        if not usable:
            break
        best = max(usable, key=lambda trait: gains[trait] - 1.5 * against[trait])
        members, peers = ([site for site in side if best in traits[site]] for side in (done, undone))
        found.skipped += (_by_condition(members, peers, request) or Reach()).skipped
        open_sites = [site for site in open_sites if best not in traits[site]]
    return found


def reach_among(done: Sequence[Site], peers: Sequence[Site], request: Request) -> Reach:
    """As `reach`, for sites that are known to be of one class."""
    found = _by_condition(done, peers, request) or Reach()
    found.skipped = [site for site in found.skipped if not protected(site.leaf, done, request)]
    return found


def _by_condition(done: Sequence[Site], peers: Sequence[Site], request: Request) -> Reach | None:
    """None where nothing tells why some changed and others did not."""
    chosen = dict.fromkeys(site.leaf.record for site in done)
    left = dict.fromkeys(site.leaf.record for site in peers if site.leaf.record not in chosen)
    rare = few(len(peers), len(done)) or few(len({site.leaf for site in peers}), len(chosen))
    # Another record may well hold the same figure by chance, so "all" need not mean every place that has it.
    figures = len(left) == 1 and len({site.token for site in done}) == 1 and done[0].token[:1].isdigit()
    condition = None
    if (
        left
        and (len(left) > 2 or (request and (len(left) > 1 or figures or not request.permits("everywhere"))))
        and budget.allows(len(chosen) + len(left), _MOST_RECORDS, "records", "why some records changed and others not")
    ):
        from tieout.checker.conditions import learn  # late: most patterns have no condition

        condition = learn(list(chosen), list(left), request)
    if condition and (condition.asked or not rare or len(left) > 2):
        missed, extra = set(condition.wrongly_left), set(condition.wrongly_chosen)
        inside = [site for site in peers if site.leaf.record in chosen]
        skipped = [site for site in peers if site.leaf.record in missed] + (
            inside if few(len(inside), len(done)) else []
        )
        sure = len(extra) == 1 and (condition.asked or len(chosen) >= 15)
        return Reach(skipped, [site for site in done if site.leaf.record in extra and site.leaf.field and sure])
    return Reach(list(peers)) if rare else None


def protected(leaf: Item, done: Sequence[Site], request: Request, strictly: bool = False) -> bool:
    """Whether the request says to leave this place alone, in words that do not fit the places that changed."""
    if not request.limits:
        return False

    def words(item: Item) -> set[str]:
        holders = [holder.node.key or holder.name for holder in item.ancestors()]
        return set(terms(" ".join([item.field, item.kind, item.record.words()[:2000], item.part.name, *holders])))

    named = words(leaf) & {term for clause in request.limits for term in clause.terms}
    if strictly:
        whole = [clause.pointers - request.terms for clause in request.limits]
        return any(wanted and wanted <= named for wanted in whole)
    sample = [words(site.leaf) for site in done[:: max(1, len(done) // 30)]]
    return any(2 * sum(term in other for other in sample) < len(sample) for term in named)


def has_own_label(site: Site, done: Sequence[Site], request: Request) -> bool:
    """Whether a figure is another quantity: set under a name that neither the request nor the changed places have."""

    def label(at: Site) -> set[str]:
        setting = re.search(
            r"([\w.-]+)[\"']?\s*(?:[<>=~^]?=|: )\s*[\"']?$", at.leaf.text[: offset_of(at.leaf.text, at.at)][-200:]
        )
        return set(
            terms(setting[1] if setting else at.leaf.name * (at.leaf.text == at.token and not at.leaf.record.listed))
        )

    own = label(site) if quantity(site.token) else set()
    return bool(own) and own.isdisjoint(request.terms) and all(own.isdisjoint(label(other)) for other in done[:100])


def flag_skipped(site: Site, expected: str | None, width: int = 1) -> Flag:
    old, new = site.leaf, site.leaf.mate
    assert new
    text = old.text if len(old.text) <= 40 else f"“{excerpt(old.text, site.at, site.at + width)}”"
    message = f"{subject(old)}{text} was left as it was" + (f", expected {expected}" if expected else "")
    offset = offset_of(old.text, site.at)
    return Flag("skipped", "damage", message, [old], [new], old.locate(offset), new.locate(offset), expected)
