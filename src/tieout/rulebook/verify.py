"""Hold a text to the compiled checks of a book. No model and no I/O."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from tieout.nouns import counted
from tieout.report import Finding, Location, Unverified
from tieout.rulebook import bans, checks, languages, units
from tieout.rulebook.altered import Forms
from tieout.rulebook.checks import Ban, Check, Count, End, Form, Language, Postscript, Rule, Start, Term, Use, quoted
from tieout.rulebook.terms import Finder, Hit, tokens_of
from tieout.rulebook.text import Span, Text

_FENCED = re.compile(r"\A```\w*\s*(.*?)\s*```\Z", re.DOTALL)
_QUOTES = '"“”'
_EXCERPT = 40  # characters


class Violation(NamedTuple):
    rule: Rule
    check: Check | None  # None where a model judged
    kind: str
    message: str
    span: Span | None = None  # in the source; None where the text as a whole is at fault
    instead: tuple[str, ...] = ()

    def finding(self, text: Text) -> Finding:
        """It names the book without the line, so that its id outlasts changes to the book."""
        message = f"{self.message} ({os.path.basename(self.rule.book)})"
        certain = self.check is not None and not self.rule.advice
        expected = self.instead[0] if len(self.instead) == 1 else None
        return Finding(
            self.kind, "damage" if certain else "unexplained", message, None, text.locate(self.span), expected
        )


def applies(rule: Rule, name: str) -> bool:
    path = "/" + name.replace(os.sep, "/")
    return not rule.files or any(fnmatchcase(path, f"*/{pattern}") for pattern in rule.files)


class Verifier:
    """A book, made ready once for any number of texts."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self._bans: dict[Term, list[tuple[Rule, Ban]]] = defaultdict(list)
        self._others: list[tuple[Rule, Check]] = []
        for rule in rules:
            for check in rule.checks:
                if isinstance(check, Ban):
                    self._bans[check.term].append((rule, check))
                else:
                    self._others.append((rule, check))
        used = [term for _, check in self._others if isinstance(check, Use) for term in check.terms]
        self._finder = Finder([*self._bans, *used, *(_in_code(term) for term in used if term.where == "prose")])
        self._doubts: dict[Unverified, Rule] = {}

    def violations(self, text: Text) -> list[Violation]:
        hits, forms = self._finder.find(text), Forms(text.prose.text)
        found = self._banned(text, hits)
        for rule, check in self._others:
            if applies(rule, text.name):
                found += (Violation(rule, check, *fault) for fault in self._faults(rule, check, text, hits, forms))
        return sorted(found, key=lambda violation: violation.span or (len(text.source) + 1, 0))

    def doubts(self) -> dict[Unverified, Rule]:
        """What the checks so far could not settle."""
        doubts = dict(self._doubts)
        for rule in self.rules if self._finder.too_slow else ():
            for term in (term for check in rule.checks for term in terms_of(check) if term in self._finder.too_slow):
                message = f"the pattern {term} ran out of time on {self._finder.too_slow[term]}, and was given up"
                doubts[Unverified(message, Location(rule.book, rule.line, rule.line), cut_short=True)] = rule
        return doubts

    def _banned(self, text: Text, hits: dict[Term, list[Hit]]) -> list[Violation]:
        found: list[Violation] = []
        for term in hits:
            try:
                for rule, ban in self._bans.get(term, ()):
                    found += _uses_of(rule, ban, text, hits[term]) if applies(rule, text.name) else ()
            except TimeoutError:  # in an exception
                self._finder.too_slow[term] = text.name
        return _outermost(found)

    def _faults(
        self, rule: Rule, check: Check, text: Text, hits: dict[Term, list[Hit]], forms: Forms
    ) -> Iterator[Fault]:
        if isinstance(check, Use):
            if not any(term in self._finder.too_slow for term in check.terms):
                yield from _use(check, text, hits, forms)
        elif isinstance(check, Count):
            yield from _count(check, text)
        elif isinstance(check, Language):
            holds, seems = languages.is_in(check.name, text.prose.text)
            if holds is None:
                self._doubts[Unverified(f"too short to tell whether it {check}", Location(text.name))] = rule
            elif not holds:
                yield "language", f"it is in {seems.title()}, not {check.name.title()}", None
        elif check in (checks.LOWER, checks.UPPER):
            yield from _case(check == checks.LOWER, text)
        elif not isinstance(check, Ban) and not _has_form(check, text):
            yield "form", f"the rule is that {'it ' * (not getattr(check, 'paragraph', 0))}{check}", None


Fault = tuple[str, str, Span | None]  # its kind, its message and its place


def terms_of(check: Check) -> tuple[Term, ...]:
    return (check.term,) if isinstance(check, Ban) else check.terms if isinstance(check, Use) else ()


def _in_code(term: Term) -> Term:
    return replace(term, where="code")


def _uses_of(rule: Rule, ban: Ban, text: Text, hits: Sequence[Hit]) -> Iterator[Violation]:
    view = text.view(ban.term.where)
    for hit in hits:
        if not bans.is_excused(ban, hit, view.text):
            options = bans.replacements(ban, hit)
            message = bans.message(ban, view.text[slice(*hit.span)], options)
            yield Violation(rule, ban, "banned", message, view.in_source(*hit.span), options)


def _outermost(found: list[Violation]) -> list[Violation]:
    """One fault makes one finding: of terms inside one another the longest counts, and a demand before advice."""
    spans = ((violation.span, violation) for violation in found if violation.span)
    kept, reach = [], {False: 0, True: 0}
    for (_, end), violation in sorted(spans, key=lambda pair: (pair[0][0], -pair[0][1], pair[1].rule.advice)):
        if end > max(reach[False], reach[violation.rule.advice]):
            kept.append(violation)
            reach[violation.rule.advice] = end
    return kept


def _use(check: Use, text: Text, hits: dict[Term, list[Hit]], forms: Forms) -> Iterator[Fault]:
    """A term that is shown as code is used all the same."""
    terms = {*check.terms, *(_in_code(term) for term in check.terms if term.where == "prose")}
    count = sum(len(hits.get(term, ())) for term in terms)
    if check.bounds.hold(count):
        return
    named = " or ".join(map(str, check.terms))
    plain = len(check.terms) == 1 and not check.terms[0].is_pattern
    if count:
        yield "count", f"{named} is used {counted(count, 'time')}; the rule is {check.bounds}", None
    elif plain and (span := forms.of(check.terms[0].text)):
        found = quoted(text.prose.text[slice(*span)])
        yield "altered", f"{named} is required, but the text has only {found}", text.prose.in_source(*span)
    else:
        yield "omitted", f"{named} is required, and is missing", None


def _count(check: Count, text: Text) -> Iterator[Fault]:
    if not check.per:
        if not check.bounds.hold(count := units.count(text, check.unit, check.mark)):
            wanted = "none" if check.bounds == checks.NONE else check.bounds
            yield "count", f"it has {count:,} {check.noun(count)}; the rule is {wanted}", None
        return
    for span, words in units.passages(text, check.per):
        if not check.bounds.hold(count := units.IN_WORDS[check.unit](words, check.mark)):
            said = f"the {check.per} {quoted(words, _EXCERPT)} has {count:,} {check.noun(count)}"
            yield "count", f"{said}; the rule is {check.bounds}", span


def _case(lower: bool, text: Text) -> Iterator[Fault]:
    """One finding for each passage, at its first wrong word."""
    for block in text.blocks:
        for word in re.finditer(r"\w+", text.words_of(block)):
            if any(map(str.isupper if lower else str.islower, word[0])):
                span = text.prose.in_source(block.words[0] + word.start(), block.words[0] + word.end())
                yield "case", f"{quoted(word[0])} is not {(checks.LOWER if lower else checks.UPPER).name}", span
                break


def _has_form(check: Start | End | Postscript | Form, text: Text) -> bool:
    """The text may have it with its markup or without."""
    versions = [text.prose.text.strip(), *[text.source.strip()] * (not text.is_office)]
    if isinstance(check, Start):
        if check.paragraph:
            found = units.paragraphs(text)[check.paragraph - (check.paragraph > 0) :]
            versions = [text.words_of(found[0][0])] if found else []
        if check.paragraph or _has_form(checks.QUOTED, text):
            versions += [version.lstrip(_QUOTES + "'") for version in versions]
        return any(_opens(version, check.text, 1) for version in versions)
    if isinstance(check, End):
        return any(_opens(version.rstrip(_QUOTES), check.text.rstrip(_QUOTES), -1) for version in versions)
    if isinstance(check, Postscript):
        marker = r"\. ?".join(map(re.escape, check.marker.strip(".").split(".")))
        return bool(re.search(rf"(?i)(?<![\w.]){marker}\b", text.prose.text))
    if check == checks.QUOTED:
        return any(len(version) > 1 and version[0] in _QUOTES and version[-1] in _QUOTES for version in versions)
    return _is_json(_FENCED.sub(r"\1", versions[-1]))


def _opens(words: str, wanted: str, direction: int) -> bool:
    """Whether the words start with `wanted`, or with a `direction` of -1 end with it."""

    def tokens(text: str) -> list[str]:
        plain = text.translate({ord(mark): '"' for mark in _QUOTES})
        return [token for token in tokens_of(plain) if not token.isspace()][::direction]

    return tokens(words)[: len(tokens(wanted))] == tokens(wanted)


def _is_json(source: str) -> bool:
    try:
        json.loads(source)
    except (ValueError, RecursionError):
        return False
    return True
