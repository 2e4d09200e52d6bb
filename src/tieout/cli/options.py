"""The options that state a contract, which several commands share."""

from __future__ import annotations

import argparse

from tieout import settings
from tieout.api.checking import contract_of
from tieout.cli.parser import Parser
from tieout.contract import DATE_ORDERS, DECIMAL_MARKS, Contract
from tieout.render.screen import Cell, Screen


class ContractParser(Parser):
    """A command's parser with --asked, --allow, --keep and --exact, and the flags for ambiguous values."""

    def __init__(self, command: str, usage: str, description: str) -> None:
        super().__init__(command, usage, description)
        entry = "ENTRY is a kind of change, a field, a file pattern, an address, or text\nin the document."
        add = self.add_argument_group("what may change", entry).add_argument
        add("--asked", action="append", default=[], metavar="TEXT", help="the request, in your words")
        add("--allow", action="append", default=[], metavar="ENTRY", help="may change; repeatable")
        add("--keep", action="append", default=[], metavar="ENTRY", help="must not change; repeatable")
        add("--exact", action=argparse.BooleanOptionalAction, help="only what --allow names may change")
        add = self.add_argument_group("how to read values, where the files do not show it").add_argument
        add("--dates", choices=DATE_ORDERS, help="the order in a date such as 03/04/2025")
        add("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, for a number such as 1,234")

    def format_help(self) -> str:
        from tieout.checker import KINDS  # late: only the help needs the list

        rows = [(Cell(f"  {kind}"), Cell(meaning)) for kind, meaning in KINDS.items()]
        kinds = "\n".join(line for row in Screen(self.width).table(rows) for line in row)
        return f"{super().format_help()}\nkinds of change:\n{kinds}\n"


def contract_from(arguments: argparse.Namespace) -> tuple[Contract, bool]:
    """The contract that flags and settings give, and whether anything unverified fails the run."""
    strict = getattr(arguments, "strict", None)
    chosen = settings.load().under_flags(arguments.allow, arguments.keep, arguments.exact, strict)
    dates, decimal = arguments.dates or chosen.dates, arguments.decimal or chosen.decimal
    return contract_of(
        "\n".join(arguments.asked), chosen.allow, chosen.keep, chosen.exact, dates, decimal
    ), chosen.strict
