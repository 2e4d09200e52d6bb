"""Tell a prompt that answers the agent from one that asks for something new. The words lie beside this file."""

from __future__ import annotations

import os
import re
import tomllib
from functools import cache
from typing import Literal

Answer = Literal[
    "go-ahead",  # and nothing else
    "yes",  # and more
    "no",  # or a yes with reservations
    "request",
]

_LONGEST_ANSWER = 400  # characters. A longer prompt stands by itself, however it opens
_MOST_POINTING = 8  # words


def classify(prompt: str) -> Answer:
    if len(prompt) > _LONGEST_ANSWER:
        return "request"
    labels = _labels(_words(prompt))
    agrees = any(label & {"yes", "go_on"} for label in labels)
    if agrees and all(label & {"yes", "go_on", "filler"} for label in labels) and not prompt.rstrip().endswith("?"):
        return "go-ahead"
    opening = next((label for label in labels if not label & {"go_on", "filler"}), set())
    if "yes" in opening:
        return "no" if any("reserve" in label for label in labels) else "yes"
    return "no" if "no" in opening else "request"


def is_assent(prompt: str) -> bool:
    """Whether it only says to go on, so that the request before it still holds."""
    return classify(prompt) == "go-ahead"


def points_back(prompt: str) -> bool:
    """Whether it takes its subject from the agent's last words, as "remove them" and "option 2" do."""
    words = _words(prompt[:_LONGEST_ANSWER])
    labels = _labels(words)
    if not labels or "no" in labels[0]:
        return False
    is_choice = len(words) <= 2 and words[-1].isdecimal()
    return is_choice or (len(labels) <= _MOST_POINTING and any("points" in label for label in labels))


def _words(text: str) -> tuple[str, ...]:
    """Outside the alphabets, each character counts as a word."""
    return tuple(re.findall(r"[0-9a-z\xdf-\u052f']+|\w|👍", text.casefold().replace("’", "'")))


def _labels(words: tuple[str, ...]) -> list[set[str]]:
    """For each phrase in turn, the lists that have it. The longest phrase wins."""
    phrases = _phrases()
    longest, labels, at = max(map(len, phrases)), [], 0
    while at < len(words):
        size = next((size for size in range(longest, 1, -1) if words[at : at + size] in phrases), 1)
        labels.append(phrases.get(words[at : at + size], set()))
        at += size
    return labels


@cache
def _phrases() -> dict[tuple[str, ...], set[str]]:
    folder = os.path.dirname(__file__)
    phrases: dict[tuple[str, ...], set[str]] = {}
    for name in (name for name in os.listdir(folder) if name.endswith(".toml")):
        with open(os.path.join(folder, name), "rb") as file:
            for label, listed in tomllib.load(file).items():
                for phrase in listed:
                    phrases.setdefault(_words(phrase), set()).add(label)
    return phrases
