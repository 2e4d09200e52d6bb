"""What the user has agreed to, though the request does not spell it out."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from tieout.delegation.language import has, stems_in, terms
from tieout.delegation.removals import asks_to_undo, singles_out
from tieout.history.past import Past
from tieout.integrations.ownership import covers
from tieout.integrations.sessions import Call
from tieout.report import Finding

_MOST_LINES = 2000
_SENTENCE_END = r"(?<=[^\W\d][.!?])\s+|(?<=[。！？])|\n+"


def agreed(findings: Sequence[Finding], past: Past, request: str, calls: Sequence[Call]) -> set[str]:
    """The ids of such findings. The turn is the last step of `past`."""

    def may_go(name: str) -> bool:
        return any(covers(call.removes, name) and (call.settled or singles_out(request, name)) for call in calls)

    def is_agreed(finding: Finding, name: str) -> bool:
        return (_is_deletion(finding, past) and may_go(name)) or (_is_back(past, name) and asks_to_undo(request, name))

    places = {each: {place.file for place in (each.before, each.after) if place} for each in findings}
    return {each.id for each, names in places.items() if names and all(is_agreed(each, name) for name in names)}


def taken_up(proposal: str, before: Mapping[str, bytes], after: Mapping[str, bytes]) -> str:
    """Less the sentences that speak of removing something that is still there, which would excuse any loss."""
    names = [name for name in before if before[name] != after.get(name)]
    if any(b"\0" in before[name] for name in names):
        return proposal
    lines = (line for name in names for line in set(before[name].splitlines()) - set(after.get(name, b"").splitlines()))
    gone = terms(stems_in(" ".join([*names, *(line.decode(errors="replace") for line in islice(lines, _MOST_LINES))])))
    sentences = ((sentence, stems_in(sentence)) for sentence in re.split(_SENTENCE_END, proposal))
    return "\n".join(each for each, stems in sentences if not has("asks.remove", stems) or terms(stems) & gone)


def _is_deletion(finding: Finding, past: Past) -> bool:
    place = finding.before
    return finding.kind == "lost" and place is not None and not place.line and not past.version(place.file, past.last)


def _is_back(past: Past, name: str) -> bool:
    """Whether the file is just as it was before an earlier turn changed it."""
    turns = (step for step, entry in past.entries.items() if entry.actor == "model" and step < past.last)
    present = past.version(name, past.last)
    return any(name in past.changed[step] and past.version(name, step - 1) == present for step in turns)
