"""What a model is to tieout: something that completes a conversation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from tieout.errors import TieoutError


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str


@dataclass(frozen=True, slots=True)
class Query:
    """One call. Every query stands alone: a model keeps nothing from the one before."""

    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None  # the JSON that the messages ask for; a model may enforce it
    max_tokens: int = 4096
    temperature: float | None = None  # None leaves it to the provider
    web_search: bool = False


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    truncated: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # in US dollars, where the price is known


@runtime_checkable
class Model(Protocol):
    """Anything with a name and this one method can be given wherever a model's name can."""

    @property
    def name(self) -> str: ...

    async def complete(self, query: Query) -> Reply:
        """Make one attempt. Retries, timeouts, caching and totals are the caller's."""
        ...


class ModelError(TieoutError):
    """A call failed. If `transient`, it is tried again, no sooner than `retry_after` seconds."""

    def __init__(self, message: str, *, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.transient, self.retry_after = transient, retry_after


class TooLong(ModelError):
    """The query does not fit the model's context window."""


class Unusable(ModelError):
    """The model answered, but every reply was cut off, empty or malformed."""


class OverBudget(TieoutError):
    """The next call could cost more than is left."""
