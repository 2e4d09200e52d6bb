"""The result of one pair."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from tieout.report import Report, Verdict

SCHEMA = 1

Outcome = Report | str  # a report, or why there is none


@dataclass(frozen=True, slots=True)
class PairResult:
    """What became of one line of a manifest. It has either a `report` or an `error`."""

    line: int  # in the manifest, from 1
    id: str | int | None = None
    before: str | None = None  # as the manifest spells it
    after: str | None = None
    report: Report | None = None
    error: str | None = None
    key: str = ""  # stands for all that the report depends on, so a later run can tell whether it still holds
    resumed: bool = False  # read from the results file, not checked in this run

    @property
    def verdict(self) -> Verdict | Literal["error"]:
        return self.report.verdict if self.report else "error"

    def passes(self, *, strict: bool = False) -> bool:
        """Whether `tieout check` would exit 0 on this pair."""
        return self.report is not None and self.report.passes(strict=strict)

    def to_dict(self) -> dict[str, Any]:
        """The result as its line of JSON holds it."""
        return {
            "schema": SCHEMA,
            "line": self.line,
            "id": self.id,
            "before": self.before,
            "after": self.after,
            "verdict": self.verdict,
            "error": self.error,
            "report": self.report.to_dict() if self.report else None,
            "key": self.key,
        }
