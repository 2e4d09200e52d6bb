"""A model as a reader: of a request, for what it allows, and of reworded passages, for changed meaning."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout import progress
from tieout.checker import Examination
from tieout.checker.items import Item
from tieout.checker.tokens import clip
from tieout.contract import Contract
from tieout.editor import prompts
from tieout.editor.plan import Kind
from tieout.models.base import Message
from tieout.models.client import Client
from tieout.models.replies import Shape
from tieout.report import Finding

_BATCH = 4000  # characters of passages in one call

Pair = tuple[Item, Item]


class _Reading(Shape):
    kinds: list[Kind]
    keep: list[str]


class _Change(Shape):
    pair: int
    before: str
    after: str
    why: str


class _Changes(Shape):
    changes: list[_Change]


async def read_request(client: Client, contract: Contract) -> Contract:
    """The contract with a model's reading of its request, which is made without sight of any file."""
    messages = Message("system", prompts.READ_REQUEST), Message("user", f"Request: {contract.asked}")
    reading = await client.ask_json(messages, _Reading, 512)
    quoted = [entry.strip() for entry in reading.keep if len(entry.strip()) > 1 and entry.strip() in contract.asked]
    keep = [entry for entry in quoted if entry not in contract.allow]
    return replace(contract, keep=(*contract.keep, *keep), implied=(*contract.implied, *reading.kinds))


async def changed_meanings(client: Client, found: Examination) -> list[Finding]:
    """What the model finds in the reworded passages that the check passed. A finding must quote its passage."""
    claims = (claim for claim in found.account.claims if claim.kind in ("reworded", "translated"))
    pairs = [(old, new) for claim in claims for old, new in claim.instances if old and new and old.text != new.text]
    with progress.stage("waiting for the model to compare meanings"):
        asked = found.account.request.text
        batches = await asyncio.gather(*(_judge(client, batch, asked) for batch in _batches(pairs)))
    return [finding for batch in batches for finding in batch]


def _batches(pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
    batch: list[Pair] = []
    for pair in pairs:
        if batch and sum(len(item.text) for both in (*batch, pair) for item in both) > _BATCH:
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch


async def _judge(client: Client, pairs: Sequence[Pair], asked: str) -> list[Finding]:
    shown = (f"Pair {at}\nBefore: {old.text}\nAfter: {new.text}" for at, (old, new) in enumerate(pairs, 1))
    task = "\n\n".join([*shown, f"The request was: {asked or 'not given'}"])
    reply = await client.ask_json([Message("system", prompts.JUDGE), Message("user", task)], _Changes, 2048)
    findings = {}
    for change in (change for change in reply.changes if 1 <= change.pair <= len(pairs)):
        old, new = pairs[change.pair - 1]
        spots = old.text.find(change.before), new.text.find(change.after)
        if min(spots) >= 0 and change.before != change.after:
            quotes = f"“{clip(change.before, 100)}” → “{clip(change.after, 100)}”"
            message = f"{quotes}; the model says: {clip(change.why, 200)}"
            findings[old] = Finding("meaning", "unexplained", message, old.locate(spots[0]), new.locate(spots[1]))
    return list(findings.values())
