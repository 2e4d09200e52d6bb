"""Warn of members whose votes are not independent. Three copies of one model are one opinion."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from tieout.panel.results import LABELS, Ruling, Vote

# Names under which one maker's models go.
_MAKERS = {
    **dict.fromkeys(("gpt", "chatgpt", "o", "codex"), "openai"),
    **dict.fromkeys(("claude", "opus", "sonnet", "haiku"), "anthropic"),
    **dict.fromkeys(("gemini", "gemma"), "google"),
    **dict.fromkeys(("mistral", "mixtral", "ministral"), "mistral"),
}
_FEWEST_CONTESTED = 8  # claims; on fewer, two members could well agree by chance
_FEWEST_WORDED = 3
_ALIKE = 0.9


def by_name(names: Sequence[str]) -> Iterator[str]:
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(_family(name), []).append(name)
    for kin in (kin for kin in families.values() if len(kin) > 1):
        yield _warning(kin, "they seem to be one model, or models of one family")


def by_votes(rulings: Sequence[Ruling]) -> Iterator[str]:
    """Agreement on easy claims shows nothing, so only those that divided the panel count."""
    contested = [ruling for ruling in rulings if len({v.answer for v in ruling.votes if v.answer != "abstained"}) > 1]
    names = [vote.member for vote in rulings[0].votes] if rulings else []
    for (one, first), (other, second) in combinations(enumerate(names), 2):
        if _family(first) == _family(second):
            continue
        same = [a.answer == b.answer for a, b in _both_voted(contested, one, other)]
        worded = [a.reason == b.reason for a, b in _both_voted(rulings, one, other) if a.reason and b.reason]
        if len(worded) >= _FEWEST_WORDED and sum(worded) >= _ALIKE * len(worded):
            yield _warning([first, second], f"they gave the same reason, word for word, on {sum(worded)} claims")
        elif len(same) >= _FEWEST_CONTESTED and sum(same) >= _ALIKE * len(same):
            yield _warning([first, second], f"they agreed on {sum(same)} of {len(same)} claims that split the panel")


def _both_voted(rulings: Sequence[Ruling], one: int, other: int) -> list[tuple[Vote, Vote]]:
    pairs = [(ruling.votes[one], ruling.votes[other]) for ruling in rulings]
    answered = [pair for pair in pairs if all(vote.answer != "abstained" for vote in pair)]
    return [pair for pair in answered if any(vote.answer in LABELS for vote in pair)]


def _family(name: str) -> str:
    """The first word of a model's name, such as "llama" or "claude", whoever serves it."""
    name = re.sub(r" #\d+$", "", name.lower())
    provider, colon, model = name.partition(":")
    if not colon or provider == "entailment":
        return provider
    if provider == "cmd":  # a command may run anything, unless it names a model
        return next((_MAKERS[word] for word in re.findall("[a-z]{2,}", model) if word in _MAKERS), name)
    words = re.findall("[a-z]+", model.partition("@")[0].rpartition("/")[2])
    return _MAKERS.get(words[0], words[0]) if words else name


def _warning(names: Sequence[str], why: str) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]} are too alike to count as independent: {why}"
