"""Rules on how many: words, sentences, paragraphs, bullets, sections, highlights, placeholders and capitals."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.rulebook import units
from tieout.rulebook.checks import NONE, SOME, Bounds, Check, Count
from tieout.rulebook.grammar.amounts import AMOUNT, NUMBER, TIMES, TRAILER, bounds_of, is_bare, value_of
from tieout.rulebook.grammar.clause import QUOTE, TEXT, Clause, pattern

_CAPS = r"(?:all[- ])?(?:caps|capitals?|upper[- ]?case|capitali[sz]ed)\b(?: letters)?"
_LINKING = "that|which|are|is|be|to|written|spelled|with|in|of|have|only|fully|should|must|the|your"
CAPITAL_WORDS = rf"(?:{_CAPS} (?:\w+ )?words?|words? (?:or phrases )?(?:(?:{_LINKING}|{TEXT}) )+{_CAPS})"
_STRESSED = "highlighted|italic(?:i[sz]ed)?|bold(?:ed)?|emphasi[sz]ed"
_NOUNS = {
    "all-capital word": CAPITAL_WORDS,
    "bullet": r"bullet(?:ed)?(?:[- ](?:point|item)s?|s)?",
    "placeholder": r"place[- ]?holders?",
    "highlight": rf"(?:{_STRESSED})(?: (?:text|section|phrase|part|word)s?)+",
    "word": r"words?",
    "character": r"char(?:acter)?s?",
    "sentence": r"sentences?",
    "paragraph": r"paragraphs?",
    "line": r"lines?",
    "heading": r"(?:sub)?headings?|headers?",
    "section": r"sections?|parts?|stanzas?",
}
_NOUN = "|".join(f"(?P<u{index}>{noun})" for index, noun in enumerate(_NOUNS.values()))
_ADJECTIVES = r"(?:(?:very|short|long|brief|such|different|separate|distinct|markdown|text|full|complete|total) )*"
_SCOPE = r"sentence|paragraph|line|heading|bullet"
_EMPHASISE = r"\b(?:highlight|italici[sz]e|bold|emphasi[sz]e)\b"
_SEPARATE = r"\b(?:separat|divid|delimit|split|between|follow)\w*"
_DIVIDER = r"\*{3,}|(?<!\s)-{3,}|(?<=: )-{3,}|(?<=by )-{3,}|(?<=with )-{3,}|={3,}"
_HOW_DIVIDED = (
    rf"{_SEPARATE}|\b(?:each|other|markdown|dividers?|symbols?|marks?|them|paragraphs?|sections?|parts?)\b"
    rf"|(?:{NUMBER} )?(?:asterisks?|(?:new|blank|empty) ?lines?|line breaks?)|{_DIVIDER}"
)
_ANSWERS = r"(?:responses|answers|replies|versions|options|alternatives)"
_AT_LEAST_IF_BARE = ("highlight", "placeholder", "all-capital word")


def emphasis(clause: Clause) -> Iterator[Check]:
    """Where the verb says what is counted, as in "highlight at least 2 sections"."""
    for match in clause.find(rf"{_EMPHASISE}(?:[ /]\w+){{0,2}}? (?P<amount>{AMOUNT})(?: {_ADJECTIVES}\w+)?"):
        if bounds := _bounds(clause, match, match["amount"], "highlight"):
            clause.take(match)
            yield Count("highlight", bounds)


def capital_words(clause: Clause) -> Iterator[Check]:
    """Where the amount does not stand before the noun: "words in capitals should appear at most twice"."""
    match = clause.first(CAPITAL_WORDS)
    if not match or clause.first(
        rf"(?:{AMOUNT} {_ADJECTIVES}|\b(?:only|all|every|no|single) (?:the )?){CAPITAL_WORDS}"
    ):
        return
    times = clause.first(TIMES) or (clause.first(AMOUNT) if clause.has("number of") else None)
    clause.take_all(CAPITAL_WORDS)
    if times and (bounds := bounds_of(times[0], denied=clause.is_denied(times) or clause.is_denied(match))):
        clause.take(times)
        yield Count("all-capital word", bounds)
    if not times and clause.is_denied(match):
        yield Count("all-capital word", NONE)
    elif not clause.is_denied(match) and pattern(r"^\W*(?:please )?(?:use|include|add)(?: some)? $").search(
        clause.before(match)
    ):
        yield Count("all-capital word", SOME)


def amounts(clause: Clause) -> Iterator[Check]:
    forward = rf"(?P<amount>{AMOUNT})(?P<joint>[ -]){_ADJECTIVES}(?:{_NOUN})\b(?P<trailer>{TRAILER})"
    backward = (
        rf"\b(?:number of )?(?:{_NOUN})(?:(?<=s)| count| limit| length)\b"
        rf"(?:[a-z ]{{0,40}}? (?:be|is|to|of)|:) ?(?P<amount>{AMOUNT})"
    )
    for source in (forward, backward):
        for match in clause.find(source):
            if source is forward or pattern(r"number of|count|limit|length").search(match[0]):
                yield from _amount(clause, match)


def none_of(clause: Clause) -> Iterator[Check]:
    for unit in ("bullet", "heading", "placeholder"):
        for match in clause.find(rf"\b(?:{_NOUNS[unit]})(?=\W*$| (?:or|and|in|is|are)\b|,)"):
            if clause.is_denied(match):
                clause.take(match)
                yield Count(unit, NONE)


def _amount(clause: Clause, match: re.Match[str]) -> Iterator[Check]:
    unit = next(unit for index, unit in enumerate(_NOUNS) if match[f"u{index}"])
    groups = match.groupdict()
    phrase = match["amount"] + (groups.get("trailer") or "")
    scope = _scope(clause, match, unit)
    bounds = _bounds(clause, match, phrase, unit)
    if not bounds or _is_about_something_else(clause, match, unit, scope):
        return
    if scope:
        if unit in units.IN_WORDS:
            clause.take(match)
            clause.take(scope)
            yield Count(unit, bounds, per=scope["scope"].lower())
        return
    if clause.has(r"\b(?:each|every|per)\b(?! (?:separat|divid|other|of which|one\b|section|bullet|paragraph))"):
        bounds = Bounds(bounds.least)  # what each part must have, the whole has too
    if bounds != Bounds() and (check := _counted(clause, unit, bounds)):
        clause.take(match)
        yield check


def _scope(clause: Clause, match: re.Match[str], unit: str) -> re.Match[str] | None:
    """The sentences in "keep sentences under 25 words", and in "at most 25 words per sentence"."""
    if unit in ("bullet", "section", "placeholder", "highlight"):
        return None
    after = pattern(rf" (?:long )?(?:per|a|(?:in|for|on) (?:each|every|any|a)) (?P<scope>{_SCOPE})(?: point)?\b")
    subject = rf"\b(?:(?:each|every|no|any) |(?=\w+(?: point)?s\b| ?\w+ length))(?P<scope>{_SCOPE})(?: point)?s?\b"
    earlier = [found for found in clause.find(subject) if found.end() <= match.start() and found["scope"] != unit]
    if earlier and not pattern(r",|\band\b").search(clause.text, earlier[-1].end(), match.start()):
        return earlier[-1]
    return after.match(clause.left, match.end())


def _is_about_something_else(clause: Clause, match: re.Match[str], unit: str, scope: re.Match[str] | None) -> bool:
    """As "the first two sentences", "these 3 words", "two new lines", or a bare "100-word", which is only a guide."""
    if pattern(r"\b(?:first|last|next|these|those|following|the|top|every|by)\s+$").search(clause.before(match)):
        return True
    if pattern(rf"{NUMBER} {unit}s? or {NUMBER} {unit}").search(clause.text):
        return True
    loose = unit in ("word", "character", "line") or (unit == "sentence" and match.groupdict().get("joint") == "-")
    limited = pattern(r"\b(?:limit|keep|cap|wrap|max)").search(clause.before(match) + match[0])
    return loose and is_bare(match[0]) and not limited and not scope


def _bounds(clause: Clause, match: re.Match[str], phrase: str, unit: str) -> Bounds | None:
    if clause.is_in_doubt(match):
        return None
    bounds = bounds_of(phrase, denied=clause.is_denied(match))
    if not bounds or not is_bare(phrase):
        return bounds
    context = clause.before(match) + match[0]
    if pattern(r"\bmin(?:imum)?\b").search(context):
        clause.take_all(r"\bmin(?:imum)?\b")
        return Bounds(bounds.least)
    if pattern(r"\b(?:limit|cap|wrap|max(?:imum)?)\b|\bkeep\b.* (?:to|at) ").search(context):
        clause.take_all(r"\b(?:cap|wrap|max(?:imum)?)\b")
        return Bounds(0, bounds.most)
    return Bounds(bounds.least) if unit in _AT_LEAST_IF_BARE else bounds


def _counted(clause: Clause, unit: str, bounds: Bounds) -> Count | None:
    """Paragraphs and sections are whatever the rule says divides or marks them."""
    if unit == "placeholder":
        clause.take_all(r"\b(?:represented|marked|square|brackets?)\b")
    if unit not in ("paragraph", "section"):
        return Count(unit, bounds)
    if unit == "section" and (marker := _section_marker(clause.whole_rule)):
        clause.take_all(rf"\b(?:mark|start|begin|label)\w*|\beach\b|{QUOTE}|\b{marker} [XN]\b")
        return Count("section", Bounds(bounds.least), marker)
    divider = _divider(clause.whole_rule)
    clause.take_all(_HOW_DIVIDED if clause.has(_SEPARATE) else "(?!)")
    if divider:
        return Count("part", bounds, divider)
    return Count(unit, bounds) if unit == "paragraph" else None


def _section_marker(rule: str) -> str:
    marked = pattern(r"\b(?:mark|start|begin|label|head|not|titl)\w*").search(rule)
    found = re.search(r"\b([A-Z][A-Za-z]+) (?:[XN]\b|\{\w+\}|1(?=[\"”,]))", rule)
    return found[1] if marked and found else ""


def _divider(rule: str) -> str:
    if not pattern(_SEPARATE).search(rule):
        return ""
    if stars := pattern(rf"({NUMBER}) (?:asterisk|star)").search(rule):
        return "*" * min(value_of(stars[1]), 80)
    drawn = pattern(_DIVIDER).search(rule)
    return drawn[0] if drawn else ""


def divided_answers(clause: Clause) -> Iterator[Check]:
    """A divider with no count of paragraphs or sections, as in "give two versions, separated by ******"."""
    divider = _divider(clause.whole_rule)
    if not divider or not clause.has(_SEPARATE) or not clause.has(rf"{_DIVIDER}|asterisk|⟦"):
        return
    parts = pattern(rf"{NUMBER} {_ADJECTIVES}(?:paragraph|section|part|stanza)").search(clause.whole_rule)
    if parts and not _section_marker(clause.whole_rule):  # that count has the divider
        clause.take_all(_HOW_DIVIDED)
        return
    things = rf"(?P<count>{NUMBER}) {_ADJECTIVES}(?!asterisk|star)(?:{_ANSWERS}|\w+s(?=,? (?:\w+ ){{0,3}}separated))"
    stated = pattern(things).search(clause.whole_rule)
    paired = pattern(r"\b(?:two|both)\b|\bseparat\w+ the \w+ (?:and|from) ").search(clause.whole_rule)
    count = value_of(stated["count"]) if stated else 2 if paired else 0
    clause.take_all(rf"{things}|{_ANSWERS}|\b(?:{TEXT})s\b")
    clause.take_all(_HOW_DIVIDED)
    yield Count("part", Bounds(count, count) if count else Bounds(2), divider)
