"""From a user's marks to the rows that would have given them what they wanted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tieout.delegation import policy_paths
from tieout.delegation.policy import Policy
from tieout.delegation.policy_rows import Amount, Row, strictness
from tieout.delegation.work import Mark, Protocol
from tieout.nouns import counted

Wish = tuple[Protocol, Amount]

_LEAST_UNWANTED = 2  # one step that was not wanted may have been a bad one of a welcome kind
_MAJORITY = 2 / 3


@dataclass(frozen=True, slots=True)
class Proposal:
    row: Row
    was: str  # the protocol that such steps get now
    marks: tuple[Mark, ...]  # those that speak for it
    of: int  # the marks on such steps

    @property
    def evidence(self) -> str:
        chosen = sum(mark.protocol is not None for mark in self.marks)
        counts = [f"chose this for {chosen}"] * bool(chosen)
        counts += [f"did not want {len(self.marks) - chosen}"] * (chosen < len(self.marks))
        return f"you {' and '.join(counts)} of {counted(self.of, 'marked step')}"

    def to_dict(self) -> dict[str, Any]:
        row = {"steps": self.row.steps, "protocol": self.row.answer, "was": self.was}
        return {**row, "evidence": self.evidence, "marks": [mark.step for mark in self.marks], "of": self.of}


@dataclass(frozen=True, slots=True)
class Learned:
    proposals: tuple[Proposal, ...]
    marks: int
    written: str | None = None  # the settings file, if the rows were put in it

    def to_dict(self) -> dict[str, Any]:
        proposals = [proposal.to_dict() for proposal in self.proposals]
        return {"schema": 1, "marks": self.marks, "proposals": proposals, "written": self.written}


def propose(policy: Policy, marks: Sequence[Mark]) -> tuple[Proposal, ...]:
    """Each row changes what its marks get, and once they are all in the settings there is nothing more to propose."""
    proposals: dict[str, Proposal] = {}
    # A row for one folder takes its marks out of a dispute, so the others are counted again after each row.
    while proposal := next((each for each in _candidates(policy, marks) if each.row.steps not in proposals), None):
        proposals[proposal.row.steps] = proposal
        policy = _with(policy, proposal.row)
    return tuple(proposals.values())


def _candidates(policy: Policy, marks: Sequence[Mark]) -> Iterator[Proposal]:
    for path, alike in _kinds(policy, marks):
        # Where the marks on a kind of step disagree, each folder may still agree within itself.
        for place, some in [(path, alike)] if path or _wish(alike) else _by_folder(policy, alike):
            if proposal := _proposal(policy, place, some):
                yield proposal


def _kinds(policy: Policy, marks: Iterable[Mark]) -> list[tuple[str, list[Mark]]]:
    """The marks by their labels and by the path of the row that governs them, the minor ones first."""
    kinds: defaultdict[tuple[bool, str, str, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        if row := policy.decide(mark.act, {}).row:
            kinds[mark.act.critical, row.path, mark.act.work, mark.act.initiator].append(mark)
    return [(labels[1], alike) for labels, alike in sorted(kinds.items())]


def _by_folder(policy: Policy, marks: Sequence[Mark]) -> Iterator[tuple[str, list[Mark]]]:
    folders: defaultdict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        paths = policy_paths.resolve(mark.act.paths, policy.folder)
        tops = {policy_paths.top_folder(path, policy.root) for path in paths}
        if len(tops) == 1 and (top := tops.pop()):
            folders[top].append(mark)
    yield from sorted(folders.items())


def _own_wish(mark: Mark) -> Wish | None:
    """What the user chose, or else what most people in the study chose for such a step."""
    if mark.protocol:
        amount: Amount = mark.amount or ("more" if mark.wanted else "less")
        return mark.protocol, amount if mark.protocol == "calibrate" else ""
    if mark.wanted or mark.act.initiator == "user":
        return None  # a regretted step says more of the request than of the agent
    return ("consult", "") if mark.act.critical else ("calibrate", "less")


def _wish(marks: Sequence[Mark]) -> tuple[Wish, list[Mark]] | None:
    """What enough of the marks agree on, and those marks."""
    # A choice is about all such steps, so the marks that make none cannot outvote it.
    voters = [mark for mark in marks if mark.protocol] or marks
    wish, votes = Counter(map(_own_wish, voters)).most_common(1)[0]
    if not wish or votes < _MAJORITY * len(voters) or (not voters[0].protocol and votes < _LEAST_UNWANTED):
        return None
    return wish, [mark for mark in marks if _own_wish(mark) == wish]


def _proposal(policy: Policy, path: str, marks: Sequence[Mark]) -> Proposal | None:
    if not (agreed := _wish(marks)):
        return None
    (protocol, amount), backers = agreed
    act = backers[0].act
    now = policy.decide(act, {})
    guessed = not any(mark.protocol for mark in backers)
    if (now.protocol, now.amount) == (protocol, amount) or (
        guessed and strictness(protocol) <= strictness(now.protocol)
    ):
        return None  # only a choice loosens the policy
    # The plainest row that has the effect.
    for critical in (True,) if act.critical else (None, False):
        row = Row(protocol, (act.work,), act.initiator, critical, path, amount)
        changed = _with(policy, row)
        if changed.decide(act, {}).row == row and (
            critical is not None or _spares_critical(policy, changed, backers[0])
        ):
            return Proposal(row, f"{now.protocol} {now.amount}".strip(), tuple(backers), len(marks))
    return None


def _spares_critical(policy: Policy, changed: Policy, mark: Mark) -> bool:
    """A mark on a minor step must not loosen what its critical kin get."""
    was, now = (each.decide(mark.act._replace(critical=True), {}).protocol for each in (policy, changed))
    return strictness(now) >= strictness(was)


def _with(policy: Policy, row: Row) -> Policy:
    return policy._replace(rows=(*(other for other in policy.rows if other.steps != row.steps), row))
