"""The findings of one step, and telling whether a later step mended them.

The files before the faulty step are checked against those after the later step, and against those just before it. A
finding is mended if the first check finds no fault with its values, and the second does.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tieout import formats
from tieout.checker import Examination, examine
from tieout.checker.account import Flag
from tieout.checker.items import Item, Part, parts_of
from tieout.contract import Contract
from tieout.history.past import Past
from tieout.report import Finding, Report
from tieout.triage import checking
from tieout.triage.scope import recorded

_LOSSES = ("lost", "truncated", "elided", "stripped")
_MISPLACINGS = ("reordered", "misfiled")
_OF_NO_VALUE = (*_MISPLACINGS, "bytes", "broken")

_Spot = tuple[str, int, int]  # a file, and the span of a value in it


class _Trace(NamedTuple):
    """What is left of a flag once its documents are let go."""

    kind: str
    files: frozenset[str]
    spots: frozenset[_Spot]  # where its values are in the originals
    was: frozenset[str]
    now: frozenset[str]

    @classmethod
    def of(cls, flag: Flag) -> _Trace:
        olds, news = _values(flag.olds), _values(flag.news)
        spots = frozenset(map(_spot, olds))
        was = {leaf.text for leaf in olds} | ({flag.expected} if flag.expected else set())
        files = frozenset(place.file for place in (flag.before, flag.after) if place)
        return cls(flag.kind, files, spots, frozenset(was), frozenset(leaf.text for leaf in news))

    def recurs_in(self, other: _Trace) -> bool:
        if other.kind in _MISPLACINGS and self.kind not in _MISPLACINGS:
            return False  # a record that came back at the end of its file is no longer lost
        if self.spots:
            return not self.spots.isdisjoint(other.spots)
        if self.now:
            return 2 * len(self.now & other.now) >= len(self.now)
        return self.kind == other.kind and self.files == other.files


@dataclass(eq=False)
class Fault:
    finding: Finding
    trace: _Trace
    deletion: float = 0.0  # in values
    corruption: float = 0.0
    menders: list[int] = field(default_factory=list)  # more than one where the first was undone
    became: set[str] = field(default_factory=set)  # what later steps have made of its values


class Movement(NamedTuple):
    """What a step did to values, told without a check."""

    came: frozenset[str]  # more frequent than before
    went: frozenset[str]
    stirred: frozenset[str]  # in a record that changed

    @classmethod
    def between(cls, olds: Sequence[Part], news: Sequence[Part]) -> Movement:
        was, now = _texts(olds), _texts(news)
        stirred = _in_records(olds) - _in_records(news)
        return cls(frozenset(now - was), frozenset(was - now), frozenset(text for text, _ in stirred))

    @classmethod
    def of(cls, past: Past, step: int) -> Movement:
        sides = (past.files(past.changed[step], at) for at in (step - 1, step))
        olds, news = ([part for file in side.items() for part in parts_of(formats.read(*file))] for side in sides)
        return cls.between(olds, news)

    def bears_on(self, fault: Fault) -> bool:
        own = fault.trace
        if own.kind in _OF_NO_VALUE or not (own.was or own.now):
            return True
        return bool(self.came & (own.was - own.now) or self.stirred & (own.now | fault.became))


class CheckedStep:
    """A model's step, checked against its own contract."""

    def __init__(self, past: Past, step: int, *, details: bool) -> None:
        self.past, self.step = past, step
        self.names = set(past.changed[step])  # grows as later steps deal its records over other files
        found = self._examine(step, past.entries[step].contract, details=details)
        self.report: Report = found.report.accepting(past.accepted)
        self.sizes = Counter(part.document.name for part in found.olds for _ in _values([part.root]))
        self.movement = Movement.between(found.olds, found.news)
        faults = [Fault(*pair) for pair in zip(found.report.findings, map(_Trace.of, found.flags), strict=True)]
        self._share_out_score(faults)
        self.faults = [fault for fault in faults if fault.finding.id not in past.accepted]

    def _examine(self, end: int, contract: Contract, *, details: bool = False) -> Examination:
        """An agent's turn is checked as its hook checked it."""
        before, after = self.past.sides(self.names, self.step - 1, end)
        if scope := recorded(self.past.entries[self.step].receipt):
            return checking.examine(before, after, contract, scope, details=details)
        return examine(before, after, contract, details=details)

    @property
    def size(self) -> int:
        return max(1, self.sizes.total())

    def _share_out_score(self, faults: Sequence[Fault]) -> None:
        def weight(fault: Fault) -> int:
            return len(fault.trace.spots) or len(fault.trace.now) or 1

        losses = [fault for fault in faults if fault.finding.kind in _LOSSES and fault.trace.spots]
        others = list(set(faults).difference(losses))
        lost, spoiled = sum(map(weight, losses)), sum(map(weight, others))
        for fault in losses:
            fault.deletion = self.report.score.deletion * self.size * weight(fault) / lost
        for fault in others:
            fault.corruption = self.report.score.corruption * self.size * weight(fault) / spoiled

    def follows(self, later: int) -> bool:
        """Whether a later step touched this one's files. Any files that it made may hold their records now."""
        changed = self.past.changed[later]
        if self.names.isdisjoint(changed):
            return False
        self.names.update(name for name in changed if not self.past.version(name, later - 1))
        return True

    def mended_by(self, later: int, faults: Sequence[Fault]) -> Iterator[Fault]:
        for contract in self._contracts(later):
            if not faults:
                return
            after = self._recheck(later, contract)
            for fault in faults:
                fault.became |= after.values_of(fault)
            if gone := [fault for fault in faults if not after.recurrences(fault)]:
                before = self._recheck(later - 1, contract)
                gone = [fault for fault in gone if after.shows_mend(fault, before)]
                yield from gone
            # A fault that shows again as itself stands. Any other outcome may be the doing of the contract.
            faults = [fault for fault in faults if fault not in gone and not after.repeats(fault)]

    def _contracts(self, later: int) -> Iterable[Contract]:
        """Its own request; then none, and then every request since, to account for the steps between."""
        own = self.past.entries[self.step].contract
        asked = (self.past.entries[step].contract.asked for step in range(self.step, later + 1))
        return dict.fromkeys((own, replace(own, asked=""), replace(own, asked="\n".join(filter(None, asked)))))

    def _recheck(self, end: int, contract: Contract) -> _Recheck:
        return _Recheck(self._examine(end, contract))


class _Recheck:
    """The files before a faulty step, against those after some later one."""

    def __init__(self, found: Examination) -> None:
        self.traces = [_Trace.of(flag) for flag in found.flags]
        self.originals = _texts(found.olds)
        self.texts = _texts(found.news)
        self.fates = {_spot(leaf): leaf.mate.text for part in found.olds for leaf in part.leaves if leaf.mate}
        self.altered = {
            _spot(leaf)
            for part in found.olds
            for leaf in part.leaves
            if not leaf.mate or (leaf.name, leaf.text) != (leaf.mate.name, leaf.mate.text)
        }

    def recurrences(self, fault: Fault) -> list[_Trace]:
        return [trace for trace in self.traces if fault.trace.recurs_in(trace)]

    def values_of(self, fault: Fault) -> set[str]:
        if fault.trace.spots:
            return {self.fates[spot] for spot in fault.trace.spots & self.fates.keys()}
        return {text for trace in self.recurrences(fault) for text in trace.now}

    def repeats(self, fault: Fault) -> bool:
        """Whether the fault is found again, and not merely as part of a finding about a whole field."""
        own = fault.trace
        return any(one.kind == own.kind and len(one.spots) <= 2 * len(own.spots) for one in self.recurrences(fault))

    def shows_mend(self, fault: Fault, before: _Recheck) -> bool:
        """A finding can also vanish because other changes make it look asked for. A mend touches its values."""
        # A file that is as it was takes no part in a check, so each side is counted against its own originals.
        was, now = before.texts + self.originals, self.texts + before.originals
        came, went = (now - was).keys(), (was - now).keys()
        own = fault.trace
        wrong = own.now - own.was
        if went & wrong:
            return True
        if own.spots and wrong and wrong <= self.texts.keys():
            return False
        if before.altered & own.spots and not self.altered & own.spots:
            return True  # its values are back as they were
        return any(
            trace.kind in _OF_NO_VALUE
            or came & trace.was
            or went & trace.now
            or any(self.fates.get(spot) != before.fates.get(spot) for spot in own.spots)
            for trace in before.recurrences(fault)
        )


def _spot(leaf: Item) -> _Spot:
    return leaf.part.document.name, leaf.node.start, leaf.node.end


def _values(items: Iterable[Item]) -> list[Item]:
    return [leaf for item in items for leaf in item.leaves if leaf.content]


def _texts(parts: Iterable[Part]) -> Counter[str]:
    return Counter(leaf.text for part in parts for leaf in part.leaves)


def _in_records(parts: Iterable[Part]) -> Counter[tuple[str, int]]:
    """Each value with its record's digest. A paragraph is its own record."""
    return Counter(
        (leaf.text, (leaf.parent if leaf.parent and leaf.parent.parent else leaf).digest)
        for part in parts
        for leaf in part.leaves
    )
