"""From any of tieout's models, by name or as an object, to one of Inspect's."""

from __future__ import annotations

import os
import re
from typing import Any

from inspect_ai import model as inspect
from inspect_ai.tool import ToolChoice, ToolInfo

from tieout.errors import TieoutError
from tieout.models import naming
from tieout.models.base import Message, Model, ModelError, Query, TooLong
from tieout.models.command import CommandModel
from tieout.models.secrets import masked
from tieout.studies.trial import NO_TIMEOUT

_INSPECTS_NAME = re.compile(r"[\w-]+/.+")  # the slash comes before any colon
_RICH_MARKUP = re.compile(r"\[/?(?:bold|blue)\]")
# Where pydantic-ai's word for a provider is not Inspect's.
_PROVIDERS = {"openai-chat": "openai", "openai-responses": "openai", "xai": "grok", "moonshotai": "moonshot"}


class ObjectProvider(inspect.ModelAPI):
    """Serves Inspect from a `tieout.models.Model`, which is set afterwards, since Inspect logs the arguments."""

    model: Model

    def __init__(self, model_name: str, base_url: str | None = None, api_key: str | None = None, **_: Any) -> None:
        super().__init__(model_name, base_url, api_key)

    async def generate(
        self,
        input: list[inspect.ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: inspect.GenerateConfig,
    ) -> inspect.ModelOutput:
        messages = tuple(Message(turn.role, turn.text) for turn in input if turn.text or turn.role != "assistant")
        schema = config.response_schema.json_schema.model_dump(exclude_none=True) if config.response_schema else None
        query = Query(messages, schema, config.max_tokens or Query(()).max_tokens, config.temperature)
        try:
            reply = await self.model.complete(query)
        except TooLong as error:
            return inspect.ModelOutput.from_content(self.model_name, masked(str(error)), "model_length")
        output = inspect.ModelOutput.from_content(
            self.model_name, reply.text, "max_tokens" if reply.truncated else "stop"
        )
        output.usage = inspect.ModelUsage(
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            total_tokens=reply.input_tokens + reply.output_tokens,
            total_cost=reply.cost,
        )
        return output

    def should_retry(self, ex: Exception) -> bool:
        return isinstance(ex, ModelError) and ex.transient

    def connection_key(self) -> str:
        return self.model_name


class CommandProvider(ObjectProvider):
    """`cmd/COMMAND` is to Inspect what `cmd:COMMAND` is to tieout."""

    def __init__(self, model_name: str, base_url: str | None = None, api_key: str | None = None, **_: Any) -> None:
        super().__init__(model_name, base_url, api_key)
        self.model = CommandModel(model_name)


def inspects(model: str | Model, config: inspect.GenerateConfig | None = None) -> inspect.Model:
    """Raises TieoutError for a bad name or a missing key, before any call is made."""
    try:
        return _created(model, {"config": config or inspect.GenerateConfig(), "memoize": False})
    except TieoutError:
        raise
    except Exception as error:  # each provider has its own errors, and Inspect's are private
        said = " ".join(_RICH_MARKUP.sub("", str(error)).removeprefix("ERROR: ").split())
        raise TieoutError(masked(f"cannot use {name_of(model)}: {said}")) from None


def name_of(model: str | Model) -> str:
    """As it is logged and shown."""
    return masked(model if isinstance(model, str) else model.name)


def _created(model: str | Model, settings: dict[str, Any]) -> inspect.Model:
    if not isinstance(model, str):
        return _serving(model, f"tieout-object/{name_of(model)}", settings)
    if model.startswith("cmd:"):
        return _serving(naming.resolve(model), f"cmd/{name_of(model).removeprefix('cmd:')}", settings)
    if _INSPECTS_NAME.fullmatch(model):
        return inspect.get_model(model, **settings)
    name, arguments = _translated(*naming.parts_of(model))
    return inspect.get_model(name, **arguments, **settings)


def _serving(model: Model, name: str, settings: dict[str, Any]) -> inspect.Model:
    served = inspect.get_model(name, **settings)
    assert isinstance(served.api, ObjectProvider)
    served.api.model = model
    return served


def _translated(provider: str, model: str, url: str) -> tuple[str, dict[str, Any]]:
    if not url:
        # A server that stands in for OpenAI seldom has more than chat completions.
        chat = provider == "openai-chat" or (provider == "openai" and os.environ.get("OPENAI_BASE_URL"))
        return f"{_PROVIDERS.get(provider, provider)}/{model}", {"responses_api": False} if chat else {}
    # A provider's own key is never sent to another address.
    at = {"base_url": url, "api_key": os.environ.get("TIEOUT_API_KEY") or "none"}
    if provider in ("openai", "ollama"):
        # Inspect limits calls at once by the service's name. A slow server may need more than the SDK's ten minutes.
        service = re.sub(r"\W+", "-", masked(url).partition("://")[2]).strip("-")
        return f"openai-api/{service}/{model}", {**at, "client_timeout": NO_TIMEOUT}
    if provider == "anthropic":
        return f"anthropic/{model}", {**at, "base_url": url.rstrip("/").removesuffix("/v1")}
    if provider == "google":
        return f"google/{model}", at
    raise ValueError("only openai, anthropic, google and ollama take an address")
