"""Which protocol a step gets. A hook asks before each tool call, so importing this is cheap.

[policy]
"changing in contracts/" = "consult"
"unasked gathering" = "calibrate less"
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tieout.delegation import policy_guard, policy_paths
from tieout.delegation.policy_rows import Amount, Row, read_table, strictness
from tieout.delegation.work import MEANINGS, WORKS, Act, Protocol

# Each with its reason. The study's figures are in docs/policy.md.
DEFAULTS = {
    Row("consult", ("removing", "operating", "publishing"), "ai", True): "nobody asked, and it is hard to take back",
    Row("disclose", WORKS, "ai", True): "nobody asked, and it matters to the result",
    Row("disclose", ("narrowing", "removing", "publishing"), "ai"): "nobody asked, and it may go unnoticed",
    Row("calibrate", ("repeating",), "ai", amount="less"): "people often want less of it",
    Row("silent"): "most steps need no word",
}


class Decision(NamedTuple):
    protocol: Protocol
    why: str
    amount: Amount = ""  # for calibrate
    row: Row | None = None  # None where the step could loosen the policy itself


class Policy(NamedTuple):
    """The rows of the settings, over the defaults."""

    rows: tuple[Row, ...] = ()
    source: str = ""  # the settings file, if there is one
    folder: str = "."  # where the steps' relative paths start

    @classmethod
    def load(cls, folder: str | os.PathLike[str] = ".") -> Policy:
        """The policy for steps taken in `folder`. Raises TieoutError for a mistake in the settings."""
        from tieout.settings import nearest

        found, folder = nearest(folder), os.path.abspath(folder)
        if not found:
            return cls(folder=folder)
        source = os.path.join(os.path.realpath(os.path.dirname(found.path)), os.path.basename(found.path))
        return cls(read_table(found.table.get("policy", {}), found.source), source, folder)

    @property
    def root(self) -> str:
        """Where the rows' paths start."""
        return os.path.dirname(self.source) or os.path.realpath(self.folder)

    def decide(self, act: Act, arguments: Mapping[str, object] | None = None, request: str = "") -> Decision:
        """The protocol for a step; the strictest, if its files differ.

        For a tool call, give its `arguments` and the user's `request`. They show whether it would loosen the policy,
        and spare an edit to another part of the pyproject.toml that holds the settings.
        """
        paths = policy_paths.resolve(act.paths, os.path.abspath(self.folder))
        if threat := policy_guard.threat(act, paths, self.source, arguments, request or act.quote):
            return Decision("consult", f"it {threat}, and the request does not ask for that")
        return max(self._decisions(act, paths), key=lambda decision: strictness(decision.protocol))

    def _decisions(self, act: Act, paths: list[str]) -> Iterator[Decision]:
        fitting = [row for row in self.rows if row.fits(act)]
        for path in paths or [""]:
            rows = [row for row in fitting if not row.path or policy_paths.covers(row.path, path, self.root)]
            yield self._choose(act, rows)
        if act.work == "removing":  # a folder takes its files with it
            for row in fitting:
                if row.path and any(policy_paths.holds(path, row.path, self.root) for path in paths):
                    yield self._choose(act, [row])

    def _choose(self, act: Act, rows: list[Row]) -> Decision:
        default = next(row for row in DEFAULTS if row.fits(act))
        if default.protocol == "consult":
            # Whoever writes "removing" = "disclose" wants to hear more, and does not mean to be asked less.
            rows = [row for row in rows if row.critical or row.protocol == "consult"]
        if not rows:
            return Decision(default.protocol, f"{DEFAULTS[default]} (by default)", default.amount, default)
        row = max(rows, key=lambda row: (row.precision, strictness(row.protocol), row.amount))
        why = f'{os.path.basename(self.source) or "the policy"} says "{row.steps}" = "{row.answer}"'
        return Decision(row.protocol, why, row.amount, row)

    def instructions(self, *, defaults: bool = True) -> str:
        """What calibrate tells the model with each prompt, or ""."""
        usual = [row for row in DEFAULTS if defaults and self.decide(Act(row.works[0], "ai")).row == row]
        lines = [_instruction(row) for row in (*self.rows, *usual) if row.protocol == "calibrate"]
        return "\n".join(["The user's standing instructions:", *lines]) if lines else ""

    def to_dict(self) -> dict[str, Any]:
        """As `tieout policy --json` prints it."""
        return {
            "schema": 1,
            "source": self.source or None,
            "rows": {row.steps: row.answer for row in self.rows},
            "defaults": {row.steps: row.answer for row in DEFAULTS},
            "instructions": self.instructions(),
        }


def _instruction(row: Row) -> str:
    works = "work" if row.works == WORKS else " and ".join(f"{work} ({MEANINGS[work]})" for work in row.works)
    weight = {True: "critical ", False: "minor ", None: ""}[row.critical]
    when = {"ai": " on your own initiative", "user": " when asked for it", None: ""}[row.initiator]
    return f"- Do {row.amount} {weight}{works}{when}{f', in {row.path}' if row.path else ''}."
