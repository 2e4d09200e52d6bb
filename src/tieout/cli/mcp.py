"""`tieout mcp`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from importlib.util import find_spec

from tieout.cli import modelling
from tieout.cli.parser import Parser, share
from tieout.cli.streams import TIES_OUT
from tieout.errors import missing_extra

_DESCRIPTION = """\
Serve check, repair, rules, claims, audit, snapshot and undo to an MCP client,
over standard input and output. The client starts it:

  claude mcp add tieout -- tieout mcp

The tools reach no file outside ROOT, and no model but those named here.
The budget is for each call of a tool."""


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    if find_spec("mcp") is None:
        raise missing_extra("the MCP server", "mcp")
    from tieout.integrations.mcp import root, server, tools  # late: the SDK takes a second to import

    calls = {name: getattr(arguments, name) for name in ("budget", "timeout", "concurrency", "cache")}
    if arguments.model:
        modelling.client_from(arguments)  # a mistake in it should show now, and not at some later call
    server.serve(root.Root(arguments.root), tools.Models(arguments.model, arguments.panel, calls))
    return TIES_OUT


def _parser() -> argparse.ArgumentParser:
    parser = Parser("mcp", "[ROOT]", _DESCRIPTION)
    parser.add_argument("root", nargs="?", default=".", metavar="ROOT", help="the folder to serve; by default this one")
    group = modelling.add_options(parser, "a second reader for check, rules and audit; by default none")
    share(group, "--panel", default=[])
    return parser
