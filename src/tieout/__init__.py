"""Account for every record and value after a language model edits a document."""

from importlib import import_module
from typing import TYPE_CHECKING

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.api.auditing import audit, audit_async
    from tieout.api.checking import check
    from tieout.api.claims import claims
    from tieout.api.editing import delegate, delegate_async, edit, edit_async
    from tieout.api.history import accept, log, prune, snapshot, undo
    from tieout.api.pairs import PairResult, check_pairs
    from tieout.api.policy import explain_policy, learn_policy, policy
    from tieout.api.repairing import repair
    from tieout.api.reviewing import review
    from tieout.api.rules import check_rules, fix_rules, write_rules
    from tieout.api.steps import steps
    from tieout.auditor.result import Audit
    from tieout.delegation.results import Steps
    from tieout.editor.outcome import Edit, Feedback, Plan
    from tieout.integrations.installing import Installation, install
    from tieout.mender import Mending
    from tieout.panel import ClaimReport
    from tieout.report import Change, Finding, Location, Pattern, Report, Score, Tally, Unverified
    from tieout.rulebook import RuleReport
    from tieout.studies.commands import bench, bench_export, bench_report
    from tieout.studies.results import Bench
    from tieout.timeline import Log, Step

# A literal, because importing importlib.metadata takes longer than a small check does.
__version__ = "0.1.0"

__all__ = [
    "Audit",
    "Bench",
    "Change",
    "ClaimReport",
    "Edit",
    "Feedback",
    "Finding",
    "Installation",
    "Location",
    "Log",
    "Mending",
    "PairResult",
    "Pattern",
    "Plan",
    "Report",
    "RuleReport",
    "Score",
    "Step",
    "Steps",
    "Tally",
    "TieoutError",
    "Unverified",
    "__version__",
    "accept",
    "audit",
    "audit_async",
    "bench",
    "bench_export",
    "bench_report",
    "check",
    "check_pairs",
    "check_rules",
    "claims",
    "delegate",
    "delegate_async",
    "edit",
    "edit_async",
    "explain_policy",
    "fix_rules",
    "install",
    "learn_policy",
    "log",
    "policy",
    "prune",
    "repair",
    "review",
    "snapshot",
    "steps",
    "undo",
    "write_rules",
]

# A hook starts before each of an agent's tool calls, so everything is imported on first use.
_LATE = {
    "api.checking": ("check",),
    "report": ("Change", "Finding", "Location", "Pattern", "Report", "Score", "Tally", "Unverified"),
    "integrations.installing": ("Installation", "install"),
    "api.auditing": ("audit", "audit_async"),
    "api.claims": ("claims",),
    "auditor.result": ("Audit",),
    "panel": ("ClaimReport",),
    "api.rules": ("check_rules", "fix_rules", "write_rules"),
    "rulebook": ("RuleReport",),
    "api.editing": ("delegate", "delegate_async", "edit", "edit_async"),
    "api.history": ("accept", "log", "prune", "snapshot", "undo"),
    "api.pairs": ("PairResult", "check_pairs"),
    "api.policy": ("explain_policy", "learn_policy", "policy"),
    "api.repairing": ("repair",),
    "studies.commands": ("bench", "bench_export", "bench_report"),
    "studies.results": ("Bench",),
    "mender": ("Mending",),
    "timeline": ("Log", "Step"),
    "api.steps": ("steps",),
    "delegation.results": ("Steps",),
    "api.reviewing": ("review",),
    "editor.outcome": ("Edit", "Feedback", "Plan"),
}


def __getattr__(name: str) -> object:
    for module, names in _LATE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
