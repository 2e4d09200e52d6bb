"""From the options to the chains to run, and what each will cost."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence

from tieout.editor import prompts
from tieout.errors import TieoutError
from tieout.models.sizes import tokens_in
from tieout.studies.relay import delegate52, proposals, sizing
from tieout.studies.relay.environments import Environment, shipped, size_of
from tieout.studies.relay.options import SMALL_DISTRACTORS, SMALL_DOCUMENT, Options
from tieout.studies.study import Arm, Case, Load

# A user's files are held to the sizes of the study's, in tokens.
_LARGEST_OWN_DOCUMENT = 5000
_OWN_DISTRACTORS = 8000

# What a call takes beside the files, in tokens.
_INSTRUCTION = 150
_PLAN = 80
_ACTIONS = 400
_VERDICT = 50
_LINE_NUMBERS = 1.2  # `edit` shows them, which makes a file so much longer
_ATTEMPTS = 1.5  # of the three that `edit` may take


def cases(options: Options) -> list[Case]:
    everything = _load(options)
    chosen = _taking_turns(_of_domains(everything, options.domains), options.seed)
    sizes = dict.fromkeys(options.document_tokens or [SMALL_DOCUMENT if options.small else 0])
    fitted = [(_fitted(item, size, everything, options), size) for item in chosen for size in sizes]
    return [
        Case(
            environment.id + f"@{size}" * bool(size) + f"#{chain + 1}" * bool(chain),
            {"environment": environment.model_dump(mode="json"), "cut_to": size},
        )
        for chain in range(options.chains)
        for environment, size in fitted
    ]


def estimate(case: Case, arm: Arm, options: Options) -> list[Load]:
    environment = Environment.model_validate(case.data["environment"])
    document, steps = size_of(environment.document), 2 * options.round_trips
    shown = document + size_of(environment.distractors) + _INSTRUCTION
    if arm == "bare":
        loads = [Load(steps, steps * shown, steps * document)]
    else:
        read = tokens_in(prompts.PLAN) + _INSTRUCTION + _ATTEMPTS * (tokens_in(prompts.EDIT) + _LINE_NUMBERS * shown)
        written = _PLAN + _ATTEMPTS * _ACTIONS
        loads = [Load(round(steps * (1 + _ATTEMPTS)), round(steps * read), round(steps * written))]
    if options.judge:
        trips = options.round_trips
        loads.append(Load(trips, trips * 2 * (document + _INSTRUCTION), trips * _VERDICT, "judge"))
    if not environment.edits:
        proposer = "proposer" if options.proposer else ""
        loads.append(Load(1, document + tokens_in(proposals.PROMPT), proposals.REPLY_TOKENS // 2, proposer))
    return loads


def _load(options: Options) -> list[Environment]:
    if options.documents:
        return proposals.environments_in(options.documents)
    return delegate52.load(options.data) if options.data else shipped()


def _of_domains(environments: Sequence[Environment], domains: Sequence[str]) -> list[Environment]:
    known = sorted({environment.domain for environment in environments})
    if unknown := [domain for domain in domains if domain not in known]:
        raise TieoutError(f"there is no domain {unknown[0]!r}; the domains are {', '.join(known)}")
    return [environment for environment in environments if not domains or environment.domain in domains]


def _taking_turns(environments: Sequence[Environment], seed: int) -> list[Environment]:
    """Shuffled, with one of each domain before a second of any, so that the first few are a fair sample."""
    seen: Counter[str] = Counter()

    def turn(environment: Environment) -> int:
        seen[environment.domain] += 1
        return seen[environment.domain]

    return sorted(random.Random(seed).sample(environments, len(environments)), key=turn)


def _fitted(environment: Environment, size: int, everything: Sequence[Environment], options: Options) -> Environment:
    own = bool(options.documents)
    if size or own:
        environment = sizing.with_document_of(environment, size or _LARGEST_OWN_DOCUMENT)
    if options.no_distractors:
        return environment.model_copy(update={"distractors": {}})
    tokens = options.distractor_tokens or (SMALL_DISTRACTORS if options.small else _OWN_DISTRACTORS * own)
    if not tokens:
        return environment
    spare = (other.document if own else other.distractors for other in everything)
    return sizing.with_distractors_of(environment, tokens, spare)
