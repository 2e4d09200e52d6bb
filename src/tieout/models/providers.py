"""Hosted and local models, through pydantic-ai. Importing this takes a second or two."""

from __future__ import annotations

import asyncio
import os
import warnings
from collections.abc import Iterator
from typing import Any

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from tieout.errors import TieoutError
from tieout.models.base import Message, ModelError, Query, Reply, TooLong

_OLLAMA = "http://localhost:11434/v1"
_TRANSIENT = (408, 409, 425, 429)
_TOOL = "tool"


class ProviderModel:
    """`url` replaces the provider's own endpoint."""

    def __init__(self, provider: str, model: str, url: str = "") -> None:
        self.name = f"{provider}:{model}" + (f"@{url}" if url else "")
        self._address = provider, model, url
        self._model = self._connected()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._enforces = provider != "anthropic" or bool(self._model.profile.get("supports_json_schema_output"))

    def _connected(self) -> Model:
        provider, name, url = self._address
        try:
            model = _at(provider, name, url) if url or provider == "ollama" else _hosted(provider, name)
        except (exceptions.UserError, ImportError, ValueError) as error:
            raise TieoutError(f"cannot use {self.name}: {str(error).partition(' or pass it')[0]}") from error
        # The SDKs retry by themselves, which would multiply the attempts and outlast the timeout.
        if hasattr(client := getattr(model, "client", None), "max_retries") and client:
            client.max_retries = 0
        return model

    async def complete(self, query: Query) -> Reply:
        if self._loop not in (None, asyncio.get_running_loop()):
            self._model = self._connected()  # open connections belong to the loop that opened them
        self._loop = asyncio.get_running_loop()
        try:
            response = await self._request(query)
        except exceptions.ModelAPIError as error:
            failure = _failure(error)
            if query.schema and self._enforces and getattr(error, "status_code", 0) in (400, 422):
                # Many compatible servers know nothing of schemas. The prompt describes the JSON anyway.
                self._enforces = isinstance(failure, TooLong)
                if not self._enforces:
                    return await self.complete(query)
            raise failure from error
        except exceptions.OutputTokenLimitExceeded:
            return Reply("", truncated=True)
        except (exceptions.UserError, exceptions.UnexpectedModelBehavior) as error:
            raise ModelError(str(error), transient=not isinstance(error, exceptions.UserError)) from error
        except ValueError as error:
            raise ModelError(f"the server's answer cannot be read: {error}", transient=True) from error
        usage = response.usage
        cut = response.finish_reason in ("length", "content_filter", "error")
        return Reply(response.text or "", cut, usage.input_tokens, usage.output_tokens, _cost(response))

    async def _request(self, query: Query) -> messages.ModelResponse:
        settings = ModelSettings(max_tokens=query.max_tokens)
        if query.temperature is not None:
            settings["temperature"] = query.temperature
        options: dict[str, Any] = {"native_tools": [WebSearchTool()]} if query.web_search else {}
        if query.schema and self._enforces and not query.web_search:
            options |= {"output_mode": "native", "output_object": OutputObjectDefinition(dict(query.schema), "reply")}
        history = [turn for at, message in enumerate(query.messages) for turn in _turns(message, f"call_{at}")]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as that a reasoning model takes no temperature
            return await model_request(
                self._model,
                history,
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(**options),
            )


def _hosted(provider: str, model: str) -> Model:
    # A server that stands in for OpenAI seldom has more than chat completions.
    elsewhere = provider == "openai" and os.environ.get("OPENAI_BASE_URL")
    return infer_model(f"{'openai-chat' if elsewhere else provider}:{model}")


def _at(provider: str, model: str, url: str) -> Model:
    # A provider's own key is never sent to another address.
    key = os.environ.get("TIEOUT_API_KEY") or "none"
    if provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        base = url.rstrip("/").removesuffix("/v1")
        return AnthropicModel(model, provider=AnthropicProvider(api_key=key, base_url=base))
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(model, provider=GoogleProvider(api_key=key, base_url=url))
    if provider == "ollama":
        from pydantic_ai.models.ollama import OllamaModel
        from pydantic_ai.providers.ollama import OllamaProvider

        return OllamaModel(model, provider=OllamaProvider(url or os.environ.get("OLLAMA_BASE_URL") or _OLLAMA))
    if provider == "openai":
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        # The older name for the limit on a reply is the one that every compatible server knows.
        profile: Any = {"supports_json_schema_output": True, "openai_chat_supports_max_completion_tokens": False}
        return OpenAIChatModel(model, provider=OpenAIProvider(url, key), profile=profile)
    raise ValueError("only openai, anthropic, google and ollama take an address")


def _turns(message: Message, call: str) -> Iterator[messages.ModelMessage]:
    if message.role == "system":
        yield messages.ModelRequest([messages.SystemPromptPart(message.text)])
    elif message.role == "user":
        yield messages.ModelRequest([messages.UserPromptPart(message.text)])
    elif message.role == "assistant":
        yield messages.ModelResponse([messages.TextPart(message.text)])
    else:
        # Providers take a tool's result only as the answer to a call.
        yield messages.ModelResponse([messages.ToolCallPart(_TOOL, {}, tool_call_id=call)])
        yield messages.ModelRequest([messages.ToolReturnPart(_TOOL, message.text, tool_call_id=call)])


def _failure(error: exceptions.ModelAPIError) -> ModelError:
    status = getattr(error, "status_code", None)
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("message") or body.get("error")):
        body = inner
    said = f"HTTP {status}: {str(body)[:300]}" if status else str(error)[:300]
    if isinstance(error, exceptions.ModelContextWindowExceededError) or (status == 400 and "context size" in said):
        return TooLong(said)
    spent = isinstance(error, exceptions.ModelQuotaExceededError)
    transient = not spent and (status is None or status in _TRANSIENT or status >= 500)
    return ModelError(said, transient=transient, retry_after=error.retry_after)


def _cost(response: messages.ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, AssertionError, ValueError):
        return None
