"""`tieout edit`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial

from tieout.api.editing import CONTEXT_WINDOW, edit
from tieout.cli import modelling
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.streams import FINDINGS, TIES_OUT, confirmed, screen_of, write
from tieout.editor.outcome import Edit, Plan, PlannedStep
from tieout.errors import TieoutError
from tieout.render import Origin, Screen, to_json, to_terminal
from tieout.render.changes import to_diff
from tieout.render.screen import BOLD, DIM, GREEN, RED

_DESCRIPTION = """\
Have a model edit files or folders. Nothing is written until the edit ties out.

  tieout edit prices.csv -i "Raise every price by 4%" --model "cmd:claude -p"

Exit status: 0 it was done, 1 it was refused or declined, 2 it could not run."""
_DIFF_LINES = 40


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)
    if not contract.asked.strip():
        raise TieoutError('say what to change, with -i "..."')
    asks = not (arguments.yes or arguments.dry_run or arguments.out)
    interactive = sys.stdin.isatty() and not arguments.json
    if asks and not interactive and (arguments.model or os.environ.get("TIEOUT_MODEL")):
        raise TieoutError("there is nobody to ask before writing: add --yes, --dry-run or --out FOLDER")
    result = edit(
        arguments.paths,
        contract.asked,
        allow=contract.allow,
        keep=contract.keep,
        exact=contract.exact,
        dates=contract.dates,
        decimal=contract.decimal,
        strict=strict,
        approve=_approve if interactive and not arguments.yes else None,
        consult=_consult if interactive else None,
        confirm=None if arguments.json else partial(_confirm, arguments, asks),
        **{name: getattr(arguments, name) for name in _PASSED_ON},
    )
    if arguments.json:
        write(sys.stdout, to_json(result.to_dict(), screen_of(sys.stdout).encoding))
    else:
        write(sys.stdout, _ending(result, arguments))
    return TIES_OUT if result.ok else FINDINGS


_PASSED_ON = (
    *("model", "budget", "timeout", "concurrency", "cache", "context_window"),
    *("context", "rounds", "round_trip", "track_changes", "out", "dry_run"),
    *("rules", "claims", "audit"),
)


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("edit", "PATH... -i TEXT --model MODEL", _DESCRIPTION)
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file or folder that may change")
    add("--instruction", "-i", dest="asked", action="append", metavar="TEXT", help="the request; the same as --asked")
    add("--context", action="append", default=[], metavar="PATH", help="may be read, not changed; repeatable")
    add = modelling.add_options(parser, modelling.DEFAULT).add_argument
    window = f"how much the model can read at once ({CONTEXT_WINDOW})"
    add("--context-window", type=int, default=CONTEXT_WINDOW, metavar="TOKENS", help=window)
    group = parser.add_argument_group("checking")
    add = group.add_argument
    share(group, "--rounds", default=3)
    share(group, "--rules")
    add("--claims", action="append", default=[], metavar="MODEL", help="put new claims to this panel; repeatable")
    add("--audit", action="store_true", help="audit new reasoning and arithmetic")
    add("--round-trip", action="store_true", help="also have the edit undone, and compare with the original")
    share(group, "--strict", action=argparse.BooleanOptionalAction)
    group = parser.add_argument_group("outcome")
    add = group.add_argument
    share(group, "--yes", "--dry-run")
    add("--out", metavar="FOLDER", help="write the result to a new folder")
    add("--track-changes", action="store_true", help="in docx, write the edit as tracked changes")
    add("--all", action="store_true", help="list every finding and every changed line")
    share(group, "--json")
    return parser


def _approve(plan: Plan, beyond: Sequence[str]) -> bool:
    screen = screen_of(sys.stderr)
    write(sys.stderr, _plan(plan, sys.stderr.isatty()))
    return confirmed(screen.escape(f"The request does not plainly say to {' and '.join(beyond)}. Allow that?"))


def _consult(steps: Sequence[PlannedStep]) -> bool:
    write(sys.stderr, _listed("The policy wants your consent", steps, screen_of(sys.stderr)))
    return confirmed("Go on?")


def _listed(title: str, steps: Sequence[PlannedStep], screen: Screen) -> str:
    lines = [screen.paint(title, BOLD)]
    for why in dict.fromkeys(step.why for step in steps):
        lines += [f"  {screen.escape(step.text)}" for step in steps if step.why == why]
        lines.append(screen.paint(f"    because {screen.escape(why)}", DIM))
    return "\n".join(lines) + "\n\n" if steps else ""


def _disclosed(result: Edit) -> str:
    steps = [step for step in result.policy if step.protocol == "disclose"]
    return _listed("The policy discloses", steps, screen_of(sys.stdout))


def _plan(plan: Plan | None, bold: bool) -> str:
    screen = screen_of(sys.stdout)
    steps = [f"  {screen.escape(step)}\n" for step in plan.steps] if plan else []
    return "".join([screen.paint("Plan", BOLD * bold) + "\n", *steps, "\n"]) if steps else ""


def _report(result: Edit, arguments: argparse.Namespace) -> str:
    screen = screen_of(sys.stdout)
    before, after = Origin(" ".join(arguments.paths), ""), Origin("edited", "")
    text = to_terminal(result.report, before, after, screen, everything=arguments.all, hint=False)
    return text + "".join(screen.escape(f"Mended without the model: {mend}") + "\n" for mend in result.mended)


def _confirm(arguments: argparse.Namespace, asks: bool, result: Edit, before: Mapping[str, bytes]) -> bool:
    diff = to_diff(before, result.files, screen_of(sys.stdout), None if arguments.all else _DIFF_LINES)
    write(sys.stdout, f"{_plan(result.plan, True)}{diff}\n{_disclosed(result)}{_report(result, arguments)}")
    return not asks or confirmed("Write it?")


def _ending(result: Edit, arguments: argparse.Namespace) -> str:
    screen = screen_of(sys.stdout)
    text = ""
    if result.status == "refused":
        text = _plan(result.plan, True) + (_report(result, arguments) + "\n") * (result.attempt is not None)
        reason = "\n".join(map(screen.escape, result.reason.rstrip(".").split("\n")))
        text += screen.paint("Refused, and no file was changed", f"{BOLD};{RED}") + f": {reason}.\n"
        text += screen.escape(f"The best attempt is in {result.kept_at}") + "\n" if result.kept_at else ""
    elif result.status == "written":
        where = f"Written to {arguments.out}." if arguments.out else f"Written as step {result.step}."
        text = screen.paint(screen.escape(where), GREEN) + " `tieout undo` takes it back." * (not arguments.out) + "\n"
    else:
        text = "No file was changed.\n"
    return text + screen.paint(modelling.spent(result.usage), DIM) + "\n"
