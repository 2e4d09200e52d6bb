"""Rules on which words, letters and marks to use: required, banned, replaced, or used so many times."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.rulebook.checks import NONE, SOME, Ban, Bounds, Check, Count, Term, Use
from tieout.rulebook.grammar.amounts import AMOUNT, TIMES, bounds_of
from tieout.rulebook.grammar.clause import QUOTE, Clause, Quote, is_filler, pattern

_KIND = r"(?:key ?words?|words?|terms?|phrases?|expressions?|names?|spellings?|items|strings?)"
_JOIN = r"(?:,? (?:and|or|nor) |, ?|、| ?/ ?| (?=⟦))"
_QUOTES = rf"\[?{QUOTE}(?:{_JOIN}(?:the {_KIND} )?{QUOTE})*\]?"
_STOP = (
    r"(?:in|at|to|of|as|for|that|which|with|should|must|can|cannot|may|is|are|and|or|the|a|an|do|does|by|from|on|if|when"
    r"|appears?|count|limit|like|such|you|your|it|be|before|after|long|per|than|but|use|include|make|have|throughout)\b"
)
_BARE = rf"(?!{_STOP})[^\W\d][\w-]*"
_BARES = rf"{_BARE}(?:(?:, {_BARE})*,? (?:and|or) {_BARE}|(?:, {_BARE})+(?=\W*$))?"
_NAMED = rf"\b(?:(?:the|these) (?:following |exact )*{_KIND}|key ?words?|(?<=use )words?(?= \w+ at))"
_LISTED = rf"{_KIND} ?: ?(?P<listed>[^\W\d][\w -]*(?:, ?[\w -]+)*)(?=\W*$)"
_TERMS = rf"(?:\b{_KIND}(?: like| such as)?:? )?(?P<quoted>{_QUOTES})|\b{_LISTED}|{_NAMED} (?P<bare>{_BARES})"
_USING = (
    r"\b(?:us(?:e|es|ing)|includ\w+|contain\w*|mention\w*|incorporat\w+|ha(?:ve|s)|add|with|say\w*|required?|feature)"
)
_REQUIRED_BEFORE = rf"{_USING}(?:[\s:]+(?:the|a|these|following|exact|all|of|both|each|also))*[\s:]*$"
_REQUIRED_AFTER = (
    r"\s*(?:(?:should|must|shall|needs? to|has to|have to|to|is|are|be)\s+)*"
    r"(?:appear|occur|used|included|present|mentioned|required|in your)"
)
_BOUND_TO_TERM = (
    r"(?:[\s,]+(?:should|must|shall|can|may|needs?|has|to|is|be|not|never|appears?|appearing"
    r"|occurs?|used|shows?|up|mentioned|included?|repeated|for|in|the|your|response|text))*[\s,]+"
)
_MARKS = {
    "commas?": ("[,，]", "comma"),
    "semi-?colons?": ("[;；]", "semicolon"),
    "colons?": (r"(?<!\d):|：", "colon"),
    "exclamation (?:mark|point)s?": ("[!！]", "exclamation mark"),
    "question marks?": ("[?？]", "question mark"),
    "em[- ]?dash(?:es)?": ("—+", "em dash"),
    "en[- ]?dash(?:es)?": ("–", "en dash"),
    "ellips[ie]s": (r"…+|\.{3,}", "ellipsis"),
    "ampersands?": ("&", "ampersand"),
    "parenthes[ie]s": ("[(（]", "parenthesis"),
    "(?:curly|smart) quotes": ("[“”‘’]", "curly quote"),
    "emojis?": (r"(?:\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f)+", "emoji"),
    "hashtags?": (r"(?<![\w&])#[^\W\d]\w*", "hashtag"),
    "contractions?": (
        r"\b(?:\w+n['’]t|\w+['’](?:re|ve|ll|m|d)|(?:it|that|there|here|what|who|let|s?he)['’]s)\b",
        "contraction",
    ),
}
_ABOUT_WORDING = r"\b(?:name|spell\w*|word|term|phrase|say|call\w*|docs|documentation|prose)\b"
_WHAT_IS_NAMED = r"it|them|(?:the |our )?(?:\w+ )?name|the \w+"
_NAMING = rf"(?:use|write|say|prefer|spell|call|refer to|choose)(?: (?:{_WHAT_IS_NAMED}))?(?: as)?"
_REFUSING = r"(?:instead of|rather than|(?:do not|don't|never) (?:use|say|write)|avoid)"
_RATHER = r"(?:instead of|rather than|in place of|over|(?:and |but )?(?:not|never)(?: as)?)"
_ASIDE = r"(?: \([^()⟦]{1,30}\))?(?: in (?:the )?(?:docs|documentation|prose|text))?"
_OLD, _NEW = (rf"(?:the {_KIND} )?(?P<{name}>{_QUOTES})" for name in ("old", "new"))
_REPLACEMENTS = (
    rf"(?:\b{_NAMING} |^(?:it's |it is )?){_NEW}{_ASIDE}[\s,(—–-]*{_RATHER} {_OLD}\)?",
    rf"\b(?:replace|change|swap) {_OLD} (?:with|by|to|for) {_NEW}",
    rf"\b{_REFUSING} {_OLD}[\s,:—–-]*(?:but )?{_NAMING} {_NEW}",
    rf"^{_OLD} ?(?:->|→|=>|should be|must be|becomes) ?{_NEW}",
)
_BARE_REPLACEMENTS = (
    r"^(?P<old>[\w'./ -]{1,40}?) ?(?:->|→|=>) ?(?P<new>[\w'./ -]{1,40}?)\.?$",
    r"^(?:say|write|spell it) (?P<new>[\w.-]+),? (?:not|instead of|rather than) (?P<old>[\w.-]+?)\.?$",
)


def _term(clause: Clause, quote: Quote) -> Term:
    """What stands in backticks is code, unless the rule is about wording."""
    if not quote.is_code:
        text = quote.text.strip()
        return Term(text.rstrip(",") if len(text) > 1 and "." in text[:-1] else text.rstrip(",.") or text)
    if clause.has(_ABOUT_WORDING):
        return Term(quote.text, cased=True)
    text = quote.text.removesuffix(")") if quote.text.endswith("()") else quote.text
    return Term(text, cased=True, where="all" if text.startswith(("#", "//")) else "code")


def replacements(clause: Clause) -> Iterator[Check]:
    for source in _REPLACEMENTS if "⟦" in clause.text else _BARE_REPLACEMENTS:
        for match in clause.find(source):
            if pattern(r"(?:not|n't|never) $").search(clause.before(match)):
                continue
            olds, news = (clause.quoted(match[side]) or [Quote(match[side])] for side in ("old", "new"))
            instead = tuple(new.text if new.is_code else _term(clause, new).text for new in news)
            clause.take(match)
            yield from (Ban(_term(clause, old), instead) for old in olds)


def choices(clause: Clause) -> Iterator[Check]:
    """As "answer with one of these phrases", which may follow in quotes or on lines of their own.

    Case counts, since a choice among set answers is often read by a program.
    """
    lead = r"\b(?:one of|either|(?:choose|pick|select) (?:one )?from|(?:following|these) options)\b[\w ]{0,40}?"
    match = clause.first(rf"{lead}[:,]? ?\(?(?P<options>{QUOTE}(?:{_JOIN}{QUOTE})+|(?<=:)$)")
    if (
        not match
        or clause.is_denied(match)
        or not clause.has(r"\b(?:answer|respon|repl|contain|includ|use|say|choose)")
    ):
        return
    options = [quote.text for quote in clause.quoted(match["options"])]
    if not options:
        lines = clause.whole_rule.partition(clause.text[match.start() :])[2].strip().split("\n\n")[0].split("\n")
        options = [line.strip("-*• \"'") for line in lines if line.strip("-*• \"'")]
    if len(options) > 1:
        clause.take(match)
        yield Use(tuple(Term(option.rstrip(".,") or option, cased=True) for option in options))


def letters(clause: Clause) -> Iterator[Check]:
    for match in clause.find(rf"\b(?:letter|character|symbol) (?P<letter>{QUOTE}|(?!a \w+ )[a-z](?![\w'.-]\w|\w))"):
        letter = clause.spelled(match["letter"])
        bounds = _frequency(clause, match) or (NONE if clause.is_denied(match) else None)
        if len(letter) == 1 and bounds:
            clause.take(match)
            yield Count("letter", bounds, letter.lower())


def marks(clause: Clause) -> Iterator[Check]:
    for match in clause.find(rf"(?:(?P<amount>{AMOUNT}) )?\b(?P<mark>{'|'.join(_MARKS)})\b(?![ -](?:splice|separat))"):
        source, name = next(mark for words, mark in _MARKS.items() if pattern(words).fullmatch(match["mark"]))
        term = Term(source, is_pattern=True, whole_words=False, name=name)
        denied = clause.is_denied(match)
        amount = match["amount"] if match["amount"] and match["amount"].lower() != "a single" else ""
        bounds = bounds_of(amount, denied=denied) if amount else NONE if denied else None
        if bounds:
            clause.take(match)
            yield Ban(term, note=f"no {name} is allowed, but here is “%s”") if bounds == NONE else Use((term,), bounds)


def terms(clause: Clause) -> Iterator[Check]:
    for match in clause.find(_TERMS):
        listed = match["quoted"] or match["listed"] or match["bare"]
        quotes = clause.quoted(listed) or [Quote(word) for word in re.split(_JOIN, listed) if word.strip()]
        found = [_term(clause, quote) for quote in quotes if quote.text.strip()]
        named = not match[0].startswith(("⟦", "["))
        bounds = _frequency(clause, match)
        if bounds == NONE or (bounds is None and clause.is_denied(match)):
            yield from map(Ban, found)
        elif not bounds and not _is_required(clause, match, quotes, named):
            continue
        elif re.search(r"\bor\b", listed) and not (bounds and bounds.least == 0):
            yield Use(tuple(found), bounds or SOME)
        else:
            yield from (Use((term,), bounds or SOME) for term in found)
        clause.take(match)


def _is_required(clause: Clause, match: re.Match[str], quotes: list[Quote], named: bool) -> bool:
    """A bare "use `uv`" says how to do a thing when it comes up, and not that every text must have it."""
    before = clause.before(match) + ("the " if match["bare"] else "")
    if any(quote.is_code for quote in quotes) and not named:
        return False
    if pattern(_REQUIRED_AFTER).match(clause.text, match.end()):
        return named or is_filler(clause.before(match))
    verb = pattern(_REQUIRED_BEFORE).search(before)
    if named and not verb:  # as the second in: include the word "cat" and the word "dog"
        return bool(pattern(rf"{_USING}.*·.* and (?:the )?$").search(clause.left[: match.start()]))
    insists = clause.in_brief or clause.has(r"\b(?:key ?word|exact|must)")
    return bool(verb and ((named and insists) or pattern(r"includ|contain|mention|incorporat|requir").match(verb[0])))


def _frequency(clause: Clause, match: re.Match[str]) -> Bounds | None:
    """The "at least twice" that follows a term."""
    times = pattern(rf"{_BOUND_TO_TERM}(?P<times>{TIMES})").match(clause.left, match.end())
    if not times:
        return None
    between = clause.text[match.end() : times.start("times")]
    denied = clause.is_denied(match) or bool(pattern(r"\b(?:not|never)\b").search(between))
    bounds = bounds_of(times["times"], denied=denied)
    if bounds:
        clause.take(times)
    return bounds
