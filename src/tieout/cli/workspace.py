"""What the commands on a history share."""

from __future__ import annotations

import argparse
import sys

from tieout.cli.streams import screen_of, write
from tieout.render import to_json


def parser_for(command: str, usage: str, description: str) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        f"tieout {command}", usage, description, formatter_class=layout, allow_abbrev=False
    )
    add_options(parser)
    return parser


def add_options(parser: argparse.ArgumentParser) -> None:
    add_place(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_place(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--in", dest="place", metavar="FOLDER", help="use the history there, not the one here")


def answer(arguments: argparse.Namespace, data: object, *lines: str) -> None:
    screen = screen_of(sys.stdout)
    text = "".join(f"{screen.escape(line)}\n" for line in lines)
    write(sys.stdout, to_json(data, screen.encoding) if arguments.json else text)
