"""A user's request, cut into clauses that ask, forbid or only wonder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.delegation.language import Hit, covered, has, hits, is_han, keys, terms, words_in

_SENTENCE_END = r"[.!?;](?=\s|$)|[。！？；\n]"
_PAUSE = r"[,:]\s|[，：—(（]|\s-\s|[&+→]"
_FILE = r"[\w*~.-]*(?:/[\w*.-]*)+|[\w*-]*(?:\.[\w*-]+){0,3}\.[A-Za-z]\w{0,7}\b"
_MOST_CHARACTERS = 4000  # from each end: what lies between is pasted material
_LONGEST_QUOTE = 160
_LIGHT_REACH = 4  # words between "cut" and "release"


class Clause(NamedTuple):
    text: str
    stems: list[str]
    forbids_from: int  # the place of its first negation, or its length
    is_question: bool

    @property
    def quote(self) -> str:
        joiner = next((hit.end for hit in hits("joiners", self.stems[:2]) if not hit.start), 0)
        is_bare = joiner and joiner < self.forbids_from and has("leads", self.stems[:joiner])  # "and", but not "if"
        return self.text[words_in(self.text)[joiner].start if is_bare else 0 :][:_LONGEST_QUOTE]

    @property
    def enquires(self) -> bool:
        """Whether it wants to be told something."""
        return self.is_question or self.mentions("asks.read") or self.mentions("asks.compute")

    def mentions(self, name: str) -> bool:
        return any(hit.start < self.forbids_from for hit in hits(name, self.stems))

    def forbids(self, name: str) -> bool:
        return any(hit.start >= self.forbids_from for hit in hits(name, self.stems))

    def order(self, name: str) -> Hit | None:
        """Where it tells the agent to do this. "Fix the deploy script" and "why did you push?" do not."""
        found = (hit for hit in hits(name, self.stems) if hit.start < self.forbids_from and _is_verb(self.stems, hit))
        return None if self.is_question else next(found, None)

    def after(self, name: str) -> str:
        """Its text, less an opening such as "shall I"."""
        words = words_in(self.text)
        end = max((hit.end for hit in hits(name, [word.stem for word in words])), default=0)
        return self.text[words[end - 1].end :] if end else self.text

    def files(self) -> list[str]:
        return [name for name in re.findall(_FILE, self.text, re.ASCII) if len(name) > 3]

    def spared(self) -> list[str]:
        """Its words after "don't" or "keep"."""
        return self.stems[min([self.forbids_from, *(hit.start for hit in hits("keeps", self.stems))]) :]


@lru_cache(maxsize=8)
def clauses(request: str) -> list[Clause]:
    if len(request) > 2 * _MOST_CHARACTERS:
        request = f"{request[:_MOST_CHARACTERS]}\n{request[-_MOST_CHARACTERS:]}"
    return [clause for sentence in re.split(_SENTENCE_END, request) for clause in _clauses(sentence)]


def closest(request: str, stems: list[str], least: int = 1) -> Clause | None:
    """The clause that shares the most words with these, if any shares enough."""
    wanted = terms(stems)
    shared = [(len(wanted & terms(each.stems[: each.forbids_from])), each) for each in clauses(request)]
    count, clause = max(shared, key=lambda pair: pair[0], default=(0, None))
    return clause if count >= least else None


def _clauses(sentence: str) -> Iterator[Clause]:
    """A stretch with no verb of its own stays with the one before it: "delete a.txt, b.txt and c.txt"."""
    words = words_in(sentence)
    stems = [word.stem for word in words]
    pauses = {at for at in range(1, len(words)) if re.search(_PAUSE, sentence[words[at - 1].end : words[at].start])}
    cuts = sorted({0, len(words), *pauses, *(hit.start for hit in hits("joiners", stems))})
    starts = [start for start, end in pairwise(cuts) if not start or _stands_alone(stems[start:end])]
    is_forbidding = False
    for start, end in pairwise([*starts, len(words)]):
        own = stems[start:end]
        # In "don't commit, push or deploy", the negation runs on.
        runs_on = is_forbidding and start in pauses and has("alternatives", stems[start:])
        negation = 0 if runs_on else _negation(own)
        is_forbidding = negation < len(own)
        left = words[start].start if start else 0
        right = words[end].start if end < len(words) else len(sentence)
        yield Clause(sentence[left:right].strip(" \t\r,，:：(（—"), own, negation, _is_question(own))


def _stands_alone(stems: list[str]) -> bool:
    names = ("negations", "keeps", "questions", "asks.unwanted")
    return any(has(name, stems) for name in names) or any(
        _is_verb(stems, hit) for topic in keys("asks") for hit in hits(f"asks.{topic}", stems)
    )


def _negation(stems: list[str]) -> int:
    seeming = covered(stems, "affirmations")
    return next((hit.start for hit in hits("negations", stems) if hit.start not in seeming), len(stems))


def _is_question(stems: list[str]) -> bool:
    opening = covered(stems, "joiners", "leads")
    return any(is_han(stems[hit.start]) or opening >= set(range(hit.start)) for hit in hits("questions", stems))


def _is_verb(stems: list[str], hit: Hit) -> bool:
    if any(thing.start == 0 for thing in hits("things", stems[hit.end : hit.end + 2])):
        return any(light.start == 0 for light in hits("light", stems))  # "run the deploy script"
    before = stems[max(hit.start - _LIGHT_REACH, 0) : hit.start]
    if not before or is_han(stems[hit.start]) or is_han(before[-1]) or before[-1].isdecimal():
        return True
    # "After you fix it push the branch" has no comma to show where the order starts.
    if has("conditions", stems[:1]) and has("objects", stems[hit.end : hit.end + 1]):
        return not has("subjects", before[-1:])
    return any(lead.end == len(before) for lead in hits("leads", before)) or any(
        len(terms(before[light.end :])) < 2 for light in hits("light", before)
    )
