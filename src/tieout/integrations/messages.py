"""What the hooks say to an agent and to its user."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.report import Finding

SENT_BACK = "tieout checked the files that this turn changed"

_MOST_DISCLOSED = 5
_LONGEST_EXAMPLE = 90


def failure(error: Exception, outcome: str = "") -> str:
    return _shown(f"tieout: {cause_of(error)}{f'; {outcome}' if outcome else ''}.")


def cause_of(error: Exception) -> str:
    if os.environ.get("TIEOUT_DEBUG"):
        sys.excepthook(type(error), error, error.__traceback__)
    known = isinstance(error, TieoutError | OSError)
    return str(error) if known else f"internal error: {type(error).__name__}: {error}"


def question(subject: str, why: str) -> str:
    return _shown(f"tieout asks before {subject}: {why}.")


def denial(subject: str, why: str) -> str:
    return (
        f"tieout: the user wants to be asked before {subject}: {why}. The call was not run. "
        "Do not do this another way. End your turn by asking the user. "
        "If they say yes, make the same call again, and it will go through."
    )


def stopped(subject: str, why: str) -> str:
    return _shown(f'tieout stopped {subject}: {why}. Answer "yes" to let it through.')


def disclosures(subjects: Sequence[str]) -> str:
    told = list(dict.fromkeys(subjects))
    more = f"; and {len(told) - _MOST_DISCLOSED} more" if len(told) > _MOST_DISCLOSED else ""
    return _shown(f"tieout: this turn took on {'; '.join(told[:_MOST_DISCLOSED])}{more}.") if told else ""


def feedback(findings: Sequence[Finding], originals: str) -> str:
    from tieout.render.feedback import to_feedback  # late, like all below: a tool call has no use for them

    return (
        f"{SENT_BACK}, and found faults:\n{to_feedback(findings)}\n"
        f"The files as they were before the turn are in {originals}, and the line numbers of old text are theirs. "
        "Put these right, and keep the rest of your work. If one is meant, leave it and tell the user why."
    )


def left_to_user(findings: Sequence[Finding], step: int) -> str:
    """One line."""
    from tieout.checker.tokens import clip
    from tieout.nouns import counted

    faults = [finding for finding in findings if finding.level == "damage"]
    counts = ((len(faults), "unmended fault"), (len(findings) - len(faults), "unexplained change"))
    first = (faults or findings)[0]
    where = f"{place.file}: " if (place := first.after or first.before) else ""
    return _shown(
        f"tieout: {' and '.join(counted(*count) for count in counts if count[0])} "
        f"({first.kind} in {where}{clip(first.message, _LONGEST_EXAMPLE)}{', …' * (len(findings) > 1)}). {_ways(step)}"
    )


def unchecked(cause: str, step: int) -> str:
    return _shown(f"tieout: the turn was not fully checked: {cause}. {_ways(step)}")


def discarded(names: Sequence[str], step: int) -> str:
    from tieout.checker.account import names_of

    return _shown(f"tieout: git discarded changes to {names_of(names)}. `{_program()} undo {step}` brings them back.")


def undone(step: int, by: int) -> str:
    return _shown(f"tieout: step {step} was undone during this turn. `{_program()} undo {by}` brings it back.")


def _ways(step: int) -> str:
    return f"Review: `{_program()} review --step {step}`. Undo the turn: `{_program()} undo {step}`."


def _program() -> str:
    from tieout.integrations.program import command

    return command()


def _shown(line: str) -> str:
    """Names and quotes come from documents, and the line goes to a terminal."""
    from tieout.render.screen import Screen

    return Screen().escape(line)
