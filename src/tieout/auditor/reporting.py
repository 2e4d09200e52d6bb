"""Reviewed steps as a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tieout.auditor.result import Audit, AuditedStep
from tieout.auditor.review import Reviewed, first_wrong
from tieout.checker.tokens import clip
from tieout.nouns import counted
from tieout.report import Finding, Pattern, Unverified

_QUOTE = 80
_REASON = 160


def report(name: str, reviewed: Sequence[Reviewed], model: str = "") -> Audit:
    """`model` names the one that was consulted, if any."""
    claims = [each for each in reviewed if each.step.kind != "heading" or each.outcomes]
    first = first_wrong(claims)
    return Audit(
        after_files=(name,),
        patterns=tuple(pattern for pattern in _patterns(claims, model) if pattern.total),
        findings=tuple(finding(each, is_first=at == first) for at, each in enumerate(claims) if each.fault),
        unverified=(*_doubts(claims), *_left_open(claims, model, first)),
        steps=tuple(map(_audited, claims)),
        first_wrong=first,
    )


def finding(each: Reviewed, *, is_first: bool = False) -> Finding:
    """Arithmetic decides, so its finding is damage. A model's is only an opinion."""
    lead = "first wrong step: " * is_first
    if each.arithmetic == "wrong":
        expected = next(outcome.expected for outcome in each.outcomes if outcome.status == "wrong")
        return Finding("miscalculated", "damage", lead + each.fault, after=each.step.where, expected=expected)
    message = f"{lead}“{clip(each.step.text, _QUOTE)}”; the model says: {each.fault}"
    return Finding("disputed", "unexplained", message, after=each.step.where)


def _audited(each: Reviewed) -> AuditedStep:
    return AuditedStep(each.step.text, each.step.where, each.arithmetic, each.verdict.verdict if each.verdict else None)


def _patterns(claims: Sequence[Reviewed], model: str) -> Iterator[Pattern]:
    statuses = [outcome.status for each in claims for outcome in each.outcomes if outcome.status != "unclear"]
    yield Pattern("recomputed", counted(len(statuses), "equality"), statuses.count("right"), len(statuses))
    verdicts = [each.verdict.verdict for each in claims if each.verdict]
    yield Pattern("judged", f"{counted(len(verdicts), 'step')}, by {model}", verdicts.count("right"), len(verdicts))


def _doubts(claims: Sequence[Reviewed]) -> Iterator[Unverified]:
    for each in claims:
        where = each.step.where
        yield from (Unverified(outcome.message, where) for outcome in each.outcomes if outcome.status == "unclear")
        if each.failure:
            yield Unverified(f"not judged: {each.failure}", where, cut_short=True)
        elif each.verdict and each.verdict.verdict == "unsure":
            yield Unverified(f"the model is unsure: {clip(each.verdict.reason, _REASON)}", where)


def _left_open(claims: Sequence[Reviewed], model: str, first: int | None) -> Iterator[Unverified]:
    unjudged = [each for each in claims if each.is_open and not each.verdict and not each.failure]
    if not claims:
        yield Unverified("there are no steps to audit")
    if not unjudged:
        return
    why = "that needs a model" if not model else "the audit stopped before them"
    if model and first is not None and not any(each.failure for each in claims):
        why = "it is not judged after a wrong step"
    bare = sum(each.arithmetic == "none" for each in unjudged)
    without = (
        f", {bare:,} of them with no arithmetic" if 0 < bare < len(unjudged) else " with no arithmetic" * bool(bare)
    )
    yield Unverified(f"the reasoning in {counted(len(unjudged), 'step')}{without}: {why}", unjudged[0].step.where)
