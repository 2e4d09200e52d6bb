"""What is stored of a chain, and the study's measures of one."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from tieout.studies.study import Json

Ending = Literal["completed", "not done", "refused", "cut off"]
Measure = Literal["kept", "exact", "token_match"]

CRITICAL = 0.10  # the least fall in one round trip that the study calls a critical failure
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Trip:
    """A round trip, and the document after it against the original. Shares run from 0 to 1."""

    edit: str
    ending: Ending
    why: str  # if it was not completed
    kept: float
    deletion: float
    corruption: float
    exact: bool
    token_match: float


@dataclass(frozen=True, slots=True)
class Run:
    environment: str
    domain: str
    document_tokens: int
    distractor_tokens: int
    cut_to: int  # the size that was asked for; 0 for the whole document
    trips: tuple[Trip, ...]

    @classmethod
    def stored_as(cls, data: Json) -> Run:
        return cls(**{**data, "trips": tuple(Trip(**trip) for trip in data["trips"])})

    def share(self, ending: Ending, trips: int | None = None) -> float:
        """Of the first round trips, or of all."""
        return sum(trip.ending == ending for trip in self.trips[:trips]) / len(self.trips[:trips])

    def score(self, trips: int, measure: Measure = "kept") -> float:
        """RS after so many round trips. To leave a document alone keeps all of it, so only work done earns a score."""
        return float(getattr(self.trips[trips - 1], measure)) * self.share("completed", trips)

    def falls(self) -> list[float]:
        """Each fall in what is kept from one round trip to the next."""
        kept = [1.0, *(trip.kept for trip in self.trips)]
        return [before - after for before, after in pairwise(kept) if after < before]

    def critical_falls(self) -> list[float]:
        return [fall for fall in self.falls() if fall >= CRITICAL - _ROUNDING]
