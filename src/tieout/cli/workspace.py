"""What the commands on a history share."""

from __future__ import annotations

import argparse
import sys

from tieout.cli.parser import Parser, share
from tieout.cli.streams import screen_of, write
from tieout.render import to_json


def parser_for(command: str, usage: str, description: str) -> Parser:
    parser = Parser(command, usage, description)
    share(parser, "--in", "--json")
    return parser


def answer(arguments: argparse.Namespace, data: object, *lines: str) -> None:
    screen = screen_of(sys.stdout)
    text = "".join(f"{screen.escape(line)}\n" for line in lines)
    write(sys.stdout, to_json(data, screen.encoding) if arguments.json else text)
