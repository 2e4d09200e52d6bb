"""What a repair did, and what it left."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from tieout.report import SCHEMA, Finding, Report


@dataclass(frozen=True, slots=True)
class Hunk:
    """Lines that a mend took out of a file, and the lines that it put there."""

    file: str
    line: int | None  # from 1; None in an Office file
    removed: tuple[str, ...]
    added: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Mend:
    """A finding that is gone. It has no hunks if only the file's encoding or line ends changed."""

    finding: Finding
    hunks: tuple[Hunk, ...] = ()


@dataclass(frozen=True, slots=True)
class Unmended:
    """A finding that was to be mended, and is still there."""

    finding: Finding
    reason: str


@dataclass(frozen=True, slots=True)
class Mending:
    """The outcome of a repair."""

    files: Mapping[str, bytes]  # the whole of AFTER, mended
    mends: tuple[Mend, ...]
    unmended: tuple[Unmended, ...]
    report: Report  # the check of `files`

    def to_dict(self) -> dict[str, Any]:
        """All but the files, as `--json` prints it."""
        return {
            "schema": SCHEMA,
            "mends": [{"finding": _entry(mend.finding), "hunks": list(map(_hunk, mend.hunks))} for mend in self.mends],
            "unmended": [{"finding": _entry(left.finding), "reason": left.reason} for left in self.unmended],
            "report": self.report.to_dict(),
        }


def _entry(finding: Finding) -> dict[str, Any]:
    return {"id": finding.id, **asdict(finding)}


def _hunk(hunk: Hunk) -> dict[str, Any]:
    return {"file": hunk.file, "line": hunk.line, "removed": list(hunk.removed), "added": list(hunk.added)}
