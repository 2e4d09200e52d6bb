"""`tieout check`."""

from __future__ import annotations

import argparse
import gc
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from tieout.api.checking import check_pair
from tieout.cli import modelling, output
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.streams import FINDINGS, TIES_OUT, warn
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history.sides import load_with_accepted
from tieout.report import Report

_DESCRIPTION = """\
Account for every change from BEFORE to AFTER, each a file or a folder.

  tieout check books.ledger out/ --asked "Split by month"
  tieout check                git HEAD against the work tree
  tieout check PATH           the same, for one file or folder
  tieout check REV            a revision against the work tree
  tieout check REV1..REV2     one revision against another
  tieout check --project      as the hooks do, for commits and CI
  tieout check --since STEP   each delegated edit after a snapshot
  tieout check --pairs FILE   many pairs in one run; add --help for more

Exit status: 0 it ties out, 1 findings, 2 it could not run."""


def run(argv: Sequence[str]) -> int:
    options = argv[: argv.index("--")] if "--" in argv else argv
    if any(word.partition("=")[0] == "--pairs" for word in options):
        status: int = import_module("tieout.cli.pairs").run(argv)
        return status
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)
    report = (_check_two_sides if arguments.since is None else _check_history)(arguments, contract)
    if arguments.project and not strict:
        # Most commits come with no request, and then every one-off change is unexplained.
        report = replace(report, findings=tuple(each for each in report.findings if each.level == "damage"))
    return TIES_OUT if report.passes(strict=strict) else FINDINGS


def _check_two_sides(arguments: argparse.Namespace, contract: Contract) -> Report:
    if arguments.place is not None:
        raise TieoutError("--in goes with --since")
    pair, accepted = load_with_accepted(
        arguments.before,
        arguments.after,
        staged=arguments.staged,
        revision=arguments.revision,
        skip_merge=arguments.project,
        warn=warn,
    )
    client = modelling.client_from(arguments) if arguments.model else None
    scope = None
    if arguments.project:
        from tieout.triage.scope import load

        scope = load().scope
        if arguments.staged and not contract.asked:
            from tieout.integrations.commits import requests_behind

            contract = replace(contract, asked=requests_behind("."))
    # A check builds millions of linked objects and frees few, so collecting as it goes only costs time.
    gc.disable()
    try:
        report = check_pair(pair, contract, details=output.wants_details(arguments), client=client, scope=scope)
    finally:
        gc.enable()
    report = report.accepting(accepted) if accepted else report
    output.show(report, pair, arguments)
    if client:
        modelling.tell_spent(client)
    return report


def _check_history(arguments: argparse.Namespace, contract: Contract) -> Report:
    if arguments.before is not None or arguments.staged or arguments.revision is not None or arguments.model:
        raise TieoutError("--since checks a whole workspace, and takes no path, --staged, --revision or --model")
    if arguments.project:
        raise TieoutError("--since checks each step as it was recorded, and takes no --project")
    from tieout.api.history import check_since  # late: a plain check has no use for it

    found = check_since(arguments.since, contract, arguments.place or ".", details=output.wants_details(arguments))
    output.show(found.report, found.pair, arguments, steps=found.steps)
    return found.report


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("check", "[BEFORE AFTER | PATH | REV | --since STEP]", _DESCRIPTION)
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="the original")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="the edited version")
    git = parser.add_argument_group("git")
    git.add_argument("--staged", action="store_true", help="check the index in place of the work tree")
    git.add_argument("--revision", metavar="REV", help="start from REV in place of HEAD, or compare REV1..REV2")
    project = "skip generated files, give source code only the guards, and exit 1 only for damage"
    git.add_argument("--project", action="store_true", help=project)
    history = parser.add_argument_group("history")
    since = "start from this step of `tieout log`; --asked is for the changes not yet recorded"
    history.add_argument("--since", type=int, metavar="STEP", help=since)
    share(history, "--in")
    modelling.add_options(parser, "have a model read the request, and compare the meaning of reworded text")
    output.add_options(parser)
    return parser
