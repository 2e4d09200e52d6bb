"""From a model's name to the model."""

from __future__ import annotations

import os
import re

from tieout.errors import TieoutError, missing_extra
from tieout.models.base import Model
from tieout.models.cache import Cache, default_folder
from tieout.models.client import Client
from tieout.models.command import CommandModel
from tieout.models.secrets import masked
from tieout.models.usage import Meter

_NAME = re.compile(r"(?P<provider>[a-z][\w/-]*):(?P<model>.+?)(?:@(?P<url>https?://.+))?")
_KEYS = {"ANTHROPIC_API_KEY": "anthropic", "OPENAI_API_KEY": "openai", "GOOGLE_API_KEY": "google"}
_PROGRAMS = {"claude": "claude -p", "codex": "codex exec -", "gemini": "gemini", "llm": "llm"}


def connect(
    model: str | Model | None,
    *,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> Client:
    """Only a model that is given by name is cached: two objects of one name need not answer alike."""
    if not timeout > 0 or concurrency < 1:
        raise TieoutError("the timeout and the concurrency must be above 0")
    meter = Meter(budget)
    store = Cache(default_folder()) if cache and isinstance(model, str | None) else None
    return Client(resolve(model), meter=meter, cache=store, timeout=timeout, concurrency=concurrency)


def resolve(model: str | Model | None) -> Model:
    """The model itself, the one of that name, or the one that TIEOUT_MODEL names."""
    model = model or os.environ.get("TIEOUT_MODEL")
    if not model:
        raise TieoutError(f"no model is named. {_ways()}")
    if not isinstance(model, str):
        if not (hasattr(model, "name") and hasattr(model, "complete")):
            raise TypeError("a model is a name, or an object with `name` and `async def complete(self, query)`")
        return model
    if model.startswith("cmd:"):
        return CommandModel(model.removeprefix("cmd:"))
    provider, name, url = parts_of(model)
    try:
        from tieout.models.providers import ProviderModel

        return ProviderModel(provider, name, url)
    except ImportError as error:
        raise missing_extra(f"the model {masked(model)}", "models") from error
    except TieoutError as error:
        raise TieoutError(masked(str(error))) from None


def parts_of(name: str) -> tuple[str, str, str]:
    """The provider, the model and the address, which may be empty, in PROVIDER:MODEL@URL."""
    found = _NAME.fullmatch(name)
    if not found or found["model"].startswith("//"):
        raise TieoutError(f"{masked(name)!r} is not a model's name. {_ways()}")
    return found["provider"], found["model"], found["url"] or ""


def _ways() -> str:
    """The shortest way to a model on this machine first."""
    import shutil

    ready = [f"--model {provider}:NAME ({key} is set)" for key, provider in _KEYS.items() if os.environ.get(key)]
    ready += [f'--model "cmd:{line}" (no key needed)' for name, line in _PROGRAMS.items() if shutil.which(name)]
    ready += ["--model ollama:NAME"] * bool(shutil.which("ollama"))
    others = [
        '--model "cmd:COMMAND" for any program that answers a prompt on stdin',
        "--model openai:NAME, anthropic:NAME or google:NAME with the provider's key",
        "--model openai:NAME@URL for a compatible server",
    ]
    return f"Use {'; or '.join([*ready[:1], *others])}. TIEOUT_MODEL sets a default."
