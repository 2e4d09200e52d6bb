"""Pick the claims out of a document, and set aside what no evidence could settle."""

from __future__ import annotations

import asyncio
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from tieout.checker import lexicon
from tieout.checker.prose.invariants import facts_in, keys_in
from tieout.checker.tokens import clip, has_cjk, simplified
from tieout.models.base import Message, ModelError
from tieout.models.client import Client
from tieout.models.replies import Shape
from tieout.panel import prompts
from tieout.panel.evidence import Evidence
from tieout.panel.results import Claim, SetAside
from tieout.panel.statements import Statement, terms_of

_CONTEXT = 300  # characters
_FEWEST_WORDS = 3  # in a piece of text with no full stop and no figure; fewer are a label
_ADDRESSED = 0.7  # the share of a prediction's words that one statement of the evidence must have
_BATCH = 12  # sentences in one call
_YEAR_OR_NUMBERING = re.compile(r"\b(?:19|20)\d\d\b|^(?:\w+ )?[\d.]+[.:]? (?=[A-Z])|\b\d\b\W*$")

Extracted = Claim | SetAside


class Candidate(NamedTuple):
    statement: Statement
    context: str


class _Sorted(Shape):
    number: int
    kind: Literal["claim", "opinion", "prediction", "other"]
    claims: list[str]


class _Sentences(Shape):
    sentences: list[_Sorted]


def candidates(statements: Sequence[Statement]) -> Iterator[Candidate]:
    """What might state something: not code, data, labels, or headings without a figure."""
    for at, statement in enumerate(statements):
        if _may_state(statement):
            before = statements[at - 1]
            follows = at and before.file == statement.file and before.kind == statement.kind == "sentence"
            context = (clip(statement.heading, _CONTEXT), before.text[-_CONTEXT:] if follows else "")
            yield Candidate(statement, ": ".join(filter(None, context)))


def _may_state(statement: Statement) -> bool:
    text = statement.text
    if statement.kind == "record":
        # A table in a report asserts its rows. A file of data or settings is for `check`.
        document = statement.item.part.document
        return statement.item.kind == "row" and (document.family == "prose" or document.format in ("docx", "pptx"))
    if statement.kind != "sentence":
        stated = statement.kind == "heading" and _has_figure(_YEAR_OR_NUMBERING.sub("", text))
        return stated and len(statement.terms) >= _FEWEST_WORDS
    words = len(text) // 2 if has_cjk(text) else len(text.split())
    if text.endswith((":", "：")):
        return _has_figure(text)
    return words >= _FEWEST_WORDS or (words > 1 and (_has_figure(text) or text.endswith((".", "。"))))


def by_rules(candidate: Candidate, evidence: Evidence) -> Extracted:
    statement = candidate.statement
    kind = kind_of(statement.text) if statement.kind != "record" else "claim"
    return _as(kind, candidate, evidence)


def kind_of(sentence: str) -> str:
    if sentence.rstrip(")").endswith(("?", "？")):
        return "question"
    text = simplified(sentence)
    if _marker("factual").search(text):
        return "claim"
    if _marker("prediction").search(text):
        return "prediction"
    # "I think it opened in 1912" is right or wrong all the same.
    return "opinion" if _marker("opinion").search(text) and not _has_figure(sentence) else "claim"


def _as(kind: str, candidate: Candidate, evidence: Evidence) -> Extracted:
    statement, context = candidate
    # "The fair will open on 5 May" and "staff should sign in" can be held to a source that speaks of the same thing.
    if kind == "claim" or (kind in ("prediction", "opinion") and _is_addressed(statement, evidence)):
        return Claim(statement.text, statement.where, context)
    return SetAside(statement.text, kind, statement.where)


def _is_addressed(statement: Statement, evidence: Evidence) -> bool:
    words = {term for term in statement.terms if not term[0].isdigit()}
    closest = evidence.closest(statement.text)
    return len(words) > 1 and any(len(words & other.terms) >= _ADDRESSED * len(words) for other in closest)


async def by_model(
    client: Client, found: Sequence[Candidate], evidence: Evidence, warnings: set[str]
) -> list[Extracted]:
    """Where the model fails, skips a sentence or alters a figure, the rules take over."""

    async def extract(batch: Sequence[Candidate]) -> list[Extracted]:
        numbered = "\n".join(f"{number}. {each.statement.text}" for number, each in enumerate(batch, 1))
        task = f"The text before: {batch[0].context or 'none'}\n\nSentences:\n{numbered}"
        try:
            reply = await client.ask_json([Message("system", prompts.EXTRACT), Message("user", task)], _Sentences)
        except ModelError as error:
            warnings.add(f"some sentences were taken whole, as claims could not be extracted: {error}")
            reply = _Sentences(sentences=[])
        answers = {entry.number: entry for entry in reply.sentences}
        return [claim for at, each in enumerate(batch, 1) for claim in _from_answer(each, answers.get(at), evidence)]

    batches = await asyncio.gather(*(extract(found[at : at + _BATCH]) for at in range(0, len(found), _BATCH)))
    return [claim for batch in batches for claim in batch]


def _from_answer(candidate: Candidate, answer: _Sorted | None, evidence: Evidence) -> list[Extracted]:
    statement, context = candidate
    if answer is None or (answer.kind != "claim" and _has_figure(statement.text)):
        return [by_rules(candidate, evidence)]
    claims = [" ".join(claim.split()) for claim in answer.claims if claim.strip()]
    if answer.kind != "claim" or not _is_faithful(" ".join(claims), candidate):
        return [_as(answer.kind, candidate, evidence)]
    return [Claim(claim, statement.where, context) for claim in dict.fromkeys(claims)]


def _is_faithful(claims: str, candidate: Candidate) -> bool:
    """Whether the claims keep the sentence's figures, names and negations, and bring no figure of their own."""
    text, context = candidate.statement.text, candidate.context
    kept = {fact.key for fact in facts_in(text) if fact.kind in ("figure", "name")} <= keys_in(claims)
    grounded = {fact.key for fact in facts_in(claims) if fact.kind == "figure"} <= keys_in(f"{context} {text}")
    negation = lexicon.phrases("meaning", "negation")
    same_sign = bool(negation.find(text)) == bool(negation.find(claims))
    return kept and grounded and same_sign and 2 * len(terms_of(claims) & terms_of(text)) > len(terms_of(text))


def _has_figure(text: str) -> bool:
    return any(fact.kind == "figure" for fact in facts_in(text))


@cache
def _marker(kind: str) -> re.Pattern[str]:
    languages = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8")).values()
    return re.compile("|".join(f"(?:{pattern})" for words in languages for pattern in words[kind]), re.IGNORECASE)
