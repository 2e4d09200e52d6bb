"""Rulings as the findings that every guard reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tieout.checker.tokens import clip
from tieout.nouns import counted
from tieout.panel.results import AGAINST, LABELS, ClaimReport, Ruling, SetAside, Vote
from tieout.panel.tally import by_urgency
from tieout.render.wording import Origin
from tieout.report import Change, Finding, Location, Pattern, Unverified

_QUOTED = 160  # characters of a claim or a passage in a message
_FROM_MEMORY = "no evidence was given, so the votes rest on the models' memory; agreement is not proof"
_FROM_THE_WEB = "some votes cite web pages, which are not fetched, so their quotes were not checked"
_SUMMARIES = {
    "refuted": "a majority is against, and no member is for",
    "escalated": "the panel does not agree, so a person must decide",
    "undecided": "too few members could tell",
    "supported": "a majority is for, and no member is against",
}


def report(
    files: Sequence[str], rulings: Sequence[Ruling], set_aside: Sequence[SetAside], warnings: Sequence[str]
) -> ClaimReport:
    rulings = by_urgency(rulings)
    return ClaimReport(
        after_files=tuple(files),
        patterns=tuple(_patterns(rulings, set_aside)),
        findings=tuple(finding(ruling) for ruling in rulings if ruling.outcome in ("refuted", "escalated")),
        unverified=(*map(Unverified, (*warnings, *_caveats(rulings))), *filter(None, map(_unverified, rulings))),
        guard="claims",
        claims=tuple(rulings),
        set_aside=tuple(set_aside),
        warnings=tuple(warnings),
    )


def finding(ruling: Ruling) -> Finding:
    against = [vote for vote in ruling.votes if vote.answer in AGAINST]
    message = f"{_quoted(ruling.claim)}: {standing(ruling)}"
    if quote := next((quote for vote in against for quote in vote.quotes), None):
        message += f"; {place(quote)} says {_quoted(quote.text)}"
    elif reason := next((vote.reason for vote in against if vote.reason), ""):
        message += f"; a member says {_quoted(reason)}"
    # One model's opinion, or any number of recollections, is not enough to call something damage.
    sure = ruling.outcome == "refuted" and sum(bool(vote.quotes) for vote in against) > 1
    kind = {"refuted": "refuted", "escalated": "disputed"}.get(ruling.outcome, "unsupported")
    return Finding(kind, "damage" if sure else "unexplained", message, after=ruling.where)


def standing(ruling: Ruling) -> str:
    """Such as "polar (2 true, 1 false)"."""
    counts = Counter(vote.answer for vote in ruling.votes).most_common()
    if len(ruling.votes) == 1:
        return ruling.votes[0].answer
    return f"{ruling.split} ({', '.join(f'{count} {answer}' for answer, count in counts)})"


def is_cut_short(ruling: Ruling) -> bool:
    """Whether the members that did not answer were needed for any majority."""
    return ruling.outcome == "undecided" and 2 * sum(v.answer == "abstained" for v in ruling.votes) >= len(ruling.votes)


def place(location: Location) -> str:
    return Origin("", prefix="").place(location)


def with_votes_listed(found: ClaimReport) -> ClaimReport:
    """For the renderers, which list the instances of a pattern."""

    def listed(kind: str) -> tuple[Change, ...]:
        if kind == "set aside":
            return tuple(Change(f"{each.kind}: {_quoted(each.text)}", after=each.where) for each in found.set_aside)
        rulings = (ruling for ruling in found.claims if ruling.outcome == kind)
        return tuple(Change(line, after=ruling.where) for ruling in rulings for line in _lines(ruling))

    return replace(found, patterns=tuple(replace(each, changes=listed(each.kind)) for each in found.patterns))


def _lines(ruling: Ruling) -> list[str]:
    return [f"{_quoted(ruling.claim)}: {standing(ruling)}", *map(_vote, ruling.votes)]


def _vote(vote: Vote) -> str:
    quotes = [f"{place(quote)} says “{quote.text}”" for quote in vote.quotes]
    return " · ".join(filter(None, (f"{vote.member}: {vote.answer}", vote.reason, *quotes, vote.url)))


def _patterns(rulings: Sequence[Ruling], set_aside: Sequence[SetAside]) -> list[Pattern]:
    counts = Counter(ruling.outcome for ruling in rulings)
    found = [Pattern(outcome, _SUMMARIES[outcome], count, len(rulings)) for outcome, count in counts.items()]
    if kinds := Counter(each.kind.replace("other", "other sentence") for each in set_aside):
        found.append(Pattern("set aside", ", ".join(counted(count, kind) for kind, count in kinds.items()), 1, 1))
    return found


def _caveats(rulings: Sequence[Ruling]) -> list[str]:
    if not rulings:
        return ["there is no claim to check"]
    votes = [vote for ruling in rulings for vote in ruling.votes]
    notes = [_FROM_MEMORY] * any(vote.answer in LABELS and not (vote.quotes or vote.url) for vote in votes)
    notes += [_FROM_THE_WEB] * any(vote.url for vote in votes)
    failures = {vote.member: vote.reason for vote in votes if vote.answer == "abstained"}
    for member, reason in failures.items():
        count = sum(vote.member == member and vote.answer == "abstained" for vote in votes)
        notes.append(f"{member} abstained on {count} of {counted(len(rulings), 'claim')}: {reason}")
    return notes


def _unverified(ruling: Ruling) -> Unverified | None:
    if ruling.outcome == "undecided" or ruling.label == "mostly true":
        return Unverified(f"{_quoted(ruling.claim)}: {standing(ruling)}", ruling.where, is_cut_short(ruling))
    return None


def _quoted(text: str) -> str:
    return f"“{clip(text, _QUOTED)}”"
