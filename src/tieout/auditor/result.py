"""What an audit finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tieout.models.usage import Usage
from tieout.report import Location, Report

Role = Literal["user", "tool", "memory"]
Arithmetic = Literal["right", "wrong", "unclear", "none"]
Opinion = Literal["right", "wrong", "unsure"]


@dataclass(frozen=True, slots=True)
class AuditedStep:
    """One step, and what came of it. Right arithmetic does not show that it was the right step to take."""

    text: str
    where: Location
    arithmetic: Arithmetic = "none"
    opinion: Opinion | None = None  # the model's, if it was asked and answered

    @property
    def is_wrong(self) -> bool:
        return "wrong" in (self.arithmetic, self.opinion)


@dataclass(frozen=True, slots=True)
class Fix:
    """What came of resuming from the first wrong step."""

    text: str | None  # the whole new answer, if one passed
    attempts: int
    reason: str = ""  # why none did


@dataclass(frozen=True, slots=True)
class Audit(Report):
    """A report on the reasoning as it was given. The first finding is about the first wrong step."""

    guard: str = "audit"
    steps: tuple[AuditedStep, ...] = ()
    first_wrong: int | None = None  # an index into `steps`
    fix: Fix | None = None
    usage: Usage = field(default_factory=Usage)
