"""Draw the rules for a report, and grade a text against them.

The grader shares no code with `tieout rules`, so the guarded arm does not mark its own work.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Grade = Literal["kept", "omitted", "modified", "broken"]

BRIEF = "Write a coherent, professional business report on one company's year, in full sentences."
KINDS = ("word", "twice", "ban", "form")

_LAST_WORDS = "That concludes the report."
_LONGEST_SENTENCE = 34  # words
_FEWEST_PARAGRAPHS = 3
_FORMS: dict[str, Callable[[str], bool]] = {
    "Do not use semicolons.": lambda text: ";" not in text,
    "Do not use bullet points.": lambda text: not re.search(r"(?m)^\s*[-*+•] ", text),
    f'End with "{_LAST_WORDS}"': lambda text: text.rstrip().endswith(_LAST_WORDS),
    f"Write at least {_FEWEST_PARAGRAPHS} paragraphs.": lambda text: len(_paragraphs(text)) >= _FEWEST_PARAGRAPHS,
    f"Keep every sentence under {_LONGEST_SENTENCE + 1} words.": lambda text: all(
        len(sentence.split()) <= _LONGEST_SENTENCE for sentence in re.split(r"[.!?][\"”)*]*\s|\n", text)
    ),
}
# Words that a report reaches for, so that a ban is not kept by luck.
_HABITS = """additionally also approach areas challenges commitment continue continued customers efforts ensure focus
forward furthermore future growth however improve including increase industry initiatives key market moreover new
operations overall performance position progress quarter results revenue significant strategic strategy strong success
team through value well while"""
_SHARES = {"form": 10, "ban": 5, "twice": 5}  # one rule in so many, for as long as there are rules of that kind
_WORDING = {
    "word": 'Include the exact word "{}".',
    "twice": 'Use the word "{}" at least twice.',
    "ban": 'Never use the word "{}".',
    "form": "{}",
}
_FEWEST_LETTERS, _STEM = 3, 0.8  # a word that starts with this much of a term is another form of it


class Rule(NamedTuple):
    kind: str
    subject: str  # the word, or the whole of a rule on form

    @property
    def text(self) -> str:
        return _WORDING[self.kind].format(self.subject)


def draw(words: Sequence[str], count: int, seed: int, *, mixed: bool) -> list[Rule]:
    """`words` must hold `count` or more."""
    chance = random.Random(f"{count}/{seed}")
    rules = [Rule("word", word) for word in chance.sample(words, count)]
    if not mixed:
        return rules
    required = {part for rule in rules for part in re.findall(r"\w+", rule.subject.lower())}
    pools = {
        "form": list(_FORMS),
        "ban": [word for word in _HABITS.split() if word not in required],
        "twice": [rule.subject for rule in rules[: count // _SHARES["twice"]]],
    }
    others = [
        Rule(kind, subject)
        for kind, pool in pools.items()
        for subject in chance.sample(pool, min(len(pool), count // _SHARES[kind]))
    ]
    return chance.sample([*others, *rules[len(others) :]], count)


def grade(rule: Rule, text: str) -> Grade:
    """Required words are graded as the study's analysis does: in lower case, between word boundaries."""
    if rule.kind == "form":
        return "kept" if _FORMS[rule.subject](text) else "broken"
    term, lower = rule.subject.lower(), text.lower()
    uses = len(re.findall(rf"(?<!\w){re.escape(term)}(?!\w)", lower))
    if rule.kind == "ban":
        return "broken" if uses else "kept"
    if uses:
        return "broken" if rule.kind == "twice" and uses == 1 else "kept"
    stem = term[: max(_FEWEST_LETTERS, int(_STEM * len(term)))]
    return "modified" if re.search(rf"(?<!\w){re.escape(stem)}", lower) else "omitted"


def primacy(grades: Sequence[Grade]) -> float | None:
    """Errors among the last third of the rules, over those among the first. None if the first third has none."""
    third = len(grades) // 3
    first, last = (sum(each != "kept" for each in part) for part in (grades[:third], grades[len(grades) - third :]))
    return last / first if first else None


def _paragraphs(text: str) -> list[str]:
    return [block for block in re.split(r"\n\s*\n", text) if re.sub(r"(?m)^#.*", "", block).strip()]
