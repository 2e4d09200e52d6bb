"""WiCE and Factcheck-Bench as claims with their evidence, divided once into items for tuning and items for testing."""

from __future__ import annotations

import hashlib
import json
import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from tieout.panel import entailment, statements
from tieout.panel.evidence import Evidence
from tieout.panel.results import Claim
from tieout.report import Location

TUNING = 120  # items of each set
TESTING = 250  # at most


class Case(NamedTuple):
    text: str
    context: str
    paragraphs: Sequence[str]
    supported: bool
    refuted: bool | None  # None where the set has no such label

    @property
    def claim(self) -> Claim:
        return Claim(self.text, Location("claim"), self.context)

    @property
    def evidence(self) -> Evidence:
        return Evidence(statements.in_files({"evidence.txt": "\n\n".join(self.paragraphs).encode()}))


class Division(NamedTuple):
    tuning: list[Case]
    testing: list[Case]


def load(data: Path) -> dict[str, Division]:
    return {"WiCE": _divided(_wice(data)), "Factcheck-Bench": _divided(_factcheck(data))}


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _wice(data: Path) -> list[Case]:
    """A claim that is partly supported counts as not supported."""
    cases = []
    for row in rows(data / "wice/claim_dev.jsonl"):
        before = statements.split(row["meta"]["claim_context"])[-1:]
        context = ": ".join([row["meta"]["claim_title"], *before])
        cases.append(Case(row["claim"], context, row["evidence"], row["label"] == "supported", None))
    return cases


def _factcheck(data: Path) -> list[Case]:
    """A claim is supported if a passage completely supports it, and otherwise refuted if one refutes it."""
    by_claim: dict[str, list[dict[str, Any]]] = {}
    for row in rows(data / "factcheck-bench/subtask3_claim_evidence_stance.jsonl"):
        by_claim.setdefault(row["claim"], []).append(row)
    cases = []
    for claim, passages in by_claim.items():
        stances = {passage["stance"] for passage in passages}
        supported = "completely-support" in stances
        paragraphs = list(dict.fromkeys(passage["evidence"] for passage in passages))
        cases.append(Case(claim, "", paragraphs, supported, "refute" in stances and not supported))
    return cases


def _divided(cases: Sequence[Case]) -> Division:
    shuffled = sorted(cases, key=lambda case: hashlib.sha256(case.text.encode()).digest())
    return Division(shuffled[:TUNING], shuffled[TUNING : TUNING + TESTING])


class Log:
    """Results by key, appended to a file as they come, so that a run can resume and be scored again for nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = {row["key"]: row["value"] for row in rows(path)} if path.exists() else {}

    def get(self, key: Sequence[str], work: Callable[[], Any]) -> Any:
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
        if digest not in self._values:
            self._values[digest] = work()
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": digest, "value": self._values[digest]}) + "\n")
        return self._values[digest]

    def scorer(self, model: str) -> entailment.Scorer:
        """The model is loaded only if some pair is not in the log."""
        loaded = cache(lambda: entailment.load(model))
        return lambda *pair: entailment.Scores(*self.get((model, *pair), lambda: loaded()(*pair)))


def balanced_accuracy(said: Sequence[bool], truth: Sequence[bool]) -> float:
    recalls = [[guess == kind for guess, real in zip(said, truth, strict=True) if real == kind] for kind in set(truth)]
    return fmean(map(fmean, recalls))


def with_interval(said: Sequence[bool], truth: Sequence[bool]) -> str:
    """Balanced accuracy, with a 95% interval by the bootstrap."""
    draw, places = random.Random(0), range(len(truth))
    samples = (draw.choices(places, k=len(truth)) for _ in range(1000))
    figures = sorted(balanced_accuracy([said[at] for at in some], [truth[at] for at in some]) for some in samples)
    return f"{balanced_accuracy(said, truth):.1%} ({figures[25]:.0%}-{figures[974]:.0%})"


def share(hits: Iterable[bool]) -> str:
    marks = list(hits)
    return f"{sum(marks)} of {len(marks)}" + (f" ({fmean(marks):.1%})" if marks else "")
