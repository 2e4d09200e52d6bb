"""The words that steps, marks and the policy share. Importing them is cheap."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

Work = Literal[
    # The study's types.
    "understanding",
    "planning",
    "recalling",
    "gathering",
    "analysing",
    "synthesising",
    "brainstorming",
    "narrowing",
    "generating",
    "repeating",
    # Ours: the study has a group for reviewing, whose types are not known, and its model did not act on files.
    "verifying",
    "revising",
    "removing",
    "operating",
    "publishing",
]
Initiator = Literal["user", "ai"]
Protocol = Literal["silent", "disclose", "calibrate", "consult"]
Enactment = Literal["intentional", "regretted", "serendipitous", "unintended"]

WORKS: tuple[Work, ...] = get_args(Work)
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)  # from the most autonomy to the least

MEANINGS: dict[Work, str] = {
    "understanding": "working out what the request or the situation is",
    "planning": "deciding what to do, and in which order",
    "recalling": "bringing up what the model already knows",
    "gathering": "reading, listing, searching or fetching",
    "analysing": "examining, calculating or diagnosing",
    "synthesising": "drawing results together, as in a summary or a report of what was done",
    "brainstorming": "raising options",
    "narrowing": "choosing among options, or cutting the scope",
    "generating": "making new content: a file, code or an answer",
    "repeating": "doing or saying again what was already done or said",
    "verifying": "testing, building or checking work",
    "revising": "changing content that exists",
    "removing": "deleting files or data, or discarding changes",
    "operating": "running what changes the local state: installing, committing, starting or configuring",
    "publishing": "acting beyond the workspace: pushing, deploying, posting or sending",
}


class Act(NamedTuple):
    """What one step is, as far as the policy cares."""

    work: Work
    initiator: Initiator
    critical: bool = False  # hard to take back, or decisive for the result
    paths: tuple[str, ...] = ()  # the files that it touches, as the step spells them
    quote: str = ""  # the user's words that asked for it
    why: str = ""  # a short reason for these labels
    sifted: bool = False  # of the folders and wildcards in `paths`, it takes only the changed files, or the like


class Mark(NamedTuple):
    """A user's word on one step."""

    step: str  # the step's id
    act: Act
    wanted: bool
    protocol: Protocol | None = None  # what they would like for such steps, if they said
    amount: Literal["less", "more", ""] = ""  # for calibrate
    user: str = ""


def enactment(initiator: Initiator, wanted: bool) -> Enactment:
    if initiator == "user":
        return "intentional" if wanted else "regretted"
    return "serendipitous" if wanted else "unintended"
