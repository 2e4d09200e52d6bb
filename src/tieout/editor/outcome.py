"""What comes of a delegated edit. Frozen data; importing it is cheap."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from tieout.delegation.work import Initiator, Protocol, Work
from tieout.models.usage import Usage
from tieout.report import SCHEMA, Finding, Report

Status = Literal["written", "ready", "declined", "refused"]


@dataclass(frozen=True, slots=True)
class Plan:
    """What a model said it would do, before it saw the files."""

    steps: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    change: tuple[str, ...] = ()
    create: tuple[str, ...] = ()  # patterns
    delete: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PlannedStep:
    """A step of a plan, or what the plan does to one file, and what the policy makes of it."""

    text: str
    work: Work
    initiator: Initiator
    protocol: Protocol
    why: str


@dataclass(frozen=True, slots=True)
class Feedback:
    """Why the last attempt was not taken."""

    text: str  # ready to put in a prompt
    findings: tuple[Finding, ...] = ()
    attempt: Mapping[str, bytes] | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Edit:
    """An edit that is `written`; ties out and is `ready`, or was `declined` by a person; or was `refused`."""

    status: Status
    files: Mapping[str, bytes]  # all the files after the edit. If it was refused, they are as they were
    report: Report  # the check of the edit, or of the best attempt
    reason: str = ""  # why it was refused
    rounds: int = 0
    mended: tuple[str, ...] = ()  # the faults that were mended without the model
    attempt: Mapping[str, bytes] | None = None  # the best attempt, if it was refused
    plan: Plan | None = None
    usage: Usage = field(default_factory=Usage)
    step: int | None = None  # its step in the history
    kept_at: str | None = None  # the folder that holds the best attempt
    policy: tuple[PlannedStep, ...] = ()  # the planned steps that the policy does not pass in silence

    @property
    def ok(self) -> bool:
        """Whether `files` hold the edit."""
        return self.status in ("written", "ready")

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        plan = {key: list(value) for key, value in asdict(self.plan).items()} if self.plan else None
        return {
            "schema": SCHEMA,
            "status": self.status,
            "reason": self.reason,
            "rounds": self.rounds,
            "mended": list(self.mended),
            "plan": plan,
            "policy": [asdict(step) for step in self.policy],
            "usage": asdict(self.usage),
            "step": self.step,
            "kept_at": self.kept_at,
            "report": self.report.to_dict(),
        }
