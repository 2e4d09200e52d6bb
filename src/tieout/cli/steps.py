"""`tieout steps`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Collection, Sequence

from tieout.api.steps import steps
from tieout.cli import modelling, output
from tieout.cli.parser import Parser, share
from tieout.cli.streams import FINDINGS, TIES_OUT, read_input, screen_of, write
from tieout.delegation.marking import NO_WISH, WISHES, Marking
from tieout.delegation.results import Steps
from tieout.delegation.showing import terminal
from tieout.errors import TieoutError
from tieout.render import Screen, to_json

_DESCRIPTION = """\
Show what an agent took on: each step's kind of work, whether you asked for it,
and whether it is critical. TRANSCRIPT is a log of Claude Code, Codex or Gemini
CLI, an OpenAI or Anthropic response, OpenTelemetry spans, or <think> text.

  tieout steps session.jsonl
  tieout steps session.jsonl --format html --output steps.html
  tieout steps session.jsonl --review

Exit status: 0 nothing deserves a look, 1 an unmarked step does,
2 it could not run."""
_PASSED_ON = ("asked", "wanted", "unwanted", "model", "budget", "timeout", "concurrency", "cache")
_FORMATS = ("terminal", "json", "html")
_ANSWERS = ("y", "n", "q")


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    _refuse_misuse(arguments)
    options = {name: getattr(arguments, name) for name in _PASSED_ON}
    if arguments.transcript == "-":
        result = steps("stdin", text=read_input(), **options)
    else:
        result = steps(arguments.transcript, **options)
    if arguments.model:
        write(sys.stderr, f"{modelling.spent(result.usage)}\n")
    if arguments.mark or arguments.review:
        marking = Marking(result, ".")
        if arguments.review:
            _review(marking, arguments)
        else:
            _ask_each(marking, everything=arguments.all)
        result = marking.result
    _show(result, arguments)
    return FINDINGS if result.to_look_at else TIES_OUT


def _parser() -> argparse.ArgumentParser:
    parser = Parser("steps", "TRANSCRIPT", _DESCRIPTION)
    parser.add_argument("transcript", metavar="TRANSCRIPT", help="a file, or - for standard input")
    parser.add_argument("--asked", default="", metavar="TEXT", help="the request, for a log that does not hold it")
    group = parser.add_argument_group("marking", "Marks are kept in .tieout, for `tieout policy learn`.")
    add, choose = group.add_argument, group.add_mutually_exclusive_group().add_argument
    choose("--mark", action="store_true", help="ask here whether you wanted each of the AI's own steps")
    choose("--review", action="store_true", help="mark steps in a browser")
    for name in ("wanted", "unwanted"):
        add(f"--{name}", action="extend", type=_names, default=[], metavar="N,N", help=f"mark these steps as {name}")
    share(group, "--port", "--no-browser")
    modelling.add_options(parser, "have this model label the steps; it is sent the transcript's text")
    everything = "list every step of a long log; with --mark, ask about every step"
    output.add_formats(parser.add_argument_group("output"), _FORMATS, everything)
    return parser


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _refuse_misuse(arguments: argparse.Namespace) -> None:
    if arguments.mark and arguments.transcript == "-":
        raise TieoutError("--mark reads your answers from standard input, so the transcript must be a file")
    if arguments.output and os.path.realpath(arguments.output) == os.path.realpath(arguments.transcript):
        raise TieoutError(f"will not write over {arguments.output}: it is the transcript")


def _review(marking: Marking, arguments: argparse.Namespace) -> None:
    from tieout.cli.review import announcer
    from tieout.reviewer.server import serve_site
    from tieout.reviewer.steps import StepSitting

    serve_site(StepSitting(marking), arguments.port, announcer(arguments))


def _ask_each(marking: Marking, *, everything: bool) -> None:
    screen = screen_of(sys.stderr)
    wishes = ", ".join(f"[{key}]{wish.label.removeprefix(key)}" for key, wish in WISHES.items())
    for turn in marking.result.turns:
        open_steps = [step for step in turn.steps if not step.mark and (step.is_unasked or step.deserves_look)]
        for at, step in enumerate((turn.steps if everything else open_steps) if turn.request else ()):
            heading = [] if at else [*terminal.request_lines(turn, screen), ""]
            write(sys.stderr, "\n".join([*heading, *terminal.step_lines(step, screen), ""]))
            answer = _answer("Did you want this? [y]es, [n]o, [q]uit, or Enter to skip: ", _ANSWERS)
            if answer in ("q", None):
                write(sys.stderr, "\n")
                return
            if answer:
                wish = _answer(f"Next time? {wishes}, or Enter: ", WISHES)
                marking.mark([(step, answer == "y")], WISHES.get(wish or "", NO_WISH))
            write(sys.stderr, "\n")


def _answer(question: str, keys: Collection[str]) -> str | None:
    """One of the keys, nothing for Enter, or None at the end of the input."""
    while True:
        write(sys.stderr, question)
        line = sys.stdin.readline()
        key = line.strip().lower()[:1]
        if not key or key in keys:
            return key if line else None


def _show(result: Steps, arguments: argparse.Namespace) -> None:
    screen = screen_of(sys.stdout) if arguments.output is None else Screen()
    if arguments.format == "json":
        text = to_json(result.to_dict(), screen.encoding)
    elif arguments.format == "html":
        from tieout.delegation.showing.page import to_html

        text = to_html(result)
        if arguments.output is None and hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")  # a page declares its own encoding
    elif arguments.mark or arguments.review:
        text = terminal.to_summary(result, screen)
    else:
        text = terminal.to_terminal(result, screen, everything=arguments.all)
    if arguments.output is None:
        write(sys.stdout, text)
    else:
        from tieout.history import write_file

        write_file(arguments.output, text.encode())
