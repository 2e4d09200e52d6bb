"""A history of edits, as renderers and callers see it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from tieout.report import SCHEMA, Finding, Report, Score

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
    files: tuple[str, ...] = ()  # those that it changed; for the first step, all
    recorded: bool = True  # False for the changes since the last snapshot, which have the id that comes next
    undoes: int | None = None
    undone_by: int | None = None
    mended: Mapping[str, int] = field(default_factory=dict)  # the later step that mended a finding, by the finding's id
    receipt: Mapping[str, Any] | None = None  # what the tool that made the step says of how it did so

    @property
    def standing(self) -> tuple[Finding, ...]:
        """Its findings that are not accepted, mended or undone."""
        if self.report is None or self.undone_by is not None:
            return ()
        return tuple(finding for finding in self.report.findings if finding.id not in self.mended)

    def to_dict(self, *, checked: bool = True) -> dict[str, Any]:
        """Where the history was not checked, what only a check can tell is left out, lest it read as all clear."""
        plain = ("id", "time", "actor", "asked", "note", "recorded", "undoes", "receipt")
        data = {**{name: getattr(self, name) for name in plain}, "files": list(self.files)}
        if checked:
            data["report"] = self.report.to_dict() if self.report else None
            data["standing"] = [finding.id for finding in self.standing]
            data |= {"mended": dict(self.mended), "undone_by": self.undone_by, "drift": asdict(self.drift)}
        return data


@dataclass(frozen=True, slots=True)
class Sighting:
    """A step that changed how often a value occurs in the workspace."""

    step: int
    before: int
    after: int
    files: tuple[str, ...]  # those in which the count changed
    text: str  # a line with the value that came or went


@dataclass(frozen=True, slots=True)
class Log:
    """The steps of a workspace, the oldest first."""

    root: str
    steps: tuple[Step, ...]
    find: str | None = None  # the value that was looked for
    sightings: tuple[Sighting, ...] = ()

    @property
    def lost_in(self) -> int | None:
        """The last step to take the value away, unless a later one brought it back."""
        last = self.sightings[-1] if self.sightings else None
        return last.step if last and last.after < last.before else None

    def to_dict(self) -> dict[str, Any]:
        steps = [step.to_dict(checked=self.find is None) for step in self.steps]
        data = {"schema": SCHEMA, "root": self.root, "steps": steps}
        if self.find is None:
            return data
        sightings = [{**asdict(sighting), "files": list(sighting.files)} for sighting in self.sightings]
        return {**data, "find": self.find, "sightings": sightings, "lost_in": self.lost_in}


@dataclass(frozen=True, slots=True)
class StepFinding(Finding):
    """A finding in a report that spans several steps. It keeps the id that it has in its own step."""

    step: int = 0
    id: str = ""


@dataclass(frozen=True, slots=True)
class Recorded:
    """What a snapshot or an undo did."""

    root: str
    step: Step  # not checked
    new: bool = True  # False where nothing had changed, so that no step was added
    merged: tuple[str, ...] = ()  # files in which an undo kept later changes
    too_large: tuple[str, ...] = ()  # files that a snapshot left out

    def to_dict(self) -> dict[str, Any]:
        lists = {"merged": list(self.merged), "too_large": list(self.too_large)}
        return {"schema": SCHEMA, "root": self.root, "step": self.step.to_dict(checked=False), "new": self.new, **lists}


@dataclass(frozen=True, slots=True)
class Pruned:
    root: str
    dropped: int  # steps
    first: int  # the step that the history now starts with
    freed: int  # bytes

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA, **asdict(self)}
