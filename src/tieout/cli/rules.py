"""`tieout rules`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tieout.api.rules import ROUNDS, Job, write_rules
from tieout.cli import modelling, output
from tieout.cli.parser import Menu, Parser, share
from tieout.cli.streams import FINDINGS, TIES_OUT, screen_of, warn, write
from tieout.errors import TieoutError
from tieout.nouns import counted
from tieout.render import Origin, to_json, to_terminal
from tieout.render.changes import to_diff
from tieout.sources import Pair, Side

if TYPE_CHECKING:
    from tieout.rulebook import RuleReport
    from tieout.rulebook.fixing import RuleFix

_BOOKS_AND_STATUS = """\
BOOK is a Markdown or plain list, a CSV or Markdown glossary, a Vale rule or
style folder, or tieout's TOML.

Exit status: 0 the rules are kept, 1 some are broken, 2 it could not run."""
_EXAMPLES = {
    "check": "tieout rules check docs/ --rules style.md",
    "fix": "tieout rules fix docs/ --rules glossary.csv --in-place",
    "write": 'tieout rules write "A report on our year" --rules terms.csv --model MODEL',
}
_DESCRIPTION = "\n".join(
    ("Hold text to a rule book of any length.\n", *(f"  {line}" for line in _EXAMPLES.values()), "", _BOOKS_AND_STATUS)
)
_PURPOSES = {
    "check": "have a model judge the rules that cannot be compiled",
    "fix": "have a model reword what cannot simply be replaced",
    "write": modelling.DEFAULT,
}
_ACTIONS = {
    "check": "find where files break the rules",
    "fix": "mend violations, and check that nothing else changed",
    "write": "have a model draft a text that keeps the rules",
}
_DIFF_LINES = 60
_MOST_LISTED = 10  # conflicts, or violations left unmended


def run(argv: Sequence[str]) -> int:
    if not argv or argv[0] not in _ACTIONS:
        Menu("rules", _DESCRIPTION, _ACTIONS).refuse(argv)
    arguments = _action_parser(argv[0]).parse_intermixed_args(argv[1:])
    report = {"check": _check, "fix": _fix, "write": _write}[argv[0]](arguments)
    _warn_of_conflicts(report, arguments)
    return TIES_OUT if report.passes(strict=bool(arguments.strict)) else FINDINGS


def _action_parser(action: str) -> argparse.ArgumentParser:
    usage = "BRIEF --model MODEL" if action == "write" else "PATH... --rules BOOK"
    summary = f"{_ACTIONS[action].capitalize()}."
    parser = Parser(f"rules {action}", usage, f"{summary}\n\n  {_EXAMPLES[action]}\n\n{_BOOKS_AND_STATUS}")
    add = parser.add_argument
    share(parser, "--rules")
    if action == "write":
        add("brief", metavar="BRIEF", help="what to write, in your words")
        add("--out", metavar="FILE", help="write the text to a new file")
        share(parser, "--rounds", default=ROUNDS)
    else:
        add("paths", nargs="+", metavar="PATH", help="a file or folder")
        add("--brief", default="", metavar="TEXT", help="the request that the text answers, as further rules")
    if action == "fix":
        add("--in-place", action="store_true", help="change the files; `tieout undo` takes it back")
        share(parser, "--pick")
    modelling.add_options(parser, _PURPOSES[action])
    if action == "check":
        output.add_guard_options(parser, "every finding, and how each rule was read")
    else:
        group = parser.add_argument_group("output")
        share(group, "--strict")
        group.add_argument("--all", action="store_true", help="list every finding and every changed line")
        share(group, "--json")
    return parser


def _check(arguments: argparse.Namespace) -> RuleReport:
    job = Job(arguments.paths, arguments.rules, arguments.brief)
    if arguments.output and os.path.realpath(arguments.output) in map(os.path.realpath, _inputs(job)):
        raise TieoutError(f"will not write over {arguments.output}: it is one of the files being read")
    client = modelling.client_from(arguments) if arguments.model else None
    report = job.check(client)
    shown = report if output.wants_details(arguments) else report.in_brief()
    pair = Pair(Side({}, " ".join(arguments.rules) or "the brief", ""), Side(job.files, " ".join(job.paths), ""))
    output.show(shown, pair, arguments)
    if client:
        modelling.tell_spent(client)
    elif arguments.format == "terminal" and any(rule.needs_judge for rule in job.rules):
        warn("--model has a model judge the rules that were not checked")
    return report


def _inputs(job: Job) -> set[str]:
    return {*job.files, *(rule.book for rule in job.rules)}


def _fix(arguments: argparse.Namespace) -> RuleReport:
    job = Job(arguments.paths, arguments.rules, arguments.brief)
    client = modelling.client_from(arguments) if arguments.model else None
    result = job.fix(client, arguments.pick, in_place=arguments.in_place)
    if arguments.json:
        write(sys.stdout, to_json(result.to_dict(), screen_of(sys.stdout).encoding))
    else:
        write(sys.stdout, _mends(result, job.files, arguments))
    if client:
        modelling.tell_spent(client)
    # Until the mends are written, the files break the rules as they did.
    unwritten = () if arguments.in_place else result.mended
    return replace(result.report, findings=(*result.report.findings, *unwritten))


def _mends(result: RuleFix, files: Mapping[str, bytes], arguments: argparse.Namespace) -> str:
    screen, report = screen_of(sys.stdout), result.report
    diff = to_diff(files, {**files, **result.files}, screen, None if arguments.all else _DIFF_LINES)
    origin = Origin("", "")
    lines = [
        f"Not mended, as {left.reason}: {origin.place(left.finding.after)} {left.finding.message}"
        for left in result.unmended[: None if arguments.all else _MOST_LISTED]
        if left.finding.after
    ]
    if hidden := len(result.unmended) - len(lines):
        lines.append(f"… and {hidden:,} more; --all lists them")
    if result.mended:
        mends = f"{counted(len(result.mended), 'violation')} in {counted(len(result.files), 'file')}"
        done = f"Mended {mends}, as step {result.step}. `tieout undo` takes it back."
        lines.append(done if result.step else f"Would mend {mends}. --in-place writes them.")
    else:
        lines.append("Nothing was mended." if report.findings else "There is nothing to mend.")
    if result.unmended and not arguments.model:
        lines.append("With --model, what cannot simply be replaced is reworded.")
    if not arguments.pick and (advice := sum(finding.level != "damage" for finding in report.findings)):
        lines.append(f"Left as advice or opinion: {counted(advice, 'finding')}. --pick all mends those too.")
    if unchecked := sum(rule.status == "not checked" for rule in report.rules):
        lines.append(f"Not checked: {counted(unchecked, 'rule')}.")
    return diff + "\n" * bool(diff) + "".join(f"{screen.escape(line)}\n" for line in lines)


def _write(arguments: argparse.Namespace) -> RuleReport:
    options = ("out", "rounds", "model", "budget", "timeout", "concurrency", "cache")
    draft = write_rules(arguments.brief, arguments.rules, **{name: getattr(arguments, name) for name in options})
    screen = screen_of(sys.stdout)
    if arguments.json:
        write(sys.stdout, to_json(draft.to_dict(), screen.encoding))
        return draft.report
    if not arguments.out:
        lines = draft.text.split("\n")
        write(sys.stdout, "\n".join(map(screen.escape, lines)) if sys.stdout.isatty() else draft.text)
    # The report keeps out of the way of a text that is being piped.
    stream = sys.stdout if arguments.out else sys.stderr
    origins = Origin(" ".join(arguments.rules) or "the brief", ""), Origin(draft.report.after_files[0], "")
    write(stream, to_terminal(draft.report, *origins, screen_of(stream), everything=arguments.all, hint=False))
    write(sys.stderr, f"{modelling.spent(draft.usage)}\n")
    return draft.report


def _warn_of_conflicts(report: RuleReport, arguments: argparse.Namespace) -> None:
    shown = report.conflicts[: None if arguments.all else _MOST_LISTED]
    for conflict in shown:
        warn(f"rules conflict: {conflict}")
    if hidden := len(report.conflicts) - len(shown):
        warn(f"and {hidden:,} more conflicts; --all lists them")
