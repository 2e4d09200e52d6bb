"""What Lenz published (version 1.0, doi 10.5281/zenodo.20344847), and the public sets of claims."""

from __future__ import annotations

from tieout.studies.analysis import Figure, Series, Table
from tieout.studies.datasets import on_github
from tieout.studies.statistics import wilson

DATA = {
    "lenz": on_github(
        "lenzhq/lenz-research",
        "2fb03e6ceebdb05414e951c292397c8a30d63408",
        "studies/llm-disagreement/data/claims.json",
        "5949a2e434e7f6f00b964085c4acdc4b3e5fa23e4716e9f1cca96f6a16f0cec8",
    ),
    "factcheck": on_github(
        "yuxiaw/Factcheck-GPT",
        "a9e6a04a953ad880806529c504a679dd1ad06528",
        "subtasks/subtask4_claim_factuality.jsonl",
        "b87f971ce324c87e0427f100fe24b50594b9d44e3a764490b1bef188917dbae1",
    ),
}

_CLAIMS = 1000
_ALPHA = 0.639
_DISSENT = {"Unanimous": 328, "1 dissenter": 224, "2 dissenters": 316, "No majority": 132}
_DISTANCES = (328, 329, 132, 211)


def _of_all(count: int) -> Figure:
    return Figure.percent(wilson(count, _CLAIMS), _CLAIMS)


DISTANCES = Series(
    "Lenz's five models", tuple((str(at), _of_all(n)) for at, n in enumerate(_DISTANCES)), published=True
)
TABLE = Table(
    "Disagreement, in Lenz",
    ("Measure", "Figure"),
    (
        *((pattern, _of_all(count)) for pattern, count in _DISSENT.items()),
        *((f"Distance {distance}", figure) for distance, figure in DISTANCES.points),
        ("Ordinal α", Figure(_ALPHA, n=_CLAIMS, places=3)),
        ("Pairwise agreement", "53% to 75%"),
        ("Peer agreement", "69% to 81%"),
    ),
    "Five frontier models of 2026, forced to choose, on 1,000 claims with no known truth. "
    "The counts of dissenters and the ranges of agreement are from other people's summaries of the study.",
    published=True,
)
