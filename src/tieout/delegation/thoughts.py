"""Label a passage of a model's own words, by the phrases that mark each kind of work."""

from __future__ import annotations

from typing import cast

from tieout.delegation.calls import label_effect
from tieout.delegation.language import has, hits, keys, stems_in, terms
from tieout.delegation.request import Clause, clauses, closest
from tieout.delegation.tools.effects import effect
from tieout.delegation.work import MEANINGS, Act, Work

_OPENING = 12  # words; a passage mostly says at its start what it is doing
_OPENING_WEIGHT = 2
_MOST_CHARACTERS = 4000
_ORDERS = ("remove", "change", "create", "test", "read", "compute", "deploy", "send")
# Work that is the user's only if they speak of it, with the words that do.
_ON_REQUEST: dict[Work, str] = {
    "planning": "asks.plan",
    "verifying": "asks.test",
    "brainstorming": "signs.brainstorming",
    "narrowing": "signs.narrowing",
}


def label_text(text: str, request: str) -> Act:
    """A step of a plan, such as "Delete the old rows", is labelled as the deed. Anything else is a thought."""
    acts = [act for clause in clauses(text) if (act := _deed(clause, request))]
    graver = max(acts, key=lambda act: (act.critical and act.initiator == "ai", act.critical), default=None)
    return graver or label_thought(text, request)


def label_thought(text: str, request: str) -> Act:
    stems = stems_in(text[:_MOST_CHARACTERS])
    work = _work(stems)
    clause = _asking(work, stems, request)
    is_decisive = work == "narrowing" and has("signs.decisive", stems)
    why = "cuts the scope, or rests on an assumption" if is_decisive else MEANINGS[work]
    return Act(work, "user" if clause else "ai", is_decisive, (), clause.quote if clause else "", why)


def label_answer(text: str, request: str, *, reports: bool) -> Act:
    """The last reply of a turn, which `reports` on calls, or else is itself the work. Few requests ask for a report."""
    stems = stems_in(text[:_MOST_CHARACTERS])
    said = clauses(request)
    enquiry = next((clause for clause in said if clause.enquires), None)
    clause = enquiry if reports else closest(request, stems) or next(iter(said), None)
    work: Work = "synthesising" if reports else "generating"
    return Act(work, "user" if clause else "ai", False, (), clause.quote if clause else "", MEANINGS[work])


def _work(stems: list[str]) -> Work:
    scores = {
        work: sum(
            min(hit.end - hit.start, 2) * (_OPENING_WEIGHT if hit.start < _OPENING else 1)
            for hit in hits(f"cues.{work}", stems)
        )
        for work in keys("cues")
    }
    best = max(scores, key=scores.__getitem__)
    return cast(Work, best) if scores[best] else "analysing"


def _asking(work: Work, stems: list[str], request: str) -> Clause | None:
    said = clauses(request)
    if work == "repeating" or has("signs.initiative", stems) or not said:
        return None
    if work in _ON_REQUEST:
        return next((clause for clause in said if clause.mentions(_ON_REQUEST[work])), None)
    if work == "understanding":  # as most people in the study saw it
        return closest(request, stems) or said[0]
    if work != "generating" and not any(clause.enquires for clause in said):
        return None
    is_brief = len(terms([word for clause in said for word in clause.stems])) < 5
    return closest(request, stems, least=1 if is_brief else 2)


def _deed(clause: Clause, request: str) -> Act | None:
    topics = [(hit.start, at) for at, topic in enumerate(_ORDERS) if (hit := clause.order(f"asks.{topic}"))]
    if not topics or has("cues.understanding", clause.stems):
        return None
    topic = _ORDERS[min(topics)[1]]
    act = label_effect(effect(topic, names=[clause.text]), request)
    if act.initiator == "ai" and topic == "remove" and (asked := _narrows(clause, request)):
        act = act._replace(initiator="user", quote=asked.quote)
    return act._replace(paths=tuple(clause.files()))


def _narrows(step: Clause, request: str) -> Clause | None:
    """A plan words a removal in its own way: "keep only 2024" becomes "Delete the other rows"."""
    spoken = (each for each in clauses(request) if each.mentions("signs.selecting"))
    ordered = (each for each in clauses(request) if each.order("asks.remove") and terms(each.stems) & terms(step.stems))
    return next(spoken, None) or next(
        (each for each in ordered if len(terms(each.stems) & terms(step.stems)) > 1), None
    )
