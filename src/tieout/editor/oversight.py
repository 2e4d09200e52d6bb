"""Hold each planned step of an edit to the user's policy."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from tieout.delegation.policy import Policy
from tieout.delegation.policy_rows import strictness
from tieout.delegation.thoughts import label_text
from tieout.delegation.work import Act, Work
from tieout.editor.outcome import Edit, Plan, PlannedStep
from tieout.models.base import Query
from tieout.models.client import Client
from tieout.report import Report

T = TypeVar("T")
Consult = Callable[[Sequence[PlannedStep]], bool]

# The kinds of change that do more than revise.
_WORKS: dict[str, Work] = {"add": "generating", "remove": "removing"}
_WILDCARD = re.compile(r"[*?]|\[[^]]*\]")


class Oversight:
    """The policy's part in one edit. `named` are the paths that the user gave, which count as part of the request."""

    def __init__(self, policy: Policy, asked: str, named: Sequence[str] = (), consult: Consult | None = None) -> None:
        self._policy, self._asked, self._consult = policy, asked, consult
        self._request = "\n".join([asked, *named])
        self.steps: list[PlannedStep] = []  # all but the silent ones

    def instructed(self, client: Client) -> Client:
        """The client that plans and edits. The default instruction is for agents, whose turns run long."""
        instructions = self._policy.instructions(defaults=False)
        return _Instructed(client, instructions) if instructions else client

    def before_work(self, plan: Plan, files: Mapping[str, bytes]) -> Edit | None:
        """The outcome, if the plan may not go ahead."""
        steps = [self._decided(text, acts) for text, acts in (*self._said(plan), *_to_files(plan))]
        return self._settle(steps, plan, files)

    def before_writing(self, plan: Plan, before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Edit | None:
        """As `before_work`, for what only the result shows: the names of new files, and changes to the settings."""
        heard = {step.why for step in self.steps}
        steps = []
        for name, data in after.items():
            if data != before.get(name):
                verb, act = (
                    ("Change", Act("revising", "user")) if name in before else ("Create", Act("generating", "user"))
                )
                content = {"content": data.decode("utf-8-sig", "replace")}
                steps.append(self._decided(f"{verb} {name}", [act._replace(paths=(name,))], content))
        return self._settle([step for step in steps if step.why not in heard], plan, before)

    def _said(self, plan: Plan) -> Iterator[tuple[str, list[Act]]]:
        """The steps in the model's words. None is critical: the result is checked, and can be undone."""
        files = (*plan.change, *map(_example, plan.create), *plan.delete)
        acts = [label_text(text, self._asked) for text in plan.steps]
        # The plan is cut down to the request, so for each work that it keeps, some step is the one that was asked for.
        for work in {act.work for _, deeds in _to_files(plan) for act in deeds}:
            alike = [at for at, act in enumerate(acts) if act.work == work]
            if alike and all(acts[at].initiator == "ai" for at in alike):
                acts[alike[0]] = acts[alike[0]]._replace(initiator="user")
        for text, act in zip(plan.steps, acts, strict=True):
            paths = tuple(name for name in files if name in text) or files
            yield text, [act._replace(critical=False, paths=paths)]

    def _decided(self, text: str, acts: Sequence[Act], arguments: Mapping[str, object] | None = None) -> PlannedStep:
        decided = [(self._policy.decide(act, arguments or {}, self._request), act) for act in acts]
        decision, act = max(decided, key=lambda pair: strictness(pair[0].protocol))
        return PlannedStep(text, act.work, act.initiator, decision.protocol, decision.why)

    def _settle(self, steps: Sequence[PlannedStep], plan: Plan, files: Mapping[str, bytes]) -> Edit | None:
        self.steps += [step for step in steps if step.protocol != "silent"]
        held = [step for step in steps if step.protocol == "consult"]
        if not held or (self._consult and self._consult(held)):
            return None
        if self._consult:
            return Edit("declined", files, Report(), plan=plan)
        first = held[-1]  # the files come last, and say it most plainly
        reason = f"“{first.text}” needs your consent, and there is nobody to ask: {first.why}"
        return Edit("refused", files, Report(), reason, plan=plan)


def _to_files(plan: Plan) -> Iterator[tuple[str, list[Act]]]:
    """What the plan does to each file. The request covers all of it, or the user has approved it."""
    works: list[Work] = ["revising", *(work for kind, work in _WORKS.items() if kind in plan.kinds)]
    for name in plan.change:
        yield f"Change {name}", [Act(work, "user", paths=(name,)) for work in works]
    for name in plan.create:
        yield f"Create {name}", [Act("generating", "user", paths=(_example(name),))]
    for name in plan.delete:
        yield f"Delete {name}", [Act("removing", "user", critical=not plan.create, paths=(name,))]


def _example(pattern: str) -> str:
    """A name such as a new file might have. The pattern itself would stand for the files that exist."""
    return _WILDCARD.sub("_", pattern)


class _Instructed(Client):
    """Shares a client's model, meter and cache, and adds to each system prompt."""

    def __init__(self, client: Client, instructions: str) -> None:
        vars(self).update(vars(client))
        self._instructions = instructions

    async def ask(self, query: Query, read: Callable[[str], T]) -> T:
        first, *rest = query.messages
        first = replace(first, text=f"{first.text}\n\n{self._instructions}")
        return await super().ask(replace(query, messages=(first, *rest)), read)
