"""Findings as a model is told them: short, each with its place."""

from collections.abc import Sequence

from tieout.report import Finding

_MOST = 8
_LONGEST = 300


def to_feedback(findings: Sequence[Finding]) -> str:
    lines = []
    for finding in findings[:_MOST]:
        place = finding.before or finding.after
        spot = (place.address or (f"line {place.line}" if place.line else "")) if place else ""
        where = f" ({', '.join(filter(None, (place.file, spot)))})" if place else ""
        lines.append(f"- {finding.kind}{where}: {finding.message[:_LONGEST]}")
    return "\n".join([*lines, *[f"- and {len(findings) - _MOST} more"] * (len(findings) > _MOST)])
