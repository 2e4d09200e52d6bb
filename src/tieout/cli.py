"""The command line: arguments in, text and an exit status out."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from tieout import __version__, api, settings, sources
from tieout.errors import TieoutError
from tieout.render import Origin, Screen, to_json, to_terminal
from tieout.render.screen import BOLD, Cell

TIES_OUT, FINDINGS, COULD_NOT_RUN = 0, 1, 2
INTERRUPTED = 130  # what shells report for Ctrl-C

_CHECK_DESCRIPTION = """\
Account for every change from BEFORE to AFTER, each a file or a folder.

  tieout check books.ledger out/ --asked "Split by month"
  tieout check                git HEAD against the work tree
  tieout check PATH           the same, for one file or folder
  tieout check REV            a revision against the work tree
  tieout check REV1..REV2     one revision against another

Exit status: 0 it ties out, 1 findings, 2 it could not run."""


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        output, status = _check(arguments) if arguments.command == "check" else _formats(arguments)
        _write(sys.stdout, output)
    except TieoutError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        # Python's own status for a crash is 1, which a caller would take for findings.
        if os.environ.get("TIEOUT_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        return _fail(f"internal error: {type(error).__name__}: {error} (set TIEOUT_DEBUG=1 for a traceback)")
    return status


def _check(arguments: argparse.Namespace) -> tuple[str, int]:
    chosen = settings.load().under_flags(arguments.allow, arguments.keep, arguments.exact, arguments.strict)
    contract = api.contract_of("\n".join(arguments.asked), chosen.allow, chosen.keep, chosen.exact)
    pair = sources.load(arguments.before, arguments.after, staged=arguments.staged, revision=arguments.revision)
    # A check builds millions of linked objects and frees few, so collecting as it goes only costs time.
    gc.disable()
    try:
        report = api.check_pair(pair, contract, details=arguments.all)
    finally:
        gc.enable()

    screen = _screen(sys.stdout)
    if arguments.json:
        output = to_json(report.to_dict(), screen.encoding)
    else:
        before, after = (Origin(side.label, side.prefix) for side in pair)
        output = to_terminal(report, before, after, screen, everything=arguments.all)
    failed = report.verdict == "findings" or (chosen.strict and report.verdict == "partly-verified")
    return output, FINDINGS if failed else TIES_OUT


def _formats(arguments: argparse.Namespace) -> tuple[str, int]:
    from tieout.formats import known

    formats = sorted(known(), key=lambda entry: (entry.family, entry.name.lower()))
    screen = _screen(sys.stdout)
    if arguments.json:
        fields = ("name", "family", "record", "key", "suffixes", "filenames")
        listed = [{field: getattr(entry, field) for field in fields} for entry in formats]
        return to_json(listed, screen.encoding), TIES_OUT
    rows = [[Cell(title, BOLD) for title in ("format", "family", "record", "files")]]
    for entry in formats:
        files = " ".join((*entry.suffixes, *entry.filenames)) or "(known by content)"
        rows.append([Cell(text) for text in (entry.name, entry.family, entry.record, files)])
    lines = [line for row in screen.table(rows) for line in row]
    lines += ["", "Any other text is read generically. Any other binary is compared by hash.", ""]
    return "\n".join(lines), TIES_OUT


class _CheckParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        from tieout.checker import KINDS  # late: only the help needs the list

        rows = [(Cell(f"  {kind}"), Cell(meaning)) for kind, meaning in KINDS.items()]
        kinds = "\n".join(line for row in _screen(sys.stdout).table(rows) for line in row)
        return f"{super().format_help()}\nkinds of change:\n{kinds}\n"


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    if argv and argv[0] == "check":
        # Parsed apart, because argparse cannot take an option between two paths inside a subcommand.
        return _check_parser().parse_intermixed_args(argv[1:], argparse.Namespace(command="check"))
    parser = argparse.ArgumentParser(
        prog="tieout",
        description="Account for every record and value after a language model edits a document.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser("check", help="account for every change between two versions")
    formats = commands.add_parser("formats", help="list the formats that tieout reads")
    formats.add_argument("--json", action="store_true", help="print the list as JSON")
    return parser.parse_args(argv)


def _check_parser() -> argparse.ArgumentParser:
    parser = _CheckParser(
        prog="tieout check",
        usage="%(prog)s [BEFORE AFTER | PATH | REV | REV1..REV2] [options]",
        description=_CHECK_DESCRIPTION,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="the original")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="the edited version")
    switch = argparse.BooleanOptionalAction

    contract = parser.add_argument_group(
        "what may change", "ENTRY is a kind of change, a field, a file pattern, an address, or text\nin the document."
    )
    contract.add_argument("--asked", action="append", default=[], metavar="TEXT", help="the request, in your words")
    contract.add_argument("--allow", action="append", default=[], metavar="ENTRY", help="may change; repeatable")
    contract.add_argument("--keep", action="append", default=[], metavar="ENTRY", help="must not change; repeatable")
    contract.add_argument("--exact", action=switch, help="only what --allow names may change")

    git = parser.add_argument_group("git")
    git.add_argument("--staged", action="store_true", help="check the index in place of the work tree")
    git.add_argument("--revision", metavar="REV", help="start from REV in place of HEAD, or compare REV1..REV2")

    output = parser.add_argument_group("output")
    output.add_argument("--strict", action=switch, help="exit 1 if anything could not be verified")
    output.add_argument("--all", action="store_true", help="list every finding, and the changes behind each pattern")
    output.add_argument("--json", action="store_true", help="print the report as JSON")
    return parser


def _screen(stream: TextIO) -> Screen:
    terminal = stream.isatty()
    columns = os.environ.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else 0
    if terminal and not width:
        try:
            width = os.get_terminal_size(stream.fileno()).columns
        except OSError:
            width = 0
    colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(max(width, 40) if width else Screen().width, colour, stream.encoding or "utf-8")


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes again at exit, and a second failure there would replace the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader such as `head` may leave early. The verdict stands.
        if not isinstance(error, BrokenPipeError) and stream is not sys.stderr:
            raise TieoutError(f"cannot write the report: {error.strerror}") from error


def _fail(message: str) -> int:
    _write(sys.stderr, f"tieout: {_screen(sys.stderr).escape(message)}\n")
    return COULD_NOT_RUN
