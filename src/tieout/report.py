"""What a guard has to say. Every renderer reads this, and nothing else."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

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

    @property
    def id(self) -> str:
        """Names the finding by what it says and quotes, so that it outlasts changes elsewhere in the file."""
        import hashlib  # late: a check that ties out needs none

        sides = [(place.file, place.text) if place else None for place in (self.before, self.after)]
        said = ascii((self.kind, self.message, sides[0], None if self.kind == "lost" else sides[1]))
        return hashlib.sha256(said.encode()).hexdigest()[:10]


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
    cut_short: bool = False  # a search stopped at its limit, so a fault may have gone unseen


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
    accepted: tuple[Finding, ...] = ()  # findings that a person has let stand; they do not count in the verdict
    guard: str = "check"  # the command that made it. Only a check has two sides, a tally and a score

    @property
    def verdict(self) -> Verdict:
        if self.findings:
            return "findings"
        return "partly-verified" if self.unverified else "ties-out"

    def passes(self, *, strict: bool = False) -> bool:
        """Whether the command exits 0. Under `strict`, nothing may be left unverified."""
        return not self.findings and not any(strict or item.cut_short for item in self.unverified)

    def accepting(self, ids: Container[str]) -> Report:
        """This report, with the findings of these ids moved to `accepted`."""
        accepted = tuple(finding for finding in self.findings if finding.id in ids)
        findings = tuple(finding for finding in self.findings if finding.id not in ids)
        return replace(self, findings=findings, accepted=self.accepted + accepted)

    def in_brief(self) -> Self:
        """Without the changes behind each pattern."""
        return replace(self, patterns=tuple(replace(pattern, changes=()) for pattern in self.patterns))

    def to_dict(self) -> dict[str, Any]:
        """The report as `--json` prints it."""
        data = asdict(self, dict_factory=_with_lists)
        for key, findings in (("findings", self.findings), ("accepted", self.accepted)):
            data[key] = [{"id": finding.id, **entry} for finding, entry in zip(findings, data[key], strict=True)]
        return {"schema": SCHEMA, "verdict": self.verdict, **data}


def _with_lists(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in pairs}
