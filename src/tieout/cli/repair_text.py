"""A repair as a person reads it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from tieout.mender import Hunk, Mend, Mending
from tieout.nouns import counted
from tieout.render import Origin, Screen
from tieout.render.screen import BOLD, DIM, GREEN, RED, YELLOW, Cell, wrap
from tieout.report import Finding
from tieout.sources import Pair

_MOST_SHOWN = 30  # mends, and findings that remain
_MOST_HUNKS = 4
_MOST_LINES = 8
_LEAD = 30  # characters shown before the first difference in a long line
_INDENT = "    "


class Page:
    def __init__(self, pair: Pair, screen: Screen) -> None:
        self.screen = screen
        self._before, self._after = (Origin(side.label, side.prefix) for side in pair)

    def outcome(self, mending: Mending, *, out: Path | None, step: int | None, with_mends: bool) -> str:
        mends = mending.mends if with_mends else ()
        blocks = [self.mend(mend) for mend in mends[:_MOST_SHOWN]] + _more(mends, "mends")
        blocks += self._remaining(mending)
        blocks.append("\n".join(wrap(self.screen.escape(_verdict(mending, out, step)), self.screen.width)) + "\n")
        return "\n".join(blocks)

    def mend(self, mend: Mend, count: str = "") -> str:
        lines = self._finding(mend.finding, Cell(count or "mend", GREEN))
        for hunk in mend.hunks[:_MOST_HUNKS]:
            lines += self._hunk(hunk, is_alone=len(mend.hunks) == 1)
        if rest := len(mend.hunks[_MOST_HUNKS:]):
            lines.append(self.screen.paint(f"{_INDENT}and {rest:,} more", DIM))
        return "\n".join(lines) + "\n"

    def _remaining(self, mending: Mending) -> list[str]:
        reasons = {left.finding.id: left.reason for left in mending.unmended}
        findings = mending.report.findings
        blocks = []
        for finding in findings[:_MOST_SHOWN]:
            reason = reasons.get(finding.id)
            note = f"Not mended: {reason}." if reason else f"Left as it is. To mend it: --pick {finding.id}"
            lines = self._finding(finding, Cell("left", RED if reason else YELLOW))
            lines += [_INDENT + line for line in wrap(self.screen.escape(note), self.screen.width - len(_INDENT))]
            blocks.append("\n".join(lines) + "\n")
        return blocks + _more(findings, "findings")

    def _finding(self, finding: Finding, mark: Cell) -> list[str]:
        before, after = finding.before, finding.after
        is_gone = before and (not after or finding.kind == "lost")
        place = self._before.place(before) if before and is_gone else self._after.place(after) if after else ""
        head = self.screen.table([(mark, Cell(finding.kind), Cell(f"{place}  ({finding.id})", BOLD))])[0]
        room = self.screen.width - len(_INDENT)
        return head + [_INDENT + line for line in wrap(self.screen.escape(finding.message), room)]

    def _hunk(self, hunk: Hunk, *, is_alone: bool) -> Iterator[str]:
        if hunk.line and not (is_alone and hunk.removed):
            yield self.screen.paint(self.screen.escape(f"{_INDENT}in {hunk.file}, line {hunk.line}"), DIM)
        room = self.screen.width - len(_INDENT) - 2
        start = _first_difference(hunk) - _LEAD if max(map(len, (*hunk.removed, *hunk.added))) > room else 0
        for sign, lines, style in (("-", hunk.removed, RED), ("+", hunk.added, GREEN)):
            for line in lines[:_MOST_LINES]:
                shown = ("…" + line[start:] if start > 0 else line).expandtabs(4)
                shown = shown if len(shown) <= room else shown[: room - 1] + "…"
                yield _INDENT + self.screen.paint(f"{sign} {self.screen.escape(shown)}".rstrip(" "), style)
            if rest := len(lines[_MOST_LINES:]):
                yield _INDENT + self.screen.paint(f"{sign} and {rest:,} more lines", DIM)


def _first_difference(hunk: Hunk) -> int:
    if len(hunk.removed) != 1 or len(hunk.added) != 1:
        return 0
    old, new = hunk.removed[0], hunk.added[0]
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _more(items: Sequence[object], noun: str) -> list[str]:
    rest = len(items) - _MOST_SHOWN
    return [f"And {rest:,} more {noun}, which --json lists.\n"] if rest > 0 else []


def _verdict(mending: Mending, out: Path | None, step: int | None) -> str:
    mended, left = counted(len(mending.mends), "finding"), len(mending.report.findings)
    state = "It ties out." if mending.report.verdict == "ties-out" else "No findings, but only partly verified."
    state = f"{counted(left, 'finding')} {'remains' if left == 1 else 'remain'}." if left else state
    if not mending.mends:
        return f"Nothing was mended{f'; AFTER is copied to {out}' if out else ''}. {state}"
    if out:
        return f"Mended {mended}, in {out}. {state}"
    if step is not None:
        return f"Mended {mended}, as step {step}; `tieout undo` takes that back. {state}"
    rest = f", which would leave {left}" if left else ""
    return f"Nothing was written. --yes mends {mended} in place{rest}, and --out FOLDER writes a mended copy."
