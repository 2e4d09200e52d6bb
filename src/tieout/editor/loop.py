"""Try, check, mend, and send the findings back, until an edit ties out or the rounds are spent."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tieout import checker, mender, progress
from tieout.contract import Contract
from tieout.editor import happened, settle
from tieout.editor.outcome import Edit, Feedback
from tieout.editor.source import Refused
from tieout.errors import TieoutError
from tieout.models.base import OverBudget
from tieout.render.feedback import to_feedback
from tieout.report import Finding, Report

Files = Mapping[str, bytes]
Attempt = Callable[[Feedback | None], Awaitable[Files]]
# A further guard on an edit that has passed the check. It can add findings and clear none.
Stage = Callable[[Files, checker.Examination], Awaitable[Iterable[Finding]]]


_PROSE = ("reworded", "translated")


class GaveUp(Exception):
    """No further round would help."""


@dataclass(frozen=True, slots=True)
class Terms:
    """What an edit is held to."""

    contract: Contract
    rounds: int = 3
    strict: bool = False
    mend: bool = True
    read_only: Files | None = None  # files that new content may be drawn from
    kinds: tuple[str, ...] = ()  # the kinds of change that must be seen to have happened
    breaches: Callable[[Files, Files], Iterable[str]] = lambda before, after: ()
    stages: Sequence[Stage] = ()


class _Try(NamedTuple):
    files: Files | None
    report: Report
    fault: str = ""  # what is wrong with it, beyond its findings
    mended: tuple[str, ...] = ()

    @property
    def badness(self) -> tuple[bool, bool, int]:
        return self.files is None, bool(self.fault), len(self.report.findings)


async def run(before: Files, attempt: Attempt, terms: Terms) -> Edit:
    """The edit as `ready`, or `refused` with the best attempt."""
    if terms.rounds < 1:
        raise TieoutError("rounds must be 1 or more")
    tries: list[_Try] = []
    feedback, reason = None, ""
    while len(tries) < terms.rounds:
        try:
            latest = await _judge(before, await attempt(feedback), terms)
        except Refused as error:
            latest = _Try(None, Report(), str(error))
        except (GaveUp, OverBudget) as error:
            reason = str(error)
            break
        tries.append(latest)
        report = latest.report
        if latest.files is not None and not latest.fault and not report.findings:
            if report.passes(strict=terms.strict):
                return Edit("ready", latest.files, report, rounds=len(tries), mended=latest.mended)
            reason = "part of the edit could not be verified"  # which another round would not change
            break
        feedback = Feedback(latest.fault or to_feedback(report.findings), report.findings, latest.files)
    best = min(reversed(tries), key=lambda tried: tried.badness, default=_Try(None, Report()))
    reason = reason or best.fault or "the edit does not tie out"
    return Edit("refused", before, best.report, reason, len(tries), best.mended, best.files)


async def carried_out(attempt: Attempt, rounds: int) -> Files:
    """The first attempt that can be carried out at all, unchecked."""
    feedback = None
    for _ in range(rounds):
        try:
            return await attempt(feedback)
        except Refused as error:
            feedback = Feedback(str(error))
    raise GaveUp("the model's actions could not be carried out")


async def _judge(before: Files, after: Files, terms: Terms) -> _Try:
    if breach := " ".join(list(terms.breaches(before, after))[:5]):
        return _Try(None, Report(), breach)  # not kept: its names are not fit to write anywhere
    extra = terms.read_only or {}
    old, new, mended = {**before, **extra}, {**after, **extra}, tuple[str, ...]()
    with progress.stage("checking the edit"):
        found = checker.examine(old, new, terms.contract)
        if (settled := settle.unrespelled(old, new, found)) != new:
            new, found = settled, checker.examine(old, settled, terms.contract)
        # Old words spliced into a new sentence can pass the check and still read wrongly, so prose goes back.
        mendable = terms.mend and not any(pattern.kind in _PROSE for pattern in found.report.patterns)
        if (
            found.flags
            and mendable
            and (mending := mender.mend(old, new, terms.contract)).mends
            and not mending.report.findings
        ):
            repaired = checker.examine(old, mending.files, terms.contract)
            within = not any(terms.breaches(old, mending.files))
            # If mending took the edit away with the fault, the model needs to hear of the fault.
            if within and not happened.undone(old, mending.files, repaired, terms.kinds):
                new, found = dict(mending.files), repaired
                mended = tuple(f"{mend.finding.kind} {mend.finding.message}" for mend in mending.mends)
    files, report = {name: data for name, data in new.items() if name not in extra}, found.report
    if missing := happened.undone(old, new, found, terms.kinds):
        return _Try(files if files != before else None, report, f"The edit did not happen: {missing}.")
    for stage in terms.stages:
        if not report.findings:
            report = replace(report, findings=tuple(await stage(files, found)))
    return _Try(files, report, "", mended)
