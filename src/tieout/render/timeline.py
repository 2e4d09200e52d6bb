"""A history as a person reads it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from tieout.nouns import counted
from tieout.render.screen import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Cell, Screen, wrap
from tieout.report import Finding, Score
from tieout.timeline import Log, Step

MAX_LISTED = 5  # of a step's patterns, findings or files: the log is for seeing which step to look at

_MARKS = {"damage": ("✗", RED), "unexplained": ("?", YELLOW)}


def log_to_terminal(log: Log, screen: Screen, *, last: int | None = None, everything: bool = False) -> str:
    """`last` limits the steps that are listed, though not those that are summed up."""
    shown = log.steps[-last:] if last else log.steps
    page = _Page(log, screen, everything)
    lines = [line for step in shown for line in page.step(step)]
    return "\n".join([*lines, "", *page.summary(), ""])


def search_to_terminal(log: Log, screen: Screen) -> str:
    page, lines = _Page(log, screen, False), []
    for step, seen in zip(log.steps, log.sightings, strict=True):
        mark = Cell(f"{seen.before} → {seen.after}", RED if seen.after < seen.before else GREEN)
        lines += [*page.heading(step), *page.rows([(mark, Cell(names(seen.files), BOLD), Cell(seen.text))])]
    value = f"“{log.find}”"
    if not log.sightings:
        return screen.escape(f"{value} is in no version of any file.") + "\n"
    count = log.sightings[-1].after
    now = f"It is in {counted(count, 'place')} now." if count else "It is in no file now."
    culprit = _name(log.steps[-1]).capitalize()
    verdict = f"{culprit} lost {value}. {now}" if log.lost_in else f"{value} is not lost. {now}"
    return "\n".join([*lines, "", *page.said(verdict, RED if log.lost_in else GREEN), ""])


def names(files: Sequence[str], most: int = MAX_LISTED) -> str:
    return ", ".join(files[:most]) + (f" and {len(files) - most:,} more" if len(files) > most else "")


def local_time(time: str) -> str:
    try:
        return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M")
    except (ValueError, OverflowError, OSError):
        return time


class _Page:
    def __init__(self, log: Log, screen: Screen, everything: bool) -> None:
        self.log, self.screen = log, screen
        self.most = None if everything else MAX_LISTED
        self.id_width = max((len(_number(step)) for step in log.steps), default=1)
        self.indent = self.id_width + 2
        befores = (Score(), *(step.drift for step in log.steps))
        self.drift_before = {step.id: drift for step, drift in zip(log.steps, befores, strict=False)}

    def heading(self, step: Step) -> list[str]:
        said = [f"“{' '.join(step.asked.split())}”" if step.asked else "", step.note]
        if not step.recorded:
            said = ["not recorded yet"]
        elif step.actor == "model" and not step.asked:
            said[0] = "no request given"
        if step.undone_by:
            said.append(f"undone by step {step.undone_by}")
        cells = [
            Cell(_number(step).rjust(self.id_width), BOLD),
            Cell(local_time(step.time), DIM),
            Cell((step.actor if step.recorded else "").ljust(len("person")), CYAN if step.actor == "model" else ""),
            Cell("; ".join(filter(None, said))),
        ]
        return self.screen.table([cells])[0]

    def step(self, step: Step) -> list[str]:
        first = step is self.log.steps[0]
        files = counted(len(step.files), "file") if first else names(step.files, self.most or len(step.files))
        lines = [*self.heading(step), *self.rows([(Cell(files, DIM),)])]
        if report := step.report:
            lines += self._capped(
                [
                    (
                        Cell(item.kind, CYAN),
                        Cell(item.summary + (item.total > 1) * f"  ({item.count:,} of {item.total:,})"),
                    )
                    for item in report.patterns
                ]
            )
            standing = {finding.id for finding in step.standing}
            findings = sorted(report.findings, key=lambda one: (one.id not in standing, one.level != "damage"))
            rows = [_finding(one, "" if one.id in standing else _fate(step, one)) for one in findings]
            lines += self._capped(rows + [_finding(one, "accepted") for one in report.accepted])
            lines += self._capped([(Cell("not verified", YELLOW), Cell(item.message)) for item in report.unverified])
        if step.drift != self.drift_before[step.id]:
            lines += self.rows([(Cell("drift", BOLD), Cell(_drift(step.drift)))])
        return lines

    def summary(self) -> list[str]:
        steps = self.log.steps
        faulty = [step for step in steps if step.standing]
        if not any(step.report for step in steps):
            return self.said("No step was delegated, so none was checked. See `tieout snapshot --help`.", "")
        if not faulty:
            return self.said(f"No finding stands. Drift since step {steps[0].id}: none.", GREEN)
        count = sum(len(step.standing) for step in faulty)
        where = f"step{'s' * (len(faulty) > 1)} {names([str(step.id) for step in faulty], 2 * MAX_LISTED)}"
        verdict = f"{counted(count, 'finding')} stand{'s' * (count == 1)}, from {where}."
        return self.said(verdict, RED) + self.said(f"Drift since step {steps[0].id}: {_drift(steps[-1].drift)}.", "")

    def said(self, sentence: str, style: str) -> list[str]:
        lines = wrap(self.screen.escape(sentence), self.screen.width)
        return [self.screen.paint(line, style and f"{BOLD};{style}") for line in lines]

    def rows(self, rows: Sequence[Sequence[Cell]]) -> list[str]:
        narrower = self.screen._replace(width=self.screen.width - self.indent)
        return [" " * self.indent + line for lines in narrower.table(rows) for line in lines]

    def _capped(self, rows: Sequence[Sequence[Cell]]) -> list[str]:
        shown = rows[: self.most]
        more = [(Cell(f"… and {len(rows) - len(shown):,} more; --all lists them", DIM),)]
        return self.rows(shown) + (self.rows(more) if len(rows) > len(shown) else [])


def _number(step: Step) -> str:
    return str(step.id) if step.recorded else "now"


def _name(step: Step) -> str:
    return f"step {step.id}" if step.recorded else "a change that is not recorded yet"


def _fate(step: Step, finding: Finding) -> str:
    return "undone" if step.undone_by else f"mended in step {step.mended[finding.id]}"


def _finding(finding: Finding, fate: str) -> tuple[Cell, ...]:
    mark, style = ("✓", DIM) if fate else _MARKS[finding.level]
    place = (finding.before if finding.kind == "lost" else finding.after) or finding.before or finding.after
    spot = f" {place.address}" if place and place.address else f":{place.line}" if place and place.line else ""
    return (
        Cell(f"{mark} {finding.kind}", style),
        Cell(finding.id, DIM),
        Cell(place.file + spot if place else "", DIM if fate else BOLD),
        Cell(f"{finding.message} ({fate})", DIM) if fate else Cell(finding.message),
    )


def _drift(score: Score) -> str:
    shares = {"deleted": score.deletion, "corrupted": score.corruption}
    parts = [f"{'<0.1' if share < 0.001 else f'{share * 100:.1f}'}% {what}" for what, share in shares.items() if share]
    return ", ".join(parts) or "none"
