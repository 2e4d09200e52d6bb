"""Draft a text to a brief and a book. A model is never given more rules at once than it can keep.

Required terms are dealt out over sections, the most important first. Each passage is verified as it comes, and what it
missed is asked for again. Code takes out what is stuffed or repeated, but every word that stays is the model's.
"""

from __future__ import annotations

import asyncio
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tieout import progress
from tieout.errors import TieoutError
from tieout.formats.writing import Splice, applied
from tieout.models.base import Message, OverBudget, Query, Unusable
from tieout.models.client import Client
from tieout.models.replies import Shape
from tieout.models.thoughts import without_thought
from tieout.models.usage import Usage
from tieout.report import Finding
from tieout.rulebook import fixing, units
from tieout.rulebook.checking import RuleReport
from tieout.rulebook.checks import SOME, Ban, Count, Language, Rule, Term, Use, is_local
from tieout.rulebook.grammar import BRIEF
from tieout.rulebook.stuffing import Stuffing
from tieout.rulebook.text import Text
from tieout.rulebook.verify import Verifier, Violation, applies

TERMS_AT_ONCE = 10
_OTHER_RULES = 12  # in one prompt; the rest are held to afterwards
_MOST_SECTIONS = 10
_WORDS_PER_TERM = 12
_FEWEST_WORDS = 25
_PASSAGE_TOKENS = 600


class _Outline(Shape):
    headings: list[str]


@dataclass(frozen=True, slots=True)
class Draft:
    """What was written, and how it stands against the rules."""

    text: str
    report: RuleReport
    usage: Usage

    def to_dict(self) -> dict[str, Any]:
        return {**self.report.to_dict(), "text": self.text, "usage": asdict(self.usage)}


@dataclass(slots=True)
class _Section:
    heading: str
    terms: list[Use]
    passages: list[str] = field(default_factory=list)


async def write(brief: str, rules: Sequence[Rule], client: Client, name: str, rounds: int) -> Draft:
    """`name` is that of the file to be, for the rules that hold only for some files."""
    if rounds < 1:
        raise TieoutError("rounds must be 1 or more")
    ranked = [replace(rule, files=()) for rule in sorted(rules, key=lambda rule: -rule.priority) if applies(rule, name)]
    writer = _Writer(brief, ranked, client, rounds)
    with progress.stage("waiting for the model to write"):
        text = await (writer.in_sections() if len(writer.terms) > TERMS_AT_ONCE else writer.in_one())
    if not text.strip():
        raise Unusable(f"{client.name} wrote nothing but lists of terms")
    files = {name: text.encode(errors="replace")}
    fixed = await fixing.fix(files, rules, client, _is_in_a_passage)
    return Draft({**files, **fixed.files}[name].decode(), fixed.report, client.meter.usage)


def _is_in_a_passage(finding: Finding) -> bool:
    """Required terms, and what is wrong with the text as a whole, have had their rounds."""
    return finding.kind != "altered" and bool(finding.after and finding.after.line)


class _Writer:
    def __init__(self, brief: str, rules: Sequence[Rule], client: Client, rounds: int) -> None:
        self._brief, self._rules, self._client, self._rounds = brief, rules, client, rounds
        uses = (check for rule in rules for check in rule.checks if isinstance(check, Use) and check.bounds.least)
        self.terms = list(dict.fromkeys(uses))
        self._local = [rule for rule in rules if all(is_local(c) or isinstance(c, Language) for c in rule.checks)]
        self._verifier = Verifier(rules)
        self._stuffing = Stuffing(term for use in self.terms for term in use.terms)
        self._sections: list[_Section] = []
        self._counts: Counter[Term] = Counter()  # in the passages so far

    async def in_one(self) -> str:
        """The whole text in one reply, and again with its faults named, keeping the best."""
        task = f"{self._brief}{self._listed(self._rules)}{_use_each(self.terms)}\n\nReply with only the text."
        return await self._revised(await self._ask(task), task)

    async def _revised(self, text: str, task: str) -> str:
        best, faults = text, self._faults(text)
        with suppress(Unusable, OverBudget):
            for attempt in range(2, self._rounds + 1):
                if not faults or len(best) > fixing.LONGEST_PASSAGE:
                    break
                listed = "".join(f"\n- {fault}" for fault in faults[:_OTHER_RULES])
                again = f"\n\nThis is attempt {attempt}. The best so far was:\n\n{best}\n\nIts faults:{listed}"
                text = await self._ask(f"{task}{again}\n\nWrite it again without those faults.")
                if len(found := self._faults(text)) < len(faults):
                    best, faults = text, found
        return _without(best, self._stuffing.in_text(best)).strip() + "\n"

    def _faults(self, markdown: str) -> list[str]:
        """A term counts only where it is not stuffed in."""
        stuffed = self._stuffing.in_text(markdown)
        violations = self._violations(_without(markdown, stuffed))
        lists = (f"this only lists terms: {markdown[start:end]}" for start, end in stuffed)
        return [*(violation.message for violation in violations if not violation.rule.advice), *lists]

    def _violations(self, markdown: str) -> list[Violation]:
        return self._verifier.violations(Text.of(markdown))

    async def in_sections(self) -> str:
        headings = await self._outline(min(_MOST_SECTIONS, math.ceil(len(self.terms) / TERMS_AT_ONCE)))
        share = math.ceil(len(self.terms) / len(headings))
        dealt = (self.terms[start : start + share] for start in range(0, len(self.terms), share))
        self._sections = [_Section(heading, terms) for heading, terms in zip(headings, dealt, strict=False)]
        # With the budget spent, what is written stands, and the report lists what it lacks.
        for done in range(self._rounds):
            size = max(1, TERMS_AT_ONCE >> done)  # what was dropped from a long list gets a shorter one
            results = await asyncio.gather(*(self._extend(each, size, done) for each in self._sections))
            if not all(results):
                break
        whole = [rule for rule in self._rules if not all(isinstance(check, Use | Ban) for check in rule.checks)]
        if any(fault.rule in whole for fault in self._violations(self._joined())):
            return await self._revised(self._joined(), f"{self._brief}{self._listed(whole)}")
        return self._joined()

    async def _outline(self, count: int) -> list[str]:
        task = f'{self._brief}\n\nFirst plan it. Give {count} short section headings, in JSON: {{"headings": ["..."]}}'
        outline = await self._client.ask_json([Message("user", task)], _Outline, _PASSAGE_TOKENS)
        headings = (" ".join(heading.strip("#* ").split()) for heading in outline.headings)
        return list(dict.fromkeys(filter(None, headings)))[:count] or [""]

    async def _extend(self, section: _Section, size: int, done: int) -> bool:
        """Write passages for the section's terms that are not yet anywhere. False if the budget ran out."""
        waiting = section.terms
        while waiting := self._lacking(waiting):
            terms, waiting = waiting[:size], waiting[size:]
            try:
                if size == 1 and terms[0].bounds.least == 1:
                    await self._add_sentence(section, terms[0], done)
                else:
                    self._keep(
                        section, terms, await self._ask(self._passage_task(section, terms, done), _PASSAGE_TOKENS)
                    )
            except Unusable:
                continue
            except OverBudget:
                return False
        return True

    def _keep(self, section: _Section, terms: Sequence[Use], reply: str) -> bool:
        """Add a reply to its section, if it brings one of the terms."""
        passage = self._cleaned(reply)
        counts = self._stuffing.counts(passage)
        if brings := any(counts[term] for use in self._lacking(terms) for term in use.terms):
            section.passages.append(passage)
            self._counts += counts
        return brings

    async def _add_sentence(self, section: _Section, use: Use, done: int) -> None:
        """A term that paragraphs keep dropping gets a sentence to itself, with the term named first and last."""
        term = " or ".join(f'"{term.text}"' for term in use.terms)
        place = f'the section "{section.heading}" of ' * bool(section.heading)
        task = f"Write one sentence that uses the exact term {term}. It is for {place}this text: {self._brief}"
        close = f"{self._listed(self._local)}\n\nAttempt {done + 1}. Reply with only the sentence, with {term} in it."
        reply = _unquoted(await self._ask(task + close, _PASSAGE_TOKENS))
        if not self._keep(section, [use], reply):
            again = f"{reply}\n\nThat lacks {term}. Write a short sentence for the same text that has it.{close}"
            self._keep(section, [use], _unquoted(await self._ask(again, _PASSAGE_TOKENS)))

    def _passage_task(self, section: _Section, terms: Sequence[Use], done: int) -> str:
        place = f' for its section "{section.heading}"' * bool(section.heading)
        retry = f" This is attempt {done + 1}: do not change or leave out any of them." * bool(done)
        return (
            f"{self._brief}\n\nFor now, write only one paragraph of about {self._words_for(terms)} words{place}."
            f"{self._listed(self._local)}{_use_each(terms)}{retry}\n\nReply with only the paragraph."
        )

    def _words_for(self, terms: Sequence[Use]) -> int:
        """A passage's share of the length that the rules set, where they set one."""
        total = _WORDS_PER_TERM * len(self.terms)
        for check in (check for rule in self._rules for check in rule.checks):
            if isinstance(check, Count) and check.unit == "word" and not check.per:
                total = min(max(total, check.bounds.least), check.bounds.most or max(total, check.bounds.least))
        return max(_FEWEST_WORDS, total * len(terms) // len(self.terms))

    def _lacking(self, terms: Sequence[Use]) -> list[Use]:
        return [use for use in terms if sum(self._counts[term] for term in use.terms) < use.bounds.least]

    def _cleaned(self, reply: str) -> str:
        """The reply's paragraphs, less lists, headings, chat, stuffed sentences and those said before."""
        text, body = Text.of(reply), self._body()
        paragraphs = []
        for block in (block for block in text.blocks if block.kind == "paragraph"):
            passage, sentences = text.source[block.start : block.end], {}
            for (start, end), closed in units.sentences_in(passage):
                sentence = passage[start:end]
                if closed and sentence not in body and not self._stuffing.in_text(sentence):
                    sentences[sentence] = passage[start - 1 : start] * passage[start - 1 : start].isspace()
            paragraphs.append("".join(gap + sentence for sentence, gap in sentences.items()).strip())
        return "\n\n".join(filter(None, paragraphs))

    def _body(self) -> str:
        return "\n\n".join(passage for section in self._sections for passage in section.passages)

    def _joined(self) -> str:
        written = (section for section in self._sections if section.passages)
        parts = (part for each in written for part in (f"## {each.heading}" * bool(each.heading), *each.passages))
        return "\n\n".join(filter(None, parts)) + "\n"

    def _listed(self, rules: Iterable[Rule]) -> str:
        """The rules other than required terms. Bans come last, as a text may never go near them."""
        others = [
            rule
            for rule in rules
            if rule.book != BRIEF
            and (rule.needs_judge or any(not isinstance(c, Use) or not c.bounds.least for c in rule.checks))
        ]
        others.sort(key=lambda rule: (-rule.priority, rule.advice, any(isinstance(c, Ban) for c in rule.checks)))
        return "\n\nRules:" * bool(others) + "".join(f"\n- {rule.text}" for rule in others[:_OTHER_RULES])

    async def _ask(self, task: str, max_tokens: int = 4096) -> str:
        return await self._client.ask(Query((Message("user", task),), max_tokens=max_tokens), _prose)


def _unquoted(sentence: str) -> str:
    inner = sentence[1:-1]
    return inner if sentence[0] in '"“' and sentence[-1] in '"”' and not {*inner} & {*'"“”'} else sentence


def _prose(reply: str) -> str:
    if not (text := without_thought(reply).strip()):
        raise ValueError("it has no text")
    return text


def _use_each(terms: Sequence[Use]) -> str:
    def named(use: Use) -> str:
        # A single word goes without quotation marks, which a model may copy.
        options = " or ".join(term.text if term.text.isalnum() else str(term) for term in use.terms)
        return options + f" ({use.bounds} times)" * (use.bounds != SOME)

    if not terms:
        return ""
    which = "each of these terms" if len(terms) > 1 else "this term"
    return f"\n\nUse {which}, spelled exactly so, in full sentences and not in a list: {', '.join(map(named, terms))}."


def _without(markdown: str, spans: Sequence[tuple[int, int]]) -> str:
    if not spans:
        return markdown
    left = applied(markdown, [Splice(start, end, "") for start, end in spans])
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^[ \t]*(?:[-*+]|\d+[.)])?[ \t]*$", "", left))
