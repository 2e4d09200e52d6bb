"""Results as a model reads them: the verdict first, then one line for each thing to act on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tieout.checker.tokens import clip
from tieout.render import Origin, Screen, wording
from tieout.render.wording import Origins
from tieout.report import Finding, Report

FROM_ROOT = Origins(Origin("", ""), Origin("", ""))

_MOST_FINDINGS = 20
_MOST_OTHERS = 6  # each of the patterns, and of what was not verified
_LONGEST = 400  # characters in a line


def of_report(report: Report, origins: Origins = FROM_ROOT) -> list[str]:
    findings = sorted(report.findings, key=lambda finding: finding.level != "damage")
    patterns = [", ".join(filter(None, (f"{p.kind} {p.summary}", wording.reach(p)))) for p in report.patterns]
    open_items = sorted(report.unverified, key=lambda item: not item.cut_short)
    unverified = [": ".join(filter(None, (origins.where(report, item.where), item.message))) for item in open_items]
    lines = [wording.verdict(report)]
    if report.records.total and wording.is_edit(report):
        lines[0] += f" {wording.tally(report.records)}."
    lines += section("Findings", [of_finding(finding, origins) for finding in findings], _MOST_FINDINGS)
    lines += section("Not verified", unverified)
    return lines + section("What changed", patterns if wording.is_edit(report) else [])


def of_finding(finding: Finding, origins: Origins) -> str:
    place = origins.of_finding(finding)
    return f"[{finding.id}] {finding.level}, {finding.kind}{f' at {place}' if place else ''}: {finding.message}"


def section(title: str, items: Sequence[str], most: int = _MOST_OTHERS) -> list[str]:
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return [f"{title}:", *(f"- {item}" for item in (*items[:most], *more))] if items else []


def joined(lines: Iterable[str]) -> str:
    """A document's text stays on its own line, so it cannot pass for tieout's words."""
    return "\n".join(clip(Screen().escape(line), _LONGEST) for line in lines)
