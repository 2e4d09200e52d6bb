"""`tieout.steps()`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tieout.api.paths import content_of
from tieout.api.waiting import wait_for
from tieout.delegation import labelling, splitting, transcripts
from tieout.delegation.marking import Marking
from tieout.delegation.policy import Policy
from tieout.delegation.results import AgentStep, Steps
from tieout.errors import TieoutError
from tieout.models.base import Model

PathName = str | os.PathLike[str]

UNNAMED = "input"


def steps(
    path: PathName | None = None,
    *,
    text: str | bytes | None = None,
    asked: str = "",
    wanted: Iterable[int | str] = (),
    unwanted: Iterable[int | str] = (),
    folder: PathName = ".",
    model: str | Model | None = None,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> Steps:
    """Split a transcript, or `text`, into steps, and say what kind of work each is and whose idea it was.

    `asked` is the request, for a log that does not hold it. `folder` is the project whose policy and marks apply.
    The steps in `wanted` and `unwanted`, by number or id, are marked so; nothing else is written.
    Raises TieoutError if the transcript cannot be read.
    """
    name = UNNAMED if path is None else os.fspath(path)
    policy = Policy.load(folder)
    transcript = transcripts.read(name, content_of(path, text))
    exchanges = [each._replace(request=each.request or asked.strip()) for each in splitting.split(transcript.entries)]
    result = Steps(name, transcript.format, tuple(labelling.label(exchanges, transcript.folder)), transcript.skipped)
    if model:
        from tieout.delegation.opinions import relabel
        from tieout.models.naming import connect

        client = connect(model, budget=budget, timeout=timeout, concurrency=concurrency, cache=cache)
        result = wait_for(relabel(client, result))
    marking = Marking(result.with_steps(_decided(result, exchanges, policy)), folder)
    yes, no = ([marking.find(each) for each in _several(names)] for names in (wanted, unwanted))
    if both := [step for step in yes if step in no]:
        raise TieoutError(f"step {both[0].number} cannot be both wanted and unwanted")
    marking.mark([*((step, True) for step in yes), *((step, False) for step in no)])
    return marking.result


def _several(names: Iterable[int | str]) -> Iterable[int | str]:
    return [names] if isinstance(names, str | int) else names


def _decided(result: Steps, exchanges: Sequence[splitting.Exchange], policy: Policy) -> Iterator[AgentStep]:
    for turn, exchange in zip(result.turns, exchanges, strict=True):
        for step, piece in zip(turn.steps, exchange.pieces, strict=True):
            decision = policy.decide(step.act, piece.entry.arguments if step.tool else None, turn.request)
            yield replace(step, protocol=decision.protocol, protocol_why=decision.why)
