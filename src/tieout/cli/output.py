"""The options that choose how a report is shown, and showing it."""

from __future__ import annotations

import argparse
import sys

from tieout.cli.streams import screen_of, write
from tieout.render import Origin, to_json, to_terminal
from tieout.report import Report
from tieout.sources import Pair
from tieout.timeline import Step


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--strict", action=argparse.BooleanOptionalAction, help="exit 1 if anything could not be verified")
    add("--all", action="store_true", help="list every finding, and the changes behind each pattern")
    add("--json", action="store_true", help="print the report as JSON")


def wants_details(arguments: argparse.Namespace) -> bool:
    """Whether the chosen output lists the changes behind each pattern."""
    return bool(arguments.all)


def show(report: Report, pair: Pair, arguments: argparse.Namespace, steps: tuple[Step, ...] = ()) -> None:
    """`steps` are those of the history that the report spans, if it spans any."""
    screen = screen_of(sys.stdout)
    if arguments.json:
        write(sys.stdout, to_json(report.to_dict(), screen.encoding))
    else:
        before, after = (Origin(side.label, side.prefix) for side in pair)
        write(sys.stdout, to_terminal(report, before, after, screen, everything=arguments.all))
