"""The options that choose how a report is shown, and showing it."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tieout import __version__
from tieout.api.paths import require_writable
from tieout.cli.parser import share
from tieout.cli.streams import screen_of, write
from tieout.errors import TieoutError
from tieout.render import Origin, Screen, to_json, to_terminal
from tieout.render.wording import is_edit
from tieout.report import Report
from tieout.sources import Pair, Side

if TYPE_CHECKING:
    from tieout.timeline import Step

FORMATS = ("terminal", "json", "html", "markdown", "sarif")
_AUTHOR = "tieout"  # of the tracked changes in a redline


class _Format(argparse.Action):
    """`--json` and `--format json` are one choice, which a command may read from either name."""

    def __call__(
        self, parser: argparse.ArgumentParser, arguments: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        arguments.format = value or "json"
        arguments.json = arguments.format == "json"


class _Output(argparse.Action):
    """A path that cannot be written is refused before any model is paid, or any review begins."""

    def __call__(
        self, parser: argparse.ArgumentParser, arguments: argparse.Namespace, value: object, option: str | None = None
    ) -> None:
        require_writable(str(value))
        setattr(arguments, self.dest, value)


class _NoRedline(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **named: object) -> None:
        raise TieoutError(f"--redline needs two versions of a document, and `{parser.prog}` has one")


def add_options(parser: argparse.ArgumentParser) -> None:
    """For a report on two versions."""
    group = parser.add_argument_group("output")
    share(group, "--strict", action=argparse.BooleanOptionalAction)
    add_formats(group, FORMATS, "list every finding, and the changes behind each pattern")
    redline = "also write a pair of Word documents to FILE as tracked changes"
    group.add_argument("--redline", action=_Output, metavar="FILE", help=redline)


def add_guard_options(parser: argparse.ArgumentParser, listing: str, *, reads_settings: bool = False) -> None:
    """For a report on one text. `listing` is what --all lists."""
    group = parser.add_argument_group("output")
    if reads_settings:
        share(group, "--strict", action=argparse.BooleanOptionalAction)
    else:
        share(group, "--strict")
        group.add_argument("--no-strict", dest="strict", action="store_false", help=argparse.SUPPRESS)
    add_formats(group, FORMATS, f"list {listing}")
    group.add_argument("--redline", action=_NoRedline, help=argparse.SUPPRESS)


def add_formats(group: argparse._ArgumentGroup, formats: Sequence[str], everything: str) -> None:
    group.add_argument("--all", action="store_true", help=everything)
    one = group.add_mutually_exclusive_group()
    names = ", ".join(formats)
    one.add_argument("--format", action=_Format, choices=formats, default="terminal", metavar="NAME", help=names)
    share(one, "--json", action=_Format, nargs=0, default=False)
    share(group, "--output", action=_Output)


def wants_details(arguments: argparse.Namespace) -> bool:
    """Whether the chosen output lists the changes behind each pattern."""
    return bool(arguments.all or arguments.format == "html")


def show(report: Report, pair: Pair, arguments: argparse.Namespace, steps: tuple[Step, ...] = ()) -> None:
    """`steps` are those of the history that the report spans, if it spans any."""
    screen = screen_of(sys.stdout) if arguments.output is None else Screen()
    text = _rendered(report, pair, arguments, steps, screen)
    files = [] if arguments.output is None else [(arguments.output, text.encode())]
    if arguments.redline is not None:
        files.append((arguments.redline, _redline(pair)))
    if files:
        _save(files, pair, "compared" if is_edit(report) else "read")
    if arguments.output is None:
        # A page declares its own encoding, and Markdown has no other.
        if arguments.format in ("html", "markdown") and hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8")
        write(sys.stdout, text)


def _rendered(report: Report, pair: Pair, arguments: argparse.Namespace, steps: Sequence[Step], screen: Screen) -> str:
    """Each format is imported only when it is chosen, as `check` runs on every turn of an agent."""
    before, after = (Origin(side.label, side.prefix) for side in pair)
    if arguments.format == "json":
        return to_json(report.to_dict(), screen.encoding)
    if arguments.format == "html":
        from tieout.render.page import Version, to_html

        versions = Version(before, pair.before.files), Version(after, pair.after.files)
        asked = "\n".join(getattr(arguments, "asked", ()))
        return to_html(report, *versions, asked=asked, steps=steps, everything=arguments.all)
    if arguments.format == "markdown":
        from tieout.render.markdown import to_markdown

        return to_markdown(report, before, after, everything=arguments.all)
    if arguments.format == "sarif":
        from tieout.render.sarif import to_sarif

        return to_json(to_sarif(report, _as_paths(pair.before), _as_paths(pair.after), __version__), screen.encoding)
    return to_terminal(report, before, after, screen, everything=arguments.all, hint=not steps)


def _is_on_disk(side: Side) -> bool:
    """Whether the side is a path as typed, and not a state of a repository or a history."""
    return side.prefix is None or side.prefix == os.path.join(side.label, "")


def _as_paths(side: Side) -> Origin:
    """Names files as a code scanner does: from the current folder, or from the root of the repository."""
    if not _is_on_disk(side):
        return Origin(side.label, "")
    path = os.path.abspath(side.label)
    if path == os.getcwd() or path.startswith(os.path.join(os.getcwd(), "")):
        path = os.path.relpath(path)
    return Origin(path, None if side.prefix is None else os.path.join(path, ""))


def _redline(pair: Pair) -> bytes:
    from tieout.render.redline import is_word_file, redline

    olds, news = (
        [name for name, data in side.files.items() if is_word_file(name) and other.files.get(name) != data]
        or [name for name in side.files if is_word_file(name)]
        for side, other in (pair, pair[::-1])
    )
    if len(olds) != 1 or len(news) != 1:
        raise TieoutError(
            f"--redline takes one Word document on each side, but {pair.before.label} has {len(olds)} "
            f"and {pair.after.label} has {len(news)}"
        )
    try:
        return redline(pair.before.files[olds[0]], pair.after.files[news[0]], _AUTHOR)
    except TieoutError as error:
        raise TieoutError(f"cannot write a redline of {news[0]}: {error}") from error


def _save(files: Sequence[tuple[str, bytes]], pair: Pair, verb: str) -> None:
    from tieout.history import write_file

    if len({os.path.realpath(path) for path, _ in files}) < len(files):
        raise TieoutError("--output and --redline name the same file")
    for path, _ in files:
        if os.path.isfile(path) and any(_holds(side, path) for side in pair):
            raise TieoutError(f"will not write over {path}: it is one of the files being {verb}")
    for path, data in files:
        write_file(path, data)


def _holds(side: Side, path: str) -> bool:
    """Whether an existing file is part of this side, by whatever name or link it is reached."""
    if _is_on_disk(side):
        inputs = [side.label] if side.prefix is None else [side.prefix + name for name in side.files]
        return any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs)
    from tieout.history import FOLDER, root_above

    # Such a side names its files from a root, and may leave out those that did not change.
    real = os.path.realpath(path)
    roots = filter(None, (root_above(real, marker) for marker in (".git", FOLDER)))
    return any(os.path.relpath(real, root).replace(os.sep, "/") in side.files for root in roots) or _is_tracked(real)


def _is_tracked(path: str) -> bool:
    from tieout.sources.repository import Repository

    try:
        return Repository(os.path.dirname(path)).tracks(path)
    except TieoutError:  # it is in no repository
        return False
