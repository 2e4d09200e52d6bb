"""Flagging, false alarms and final accuracy under each role, each by itself, and the role that `audit` should use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from tieout.api.auditing import ROLES
from tieout.auditor.conditions import CONDITIONS
from tieout.checker.sequence import grouped
from tieout.studies.analysis import Analysis, Answer, Cell, Figure, Plot, Series, Standing, Table
from tieout.studies.grouping import by_model_and_arm, rate
from tieout.studies.roles import published
from tieout.studies.roles.task import Options
from tieout.studies.statistics import SIGNIFICANT, Difference, holm, paired_bootstrap, wilson
from tieout.studies.study import ARMS, Arm, Json, Row

RELIABLE = 0.8  # of the problems, those in which the wrong step is flagged and the right one is not
_OWN, _DEFAULT = CONDITIONS[0], ROLES[0]
_MEASURES = {"flagged": "Wrong step flagged", "alarm": "False alarms", "solved": "Final answer right"}

Groups = dict[tuple[str, Arm], list[Json]]


class _Choice(NamedTuple):
    role: str
    why: str


def analyse(rows: Sequence[Row], options: Options) -> Analysis:
    groups = by_model_and_arm(rows)
    choices = {model: choice for model, _ in groups if (choice := _choose(model, groups))}
    gains = tuple(row for (model, arm), runs in groups.items() if arm == "bare" for row in _gain_rows(model, runs))
    return Analysis(
        answers=(
            *(_answer(*key, runs) for key, runs in groups.items()),
            *(Answer(model, f"Use `tieout audit --role {role}`: {why}") for model, (role, why) in choices.items()),
        ),
        standings=tuple(_standings(groups)),
        plots=tuple(_plot(groups, measure) for measure in _MEASURES),
        tables=(_rates_table(groups), *([_gains_table(gains)] if gains else []), published.TABLE),
        notes=tuple(_notes(groups, options)),
        facts={"best_role": {model: choice.role for model, choice in choices.items()}},
    )


def _roles(runs: Sequence[Json]) -> list[str]:
    return [condition for condition in CONDITIONS if condition in runs[0]["roles"]]


def _column(runs: Sequence[Json], role: str, measure: str) -> list[float]:
    return [float(run["roles"][role][measure]) for run in runs]


def _told_apart(runs: Sequence[Json], role: str) -> list[float]:
    return [float(run["roles"][role]["flagged"] and not run["roles"][role]["alarm"]) for run in runs]


def _by_domain(runs: Sequence[Json]) -> dict[str, Sequence[Json]]:
    """All the runs under "", and then each domain's, if there are several."""
    domains = grouped(runs, lambda run: str(run["domain"]))
    return {"": runs, **(domains if len(domains) > 1 else {})}


def _usual(arm: Arm, runs: Sequence[Json]) -> str:
    """The role that stands for an arm. It is not the best one, since picking that afterwards would flatter it."""
    return _OWN if arm == "bare" else next(role for role in ROLES if role in runs[0]["roles"])


def _rates_table(groups: Groups) -> Table:
    rows = tuple(
        (model, arm, role, *(rate(_column(runs, role, measure)) for measure in _MEASURES))
        for (model, arm), runs in groups.items()
        for role in _roles(runs)
    )
    note = "Bare, the model is shown the step in doubt. Guarded, `audit --fix` must find it among the others."
    return Table("Under each role", ("Model", "Arm", "Role", *_MEASURES.values()), rows, note, brief=True)


def _points(difference: Difference | None, pairs: int) -> Figure | None:
    if difference is None:
        return None
    value, low, high = (100 * share for share in difference.interval)
    return Figure(value, low, high, pairs, " points")


def _gain_rows(model: str, everything: Sequence[Json]) -> Iterator[tuple[Cell, ...]]:
    for domain, runs in _by_domain(everything).items():
        if len(runs) < 2:
            continue
        gains = {
            role: [paired_bootstrap(_column(runs, _OWN, each), _column(runs, role, each)) for each in _MEASURES]
            for role in CONDITIONS[1:]
        }
        missed = [run for run in runs if not run["roles"][_OWN]["flagged"]]
        corrected = holm([flagging.p if flagging else 1.0 for flagging, *_ in gains.values()])
        for (role, differences), p in zip(gains.items(), corrected, strict=True):
            flagging, *others = (_points(difference, len(runs)) for difference in differences)
            rescued = rate(_column(missed, role, "flagged"))
            yield model, domain or "all", role, flagging, Figure(p, places=4), rescued, *others


def _gains_table(rows: tuple[tuple[Cell, ...], ...]) -> Table:
    columns = ("Model", "Domain", "Role", "Flagging", "p", "Of those that it missed", "False alarms", "Final answer")
    note = (
        "Bare, by a paired bootstrap of 10,000 samples; p is two-sided, with Holm's correction for the four roles. "
        "The study used only problems that the model had missed, so that column is the nearest to its figures."
    )
    return Table("Gain over the model's own thought", columns, rows, note)


def _plot(groups: Groups, measure: str) -> Plot:
    series = (
        Series(model, tuple((role, y) for role in _roles(runs) if (y := rate(_column(runs, role, measure)))), arm)
        for (model, arm), runs in groups.items()
    )
    return Plot(_MEASURES[measure], "Role", "% of problems", tuple(series), "bars")


def _standings(groups: Groups) -> Iterator[Standing]:
    for (model, arm), everything in groups.items():
        for domain, runs in _by_domain(everything).items():
            if figure := rate(_told_apart(runs, _usual(arm, runs))):
                yield Standing(model, arm, "wrong step told from right", figure, domain)


def _answer(model: str, arm: Arm, runs: Sequence[Json]) -> Answer:
    role = _usual(arm, runs)
    flagged, alarms, solved = (int(sum(_column(runs, role, measure))) for measure in _MEASURES)
    work = "Checking its own reasoning" if arm == "bare" else f"Checking reasoning through `audit --role {role}`"
    said = (
        f"{work}: of {len(runs):,}, it flags {flagged:,} wrong steps and {alarms:,} right ones, and solves {solved:,}"
    )
    sure = wilson(int(sum(_told_apart(runs, role))), len(runs))
    if sure.low < RELIABLE <= sure.high:
        return Answer(model, f"{said}; too few samples to rely on it.", arm, "unknown")
    return Answer(model, f"{said}.", arm, "yes" if sure.low >= RELIABLE else "no")


def _choose(model: str, groups: Groups) -> _Choice | None:
    """The default stands until another role beats it beyond chance. Runs of `audit` itself count before bare ones."""
    compared = (groups.get((model, arm), []) for arm in reversed(ARMS))
    runs = next((runs for runs in compared if runs and set(_roles(runs)) > {_DEFAULT}), None)
    if runs is None:
        return None
    scores = {role: _told_apart(runs, role) for role in ROLES if role in _roles(runs)}
    best = max(scores, key=lambda role: fmean(scores[role]))
    counts = ", ".join(f"{role} {sum(told):.0f}" for role, told in scores.items())
    tally = f"of {len(runs):,} problems, the wrong step was told from the right one in: {counts}."
    if best == _DEFAULT:
        return _Choice(best, f"no role did better than this default; {tally}")
    lead = paired_bootstrap(scores[_DEFAULT], scores[best])
    if lead is None or lead.p * (len(scores) - 1) >= SIGNIFICANT:
        return _Choice(_DEFAULT, f"{best} is ahead, but on too few samples to leave the default; {tally}")
    caution = " It lets the text into the system role, so trust the text first." * (best == "memory")
    return _Choice(best, f"it beats the default; {tally}{caution}")


def _notes(groups: Groups, options: Options) -> Iterator[str]:
    for (model, arm), runs in groups.items():
        results = [result for run in runs for result in run["roles"].values()]
        if failed := sum(result["unusable"] for result in results):
            yield f"{model}, {arm}: {failed:,} of {len(results):,} trials lacked a usable verdict, which flags nothing."
    if not options.data:
        yield "The problems are made from templates, and their faults are planted."
