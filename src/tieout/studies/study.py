"""What a study gives. None of it imports Inspect: `task.py` makes the Inspect task of any study.

    options ─► cases ─► perform, once for each case, model and arm ─► rows ─► analyse ─► tables, plots and answers

A study is a module with a `STUDY`, and a line in `STUDIES`. Its options are a frozen dataclass (see `options.py`), what
`perform` has to work with is a `Trial` (`trial.py`), and what `analyse` returns is an `Analysis` (`analysis.py`).
For `bench export`, a sample must store each attempt at an edit with `Trial.keep_edit`.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from tieout.models.usage import Usage

if TYPE_CHECKING:
    from tieout.studies.analysis import Analysis
    from tieout.studies.trial import Trial

Arm = Literal["bare", "guarded"]
ARMS: tuple[Arm, ...] = ("bare", "guarded")
Json = Mapping[str, Any]  # of text, numbers, booleans, None, lists, and dictionaries with text for keys
OptionsT = TypeVar("OptionsT")


@dataclass(frozen=True, slots=True)
class Case:
    """One sample: the unit that is paid for, resumed, or lost to an outage. Both arms and all models get the same."""

    id: str  # unique in the study, and the same in every run
    data: Json  # whatever `perform` needs. It is logged, and a run resumes only while it is unchanged


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of one case."""

    score: float | None  # the headline from 0 to 1, for Inspect's own display; None where there is none
    data: Json  # all that `analyse` will know of the case, so repeat here what it needs of `Case.data`


@dataclass(frozen=True, slots=True)
class Row:
    """A finished sample, read back from a log. One that met an outage is counted, and never becomes a row."""

    model: str
    arm: Arm
    case: str
    data: Json  # `Outcome.data`, after a trip through JSON
    seconds: float = 0.0  # in calls to the model under test, without the waits for a turn or a retry
    usage: Usage = field(default_factory=Usage)  # of the model under test alone


@dataclass(frozen=True, slots=True)
class Load:
    """What a model is expected to be asked in one case, if a retry is as rare as it usually is."""

    calls: int
    input_tokens: int  # over all the calls; see `models.sizes.tokens_in`
    output_tokens: int
    helper: str = ""  # the option that names the model, if it is not the one under test


@dataclass(frozen=True, slots=True)
class Study(Generic[OptionsT]):
    name: str
    title: str  # what it measures, as a heading: "Documents over many edits"
    source: str  # the publication whose protocol and figures it takes
    options: type[OptionsT]
    # Seeded, and with no model. `--samples N` takes the first N, so any first few should be a fair sample.
    # Bad options or data raise TieoutError here, before anything is spent.
    cases: Callable[[OptionsT], Sequence[Case]]
    estimate: Callable[[Case, Arm, OptionsT], Sequence[Load]]
    # Whatever it raises leaves the sample unscored, so catch TooLong and Unusable where they are the model's failure.
    perform: Callable[[Case, Trial, OptionsT], Awaitable[Outcome]]
    # Gets the rows of every model and arm that ran with these options: at least one, and any of them may be missing.
    # It must not read the files that the options name, since a report may be made on another machine.
    analyse: Callable[[Sequence[Row], OptionsT], Analysis]
    arms: tuple[Arm, ...] = ARMS
    needs_model: bool = True  # if not, it also runs with none named: see `Trial.has_model`
