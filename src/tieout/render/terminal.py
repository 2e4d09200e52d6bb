"""The report as a person reads it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from tieout.render.screen import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Cell, Screen, width_of, wrap
from tieout.report import Finding, Location, Pattern, Report, Score

# About a screenful. Past this, the verdict matters more than another example.
MAX_FINDINGS = 30
MAX_UNVERIFIED = 10

_MARKS = {"damage": ("✗", RED), "unexplained": ("?", YELLOW)}
_COUNT_COLUMN = 52  # where counts start, unless the text before them needs more room


class Origin(NamedTuple):
    """How to name one side of the comparison, and the files in it."""

    label: str
    prefix: str | None = None  # goes before a file's name. None where `label` is itself the one file

    def place(self, location: Location) -> str:
        path = self.label if self.prefix is None else self.prefix + location.file
        if location.address:
            return f"{path} {location.address}"
        return f"{path}:{location.line}" if location.line else path


def to_terminal(report: Report, before: Origin, after: Origin, screen: Screen, *, everything: bool = False) -> str:
    """`everything` lifts the caps on findings, and lists the changes behind each pattern."""
    page = _Page(report, before, after, screen, everything)
    sections = (page.header(), page.patterns(), page.findings(), page.unverified(), page.verdict())
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


class _Page:
    def __init__(self, report: Report, before: Origin, after: Origin, screen: Screen, everything: bool) -> None:
        self.report, self.before, self.after, self.screen, self.everything = report, before, after, screen, everything
        self.title = screen.escape(f"{_side(before, report.before_files)} → {_side(after, report.after_files)}")
        self.kind_width = max((width_of(screen.escape(pattern.kind)) for pattern in report.patterns), default=0)
        self.summary_column = self.kind_width + 4
        longest = max((width_of(screen.escape(pattern.summary)) for pattern in report.patterns), default=0)
        wanted = max(_COUNT_COLUMN, self.summary_column + longest + 2)
        self.count_column = min(wanted, screen.width - max(map(len, map(_count, report.patterns)), default=0))

    def header(self) -> list[str]:
        title, records = self.screen.paint(self.title, BOLD), self.report.records
        if not records.total:
            return [title]
        accounted = "all" if records.accounted == records.total > 1 else f"{records.accounted:,}"
        tally = self.screen.escape(f"{_counted(records.total, records.noun)}, {accounted} accounted for")
        column = max(min(self.count_column, self.screen.width - width_of(tally)), width_of(self.title) + 2)
        if column + width_of(tally) > self.screen.width:
            return [title, tally]
        return [title + " " * (column - width_of(self.title)) + tally]

    def patterns(self) -> list[str]:
        screen, lines = self.screen, []
        room = self.count_column - self.summary_column
        for pattern in self.report.patterns:
            kind = screen.escape(pattern.kind)
            first, *rest = wrap(screen.escape(pattern.summary), max(room - 2, 10))
            count = screen.paint(_count(pattern), YELLOW if pattern.count < pattern.total else DIM)
            lead = "  " + screen.paint(kind, CYAN) + " " * (self.kind_width - width_of(kind) + 2)
            lines.append((lead + first + " " * max(room - width_of(first), 2) + count).rstrip(" "))
            lines += [" " * self.summary_column + piece for piece in rest]
            if self.everything:
                rows = [
                    (Cell(""), Cell(""), Cell(self._place(change.before, change.after), DIM), Cell(change.summary))
                    for change in pattern.changes
                ]
                lines += self._table(rows)
        return lines

    def findings(self) -> list[str]:
        findings = self.report.findings
        shown = findings if self.everything else _most_serious(findings)
        rows = []
        for finding in shown:
            mark, style = _MARKS[finding.level]
            place = self._place(finding.before, finding.after, gone=finding.kind == "lost")
            rows.append((Cell(f"{mark} {finding.kind}", style), Cell(place, BOLD), Cell(finding.message)))
        return self._table(rows) + self._more(len(findings) - len(shown))

    def unverified(self) -> list[str]:
        items = self.report.unverified
        if not items:
            return []
        shown = items if self.everything else items[:MAX_UNVERIFIED]
        rows: list[tuple[Cell, ...]] = [(Cell(""), Cell(item.message)) for item in shown]
        if any(item.where for item in shown):
            rows = [(Cell(f"  {self._where(item.where)}", DIM), Cell(item.message)) for item in shown]
        return [self.screen.paint("Not verified:", YELLOW), *self._table(rows), *self._more(len(items) - len(shown))]

    def verdict(self) -> list[str]:
        report = self.report
        if report.findings:
            damaged = any(finding.level == "damage" for finding in report.findings)
            verdict, style = _findings_summary(report.findings), RED if damaged else YELLOW
        elif report.unverified:
            verdict, style = "No findings, but only partly verified.", YELLOW
        elif report.before_files or report.after_files or report.patterns:
            verdict, style = "It ties out.", GREEN
        else:
            return [self.screen.paint("It ties out: nothing changed.", GREEN)]
        score = _score(report.score)
        fits = len(verdict) + len(score) < self.screen.width
        return [self.screen.paint(verdict, f"{BOLD};{style}") + (" " if fits else "\n") + score]

    def _place(self, before: Location | None, after: Location | None, *, gone: bool = False) -> str:
        """The edited file is where a reader acts, unless the thing is gone or only the original has an exact spot."""
        if before and (after is None or (_is_exact(before) and (gone or not _is_exact(after)))):
            return self.before.place(before)
        return self.after.place(after) if after else ""

    def _where(self, location: Location | None) -> str:
        if location and location.file in self.report.before_files and location.file not in self.report.after_files:
            return self._place(location, None)
        return self._place(None, location)

    def _table(self, rows: Sequence[Sequence[Cell]]) -> list[str]:
        return [line for lines in self.screen.table(rows) for line in lines]

    def _more(self, hidden: int) -> list[str]:
        return [self.screen.escape(f"  … and {hidden:,} more; --all lists them")] if hidden else []


def _is_exact(location: Location) -> bool:
    return bool(location.line or location.address)


def _most_serious(findings: Sequence[Finding]) -> Sequence[Finding]:
    """The findings that fit, in their order. Damage is never cut to make room for an unexplained change."""
    ranked = sorted(range(len(findings)), key=lambda index: findings[index].level != "damage")
    return [findings[index] for index in sorted(ranked[:MAX_FINDINGS])]


def _side(origin: Origin, files: Sequence[str]) -> str:
    return f"{origin.label} ({len(files):,} files)" if len(files) > 1 else origin.label


def _count(pattern: Pattern) -> str:
    return f"{pattern.count:,} of {pattern.total:,}" if pattern.total > 1 else ""


def _counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"


def _findings_summary(findings: Sequence[Finding]) -> str:
    total = _counted(len(findings), "finding")
    unexplained = sum(finding.level == "unexplained" for finding in findings)
    if not unexplained:
        return f"{total}."
    if unexplained == len(findings):
        return f"{_counted(unexplained, 'unexplained change')}."
    return f"{total}: {len(findings) - unexplained:,} damage, {unexplained:,} unexplained."


def _score(score: Score) -> str:
    # Rounded down and capped, so that one bad value in a million does not read as a perfect score.
    tenths = math.floor(score.preservation * 1000 + 1e-9)
    if score.deletion or score.corruption or score.preservation < 1:
        tenths = min(tenths, 999)
    return f"Preservation {tenths / 10:g}%, deletion {_share(score.deletion)}, corruption {_share(score.corruption)}."


def _share(value: float) -> str:
    return "<0.1%" if 0 < value < 0.001 else f"{round(value * 100, 1):g}%"
