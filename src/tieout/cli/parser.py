"""The layout of every command's help, and the options that mean the same wherever they stand."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from tieout.cli.streams import screen_of

HELP_WIDTH = 80

_SHARED: dict[str, dict[str, Any]] = {
    "--dry-run": {"action": "store_true", "help": "show what would be done, and write nothing"},
    "--in": {"dest": "place", "metavar": "FOLDER", "help": "work in that project, not in the one here"},
    "--json": {"action": "store_true", "help": "print the result as JSON"},
    "--no-browser": {"action": "store_true", "help": "only print the review's link"},
    "--output": {"metavar": "FILE", "help": "write the report to FILE"},
    "--panel": {
        "action": "extend",
        "nargs": "+",
        "metavar": "MODEL",
        "help": "who votes on claims: models, or 'entailment' for the local one",
    },
    "--pick": {"action": "append", "metavar": "ID", "help": "mend this finding, of any level, or `all`; repeatable"},
    "--port": {"type": int, "default": 0, "metavar": "N", "help": "serve the review on this port, not on any free one"},
    "--rounds": {"type": int, "metavar": "N", "help": "attempts at most (%(default)s)"},
    "--rules": {
        "action": "append",
        "default": [],
        "metavar": "BOOK",
        "help": "a rule book to keep to, or a folder of them; repeatable",
    },
    "--strict": {"action": "store_true", "help": "exit 1 if anything could not be verified"},
    "--yes": {"action": "store_true", "help": "go ahead without asking"},
}
_SHORT = {"--yes": ("-y",)}
_UNKNOWN = "unrecognized arguments: "


def share(group: argparse._ActionsContainer, *flags: str, **changes: Any) -> None:
    """Add options that several commands have."""
    for flag in flags:
        group.add_argument(flag, *_SHORT.get(flag, ()), **{**_SHARED[flag], **changes})


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, usage: str, description: str, epilog: str | None = None) -> None:
        # Left to find the width itself, argparse imports shutil, and with it every compression library.
        self.width = min(HELP_WIDTH, screen_of(sys.stdout).width)
        layout = partial(argparse.RawDescriptionHelpFormatter, width=self.width - 2)
        prog, usage = f"tieout {command}".strip(), f"%(prog)s {usage} [options]".replace("  ", " ")
        super().__init__(prog, usage, description, epilog, formatter_class=layout, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        if message.startswith(_UNKNOWN):
            flags = (flag for each in self._actions if each.help != argparse.SUPPRESS for flag in each.option_strings)
            message += _suggestion(message.removeprefix(_UNKNOWN).split(" ")[0].partition("=")[0], flags)
        super().error(message)


class Menu(Parser):
    """For a command whose first word chooses among others."""

    def __init__(self, command: str, description: str, choices: Mapping[str, str]) -> None:
        name, width = f"tieout {command}".strip(), max(map(len, choices))
        listed = "".join(f"  {choice:{width}}  {summary}\n" for choice, summary in choices.items())
        more = f"`{name} COMMAND --help` describes one."
        super().__init__(command, "COMMAND", f"{description}\n\ncommands:\n{listed}\n{more}")
        self._choices = choices

    def refuse(self, words: Sequence[str]) -> NoReturn:
        """Print the help, or what is wrong with `words`, which start with none of the choices, and exit."""
        self.parse_known_args(words)
        if not words:
            self.exit(2, self.format_help())
        self.error(f"'{words[0]}' is not a command{_suggestion(words[0], self._choices) or '; --help lists them'}")


def _suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f"; did you mean {match}?" for match in get_close_matches(word, list(known), 1, 0.75))
