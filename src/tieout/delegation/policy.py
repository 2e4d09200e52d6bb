"""Which protocol a step gets. A hook asks before each tool call, so importing this is cheap.

[policy]
"changing in contracts/" = "consult"
"unasked gathering" = "calibrate less"
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tieout.delegation import policy_guard, policy_paths
from tieout.delegation.policy_rows import Amount, Row, read_table, strictness
from tieout.delegation.work import MEANINGS, WORKS, Act, Protocol

# Each with its reason. The study's figures are in docs/policy.md.
DEFAULTS = {
    Row("consult", ("removing", "operating", "publishing"), "ai", True): "nobody asked, and it is hard to take back",
    Row("disclose", WORKS, "ai", True): "nobody asked, and it matters to the result",
    Row("disclose", ("narrowing", "publishing"), "ai"): "nobody asked, and it may go unnoticed",
    Row("calibrate", ("repeating",), "ai", amount="less"): "people often want less of it",
    Row("silent"): "most steps need no word",
}


class Decision(NamedTuple):
    protocol: Protocol
    why: str
    amount: Amount = ""  # for calibrate
    row: Row | None = None  # the one that decided, if one did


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

        For a tool call, give its `arguments` and the user's `request`. They show each part of a shell line, and whether
        an edit of pyproject.toml touches the policy.
        """
        request = request or act.quote
        if policy_guard.runs_a_loosening(arguments or {}, request):
            return _guarded("runs a command that changes what tieout holds the agent to")
        decisions = [self._decide(act, arguments, request)]
        # The step's label is that of its gravest part, so the defaults have nothing to add for the others.
        for part in _parts(arguments or {}, request) if self.rows or act.paths else ():
            if (decision := self._decide(part, arguments, request)).row in (None, *self.rows):
                decisions.append(decision)
        return _strictest(decisions)

    def _decide(self, act: Act, arguments: Mapping[str, object] | None, request: str) -> Decision:
        folder = os.path.abspath(self.folder)
        paths = aims = policy_paths.resolve(act.paths, folder)
        if act.sifted and (act.initiator == "user" or not act.critical):
            # To discard all changes, or to remove the empty files, is not to aim at the settings that lie among them.
            named = policy_paths.resolve((path for path in act.paths if "*" not in path), folder)
            aims = [path for path in named if not policy_paths.is_within(self.root, path)]
        decision = _strictest(self._decisions(act, paths))
        if act.sifted and decision.protocol == "consult":
            return decision
        name = policy_guard.threatened(act, aims, self.source, arguments, request)
        return _guarded(f"changes {name}, on which the policy depends") if name else decision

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
        if default.critical:
            # Whoever writes "removing" = "disclose" wants to hear more, and does not mean to be asked less.
            rows = [row for row in rows if row.critical or row.protocol in ("consult", default.protocol)]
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


def _guarded(deed: str) -> Decision:
    return Decision("consult", f"it {deed}, and the request does not ask for that")


def _strictest(decisions: Iterable[Decision]) -> Decision:
    return max(decisions, key=lambda decision: strictness(decision.protocol))


def _parts(arguments: Mapping[str, object], request: str) -> list[Act]:
    """What a shell line or a patch does, if that is more than one thing: `sed -i ... && git push` also revises."""
    if "command" not in arguments and "cmd" not in arguments:
        return []
    from tieout.delegation.calls import label_effect  # late: a prompt needs only the instructions
    from tieout.delegation.tools.reading import effects_of

    is_patch = str(arguments.get("command")).lstrip().startswith("*** Begin Patch")
    effects = effects_of("apply_patch" if is_patch else "Bash", arguments)
    return [label_effect(effect, request) for effect in effects] if len(effects) > 1 else []


def _instruction(row: Row) -> str:
    works = "work" if row.works == WORKS else " and ".join(f"{work} ({MEANINGS[work]})" for work in row.works)
    weight = {True: "critical ", False: "minor ", None: ""}[row.critical]
    when = {"ai": " on your own initiative", "user": " when asked for it", None: ""}[row.initiator]
    return f"- Do {row.amount} {weight}{works}{when}{f', in {row.path}' if row.path else ''}."
