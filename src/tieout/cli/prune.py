"""`tieout prune`."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.api.history import prune
from tieout.cli import workspace
from tieout.cli.streams import TIES_OUT
from tieout.nouns import counted

_DESCRIPTION = """\
Drop old steps for good, with the versions of files that only they held.
A step stays if either option keeps it. Your files are not touched."""


def run(argv: Sequence[str]) -> int:
    parser = workspace.parser_for("prune", "[--keep N] [--days N]", _DESCRIPTION)
    parser.add_argument("--keep", type=int, metavar="N", help="the last N steps can still be checked and undone")
    parser.add_argument("--days", type=int, metavar="N", help="so can those of the last N days")
    parser.add_argument("--force", action="store_true", help="drop a step even though its findings stand")
    arguments = parser.parse_args(argv)
    done = prune(arguments.place or ".", keep=arguments.keep, days=arguments.days, force=arguments.force)
    said = f"Dropped {counted(done.dropped, 'step')} and freed {done.freed // 1000:,} kB."
    starts = f"The history starts at step {done.first}."
    workspace.answer(arguments, done.to_dict(), f"{said if done.dropped else 'Nothing to drop.'} {starts}")
    return TIES_OUT
