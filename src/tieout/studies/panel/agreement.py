"""Lenz's measures of a panel's votes, for a panel of any size whose members may give no label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from tieout.nouns import counted
from tieout.panel.results import LABELS
from tieout.studies.statistics import ordinal_alpha

Ballots = Sequence[str]  # each member's answer on one claim, in the panel's order

NO_MAJORITY = "No majority"


def ranks(answers: Ballots) -> list[int]:
    return [rank for answer in answers for rank, label in enumerate(LABELS) if answer == label]


def majority(answers: Ballots) -> str | None:
    """The label of more than half of the members, those who gave none included."""
    counts = Counter(answer for answer in answers if answer in LABELS)
    return next((label for label, count in counts.items() if 2 * count > len(answers)), None)


def dissent(answers: Ballots) -> str:
    """A member who gives no label does not dissent."""
    if (label := majority(answers)) is None:
        return NO_MAJORITY
    return _pattern(len(ranks(answers)) - list(answers).count(label))


def patterns(members: int) -> list[str]:
    """All that `dissent` can give."""
    return [*map(_pattern, range((members + 1) // 2)), NO_MAJORITY]


def distances(claims: Iterable[Ballots]) -> list[int]:
    """The steps between the highest and the lowest label, on each claim that has two or more."""
    return [max(given) - min(given) for given in map(ranks, claims) if len(given) > 1]


def alpha(claims: Iterable[Ballots]) -> float | None:
    return ordinal_alpha(map(ranks, claims))


def pairwise(claims: Iterable[Ballots], one: int, other: int) -> list[bool]:
    """Whether two members gave the same label, on each claim where both gave one."""
    return [each[one] == each[other] for each in claims if each[one] in LABELS and each[other] in LABELS]


def with_peers(claims: Iterable[Ballots], member: int) -> list[bool]:
    """Whether a member gave the label of a majority of the others, where it gave one and there is one."""
    pairs = ((each[member], majority([*each[:member], *each[member + 1 :]])) for each in claims)
    return [own == theirs for own, theirs in pairs if own in LABELS and theirs]


def _pattern(dissenters: int) -> str:
    return counted(dissenters, "dissenter") if dissenters else "Unanimous"
