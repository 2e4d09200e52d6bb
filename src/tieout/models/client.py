"""Call a model as if it were reliable: timeouts, backoff, a limit on calls at once, the cache and the budget."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tieout.models.base import Message, Model, ModelError, Query, Reply, Unusable
from tieout.models.cache import Cache
from tieout.models.replies import S, json_in, schema_of
from tieout.models.secrets import masked
from tieout.models.sizes import tokens_in
from tieout.models.usage import Meter, Usage

T = TypeVar("T")

ATTEMPTS = 4  # of a call that fails, and again of one whose reply is unusable
FIRST_PAUSE = 1.0  # seconds; it doubles with each attempt
LONGEST_PAUSE = 120.0  # a server that asks for more is treated as down
_MOST_REPLY = 32_000  # tokens, however often a reply was cut off
_SHORTEST_LOOP = 200  # characters that must come twice; honest replies repeat less than this


class Client:
    def __init__(
        self,
        model: Model,
        *,
        meter: Meter | None = None,
        cache: Cache | None = None,
        timeout: float = 300.0,
        concurrency: int = 4,
    ) -> None:
        self.name = masked(model.name)
        self.meter = meter or Meter()
        self._model, self._cache, self._timeout = model, cache, timeout
        self._slots = asyncio.Semaphore(concurrency)
        self._asked: list[Query] = []

    async def ask(self, query: Query, read: Callable[[str], T]) -> T:
        """What `read` makes of the reply. If it raises ValueError, the model is told why and asked again."""
        self._asked.append(query)
        stored = self._cache.get(self._model.name, query) if self._cache else None
        if stored is not None:
            try:
                result = read(stored)
            except ValueError:
                pass
            else:
                self.meter.usage += Usage(cached=1)
                return result
        current, fault = query, ""
        for _ in range(ATTEMPTS):
            reply = await self._call(current)
            try:
                result = read(_whole(reply))
            except ValueError as error:
                fault = str(error)
                current = _again(query, current, reply, fault)
                continue
            if self._cache:
                self._cache.put(self._model.name, query, reply.text)
            return result
        raise Unusable(masked(f"{self.name} gave no usable reply in {ATTEMPTS} attempts; of the last, {fault}"))

    async def ask_json(self, messages: Sequence[Message], shape: type[S], max_tokens: int = 4096) -> S:
        return await self.ask(Query(tuple(messages), schema_of(shape), max_tokens, 0.0), partial(json_in, shape))

    def forget(self) -> None:
        """Take this client's replies out of the cache, so that a run that came to nothing is not just replayed."""
        for query in self._asked if self._cache else ():
            assert self._cache
            self._cache.forget(self._model.name, query)

    async def _call(self, query: Query) -> Reply:
        attempt = 1
        while True:
            try:
                async with self._slots:
                    return await self._once(query)
            except ModelError as error:
                pause = max(error.retry_after or 0, FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(0.5, 1))
                if not error.transient or attempt == ATTEMPTS or pause > LONGEST_PAUSE:
                    tries = f" (after {attempt} attempts)" if attempt > 1 else ""
                    wait = f"; it asks to wait {pause:.0f} s" if pause > LONGEST_PAUSE else ""
                    # Not chained: the cause may quote a key.
                    raise type(error)(masked(f"{self.name}: {error}{tries}{wait}")) from None
            await asyncio.sleep(pause)
            attempt += 1

    async def _once(self, query: Query) -> Reply:
        prompt = sum(tokens_in(message.text) for message in query.messages)
        room, reply = self.meter.reserve(prompt, query.max_tokens), None
        try:
            reply = await asyncio.wait_for(self._model.complete(replace(query, max_tokens=room)), self._timeout)
            if not reply.input_tokens:  # a model that counts nothing must not be free of the budget
                reply = replace(reply, input_tokens=prompt, output_tokens=tokens_in(reply.text))
        except TimeoutError:
            raise ModelError(f"no reply in {self._timeout:g} s; --timeout allows longer", transient=True) from None
        finally:
            self.meter.settle(prompt + room, reply)
        return reply


def _whole(reply: Reply) -> str:
    if reply.truncated:
        raise ValueError("it repeated itself until it was cut off" if _loops(reply.text) else "it was cut off")
    if not reply.text.strip():
        raise ValueError("it was empty")
    return reply.text


def _loops(text: str) -> bool:
    """Whether the last quarter has all been said before, word for word. More room would only lengthen the loop."""
    length = max(len(text) // 4, _SHORTEST_LOOP)
    return len(text) > length and text[-length:] in text[:-1]


def _again(first: Query, last: Query, reply: Reply, fault: str) -> Query:
    """The first query with a word on what was wrong. The bad reply is left out, so that it is not copied."""
    *earlier, final = first.messages
    note = f"Your last reply could not be used: {fault}. Answer again, in full and in the form asked for."
    told = [replace(final, text=f"{final.text}\n\n{note}")] if final.role == "user" else [final, Message("user", note)]
    needs_room = reply.truncated and not _loops(reply.text)
    room = min(2 * last.max_tokens, _MOST_REPLY) if needs_room else last.max_tokens
    return replace(first, messages=(*earlier, *told), max_tokens=room, temperature=None)
