"""Have text rewritten one bounded passage at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tieout.checker.items import Item
from tieout.checker.rules.rewording import is_text
from tieout.checker.tokens import clip
from tieout.document import Role
from tieout.editor import prompts
from tieout.editor.changes import Changes
from tieout.editor.source import Source
from tieout.models.base import Message, Query
from tieout.models.client import Client
from tieout.models.replies import between
from tieout.models.sizes import tokens_in
from tieout.report import Finding

LONGEST = 2000  # characters in a passage, unless one paragraph is longer
_AROUND = 300  # characters of the text before it that are shown for their sense


class Passage(NamedTuple):
    first: int  # lines
    last: int
    start: int
    end: int
    text: str
    within: Item | None = None  # the paragraph or cell, in a package


class Rewriter:
    """Remembers its passages, so that a later round redoes only those at fault."""

    def __init__(self, client: Client, instruction: str, reference: str) -> None:
        self._client, self._instruction, self._reference = client, instruction, reference
        self._done: dict[tuple[str, int, int], str] = {}

    async def rewrite(self, changes: Changes, lines: Sequence[int], findings: Sequence[Finding]) -> None:
        passages = list(_cut(changes.source, set(lines)))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._one(changes.source, passage, findings)) for passage in passages]
        for passage, task in zip(passages, tasks, strict=True):
            changes.splice(passage.start, passage.end, task.result(), passage.within)

    async def _one(self, source: Source, passage: Passage, findings: Sequence[Finding]) -> str:
        key = source.name, passage.first, passage.within.first if passage.within else passage.start
        faults = [finding.message for finding in findings if _concerns(finding, source, passage)]
        if key in self._done and not faults:
            return self._done[key]
        above = clip("\n".join(source.lines[max(0, passage.first - 4) : passage.first - 1])[-_AROUND:], _AROUND)
        pieces = [self._reference, f"Request: {self._instruction}"]
        pieces += [f"In {source.name}, the passage comes after: {above}"] * bool(above)
        pieces += [f"<passage>\n{passage.text}\n</passage>"]
        messages = [Message("system", prompts.PASSAGE), Message("user", "\n\n".join(filter(None, pieces)))]
        if key in self._done:
            told = "".join(f"\n- {fault}" for fault in faults)
            messages.append(Message("assistant", f"<passage>\n{self._done[key]}\n</passage>"))
            messages.append(Message("user", f"That has faults:{told}\nWrite the whole passage again without them."))
        query = Query(tuple(messages), max_tokens=max(1024, 4 * tokens_in(passage.text)))
        reply = await self._client.ask(query, partial(between, "passage"))
        # White space at the edges is the file's layout, not the passage's wording.
        self._done[key] = reply.strip()
        return self._done[key]


def _concerns(finding: Finding, source: Source, passage: Passage) -> bool:
    """Whether a finding is in a passage. One that has no place in the original may be in any."""
    place = finding.before
    if not place or not (place.line or place.address):
        return all(side.file == source.name for side in (place, finding.after) if side)
    if passage.within:
        return place.file == source.name and place.address == passage.within.node.address
    return place.file == source.name and passage.first <= (place.end_line or 0) and (place.line or 0) <= passage.last


def _cut(source: Source, lines: set[int]) -> Iterator[Passage]:
    if source.is_package:
        for leaf in source.values:
            if (line := source.line_of(leaf)) in lines and leaf.role is not Role.FORMULA and _has_words(leaf):
                yield Passage(line, line, 0, len(leaf.text), leaf.text, leaf)
        return
    for run in _runs(source, lines):
        start, end = source.starts[run[0] - 1], source.starts[run[-1]]
        whole = source.document.text[start:end]
        if text := whole.strip():
            start += len(whole) - len(whole.lstrip())
            yield Passage(run[0], run[-1], start, start + len(text), text)


def _has_words(leaf: Item) -> bool:
    return is_text(leaf) or sum(map(str.isalpha, leaf.text)) > max(1, len(leaf.text) / 2)


def _runs(source: Source, lines: set[int]) -> Iterator[list[int]]:
    """Adjacent lines, cut where a passage is full and no paragraph or small record goes on."""
    inside: set[int] = set()
    for item in (item for part in source.parts for item in part.root.walk()):
        if not item.children or item.node.end - item.node.start < LONGEST // 4:
            inside.update(range(source.line_at(item.node.start) + 1, source.line_at(item.node.end - 1) + 1))
    run: list[int] = []
    for number in sorted(lines):
        full = run and source.starts[number] - source.starts[run[0] - 1] > LONGEST and number not in inside
        if run and (full or number > run[-1] + 1):
            yield run
            run = []
        run.append(number)
    if run:
        yield run
