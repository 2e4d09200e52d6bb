"""Put IFScale's own runs through the analysis of `tieout bench density`, and compare with what the study published.

    uv run python benchmarks/studies_ifscale.py FOLDER

The folder holds per_sample.csv, omod_ratio_by_rules.csv and recency_by_rules.csv (from src/analysis) and results.csv
(from IFScale) of github.com/DistylAI/distylai.github.io at 4ee2d96. It exits 1 if a figure is not reproduced.
"""

from __future__ import annotations

import argparse
import csv
import sys
from collections.abc import Iterator
from pathlib import Path

from tieout.studies.analysis import Analysis, Figure
from tieout.studies.density import STUDY, published
from tieout.studies.density.shape import early_share
from tieout.studies.study import Row

Pair = tuple[str, float | None, float]  # what it is, tieout's figure, and the study's

# The leaderboard's name for a model, where it is not the last part of that in the runs.
NAMES = {
    "claude-opus-4 (r)": "claude-opus-4-high-reasoning",
    "claude-sonnet-4 (r)": "claude-sonnet-4-high-reasoning",
    "gemini-2.5-flash-preview": "gemini-2.5-flash-preview-05-20",
    "gemini-2.5-pro-preview": "gemini-2.5-pro-preview-high-reasoning",
    "gemini-2.5-pro (high)": "gemini-2.5-pro-preview-high-reasoning",
    "o3 (medium)": "o3",
    "o3 (high)": "o3-high-reasoning",
    "o4-mini (medium)": "o4-mini",
}
LAST_DIGIT = 0.05 + 1e-9  # the leaderboard has one decimal place
EXACT = 1e-6


def records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def short(model: str) -> str:
    return model.rpartition("/")[2]


def row_of(run: dict[str, str]) -> Row:
    data: dict[str, object] = {
        "rules": int(run["num_rules"]),
        "accuracy": float(run["accuracy"]) / 100,
        "omitted": float(run["omission_pct"]) / 100,
        "modified": float(run["modification_pct"]) / 100,
        "primacy": float(run["recency_ratio"]) if run["recency_ratio"] else None,
        "seconds": float(run["latency"]) if run["latency"] else None,
        "rejections": [],
    }
    return Row(short(run["model"]), "bare", f"{run['num_rules']}-{run['seed']}", data)


def curves(analysis: Analysis, title: str) -> dict[str, dict[int, float]]:
    (plot,) = (plot for plot in analysis.plots if plot.title == title)
    return {each.model: {int(x): y.value for x, y in each.points} for each in plot.series if not each.published}


def leaderboard(analysis: Analysis, folder: Path) -> Iterator[Pair]:
    (table,) = (table for table in analysis.tables if "Deviation" in table.columns)
    ours = {(row[0], row[2]): dict(zip(table.columns, row, strict=True)) for row in table.rows}
    for entry in records(folder / "results.csv"):
        for count in published.HEADLINE_COUNTS:
            for column, theirs in (("Kept", "accuracy"), ("Deviation", "std.dev")):
                figure = ours[NAMES.get(entry["Model"], entry["Model"]), count][column]
                value = figure.value if isinstance(figure, Figure) else None
                stated = float(entry[f"{count} Instructions {theirs}"].rstrip("%"))
                yield f"{entry['Model']}, {theirs} at {count}", value, stated


def aggregates(ours: dict[str, dict[int, float]], path: Path, column: str) -> Iterator[Pair]:
    for entry in records(path):
        model, count = short(entry["model"]), int(entry["num_rules"])
        if entry[column] or count in ours[model]:
            yield f"{model} at {count}", ours[model].get(count), float(entry[column] or "nan")


def agrees(name: str, pairs: list[Pair], tolerance: float) -> bool:
    off = [pair for pair in pairs if pair[1] is None or not abs(pair[1] - pair[2]) <= tolerance]
    print(f"{name}: {len(pairs) - len(off):,} of {len(pairs):,} figures reproduced")
    for what, ours, theirs in off:
        print(f"  {what}: {ours} here, {theirs} published")
    return not off


def print_shapes(analysis: Analysis) -> None:
    named = {NAMES.get(name, name): shape for name, (_, shape) in published.MODELS.items()}
    named |= {model.removesuffix("-high-reasoning"): shape for model, shape in named.items()}
    accuracy = curves(analysis, "Rules kept")
    print(f"\n{'Model':40}{'Early fall':12}{'Shape':13}The study's")
    for fact in analysis.facts["shapes"]:
        model, shape = fact["model"], fact["shape"]
        share = early_share({count: value / 100 for count, value in accuracy[model].items()}) or 0
        differs = " (differs)" * (named.get(model, shape) != shape)
        print(f"{model:40}{share:<12.1%}{shape:13}{named.get(model, '')}{differs}".rstrip())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows = list(map(row_of, records(folder / "per_sample.csv")))
    analysis = STUDY.analyse(rows, STUDY.options())
    print(f"{len(rows):,} runs of {len({row.model for row in rows})} models")
    omission = aggregates(curves(analysis, "Omission to modification"), folder / "omod_ratio_by_rules.csv", "ratio")
    primacy = aggregates(curves(analysis, "Primacy"), folder / "recency_by_rules.csv", "recency_ratio")
    results = [
        agrees("Leaderboard", list(leaderboard(analysis, folder)), LAST_DIGIT),
        agrees("Omission to modification", list(omission), EXACT),
        agrees("Primacy", list(primacy), EXACT),
    ]
    print_shapes(analysis)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
