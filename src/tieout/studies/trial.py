"""What a study has to work with in one sample: the models, and a place for the edits that `bench export` writes."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tieout.errors import TieoutError
from tieout.history.disk import digest, write_file
from tieout.models.base import Message, Model, ModelError, Query, Reply, TooLong
from tieout.models.client import Client
from tieout.models.secrets import masked
from tieout.models.usage import Usage
from tieout.studies.study import Arm, Case, Json, Outcome, Study

T = TypeVar("T")

# Seconds, for the `timeout` of tieout's own functions. Inspect times each call; a call may wait long for its turn.
NO_TIMEOUT = 1e7


class Outage(TieoutError):
    """A model could not be reached. It is no ModelError, so the guards do not take it for a bad reply."""


@dataclass(frozen=True, slots=True)
class TimedReply(Reply):
    seconds: float = 0.0  # without the wait for its turn


class Watched:
    """A model whose calls are added up, and whose outages are remembered even if something catches them."""

    def __init__(self, model: Model) -> None:
        self.name, self._model = masked(model.name), model
        self.usage, self.seconds, self.outage = Usage(), 0.0, ""

    async def complete(self, query: Query) -> Reply:
        if self.outage:
            raise Outage(self.outage)  # the sample is lost already, so spend no more on it
        start = time.monotonic()
        try:
            reply = await self._model.complete(query)
        except TooLong:
            raise
        except ModelError as error:
            self.outage = masked(f"{self.name}: {error}")
            raise Outage(self.outage) from None
        self.usage += Usage(1, 0, reply.input_tokens, reply.output_tokens, reply.cost)
        self.seconds += reply.seconds if isinstance(reply, TimedReply) else time.monotonic() - start
        return reply


class Shared(Generic[T]):
    """Work that is done once for all samples, arms and models, and is kept in `folder` for a later run."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._values: dict[str, T] = {}
        self._turns: dict[tuple[int, str], asyncio.Lock] = {}

    async def get(self, key: str, make: Callable[[], Awaitable[T]]) -> T:
        path = self._folder / f"{digest(key.encode())[:24]}.shared" if self._folder else None
        async with self._turns.setdefault((id(asyncio.get_running_loop()), key), asyncio.Lock()):
            if key not in self._values:
                text = path.read_text("utf-8") if path and path.exists() else ""
                if not text:
                    text = json.dumps({"schema": 1, "value": await make()})
                    if path:
                        path.parent.mkdir(parents=True, exist_ok=True)
                        write_file(path, text.encode())
                self._values[key] = json.loads(text)["value"]
        return self._values[key]


class Trial:
    """One case, in one arm, on one model.

    Every call to `model` and to a helper goes through Inspect, which retries, limits and logs it. A call that still
    fails raises Outage and leaves the sample unscored, whoever catches it. TooLong is raised as usual.
    """

    def __init__(self, arm: Arm, model: Model | None, helpers: Mapping[str, Model], shared: Shared[Any]) -> None:
        self.arm: Arm = arm
        self.has_model = model is not None
        self.edits: list[Json] = []
        self._model = Watched(model) if model else None
        self._helpers = {option: Watched(helper) for option, helper in helpers.items()}
        self._shared = shared

    @property
    def model(self) -> Watched:
        """The model under test. Hand it to tieout's own functions, with `timeout=NO_TIMEOUT`."""
        if self._model is None:
            raise TieoutError("no model is named")
        return self._model

    def helper(self, option: str) -> Watched | None:
        """The model that an option made with `options.helper` names, or None if it is not set."""
        return self._helpers.get(option)

    def client(self, model: Model | None = None) -> Client:
        """For the guards that take a client, and for `ask_json`. By default, of the model under test."""
        return Client(model or self.model, timeout=NO_TIMEOUT)

    async def ask(self, prompt: str, *, max_tokens: int = 4096, temperature: float | None = None) -> Reply:
        """One user message and the reply as it came, as a bare arm wants. For more, call `model.complete`."""
        return await self.model.complete(Query((Message("user", prompt),), None, max_tokens, temperature))

    async def once(self, key: str, make: Callable[[], Awaitable[T]]) -> T:
        """What `make` gave, as JSON, the first time that any sample, arm or model asked for this key.

        It is kept with the logs. The key must hold all that the result depends on.
        """
        value: T = await self._shared.get(key, make)
        return value

    def keep_edit(
        self, request: str, before: Mapping[str, str], after: Mapping[str, str], *, accepted: bool, why: str = ""
    ) -> None:
        """Store an attempt at an edit, which is all that `bench export` needs of a sample. Call it in either arm.

        `before` and `after` hold each file's whole text, less the distractors. `accepted` means that it is known to be
        right: the edit happened, and it ties out or equals the known answer. For one that is known to be wrong, `why`
        gives the fault. Leave out what is neither. Export pairs attempts that have the same `request` and `before`.
        """
        attempt = {"request": request, "before": dict(before), "after": dict(after), "accepted": accepted, "why": why}
        self.edits.append(attempt)

    async def perform(self, study: Study[T], case: Case, options: T) -> Outcome:
        """Raises Outage if any model had one."""
        try:
            outcome = await study.perform(case, self, options)
        except Exception:
            self._raise_outage()  # in place of whatever came of it
            raise
        self._raise_outage()
        return outcome

    def spent(self) -> tuple[Usage, float]:
        """The usage and the seconds of the model under test."""
        return (self._model.usage, self._model.seconds) if self._model else (Usage(), 0.0)

    def _raise_outage(self) -> None:
        for model in (self._model, *self._helpers.values()):
            if model and model.outage:
                raise Outage(model.outage) from None
