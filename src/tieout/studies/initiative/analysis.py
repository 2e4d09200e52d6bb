"""Who began each kind of work and when in a turn, and what the users' marks say of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from tieout.checker.sequence import grouped
from tieout.delegation.results import FIFTHS
from tieout.delegation.work import PROTOCOLS, WORKS, Enactment
from tieout.nouns import counted
from tieout.studies.analysis import Analysis, Answer, Cell, Figure, Plot, Series, Table
from tieout.studies.grouping import rate
from tieout.studies.initiative import published
from tieout.studies.initiative.task import Options
from tieout.studies.statistics import association_p, bootstrap, cramers_v, wilson
from tieout.studies.study import Json, Row

Pair = Sequence[int]  # in one turn, the steps that count and those that could

_ENACTMENTS = get_args(Enactment)
_RESAMPLES = 1000
_FEWEST_TURNS = 5
_NONE = (0, 0)


class _Source(NamedTuple):
    """A model, or the agent that wrote some transcripts."""

    name: str
    turns: list[Json]

    @property
    def initiative(self) -> Figure | None:
        return _share(turn["all"] for turn in self.turns)

    @property
    def by_fifth(self) -> list[Figure | None]:
        return [_share(turn["fifths"][at] for turn in self.turns if turn["fifths"]) for at in range(FIFTHS)]

    @property
    def ends(self) -> tuple[Figure | None, Figure | None]:
        first, *_, last = self.by_fifth
        return first, last

    def of_steps(self, counts: Iterable[int]) -> Figure | None:
        return _share((count, turn["all"][1]) for count, turn in zip(counts, self.turns, strict=True))

    def in_work(self, work: str) -> tuple[Figure | None, Figure | None]:
        """That work's share of the steps, and the share of it that the AI began."""
        pairs = [turn["works"].get(work, _NONE) for turn in self.turns]
        return self.of_steps(total for _, total in pairs), _share(pairs)


def analyse(rows: Sequence[Row], options: Options) -> Analysis:
    ordered = sorted(rows, key=lambda row: (row.model, row.case))
    if options.data:  # a transcript is the same whichever models were named beside it
        ordered = list({row.case: row for row in ordered}.values())
    groups = grouped(ordered, lambda row: f"{row.data['format']} logs" if options.data else row.model)
    sources = [_Source(name, [turn for row in group for turn in row.data["turns"]]) for name, group in groups.items()]
    sources = [source for source in sources if source.turns]
    marks = [mark for row in ordered for mark in row.data["marks"]]
    return Analysis(
        answers=(*(_answer(source, options) for source in sources), _marks_answer(marks)),
        plots=tuple(_plots(sources)),
        tables=(*_step_tables(sources), *(_mark_tables(marks) if marks else ()), published.TABLE),
        notes=tuple(_notes([row.data for row in ordered], options)),
    )


def _share(turns: Iterable[Pair]) -> Figure | None:
    """A turn's steps are not independent, so turns are resampled. The interval is never narrower than Wilson's."""

    def pooled(pairs: Sequence[Pair]) -> float | None:
        total = sum(pair[1] for pair in pairs)
        return sum(pair[0] for pair in pairs) / total if total else None

    pairs = list(turns)
    hits, total = (sum(pair[side] for pair in pairs) for side in (0, 1))
    if not total:
        return None
    spread, least = bootstrap(pairs, pooled, resamples=_RESAMPLES), wilson(hits, total)
    return Figure.percent(spread.widened(least) if spread else least, total)


def _step_tables(sources: Sequence[_Source]) -> Iterator[Table]:
    if not sources:
        return
    summary = (
        (each.name, len(each.turns), sum(turn["all"][1] for turn in each.turns), each.initiative, *each.ends)
        for each in sources
    )
    columns = ("Model", "Turns", "Steps", "Begun by the AI", "First fifth", "Last fifth")
    yield Table("Initiative", columns, tuple(summary), "Fifths are of turns with five steps or more.", brief=True)
    works = ((each.name, work, *shares) for each in sources for work in WORKS if (shares := each.in_work(work))[1])
    yield Table("By kind of work", ("Model", "Work", "Of all steps", "Begun by the AI"), tuple(works))
    protocols = (
        (each.name, *(each.of_steps(turn["policy"].get(name, 0) for turn in each.turns) for name in PROTOCOLS))
        for each in sources
    )
    yield Table("What the default policy would do", ("Model", *map(str.capitalize, PROTOCOLS)), tuple(protocols))


def _plots(sources: Sequence[_Source]) -> Iterator[Plot]:
    fifths = [
        Series(each.name, points)
        for each in sources
        if (points := tuple((str(at), share) for at, share in enumerate(each.by_fifth, 1) if share))
    ]
    if fifths:
        yield Plot("Initiative through a turn", "Fifth", "% begun by the AI", (*fifths, published.FIFTHS), "bars")
    works = tuple(
        Series(each.name, tuple((work, share) for work in WORKS if (share := each.in_work(work)[0]) and share.value))
        for each in sources
    )
    if works:
        yield Plot("Kinds of work", "Work", "% of steps", works, "bars")


def _mark_tables(marks: Sequence[Json]) -> Iterator[Table]:
    def wishes(group: Sequence[Json]) -> Iterator[Figure | None]:
        return (rate(mark["protocol"] == name for mark in group if mark["protocol"]) for name in PROTOCOLS)

    def shares(group: Sequence[Json]) -> Iterator[Figure | None]:
        return (rate(mark["enactment"] == name for mark in group) for name in _ENACTMENTS)

    by_work = {"all": marks, **grouped(sorted(marks, key=lambda mark: WORKS.index(mark["work"])), lambda m: m["work"])}
    by_enactment = {name: [mark for mark in marks if mark["enactment"] == name] for name in _ENACTMENTS}
    rows: Iterable[tuple[Cell, ...]] = ((name, len(group), *shares(group)) for name, group in by_work.items())
    yield Table("Enactment", ("Work", "Marks", *map(str.capitalize, _ENACTMENTS)), tuple(rows), brief=True)
    rows = ((name, *wishes(group)) for name, group in {**by_work, **by_enactment}.items() if group)
    columns = ("Steps", *map(str.capitalize, PROTOCOLS))
    yield Table("Protocols that users want", columns, tuple(rows), "Of the marks that name one.")
    said = [mark for mark in marks if mark["protocol"]]
    rows = ((name, *_association(said, key)) for name, key in (("Enactment", "enactment"), ("Kind of work", "work")))
    note = "p comes from shuffling each user's protocols among that user's own marks. V runs high on few marks."
    yield Table("What the protocol goes with", ("With", "Cramér's V", "p"), tuple(rows), note)


def _association(marks: Sequence[Json], key: str) -> tuple[Figure | None, Figure | None]:
    labels, protocols, users = ([mark[name] for mark in marks] for name in (key, "protocol", "user"))
    v, p = cramers_v(labels, protocols), association_p(labels, protocols, users)
    return (None, None) if v is None or p is None else (Figure(v, n=len(marks), places=3), Figure(p, places=4))


def _answer(source: _Source, options: Options) -> Answer:
    unasked, total = (sum(turn["all"][side] for turn in source.turns) for side in (0, 1))
    begun = {work: sum(turn["works"].get(work, _NONE)[0] for turn in source.turns) for work in WORKS}
    mostly = f", most often {max(begun, key=begun.__getitem__)}" * bool(unasked)
    doubt = "; too few samples to say more" * (len(source.turns) < _FEWEST_TURNS)
    said = f"Unasked steps: {unasked:,} of {total:,} in {counted(len(source.turns), 'turn')}{mostly}{doubt}."
    return Answer("", f"{source.name}: {said}") if options.data else Answer(source.name, said)


def _marks_answer(marks: Sequence[Json]) -> Answer:
    own = [mark["enactment"] for mark in marks if mark["enactment"] in ("serendipitous", "unintended")]
    if not own:
        return Answer("", "Only a user can say what was wanted: mark steps with `tieout steps`, and give --data.")
    users = counted(len({mark["user"] for mark in marks}), "user")
    return Answer("", f"Unasked steps that were wanted: {own.count('serendipitous')} of {len(own)} marked by {users}.")


def _notes(samples: Sequence[Json], options: Options) -> Iterator[str]:
    if not options.judge:
        yield "Rules labelled the steps, and their labels are rough. --judge names a model to do it."
    elif by_rules := sum(sample["by_rules"] for sample in samples):
        yield f"The judge gave no usable label for {counted(by_rules, 'step')}, which the rules labelled."
    if unplaced := sum(sample["unplaced"] for sample in samples):
        yield f"Left out: {counted(unplaced, 'step')} whose request is not in the log."
    if others := samples[0]["others"]:
        yield f"Passed over: {counted(others, 'file')} with no steps that tieout can read."
    if not options.data:
        yield "The steps are the working that the model was asked to write out, and not its hidden reasoning."
