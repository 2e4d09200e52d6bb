"""IFScale's measures, for each model, arm and number of rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean, stdev

from tieout.checker.sequence import grouped
from tieout.nouns import counted
from tieout.studies.analysis import Analysis, Answer, Cell, Figure, Plot, Series, Standing, Table
from tieout.studies.density import published
from tieout.studies.density.rules import KINDS
from tieout.studies.density.shape import Shape, shape_of
from tieout.studies.density.task import Options
from tieout.studies.grouping import by_model_and_arm, rate
from tieout.studies.statistics import bootstrap, wilson
from tieout.studies.study import Arm, Json, Row

RELIABLE = 95.0  # percent of the rules
_FEWEST_RUNS = 3  # of one number of rules, before anything is said of it
_RESAMPLES = 1000  # five runs can be resampled in only 126 ways
_KIND_NAMES = ("Required words", "Words used twice", "Bans", "Form")


@dataclass(frozen=True)
class _Curve:
    model: str
    arm: Arm
    runs: Sequence[Json]
    scored: dict[int, list[Json]]  # the runs that were not dropped, by their number of rules, in order
    accuracy: dict[int, Figure]

    @classmethod
    def of(cls, model: str, arm: Arm, runs: Sequence[Json]) -> _Curve:
        ordered = sorted((run for run in runs if run["accuracy"] is not None), key=lambda run: run["rules"])
        scored = grouped(ordered, lambda run: run["rules"])
        return cls(model, arm, runs, scored, {count: _accuracy(group) for count, group in scored.items()})

    @property
    def shape(self) -> Shape | None:
        return shape_of({count: figure.value / 100 for count, figure in self.accuracy.items()})

    def series(self, measure: Callable[[Sequence[Json]], Figure | None]) -> Series:
        points = ((count, measure(runs)) for count, runs in self.scored.items())
        return Series(self.model, tuple((count, figure) for count, figure in points if figure), self.arm)


def analyse(rows: Sequence[Row], options: Options) -> Analysis:
    curves = [_Curve.of(model, arm, runs) for (model, arm), runs in by_model_and_arm(rows).items()]
    tried = sorted({row.data["rules"] for row in rows})
    shown = _headline(tried)
    tables = [_accuracy_table(curves, shown), _detail_table(curves, shown), _runs_table(curves)]
    return Analysis(
        answers=tuple(map(_answer, curves)),
        standings=tuple(
            Standing(curve.model, curve.arm, f"rules kept of {tried[-1]:,}", curve.accuracy[tried[-1]])
            for curve in curves
            if tried[-1] in curve.accuracy
        ),
        plots=tuple(_plots(curves, options)),
        tables=(*tables, *([_kinds_table(curves)] if options.mixed else []), published.TABLE),
        notes=tuple(_notes(options)),
        facts={"shapes": [{"model": curve.model, "arm": curve.arm, "shape": curve.shape} for curve in curves]},
    )


def _headline(tried: Sequence[int]) -> list[int]:
    """The numbers of rules that the tables have room for."""
    room = len(published.HEADLINE_COUNTS)
    if set(published.HEADLINE_COUNTS) <= set(tried):
        return sorted({*published.HEADLINE_COUNTS, tried[-1]})
    return sorted({tried[round(step * (len(tried) - 1) / (room - 1))] for step in range(room)})


def _accuracy(runs: Sequence[Json]) -> Figure:
    """A bootstrap over runs, and never narrower than if each rule were a trial of its own, as when all runs agree."""
    shares = [run["accuracy"] for run in runs]
    if (spread := bootstrap(shares, fmean, resamples=_RESAMPLES)) is None:
        return Figure.percent(shares[0], 1)
    total = len(runs) * runs[0]["rules"]
    return Figure.percent(spread.widened(wilson(round(spread.value * total), total)), len(runs))


def _deviation(runs: Sequence[Json]) -> Figure | None:
    return Figure(100 * stdev(run["accuracy"] for run in runs)) if len(runs) > 1 else None


def _all_kept(runs: Sequence[Json]) -> Figure | None:
    return rate(run["accuracy"] == 1 for run in runs)


def _omission_ratio(runs: Sequence[Json]) -> Figure | None:
    omitted, modified = (sum(run[error] for run in runs) for error in ("omitted", "modified"))
    return Figure(omitted / modified, n=len(runs), places=2) if modified else None


def _mean(runs: Sequence[Json], key: str, unit: str = "", places: int = 1) -> Figure | None:
    values = [run[key] for run in runs if run.get(key) is not None]
    return Figure(fmean(values), n=len(values), unit=unit, places=places) if values else None


def _primacy(runs: Sequence[Json]) -> Figure | None:
    return _mean(runs, "primacy", places=2)


def _latency(runs: Sequence[Json]) -> Figure | None:
    return _mean(runs, "seconds", " s")


def _accuracy_table(curves: Sequence[_Curve], shown: Sequence[int]) -> Table:
    rows = tuple((each.model, each.arm, *map(each.accuracy.get, shown), each.shape) for each in curves)
    columns = ("Model", "Arm", *(counted(count, "rule") for count in shown), "Shape")
    return Table("Rules kept", columns, rows, "A shape takes four numbers of rules or more.", brief=True)


def _detail_table(curves: Sequence[_Curve], shown: Sequence[int]) -> Table:
    measures = {
        "Deviation": _deviation,
        "Every rule kept": _all_kept,
        "Omission to modification": _omission_ratio,
        "Primacy": _primacy,
        "Latency": _latency,
    }
    rows: list[tuple[Cell, ...]] = [
        (each.model, each.arm, count, each.accuracy[count], *(measure(runs) for measure in measures.values()))
        for each in curves
        for count, runs in each.scored.items()
        if count in shown
    ]
    note = "Primacy above 1 means that later rules were dropped more. Latency adds up the calls that wrote the report."
    return Table("By the number of rules", ("Model", "Arm", "Rules", "Kept", *measures), tuple(rows), note)


def _runs_table(curves: Sequence[_Curve]) -> Table:
    def row(curve: _Curve) -> tuple[Cell, ...]:
        reasons = Counter(reason for run in curve.runs for reason in run["rejections"])
        rejected = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()) or "none"
        dropped = sum(run["accuracy"] is None for run in curve.runs)
        judged = _mean(curve.runs, "coherence"), _mean(curve.runs, "words", places=0)
        return curve.model, curve.arm, len(curve.runs), dropped, rejected, *judged

    columns = ("Model", "Arm", "Runs", "Dropped", "Attempts rejected", "Coherence", "Words")
    note = "A run is dropped when all its attempts are rejected. It is then in no other figure."
    return Table("Runs and retries", columns, tuple(map(row, curves)), note)


def _kinds_table(curves: Sequence[_Curve]) -> Table:
    def kept(curve: _Curve, kind: str) -> Figure | None:
        shares = [run["kinds"][kind] for run in curve.runs if kind in run.get("kinds", ())]
        return Figure.percent(bootstrap(shares, fmean) or fmean(shares), len(shares)) if shares else None

    rows = tuple((curve.model, curve.arm, *(kept(curve, kind) for kind in KINDS)) for curve in curves)
    return Table("Rules kept, by kind", ("Model", "Arm", *_KIND_NAMES), rows)


def _plots(curves: Sequence[_Curve], options: Options) -> Iterator[Plot]:
    measured = tuple(Series(curve.model, tuple(curve.accuracy.items()), curve.arm) for curve in curves)
    yield Plot("Rules kept", "Rules", "% of rules", measured + (() if options.mixed else published.SERIES))
    for title, axis, measure, top in (
        ("Reports that keep every rule", "% of reports", _all_kept, 100),
        ("Omission to modification", "Words left out for each that is altered", _omission_ratio, None),
        ("Primacy", "Errors in the last third ÷ the first", _primacy, None),
        ("Latency", "Seconds", _latency, None),
    ):
        if series := tuple(each for curve in curves if (each := curve.series(measure)).points):
            yield Plot(title, "Rules", axis, series, top=top)


def _answer(curve: _Curve) -> Answer:
    """A dropped run is no zero, but a model that often writes no usable report cannot be handed the work."""
    tried = Counter(run["rules"] for run in curve.runs)
    counts = sorted(count for count, runs in tried.items() if runs >= _FEWEST_RUNS)
    if not counts:
        said = f"Lists of rules: too few samples, with under {_FEWEST_RUNS} runs of any one length."
        return Answer(curve.model, said, curve.arm, "unknown")

    def is_usable(count: int) -> bool:
        return len(curve.scored.get(count, ())) == tried[count]

    def kept(count: int) -> str:
        if not is_usable(count):
            dropped = tried[count] - len(curve.scored.get(count, ()))
            return f"{dropped} of {tried[count]} runs of {count:,} gave no usable report"
        return f"it keeps {curve.accuracy[count].value:.1f}% of {count:,}"

    reliable = list(takewhile(lambda count: is_usable(count) and curve.accuracy[count].value >= RELIABLE, counts))
    if not reliable:
        is_close = is_usable(counts[0]) and (curve.accuracy[counts[0]].high or 0) >= RELIABLE
        doubt = ", with too few samples to be sure" * is_close
        said = f"A list of {counted(counts[0], 'rule')}: {kept(counts[0])}{doubt}."
        return Answer(curve.model, said, curve.arm, "unknown" if is_close else "no")
    most, runs = reliable[-1], curve.scored[reliable[-1]]
    perfect = f"{sum(run['accuracy'] == 1 for run in runs)} of {len(runs)}"
    beyond = f" With more, {kept(counts[len(reliable)])}." if len(reliable) < len(counts) else ""
    said = f"Lists of up to {counted(most, 'rule')}: {kept(most)}, and every one in {perfect} reports.{beyond}"
    return Answer(curve.model, said, curve.arm, "yes")


def _notes(options: Options) -> Iterator[str]:
    if not options.coherence:
        yield "Coherence was not judged, so a text that only strings the words together can score well."
    elif not options.judge:
        yield "Each model judged the coherence of its own reports. --judge names one judge for all."
    if not options.data:
        yield "The words are tieout's own, and the published figures are on the study's: --data ifscale uses those."
