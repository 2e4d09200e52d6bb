"""`tieout check`."""

from __future__ import annotations

import argparse
import gc
from collections.abc import Sequence
from importlib import import_module

from tieout import sources
from tieout.api.checking import check_pair
from tieout.cli import output
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.streams import FINDINGS, TIES_OUT

_DESCRIPTION = """\
Account for every change from BEFORE to AFTER, each a file or a folder.

  tieout check books.ledger out/ --asked "Split by month"
  tieout check                git HEAD against the work tree
  tieout check PATH           the same, for one file or folder
  tieout check REV            a revision against the work tree
  tieout check REV1..REV2     one revision against another
  tieout check --pairs FILE   many pairs in one run; see --pairs FILE --help

Exit status: 0 it ties out, 1 findings, 2 it could not run."""


def run(argv: Sequence[str]) -> int:
    options = argv[: argv.index("--")] if "--" in argv else argv
    if any(word.partition("=")[0] == "--pairs" for word in options):
        status: int = import_module("tieout.cli.pairs").run(argv)
        return status
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)
    pair = sources.load(arguments.before, arguments.after, staged=arguments.staged, revision=arguments.revision)
    # A check builds millions of linked objects and frees few, so collecting as it goes only costs time.
    gc.disable()
    try:
        report = check_pair(pair, contract, details=output.wants_details(arguments))
    finally:
        gc.enable()
    output.show(report, pair, arguments)
    return TIES_OUT if report.passes(strict=strict) else FINDINGS


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("check", "%(prog)s [BEFORE AFTER | PATH | REV | REV1..REV2] [options]", _DESCRIPTION)
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="the original")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="the edited version")
    git = parser.add_argument_group("git")
    git.add_argument("--staged", action="store_true", help="check the index in place of the work tree")
    git.add_argument("--revision", metavar="REV", help="start from REV in place of HEAD, or compare REV1..REV2")
    output.add_options(parser)
    return parser
