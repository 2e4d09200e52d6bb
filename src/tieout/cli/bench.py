"""`tieout bench`."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Sequence
from dataclasses import Field, fields
from typing import Any

from tieout.cli import modelling
from tieout.cli.parser import Parser, share
from tieout.cli.streams import TIES_OUT, confirmed, fail, screen_of, write
from tieout.nouns import counted
from tieout.render import to_json
from tieout.studies import CONCURRENCY, EXPORTS, LOGS, RETRIES, STUDIES, TIMEOUT, commands, study_named, text
from tieout.studies.options import flag_of
from tieout.studies.results import Bench, Estimate
from tieout.studies.study import ARMS

_DESCRIPTION = """\
Measure models on five studies of delegated work, bare and behind tieout's
guards. It shows an estimate and asks first; --dry-run stops there, and calls
no model. Run the same command again to resume.

  tieout bench relay --model openai:NAME --samples 3
  tieout bench density roles --model ollama:NAME --model "cmd:claude -p"
  tieout bench report      one HTML page of all the runs
  tieout bench export      verified edits, as data for fine-tuning

{tasks}

`tieout bench TASK --help` adds that task's own options.

Exit status: 0 every sample was scored, 2 some were not, or it could not run."""
_REPORT = """\
Make one HTML page of the runs in the logs, with plots, rankings and a plain
answer. With --json, there is a page only if --out names one."""
_EXPORT = """\
Write verified edits, and rejected beside accepted attempts, as JSON Lines for
fine-tuning."""
_LONGEST_DEFAULT = 30  # characters; a longer one is left out of the help
_PAGE = "tieout-bench.html"
_PASSED_ON = ("arm", "samples", "logs", "concurrency", "timeout", "retries")


def run(argv: Sequence[str]) -> int:
    if argv and argv[0] == "report":
        return _report(_report_parser().parse_intermixed_args(argv[1:]))
    if argv and argv[0] == "export":
        return _export(_export_parser().parse_intermixed_args(argv[1:]))
    parser, names = _parser(shown=[word for word in argv if word in STUDIES])
    arguments = parser.parse_intermixed_args(argv)
    options = {name: getattr(arguments, name) for name in (*_PASSED_ON, *names) if hasattr(arguments, name)}
    try:
        result = commands.bench(arguments.tasks, arguments.model, confirm=lambda e: _agreed(e, arguments), **options)
    except KeyboardInterrupt:
        write(sys.stderr, "\nStopped. The same command runs only the samples that are not finished.\n")
        raise
    if arguments.json or not result.declined:
        _show(result, arguments)
    if result.declined:
        return TIES_OUT if arguments.dry_run else fail("nothing was run" + _why_not_asked())
    if result.usage.calls:
        write(sys.stderr, f"\n{modelling.spent(result.usage)}\n")
    if not result.complete:
        return fail("some samples have no score; the same command runs just those")
    where = "" if arguments.logs == LOGS else f" {shlex.quote(arguments.logs)}"
    write(sys.stderr, screen_of(sys.stderr).escape(f"`tieout bench report{where}` makes a page of all runs.") + "\n")
    return TIES_OUT


def _agreed(estimate: Estimate, arguments: argparse.Namespace) -> bool:
    if not (estimate.usage.calls or arguments.dry_run):
        return True
    stream = sys.stdout if arguments.dry_run and not arguments.json else sys.stderr
    write(stream, text.estimate_text(estimate, screen_of(stream)))
    if arguments.dry_run or arguments.yes:
        return not arguments.dry_run
    return not _why_not_asked() and confirmed("Run it?")


def _why_not_asked() -> str:
    return "" if sys.stdin.isatty() else ", as there is nobody to ask: add --yes"


def _show(result: Bench, arguments: argparse.Namespace) -> None:
    screen = screen_of(sys.stdout)
    shown = to_json(result.to_dict(), screen.encoding) if arguments.json else text.to_terminal(result, screen)
    write(sys.stdout, shown)


def _report(arguments: argparse.Namespace) -> int:
    out = arguments.out or (None if arguments.json else _PAGE)
    _show(commands.bench_report(arguments.logs or LOGS, out=out), arguments)
    if out:
        write(sys.stderr, f"\nThe page is {screen_of(sys.stderr).escape(out)}.\n")
    return TIES_OUT


def _export(arguments: argparse.Namespace) -> int:
    done = commands.bench_export(arguments.logs, history=arguments.history, out=arguments.out)
    screen = screen_of(sys.stdout)
    what = f"{counted(done.edits, 'verified edit')} and {counted(done.pairs, 'preference pair')}"
    said = f"Wrote {what} to {screen.escape(done.folder)}.\n"
    write(sys.stdout, to_json(done.to_dict(), screen.encoding) if arguments.json else said)
    return TIES_OUT


def _parser(shown: Sequence[str]) -> tuple[argparse.ArgumentParser, list[str]]:
    """With the names of the tasks' options. The help lists those of the tasks that are `shown`."""
    studies = [study_named(name) for name in dict.fromkeys((*shown, *STUDIES))]
    tasks = "\n".join(f"  {name:<12}{study_named(name).title}" for name in STUDIES)
    parser = Parser("bench", "TASK... --model MODEL", _DESCRIPTION.format(tasks=f"Tasks:\n{tasks}"))
    add = parser.add_argument
    add("tasks", nargs="+", metavar="TASK", help="one or more of the tasks above")
    add("--arm", choices=ARMS, help="run only this arm")
    add("--samples", type=int, metavar="N", help="run only the first N samples of each task")
    add("--logs", default=LOGS, metavar="FOLDER", help=f"where Inspect's logs go ({LOGS})")
    share(parser, "--yes", "--dry-run", "--json")
    group = parser.add_argument_group("model", f"{modelling.NAMES} Inspect's names, such as groq/NAME, work too.")
    add = group.add_argument
    add("--model", "-m", action="append", default=[], help="a model to measure; repeatable")
    modelling.add_limits(group, TIMEOUT, CONCURRENCY)
    add("--retries", type=int, default=RETRIES, metavar="N", help=f"of a call that fails ({RETRIES})")
    names: list[str] = []
    for study in studies:
        shared = [flag_of(option.name) for option in fields(study.options) if option.name in names]
        also = f"It takes {', '.join(shared)} too." if shared and study.name in shown else None
        group = parser.add_argument_group(study.name, also)
        for option in (option for option in fields(study.options) if option.name not in names):
            group.add_argument(flag_of(option.name), **_described(option, is_shown=study.name in shown))
            names.append(option.name)
    return parser, names


def _described(option: Field[Any], *, is_shown: bool) -> dict[str, Any]:
    """An option that is not given stays out of the arguments, so that each task keeps its own default."""
    usual, meaning = option.default, option.metadata["help"]
    if isinstance(usual, bool):
        form = {"action": "store_true"}
    else:
        kind = "A,B" if isinstance(usual, tuple) else "TEXT" if isinstance(usual, str) else "N"
        form = {"metavar": option.metadata["metavar"] or kind}
        meaning += f" ({text.typed(usual)})" if usual and len(text.typed(usual)) <= _LONGEST_DEFAULT else ""
    return {**form, "default": argparse.SUPPRESS, "help": meaning.replace("%", "%%") if is_shown else argparse.SUPPRESS}


def _report_parser() -> argparse.ArgumentParser:
    parser = Parser("bench report", "[LOGS...]", _REPORT)
    parser.add_argument("logs", nargs="*", metavar="LOGS", help=f"a log, or a folder of logs ({LOGS})")
    parser.add_argument("--out", metavar="FILE", help=f"write the page to FILE ({_PAGE})")
    share(parser, "--json")
    return parser


def _export_parser() -> argparse.ArgumentParser:
    parser = Parser("bench export", "[LOGS...]", _EXPORT)
    add = parser.add_argument
    add("logs", nargs="*", metavar="LOGS", help=f"a log of relay, or a folder of logs ({LOGS})")
    add("--history", metavar="FOLDER", help="take the edits that tieout edit has made in FOLDER")
    add("--out", default=EXPORTS, metavar="FOLDER", help=f"write the files into FOLDER ({EXPORTS})")
    share(parser, "--json")
    return parser
