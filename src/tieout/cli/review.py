"""`tieout review`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from tieout.api.reviewing import Review, open_in_browser
from tieout.cli import output
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.streams import FINDINGS, TIES_OUT, write
from tieout.report import Report

_DESCRIPTION = """\
Open the check of BEFORE against AFTER in a browser, where each finding can be
accepted or mended. The page is served to this computer only, and its link
works once. A mend changes AFTER, and `tieout undo` takes it back.

  tieout review books.ledger out/ --asked "Split by month"

Press Finish on the page, or Ctrl-C here. The report is then printed as it stands.

Exit status: 0 it now ties out, 1 findings remain, 2 it could not run."""


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)

    def announce(link: str) -> None:
        write(sys.stderr, f"Review at {link}\nThe link works once. Press Finish on the page, or Ctrl-C here.\n")
        if not arguments.no_browser:
            open_in_browser(link)

    review = Review(arguments.before, arguments.after, contract)
    report = review.serve(arguments.port, announce)
    output.show(report if output.wants_details(arguments) else _brief(report), review.pair, arguments)
    return TIES_OUT if report.passes(strict=strict) else FINDINGS


def _brief(report: Report) -> Report:
    """Without the changes behind each pattern, which were gathered for the page."""
    return replace(report, patterns=tuple(replace(pattern, changes=()) for pattern in report.patterns))


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("review", "%(prog)s BEFORE AFTER [options]", _DESCRIPTION)
    parser.add_argument("before", metavar="BEFORE", help="the original, which is never changed")
    parser.add_argument("after", metavar="AFTER", help="the edited version")
    parser.add_argument("--port", type=int, default=0, help="listen on this port, not on any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    output.add_options(parser)
    return parser
