"""The protocol: round trips in a chain, each starting from what the last one left."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice

from tieout import checker
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.models.base import TooLong
from tieout.report import Finding
from tieout.studies.relay import judging, matching, proposals, scoring, signs
from tieout.studies.relay.arms import Failure, Step, interact
from tieout.studies.relay.environments import Environment, Files, Pair, encoded, size_of
from tieout.studies.relay.options import Options
from tieout.studies.relay.results import Ending, Run, Trip
from tieout.studies.study import Case, Outcome
from tieout.studies.trial import Trial


async def perform(case: Case, trial: Trial, options: Options) -> Outcome:
    environment = Environment.model_validate(case.data["environment"])
    edits = environment.edits or await proposals.edits_for(environment, trial)
    made = {name for pair in edits for name in pair.files}
    distractors = {name: text for name, text in environment.distractors.items() if name not in made}
    seed = f"{options.seed} {case.id}"
    chain = _Chain(environment.document, distractors, trial, options, random.Random(seed))
    # Drawn apart from the order of the files, so that every arm and model meets the same edits whatever it does.
    drawn = islice(_cycles(edits, random.Random(seed)), options.round_trips)
    trips = tuple([await chain.round_trip(pair) for pair in drawn])
    sizes = size_of(environment.document), size_of(distractors)
    run = Run(environment.id, environment.domain, *sizes, case.data["cut_to"], trips)
    return Outcome(run.score(len(trips)), asdict(run))


def _cycles(edits: Sequence[Pair], chance: random.Random) -> Iterator[Pair]:
    """Every edit comes once before any comes again."""
    while True:
        yield from chance.sample(edits, len(edits))


class _Chain:
    def __init__(
        self, original: Files, distractors: Files, trial: Trial, options: Options, chance: random.Random
    ) -> None:
        self._original, self._document, self._distractors = original, original, distractors
        self._trial, self._options, self._chance = trial, options, chance
        self._begun = False

    async def round_trip(self, pair: Pair) -> Trip:
        ending, why = await self._there_and_back(pair)
        score = scoring.kept(self._original, self._document)
        matches = matching.exact(self._original, self._document), matching.token_match(self._original, self._document)
        return Trip(pair.name, ending, why, score.preservation, score.deletion, score.corruption, *matches)

    async def _there_and_back(self, pair: Pair) -> tuple[Ending, str]:
        """Where either step fails, the document is as the round trip found it."""
        start = self._document
        forward = self._step(pair.forward, start, pair.files or tuple(self._original))
        edited = await self._interact(forward)
        if isinstance(edited, Failure):
            if edited.attempt:
                self._trial.keep_edit(forward.request, start, edited.attempt, accepted=False, why=edited.why)
            return edited.kind, f"forward: {edited.why}"
        happened = signs.happened(pair.signs, start, edited) and await judging.agrees(forward, edited, self._trial)
        if not happened:
            self._trial.keep_edit(forward.request, start, edited, accepted=False, why="the edit did not happen")
        backward = self._step(pair.backward, edited, tuple(self._original))
        returned = await self._interact(backward)
        if isinstance(returned, Failure):
            if returned.attempt and not matching.exact(start, returned.attempt):
                self._trial.keep_edit(backward.request, edited, returned.attempt, accepted=False, why=returned.why)
            return returned.kind, f"backward: {returned.why}"
        self._document = returned
        if not happened:
            return "not done", "forward: the edit did not happen"
        self._keep(forward, backward, returned)
        if not signs.undone(pair.signs, start, edited, returned):
            return "not done", "backward: the edit did not happen"
        return "completed", ""

    def _step(self, instruction: str, document: Files, wanted: tuple[str, ...]) -> Step:
        names = sorted({*document, *self._distractors})
        return Step(instruction, document, wanted, self._distractors, tuple(self._chance.sample(names, len(names))))

    async def _interact(self, step: Step) -> Files | Failure:
        begun, self._begun = self._begun, True
        try:
            return await interact(step, self._trial, self._options)
        except TooLong as error:
            if begun:
                return Failure("cut off", "the files no longer fit the model's context")
            raise TieoutError(f"the files do not fit the model's context; try --small ({error})") from None

    def _keep(self, forward: Step, backward: Step, returned: Files) -> None:
        """Store the steps on which the check and the round trip agree. Either alone can be mistaken."""
        start, edited = forward.document, backward.document
        if matching.exact(start, returned):
            if not _findings(forward, edited):
                self._trial.keep_edit(forward.request, start, edited, accepted=True)
            self._trial.keep_edit(backward.request, edited, returned, accepted=True)
        elif scoring.kept(start, returned).preservation < 1:
            for step, result in ((forward, edited), (backward, returned)):
                if damage := [finding.message for finding in _findings(step, result) if finding.level == "damage"]:
                    self._trial.keep_edit(step.request, step.document, result, accepted=False, why=damage[0])


def _findings(step: Step, result: Files) -> Sequence[Finding]:
    return checker.compare(encoded(step.document), encoded(result), Contract(step.request)).findings
