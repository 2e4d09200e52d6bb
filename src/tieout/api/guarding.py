"""The other guards as stages of an edit. Each looks only at what the edit changed."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tieout.checker import Examination
from tieout.editor.loop import Files, Stage
from tieout.models.base import Model
from tieout.models.client import Client
from tieout.report import Finding

Guard = Callable[[Files, Files], Awaitable[list[Finding]]]


def stages(before: Files, guards: Iterable[Guard]) -> list[Stage]:
    def staged(guard: Guard) -> Stage:
        async def stage(after: Files, found: Examination) -> list[Finding]:
            return await guard(before, after)

        return stage

    return list(map(staged, guards))


def guards(
    client: Client,
    *,
    books: Sequence[str],
    audit: bool,
    panel: Sequence[str | Model],
    evidence: Sequence[str],
    strict: bool,
    calls: Mapping[str, Any],
) -> Iterator[Guard]:
    """The cheapest first. `calls` holds the timeout, concurrency and cache for the panel's members."""
    if books:
        from tieout import rulebook
        from tieout.api.rules import load_rules

        yield rulebook.stage(load_rules(books), client)
    if audit:
        from tieout.auditor.stage import audit_stage

        yield audit_stage(client)
    if panel:
        from tieout.api.claims import read_evidence
        from tieout.panel import Panel, stage

        yield stage(Panel.seat(panel, read_evidence(evidence), meter=client.meter, **calls), strict=strict)
