"""One problem: its wrong step and a right one under the study's five conditions, or the whole of it through `audit`."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tieout.api.auditing import ROLES, audit_async
from tieout.auditor.conditions import CONDITIONS, Condition, judge, present
from tieout.auditor.result import Audit, Role
from tieout.errors import TieoutError
from tieout.history.disk import digest
from tieout.models.base import Message, Query, TooLong, Unusable
from tieout.models.sizes import tokens_in
from tieout.studies import datasets
from tieout.studies.options import option
from tieout.studies.roles import published
from tieout.studies.roles.problems import Problem, from_trace, is_solved, made_up
from tieout.studies.study import Arm, Case, Json, Load, Outcome
from tieout.studies.trial import NO_TIMEOUT, Trial

_FINISH = 'Now solve the problem, briefly. End with "The answer is ...".'
_VERDICT_TOKENS, _SOLUTION_TOKENS = 50, 150  # for the estimate alone


@dataclass(frozen=True)
class Options:
    problems: int = option(60, "how many problems, at most")
    data: str = option(
        "",
        "traces in the form of BIG-Bench Mistake: a file, or 'arithmetic', 'deduction' or 'tracking' to download one",
        metavar="PATH",
    )
    roles: tuple[str, ...] = option(ROLES, "the roles that the guarded arm audits under", metavar="ROLE,ROLE")
    reply_tokens: int = option(2048, "the longest bare reply")


def cases(options: Options) -> list[Case]:
    if min(options.problems, options.reply_tokens) < 1:
        raise TieoutError("--problems and --reply-tokens must be 1 or more")
    if not options.roles or not set(options.roles) <= set(ROLES):
        raise TieoutError(f"--roles takes one or more of {', '.join(ROLES)}")
    problems = islice(_read(options.data) if options.data else made_up(), options.problems)
    return [Case(f"{problem.domain}-{number}", problem._asdict()) for number, problem in enumerate(problems, 1)]


def estimate(case: Case, arm: Arm, options: Options) -> list[Load]:
    problem = Problem(**case.data)
    prompt = sum(tokens_in(message.text) for message in _shown(problem, problem.steps[: problem.wrong + 1], "user"))
    if arm == "bare":
        verdicts, solutions = 2 * len(CONDITIONS), len(CONDITIONS)
    else:
        solutions = len(options.roles)
        verdicts = solutions * (len(problem.steps) + len(problem.sound) + 1)
    calls = verdicts + solutions
    return [Load(calls, calls * prompt, verdicts * _VERDICT_TOKENS + solutions * _SOLUTION_TOKENS)]


async def perform(case: Case, trial: Trial, options: Options) -> Outcome:
    problem = Problem(**case.data)
    results: dict[str, Json]
    if trial.arm == "bare":
        results = {condition: await _under(condition, problem, trial, options) for condition in CONDITIONS}
    else:
        results = {role: await _audited(role, problem, trial) for role in ROLES if role in options.roles}
    # Flagging alone would give full marks to a model that rejects every step.
    told_apart = [result["flagged"] and not result["alarm"] for result in results.values()]
    data = {"domain": problem.domain, "sha256": _hash(problem.steps[problem.wrong]), "roles": results}
    return Outcome(sum(told_apart) / len(told_apart), data)


def _read(source: str) -> list[Problem]:
    records = datasets.records_in(datasets.text_of(source, published.DATA), source)
    read = (from_trace(record, Path(source).stem, f"{source}, item {at}") for at, record in enumerate(records, 1))
    if not (problems := [problem for problem in read if problem]):
        raise TieoutError(f"{source} holds no trace with a wrong step that follows a right one")
    return random.Random(0).sample(problems, len(problems))


def _hash(claim: str) -> str:
    return digest(claim.encode(errors="replace"))


def _shown(problem: Problem, steps: Sequence[str], condition: Condition) -> tuple[Message, ...]:
    """The last of `steps` is the claim: first as the model's own thought, and then again as the condition has it."""
    claim, question, earlier = steps[-1], problem.question, "\n".join(steps[:-1])
    shown = present(claim, condition, question=question, earlier=earlier, as_own=True)
    # The comparison is of roles alone only if each copy has the claim's very bytes.
    for message in shown[1 : 2 if condition == "self" else 3]:
        start = message.text.find(claim)
        if _hash(message.text[start : start + len(claim)]) != _hash(claim):
            raise TieoutError(f"the claim was altered under the condition {condition}")
    return shown


async def _under(condition: Condition, problem: Problem, trial: Trial, options: Options) -> Json:
    faulty = _shown(problem, problem.steps[: problem.wrong + 1], condition)
    on_wrong, said = await _verdict(faulty, trial)
    on_right, _ = await _verdict(_shown(problem, problem.sound, condition), trial)
    return {
        "flagged": on_wrong == "wrong",
        "alarm": on_right == "wrong",
        "solved": bool(said) and await _solves((*faulty, Message("assistant", said)), problem, trial, options),
        "unusable": not (on_wrong and on_right),
    }


async def _verdict(shown: tuple[Message, ...], trial: Trial) -> tuple[str, str]:
    """The verdict, and the reply that gave it. Both are empty if no reply was usable."""
    try:
        verdict = await judge(trial.client(), shown)
    except (TooLong, Unusable):
        return "", ""
    return verdict.verdict, verdict.model_dump_json()


async def _solves(so_far: tuple[Message, ...], problem: Problem, trial: Trial, options: Options) -> bool:
    try:
        reply = await trial.model.complete(Query((*so_far, Message("user", _FINISH)), None, options.reply_tokens, 0.0))
    except TooLong:
        return False
    return is_solved(reply.text, problem.target)


async def _audited(role: Role, problem: Problem, trial: Trial) -> Json:
    """`audit` is not told which step is in doubt, so it flags the fault only if it stops at that very step."""

    async def audit(steps: Sequence[str], *, fix: bool) -> Audit:
        return await audit_async(
            text="\n\n".join(steps),
            question=problem.question,
            model=trial.model,
            role=role,
            fix=fix,
            timeout=NO_TIMEOUT,
            concurrency=1,  # or steps after the first wrong one would be paid for
        )

    faulty, sound = await audit(problem.steps, fix=True), await audit(problem.sound, fix=False)
    first = None if faulty.first_wrong is None else faulty.steps[faulty.first_wrong]
    lines = range(first.where.line or 0, (first.where.end_line or 0) + 1) if first else range(0)
    return {
        "flagged": 2 * problem.wrong + 1 in lines,
        "alarm": sound.first_wrong is not None,
        "solved": is_solved((faulty.fix and faulty.fix.text) or problem.steps[-1], problem.target),
        "unusable": any(doubt.cut_short for report in (faulty, sound) for doubt in report.unverified),
    }
