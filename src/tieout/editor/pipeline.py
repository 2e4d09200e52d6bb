"""From files and a request to an edit that ties out: plan, approval, and rounds of work and checking."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tieout import checker, progress
from tieout.checker import limits
from tieout.checker.request import Request
from tieout.contract import Contract
from tieout.delegation.policy import Policy
from tieout.editor import loop, meaning, plan, prompts
from tieout.editor.author import Author
from tieout.editor.outcome import Edit, Plan
from tieout.editor.oversight import Oversight
from tieout.editor.source import Source
from tieout.models.base import Message, OverBudget, Unusable
from tieout.models.client import Client
from tieout.models.replies import Shape
from tieout.report import Finding, Report

Approve = Callable[[Plan, Sequence[str]], bool]


@dataclass(frozen=True, slots=True)
class Job:
    client: Client
    files: Mapping[str, bytes]
    terms: loop.Terms
    window: int
    taken: Callable[[str], bool] = lambda name: False
    approve: Approve | None = None  # asked about a plan that goes beyond the request
    round_trip: bool = False
    oversight: Oversight | None = None  # by default, the default policy with nobody to ask


class _Undoing(Shape):
    request: str


async def run(job: Job) -> tuple[Edit, Contract]:
    """The edit, `ready` or `refused`, and the contract that it was held to. A person may have `declined` it."""
    oversight = job.oversight or Oversight(Policy(), job.terms.contract.asked)
    edit, contract = await _run(job, oversight)
    if edit.ok and edit.plan:
        edit = oversight.before_writing(edit.plan, job.files, edit.files) or edit
    return replace(edit, policy=tuple(oversight.steps)), contract


async def _run(job: Job, oversight: Oversight) -> tuple[Edit, Contract]:
    contract, client = job.terms.contract, oversight.instructed(job.client)
    sources = [Source(name, data) for name, data in job.files.items()]
    read_only = [Source(name, data) for name, data in (job.terms.read_only or {}).items()]
    try:
        with progress.stage("waiting for the model's plan"):
            stated = await plan.propose(client, contract.asked, sources, read_only)
    except (Unusable, OverBudget) as error:
        return Edit("refused", job.files, Report(), str(error)), contract
    agreed, beyond = plan.beyond(stated, Request(contract.asked, limits.granted(contract)))
    if beyond and job.approve and job.approve(stated, beyond):
        contract = replace(contract, implied=tuple(kind for kind in stated.kinds if kind not in agreed.kinds))
        agreed, beyond = stated, []

    if len(job.files) == 1 and not (agreed.change or agreed.create or agreed.delete):
        agreed = replace(agreed, change=tuple(job.files))  # there is nothing else that it could mean
    if stopped := oversight.before_work(agreed, job.files):
        return stopped, contract

    async def meanings(files: loop.Files, found: checker.Examination) -> Iterable[Finding]:
        try:
            return await meaning.changed_meanings(job.client, found)
        except Unusable:
            return ()  # the report says already that meaning is not verified

    async def round_trip(files: loop.Files, found: checker.Examination) -> Iterable[Finding]:
        return await _there_and_back(job, files, found.report)

    stages = [*job.terms.stages, meanings, *[round_trip] * job.round_trip]
    bounds = plan.Bounds(agreed, contract.asked, job.taken)
    terms = replace(job.terms, contract=contract, kinds=agreed.kinds, breaches=bounds.breaches, stages=stages)
    # What the model planned and nobody approved is no slip. To mend it away would write half an edit.
    terms = replace(terms, mend=not beyond)
    author = Author(client, contract.asked, agreed, sources, read_only, job.window)
    edit = await loop.run(job.files, author.attempt, terms)
    if beyond and not edit.ok:
        note = f"The model's plan was also to {' and '.join(beyond)}, which nobody approved; --allow can."
        edit = replace(edit, reason=f"{edit.reason.rstrip('.')}. {note}")
    return replace(edit, plan=agreed), contract


async def _there_and_back(job: Job, files: loop.Files, report: Report) -> Iterable[Finding]:
    """Have the edit undone by the model in a fresh context, and compare that with the original."""
    done = "".join(f"\n- {pattern.kind} {pattern.summary}" for pattern in report.patterns[:40])
    task = f"The request was: {job.terms.contract.asked}\nThe files were: {', '.join(job.files)}\n"
    task += f"The files are now: {', '.join(files)}\nWhat changed:{done}"
    try:
        reply = await job.client.ask_json([Message("system", prompts.UNDO), Message("user", task)], _Undoing, 1024)
    except Unusable as error:
        raise loop.GaveUp(f"the round trip failed: {error}") from None
    back = Plan(change=tuple(files), create=tuple(name for name in job.files if name not in files))
    back = replace(back, delete=tuple(name for name in files if name not in job.files))
    read_only = [Source(name, data) for name, data in (job.terms.read_only or {}).items()]
    sources = [Source(name, data) for name, data in files.items()]
    author = Author(job.client, reply.request, back, sources, read_only, job.window)
    # Only what it could not carry out goes back to it. To hear of the original would spoil the test.
    returned = await loop.carried_out(author.attempt, job.terms.rounds)
    restored = {name: data for name, data in returned.items() if name in job.files}
    reworded = any(pattern.kind in ("reworded", "translated") for pattern in report.patterns)
    residue = checker.compare(job.files, restored, Contract(allow=("reorder", "formatting", *["rewrite"] * reworded)))
    kept = ("sorted", "reordered", "respaced", "allowed", "reworded", "respelled", "moved", "regrouped")
    found = [Finding(f.kind, "unexplained", f"after a round trip: {f.message}", f.before) for f in residue.findings]
    left = (pattern for pattern in residue.patterns if pattern.kind not in kept)
    return [*found, *(Finding("changed", "unexplained", f"after a round trip: {p.kind} {p.summary}") for p in left)]
