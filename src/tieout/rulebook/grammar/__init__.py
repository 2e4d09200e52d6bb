"""Compile plain words into checks.

A wrong check is a false alarm on every run, so a sentence of a book is compiled only if each of its words is accounted
for: "Avoid commas" is, and "Avoid commas in file names" is not. A brief is about one text, and most of its words say
what to write, so there the grammar takes what it finds.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tieout.checker.tokens import has_cjk
from tieout.rulebook.checks import Check, Rule
from tieout.rulebook.grammar import chinese, counts, forms, words
from tieout.rulebook.grammar.clause import QUOTE, Clause, masked, pattern, sentences

BRIEF = "the brief"  # in place of a book's name

_LONGEST = 4000  # characters of one rule, or of one sentence of a brief

# Each reader takes its words before the next one looks. The cue spares it the sentences that it cannot match.
_READERS: tuple[tuple[str, Callable[[Clause], Iterator[Check]]], ...] = (
    (r"instead|rather|place|over|not\b|never|n't|change|swap|avoid|->|→|=>| be |becomes", words.replacements),
    (r"post[- ]?script|P\.S", forms.postscript),
    (r"start|begin|open|first word", forms.opening),
    (r"\bend|finish|conclude|clos|sign off|last|final", forms.ending),
    (r"one of|either|choose|pick|select|options", words.choices),
    (r"brackets|<<", forms.title),
    (r"highlight|italic|bold|emphas", counts.emphasis),
    (r"cap|upper", counts.capital_words),
    (r"letter|character|symbol", words.letters),
    (r"\d|\b(?:one|tw[eo]|th[ir]|f[oi]|s[ie]|eigh|nine|ten|eleven|hundred|thousand)", counts.amounts),
    (r"bullet|head|placeholder", counts.none_of),
    (r"separat|divid|delimit|split|between|follow", counts.divided_answers),
    (r"case|cap|small", forms.case),
    (r"\b(?:in|us\w+|only|entirely|with) (?:\w+ )*(?-i:[A-Z])|language|english", forms.language),
    (r"quot|json", forms.wrapping),
    (r"comma|colon|mark|point|dash|ellips|ampersand|parenthes|quotes|emoji|hashtag|contraction", words.marks),
    (r"⟦|word|term|phrase|expression|item|name|string", words.terms),
)
_SAMPLE = rf"(?:{QUOTE}|\[[^\]]*\]|<<[^<>]*>>|\*[^*]+\*)"
_EXAMPLE = (
    rf"(?<!words )(?<!terms )(?<!phrases )\b(?:such as|like|i\.e\.?|e\.g\.?|for example)"
    rf"[,:]? {_SAMPLE}(?:,? (?:and |or )?{_SAMPLE})*"
)
_CONDITION = r"\b(?:unless|except\w*|if|when\w*|where|only (?:use|for|in|when|if)|other than|apart from|otherwise)\b"
_EXCEPTION = (
    rf"{_CONDITION}|\b(?:however|but|fine|ok|okay|acceptable|(?<!not )allowed|may|can|exempt\w*|appl(?:y|ies)|only)\b"
    r"|^(?:in|for|on|at|with|as)\b|除非|除了|如果|例外|但|可以|仅|适用"
)
_PERMISSION = (
    r"(?:\bnot|n't|\bnever|\bno) (?:(?:have|need|required) to|need|avoid|omit|exclude|remove|stop|refrain|ban)\b"
    r"|\bneed not\b|\b(?:you (?:can|may)|feel free to|optionally)\b(?! ?not|'t| only| use (?:at most|up to))"
)
_REMINDER = r"\b(?:(?:do not|don't|never) forget|remember|be sure) to "
_REASON = r" (?:—|–|--) (?!not\b|never\b|use\b)|,? (?:because|since|so that) "
_STRESS = re.compile(r"(?<![\w*])(\*\*|__)(?=\w|⟦)(.+?)\1")


class Reading(NamedTuple):
    checks: tuple[Check, ...]
    is_whole: bool  # whether the checks test all that the rule says


def read_rule(rule: str) -> Reading:
    """One rule of a book."""
    if len(rule) > _LONGEST:
        return Reading((), False)
    found: list[Check] = []
    doubtful = []
    for clause in _clauses(rule, in_brief=False):
        checks = _read(clause)
        if clause.is_understood and (checks or clause.left != clause.text):
            found += checks
        else:
            doubtful.append(clause)
    # What was not understood may be an exception to what was.
    if any(clause.has(_EXCEPTION) for clause in doubtful):
        return Reading((), False)
    open_ended = pattern(r"\b(?:words|terms|phrases) (?:like|such as)\b").search(rule)
    return Reading(tuple(dict.fromkeys(found)), bool(found) and not doubtful and not open_ended)


def read_brief(brief: str) -> tuple[Check, ...]:
    """What can be checked of a request for one text."""
    found = list(forms.repetition(brief))
    for clause in _clauses(brief, in_brief=True):
        if not clause.has(r"^(?:if|when|unless)\b(?! you)|\b(?:unless|except)\b"):
            found += _read(clause)
    return tuple(dict.fromkeys(found))


def brief_rules(brief: str) -> list[Rule]:
    """A rule for each check. What a brief says of its subject is no rule, and is not checked."""
    return [Rule(str(check), BRIEF, checks=(check,)) for check in read_brief(brief)]


def _clauses(rule: str, *, in_brief: bool) -> Iterator[Clause]:
    """In a book, what follows a dash or a "because" is a clause of its own."""
    text, quotes = masked(rule)
    text = _STRESS.sub(r"\2", chinese.in_english(text) if has_cjk(text) else text)
    text = re.sub(rf"(?i)({QUOTE})[.;] ((?:use|say|write) {QUOTE} instead\b)", r"\1, \2", text)
    for sentence in sentences(pattern(_REMINDER).sub("", text)):
        for part in [sentence] if in_brief else pattern(_REASON).split(sentence):
            yield Clause(" ".join(part.split()), quotes, rule, in_brief=in_brief)


def _read(clause: Clause) -> list[Check]:
    if len(clause.text) > _LONGEST or clause.has(_PERMISSION):
        return []
    found = list(forms.title(clause)) if "<<" in clause.text else []
    clause.take_all(_EXAMPLE)
    for cue, reader in _READERS:
        if clause.first(cue):
            found += reader(clause)
            if not clause.first(r"\w"):
                break
    return found
