"""Compare arms and models, and call one better than another only where their intervals lie apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from tieout.studies.analysis import Cell, Figure, Standing, Table
from tieout.studies.statistics import bootstrap
from tieout.studies.study import Arm, Row

TOO_FEW = "too few samples"
_RESAMPLES = 2000
_FEWEST = 5  # samples; below this, resampling gives an interval that is far too narrow
_OVERLAP = f"Brackets hold 95% intervals. “{TOO_FEW.capitalize()}” means that they overlap, or that there is none."


def arms_compared(standings: Sequence[Standing]) -> Table | None:
    pairs: dict[tuple[str, str], dict[Arm, Figure]] = defaultdict(dict)
    for standing in standings:
        if not standing.domain:
            pairs[standing.model, standing.measure][standing.arm] = standing.figure
    rows = tuple(
        (model, measure, arms["bare"], arms["guarded"], _effect(arms["bare"], arms["guarded"]))
        for (model, measure), arms in pairs.items()
        if len(arms) > 1
    )
    columns = ("Model", "Measure", "Bare", "Guarded", "Guarded is")
    return Table("Bare beside guarded", columns, rows, _OVERLAP) if rows else None


def models_ranked(standings: Sequence[Standing], rows: Sequence[Row]) -> Table | None:
    """By each measure, then by cost and latency, then in each domain."""
    models = sorted({row.model for row in rows})
    if len(models) < 2:
        return None
    contests: dict[tuple[str, str, Arm], dict[str, Figure]] = defaultdict(dict)
    for standing in standings:
        contests[standing.domain, standing.measure, standing.arm][standing.model] = standing.figure

    def line(measure: str, arm: Arm, figures: Mapping[str, Figure], *, more_is_better: bool) -> tuple[Cell, ...]:
        return (measure, arm, *map(figures.get, models), _order(figures, more_is_better))

    overall, by_domain = [], []
    for (domain, measure, arm), figures in sorted(contests.items()):
        if domain:
            by_domain.append(line(f"{domain}: {measure}", arm, figures, more_is_better=True))
        else:
            overall.append(line(measure, arm, figures, more_is_better=True))
    spending = [line(*contest, more_is_better=False) for contest in _spending(rows)]
    columns = ("Measure", "Arm", *models, "Order, best first")
    return Table("Ranking", columns, (*overall, *spending, *by_domain), _OVERLAP)


def _effect(bare: Figure, guarded: Figure) -> str:
    return "better" if _above(guarded, bare) else "worse" if _above(bare, guarded) else TOO_FEW


def _above(one: Figure, other: Figure) -> bool:
    return one.low is not None and other.high is not None and one.low > other.high


def _order(figures: Mapping[str, Figure], more_is_better: bool) -> str | None:
    """Such as "a, then b or c (too few samples)". A step comes only where all before it are clear of all after it."""
    if len(figures) < 2:
        return None
    falling = sorted(figures, key=lambda model: -figures[model].value)
    tiers = [[falling[0]]]
    for place, model in enumerate(falling[1:], 1):
        if all(_above(figures[high], figures[low]) for high in falling[:place] for low in falling[place:]):
            tiers.append([])
        tiers[-1].append(model)
    if len(tiers) == 1:
        return TOO_FEW
    tiers = tiers if more_is_better else [tier[::-1] for tier in reversed(tiers)]
    return ", then ".join(" or ".join(tier) + f" ({TOO_FEW})" * (len(tier) > 1) for tier in tiers)


def _spending(rows: Sequence[Row]) -> Iterator[tuple[str, Arm, dict[str, Figure]]]:
    measures: list[tuple[str, int, Callable[[Row], float | None]]] = [
        ("Dollars a sample", 4, lambda row: row.usage.cost),
        ("Tokens a sample", 0, lambda row: row.usage.tokens),
        ("Seconds a sample", 1, lambda row: row.seconds),
    ]
    for measure, places, of in measures:
        for arm in sorted({row.arm for row in rows}):
            values = defaultdict(list)
            for row in rows:
                if row.arm == arm and row.usage.calls and (value := of(row)) is not None:
                    values[row.model].append(value)
            if values:
                yield measure, arm, {model: _mean(each, places) for model, each in values.items()}


def _mean(values: Sequence[float], places: int) -> Figure:
    interval = bootstrap(values, fmean, resamples=_RESAMPLES) if len(values) >= _FEWEST else None
    low, high = (interval.low, interval.high) if interval else (None, None)
    return Figure(fmean(values), low, high, len(values), places=places)
