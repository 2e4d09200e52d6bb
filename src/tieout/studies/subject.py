"""One of Inspect's models as a `tieout.models.Model`, so that tieout's own guards make their calls through Inspect."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from inspect_ai import model as inspect
from inspect_ai.tool import ToolCall
from inspect_ai.util import LimitExceededError

from tieout.checker.tokens import clip
from tieout.errors import TieoutError
from tieout.models.base import Message, ModelError, Query, Reply, TooLong
from tieout.models.secrets import masked
from tieout.models.sizes import tokens_in
from tieout.models.usage import Meter, Usage
from tieout.studies.prices import cost_of
from tieout.studies.schemas import enforcing
from tieout.studies.trial import TimedReply

_BAD_REQUEST = (400, 413, 422)  # the server is up, and dislikes this one query
_FAILURES = 4  # calls in a row, each with its retries, after which the model is taken to be down
_REST = 60.0  # seconds, for which the calls to a model that is down fail at once
_REASON = 300  # characters that are kept
_TOOL = "tool"


class Subject:
    """Raises TooLong, or ModelError once Inspect has given up on a call."""

    def __init__(self, model: inspect.Model, name: str, meter: Meter) -> None:
        self.name, self._model, self._meter = name, model, meter
        self._enforces = True
        self._failures, self._failed_at, self._reason = 0, 0.0, ""
        _hide_keys(model.api)

    async def complete(self, query: Query) -> Reply:
        if query.web_search:
            raise TieoutError("a model under test cannot be asked to search the web")
        if self._failures >= _FAILURES and time.monotonic() < self._failed_at + _REST:
            raise ModelError(self._reason)
        output = await self._generated(query)
        self._failures = 0
        usage = output.usage or inspect.ModelUsage()
        if output.stop_reason == "model_length" and not usage.output_tokens:
            raise TooLong(clip(output.completion, _REASON))
        cached = usage.input_tokens_cache_read or 0
        read, written = usage.input_tokens + cached + (usage.input_tokens_cache_write or 0), usage.output_tokens
        if not read:  # a model that counts nothing must not be ranked as free
            read, written = sum(tokens_in(message.text) for message in query.messages), tokens_in(output.completion)
        cost = cost_of(self.name, read, written, cached) if usage.total_cost is None else usage.total_cost
        self._meter.usage += Usage(1, 0, read, written, cost)
        cut = output.stop_reason in ("max_tokens", "model_length", "content_filter")
        return TimedReply(output.completion, cut, read, written, cost, output.time or 0.0)

    async def _generated(self, query: Query) -> inspect.ModelOutput:
        config = inspect.GenerateConfig(max_tokens=query.max_tokens, temperature=query.temperature)
        if schema := query.schema if self._enforces else None:
            config = config.merge(enforcing(schema, self._model))
        history = [turn for at, message in enumerate(query.messages) for turn in _turns(message, f"call_{at}")]
        try:
            return await self._model.generate(history, config=config)
        except LimitExceededError as error:  # one of Inspect's own, such as --token-limit: no failing of the model's
            raise ModelError(str(error)) from None
        except Exception as error:
            status, reason = _explained(error)
        if status not in _BAD_REQUEST:
            self._failures, self._failed_at, self._reason = self._failures + 1, time.monotonic(), reason
        elif status == 413 or any(words in reason.lower() for words in ("context size", "context length")):
            raise TooLong(reason)
        elif schema:
            # Many compatible servers know nothing of schemas. The prompt describes the JSON anyway.
            self._enforces = False
            return await self._generated(query)
        raise ModelError(reason)


def _turns(message: Message, call: str) -> Iterator[inspect.ChatMessage]:
    if message.role == "system":
        yield inspect.ChatMessageSystem(content=message.text)
    elif message.role == "user":
        yield inspect.ChatMessageUser(content=message.text)
    elif message.role == "assistant":
        yield inspect.ChatMessageAssistant(content=message.text)
    else:
        # Providers take a tool's result only as the answer to a call.
        yield inspect.ChatMessageAssistant(content="", tool_calls=[ToolCall(call, _TOOL, {})])
        yield inspect.ChatMessageTool(content=message.text, tool_call_id=call, function=_TOOL)


def _explained(error: BaseException) -> tuple[int | None, str]:
    """The HTTP status and the provider's own words. Inspect wraps them in an error that quotes the whole request."""
    while error.__cause__ and (hasattr(error, "last_attempt") or hasattr(error, "provider_message")):
        error = error.__cause__
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    reason = clip(masked(" ".join(str(error).split())), _REASON) or type(error).__name__
    return status if isinstance(status, int) else None, reason


def _hide_keys(api: Any) -> None:
    """Inspect logs a provider's errors word for word, and a server that refuses a key may quote it."""
    if not isinstance(api.generate, _Discreet):
        api.generate = _Discreet(api.generate)


class _Discreet:
    def __init__(self, generate: Callable[..., Awaitable[Any]]) -> None:
        self._generate = generate

    async def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            result = await self._generate(*arguments, **named)
        except Exception as error:
            _mask_error(error)
            raise
        if isinstance(result, tuple) and isinstance(result[0], Exception):
            _mask_error(result[0])
            result[1].response = _masked_json(result[1].response)
        return result


def _mask_error(error: BaseException | None) -> None:
    """In place, since its type and status decide whether Inspect tries again."""
    while error:
        error.args = tuple(map(_masked_json, error.args))
        for name in vars(error).keys() & {"message", "body", "details"}:
            setattr(error, name, _masked_json(getattr(error, name)))
        error = error.__cause__ or error.__context__


def _masked_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_masked_json, value))
    return masked(value) if isinstance(value, str) else value
