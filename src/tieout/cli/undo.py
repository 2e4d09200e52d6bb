"""`tieout undo`."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.api.history import undo
from tieout.cli import workspace
from tieout.cli.streams import TIES_OUT
from tieout.render.timeline import names

_DESCRIPTION = """\
Take back one step, and keep everything that came after it. If a later
change conflicts with that, no file is touched.

With no STEP, it is the last that a model or tieout made, or failing that
the last of all. An undo is a step too, so it can be undone."""


def run(argv: Sequence[str]) -> int:
    parser = workspace.parser_for("undo", "%(prog)s [STEP] [options]", _DESCRIPTION)
    parser.add_argument("step", nargs="?", type=int, metavar="STEP", help="its number in `tieout log`")
    arguments = parser.parse_args(argv)
    done = undo(arguments.step, arguments.place or ".")
    lines = [f"Undid step {done.step.undoes}: {names(done.step.files)}."]
    if done.merged:
        lines.append(f"Later changes to {names(done.merged)} are kept.")
    workspace.answer(
        arguments, done.to_dict(), *lines, f"This is step {done.step.id}, and `tieout undo` takes it back."
    )
    return TIES_OUT
