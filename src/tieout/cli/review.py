"""`tieout review`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence

from tieout.api.reviewing import Review, open_in_browser
from tieout.api.turns import StepReview
from tieout.cli import output
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.streams import FINDINGS, TIES_OUT, write
from tieout.contract import Contract
from tieout.errors import TieoutError

_DESCRIPTION = """\
Open the check of BEFORE against AFTER in a browser, where each finding can be
accepted or mended. The page is served to this computer only, and its link
works once. A mend changes AFTER, and `tieout undo` takes it back.

  tieout review books.ledger out/ --asked "Split by month"
  tieout review --step 12     a step of `tieout log`, such as an agent's turn

Press Finish on the page, or Ctrl-C here. The report is then printed.

Exit status: 0 it now ties out, 1 findings remain, 2 it could not run."""


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)
    review = _subject(arguments, contract)
    report = review.serve(arguments.port, announcer(arguments))
    output.show(report if output.wants_details(arguments) else report.in_brief(), review.pair, arguments)
    return TIES_OUT if report.passes(strict=strict) else FINDINGS


def announcer(arguments: argparse.Namespace) -> Callable[[str], None]:
    def announce(link: str) -> None:
        write(sys.stderr, f"Review at {link}\nThe link works once. Press Finish on the page, or Ctrl-C here.\n")
        if not arguments.no_browser:
            open_in_browser(link)

    return announce


def _subject(arguments: argparse.Namespace, contract: Contract) -> Review | StepReview:
    if arguments.step is None:
        if arguments.after is None or arguments.place is not None:
            raise TieoutError("give BEFORE and AFTER, or --step; --in goes with --step")
        return Review(arguments.before, arguments.after, contract)
    terms = ("asked", "allow", "keep", "exact", "dates", "decimal")
    if arguments.before is not None or any(getattr(arguments, name) for name in terms):
        raise TieoutError("--step holds a step to its own request, and takes no path, --asked or limits")
    return StepReview(arguments.step, arguments.place or ".")


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("review", "(BEFORE AFTER | --step STEP)", _DESCRIPTION)
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="the original, which is never changed")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="the edited version")
    parser.add_argument("--step", type=int, metavar="STEP", help="review this step of the history")
    share(parser, "--in", "--port", "--no-browser")
    output.add_options(parser)
    return parser
