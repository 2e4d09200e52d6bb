"""`tieout audit`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from tieout.api import auditing
from tieout.api.paths import content_of, require_writable
from tieout.auditor.result import Fix
from tieout.cli import modelling, output
from tieout.cli.parser import Parser, share
from tieout.cli.streams import FINDINGS, TIES_OUT, read_input, screen_of, write
from tieout.errors import TieoutError
from tieout.nouns import counted
from tieout.render.screen import GREEN, RED
from tieout.sources import Pair, Side

_DESCRIPTION = """\
Find the first wrong step in a model's reasoning or answer. Arithmetic is
recomputed with no model; --model has the other steps judged one by one.

  tieout audit answer.md
  tieout audit answer.md --question "..." --model "cmd:claude -p" --fix

Exit status: 0 no step is wrong or a fix passed, 1 findings, 2 it could not run."""
_PASSED_ON = ("question", "model", "role", "fix", "rounds", "budget", "timeout", "concurrency", "cache")
_STDIN = "stdin"


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    _refuse_misuse(arguments)
    label = _STDIN if arguments.file == "-" else arguments.file
    data = read_input() if arguments.file == "-" else content_of(label)
    result = auditing.audit(label, text=data, **{name: getattr(arguments, name) for name in _PASSED_ON})
    pair = Pair(Side({}, label, None), Side({os.path.basename(label): data}, label, None))
    if result.fix and result.fix.text is not None and arguments.out:
        from tieout.history import write_file

        write_file(arguments.out, result.fix.text.encode())
    output.show(result, pair, arguments)
    if result.fix:
        _tell_fix(result.fix, arguments)
    if arguments.model or arguments.fix:
        write(sys.stderr, f"{modelling.spent(result.usage)}\n")
    is_fixed = result.fix is not None and result.fix.text is not None
    return TIES_OUT if is_fixed or result.passes(strict=bool(arguments.strict)) else FINDINGS


def _parser() -> argparse.ArgumentParser:
    parser = Parser("audit", "[FILE]", _DESCRIPTION)
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="the reasoning; standard input by default")
    parser.add_argument("--question", default="", metavar="TEXT", help="what the reasoning answers")
    add = modelling.add_options(parser, "also have this model judge each step").add_argument
    roles = "whose words a step is shown as (user). memory lets the text into the system role: trust it first"
    add("--role", choices=auditing.ROLES, default="user", help=roles)
    group = parser.add_argument_group("fixing")
    add = group.add_argument
    add("--fix", action="store_true", help="resume from the first wrong step, and print the new answer if it passes")
    share(group, "--rounds", default=auditing.ROUNDS)
    add("--out", metavar="FILE", help="write the new answer to FILE")
    output.add_guard_options(parser, "every finding, and all that was not verified")
    return parser


def _refuse_misuse(arguments: argparse.Namespace) -> None:
    if arguments.file == "-" and sys.stdin.isatty():
        raise TieoutError("name a file to audit, or pipe the text in")
    if arguments.out is None:
        if arguments.fix and arguments.format not in ("terminal", "json"):
            raise TieoutError(f"--format {arguments.format} has no place for the new answer: add --out FILE")
        return
    if not arguments.fix:
        raise TieoutError("--out takes the new answer of --fix; --output takes the report")
    if not arguments.out or os.path.isdir(arguments.out):
        raise TieoutError("--out needs the name of a file")
    require_writable(arguments.out)
    if os.path.realpath(arguments.out) in map(os.path.realpath, filter(None, (arguments.file, arguments.output))):
        raise TieoutError(f"will not write the new answer over {arguments.out}: choose another file")


def _tell_fix(fix: Fix, arguments: argparse.Namespace) -> None:
    """Where stdout carries a report for a program, the words go to stderr."""
    stream = sys.stdout if arguments.format == "terminal" else sys.stderr
    screen = screen_of(stream)
    if fix.text is None:
        said = screen.paint(f"No new answer passed in {counted(fix.attempts, 'attempt')}", RED)
        write(stream, f"\n{said}: {screen.escape(fix.reason)}\n")
        return
    said = screen.paint("Resumed from the first wrong step, and the new answer passes", GREEN)
    if arguments.out:
        write(stream, f"\n{said}. It is in {screen.escape(arguments.out)}.\n")
    elif not arguments.json:
        lines = "\n".join(screen.escape(line.expandtabs()) for line in fix.text.rstrip().split("\n"))
        write(stream, f"\n{said}:\n\n{lines}\n")
