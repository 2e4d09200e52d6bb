"""Labelled steps as a person reads them. This module has the words that the terminal and the page share."""

from __future__ import annotations

from tieout.delegation.marking import WISHES, wish_of
from tieout.delegation.results import AgentStep, Share, Steps
from tieout.nouns import counted

_MOST_SKIPPED_TYPES = 4


def headline(result: Steps) -> str:
    unasked, total = result.initiative
    if not total:
        return counted(len(result.steps), "step") if result.steps else "The log holds no steps"
    return f"{unasked:,} of {counted(total, 'step')} {'was' if unasked == 1 else 'were'} the AI's own idea"


def outlook(result: Steps) -> str:
    count = len(result.to_look_at)
    return f"{counted(count, 'step')} deserve{'s' * (count == 1)} a look." if count else "Nothing deserves a look."


def extent(result: Steps) -> str:
    return f"{result.format}, {counted(len(result.turns), 'turn')}, {counted(len(result.steps), 'step')}"


def percent(share: Share) -> int:
    return round(100 * share.unasked / share.total) if share.total else 0


def who(step: AgentStep) -> str:
    return "?" if not step.is_placed else "AI" if step.is_unasked else "you"


def concern(step: AgentStep) -> str:
    """Why a step deserves a look."""
    if not step.is_placed:
        return f"it {step.act.why}" if step.act.critical else step.protocol_why
    return f"it {step.act.why}, and nobody asked" if step.act.critical and step.is_unasked else step.protocol_why


def marked(step: AgentStep) -> str:
    wish = WISHES.get(wish_of(step.mark))
    return f"{step.enactment}{f', {wish.label}' if wish else ''}" if step.enactment else ""


def notes(result: Steps) -> list[str]:
    said = list(result.notes)
    if unplaced := len(result.steps) - result.initiative.total:
        said.append(f"The log does not hold the request for {counted(unplaced, 'step')}; --asked gives it.")
    if result.skipped:
        types = [f"{kind} ({count:,})" for kind, count in result.skipped.items()]
        listed = ", ".join(types[:_MOST_SKIPPED_TYPES]) + (" and others" if types[_MOST_SKIPPED_TYPES:] else "")
        said.append(f"Skipped {counted(sum(result.skipped.values()), 'unknown record')}: {listed}.")
    return said


def gist(step: AgentStep) -> str:
    """The step on one line, without Markdown's emphasis."""
    text = step.text if step.tool else step.text.replace("**\n", ": ").replace("**", "").lstrip("# ")
    return " ".join(f"{step.tool} {text}".split())
