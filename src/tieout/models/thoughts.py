"""The reasoning with which some models open a reply."""

import re

_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)


def without_thought(reply: str) -> str:
    """Only at the start: further on, the same tags may be part of a document."""
    return _THOUGHT.sub("", reply)
