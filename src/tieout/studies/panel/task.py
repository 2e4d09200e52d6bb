"""One model's vote on one claim: forced to choose, or as a member of the panel of `tieout claims`."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass
from typing import Any

from tieout.errors import TieoutError
from tieout.history.disk import digest
from tieout.models.base import TooLong
from tieout.models.sizes import tokens_in
from tieout.panel import prompts
from tieout.panel.evidence import Evidence
from tieout.panel.members import ModelMember
from tieout.panel.results import LABELS, Answer, Claim
from tieout.report import Location
from tieout.studies import datasets
from tieout.studies.options import option
from tieout.studies.panel import published
from tieout.studies.study import Arm, Case, Load, Outcome
from tieout.studies.trial import Trial

UNKNOWABLE = "unknowable"  # the label of a claim that no model could know the truth of

_FORCED = """\
{dated}Claim: {claim}

Which label fits the claim: True, Mostly True, Misleading or False? Reply with that label and nothing else."""
# What a file may say of a claim, and the side that this is. Factcheck-Bench's third label settles nothing.
_TRUTHS: dict[str | None, str | None] = {
    **dict.fromkeys(LABELS[:2], "true"),
    **dict.fromkeys(LABELS[2:], "false"),
    UNKNOWABLE: UNKNOWABLE,
    "not_enough_evidence": None,
    "": None,
}
_TRIES = 2
_LABEL_TOKENS, _BALLOT_TOKENS = 5, 60  # for the estimate alone


@dataclass(frozen=True)
class Options:
    data: str = option("", "claims in JSON or JSON Lines, or 'lenz' or 'factcheck' to download those", metavar="PATH")
    reply_tokens: int = option(2048, "the longest bare reply")


def cases(options: Options) -> list[Case]:
    if options.reply_tokens < 1:
        raise TieoutError("--reply-tokens must be 1 or more")
    if not options.data:
        records = datasets.records_in(datasets.shipped("tieout.studies.panel", "claims.jsonl"), "claims.jsonl")
        return [_case(record, "claims.jsonl") for record in records]
    records = datasets.records_in(datasets.text_of(options.data, published.DATA), options.data)
    read = (_case(record, f"{options.data}, item {number}") for number, record in enumerate(records, 1))
    distinct = list({case.id: case for case in read}.values())
    if not distinct:
        raise TieoutError(f"{options.data} holds no claims")
    return random.Random(0).sample(distinct, len(distinct))  # a file may be in order of date or subject


def estimate(case: Case, arm: Arm, options: Options) -> list[Load]:
    if arm == "bare":
        return [Load(1, tokens_in(_forced(case)), _LABEL_TOKENS)]
    return [Load(1, sum(tokens_in(message.text) for message in prompts.vote(_claim(case), (), None)), _BALLOT_TOKENS)]


async def perform(case: Case, trial: Trial, options: Options) -> Outcome:
    if trial.arm == "bare":
        answer = await _choose(case, trial, options)
    else:
        answer = (await ModelMember(trial.client()).vote(_claim(case), Evidence(()))).answer
    truth = case.data["truth"]
    score = float(side_of(answer) == truth) if truth in ("true", "false") else None
    return Outcome(score, {"answer": answer, "truth": truth})


def side_of(answer: str | None) -> str | None:
    """Whether a label counts as "true" or "false". None for any other answer."""
    return _TRUTHS[answer] if answer in LABELS else None


def _case(record: dict[str, Any], place: str) -> Case:
    claim, label = record.get("claim"), record.get("label")
    if not isinstance(claim, str) or not claim.strip():
        raise TieoutError(f'{place}: it has no "claim"')
    if (label := "" if label is None else str(label).strip().lower()) not in _TRUTHS:
        raise TieoutError(f'{place}: its "label" must be one of {", ".join((*LABELS, UNKNOWABLE))}, or left out')
    data = {"claim": claim.strip(), "date": str(record.get("date") or ""), "truth": _TRUTHS[label]}
    return Case(digest(claim.strip().encode(errors="replace"))[:12], data)


def _forced(case: Case) -> str:
    return _FORCED.format(dated=f"Date: {case.data['date']}\n" * bool(case.data["date"]), claim=case.data["claim"])


def _claim(case: Case) -> Claim:
    return Claim(case.data["claim"], Location(case.id), f"Said on {case.data['date']}." * bool(case.data["date"]))


async def _choose(case: Case, trial: Trial, options: Options) -> Answer:
    """The first line or sentence must be a label. As in the study, a reply that is not is asked for once more."""
    for _ in range(_TRIES):
        try:
            reply = await trial.ask(_forced(case), max_tokens=options.reply_tokens, temperature=0.0)
        except TooLong:
            break
        first = re.split(r"[\n.]", reply.text.rpartition("</think>")[2].strip())[0]
        said = " ".join(re.findall(r"[^\W_]+", first.lower())).removeprefix("label ")
        for label in LABELS:
            if said == label:
                return label
    return "abstained"
