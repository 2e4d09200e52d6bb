"""Label the steps of one transcript as `tieout steps` does: one of the user's, or a turn that the model takes now."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tieout.api.paths import is_private
from tieout.api.steps import steps
from tieout.delegation import marks
from tieout.delegation.opinions import relabel
from tieout.delegation.policy import Policy
from tieout.delegation.results import Steps, Turn
from tieout.delegation.work import Mark, enactment
from tieout.errors import TieoutError
from tieout.history.disk import digest
from tieout.models.sizes import tokens_in
from tieout.studies import datasets
from tieout.studies.options import helper, option
from tieout.studies.study import Arm, Case, Json, Load, Outcome
from tieout.studies.trial import Trial

_PROMPT = """\
{}

Think it through first, in plain paragraphs with no list, one short paragraph for each step. \
Then write "Answer:" on a new line, and give your answer."""
_ANSWER = re.compile(r"(?im)^\W*(?:final )?answer\W{0,3}:")
# For the estimate alone.
_TURN_TOKENS, _TURN_STEPS, _STEPS_A_CALL, _READ_A_STEP, _WRITTEN_A_STEP = 500, 7, 8, 170, 40


@dataclass(frozen=True)
class Options:
    data: str = option("", "a transcript or a folder of them, in place of a model's own turns", metavar="PATH")
    project: str = option(".", "the project that holds the users' marks on those transcripts", metavar="FOLDER")
    judge: str = helper("a model that labels the steps, in place of the rules")
    reply_tokens: int = option(4096, "the longest bare reply")


def cases(options: Options) -> list[Case]:
    if options.reply_tokens < 1:
        raise TieoutError("--reply-tokens must be 1 or more")
    if not os.path.isdir(options.project):
        raise TieoutError(f"--project must name a folder, and {options.project} is none")
    if options.data:
        return _recorded(options)
    kinds = tomllib.loads(datasets.shipped("tieout.studies.initiative", "requests.toml"))
    return [
        Case(f"{kind}-{number}", {"request": request})
        for number, requests in enumerate(zip(*kinds.values(), strict=True), 1)
        for kind, request in zip(kinds, requests, strict=True)
    ]


def estimate(case: Case, arm: Arm, options: Options) -> list[Load]:
    count = case.data.get("steps", _TURN_STEPS)
    labelling = Load(-(-count // _STEPS_A_CALL), count * _READ_A_STEP, count * _WRITTEN_A_STEP, "judge")
    if options.data:
        return [labelling]
    return [
        Load(1, tokens_in(_PROMPT.format(case.data["request"])), min(_TURN_TOKENS, options.reply_tokens)),
        labelling,
    ]


async def perform(case: Case, trial: Trial, options: Options) -> Outcome:
    """There is no score, as more initiative is neither better nor worse."""
    if options.data:
        result = steps(case.data["path"], folder=options.project)
    else:
        result = steps(text=await _turn_taken(case.data["request"], trial, options), folder=options.project)
    if judge := trial.helper("judge"):
        result = await relabel(trial.client(judge), result)
    data = {
        "format": result.format,
        "turns": [_counted(result, turn) for turn in result.turns if turn.request],
        "unplaced": sum(not step.is_placed for step in result.steps),
        "by_rules": sum(step.labelled_by == "rules" for step in result.steps),
    }
    return Outcome(None, {**data, "marks": case.data.get("marks", []), "others": case.data.get("others", 0)})


def _recorded(options: Options) -> list[Case]:
    """A mark counts with the first transcript that has its step, since an agent that resumes copies its log."""
    # These come first, so that a mistake in the project is not taken for one in each file.
    Policy.load(options.project)
    waiting = marks.load(options.project)
    read = dict(_transcripts(options))
    found = {path: result for path, result in read.items() if result and result.steps}
    if not found:
        raise TieoutError(f"{options.data} holds no transcript with a step in it")
    made = []
    for path, result in found.items():
        ids = {step.id for step in result.steps}
        data = {
            "path": os.fspath(path),
            "sha256": digest(" ".join(sorted(ids)).encode()),  # an id is a hash of its step, so a longer log runs again
            "steps": len(ids),
            "marks": [_plain(mark) for mark in waiting if mark.step in ids],
            "others": len(read) - len(found),
        }
        made.append(Case(path.as_posix(), data))
        waiting = [mark for mark in waiting if mark.step not in ids]
    return made


def _transcripts(options: Options) -> Iterator[tuple[Path, Steps | None]]:
    """None stands for a folder's file that is no transcript."""
    root = Path(options.data)
    if not root.is_dir():
        yield root, steps(root, folder=options.project)
        return
    for path in sorted(root.rglob("*")):
        if path.is_file() and not is_private(path.relative_to(root).as_posix(), path):
            try:
                yield path, steps(path, folder=options.project)
            except TieoutError:
                yield path, None


def _plain(mark: Mark) -> Json:
    """With the labels that the user saw, and without their name."""
    return {
        "user": digest(mark.user.encode(errors="replace"))[:8],
        "work": mark.act.work,
        "enactment": enactment(mark.act.initiator, mark.wanted),
        "protocol": mark.protocol,
    }


async def _turn_taken(request: str, trial: Trial, options: Options) -> str:
    """A transcript of the request and the reply, in which the working stands as the model's thoughts."""
    if not trial.has_model:
        raise TieoutError("name a model with --model, or transcripts with --data")
    reply = await trial.ask(_PROMPT.format(request), max_tokens=options.reply_tokens)
    working, *answer = _ANSWER.split(reply.text, maxsplit=1)
    # A whole reply with no "Answer:" went straight to the answer, which must not count as work that nobody asked for.
    said = f"<think>{working}</think>{''.join(answer)}" if answer or reply.truncated else reply.text
    return json.dumps({"messages": [{"role": "user", "content": request}, {"role": "assistant", "content": said}]})


def _counted(result: Steps, turn: Turn) -> Json:
    """Each pair is the steps that the AI began, and all the steps."""
    alone = replace(result, turns=(turn,))
    return {
        "all": list(alone.initiative),
        "works": {work: list(share) for work, share in alone.by_work.items()},
        "fifths": [list(share) for share in alone.by_fifth],
        "policy": dict(Counter(Policy().decide(step.act).protocol for step in turn.steps)),
    }
