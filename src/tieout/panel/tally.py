"""Add up the votes on a claim. Where they do not agree, the claim goes to a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from tieout.panel.results import AGAINST, IN_FAVOUR, LABELS, Claim, Label, Outcome, Ruling, Split, Vote

_OUTCOMES: tuple[Outcome, ...] = ("refuted", "escalated", "undecided", "supported")
_SPLITS: tuple[Split, ...] = ("polar", "substantive", "no majority", "nuance", "unanimous")


def rule(claim: Claim, votes: Sequence[Vote]) -> Ruling:
    """A majority is one of the whole panel, so that a lone voice among abstainers decides nothing."""
    labels = [label for label in LABELS for vote in votes if vote.answer == label]
    quorum = len(votes) // 2 + 1
    outcome = _outcome(labels, quorum)
    # A tie goes to the weaker label: "mostly true" over "true", and "misleading" over "false".
    commonest = max(labels, key=lambda label: (labels.count(label), label in LABELS[1:3]), default=None)
    label = commonest if outcome in ("supported", "refuted") else None
    look_at = _look_at(outcome, label, votes)
    return Ruling(claim.text, claim.where, outcome, label, _split(labels, quorum), tuple(votes), look_at)


def by_urgency(rulings: Iterable[Ruling]) -> list[Ruling]:
    """What is plainly wrong comes first, and then the widest disagreements."""

    def urgency(ruling: Ruling) -> tuple[int, int, int]:
        width = _SPLITS.index(ruling.split) if ruling.outcome == "escalated" else 0
        return _OUTCOMES.index(ruling.outcome), width, -LABELS.index(ruling.label) if ruling.label else 0

    return sorted(rulings, key=urgency)


def _outcome(labels: Sequence[Label], quorum: int) -> Outcome:
    against = sum(label in AGAINST for label in labels)
    if not against:
        return "supported" if len(labels) >= quorum else "undecided"
    return "refuted" if against == len(labels) >= quorum else "escalated"


def _split(labels: Sequence[Label], quorum: int) -> Split:
    if not labels:
        return "no majority"
    distance = LABELS.index(labels[-1]) - LABELS.index(labels[0])
    if distance == len(LABELS) - 1:
        return "polar"
    if distance > 1:
        return "substantive" if max(Counter(labels).values()) >= quorum else "no majority"
    if len(labels) < quorum:
        return "no majority"
    return "nuance" if distance else "unanimous"


def _look_at(outcome: Outcome, label: Label | None, votes: Sequence[Vote]) -> str:
    if outcome == "supported":
        return "" if label == "true" else "check the detail that is said to be off"
    if outcome == "undecided":
        failed = any(vote.answer == "abstained" for vote in votes)
        return "ask again, as not every member answered" if failed else "find a source for it"
    against = [vote for vote in votes if vote.answer in AGAINST]
    quoted_against = {quote for vote in against for quote in vote.quotes}
    quoted_for = {quote for vote in votes if vote.answer in IN_FAVOUR for quote in vote.quotes}
    if quoted_against & quoted_for:
        return "read the passage that both sides quote"
    if quoted_against:
        return "compare the passages, as the sources may conflict" if quoted_for else "read the passage against it"
    if any(vote.url for vote in against):
        return "open the page that is cited against it, which was not checked"
    return "find a source, as the votes against it rest on memory"
