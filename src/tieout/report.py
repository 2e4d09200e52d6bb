"""What a guard has to say. Every renderer reads this, and nothing else."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Literal

Level = Literal["damage", "unexplained"]
Verdict = Literal["ties-out", "partly-verified", "findings"]

SCHEMA = 1
MAX_QUOTE = 600


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a file: lines (from 1) in text, an address in Office files, neither for a whole file."""

    file: str
    line: int | None = None
    end_line: int | None = None
    address: str | None = None
    text: str = ""  # the source around the spot, in MAX_QUOTE characters at most


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault, or one change that nothing accounts for."""

    kind: str
    level: Level
    message: str
    before: Location | None = None
    after: Location | None = None
    expected: str | None = None  # the value that a pattern predicts, where there is one


@dataclass(frozen=True, slots=True)
class Change:
    """One instance of a pattern."""

    summary: str
    before: Location | None = None
    after: Location | None = None


@dataclass(frozen=True, slots=True)
class Pattern:
    """A rule that accounts for changes: it held `count` times, of the `total` where it applies."""

    kind: str
    summary: str
    count: int
    total: int
    changes: tuple[Change, ...] = ()  # filled only on request, as there can be millions


@dataclass(frozen=True, slots=True)
class Unverified:
    """Something that the check could not prove either way."""

    message: str
    where: Location | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """Shares of the original's values: kept or changed as accounted for, lost, and corrupted. They sum to 1."""

    preservation: float = 1.0
    deletion: float = 0.0
    corruption: float = 0.0


@dataclass(frozen=True, slots=True)
class Tally:
    """How many records the changed originals held, and how many of them are accounted for."""

    noun: str = "record"  # singular
    total: int = 0
    accounted: int = 0


@dataclass(frozen=True, slots=True)
class Report:
    """The outcome of a check."""

    before_files: tuple[str, ...] = ()  # only the files that took part in the edit
    after_files: tuple[str, ...] = ()
    records: Tally = Tally()
    score: Score = Score()
    patterns: tuple[Pattern, ...] = ()
    findings: tuple[Finding, ...] = ()
    unverified: tuple[Unverified, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.findings:
            return "findings"
        return "partly-verified" if self.unverified else "ties-out"

    def to_dict(self) -> dict[str, Any]:
        """The report as `--json` prints it."""
        return {"schema": SCHEMA, "verdict": self.verdict, **asdict(self, dict_factory=_with_lists)}


def _with_lists(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in pairs}
