"""The findings that the user has already agreed to, though the request does not spell them out."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.delegation.removals import asks_to_undo, only_removes
from tieout.history.past import Past
from tieout.integrations.ownership import covers
from tieout.integrations.sessions import Call
from tieout.report import Finding


def agreed(findings: Sequence[Finding], past: Past, request: str, calls: Sequence[Call]) -> set[str]:
    """Their ids. The turn is the last step of `past`."""
    allowed = [path for call in calls if call.consulted for path in call.removes]
    # "Merge them and delete the originals" is no leave to lose one.
    asked = [path for call in calls for path in call.removes] if only_removes(request) else []
    ids = set()
    for finding in findings:
        names = {place.file for place in (finding.before, finding.after) if place}
        paths = allowed + asked * (finding.level == "damage" or "*" in asked)
        if names and all(
            (_is_deletion(finding, past) and covers(paths, name))
            or (_is_back(past, name) and asks_to_undo(request, name))
            for name in names
        ):
            ids.add(finding.id)
    return ids


def _is_deletion(finding: Finding, past: Past) -> bool:
    place = finding.before
    return finding.kind == "lost" and place is not None and not place.line and not past.version(place.file, past.last)


def _is_back(past: Past, name: str) -> bool:
    """Whether the file is just as it was before an earlier turn changed it."""
    turns = (step for step, entry in past.entries.items() if entry.actor == "model" and step < past.last)
    present = past.version(name, past.last)
    return any(name in past.changed[step] and past.version(name, step - 1) == present for step in turns)
