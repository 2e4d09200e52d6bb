"""What a study makes of its rows. The page, the terminal and `--json` draw this, and know nothing of any one study.

Figures are in the unit that is shown: 80.9 for 80.9%. All text is plain text.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tieout.studies.study import Arm, Json


@dataclass(frozen=True, slots=True)
class Figure:
    """A number with its 95% interval, where there is one, and the count of samples behind it."""

    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    unit: str = ""  # written straight after the number: "%", " s"
    places: int = 1

    @classmethod
    def percent(cls, share: tuple[float, float, float] | float, n: int | None = None) -> Figure:
        """From a share between 0 and 1, or an interval of shares."""
        if isinstance(share, tuple):
            return cls(100 * share[0], 100 * share[1], 100 * share[2], n, "%")
        return cls(100 * share, n=n, unit="%")


Cell = Figure | str | int | None  # None is shown as a dash


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # keep a model's guarded row straight after its bare one
    note: str = ""
    published: bool = False  # the publication's own figures. They never share a table with measured ones
    brief: bool = False  # shown in the terminal too: one or two narrow tables of each study


@dataclass(frozen=True, slots=True)
class Series:
    model: str  # or whatever else tells it from the others. One name has one colour
    points: tuple[tuple[float | str, Figure], ...]  # x is a number in a plot of lines, and a label in one of bars
    arm: Arm | None = None
    published: bool = False


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    x: str  # the axes' labels
    y: str
    series: tuple[Series, ...]
    kind: Literal["lines", "bars"] = "lines"
    top: float | None = 100  # the y axis runs from 0 to here; None fits it to the figures
    note: str = ""


@dataclass(frozen=True, slots=True)
class Standing:
    """A headline figure where more is better. Models are ranked by these, and bare is set beside guarded."""

    model: str
    arm: Arm
    measure: str  # "RS@20"
    figure: Figure  # with no interval, it is never called better or worse than another
    domain: str = ""  # "" for the study as a whole


@dataclass(frozen=True, slots=True)
class Answer:
    """This study's part of "what can I hand this model?"."""

    model: str  # "" if it concerns no one model
    text: str  # a sentence or two that name the work and give the figure. Say "too few samples" where that is so
    arm: Arm | None = None
    verdict: Literal["yes", "no", "unknown"] | None = None  # whether it can be handed that work; None for a plain fact


@dataclass(frozen=True, slots=True)
class Analysis:
    answers: tuple[Answer, ...] = ()
    standings: tuple[Standing, ...] = ()
    plots: tuple[Plot, ...] = ()
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader must know to weigh the figures
    facts: Json = field(default_factory=dict)  # for `--json` alone, such as the best role for each model
