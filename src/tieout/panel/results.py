"""What a panel has to say: each claim, each vote, and how they add up."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tieout.models.usage import Usage
from tieout.report import Location, Report

Label = Literal["true", "mostly true", "misleading", "false"]
# "void" is a label without a quote from the evidence, and "abstained" a call that failed or a reply that was malformed.
Answer = Label | Literal["cannot tell", "void", "abstained"]
Split = Literal["unanimous", "nuance", "substantive", "polar", "no majority"]
Outcome = Literal["refuted", "escalated", "undecided", "supported"]

LABELS: tuple[Label, ...] = ("true", "mostly true", "misleading", "false")  # in the order of the scale
IN_FAVOUR, AGAINST = LABELS[:2], LABELS[2:]


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    where: Location
    context: str = ""  # its heading and the sentence before, which may say what its "it" is


@dataclass(frozen=True, slots=True)
class SetAside:
    text: str
    kind: str  # opinion, prediction, question or other
    where: Location


@dataclass(frozen=True, slots=True)
class Vote:
    member: str
    answer: Answer
    reason: str = ""
    quotes: tuple[Location, ...] = ()  # the whole statements that were quoted, as the evidence has them
    url: str | None = None  # the page that a web search led to. It is not fetched, so nothing from it is checked


@dataclass(frozen=True, slots=True)
class Ruling:
    claim: str
    where: Location
    outcome: Outcome
    label: Label | None  # None unless it is supported or refuted
    split: Split
    votes: tuple[Vote, ...]
    look_at: str = ""  # what a person should do about it


@dataclass(frozen=True, slots=True)
class ClaimReport(Report):
    """A report whose `claims` are in the order in which a person should look at them."""

    claims: tuple[Ruling, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    warnings: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
