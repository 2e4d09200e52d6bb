"""One sentence of a rule, from which the grammar takes what it understands. What is left shows whether that was all."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

QUOTE = r"⟦\d+⟧"  # stands for quoted text, so that no word inside it is read as part of the rule

_QUOTED = re.compile(
    r"`+(?P<code>[^`\n]+)`+|[\"“”](?P<double>[^\"“”\n]+)[\"”“]|[「『](?P<corner>[^」』\n]+)[」』]"
    r"|(?<![A-Za-z0-9])['‘](?P<single>(?:[^'‘’\n]|(?<=\w)['’](?=\w))+)['’](?![A-Za-z0-9])"
)
_SENTENCE_END = re.compile(
    r"(?i:(?<!i\.e)(?<!e\.g)(?<!\bp)(?<!p\.s)(?<!etc)(?<!\bvs))(?<![.!?])[.!?]++\s+|\n\s*|[。！？；]|;\s"
    r"|(?:(?<=P\.S\.)|(?<=P\.S)|(?<=⟧))\s+(?=[A-Z][a-z])"
)
TEXT = (
    "response|answer|reply|output|text|document|documentation|doc|draft|content|file|page|prose|writing|copy|article"
    "|essay|report|post|story|poem|letter|email|piece|thing"
)
_VERBS = (
    r"us(?:e|es|ed|ing|age)|includ(?:e|es|ed|ing)|contain(?:s|ed|ing)?|mention(?:s|ed|ing)?|say(?:s|ing)?|ha(?:ve|s|ving)"
    r"|writ(?:e|es|ten|ing)|add(?:s|ed|ing)?|put(?:ting)?|appear(?:s|ing)?|occurs?|be|is|are|employ|incorporate|exist"
)
# Words that narrow nothing. A sentence with any other word left over was not understood in full.
_FILLER = re.compile(
    rf"(?i)(?:{TEXT})s?|{_VERBS}|please|always|must|should|shall|needs?|to|do|does|don't|doesn't|not|never|no|nor|cannot"
    r"|can't|can|may|mustn't|shouldn't|avoid|refrain|from|without|make|sure|ensure|keep|limit|stay|that|there|it|its|you"
    r"|your|our|we|the|a|an|any|all|and|or|also|but|in|of|with|at|for|by|as|on|entire|whole|entirely|total|overall|long"
    r"|length|throughout|anywhere|everywhere|ever|exact|exactly|explicitly|respond|give|provide|allowed|permitted|banned"
    r"|forbidden|prohibited|required|words?|markdown|format|this|following|instead|somewhere|strictly|completely"
)
_NEGATIVE = (
    r"(?:\b(?:not|never|no|cannot|without|avoid(?:s|ing)?|refrain(?:ing)?|exclud(?:e|ing)|omit|ban|banned|forbid"
    r"|forbidden|prohibited|remove|stop|neither|none)\b|n't\b)"
)
_LINK = (
    rf"{_VERBS}|from|to|any|the|a|an|of|ever|even|single|one|allowed|either|following|these|exact|(?:key)?words?|terms?"
    r"|phrases?|letters?|in|all|go|run|make|it|should|must|may|can|sentence|paragraph|line|heading|bullet|longer|want|anything"
    rf"|(?:[\w⟦⟧-]+,? ){{1,4}}n?or"
)
_DENIED_BEFORE = re.compile(rf"(?i){_NEGATIVE}(?:[\s:]+(?:{_LINK}))*[\s:]*\Z")
_DENIED_AFTER = re.compile(
    r"(?i)[\s,]*(?:(?:that|which|is|are|should|must|shall|may|can|do|does|will|to|be|strictly|at|all|also)\s*)*"
    rf"(?:(?:\bnot|n't|never|cannot|(?<=can)not)\s+(?:to\s+)?(?:be\s+)?(?:{_VERBS}|allowed|permitted|in|show|present)\b"
    r"|(?:banned|forbidden|prohibited|avoided|disallowed|excluded|omitted)\b)"
)
_REACH = 120  # characters in which a negation is looked for


class Quote(NamedTuple):
    text: str
    is_code: bool = False


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use: most books need few of the grammar's patterns."""
    return re.compile(source, re.IGNORECASE)


def masked(rule: str) -> tuple[str, list[Quote]]:
    quotes: list[Quote] = []

    def hide(match: re.Match[str]) -> str:
        quotes.append(Quote(match[match.lastgroup or 0], match.lastgroup == "code"))
        return f"⟦{len(quotes) - 1}⟧"

    return _QUOTED.sub(hide, re.sub("[⟦⟧]", "", rule)).replace("’", "'"), quotes


def sentences(masked_rule: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(masked_rule) if sentence.strip()]


def is_filler(words: str) -> bool:
    return all(_FILLER.fullmatch(word) for word in re.findall(rf"{QUOTE}|\w+(?:'\w+)?", words))


class Clause:
    def __init__(self, text: str, quotes: Sequence[Quote], whole_rule: str, *, in_brief: bool) -> None:
        self.in_brief = in_brief  # there, "use X" is a demand of this text; in a book it may be only a way of writing
        self.text, self.quotes = text, quotes
        self.whole_rule = whole_rule  # with its quotations written out, for what another sentence settles
        self.left = text  # with blanks for what has been taken

    def find(self, source: str) -> Iterator[re.Match[str]]:
        """The matches in what is left, as long as nothing has taken them since."""
        for match in pattern(source).finditer(self.left):
            if self.left[match.start() : match.end()] == match[0]:
                yield match

    def first(self, source: str) -> re.Match[str] | None:
        return pattern(source).search(self.left)

    def take(self, match: re.Match[str] | None, group: int | str = 0) -> None:
        if match:
            start, end = match.span(group)
            self.left = self.left[:start] + "·" * (end - start) + self.left[end:]

    def take_all(self, source: str) -> None:
        for match in self.find(source):
            self.take(match)

    def has(self, source: str) -> bool:
        return bool(pattern(source).search(self.text))

    def before(self, match: re.Match[str]) -> str:
        return self.text[max(0, match.start() - _REACH) : match.start()]

    def is_denied(self, match: re.Match[str]) -> bool:
        return bool(_DENIED_BEFORE.search(self.before(match)) or _DENIED_AFTER.match(self.text, match.end()))

    def is_in_doubt(self, match: re.Match[str]) -> bool:
        """Whether a negation stands a few words before it, which may or may not reach it."""
        near = pattern(rf"{_NEGATIVE}(?: (?!and\b|but\b|with\b)[\w']+){{0,3}} \Z").search(self.before(match))
        return bool(near) and not self.is_denied(match)

    def quoted(self, text: str) -> list[Quote]:
        return [self.quotes[int(number)] for number in re.findall(r"⟦(\d+)⟧", text)]

    def spelled(self, text: str) -> str:
        """A quotation's own text, or bare words with any quotations put back."""
        if re.fullmatch(rf"{QUOTE}\W*", text):
            return self.quoted(text)[0].text
        return re.sub(QUOTE, lambda match: f'"{self.quoted(match[0])[0].text}"', text)

    @property
    def is_understood(self) -> bool:

        return is_filler(self.left)
