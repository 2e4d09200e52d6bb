"""The command line: arguments in, text and an exit status out."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import NoReturn

from tieout import __version__
from tieout.errors import TieoutError

# Each is the module of that name here, with `run(argv) -> int`. Only the one that runs is imported.
_COMMANDS = {
    "check": "account for every change between two versions",
    "repair": "undo the damage, and keep the edit",
    "edit": "have a model edit files, and write only what ties out",
    "claims": "put a document's claims to a panel of models",
    "audit": "find the first wrong step in a model's reasoning",
    "rules": "hold text to a rule book: check, fix or write",
    "steps": "show what an agent took on, from its transcript",
    "review": "accept or mend each finding in a browser",
    "accept": "remember that a finding is fine",
    "snapshot": "record the files as they are now",
    "log": "list the recorded steps, and the drift over them",
    "undo": "take back a recorded step",
    "prune": "drop old steps from the history",
    "policy": "set which of an agent's steps it must ask about",
    "install": "plug tieout into a coding agent or git",
    "hook": "answer an agent's event; the agent runs this",
    "mcp": "serve the tools to an MCP client",
    "bench": "measure models on five studies, bare and guarded",
    "formats": "list the formats that tieout reads",
}


_ALLOCATIONS = 500_000  # between collections; Python's 700 would have it search all that was imported, many times


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return _run(list(argv))
    # All that one check builds is needed until it ends. A threshold of 0 turns collection off.
    single = sys.argv[1:2] == ["check"] and not any(word.startswith(("--pairs", "--since")) for word in sys.argv)
    gc.set_threshold(0 if single else _ALLOCATIONS)
    status = _run(sys.argv[1:])
    gc.freeze()  # the process is about to end, and need not take a million records apart first
    return status


def _run(words: list[str]) -> int:
    # A stream that was closed before the start, as by `2>&-`, is None.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    if words[:1] == ["hook"]:  # it must start quickly, and has its own way to fail
        from tieout.cli import hook

        return hook.run(words[1:])
    from tieout.cli.streams import INTERRUPTED, fail

    try:
        if not words or words[0] not in _COMMANDS:
            _refuse(words)
        with _progress_shown():
            status: int = import_module(f"{__name__}.{words[0]}").run(words[1:])
    except TieoutError as error:
        return fail(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        # Python's own status for a crash is 1, which a caller would take for findings.
        if os.environ.get("TIEOUT_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        return fail(f"internal error: {type(error).__name__}: {error} (set TIEOUT_DEBUG=1 for a traceback)")
    return status


def _progress_shown() -> AbstractContextManager[None]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return nullcontext()
    from tieout.cli.meter import shown_on  # late: hooks and scripts have no terminal

    return shown_on(sys.stderr)


def _refuse(words: Sequence[str]) -> NoReturn:
    from tieout.cli.parser import Menu

    menu = Menu("", "Account for every record and value after a language model edits a document.", _COMMANDS)
    menu.add_argument("--version", action="version", version=f"tieout {__version__}")
    menu.refuse(words)
