"""What comes of `tieout bench`: the runs that the logs hold, and their analyses."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from tieout.models.usage import Usage
from tieout.report import SCHEMA
from tieout.studies import STUDIES, ranking, study_named
from tieout.studies.analysis import Analysis, Table
from tieout.studies.options import filled
from tieout.studies.study import Arm, Case, Json, Row

UNEVEN = "The runs did not all finish the same samples, so their figures are not strictly comparable."


class Identity(NamedTuple):
    """Samples are reused, and analysed together, only where the first three are the same."""

    study: str
    options: str  # as JSON
    cases: str  # their fingerprint
    model: str
    arm: Arm


@dataclass(slots=True)
class Run:
    """One model in one arm of one study. Each mapping is by the case's id."""

    identity: Identity
    started: str = ""
    planned: set[str] = field(default_factory=set)
    rows: dict[str, Row] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    records: dict[str, Json] = field(default_factory=dict)  # of the rows, as they are stored

    def within(self, cases: Sequence[Case]) -> Run:
        ids = {case.id for case in cases}
        rows = {case: row for case, row in self.rows.items() if case in ids}
        errors = {case: error for case, error in self.errors.items() if case in ids}
        return Run(self.identity, self.started, ids, rows, errors, self.records)


@dataclass(frozen=True, slots=True)
class Count:
    """The samples of one run, and what the finished ones took of the model under test."""

    model: str
    arm: Arm
    planned: int
    finished: int
    unscored: int  # lost to an outage or another error
    reason: str  # the commonest such error
    usage: Usage
    seconds: float


@dataclass(frozen=True, slots=True)
class Section:
    """One study, run with one set of options."""

    task: str
    title: str
    source: str
    options: Json  # those that differ from the defaults
    started: str
    counts: tuple[Count, ...]
    analysis: Analysis
    arms: Table | None  # bare beside guarded
    ranking: Table | None  # where there are several models


@dataclass(frozen=True, slots=True)
class Expense:
    """What one model is expected to be asked in one arm of one study."""

    task: str
    arm: Arm
    model: str
    helper: str  # the option that names it, if it is not the model under test
    samples: int
    finished: int  # in an earlier run; they are not in `samples`
    usage: Usage


@dataclass(frozen=True, slots=True)
class Estimate:
    expenses: tuple[Expense, ...] = ()

    @property
    def usage(self) -> Usage:
        return sum((expense.usage for expense in self.expenses), Usage())


@dataclass(frozen=True, slots=True)
class Bench:
    sections: tuple[Section, ...] = ()
    estimate: Estimate = field(default_factory=Estimate)
    usage: Usage = field(default_factory=Usage)  # what this call spent, on second models and lost samples too
    declined: bool = False

    @property
    def complete(self) -> bool:
        """Whether every sample was run and scored."""
        counts = [count for section in self.sections for count in section.counts]
        return not self.declined and all(count.finished == count.planned for count in counts)

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self)), parse_constant=lambda name: None)
        estimate = plain["estimate"] | {"usage": asdict(self.estimate.usage)}
        return {"schema": SCHEMA, "complete": self.complete, **plain, "estimate": estimate}


def sections_of(runs: Sequence[Run]) -> tuple[Section, ...]:
    """In the order of the studies, and within one study the latest first."""
    groups: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.identity[:3]].append(run)
    labels = _labels({run.identity.model for run in runs})
    sections = sorted((_section(group, labels) for group in groups.values()), key=lambda s: s.started, reverse=True)
    return tuple(sorted(sections, key=lambda section: list(STUDIES).index(section.task)))


def _labels(names: set[str]) -> dict[str, str]:
    """A server's address is left out, unless it is all that tells two models apart."""
    short = {name: name if name.startswith("cmd:") else name.partition("@http")[0] for name in names}
    uses = Counter(short.values())
    return {name: label if uses[label] == 1 else name for name, label in short.items()}


def _section(runs: Sequence[Run], labels: Mapping[str, str]) -> Section:
    runs = sorted(runs, key=lambda run: run.identity)
    study, stored = study_named(runs[0].identity.study), json.loads(runs[0].identity.options)
    usual = asdict(study.options())
    options = filled(study.options, {name: stored[name] for name in usual if name in stored})  # of any version's log
    rows = [replace(row, model=labels[row.model]) for run in runs for _, row in sorted(run.rows.items())]
    analysis = study.analyse(rows, options) if rows else Analysis()
    if len({frozenset(run.rows) for run in runs if run.rows}) > 1:
        analysis = replace(analysis, notes=(UNEVEN, *analysis.notes))
    return Section(
        study.name,
        study.title,
        study.source,
        {name: value for name, value in asdict(options).items() if value != usual[name]},
        max(run.started for run in runs),
        tuple(_count(run, labels[run.identity.model]) for run in runs),
        analysis,
        ranking.arms_compared(analysis.standings),
        ranking.models_ranked(analysis.standings, rows),
    )


def _count(run: Run, label: str) -> Count:
    rows, reasons = run.rows.values(), Counter(run.errors.values())
    reason = reasons.most_common(1)[0][0] if reasons else ""
    usage, seconds = sum((row.usage for row in rows), Usage()), sum(row.seconds for row in rows)
    return Count(label, run.identity.arm, len(run.planned), len(rows), len(run.errors), reason, usage, seconds)
