"""The options that choose and limit a model, which several commands share."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from tieout.cli.streams import write

if TYPE_CHECKING:
    from tieout.models.client import Client
    from tieout.models.usage import Usage

NAMES = """\
MODEL is openai:NAME, anthropic:NAME, google:NAME or ollama:NAME; one of those
with @URL for another server; or "cmd:COMMAND" for a program that answers on
standard output."""
DEFAULT = "the model; TIEOUT_MODEL sets a default"


def add_options(parser: argparse.ArgumentParser, purpose: str) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("model", NAMES)
    add = group.add_argument
    add("--model", "-m", help=purpose)
    add("--budget", metavar="AMOUNT", help="stop at so many dollars (0.50usd) or tokens (50k)")
    add_limits(group, 300.0, 4)
    add("--no-cache", dest="cache", action="store_false", help="neither use nor store earlier replies")
    return group


def add_limits(group: argparse._ArgumentGroup, timeout: float, concurrency: int) -> None:
    add = group.add_argument
    add("--timeout", type=float, default=timeout, metavar="SECONDS", help=f"for one call ({timeout:g})")
    add("--concurrency", type=int, default=concurrency, metavar="N", help=f"calls at once ({concurrency})")


def client_from(arguments: argparse.Namespace) -> Client:
    from tieout.models.naming import connect  # late: most checks have no model

    chosen = {name: getattr(arguments, name) for name in ("budget", "timeout", "concurrency", "cache")}
    return connect(arguments.model, **chosen)


def tell_spent(client: Client) -> None:
    write(sys.stderr, f"{spent(client.meter.usage)}\n")


def spent(usage: Usage) -> str:
    calls = f"{usage.calls} call{'s' * (usage.calls != 1)}" + f" and {usage.cached} from the cache" * bool(usage.cached)
    cost = "" if not usage.cost else f", ${usage.cost:.4f}"
    return f"{calls}, {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out{cost}"
