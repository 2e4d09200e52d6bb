"""Rules on the text as a whole: its case, language, wrapping, opening and ending."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.rulebook import checks, languages
from tieout.rulebook.checks import SOME, Check, Count, End, Language, Postscript, Start
from tieout.rulebook.grammar.amounts import NUMBER, value_of
from tieout.rulebook.grammar.clause import QUOTE, TEXT, Clause, pattern

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_NTH = (
    rf"(?:(?P<ordinal>{'|'.join(_ORDINALS)}|last|final|\d+(?:st|nd|rd|th)) paragraph|paragraph #?(?P<number>{NUMBER}))"
)
_EXACTLY = (
    r"(?:(?:the|this|these|following|exact|exactly|very|words?|phrase|sentence|question|line|text|of|like)\b:? )*"
)
_WHOLE = rf"(?:(?:your|the|my) (?:entire |whole )?\w+|it|(?:{TEXT}))"
_LOWER = r"\b(?:lower[- ]?cased?s?|small letters)\b"
_UPPER = r"\b(?:(?:capital|upper[- ]?case) letters?|capitals|upper[- ]?case|caps|capitali[sz](?:ed|ations?|e))\b"
_LANGUAGE = "|".join(languages.CODES)
_SAYING = r"\b(?:respon\w+|answer\w*|repl\w+|writ\w+|rewrit\w+|output|be|use|using|it's|is|speak|entirely|only)\b"
_REQUEST = r"(?:request|prompt|question|sentence|line|text|instruction)s?"
_REPEAT = rf"\b(?:repeat|restate|copy|echo)(?:ing)?\b(?: [\w,]+){{0,4}}? (?:{_REQUEST}|it)\b"


def case(clause: Clause) -> Iterator[Check]:
    everything = clause.has(r"\b(?:all|only|entire\w*|whole|every|throughout|completely|in)\b")
    if clause.has(r"\b(?:some|few|several|certain|key|important) (?:\w+ )?(?:words|phrases|letters)\b"):
        return
    for source, form, opposite in ((_LOWER, checks.LOWER, checks.UPPER), (_UPPER, checks.UPPER, checks.LOWER)):
        for match in clause.find(source):
            all_caps = pattern(r"\b(?:all|only|in)[- ]$").search(clause.before(match))
            denied = clause.is_denied(match) or clause.has(r"\b(?:not a single|no|none of the) (?:word|letter)")
            # "Never write in all caps" allows some, and "do not capitalize" leaves it open what.
            if clause.is_denied(match) and (all_caps or pattern("capitali[sz]e$").match(match[0])):
                continue
            if denied or everything:
                clause.take(match)
                yield opposite if denied else form
    if clause.left != clause.text and clause.has(f"{_LOWER}|{_UPPER}"):
        clause.take_all(r"\b(?:letters?|characters?|only|every(?:thing)?)\b")


def language(clause: Clause) -> Iterator[Check]:
    clause.take_all(r"\bno other languages? (?:is|are) (?:allowed|permitted)")
    lead = r"\b(?:in|using|use|only|entirely|with)(?: (?:only|the|all|plain|simplified|traditional))*"
    for match in clause.find(rf"{lead} (?P<name>{_LANGUAGE})\b(?: language)?(?: only)?(?! \w+(?:s|ry|ure|ing|ion)\b)"):
        insisted = clause.has(r"\b(?:only|entire\w*|whole|other languages?|language)\b") or clause.has(_SAYING)
        if insisted and not clause.is_denied(match) and not clause.has(r"\btranslat|\bsome\b|\bboth\b"):
            clause.take(match)
            yield Language(match["name"].lower())


def wrapping(clause: Clause) -> Iterator[Check]:
    quotes = clause.first(r"\bdouble quot(?:es?|ations?)(?: marks?)?|\bquotation marks")
    around = r"\b(?:wrap\w*|enclos\w+|surround\w*|around|inside|within|put|(?:start|begin)s? and ends?)\b"
    if quotes and clause.has(around) and clause.has(rf"\b(?:entire|whole|{TEXT})\b") and not clause.has(r"\bnot\b|n't"):
        clause.take(quotes)
        clause.take_all(around)
        yield checks.QUOTED
    as_json = (
        r"\b(?:in|as|into|be|use|using|contains?|output|return|only)"
        r"(?: (?:a|an|one|single|valid|the|just|only))* json\b"
    )
    json = clause.first(rf"{as_json}(?: (?:code )?(?:block|object|format))?")
    of_the_text = clause.in_brief or clause.has(rf"\b(?:{TEXT}|respond|only|valid)\b")
    if json and of_the_text and not clause.is_denied(json):
        clause.take(json)
        clause.take_all(r"\b(?:wrap\w*|just|only|nothing else)\b")
        yield checks.JSON


def title(clause: Clause) -> Iterator[Check]:
    match = clause.first(r"\bdouble (?:angular|angle) brackets?|<<[^<>]+>>")
    if match and not clause.is_denied(match):
        clause.take_all(r"\bdouble (?:angular|angle) brackets?|<<[^<>]+>>|\b(?:title|wrapped|enclosed|inside)\b")
        yield Count("title", SOME)


def postscript(clause: Clause) -> Iterator[Check]:
    match = clause.first(r"\bpost[- ]?script\b|(?<![\w.])P\.(?:P\.)*S\b")
    if match and not clause.is_denied(match):
        marker = re.search(r"\bP\.?(?:P\.?)*S\b\.?", clause.whole_rule)
        clause.take_all(r"\bpost[- ]?script\b|\bP\.(?:P\.)*S\b|\b(?:start\w*|begin\w*|end|finish|marked)\b")
        clause.take_all(QUOTE if marker and marker[0] not in clause.text else "(?!)")
        yield Postscript(marker[0] if marker else "P.S.")


def opening(clause: Clause) -> Iterator[Check]:
    word = rf"{_EXACTLY}(?P<text>{QUOTE}|(?<=word )[\w-]+)"
    sources = (
        rf"{_NTH} (?:\w+ ){{0,2}}(?:start|begin|open)s? with {word}",
        rf"\b(?:start|begin|open) (?:the )?{_NTH} with {word}",
        rf"\bfirst word (?:of|in) (?:the )?{_NTH} (?:must|should|is|has to)(?: be)? {_EXACTLY}(?P<text>{QUOTE}|[\w-]+)",
        rf"(?:^(?:please |always )?|\b(?:{TEXT}) (?:must|should) |(?:and|,) )"
        rf"(?:start|begin|open)(?: {_WHOLE})? with {word}",
    )
    for source in sources:
        for match in clause.find(source):
            if not clause.is_denied(match) and not pattern(r"\bnot\b|never").search(match[0]):
                clause.take(match)
                yield Start(clause.spelled(match["text"]), _paragraph(match))


def _paragraph(match: re.Match[str]) -> int:
    ordinal, number = (match.groupdict().get(name) or "" for name in ("ordinal", "number"))
    if ordinal.lower() in _ORDINALS:
        return _ORDINALS.index(ordinal.lower()) + 1
    return value_of(number) if number else int(ordinal[:-2]) if ordinal[:1].isdigit() else -bool(ordinal)


def ending(clause: Clause) -> Iterator[Check]:
    phrase = rf"{_EXACTLY}(?P<text>{QUOTE}|(?<=: )[^·]+$)"
    sources = (
        rf"\b(?:end|finish|conclude|close|sign off)(?:s|ing)?(?: {_WHOLE})?(?: exactly)? with:? {phrase}",
        rf"\b(?:very )?(?:(?:last|final|closing) (?:sentence|line|words?|phrase)|end)(?: (?:of|in) {_WHOLE})?"
        rf" (?:should|must|has to|is)(?: (?:be|read|say))?:? {phrase}",
    )
    for match in (match for source in sources for match in clause.find(source)):
        if not clause.is_denied(match) and not pattern(r"\b(?:each|every|start\w* and|begin\w* and)\b").search(
            clause.before(match)
        ):
            clause.take(match)
            text = clause.spelled(match["text"])
            # A sentence comes without its closing mark, which belongs to a phrase that is not in quotes.
            closed = re.search(rf"{re.escape(text)}[.!?]*", clause.whole_rule) if "⟦" not in match["text"] else None
            yield End(closed[0] if closed else text)


def repetition(brief: str) -> Iterator[Check]:
    """After "first repeat the request", the text opens with the part of the brief that is not that instruction."""
    asked = pattern(_REPEAT).search(brief)
    if not asked or not pattern(r"\b(?:first|before|beginning|start|then)\b").search(brief):
        return
    if pattern(r"(?:not|n't|never) $").search(brief[: asked.start()]):
        return
    line_start = brief.rfind("\n", 0, asked.start()) + 1
    *_, last = pattern(_REPEAT).finditer(brief)
    above, below = brief[:line_start].strip(), brief[last.end() :].partition("\n")[2].strip()
    if not above and not below:
        above = re.sub(r"[^.!?]*$", "", brief[: asked.start()]).strip()
    if request := above or below:
        yield Start(request)
