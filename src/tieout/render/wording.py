"""What every report for people says in the same way: counts, places, shares and the verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tieout.nouns import counted
from tieout.report import Finding, Location, Pattern, Report, Score, Tally

# Where such a finding has a place in AFTER, that may be only the neighbour of what is gone.
LOSSES = frozenset({"lost", "stripped", "truncated"})
# Repair has mends for a few slips of syntax, but none for a failed validation, and the kind does not tell which.
_BEYOND_REPAIR = frozenset({"broken"})

# For each kind of finding: a title that needs no manual, and what it means.
KINDS = {
    "lost": ("Something is missing", "A record, value, sentence or file of the original is gone."),
    "changed": ("A value changed", "A value differs, and neither a pattern nor the request accounts for it."),
    "swapped": ("Two values changed places", "Each of two values now stands where the other stood."),
    "invented": ("Something new appeared", "The edited version holds something that has no source in the original."),
    "duplicated": ("Something appears twice", "A record or passage appears more often than it did."),
    "skipped": ("The edit missed a place", "A change that was made elsewhere was not made here."),
    "misfiled": ("Something is in the wrong place", "A record is in the wrong file, or under the wrong heading."),
    "reordered": ("The order changed", "A record is out of order."),
    "truncated": ("The end is cut off", "The edited version stops before the original does."),
    "elided": ("A placeholder replaced content", "A note such as “rest unchanged” stands where content was."),
    "chat": ("A model's reply is in the file", "Words that were meant for the conversation are in the document."),
    "meaning": ("The meaning changed", "A negation, obligation, bound or comparison turned."),
    "stripped": ("Something was stripped out", "Comments, formulas or formatting are gone."),
    "bytes": ("Invisible changes", "The encoding, line ends or tabs changed, or characters became look-alikes."),
    "broken": ("The file is broken", "The file no longer parses, fails a check of its format, or does not add up."),
    "banned": ("A banned term", "The text holds words that a rule forbids."),
    "omitted": ("A required term is missing", "A rule asks for words that the text does not hold."),
    "altered": ("A required term was altered", "The text holds only another form of the words that a rule asks for."),
    "judged": ("A rule is broken", "A model found, and quoted, text that breaks a rule."),
    "miscalculated": ("A sum is wrong", "Worked out again, a calculation gives another result."),
    "disputed": ("Something is disputed", "A model rejected this step, or the panel is split on this claim."),
    "refuted": ("A claim is refuted", "The panel holds a claim to be false or misleading."),
    "unsupported": ("A claim has no support", "The evidence does not bear a claim out."),
    "unaudited": ("A step was not audited", "The model gave no verdict on this step."),
}


class Voice(NamedTuple):
    """How the report of one guard speaks."""

    clean: str  # the verdict where there is nothing to report
    levels: Mapping[str, str]  # what each level of finding is called
    heading: str  # over the patterns
    lead: str  # of the patterns
    remedy: str
    noun: str = "problem"  # what a finding is about


_ACCEPT = "let it stand with `tieout accept ID`."
_EDIT = Voice(
    "It ties out.",
    {"damage": "Damage", "unexplained": "Unexplained"},
    "What the edit did",
    "The changes that are accounted for. Open one to see each place.",
    f"Mend it with `tieout repair`, or {_ACCEPT}",
)
# These look at one text, so they have no two sides and no score.
_ON_ONE_TEXT = {
    "rules": Voice(
        "It keeps every rule.",
        {"damage": "Violation", "unexplained": "Advice or opinion"},
        "The rules",
        "How many were kept. Open a group to see how each rule was read.",
        f"Mend it with `tieout rules fix`, or {_ACCEPT}",
        "violation",
    ),
    "claims": Voice(
        "Every claim is supported.",
        {"damage": "Against the evidence", "unexplained": "For a person to decide"},
        "How the panel voted",
        "Open an outcome to see each claim, with its votes.",
        f"Correct the claim, or {_ACCEPT}",
        "claim",
    ),
    "audit": Voice(
        "Every step holds.",
        {"damage": "Recomputed", "unexplained": "A model's opinion"},
        "What was audited",
        "How many held, of those that could be checked.",
        f"Have a model resume from this step with `tieout audit --fix`, or {_ACCEPT}",
        "step",
    ),
}


class Origin(NamedTuple):
    """How to name one side of the comparison, and the files in it."""

    label: str
    prefix: str | None = None  # goes before a file's name. None where `label` is itself the one file

    def path(self, location: Location) -> str:
        return self.label if self.prefix is None else self.prefix + location.file

    def place(self, location: Location) -> str:
        path = self.path(location)
        if location.address:
            return f"{path} {location.address}"
        return f"{path}:{location.line}" if location.line else path


class Origins(NamedTuple):
    before: Origin
    after: Origin

    def title(self, report: Report) -> str:
        if not is_edit(report):
            return _side(self.after, report.after_files)
        return f"{_side(self.before, report.before_files)} → {_side(self.after, report.after_files)}"

    def place(self, before: Location | None, after: Location | None, *, gone: bool = False) -> str:
        """The edited file is where a reader acts, unless the thing is gone or only the original has an exact spot."""
        if before and (after is None or (is_exact(before) and (gone or not is_exact(after)))):
            return self.before.place(before)
        return self.after.place(after) if after else ""

    def of_finding(self, finding: Finding) -> str:
        return self.place(finding.before, finding.after, gone=finding.kind == "lost")

    def where(self, report: Report, location: Location | None) -> str:
        """A place that does not say which side it is on."""
        if location and location.file in report.before_files and location.file not in report.after_files:
            return self.place(location, None)
        return self.place(None, location)


def _side(origin: Origin, files: Sequence[str]) -> str:
    return f"{origin.label} ({len(files):,} files)" if len(files) > 1 else origin.label


def is_exact(location: Location) -> bool:
    return bool(location.line or location.address)


def explained(kind: str) -> tuple[str, str]:
    """The title and the meaning of a kind of finding."""
    return KINDS.get(kind, (kind.capitalize(), f"A finding of the kind “{kind}”."))


def repair_tries(finding: Finding) -> bool:
    return finding.kind not in _BEYOND_REPAIR


def has_damage(report: Report) -> bool:
    return any(finding.level == "damage" for finding in report.findings)


def is_cut_short(report: Report) -> bool:
    return any(item.cut_short for item in report.unverified)


def is_edit(report: Report) -> bool:
    """Whether the report compares two versions."""
    return report.guard not in _ON_ONE_TEXT


def voice(report: Report) -> Voice:
    return _ON_ONE_TEXT.get(report.guard, _EDIT)


def has_changes(report: Report) -> bool:
    return bool(report.before_files or report.after_files or report.patterns or report.accepted)


def most_serious(findings: Sequence[Finding], limit: int) -> list[Finding]:
    """The findings that fit, in their order. Damage is never cut to make room for an unexplained change."""
    ranked = sorted(range(len(findings)), key=lambda index: findings[index].level != "damage")
    return [findings[index] for index in sorted(ranked[:limit])]


def reach(pattern: Pattern) -> str:
    return f"{pattern.count:,} of {pattern.total:,}" if pattern.total > 1 else ""


def tally(records: Tally) -> str:
    accounted = "all" if records.accounted == records.total > 1 else f"{records.accounted:,}"
    return f"{counted(records.total, records.noun)}, {accounted} accounted for"


def verdict(report: Report) -> str:
    if report.findings:
        said = _findings_summary(report.findings) if is_edit(report) else f"{counted(len(report.findings), 'finding')}."
        if is_cut_short(report):
            said += " The check was cut short, so there may be more."
    elif is_cut_short(report):
        said = "Not verified: the check was cut short, so a fault may have gone unseen."
    elif report.unverified:
        said = "No findings, but only partly verified."
    else:
        said = "It ties out: nothing changed." if is_edit(report) and not has_changes(report) else voice(report).clean
    if report.accepted:
        said += f" {counted(len(report.accepted), 'accepted finding')} not counted."
    return said


def _findings_summary(findings: Sequence[Finding]) -> str:
    total = counted(len(findings), "finding")
    unexplained = sum(finding.level == "unexplained" for finding in findings)
    if not unexplained:
        return f"{total}."
    if unexplained == len(findings):
        return f"{counted(unexplained, 'unexplained change')}."
    return f"{total}: {len(findings) - unexplained:,} damage, {unexplained:,} unexplained."


def shares(score: Score) -> str:
    return f"Preservation {preserved(score)}, deletion {share(score.deletion)}, corruption {share(score.corruption)}."


def preserved(score: Score) -> str:
    # Rounded down and capped, so that one bad value in a million does not read as a perfect score.
    tenths = math.floor(score.preservation * 1000 + 1e-9)
    if score.deletion or score.corruption or score.preservation < 1:
        tenths = min(tenths, 999)
    return f"{tenths / 10:g}%"


def share(value: float) -> str:
    return "<0.1%" if 0 < value < 0.001 else f"{round(value * 100, 1):g}%"
