"""The audit as a stage of an edit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping

from tieout import formats
from tieout.auditor import passages, reporting, review
from tieout.auditor.result import Role
from tieout.auditor.review import Auditor, Reviewed
from tieout.models.client import Client
from tieout.report import Finding

Files = Mapping[str, bytes]

_FAMILIES = ("prose", "office")  # in code and data, "1 + 1 = 3" may be just what is wanted


def audit_stage(
    client: Client | None = None, role: Role = "user"
) -> Callable[[Files, Files], Awaitable[list[Finding]]]:
    """A stage that reports the wrong steps that an edit brought in. With no client it only recomputes."""

    async def stage(before: Files, after: Files) -> list[Finding]:
        olds = [each for steps in _changed(before, after) for each in steps]
        said = {_words(each) for each in olds}
        # A slip that was there already is not the edit's, even in a sentence that it reworded or moved.
        slips = Counter(each.fault for each in olds if each.fault)
        findings = []
        for steps in _changed(after, before):
            inherited = set()
            for at, each in enumerate(steps):
                if slips[each.fault] > 0:
                    slips[each.fault] -= 1
                    inherited.add(at)
            if client:
                new = {at for at, each in enumerate(steps) if _words(each) not in said}
                await review.consult(Auditor(client, role), steps, new - inherited)
            findings += [reporting.finding(each) for at, each in enumerate(steps) if each.fault and at not in inherited]
            findings += [_unjudged(each) for each in steps if each.failure]
        return findings

    return stage


def _changed(files: Files, others: Files) -> Iterator[list[Reviewed]]:
    for name, data in files.items():
        if others.get(name) != data and (document := formats.read(name, data)).family in _FAMILIES:
            yield review.recomputed(passages.steps_of(document))


def _words(each: Reviewed) -> str:
    return " ".join(each.step.text.split())


def _unjudged(each: Reviewed) -> Finding:
    """A stage can only answer in findings, and silence would pass for a clean audit."""
    return Finding("unaudited", "unexplained", f"this step was not judged: {each.failure}", after=each.step.where)
