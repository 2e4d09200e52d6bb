"""`tieout install`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from tieout.cli import workspace
from tieout.cli.parser import Parser, share
from tieout.cli.streams import TIES_OUT
from tieout.integrations.installing import TARGETS, Installation, install

_DESCRIPTION = """\
Plug tieout into a coding agent or git, for this project alone.

  tieout install claude-code      or codex, gemini, cursor
  tieout install git              a pre-commit hook, and a difftool
  tieout install cursor --uninstall

Your other settings and hooks are kept, and a second run changes nothing."""

_NEXT = {
    "claude-code": "It takes effect in the next session of Claude Code.",
    "codex": "Codex skips new hooks until you trust them: type /hooks there.",
    "gemini": "It takes effect in the next session of Gemini CLI, if that trusts this folder.",
    "cursor": "Cursor runs them in a trusted workspace. What tieout says to you is in its Hooks output channel.",
    "git": "Damage now stops a commit. To account for a change: git difftool -t tieout -d --no-symlinks",
}


def run(argv: Sequence[str]) -> int:
    parser = Parser("install", "TARGET", _DESCRIPTION)
    parser.add_argument("target", choices=TARGETS, metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--uninstall", action="store_true", help="take tieout out again")
    share(parser, "--in", default=".")
    share(parser, "--dry-run", "--json")
    arguments = parser.parse_args(argv)
    done = install(arguments.target, arguments.place, uninstall=arguments.uninstall, dry_run=arguments.dry_run)
    workspace.answer(arguments, done.to_dict(), *_lines(done, arguments.uninstall, arguments.dry_run))
    return TIES_OUT


def _lines(done: Installation, uninstall: bool, dry_run: bool) -> Iterator[str]:
    if not done.changed:
        yield f"Nothing to do: tieout is {'not' if uninstall else 'already'} installed for {done.target}."
        return
    wrote, deleted = ("Would write", "Would delete") if dry_run else ("Wrote", "Deleted")
    for path, text in done.files.items():
        yield f"{deleted if text is None else wrote} {os.path.relpath(path)}"
        if dry_run and text:
            yield from (f"  {line}".expandtabs(4) for line in text.splitlines())
    for name, value in done.config.items():
        yield f"{deleted} git's setting {name}" if value is None else f"{wrote} git's setting {name} = {value}"
    if not (dry_run or uninstall):
        yield _NEXT[done.target]
