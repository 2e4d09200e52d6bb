"""`tieout undo`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tieout.api.history import undo
from tieout.cli import workspace
from tieout.cli.streams import TIES_OUT
from tieout.render.timeline import names
from tieout.timeline import Recorded

_DESCRIPTION = """\
Take back one step, and keep everything that came after it. If a later
change conflicts with that, no file is touched.

With no STEP, it is the last that a model or tieout made, or failing that
the last of all. An undo is a step too, so it can be undone."""


def run(argv: Sequence[str]) -> int:
    parser = workspace.parser_for("undo", "[STEP]", _DESCRIPTION)
    parser.add_argument("step", nargs="?", type=int, metavar="STEP", help="its number in `tieout log`")
    parser.add_argument("--out", metavar="FOLDER", help="only write its files, as they were before it, to FOLDER")
    arguments = parser.parse_args(argv)
    done = undo(arguments.step, arguments.place or ".", out=arguments.out)
    workspace.answer(arguments, done.to_dict(), *_lines(done, arguments.out))
    return TIES_OUT


def _lines(done: Recorded, out: str | None) -> Iterator[str]:
    step = done.step
    if out is not None:
        written = names(step.files) or "nothing, as its files were all new"
        yield f"Wrote to {out}, from before step {step.id}: {written}."
        return
    yield f"Undid step {step.undoes}: {names(step.files)}."
    if done.merged:
        yield f"Later changes to {names(done.merged)} are kept."
    yield f"This is step {step.id}, and `tieout undo` takes it back."
