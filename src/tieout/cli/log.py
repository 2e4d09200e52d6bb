"""`tieout log`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace

from tieout.api.history import log
from tieout.cli import workspace
from tieout.cli.streams import FINDINGS, TIES_OUT, screen_of, write
from tieout.render.timeline import log_to_terminal, search_to_terminal

_DESCRIPTION = """\
List each recorded step with its request, patterns and findings, and the
drift: the damage that stands, of all since the first snapshot.

Exit status: 0 no finding stands, 1 some do, 2 it could not run.
With --find: 0 the value is there, 1 it was lost or is in no version."""


def run(argv: Sequence[str]) -> int:
    parser = workspace.parser_for("log", "[--find VALUE]", _DESCRIPTION)
    parser.add_argument("--find", metavar="VALUE", help="list the steps in which VALUE came or went")
    parser.add_argument("--last", type=int, metavar="N", help="list only the last N steps")
    parser.add_argument("--all", action="store_true", help="list every file, pattern and finding of each step")
    arguments = parser.parse_args(argv)
    if arguments.last is not None and (arguments.last < 1 or arguments.find is not None):
        parser.error("--last takes a number from 1 up, and does not go with --find")
    found, screen = log(arguments.place or ".", find=arguments.find), screen_of(sys.stdout)
    if arguments.json:
        workspace.answer(arguments, replace(found, steps=found.steps[-(arguments.last or 0) :]).to_dict())
    elif arguments.find is None:
        write(sys.stdout, log_to_terminal(found, screen, last=arguments.last, everything=arguments.all))
    else:
        write(sys.stdout, search_to_terminal(found, screen))
    if arguments.find is not None:
        return FINDINGS if found.lost_in or not found.sightings else TIES_OUT
    passes = all(
        not step.standing and replace(step.report, findings=()).passes()
        for step in found.steps
        if step.report and not step.undone_by
    )
    return TIES_OUT if passes else FINDINGS
