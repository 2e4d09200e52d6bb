"""Seat a panel, and take each claim from extraction to its ruling."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tieout import progress
from tieout.errors import TieoutError
from tieout.models.base import Model
from tieout.models.client import Client
from tieout.models.naming import connect
from tieout.models.usage import Meter
from tieout.panel import entailment, extraction, likeness, reporting, statements, tally
from tieout.panel.evidence import Evidence
from tieout.panel.members import Member, ModelMember
from tieout.panel.results import Claim, ClaimReport, Ruling, SetAside
from tieout.report import Finding

Files = Mapping[str, bytes]


@dataclass(frozen=True, slots=True)
class Panel:
    members: Sequence[Member]
    evidence: Evidence
    extractor: Client | None = None
    meter: Meter = field(default_factory=Meter)

    @classmethod
    def seat(
        cls,
        models: Sequence[str | Model],
        evidence: Evidence,
        *,
        extractor: str | Model | None = None,
        web: bool = False,
        meter: Meter | None = None,
        timeout: float = 300.0,
        concurrency: int = 4,
        cache: bool = True,
    ) -> Panel:
        """All the models spend from one `meter`."""
        if not models or not all(models):
            raise TieoutError(f"name the panel: one model or more, or '{entailment.NAME}', which needs no key")
        shared = meter or Meter()

        def client(model: str | Model, cached: bool) -> Client:
            connected = connect(model, timeout=timeout, concurrency=concurrency, cache=cached)
            connected.meter = shared
            return connected

        members: list[Member] = []
        for at, model in enumerate(models):
            if isinstance(model, str) and entailment.is_named(model):
                if not evidence:
                    raise TieoutError(f"'{entailment.NAME}' knows nothing by itself, and needs --evidence")
                members.append(entailment.EntailmentMember(model))
            else:
                # A model that is named twice is asked twice, and not given its own reply from the cache.
                first = model not in models[:at]
                members.append(ModelMember(client(model, cache and first), web=web, concurrency=concurrency))
        _number_namesakes(members)
        return cls(members, evidence, client(extractor, cache) if extractor else None, shared)

    async def hear(self, files: Files, known: Files | None = None) -> ClaimReport:
        """Statements that the `known` files make too are passed over."""
        said = {statement.text for statement in statements.in_files(known or {})}
        found = [each for each in extraction.candidates(statements.in_files(files)) if each.statement.text not in said]
        warnings: set[str] = set()
        if self.extractor:
            with progress.stage("waiting for the model to extract claims"):
                extracted = await extraction.by_model(self.extractor, found, self.evidence, warnings)
        else:
            extracted = [extraction.by_rules(candidate, self.evidence) for candidate in found]
        rulings = await self.rule([each for each in extracted if isinstance(each, Claim)])
        warnings.update(*(member.notes for member in self.members))
        alike = [*likeness.by_name([member.name for member in self.members]), *likeness.by_votes(rulings)]
        set_aside = [each for each in extracted if isinstance(each, SetAside)]
        report = reporting.report(list(files), rulings, set_aside, [*alike, *sorted(warnings)])
        return replace(report, usage=self.meter.usage)

    async def rule(self, claims: Sequence[Claim]) -> list[Ruling]:
        async def rule_on(claim: Claim) -> Ruling:
            votes = await asyncio.gather(*(member.vote(claim, self.evidence) for member in self.members))
            return tally.rule(claim, votes)

        tasks = [asyncio.ensure_future(rule_on(claim)) for claim in claims]
        rulings = []
        for done, task in enumerate(tasks):
            with progress.stage(f"waiting for the panel, {done:,} of {len(tasks):,} claims"):
                rulings.append(await task)
        return rulings


def stage(panel: Panel, *, strict: bool = False) -> Callable[[Files, Files], Awaitable[list[Finding]]]:
    """A guard on the claims that an edit adds or changes. Under `strict`, each of them must be supported."""

    async def judge(before: Files, after: Files) -> list[Finding]:
        changed = {name: data for name, data in after.items() if before.get(name) != data}
        report = await panel.hear(changed, {name: data for name, data in before.items() if after.get(name) != data})
        undecided = [ruling for ruling in report.claims if ruling.outcome == "undecided"]
        # An outage is no fault of the edit's, and must not pass for approval either.
        for ruling in filter(reporting.is_cut_short, undecided):
            vote = next(vote for vote in ruling.votes if vote.answer == "abstained")
            raise TieoutError(f"the panel could not judge the edit's claims: {vote.member}: {vote.reason}")
        return [*report.findings, *(map(reporting.finding, undecided) if strict else ())]

    return judge


def _number_namesakes(members: Sequence[Member]) -> None:
    seen: Counter[str] = Counter()
    for member in members:
        seen[member.name] += 1
        if seen[member.name] > 1:
            member.name = f"{member.name} #{seen[member.name]}"
