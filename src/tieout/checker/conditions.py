"""Find the condition that tells the records an edit chose from those it left.

Conditions compete by description length: the bits to state the condition plus the bits to list its exceptions. A test
that the request spells out is nearly free, and one found only in the data is dear. So a fault is cheaper to list as an
exception than to explain away, and a coincidence among a few records is no condition at all.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from tieout.checker.facts import facts, inherited
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import DAY, MONTHS, Quantity, clip, day_of, has_cjk, quantity, shown, sole_quantity, tokens

_ASKED_BITS = 1.5
_BEAM = 10
_DEPTH = 6
_SHORTLIST = 15
_SURE_BITS = 4  # the saving at which a condition from the data alone is trusted to expose faults

Feature = tuple[str, str, str]  # test, field, value


@dataclass(frozen=True)
class Condition:
    text: str
    asked: bool  # every test in it is in the request
    wrongly_chosen: list[Item]
    wrongly_left: list[Item]


class _Test(NamedTuple):
    bits: float
    text: str
    members: int  # a bit for each record that passes
    asked: bool


def learn(
    chosen: Sequence[Item], left: Sequence[Item], request: Request, gone: Set[str] = frozenset()
) -> Condition | None:
    """`gone` are the identifiers of records removed elsewhere, which a record here may refer to."""
    records = [*chosen, *left]
    if not chosen or not left:
        return None
    size, target = len(records), (1 << len(chosen)) - 1
    tests = _Tests(records, len(chosen), request, gone).all()

    def cost(test: _Test) -> float:
        return test.bits + _choice_bits(size, (test.members ^ target).bit_count())

    # Among many tests that the request allows, some second one would fit any fault, so it pays for being picked.
    choice = max(0.0, 0.8 * math.log2(1 + sum(test.asked for test in tests) / 2) - 1)
    beam = sorted(tests, key=cost)[:_BEAM]
    # The best first test of a conjunction may be poor alone, but it is in the request.
    beam += [test for test in tests if test.asked and test not in beam and test.members & target][: _BEAM * 2]
    best, seen = min(beam, key=cost, default=None), list(beam)
    for _ in range(_DEPTH):
        grown: dict[int, _Test] = {}
        for first in beam:
            wrong = (first.members ^ target).bit_count()
            for second in tests if wrong else ():
                for word, members in (("and", first.members & second.members), ("or", first.members | second.members)):
                    bits = first.bits + second.bits + choice * second.asked
                    if (members ^ target).bit_count() < wrong and (members not in grown or bits < grown[members].bits):
                        text = f"{first.text} {word} {second.text}"
                        grown[members] = _Test(bits, text, members, first.asked and second.asked)
        beam = sorted(grown.values(), key=cost)[:_BEAM]
        seen += beam
        if best and beam and cost(beam[0]) < cost(best):
            best = beam[0]
    if best is None:
        return None
    # What the request says, but for one record, is likelier than something else that happens to fit them all.
    nearly = [test for test in seen if test.asked and (test.members ^ target).bit_count() == 1]
    if not best.asked and nearly and len(chosen) > 3 and cost(min(nearly, key=cost)) < cost(best) + _SURE_BITS:
        best = min(nearly, key=cost)
    wrong = (best.members ^ target).bit_count()
    saving = _choice_bits(size, len(chosen)) - cost(best)
    if saving < (_SURE_BITS if wrong and not best.asked else 0) or wrong > max(1, min(len(chosen), len(left)) // 4):
        return None
    marks = f"{best.members ^ target:0{size}b}"[::-1]
    strays = [at for at, mark in enumerate(marks) if mark == "1"]
    return Condition(
        best.text,
        best.asked,
        [records[at] for at in strays if at < len(chosen)],
        [records[at] for at in strays if at >= len(chosen)],
    )


def _choice_bits(size: int, chosen: int) -> float:
    chosen = min(chosen, size // 2)
    return (math.lgamma(size + 1) - math.lgamma(chosen + 1) - math.lgamma(size - chosen + 1)) / math.log(2)


class _Tests:
    """The single tests worth combining."""

    def __init__(self, records: Sequence[Item], chosen: int, request: Request, gone: Set[str]) -> None:
        self.gone = gone
        self.marks = {token for token in tokens(request.text) if len(token) > 3 and token.isalpha() and token.isupper()}
        self.size, self.chosen, self.request = len(records), chosen, request
        narrowed = request.whole.denies or request.limits or any(clause.restricts for clause in request.asks)
        self.only_removes = request.permits("remove") and not narrowed
        self.holders: dict[Feature, list[int]] = {}
        self.measures: dict[tuple[str, str], list[tuple[Quantity, int]]] = {}
        for at, record in enumerate(records):
            for feature in dict.fromkeys(self._features(record, at)):
                self.holders.setdefault(feature, []).append(at)
        self.named_bits = max(5, math.log2(self.size) + 0.5)
        self.found_bits = max(self.named_bits + 1, math.log2(len(self.holders) + 1) + 1)

    def _features(self, record: Item, at: int) -> Iterator[Feature]:
        for name, text in (inherited(record) | facts(record)).items():
            if text:
                yield "filled", name, ""
            if text in self.gone:
                yield "refers to", name, "a removed record"
            if 0 < len(text) <= 60:
                yield "is", name, text
            if value := sole_quantity(text):
                self.measures.setdefault((name, value.unit), []).append((value, at))
                if value.unit == "date":
                    day = day_of(value.value)
                    yield from (("in", name, str(day.year)), ("in", name, f"{day:%B}"), ("on a", name, f"{day:%A}"))
            elif self.request:
                yield from (("has", name, term) for term in terms(text) if term in self.request.whole.terms)
        words = [term for leaf in record.leaves[:300] for term in terms(leaf.text)]
        yield from (("has", "", term) for term in words)
        yield from (
            ("is marked", "", token)
            for leaf in record.leaves[:300]
            for token in tokens(leaf.text)
            if token in self.marks
        )
        asked = self.request.whole.terms
        yield from (("has", "", f"{a} {b}") for a, b in pairwise(words) if a in asked and b in asked)

    def _mask(self, members: Iterable[int]) -> int:
        marks = bytearray(b"0" * self.size)
        for at in members:
            marks[at] = ord("1")
        return int(marks[::-1], 2)

    def _is_asked(self, feature: Feature, phrases: set[str]) -> bool:
        test, name, value = feature
        request = self.request
        if test in ("refers to", "is marked"):
            return True
        if test == "filled":
            return request.names(name) and "," not in name
        if test == "has":
            if " " in value:
                return value in phrases
            return value in request.whole.terms and not quantity(value)
        if test == "is" and value.casefold() in ("true", "false", "yes", "no"):
            return bool(terms(name)) and request.whole.terms.issuperset(terms(name))
        figure = quantity(value) if test == "is" else None
        if figure and len(self._signs(figure.value)) == 1:
            return False  # it is a threshold
        return request.mentions(value) > 0.6 and (not figure or len(value) > 3 or request.names(name))

    def all(self) -> list[_Test]:
        hits = {feature: sum(at < self.chosen for at in members) for feature, members in self.holders.items()}
        phrases = {f"{a} {b}" for a, b in pairwise(terms(self.request.text))}
        asked = [feature for feature in self.holders if self.request and self._is_asked(feature, phrases)]
        # Where the request's "firework display" is what the records hold, "display" alone was not asked for.
        held = {
            word
            for feature in asked
            if feature[0] == "has" and " " in feature[2] and not has_cjk(feature[2])
            for word in feature[2].split()
            if 2 * hits[feature] > hits.get(("has", "", word), 0) > 2
        }
        held |= {term for feature in asked if feature[0] == "is marked" for term in terms(feature[2])}
        asked = [feature for feature in asked if not (feature[0] == "has" and feature[2] in held)]

        def errors(feature: Feature) -> int:
            wrong = self.chosen - 2 * hits[feature] + len(self.holders[feature])
            return min(wrong, self.size - wrong)

        tests = [
            self._test(feature, _ASKED_BITS + 0.5 * ("," in feature[1]))
            for feature in sorted(asked, key=errors)[: _SHORTLIST * 3]
        ]
        shared = [feature for feature, members in self.holders.items() if 1 < len(members) < self.size]
        for feature in sorted(shared, key=lambda feature: (errors(feature), feature[0] != "is"))[:_SHORTLIST]:
            tests.append(self._test(feature, self.named_bits if self.request.names(feature[1]) else self.found_bits))
        tests += [*self._categories(shared, hits), *self._thresholds()]
        everyone = (1 << self.size) - 1
        tests += [self._opposite(test, everyone) for test in tests]
        cheapest = {test.members: test for test in sorted(tests, key=lambda test: -test.bits)}
        return [test for test in cheapest.values() if test.members not in (0, everyone)]

    def _opposite(self, test: _Test, everyone: int) -> _Test:
        """A request that only says what is to go does not ask for "all but" a value that it happens to mention."""
        unasked = test.asked and self.only_removes and (" is “" in test.text or " has “" in test.text)
        bits = self.named_bits + 3 if unasked else test.bits + 0.1
        return _Test(bits, _negated(test.text), everyone ^ test.members, test.asked and not unasked)

    def _test(self, feature: Feature, bits: float) -> _Test:
        test, name, value = feature
        text = f"{name} is filled" if test == "filled" else f"{name or 'text'} {test} “{clip(value, 30)}”"
        # Of two tests that choose the same records, the one on a named field reads better.
        polish = 0.01 * (not name) + 0.02 * ("," in name) + 0.005 * (test == "has")
        return _Test(bits + polish, text, self._mask(self.holders[feature]), bits < 2 * _ASKED_BITS)

    def _categories(self, shared: list[Feature], hits: dict[Feature, int]) -> Iterator[_Test]:
        """A field that has any of several values."""
        for name, features in grouped((f for f in shared if f[0] == "is"), lambda feature: feature[1]).items():
            picked = [feature for feature in features if 2 * hits[feature] > len(self.holders[feature])]
            if 1 < len(picked) < len(features):
                members = self._mask(at for feature in picked for at in self.holders[feature])
                text = f"{name} is one of {clip(', '.join(feature[2] for feature in picked), 50)}"
                yield _Test(self.named_bits + len(features), text, members, False)

    def _thresholds(self) -> Iterator[_Test]:
        found = []
        for (name, unit), values in self.measures.items():
            if len(values) < 3:
                continue
            named = self.request.names(name)
            # A figure inside another value, such as a house number, is not what a request's figure bounds.
            within = "," in name and unit == "number" and not named and not name.startswith(("text", "line"))
            for cut in [] if within else self._stated_cuts(unit, [value for value, _ in values]):
                label = shown(values[0][0]._replace(value=cut, places=0 if cut == int(cut) else 2))
                over = [at for value, at in values if value.value > cut]
                level = [at for value, at in values if value.value == cut]
                signs = {">": over, "≥": over + level}
                for sign in self._signs(cut):
                    members = signs[sign]
                    bits = _ASKED_BITS + (0 if named else 1.5)
                    found.append(_Test(bits, f"{name} {sign} {label}", self._mask(members), True))
            ordered = sorted(values, key=lambda entry: entry[0].value)
            balance, scores = 0, []
            for place, ((value, at), (following, _)) in enumerate(pairwise(ordered), 1):
                balance += 1 if at < self.chosen else -1
                if value.value != following.value:
                    scores.append((balance, place))
            for _, place in {min(scores), max(scores)} if scores else ():
                bits = self.named_bits + 1 if named else self.found_bits + 1
                members_mask = self._mask(at for _, at in ordered[place:])
                found.append(_Test(bits, f"{name} ≥ {shown(ordered[place][0])}", members_mask, False))
        target = (1 << self.chosen) - 1

        def errors(test: _Test) -> float:
            wrong = (test.members ^ target).bit_count()
            return min(wrong, self.size - wrong) + test.bits / 100

        for asked in (True, False):
            yield from sorted((test for test in found if test.asked is asked), key=errors)[: _SHORTLIST * (1 + asked)]

    def _signs(self, cut: float) -> tuple[str, ...]:
        """Where the request says which side a threshold itself is on, the other reading is no excuse."""
        said = self.request.sides_of(cut)
        return ("≥",) if said == {"with_above"} else (">",) if said == {"with_below"} else (">", "≥")

    def _stated_cuts(self, unit: str, values: list[Quantity]) -> list[float]:
        whole = self.request.whole
        cuts = [value.value for value in whole.quantities if value.unit == unit]
        if unit == "number":
            cuts += whole.numbers
        elif unit == "date":
            years = [year for year, _ in Counter(day_of(value.value).year for value in values).most_common(3)]
            stated = [int(number) for number in whole.numbers if 1000 < number < 3000]
            months = [at for at, month in enumerate(MONTHS) if any(term.startswith(month) for term in whole.terms)]
            starts = [(year + step, 0) for year in stated for step in (0, 1)]
            starts += [(year, month + step) for year in stated or years for month in months for step in (0, 1)]
            cuts += [cut + DAY for cut in cuts]
            cuts += [date(min(year + month // 12, 9999), month % 12 + 1, 1).toordinal() * DAY for year, month in starts]
        return list(dict.fromkeys(cuts))


def _negated(text: str) -> str:
    for word, opposite in (
        (" is filled", " is empty"),
        (" ≥ ", " < "),
        (" > ", " ≤ "),
        (" is ", " is not "),
        (" has ", " lacks "),
    ):
        if word in text:
            return text.replace(word, opposite, 1)
    return f"not {text}"
