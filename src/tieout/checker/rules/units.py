"""Measurements that were put into other units, each by its own factor and rounded as people round them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, Flag, flag_value
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.sequence import few, grouped
from tieout.checker.sites import Site, protected
from tieout.checker.terms import terms
from tieout.checker.tokens import quantity, spans
from tieout.nouns import counted

_FRACTION = r"\d/\d{1,2}|[¼-¾⅐-⅞]"
_AMOUNT = rf"(?:\d{{1,3}} ?)?(?:{_FRACTION})|\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}}(?:\.\d{{1,6}})?"
_ROUND = 0.07  # how far a round figure, such as 30 g for an ounce, may be from the exact one
_OVEN = 6  # the same for degrees: 350 °F is called 180 °C
_MOST_EDITS = 2000


class _Unit(NamedTuple):
    dimension: str
    sizes: tuple[float, ...]
    metric: bool
    zero: float = 0.0


class _Measure(NamedTuple):
    leaf: Item
    start: int
    end: int
    amounts: tuple[float, ...]  # two for a range
    places: int
    unit: _Unit
    symbol: str

    def __str__(self) -> str:
        return self.leaf.text[self.start : self.end]


def find(diff: Diff, account: Account) -> None:
    request = account.request
    if len(diff.all_edits) > _MOST_EDITS or not any(quantity(token) for edit in diff.edits for token in edit.gone):
        return
    pairs = [pair for leaf in dict.fromkeys(edit.old for edit in diff.all_edits) for pair in _converted(leaf)]
    edits = grouped((edit for edit in diff.edits if not edit.in_name), lambda edit: edit.old)
    inside = {pair: [edit for edit in edits.get(pair[0].leaf, ()) if _within(edit, *pair)] for pair in pairs}
    wrong = [pair for pair in pairs if pair[0].unit.dimension == pair[1].unit.dimension and not _agree(*pair)]
    if not any(inside.values()) or 3 * len(wrong) > len(pairs):
        return
    mine = [pair for pair in pairs if inside[pair]]
    instances = [(old.leaf, new.leaf) for old, new in mine if (old, new) not in wrong]
    claim = Claim("converted", f"{counted(len(mine), 'measurement')}, to other units", instances, tied=True)
    if any(old.unit.dimension != new.unit.dimension for old, new in mine):
        claim.doubt = "the amounts that went between weight and volume"
    faulty = {leaf for other in account.claims for flag in other.flags for leaf in flag.olds}
    claim.flags = [_flag(*pair) for pair in wrong if inside[pair]]
    claim.flags += [flag for flag in _left(pairs, diff, request) if faulty.isdisjoint(flag.olds)]
    account.claims.append(claim)
    diff.close(edit for found in inside.values() for edit in found)


@cache
def _units() -> dict[str, _Unit]:
    found = {"C": _Unit("temperature", (1,), True), "F": _Unit("temperature", (5 / 9,), False, 32)}
    for system in ("metric", "customary"):
        for dimension, sizes, *names in map(str.split, lexicon.listed("measures", system)):
            unit = _Unit(dimension, tuple(map(float, sizes.split("/"))), system == "metric")
            found |= dict.fromkeys((name.replace("_", " ") for name in names), unit)
    return found


@cache
def _pattern() -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(_units(), key=len, reverse=True)))
    amounts = rf"(?P<low>(?:(?<![\w])[-−])?(?:{_AMOUNT}))(?:(?: ?[-–x×] ?| to | and )(?P<high>{_AMOUNT}))?"
    return re.compile(rf"(?<![\d.,/A-Za-z]){amounts}[ \u00a0-]?(?:°|degrees )? ?(?P<unit>{names})s?(?![A-Za-z\d²³/])")


def _amount(text: str) -> float:
    fraction = re.search(_FRACTION, text)
    if not fraction:
        return float(text.replace(",", "").replace("−", "-"))
    top, _, bottom = fraction[0].partition("/")
    part = int(top) / max(1, int(bottom)) if bottom else unicodedata.numeric(top)
    return int(re.sub(r"\D", "", text[: fraction.start()]) or 0) + part


def _measures(leaf: Item) -> Iterator[_Measure]:
    for match in _pattern().finditer(leaf.text):
        amounts = [text for text in match.group("low", "high") if text]
        places = max(len(text.partition(".")[2]) for text in amounts)
        yield _Measure(
            leaf, *match.span(), tuple(map(_amount, amounts)), places, _units()[match["unit"]], match["unit"]
        )


def _converted(leaf: Item) -> Iterator[tuple[_Measure, _Measure]]:
    olds, news = list(_measures(leaf)), list(_measures(leaf.mate)) if leaf.mate else []
    for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
        kinds = {old.unit.dimension, new.unit.dimension}
        related = len(kinds) == 1 or kinds == {"mass", "volume"}
        if old.unit != new.unit and related and len(old.amounts) == len(new.amounts):
            yield old, new


def _within(edit: Edit, old: _Measure, new: _Measure) -> bool:
    sides = ((old, edit.hunk[:2]), (new, edit.hunk[2:]))
    touched = [(measure, spans(measure.leaf.text)[low:high]) for measure, (low, high) in sides]
    return all(measure.start <= start and end <= measure.end for measure, cut in touched for start, end in cut)


def _exact(amount: float, source: _Unit, target: _Unit) -> list[float]:
    return [(amount - source.zero) * a / b + target.zero for a in source.sizes for b in target.sizes]


def _agree(old: _Measure, new: _Measure) -> bool:
    def near(written: float, exact: float) -> bool:
        if abs(written - exact) <= max(0.51 * 10.0**-new.places, 0.002 * abs(exact)):
            return True
        if new.unit.dimension == "temperature":
            return written % 5 == 0 and abs(written - exact) <= _OVEN / new.unit.sizes[0] * (abs(exact) > 100)
        digits = f"{written:g}".replace(".", "").strip("0")
        return (len(digits) < 3 or digits[2:] == "5") and abs(written - exact) <= _ROUND * abs(exact)

    return all(
        any(near(written, exact) for exact in _exact(amount, old.unit, new.unit))
        for amount, written in zip(old.amounts, new.amounts, strict=True)
    )


def _flag(old: _Measure, new: _Measure) -> Flag:
    exact = "–".join(f"{_exact(amount, old.unit, new.unit)[0]:.{new.places}f}" for amount in old.amounts)
    degree = "°" * (new.unit.dimension == "temperature")
    flag = flag_value("changed", f"{old} → {new}, expected about {exact} {degree}{new.symbol}", old.leaf, new.leaf)
    flag.before, flag.after = old.leaf.locate(old.start), new.leaf.locate(new.start)
    return flag


def _left(pairs: Sequence[tuple[_Measure, _Measure]], diff: Diff, request: Request) -> Iterator[Flag]:
    """The odd measurement that is still in the old system, where others of its dimension are not."""
    gone = {(old.unit.dimension, old.unit.metric) for old, new in pairs if old.unit.metric != new.unit.metric}
    spared = {term for clause in request.limits for term in clause.terms}
    done = [Site(old.leaf, 0) for old, _ in pairs]
    left = [
        measure
        for leaf in diff.new_leaves
        if leaf.mate and leaf.content
        for measure in _measures(leaf)
        if (measure.unit.dimension, measure.unit.metric) in gone
        and str(measure) in leaf.mate.text
        and spared.isdisjoint(terms(measure.symbol))
        and not (measure.symbol == "in" and re.match(r" \w", leaf.text[measure.end :]))  # as in "3 in total"
        and not protected(leaf.mate, done, request)
    ]
    for measure in left if few(len(left), len(pairs)) else ():
        flag = flag_value("skipped", f"{measure} was left in the old unit", measure.leaf.mate, measure.leaf)
        flag.after = measure.leaf.locate(measure.start)
        yield flag
