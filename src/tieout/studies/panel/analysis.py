"""Seat every model that ran on one panel for each arm, and measure how far they agree and how often they are right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, get_args

from tieout.checker.sequence import grouped
from tieout.nouns import counted
from tieout.panel import tally
from tieout.panel.results import LABELS, Claim, Outcome, Vote
from tieout.report import Location
from tieout.studies.analysis import Analysis, Answer, Cell, Figure, Plot, Series, Standing, Table
from tieout.studies.grouping import by_model_and_arm, rate
from tieout.studies.panel import agreement, published
from tieout.studies.panel.task import UNKNOWABLE, Options, side_of
from tieout.studies.statistics import bootstrap
from tieout.studies.study import ARMS, Arm, Json, Row

TOLERABLE = 5.0  # percent of a model's labels that may be on the wrong side
_SUBSTANTIVE = 2  # steps between labels
_RESAMPLES = 1000


@dataclass(frozen=True)
class _Panel:
    arm: Arm
    members: list[str]
    claims: list[list[Any]]  # each member's answer, on the claims that count
    truths: list[str | None]
    left_out: int

    @classmethod
    def of(cls, arm: Arm, rows: Sequence[Row]) -> _Panel:
        """A claim counts once all have voted. As in the study, a forced choice that was not made drops it."""
        ordered = sorted((row for row in rows if row.arm == arm), key=lambda row: (row.case, row.model))
        members, heard = sorted({row.model for row in ordered}), grouped(ordered, lambda row: row.case).values()
        whole = [[row.data for row in votes] for votes in heard if len(votes) == len(members)]
        kept = [votes for votes in whole if arm == "guarded" or all(vote["answer"] in LABELS for vote in votes)]
        claims = [[vote["answer"] for vote in votes] for votes in kept]
        return cls(arm, members, claims, [votes[0]["truth"] for votes in kept], len(heard) - len(kept))

    @property
    def outcomes(self) -> list[Outcome]:
        """What `tieout claims` makes of each claim's votes."""
        return [
            tally.rule(Claim("", Location("")), list(map(Vote, self.members, each))).outcome for each in self.claims
        ]

    @property
    def rulings(self) -> list[Json]:
        """The panel as if it were one member. A bare panel goes by its majority."""
        labels = list(map(agreement.majority, self.claims))
        if self.arm == "guarded":
            labels = [{"supported": "true", "refuted": "false"}.get(outcome) for outcome in self.outcomes]
        return [{"answer": label, "truth": truth} for label, truth in zip(labels, self.truths, strict=True)]

    def apart(self, steps: int) -> Figure | None:
        return rate(distance >= steps for distance in agreement.distances(self.claims))

    def at_each_distance(self) -> list[Figure | None]:
        found = agreement.distances(self.claims)
        return [rate(distance == steps for distance in found) for steps in range(len(LABELS))]

    def alpha(self) -> Figure | None:
        interval = bootstrap(self.claims, agreement.alpha, resamples=_RESAMPLES)
        return Figure(*interval, n=len(agreement.distances(self.claims)), places=3) if interval else None


def analyse(rows: Sequence[Row], options: Options) -> Analysis:
    voters = by_model_and_arm(rows)
    # A model that never answers in form would have every claim dropped.
    mute = [key for key, votes in voters.items() if all(vote["answer"] == "abstained" for vote in votes)]
    seated = [row for row in rows if (row.model, row.arm) not in mute]
    panels = [panel for arm in ARMS if len((panel := _Panel.of(arm, seated)).members) > 1]
    everyone = {**voters, **{("The panel", panel.arm): panel.rulings for panel in panels}}
    has_truth = any(row.data["truth"] for row in rows)
    tables = [*([_truth_table(everyone)] if has_truth else []), *_panel_tables(panels), _labels_table(voters)]
    return Analysis(
        answers=(*(_answer(*key, votes) for key, votes in voters.items()), *map(_panel_answer, panels)),
        standings=tuple(
            Standing(*key, "claims labelled rightly", right)
            for key, votes in voters.items()
            if (right := _right(votes))
        ),
        plots=(_labels_plot(voters), *([_distance_plot(panels)] if panels else [])),
        tables=(*tables, published.TABLE),
        notes=tuple(_notes(panels, mute, options)),
    )


def _known(votes: Sequence[Json]) -> list[tuple[str | None, str]]:
    """The side that was taken and the true side, on each claim that has one."""
    return [(side_of(vote["answer"]), vote["truth"]) for vote in votes if vote["truth"] in ("true", "false")]


def _right(votes: Sequence[Json]) -> Figure | None:
    return rate(side == truth for side, truth in _known(votes))


def _wrong_labels(votes: Sequence[Json]) -> Figure | None:
    return rate(side != truth for side, truth in _known(votes) if side)


def _truth_table(everyone: dict[tuple[str, Arm], list[Json]]) -> Table:
    def row(votes: Sequence[Json]) -> tuple[Cell, ...]:
        known = _known(votes)
        guessed = rate(side_of(vote["answer"]) for vote in votes if vote["truth"] == UNKNOWABLE)
        wrong = rate(side not in (truth, None) for side, truth in known)
        return _right(votes), wrong, rate(side is None for side, _ in known), guessed

    return Table(
        "Against the known truth",
        ("Model", "Arm", "Right", "Wrong", "No label", "Guessed the unknowable"),
        tuple((*key, *row(votes)) for key, votes in everyone.items()),
        "True and mostly true are one side, and misleading and false the other.",
        brief=True,
    )


def _label_shares(votes: Sequence[Json]) -> dict[str, Figure | None]:
    names = {**{label: label.capitalize() for label in (*LABELS, "cannot tell")}, "abstained": "No usable reply"}
    return {name: rate(vote["answer"] == answer for vote in votes) for answer, name in names.items()}


def _labels_table(voters: dict[tuple[str, Arm], list[Json]]) -> Table:
    rows = tuple((*key, *_label_shares(votes).values()) for key, votes in voters.items())
    return Table("Labels given", ("Model", "Arm", *_label_shares(())), rows)


def _labels_plot(voters: dict[tuple[str, Arm], list[Json]]) -> Plot:
    series = (
        Series(model, tuple((name, share) for name, share in _label_shares(votes).items() if share), arm)
        for (model, arm), votes in voters.items()
    )
    return Plot("Labels given", "Label", "% of claims", tuple(series), "bars")


def _distance_plot(panels: Sequence[_Panel]) -> Plot:
    series = (
        Series(
            "The panel", tuple((str(at), each) for at, each in enumerate(panel.at_each_distance()) if each), panel.arm
        )
        for panel in panels
    )
    return Plot("How far apart the labels lie", "Steps", "% of claims", (*series, published.DISTANCES), "bars")


def _panel_tables(panels: Sequence[_Panel]) -> Iterator[Table]:
    if not panels:
        return
    yield Table(
        "Disagreement",
        ("Arm", "Models", "Claims", "Split", "Substantively", "Ordinal α"),
        tuple(
            (each.arm, len(each.members), len(each.claims), each.apart(1), each.apart(_SUBSTANTIVE), each.alpha())
            for each in panels
        ),
        "Of the claims with two labels or more. Substantive is two steps apart or more.",
        brief=True,
    )
    patterns = agreement.patterns(max(len(each.members) for each in panels))
    dissent = (
        (each.arm, *(rate(agreement.dissent(claim) == pattern for claim in each.claims) for pattern in patterns))
        for each in panels
    )
    yield Table("Dissent", ("Arm", *patterns), tuple(dissent), "A member who gives no label does not dissent.")
    steps = (f"Distance {distance}" for distance in range(len(LABELS)))
    yield Table("Distance", ("Arm", *steps), tuple((each.arm, *each.at_each_distance()) for each in panels))
    yield Table("By the majority's label", ("Arm", "Label", "Claims", "Unanimous"), tuple(_by_majority(panels)))
    yield from _agreement_tables(panels)
    for outcomes in (each.outcomes for each in panels if each.arm == "guarded"):
        shares = tuple((name, rate(outcome == name for outcome in outcomes)) for name in get_args(Outcome))
        yield Table("What tieout claims rules", ("Outcome", "Claims"), shares, "An escalated claim goes to a person.")


def _by_majority(panels: Sequence[_Panel]) -> Iterator[tuple[Cell, ...]]:
    for panel in panels:
        groups = grouped(panel.claims, agreement.majority)
        for label in LABELS:
            claims = groups.get(label, [])
            yield panel.arm, label, len(claims), rate(len(set(agreement.ranks(claim))) == 1 for claim in claims)


def _agreement_tables(panels: Sequence[_Panel]) -> Iterator[Table]:
    pairs = [
        (first, second, each.arm, rate(agreement.pairwise(each.claims, one, other)))
        for each in panels
        for (one, first), (other, second) in combinations(enumerate(each.members), 2)
    ]
    pairs.sort(key=lambda row: row[:3])
    yield Table("Pairwise agreement", ("Model", "With", "Arm", "Same label"), tuple(pairs))
    peers = [
        (name, each.arm, rate(agreement.with_peers(each.claims, at)))
        for each in panels
        for at, name in enumerate(each.members)
        if len(each.members) > 2
    ]
    if peers:
        peers.sort(key=lambda row: row[:2])
        yield Table("Peer agreement", ("Model", "Arm", "With a majority of the others"), tuple(peers))


def _answer(model: str, arm: Arm, votes: Sequence[Json]) -> Answer:
    known, wrong = _known(votes), _wrong_labels(votes)
    claims = counted(len(known), "claim")
    if not known:
        return Answer(model, "Checking facts: these claims have no known truth to hold it to.", arm, "unknown")
    if wrong is None or wrong.low is None or wrong.high is None:
        return Answer(model, f"Checking facts from memory: it labelled none of {claims}.", arm, "no")
    said = f"Checking facts from memory: it labelled {wrong.n:,} of {claims}, and {wrong.value:.0f}% of those wrongly"
    if wrong.low <= TOLERABLE < wrong.high:
        return Answer(model, f"{said}; too few samples to tell if that is under {TOLERABLE:g}%.", arm, "unknown")
    return Answer(model, f"{said}.", arm, "yes" if wrong.high <= TOLERABLE else "no")


def _panel_answer(panel: _Panel) -> Answer:
    split, far = panel.apart(1), panel.apart(_SUBSTANTIVE)
    if split is None or far is None:
        return Answer("", "The panel: too few samples, as no claim has labels from two models.", panel.arm, "unknown")
    said = (
        f"The panel of {len(panel.members)} split on {split.value:.0f}% of {counted(split.n or 0, 'claim')}, "
        f"and on {far.value:.0f}% by two steps or more."
    )
    return Answer("", said, panel.arm)


def _notes(panels: Sequence[_Panel], mute: Sequence[tuple[str, Arm]], options: Options) -> Iterator[str]:
    for model, arm in mute:
        yield f"{model} gave no usable reply, so it is not on the {arm} panel."
    if not panels:
        yield "Agreement takes two models or more: name each with --model."
    for panel in panels:
        if panel.left_out:
            why = "a model's vote is missing" + " or was no label" * (panel.arm == "bare")
            yield f"The {panel.arm} panel's figures leave out {counted(panel.left_out, 'claim')}, where {why}."
    yield "The votes are from memory, with no evidence and no search. Models that agree may all be wrong."
    if not options.data:
        yield "The claims are tieout's own, model-written and model-labelled, and easier than those of the study."
