"""What a commit was asked to do, as far as the hooks know. A pre-commit hook has no other way to tell."""

from __future__ import annotations

from pathlib import Path

from tieout.errors import TieoutError
from tieout.history import FOLDER, root_above, store
from tieout.integrations import sessions
from tieout.integrations.ownership import Hand
from tieout.sources.repository import Repository

_MOST_REQUESTS = 20


def requests_behind(folder: str) -> str:
    """Those of the turns under way, and of the delegated steps since the last commit."""
    if (root := root_above(folder)) is None:
        return ""
    asked = []
    try:
        since = Repository(folder).committed_at()
        with store.read_only(Path(root, FOLDER)) as history:
            steps = history.entries() if history else []
        asked += [step.contract.asked for step in steps if step.actor == "model" and step.time >= since]
        asked += [
            text for hand in map(Hand.of, sessions.at_work(root)) for text in (hand.request, hand.proposal) if text
        ]
    except (TieoutError, OSError):  # without them, the check can only say too much
        pass
    return "\n".join(dict.fromkeys(asked[-_MOST_REQUESTS:]))
