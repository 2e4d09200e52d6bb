"""A transcript as labelled steps, and what they add up to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from tieout.delegation.transcripts.log import Kind
from tieout.delegation.work import Act, Enactment, Mark, Protocol, Work, enactment
from tieout.models.usage import Usage

FIFTHS = 5


@dataclass(frozen=True, slots=True)
class AgentStep:
    id: str
    number: int  # from 1, through the whole transcript
    kind: Kind
    text: str  # for a call, its command or its arguments
    tool: str
    act: Act
    is_placed: bool  # whether its turn's request is known; if not, nobody can say whose idea it was
    labelled_by: Literal["rules", "model"] = "rules"
    protocol: Protocol = "silent"
    protocol_why: str = ""
    mark: Mark | None = None

    @property
    def is_unasked(self) -> bool:
        return self.is_placed and self.act.initiator == "ai"

    @property
    def enactment(self) -> Enactment | None:
        return enactment(self.act.initiator, self.mark.wanted) if self.mark and self.is_placed else None

    @property
    def deserves_look(self) -> bool:
        """Until the user has marked it."""
        return not self.mark and (self.protocol == "consult" or (self.act.critical and self.act.initiator == "ai"))

    def to_dict(self) -> dict[str, Any]:
        mark = self.mark and {name: getattr(self.mark, name) for name in ("wanted", "protocol", "amount")}
        return {
            **{name: getattr(self, name) for name in ("id", "number", "kind", "tool", "text")},
            **self.act._asdict(),
            "initiator": self.act.initiator if self.is_placed else None,
            "paths": list(self.act.paths),
            **{name: getattr(self, name) for name in ("labelled_by", "protocol", "protocol_why", "deserves_look")},
            "mark": mark,
            "enactment": self.enactment,
        }


class Turn(NamedTuple):
    request: str
    steps: tuple[AgentStep, ...]


class Share(NamedTuple):
    unasked: int
    total: int

    @classmethod
    def of(cls, steps: Iterable[AgentStep]) -> Share:
        unasked = [step.is_unasked for step in steps]
        return cls(sum(unasked), len(unasked))


@dataclass(frozen=True, slots=True)
class Steps:
    source: str
    format: str
    turns: tuple[Turn, ...]
    skipped: Mapping[str, int]  # the records that were not known, by their type
    notes: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)

    @property
    def steps(self) -> list[AgentStep]:
        return [step for turn in self.turns for step in turn.steps]

    @property
    def to_look_at(self) -> list[AgentStep]:
        return [step for step in self.steps if step.deserves_look]

    @property
    def initiative(self) -> Share:
        """The AI's own steps, among those whose request is known."""
        return Share.of(step for step in self.steps if step.is_placed)

    @property
    def by_work(self) -> dict[Work, Share]:
        """The work that the AI took on most comes first."""
        steps = self.steps
        works = dict.fromkeys(step.act.work for step in steps)
        shares = {work: Share.of(step for step in steps if step.act.work == work) for work in works}
        return dict(sorted(shares.items(), key=lambda pair: pair[1], reverse=True))

    @property
    def by_fifth(self) -> list[Share]:
        """Over the turns that have a step for each fifth. A step falls where its middle does."""
        fifths: list[list[AgentStep]] = [[] for _ in range(FIFTHS)]
        for turn in self.turns:
            for at, step in enumerate(turn.steps if turn.request and len(turn.steps) >= FIFTHS else ()):
                fifths[int((at + 0.5) * FIFTHS / len(turn.steps))].append(step)
        return [Share.of(steps) for steps in fifths] if fifths[0] else []

    @property
    def enactments(self) -> dict[Enactment, int]:
        return dict(Counter(step.enactment for step in self.steps if step.enactment))

    def with_steps(self, steps: Iterable[AgentStep]) -> Steps:
        """These in place of the steps with their ids."""
        new = {step.id: step for step in steps}
        turns = (turn._replace(steps=tuple(new.get(step.id, step) for step in turn.steps)) for turn in self.turns)
        return replace(self, turns=tuple(turns))

    def to_dict(self) -> dict[str, Any]:
        """As `tieout steps --json` prints it."""
        return {
            "schema": 1,
            "source": self.source,
            "format": self.format,
            "summary": {
                "initiative": self.initiative._asdict(),
                "by_work": {work: share._asdict() for work, share in self.by_work.items()},
                "by_fifth": [share._asdict() for share in self.by_fifth],
                "to_look_at": [step.number for step in self.to_look_at],
                "enactments": self.enactments,
            },
            "turns": [
                {"request": each.request, "steps": [step.to_dict() for step in each.steps]} for each in self.turns
            ],
            "skipped": dict(self.skipped),
            "notes": list(self.notes),
            "usage": asdict(self.usage),
        }
