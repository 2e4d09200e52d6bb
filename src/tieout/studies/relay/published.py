"""The study's own figures (arXiv 2604.15597 v1). It scores with a parser for each domain."""

from __future__ import annotations

from tieout.studies.analysis import Figure, Series, Table

# RS@2, RS@20, RS@20 with tools, RS@20 with no distractors, and the share of runs with a critical failure.
_MODELS: dict[str, tuple[float, float, float | None, float | None, float]] = {
    "Gemini 3.1 Pro": (96.8, 80.9, None, None, 38.1),
    "Claude 4.6 Opus": (94.2, 73.1, None, None, 49.7),
    "GPT 5.4": (94.3, 71.5, 68.3, 77.8, 55.2),
    "GPT 5.2": (92.7, 66.1, 63.4, 74.5, 60.7),
    "GPT 4.1": (88.9, 49.5, 40.4, 52.3, 79.5),
    "GPT 5 Nano": (30.3, 10.0, None, None, 97.2),
}
_PLOTTED = ("Gemini 3.1 Pro", "GPT 4.1")
_BY_SIZE = {1000: 91.4, 4000: 79.0, 10_000: 59.9}  # GPT 5.4's RS@20, by the document's tokens


def _percent(value: float) -> Figure:
    return Figure(value, unit="%")


TABLE = Table(
    "DELEGATE-52",
    ("Model", "RS@2", "RS@20", "With tools", "No distractors", "Runs with a critical failure"),
    tuple((model, *(None if x is None else _percent(x) for x in figures)) for model, figures in _MODELS.items()),
    "The study's RS takes no account of edits left undone, so it stands nearest to Kept. It comes from other documents "
    "and other scorers. Critical failures were 81-97% of the loss. Deletion was 70-73% of the weakest models' loss, "
    "and 22-27% of Claude 4.6's. After 100 interactions GPT 5.4 was at 58.7%.",
    published=True,
)
CURVES = tuple(
    Series(model, ((2, _percent(_MODELS[model][0])), (20, _percent(_MODELS[model][1]))), published=True)
    for model in _PLOTTED
)
SIZES = Series("GPT 5.4, RS@20", tuple((size, _percent(score)) for size, score in _BY_SIZE.items()), published=True)
