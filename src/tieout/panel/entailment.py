"""A small local model that says whether the evidence entails a claim. It needs no key, and writes no text."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple

from tieout import progress
from tieout.checker.prose.invariants import facts_in, keys_in, survives
from tieout.checker.tokens import has_cjk
from tieout.errors import TieoutError, missing_extra
from tieout.panel.evidence import Evidence
from tieout.panel.results import Answer, Claim, Vote
from tieout.panel.statements import Statement, terms_of

NAME = "entailment"
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

# These three are what benchmarks/claims.py finds best on its tuning items.
POWER = 0.1
SUPPORTED = 0.58
REFUTED = 0.51

_SURE = 0.9
_WITHOUT_A_FIGURE = 0.4  # less than SUPPORTED, so that such a claim is never called true
_MOST_TOKENS = 512


class Scores(NamedTuple):
    entailed: float
    contradicted: float


Scorer = Callable[[str, str], Scores]  # of a premise and a hypothesis


class Reading(NamedTuple):
    """What the model made of a claim, before any threshold."""

    closest: Sequence[Statement] = ()
    entailed: float = 0.0  # by those together, or by the first alone
    contradicted: float = 0.0  # by the first
    overlap: float = 0.0  # the share of the claim's words that they hold
    overlap_of_first: float = 0.0
    missing: tuple[str, ...] = ()  # the claim's figures that they lack


def read(claim: Claim, evidence: Evidence, score: Scorer) -> Reading:
    closest = evidence.closest(claim.text, claim.context)
    if not closest:
        return Reading()
    first, together = closest[0].text, " ".join(each.text for each in evidence.in_order(closest))
    alone = score(first, claim.text)
    joined = score(together, claim.text) if len(closest) > 1 else alone
    keys = keys_in(together)
    figures = (fact for fact in facts_in(claim.text) if fact.kind == "figure")
    return Reading(
        closest,
        max(alone.entailed, joined.entailed),
        alone.contradicted,
        _overlap(claim.text, together),
        _overlap(claim.text, first),
        tuple(fact.text for fact in figures if not survives(fact, keys, together)),
    )


def _overlap(claim: str, text: str) -> float:
    words = terms_of(claim)
    return len(words & terms_of(text)) / len(words)


def support(reading: Reading, power: float = POWER) -> float:
    """The model is easily content with most of a claim, so words and figures that the evidence lacks count too."""
    return float(reading.entailed**power * reading.overlap * (_WITHOUT_A_FIGURE if reading.missing else 1))


def refutation(reading: Reading) -> float:
    """The model takes a statement on another subject for a contradiction, so the words must be shared."""
    return reading.overlap_of_first if reading.contradicted >= _SURE > reading.entailed else 0.0


def answer(reading: Reading) -> Answer:
    """The labels between true and false take a judgement that this model cannot make."""
    if refutation(reading) >= REFUTED:
        return "false"
    return "true" if support(reading) >= SUPPORTED else "cannot tell"


class EntailmentMember:
    def __init__(self, name: str, score: Scorer | None = None) -> None:
        self.name, self.notes = name, set[str]()
        self._model = model_of(name)
        with progress.stage("loading the entailment model"):
            self._score = score or load(self._model)
        self._turn = asyncio.Lock()

    async def vote(self, claim: Claim, evidence: Evidence) -> Vote:
        if self._model == DEFAULT_MODEL and has_cjk(claim.text):
            return Vote(self.name, "cannot tell", f"it reads only English; name another model as {NAME}:MODEL")
        async with self._turn:  # on a thread, so that the other members' calls go on meanwhile
            reading = await asyncio.to_thread(read, claim, evidence, self._score)
        if not reading.closest:
            return Vote(self.name, "cannot tell", "nothing in the evidence shares a word with it")
        said = answer(reading)
        quoted = evidence.in_order(reading.closest) if said == "true" else reading.closest[:1]
        reason = f"entailment {reading.entailed:.2f}, with {reading.overlap:.0%} of its words"
        reason = f"contradiction {reading.contradicted:.2f}" if said == "false" else reason
        reason += f"; {', '.join(reading.missing)} not found" * bool(reading.missing)
        return Vote(self.name, said, reason, tuple(statement.quote for statement in quoted))


def is_named(name: str) -> bool:
    return name.partition(":")[0] == NAME


def model_of(name: str) -> str:
    return name.partition(":")[2] or DEFAULT_MODEL


def load(model: str) -> Scorer:
    """`model` is a name on Hugging Face, or a folder. No code that comes with it is run."""
    try:
        torch, transformers = import_module("torch"), import_module("transformers")
    except ImportError as error:
        raise missing_extra(f"the panel member '{NAME}'", "entailment") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        classifier = transformers.AutoModelForSequenceClassification
        network = classifier.from_pretrained(model, trust_remote_code=False, dtype=torch.float32).eval()
    except (OSError, ValueError) as error:
        raise TieoutError(f"cannot load the entailment model {model}: {str(error).strip().splitlines()[0]}") from error
    labels = {label.lower(): index for index, label in network.config.id2label.items()}
    if "entailment" not in labels:
        raise TieoutError(f"{model} is no entailment model: its labels are {', '.join(labels)}")

    def score(premise: str, hypothesis: str) -> Scores:
        pair = tokenizer(premise, hypothesis, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            odds = network(**pair).logits[0].softmax(-1).tolist()
        return Scores(odds[labels["entailment"]], odds[labels["contradiction"]] if "contradiction" in labels else 0.0)

    return score
