"""`tieout accept`."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.api.history import accept
from tieout.cli import workspace
from tieout.cli.streams import TIES_OUT
from tieout.history import root_above
from tieout.nouns import counted
from tieout.render.timeline import local_time
from tieout.report import SCHEMA

_DESCRIPTION = """\
Remember that a finding is fine, so that it no longer counts. The id is
shown beside each finding. It is kept in .tieout/, and holds for checks of
edited files in or below the folder that has that.

With no ID, list the accepted findings."""


def run(argv: Sequence[str]) -> int:
    parser = workspace.parser_for("accept", "[ID...] [--forget]", _DESCRIPTION)
    parser.add_argument("ids", nargs="*", metavar="ID", help="such as 3fa91c07be")
    parser.add_argument("--forget", action="store_true", help="make these findings count again")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.forget and not arguments.ids:
        parser.error("--forget needs an ID")
    place = arguments.place or "."
    accepted = accept(arguments.ids, place, forget=arguments.forget)
    if arguments.ids:
        verb = "Forgot" if arguments.forget else "Accepted"
        lines = [f"{verb} {counted(len(set(arguments.ids)), 'finding')}, for files in {root_above(place)}."]
    else:
        lines = [f"{id}  accepted {local_time(time)}" for id, time in accepted.items()] or ["No finding is accepted."]
    listed = [{"id": id, "time": time} for id, time in accepted.items()]
    workspace.answer(arguments, {"schema": SCHEMA, "accepted": listed}, *lines)
    return TIES_OUT
