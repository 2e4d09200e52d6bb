"""A language model as a member of the panel. It sees one claim and its evidence, and never another vote."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated, Literal, Protocol, TypeVar

from pydantic import ConfigDict, Field, field_validator

from tieout.checker.tokens import clip
from tieout.models.base import Message, ModelError, OverBudget, Query, TooLong, Unusable
from tieout.models.client import Client
from tieout.models.replies import Shape, json_in, schema_of
from tieout.panel import prompts
from tieout.panel.evidence import Evidence, Passage, sources_of
from tieout.panel.results import Claim, Label, Vote

_REPLY_TOKENS = 2048  # a vote is short, but a reasoning model's thoughts count too
_REASON = 300  # characters that are kept
_FAILURES = 3  # calls in a row, after which a member is taken to be down
_URL = re.compile(r"https?://\S{1,500}")


class Member(Protocol):
    name: str
    notes: set[str]  # what the user should know of how it voted

    async def vote(self, claim: Claim, evidence: Evidence) -> Vote: ...


class _Ballot(Shape):
    # An added key, such as "confidence", takes nothing away from a vote.
    model_config = ConfigDict(extra="ignore", json_schema_extra={"additionalProperties": False})

    # The bounds keep a small model from copying without end. A longer reply is still read.
    quotes: list[Annotated[str, Field(json_schema_extra={"maxLength": 400})]] = Field(json_schema_extra={"maxItems": 3})
    reason: str = Field(json_schema_extra={"maxLength": _REASON})
    label: Label | Literal["cannot tell"]

    @field_validator("label", mode="before")
    @classmethod
    def _as_listed(cls, label: object) -> object:
        return re.sub(r"[\s_-]+", " ", str(label)).strip().lower()


class _WebBallot(_Ballot):
    url: str | None = None


_B = TypeVar("_B", bound=_Ballot)


class ModelMember:
    def __init__(self, client: Client, *, web: bool = False, concurrency: int = 4) -> None:
        self.name, self.notes = client.name, set[str]()
        self._client, self._web = client, web
        self._slots = asyncio.Semaphore(concurrency)
        self._failures: list[str] = []  # since the last reply

    async def vote(self, claim: Claim, evidence: Evidence) -> Vote:
        passages = evidence.passages(claim.text, claim.context)
        async with self._slots:
            if len(self._failures) >= _FAILURES:
                return Vote(self.name, "abstained", self._failures[-1])
            try:
                vote = await self._search_or_read(claim, passages, bool(evidence))
            except (ModelError, OverBudget) as error:
                reason = clip(str(error).removeprefix(self._client.name).lstrip(": "), _REASON)
                if not isinstance(error, Unusable | TooLong):
                    self._failures.append(reason)
                return Vote(self.name, "abstained", reason)
        self._failures.clear()
        return vote

    async def _search_or_read(self, claim: Claim, passages: Sequence[Passage], grounded: bool) -> Vote:
        if not self._web:
            return await self._read(claim, passages, grounded)
        try:
            ballot = await self._ask(_WebBallot, prompts.vote(claim, passages, date.today(), web=True), web=True)
        except (Unusable, TooLong):
            raise
        except ModelError:
            vote = await self._read(claim, passages, grounded)
            self.notes.add(f"{self.name} could not search the web, and voted without it")
            return vote
        vote = self._checked(ballot, passages, grounded)
        if not vote.quotes and ballot.label != "cannot tell" and _URL.fullmatch(ballot.url or ""):
            return replace(vote, answer=ballot.label, reason=clip(ballot.reason, _REASON), url=ballot.url)
        return vote

    async def _read(self, claim: Claim, passages: Sequence[Passage], grounded: bool) -> Vote:
        if grounded and not passages:
            return Vote(self.name, "cannot tell", "nothing in the evidence shares a word with it")
        messages = prompts.vote(claim, passages, None if grounded else date.today())
        return self._checked(await self._ask(_Ballot, messages), passages, grounded)

    async def _ask(self, shape: type[_B], messages: tuple[Message, ...], *, web: bool = False) -> _B:
        query = Query(messages, schema_of(shape), _REPLY_TOKENS, 0.0, web)
        return await self._client.ask(query, partial(json_in, shape))

    def _checked(self, ballot: _Ballot, passages: Sequence[Passage], grounded: bool) -> Vote:
        reason = clip(ballot.reason, _REASON)
        if ballot.label == "cannot tell" or not grounded:
            return Vote(self.name, ballot.label, reason)
        headings = {passage.statements[0].heading for passage in passages}  # shown, but no part of any passage
        sources = {quote: sources_of(quote, passages) for quote in ballot.quotes if quote.strip()}
        sources = {quote: found for quote, found in sources.items() if found or quote not in headings}
        if not sources:
            return Vote(self.name, "void", f"it said {ballot.label}, but quoted nothing")
        if invented := [quote for quote, found in sources.items() if not found]:
            quote = clip(invented[0], _REASON)
            return Vote(self.name, "void", f"it said {ballot.label}, but “{quote}” is not in the evidence")
        quoted = dict.fromkeys(statement for found in sources.values() for statement in found)
        return Vote(self.name, ballot.label, reason, tuple(statement.quote for statement in quoted))
