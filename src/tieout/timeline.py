"""A history of edits, as renderers and callers see it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tieout.report import Report, Score

Actor = Literal["person", "model", "tieout"]


@dataclass(frozen=True, slots=True)
class Step:
    """One recorded state of a workspace, and how it came from the state before."""

    id: int
    time: str  # ISO 8601, in UTC
    actor: Actor  # "tieout" made a repair or an undo
    asked: str = ""  # the request, where a model made the step
    note: str = ""
    report: Report | None = None  # the check of this step against the one before; None where it is not checked
    drift: Score = field(default_factory=Score)  # the damage that stands, of all since the first snapshot
