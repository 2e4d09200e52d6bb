"""What IFScale published (Jaroslawicz, Whiting, Shah and Maamari, arXiv 2507.11538)."""

from __future__ import annotations

from tieout.studies.analysis import Figure, Series, Table
from tieout.studies.datasets import on_github

COUNTS = range(10, 501, 10)
HEADLINE_COUNTS = (10, 50, 100, 250, 500)  # those of the leaderboard
DATA = {
    "ifscale": on_github(
        "DistylAI/distylai.github.io",
        "4ee2d961c9847993d8101d32be0d9b3f888ba94c",
        "src/inputs/pruned_rules.csv",
        "25087d609c5b917d938237b8a6ae6ea1bf1ba04fb8b416ccc765530828b42edd",
    )
}

# Accuracy at each of HEADLINE_COUNTS, and the shape that the study names.
MODELS = {
    "gemini-2.5-pro (high)": ((100.0, 99.6, 98.4, 84.8, 68.9), "threshold"),
    "o3 (high)": ((100.0, 99.6, 98.2, 97.8, 62.8), "threshold"),
    "claude-3.7-sonnet": ((100.0, 99.6, 94.8, 72.9, 52.7), "linear"),
    "gpt-4.1": ((98.0, 98.8, 95.4, 74.0, 48.9), "linear"),
    "llama-4-scout": ((100.0, 54.4, 27.2, 9.3, 6.7), "exponential"),
}

SERIES = tuple(
    Series(
        name,
        tuple((count, Figure(value, unit="%")) for count, value in zip(HEADLINE_COUNTS, values, strict=True)),
        published=True,
    )
    for name, (values, _) in MODELS.items()
)
TABLE = Table(
    "Rules kept, in IFScale",
    ("Model", *(f"{count} rules" for count in HEADLINE_COUNTS), "Shape"),
    tuple((series.model, *(figure for _, figure in series.points), MODELS[series.model][1]) for series in SERIES),
    "Models of 2025, on the study's own 500 words, with five runs each. The shapes are as the study names them.",
    published=True,
)
