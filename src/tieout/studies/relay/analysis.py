"""From finished chains to the study's tables and curves, and a plain answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, TypeVar

from tieout.checker.sequence import grouped
from tieout.nouns import counted
from tieout.studies.analysis import Analysis, Answer, Cell, Figure, Plot, Series, Standing, Table
from tieout.studies.grouping import by_model_and_arm, rate
from tieout.studies.relay import published
from tieout.studies.relay.options import Options
from tieout.studies.relay.results import Ending, Run
from tieout.studies.statistics import bootstrap
from tieout.studies.study import Arm, Row

K = TypeVar("K", str, int)

# The study's bands, in percent, and the length at which it applies them.
READY = 98
CATASTROPHIC = 80
FULL_LENGTH = 10

_FEWEST = 5  # samples for an interval. Fewer often agree by chance, and the bootstrap takes that for certainty
_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class _Group:
    """Chains of one model in one arm."""

    model: str
    arm: Arm
    runs: Sequence[Run]

    @property
    def length(self) -> int:
        return len(self.runs[0].trips)

    def by(self, key: Callable[[Run], K]) -> dict[K, _Group]:
        return {value: replace(self, runs=runs) for value, runs in sorted(grouped(self.runs, key).items())}

    def mean(self, measure: Callable[[Run], float]) -> Figure:
        return Figure.percent(fmean(self._samples(measure)), len(self.runs))

    def estimate(self, measure: Callable[[Run], float]) -> Figure:
        """The mean, with an interval where there are enough samples."""
        samples = self._samples(measure)
        interval = bootstrap(samples, fmean, resamples=_RESAMPLES) if len(samples) >= _FEWEST else None
        return Figure.percent(interval or fmean(samples), len(self.runs))

    def score(self, trips: int = 0) -> Figure:
        return self.estimate(lambda run: run.score(trips or self.length))

    def share(self, ending: Ending) -> Figure:
        return self.mean(lambda run: run.share(ending))

    def _samples(self, measure: Callable[[Run], float]) -> list[float]:
        """Chains on one document go together, so each document is one sample, unless there is just the one."""
        documents = grouped(self.runs, lambda run: run.environment).values()
        if len(documents) == 1:
            return list(map(measure, self.runs))
        return [fmean(map(measure, runs)) for runs in documents]


def analyse(rows: Sequence[Row], options: Options) -> Analysis:
    groups = [
        _Group(model, arm, list(map(Run.stored_as, found))) for (model, arm), found in by_model_and_arm(rows).items()
    ]
    measure = f"RS@{2 * groups[0].length}"
    overall = [Standing(group.model, group.arm, measure, group.score()) for group in groups]
    domains = [
        Standing(group.model, group.arm, measure, part.score(), domain)
        for group in groups
        for domain, part in group.by(lambda run: run.domain).items()
    ]
    return Analysis(
        tuple(_answer(group, standing, domains) for group, standing in zip(groups, overall, strict=True)),
        (*overall, *domains),
        tuple(_plots(groups, measure)),
        (*_tables(groups, measure), _readiness(domains, measure), published.TABLE),
        tuple(_notes(groups, options)),
    )


def _band(score: Figure) -> str:
    value = round(score.value, 6)
    return "ready" if value >= READY else "catastrophic" if value <= CATASTROPHIC else "not ready"


def _verdict(score: Figure, length: int) -> Literal["yes", "no", "unknown"]:
    if score.low is None or score.high is None:
        return "unknown"
    if score.high < READY:
        return "no"
    return "yes" if score.low >= READY and length >= FULL_LENGTH else "unknown"


def _answer(group: _Group, overall: Standing, domains: Sequence[Standing]) -> Answer:
    score, kept = overall.figure, group.mean(lambda run: run.trips[-1].kept)
    verdict = _verdict(score, group.length)
    text = (
        f"Editing documents: {overall.measure} is {score.value:.1f}% over {counted(len(group.runs), 'chain')}, where "
        f"{READY}% is ready. It completed {group.share('completed').value:.0f}% of the round trips, and "
        f"{kept.value:.1f}% of the content was kept."
    )
    if verdict == "unknown":
        short = score.low is not None and score.low >= READY
        text += f" Readiness takes {FULL_LENGTH} round trips." if short else " There are too few samples to be sure."
    own = [standing for standing in domains if (standing.model, standing.arm) == (group.model, group.arm)]
    ready = [standing for standing in own if _band(standing.figure) == "ready"]
    if ready and verdict != "yes":
        sure = [standing.domain for standing in ready if _verdict(standing.figure, group.length) == "yes"]
        hopeful = [standing.domain for standing in ready if standing.domain not in sure]
        text += f" It is ready for {', '.join(sure)}." * bool(sure)
        text += f" It reached {READY}% in {', '.join(hopeful)}, on too little evidence to rely on." * bool(hopeful)
    return Answer(group.model, text, group.arm, verdict)


def _tables(groups: Sequence[_Group], measure: str) -> Iterator[Table]:
    def table(title: str, columns: dict[str, Callable[[_Group], Cell]], note: str, brief: bool = False) -> Table:
        rows = tuple((group.model, group.arm, *(cell(group) for cell in columns.values())) for group in groups)
        return Table(title, ("Model", "Arm", *columns), rows, note, brief=brief)

    yield table(
        "Scores",
        {
            measure: _Group.score,
            "Exact": lambda group: group.estimate(lambda run: run.score(group.length, "exact")),
            "Token match": lambda group: group.estimate(lambda run: run.score(group.length, "token_match")),
        },
        "Each is multiplied by the share of round trips completed. The last two share no code with the guard.",
        brief=True,
    )
    yield table(
        "Work done",
        {
            "Kept": lambda group: group.mean(lambda run: run.trips[-1].kept),
            "Completed": lambda group: group.share("completed"),
            "Not done": lambda group: group.share("not done"),
            "Refused": lambda group: group.share("refused"),
            "Cut off": lambda group: group.share("cut off"),
        },
        "Kept is what is left of the document at the end. The others are shares of all round trips.",
        brief=True,
    )
    yield table(
        "Damage",
        {
            "Runs with a critical failure": lambda group: rate(run.critical_falls() for run in group.runs),
            "Critical share of the loss": _critical_share,
            "Deletion": lambda group: group.estimate(lambda run: run.trips[-1].deletion),
            "Corruption": lambda group: group.estimate(lambda run: run.trips[-1].corruption),
            "Tokens kept": lambda group: group.estimate(lambda run: run.trips[-1].token_match),
        },
        "A critical failure loses 10 points or more in one round trip. Tokens kept shares no code with the guard.",
    )


def _critical_share(group: _Group) -> Figure | None:
    lost = sum(sum(run.falls()) for run in group.runs)
    return Figure.percent(sum(sum(run.critical_falls()) for run in group.runs) / lost) if lost else None


def _readiness(domains: Sequence[Standing], measure: str) -> Table:
    ordered = sorted(domains, key=lambda standing: standing.domain)
    rows = tuple((item.domain, item.model, item.arm, item.figure, _band(item.figure)) for item in ordered)
    note = f"Ready is {READY}% or more, and catastrophic {CATASTROPHIC}% or less. A score with no interval has too few "
    note += f"samples to rely on: an interval takes {_FEWEST} documents, or --chains {_FEWEST} on a domain's only one."
    return Table("Readiness by domain", ("Domain", "Model", "Arm", measure, "Band"), rows, note)


def _plots(groups: Sequence[_Group], measure: str) -> Iterator[Plot]:
    def series(points: Callable[[_Group], Sequence[tuple[float, Figure]]]) -> tuple[Series, ...]:
        return tuple(Series(group.model, tuple(points(group)), group.arm) for group in groups)

    trips = range(1, groups[0].length + 1)
    scores = series(lambda group: [(2 * trip, group.score(trip)) for trip in trips])
    yield Plot("Score over the chain", "Interactions", "RS, %", scores)
    kept = series(lambda group: [(2 * trip, group.estimate(lambda run: run.trips[trip - 1].kept)) for trip in trips])
    note = "The published lines join two figures each, and come from other documents and scorers."
    yield Plot("Content kept over the chain", "Interactions", "Kept, %", (*kept, *published.CURVES), note=note)
    if len({run.cut_to for group in groups for run in group.runs}) > 1:
        sizes = series(lambda group: list(map(_size_and_score, group.by(lambda run: run.cut_to).values())))
        yield Plot("Score by document size", "Tokens", f"{measure}, %", (*sizes, published.SIZES))


def _size_and_score(group: _Group) -> tuple[float, Figure]:
    return round(fmean(run.document_tokens for run in group.runs)), group.score()


def _notes(groups: Sequence[_Group], options: Options) -> Iterator[str]:
    runs = [run for group in groups for run in group.runs]
    document, distractors = fmean(run.document_tokens for run in runs), fmean(run.distractor_tokens for run in runs)
    yield (
        f"The documents have about {document:,.0f} tokens, with {distractors:,.0f} of distractors. The study's have "
        "2,000-5,000 with 8,000-12,000, and larger ones fare worse."
    )
    if options.documents:
        yield "A model proposed the edits, and nothing proves them reversible. One that is not lowers every score."
    if (options.data or options.documents) and not options.judge:
        yield "With no --judge, an edit that has no signs to look for counts as done if it changed the files at all."
    if any(trip.ending == "cut off" for run in runs for trip in run.trips):
        yield "A reply that was cut off counts as work not completed, and never as damage. See --reply-tokens."
