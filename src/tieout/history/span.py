"""One report for all the steps since a given one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tieout.contract import Contract
from tieout.formats.decode import decode
from tieout.history.drift import checked_steps
from tieout.history.lines import counterparts
from tieout.history.past import Past
from tieout.report import Finding, Location, Pattern, Report, Tally, Unverified
from tieout.timeline import Step, StepFinding

_MOST_NAMES = 3


class Span(NamedTuple):
    report: Report
    steps: tuple[Step, ...]
    before: dict[str, bytes]
    after: dict[str, bytes]


def check_since(past: Past, since: int, contract: Contract, *, details: bool) -> Span:
    """What is not recorded yet is taken as delegated under `contract`, whose limits also bind the recorded steps."""
    past.entry(since)
    for step, entry in past.entries.items():
        if step > past.last_recorded:
            past.entries[step] = replace(entry, actor="model", contract=contract)
        elif entry.actor == "model":
            past.entries[step] = replace(entry, contract=_within(entry.contract, contract))
    steps = checked_steps(past, since, details=details)
    live = [step for step in steps[1:] if step.undone_by is None]
    names = {name for step in steps[1:] for name in step.files}
    names = {name for name in names if past.version(name, since) != past.version(name, past.last)}
    before, after = past.files(names, since), past.files(names, past.last)
    places = _Places(past, since)
    reports = [(step, step.report) for step in live if step.report]
    whole = len(reports) == 1 and not reports[0][0].mended
    report = Report(
        tuple(before),
        tuple(after),
        reports[0][1].records if whole else Tally(),
        steps[-1].drift,
        tuple(pattern for step in live for pattern in _patterns(step, places)),
        tuple(places.finding(finding, step) for step in live for finding in step.standing),
        (*_doubts(reports, places), *_blind_spots(past, steps, contract)),
        tuple(places.finding(finding, step) for step, report in reports for finding in report.accepted),
    )
    return Span(report, steps, before, after)


def _within(own: Contract, limits: Contract) -> Contract:
    allow = (entry for entry in (*own.allow, *limits.allow) if entry in limits.allow or entry not in limits.keep)
    keep = (entry for entry in (*own.keep, *limits.keep) if entry in limits.keep or entry not in limits.allow)
    return replace(
        own,
        allow=tuple(dict.fromkeys(allow)),
        keep=tuple(dict.fromkeys(keep)),
        exact=own.exact or limits.exact,
        dates=limits.dates or own.dates,
        decimal=limits.decimal or own.decimal,
    )


def _patterns(step: Step, places: _Places) -> Iterator[Pattern]:
    if step.report is None and step.undoes is None:
        more = len(step.files) - _MOST_NAMES
        names = ", ".join(step.files[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
        yield Pattern(
            "unchecked", f"{names}, by {'a person' if step.actor == 'person' else 'tieout'}{places.label(step)}", 1, 1
        )
    for pattern in step.report.patterns if step.report else ():
        changes = tuple(
            replace(change, before=places.old(change.before, step), after=places.new(change.after, step))
            for change in pattern.changes
        )
        yield replace(pattern, summary=f"{pattern.summary}{places.label(step)}", changes=changes)


def _doubts(reports: Iterable[tuple[Step, Report]], places: _Places) -> Iterator[Unverified]:
    for step, report in reports:
        for doubt in report.unverified:
            yield replace(doubt, message=f"{doubt.message}{places.label(step)}", where=places.new(doubt.where, step))


def _blind_spots(past: Past, steps: Sequence[Step], contract: Contract) -> Iterator[Unverified]:
    """A check that looked at nothing must not pass for one that found nothing."""
    amend = "`tieout snapshot --amend --asked TEXT` marks the last step as delegated"
    if any(step.actor == "person" for step in steps[1:]) and not any(step.report for step in steps):
        yield Unverified(f"any change, as no step since {steps[0].id} was delegated; {amend}")
    elif contract.asked and steps[-1].recorded:
        yield Unverified(f"the request, as nothing has changed since step {steps[-1].id}")
    for name in past.too_large:
        yield Unverified(f"{name}, which is too large to record")
    if not any(entry.whole for entry in past.entries.values()):
        yield Unverified("files that tieout has not written, as there is no snapshot of them")


class _Places:
    """Says where in the span a step's results lie. Line numbers are carried to its two ends, or dropped."""

    def __init__(self, past: Past, since: int) -> None:
        self._past, self._since = past, since
        self._maps: dict[tuple[str, int, int], dict[int, int]] = {}

    def label(self, step: Step) -> str:
        if self._past.last == self._since + 1:
            return ""
        return f" (step {step.id})" if step.recorded else " (not recorded yet)"

    def finding(self, finding: Finding, step: Step) -> Finding:
        before, after = self.old(finding.before, step), self.new(finding.after, step)
        message = finding.message + self.label(step)
        return StepFinding(
            finding.kind, finding.level, message, before, after, finding.expected, step=step.id, id=finding.id
        )

    def old(self, place: Location | None, step: Step) -> Location | None:
        return self._carry(place, step.id - 1, self._since)

    def new(self, place: Location | None, step: Step) -> Location | None:
        return self._carry(place, step.id, self._past.last)

    def _carry(self, place: Location | None, start: int, end: int) -> Location | None:
        if not place or not place.line or self._past.version(place.file, start) == self._past.version(place.file, end):
            return place
        if (key := (place.file, start, end)) not in self._maps:
            self._maps[key] = counterparts(self._lines(place.file, start), self._lines(place.file, end))
        first, last = (self._maps[key].get(line - 1) for line in (place.line, place.end_line or place.line))
        if first is None:
            return replace(place, line=None, end_line=None)
        return replace(place, line=first + 1, end_line=max(first, last or 0) + 1)

    def _lines(self, name: str, step: int) -> list[str]:
        decoded = decode(self._past.read(name, step) or b"")
        return decoded.text.split("\n") if decoded else []
