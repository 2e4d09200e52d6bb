"""The report as a person reads it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tieout.render import wording
from tieout.render.screen import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Cell, Screen, width_of, wrap
from tieout.render.wording import Origin, Origins, reach
from tieout.report import Report

# About a screenful. Past this, the verdict matters more than another example.
MAX_FINDINGS = 30
MAX_UNVERIFIED = 10

_MARKS = {"damage": ("✗", RED), "unexplained": ("?", YELLOW)}
_COUNT_COLUMN = 52  # where counts start, unless the text before them needs more room
_COLOUR = re.compile("\x1b\\[[0-9;]*m")
_HINT = "`tieout repair` tries to mend the damage. `tieout accept ID` lets a finding stand."


def to_terminal(
    report: Report, before: Origin, after: Origin, screen: Screen, *, everything: bool = False, hint: bool = True
) -> str:
    """`everything` lifts the caps on findings, and lists the changes behind each pattern. `hint` suggests a repair."""
    page = _Page(report, Origins(before, after), screen, everything)
    closing = page.verdict() + (page.hint() if hint and wording.is_edit(report) else [])
    sections = (page.header(), page.patterns(), page.findings(), page.unverified(), closing)
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


class _Page:
    def __init__(self, report: Report, origins: Origins, screen: Screen, everything: bool) -> None:
        self.report, self.origins, self.screen, self.everything = report, origins, screen, everything
        self.title = screen.escape(origins.title(report))
        self.kind_width = max((width_of(screen.escape(pattern.kind)) for pattern in report.patterns), default=0)
        self.summary_column = self.kind_width + 4
        longest = max((width_of(screen.escape(pattern.summary)) for pattern in report.patterns), default=0)
        wanted = max(_COUNT_COLUMN, self.summary_column + longest + 2)
        self.count_column = min(wanted, screen.width - max(map(len, map(reach, report.patterns)), default=0))

    def header(self) -> list[str]:
        title, records = self.screen.paint(self.title, BOLD), self.report.records
        if not records.total:
            return [title]
        tally = self.screen.escape(wording.tally(records))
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
            count = screen.paint(reach(pattern), YELLOW if pattern.count < pattern.total else DIM)
            lead = "  " + screen.paint(kind, CYAN) + " " * (self.kind_width - width_of(kind) + 2)
            lines.append((lead + first + " " * max(room - width_of(first), 2) + count).rstrip(" "))
            lines += [" " * self.summary_column + piece for piece in rest]
            if self.everything:
                place = self.origins.place
                rows = [
                    (Cell(""), Cell(""), Cell(place(change.before, change.after), DIM), Cell(change.summary))
                    for change in pattern.changes
                ]
                lines += self._table(rows)
        return lines

    def findings(self) -> list[str]:
        findings = self.report.findings
        shown = findings if self.everything else wording.most_serious(findings, MAX_FINDINGS)
        rows = []
        for finding in shown:
            mark, style = _MARKS[finding.level]
            place = self.origins.of_finding(finding)
            rows.append((Cell(f"{mark} {finding.kind}", style), Cell(place, BOLD), Cell(finding.message)))
        lines = []
        for finding, row in zip(shown, self.screen.table(rows), strict=True):
            lines += self._with_id(row, finding.id)
        return lines + self._more(len(findings) - len(shown))

    def unverified(self) -> list[str]:
        items = self.report.unverified
        if not items:
            return []
        # What was cut short fails the run, so it is never among those left out.
        shown = items if self.everything else sorted(items, key=lambda item: not item.cut_short)[:MAX_UNVERIFIED]
        rows: list[tuple[Cell, ...]] = [(Cell(""), Cell(item.message)) for item in shown]
        if any(item.where for item in shown):
            where = self.origins.where
            rows = [(Cell(f"  {where(self.report, item.where)}", DIM), Cell(item.message)) for item in shown]
        return [self.screen.paint("Not verified:", YELLOW), *self._table(rows), *self._more(len(items) - len(shown))]

    def verdict(self) -> list[str]:
        report, screen = self.report, self.screen
        style = RED if wording.has_damage(report) else GREEN if report.verdict == "ties-out" else YELLOW
        verdict, score = wording.verdict(report), wording.shares(report.score)
        if report.verdict == "ties-out" and not wording.has_changes(report):
            return [screen.paint(verdict, GREEN)]
        lines = [screen.paint(line, f"{BOLD};{style}") for line in wrap(verdict, screen.width)]
        if not wording.is_edit(report):
            return lines
        return [f"{lines[0]} {score}"] if len(verdict) + len(score) < screen.width else [*lines, score]

    def hint(self) -> list[str]:
        if not any(finding.level == "damage" and wording.repair_tries(finding) for finding in self.report.findings):
            return []
        return [self.screen.paint(line, DIM) for line in wrap(_HINT, self.screen.width)]

    def _with_id(self, lines: Sequence[str], identifier: str) -> list[str]:
        """The id follows the message, or takes the right edge of the next line where there is no room."""
        *above, last = lines
        label = f"[{identifier}]"
        if width_of(_COLOUR.sub("", last)) + 2 + len(label) > self.screen.width:
            return [*lines, " " * (self.screen.width - len(label)) + self.screen.paint(label, DIM)]
        return [*above, f"{last}  {self.screen.paint(label, DIM)}"]

    def _table(self, rows: Sequence[Sequence[Cell]]) -> list[str]:
        return [line for lines in self.screen.table(rows) for line in lines]

    def _more(self, hidden: int) -> list[str]:
        return [self.screen.escape(f"  … and {hidden:,} more; --all lists them")] if hidden else []
