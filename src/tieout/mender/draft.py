"""One state of the edited files, with its faults named so that they can be known again in the next state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout import checker
from tieout.checker.account import Flag
from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.contract import Contract
from tieout.document import Document
from tieout.report import Finding

Key = Hashable
Spot = tuple[str, int, int]  # a file of BEFORE and a span in it, which no mend moves


@dataclass(eq=False)
class Fault:
    """A finding, with the flags that were joined to make it."""

    finding: Finding
    flags: Sequence[Flag]
    effects: Sequence[Flag] = ()  # what it is said to have broken, which a true mend puts right too

    @cached_property
    def keys(self) -> frozenset[Key]:
        return frozenset(map(key_of, self.flags))

    @property
    def olds(self) -> list[Item]:
        return [item for flag in self.flags for item in flag.olds]


def spot_of(item: Item) -> Spot:
    return item.part.document.name, item.node.start, item.node.end


def key_of(flag: Flag) -> Key:
    """Messages and line numbers move with every mend nearby. The old side and the values do not."""
    if flag.olds:
        return spot_of(flag.olds[0]), bool(flag.news), flag.was, flag.now, flag.expected
    if flag.news:
        return flag.news[0].part.name, flag.news[0].digest, flag.expected
    place = flag.after or flag.before
    return flag.kind, place and place.file, "" if flag.kind == "broken" else flag.message


class Draft:
    def __init__(self, before: Mapping[str, bytes], files: Mapping[str, bytes], contract: Contract) -> None:
        self.before, self.files, self.contract = before, files, contract
        found = checker.examine(before, files, contract)
        self.report, self.account, self.olds, self.news = found.report, found.account, found.olds, found.news
        self._findings = list(zip(found.report.findings, found.flags, strict=True))
        self.flags = [*(flag for claim in self.account.claims for flag in claim.flags), *self.account.flags]

    def following(self, files: Mapping[str, bytes]) -> Draft:
        return Draft(self.before, files, self.contract)

    @cached_property
    def keys(self) -> Counter[Key]:
        return Counter(map(key_of, [*self.flags, *self.account.side_effects]))

    @cached_property
    def documents(self) -> dict[str, Document]:
        """The edited files that differ from BEFORE."""
        return {part.document.name: part.document for part in self.news}

    @cached_property
    def unreadable(self) -> frozenset[str]:
        return frozenset(name for name, document in self.documents.items() if document.unreadable)

    @cached_property
    def faults(self) -> list[Fault]:
        shown = {flag for _, flag in self._findings}
        single = {*self.flags, *self.account.side_effects}
        hidden = grouped((flag for flag in self.flags if flag not in shown and flag.kind != "reordered"), _record_of)
        faults = []
        for finding, flag in self._findings:
            if flag in single:
                faults.append(Fault(finding, [flag], self._effects(flag)))
            else:
                records = dict.fromkeys(_old_side(item.record) for item in (*flag.olds, *flag.news))
                faults.append(
                    Fault(
                        finding,
                        [inner for at in records for inner in hidden.get(at, ())] or [flag],
                        self._effects(flag),
                    )
                )
        return faults

    def _effects(self, flag: Flag) -> list[Flag]:
        # Among several faults the cause is only the nearest, so it binds one that would not be damage without it.
        is_own_damage = flag.expected is not None or flag.kind not in ("changed", "invented", "meaning", "reordered")
        leads = ["; as a result, "] + ["; also, "] * (not is_own_damage)
        return [e for e in self.account.side_effects if any(lead + e.message in flag.message for lead in leads)]


def _record_of(flag: Flag) -> Item | None:
    return next((_old_side(item.record) for item in (*flag.olds, *flag.news)), None)


def _old_side(record: Item) -> Item:
    """One name for a record and its mate."""
    return min(record, record.mate or record, key=id)
