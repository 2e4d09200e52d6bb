"""From rows to the groups and shares that the analyses report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tieout.checker.sequence import grouped
from tieout.studies.analysis import Figure
from tieout.studies.statistics import wilson
from tieout.studies.study import Arm, Json, Row


def by_model_and_arm(rows: Sequence[Row]) -> dict[tuple[str, Arm], list[Json]]:
    """Each model's guarded rows come straight after its bare ones. The order in which samples finished is lost."""
    groups = grouped(sorted(rows, key=lambda row: (row.model, row.arm, row.case)), lambda row: (row.model, row.arm))
    return {key: [row.data for row in group] for key, group in groups.items()}


def rate(outcomes: Iterable[object]) -> Figure | None:
    """The percentage of outcomes that are true, with its Wilson interval. None if there are none."""
    hits = [bool(outcome) for outcome in outcomes]
    return Figure.percent(wilson(sum(hits), len(hits)), len(hits)) if hits else None
