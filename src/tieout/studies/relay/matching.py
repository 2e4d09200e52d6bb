"""Two scores that share no code with the guard, so that a fault which it cannot see still costs something."""

from __future__ import annotations

import re
from collections.abc import Mapping

from rapidfuzz.distance import LCSseq

_TOKEN = re.compile(r"[0-9]+|[^\W\d\u2e80-\u9fff]+|\S")  # Chinese and Japanese have no spaces: a token a character


def exact(original: Mapping[str, str], returned: Mapping[str, str]) -> bool:
    """Whether every character came back, but for white space at the ends of lines and files."""

    def trimmed(files: Mapping[str, str]) -> dict[str, list[str]]:
        return {name: [line.rstrip() for line in text.rstrip().split("\n")] for name, text in files.items()}

    return trimmed(original) == trimmed(returned)


def token_match(original: Mapping[str, str], returned: Mapping[str, str]) -> float:
    """The words, numbers and signs that both have in the same order, as a share of the longer one's."""
    shared = total = 0
    for name in {*original, *returned}:
        old, new = (_TOKEN.findall(files.get(name, "")) for files in (original, returned))
        shared += LCSseq.similarity(old, new)
        total += max(len(old), len(new))
    return shared / total if total else 1.0
