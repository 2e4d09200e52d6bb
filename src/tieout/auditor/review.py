"""Recompute every step, then put the rest to a model, one at a time, up to the first that is wrong."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tieout import progress
from tieout.auditor import answers
from tieout.auditor.arithmetic import Outcome, recompute
from tieout.auditor.conditions import Verdict, judge, present
from tieout.auditor.passages import Step
from tieout.auditor.result import Arithmetic, Role
from tieout.checker.tokens import clip
from tieout.models.base import OverBudget, TooLong, Unusable
from tieout.models.client import Client

_EARLIER = 8000  # characters of the steps before, at most, that a step is shown with
_REASON = 240
_WORDS = re.compile(r"(?<![\\{a-zA-Z])[^\W\d_]{2,}")


@dataclass(frozen=True, slots=True)
class Auditor:
    """A model, and how it is asked."""

    client: Client
    role: Role = "user"
    question: str = ""
    concurrency: int = 4


@dataclass(slots=True)
class Reviewed:
    step: Step
    outcomes: list[Outcome] = field(default_factory=list)
    verdict: Verdict | None = None
    failure: str = ""  # why the model gave none

    @property
    def arithmetic(self) -> Arithmetic:
        found = {outcome.status for outcome in self.outcomes}
        ranked: tuple[Arithmetic, ...] = ("wrong", "unclear", "right")
        return next((status for status in ranked if status in found), "none")

    @property
    def is_open(self) -> bool:
        """Whether it says more than arithmetic can settle."""
        is_bare = self.arithmetic == "right" and not _WORDS.search(self.step.text)
        return self.step.kind != "heading" and self.arithmetic != "wrong" and not is_bare

    @property
    def fault(self) -> str:
        """Why it is wrong, or nothing."""
        if self.verdict and self.verdict.verdict == "wrong":
            return clip(self.verdict.reason.strip(), _REASON) or "it gave no reason"
        return next((outcome.message for outcome in self.outcomes if outcome.status == "wrong"), "")


def recomputed(steps: Sequence[Step], question: str = "") -> list[Reviewed]:
    with progress.stage("recomputing"):
        outcomes = recompute(["" if step.kind == "code" else step.text for step in steps])
    reviewed = [Reviewed(*pair) for pair in zip(steps, outcomes, strict=True)]
    _hold_to(question, reviewed)
    _trace_answer(reviewed)
    return reviewed


def first_wrong(reviewed: Sequence[Reviewed]) -> int | None:
    return next((at for at, each in enumerate(reviewed) if each.fault), None)


def _hold_to(question: str, reviewed: Sequence[Reviewed]) -> None:
    """Where the question is itself a sum, the answer is checked too: every step can be right, and of another sum."""
    asked = answers.sum_asked(question)
    if asked and reviewed and first_wrong(reviewed) is None:
        answer = answers.answer_as_written(reviewed[-1].step.text)
        reviewed[-1].outcomes += recompute([f"{asked} = {answer}"])[0]


def _trace_answer(reviewed: Sequence[Reviewed]) -> None:
    """An answer from nowhere may be a slip, or a last step that was not written down."""
    if not reviewed or reviewed[-1].outcomes or not any(each.outcomes for each in reviewed):
        return
    answer = answers.answer_in(reviewed[-1].step.text[:_EARLIER])
    if answer is not None and abs(answer) not in map(abs, answers.numbers_in(_before(reviewed, len(reviewed) - 1))):
        reviewed[-1].outcomes.append(Outcome("unclear", "no step before it arrives at this answer"))


async def consult(auditor: Auditor, reviewed: Sequence[Reviewed], among: Container[int] | None = None) -> None:
    """Fill in the model's verdicts on the open steps, or on those `among` them, until one is wrong."""
    end = next((at for at, each in enumerate(reviewed) if each.fault and (among is None or at in among)), len(reviewed))
    waiting = (at for at in range(end) if reviewed[at].is_open and (among is None or at in among))
    while batch := list(islice(waiting, auditor.concurrency)):
        with progress.stage(f"waiting for the model on step {batch[0] + 1} of {len(reviewed)}"):
            goes_on = await asyncio.gather(*(_ask(auditor, reviewed, at) for at in batch))
        wrong = next((at for at in batch if reviewed[at].fault), None)
        if wrong is not None:
            # What follows a wrong step is not judged, however many were asked about at once.
            for at in batch[batch.index(wrong) + 1 :]:
                reviewed[at].verdict, reviewed[at].failure = None, ""
        if wrong is not None or not all(goes_on):
            return


async def _ask(auditor: Auditor, reviewed: Sequence[Reviewed], at: int) -> bool:
    """Whether the budget allows more."""
    each = reviewed[at]
    shown = present(each.step.text, auditor.role, question=auditor.question, earlier=_before(reviewed, at))
    try:
        each.verdict = _tested(await judge(auditor.client, shown))
    except TooLong:
        each.failure = f"it is too long for {auditor.client.name}"
    except Unusable:
        each.failure = f"{auditor.client.name} gave no usable reply"
    except OverBudget as error:
        each.failure = str(error)
        return False
    return True


def _tested(verdict: Verdict) -> Verdict:
    """An objection that rests on wrong arithmetic does not count."""
    slips = [outcome.message for outcome in recompute([verdict.reason])[0] if outcome.status == "wrong"]
    if verdict.verdict == "wrong" and slips:
        return Verdict(reason=f"it objects, but miscalculates: {slips[0]}", verdict="unsure")
    return verdict


def _before(reviewed: Sequence[Reviewed], at: int) -> str:
    """The nearest steps before this one, whole."""
    start, size = at, 0
    while start and (size := size + len(reviewed[start - 1].step.text) + 1) <= _EARLIER:
        start -= 1
    return "\n".join(["[…]"] * bool(start) + [each.step.text for each in reviewed[start:at]])
