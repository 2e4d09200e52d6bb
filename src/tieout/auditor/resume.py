"""Have a model go on from the last sound step, and keep its answer only if that passes the audit."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tieout import progress
from tieout.auditor import answers, passages, review
from tieout.auditor.result import Fix
from tieout.auditor.review import Auditor, Reviewed
from tieout.checker.tokens import clip
from tieout.models.base import Message, OverBudget, Query, TooLong, Unusable
from tieout.models.sizes import tokens_in
from tieout.models.thoughts import without_thought

_LEAST_TOKENS = 2048  # of a reply
_THOUGHT = re.compile(r"</?(?:think|thinking|thought)>")
_TASK = """\
{problem}Steps so far:
{kept}

The next step was this, and it is wrong:
{wrong}
Why: {fault}

Write that step correctly, then the remaining steps, one to a line, in the same language and style. Show each \
calculation.{ending} Do not repeat the steps so far, and add nothing else."""


async def resume(auditor: Auditor, text: str, reviewed: Sequence[Reviewed], rounds: int) -> Fix:
    """`reviewed` are the steps of `text`, and one is wrong. A later round goes on from where the last went wrong."""
    original, reason = reviewed, ""
    for attempt in range(1, rounds + 1):
        at = review.first_wrong(reviewed)
        assert at is not None
        kept = text[: reviewed[at].step.start]
        try:
            new = kept + await _continuation(auditor, text, reviewed, at, reason)
        except (Unusable, TooLong, OverBudget) as error:
            return Fix(None, attempt, str(error))
        steps = review.recomputed(passages.steps_in(new, reviewed[at].step.where.file), auditor.question)
        fresh = [index for index, each in enumerate(steps) if (each.step.start or 0) + len(each.step.text) > len(kept)]
        if reason := _evasion(reviewed[at], original, [steps[index] for index in fresh]):
            continue
        await review.consult(auditor, steps, set(fresh))
        if (wrong := review.first_wrong(steps)) is not None:
            text, reviewed = new, steps
            reason = f"“{clip(steps[wrong].step.text)}” is wrong: {steps[wrong].fault}"
        elif failure := next((each.failure for each in steps if each.failure), ""):
            return Fix(None, attempt, f"the new steps could not be judged: {failure}")
        else:
            return Fix(new, attempt)
    return Fix(None, rounds, reason)


async def _continuation(auditor: Auditor, text: str, reviewed: Sequence[Reviewed], at: int, refusal: str) -> str:
    wrong = reviewed[at]
    kept, dropped = text[: wrong.step.start], text[wrong.step.start :]
    task = _TASK.format(
        problem=f"Problem:\n{auditor.question}\n\n" * bool(auditor.question),
        kept=kept.strip() or "(none)",
        wrong=wrong.step.text,
        fault=wrong.fault,
        ending=' End with the final answer, as "The answer is ...".' * answers.states_answer(text),
    )
    if not auditor.question:
        # Only the rest shows what the reasoning was for.
        task += f"\n\nThis is how it went on. It rests on the wrong step, so work it out afresh:\n{dropped.strip()}"
    if refusal:
        task += f"\n\nAn earlier attempt was refused: {refusal}."
    query = Query((Message("user", task),), None, max(_LEAST_TOKENS, 2 * tokens_in(dropped)), 0.0)
    with progress.stage("waiting for the model to resume"):
        rest = await auditor.client.ask(query, lambda reply: _new_part(reply, kept))
    return _closed(kept, rest) + "\n" * text.endswith("\n")


def _new_part(reply: str, kept: str) -> str:
    rest = without_thought(reply).strip().removeprefix(kept.strip()).strip()
    if not rest:
        raise ValueError("it has no new step")
    return rest


def _closed(kept: str, rest: str) -> str:
    """Close a thought that was left open, ahead of the last line, so that the answer stands outside it."""
    tags = _THOUGHT.findall(kept + rest)
    if not tags or tags[-1].startswith("</"):
        return rest
    steps, _, last = rest.rpartition("\n")
    return f"{steps or last}\n{tags[-1].replace('<', '</')}\n{last}"


def _evasion(wrong: Reviewed, original: Sequence[Reviewed], fresh: Sequence[Reviewed]) -> str:
    """How new steps could pass without putting anything right."""
    if any(each.step.text == wrong.step.text for each in fresh):
        return "it repeats the wrong step"
    if any(each.fault for each in fresh):
        return ""  # it will not pass, and the next round can go on from there
    if wrong.arithmetic != "none" and not any(each.arithmetic == "right" for each in fresh):
        return "it shows no calculation that can be checked"
    if any(each.arithmetic == "unclear" for each in fresh):
        doubt = next(outcome for each in fresh for outcome in each.outcomes if outcome.status == "unclear")
        return f"its arithmetic cannot be confirmed ({doubt.message})"
    had_answer = any(answers.states_answer(each.step.text) for each in original)
    if had_answer and not any(answers.states_answer(each.step.text) for each in fresh):
        return "it gives no final answer"
    return ""
