"""A rule, and the exact checks that it can be compiled into. Each check says in words what it tests."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Where = Literal["prose", "headings", "code", "all"]

_LONGEST_QUOTE = 80


def quoted(text: str, longest: int = _LONGEST_QUOTE) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def either(texts: Iterable[str]) -> str:
    return " or ".join(map(quoted, texts))


@dataclass(frozen=True, slots=True)
class Term:
    """A word or phrase, or a regular expression, and where to look for it."""

    text: str
    is_pattern: bool = False
    cased: bool = False
    whole_words: bool = True
    where: Where = "prose"
    name: str = ""  # what people call a pattern

    def __str__(self) -> str:
        return self.name or (f"/{self.text}/" if self.is_pattern else quoted(self.text))


@dataclass(frozen=True, slots=True)
class Bounds:
    least: int = 0
    most: int | None = None

    def hold(self, count: int) -> bool:
        return count >= self.least and (self.most is None or count <= self.most)

    def __str__(self) -> str:
        if self.most is None:
            return f"at least {self.least:,}"
        if self.least == self.most:
            return f"exactly {self.most:,}" if self.most else "no"
        return f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"


SOME = Bounds(1)
NONE = Bounds(0, 0)


@dataclass(frozen=True, slots=True)
class Ban:
    term: Term
    instead: tuple[str, ...] = ()  # "" stands for leaving it out, and $1 for a pattern's first group
    exceptions: tuple[Term, ...] = ()  # in these it is allowed
    note: str = ""  # the book's own message, where %s is the text found

    def __str__(self) -> str:
        return f"no {self.term}" + f", but {either(self.instead)}" * bool(self.instead)


@dataclass(frozen=True, slots=True)
class Use:
    """The terms, taken together, occur so often."""

    terms: tuple[Term, ...]
    bounds: Bounds = SOME

    def __str__(self) -> str:
        times = f", {self.bounds} time{'s' * ((self.bounds.most or self.bounds.least) != 1)}"
        return f"uses {' or '.join(map(str, self.terms))}" + times * (self.bounds != SOME)


@dataclass(frozen=True, slots=True)
class Count:
    unit: str  # one of `units.UNITS`
    bounds: Bounds
    mark: str = ""  # the letter, the divider between parts, or the word that opens a section
    per: str = ""  # one of `units.SCOPES`, where each of those is counted apart

    def noun(self, count: int) -> str:
        if self.unit == "letter":
            return f"of {quoted(self.mark)}"
        marked = {"part": f" divided by {self.mark}", "section": f" marked “{self.mark} N”"}.get(self.unit, "")
        return f"{self.unit}{'s' * (count != 1)}{marked}"

    def __str__(self) -> str:
        amount = "none" if self.bounds == NONE and self.unit == "letter" else self.bounds
        return f"{amount} {self.noun(self.bounds.most or self.bounds.least)}" + f" in each {self.per}" * bool(self.per)


@dataclass(frozen=True, slots=True)
class Start:
    text: str
    paragraph: int = 0  # from 1, or -1 for the last. 0 is the very start of the text

    def __str__(self) -> str:
        subject = {0: "", -1: "the last paragraph "}.get(self.paragraph, f"paragraph {self.paragraph} ")
        return f"{subject}starts with {quoted(self.text)}"


@dataclass(frozen=True, slots=True)
class End:
    text: str

    def __str__(self) -> str:
        return f"ends with {quoted(self.text)}"


@dataclass(frozen=True, slots=True)
class Postscript:
    marker: str = "P.S."

    def __str__(self) -> str:
        return f"has a postscript that starts with {self.marker}"


@dataclass(frozen=True, slots=True)
class Language:
    name: str  # a key of `languages.CODES`

    def __str__(self) -> str:
        return f"is in {self.name.title()}"


@dataclass(frozen=True, slots=True)
class Form:
    name: Literal["in lower case", "in capitals", "valid JSON", "inside double quotation marks"]

    def __str__(self) -> str:
        return f"is all {self.name}"


LOWER, UPPER = Form("in lower case"), Form("in capitals")
JSON, QUOTED = Form("valid JSON"), Form("inside double quotation marks")

Check = Ban | Use | Count | Start | End | Postscript | Language | Form


def is_local(check: Check) -> bool:
    """Whether any passage can be held to it. The other checks are about a text as a whole."""
    return isinstance(check, Ban) or (isinstance(check, Count) and (bool(check.per) or check.bounds == NONE))


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    text: str  # as the book words it
    book: str
    line: int | None = None
    checks: tuple[Check, ...] = ()
    needs_judge: bool = False  # it says more than its checks test
    under: str = ""  # the heading or lead-in that it stands under
    advice: bool = False  # the book suggests it, and does not insist
    priority: int = 0  # higher comes first
    files: tuple[str, ...] = ()  # glob patterns; with none, it holds for every file

    @property
    def place(self) -> str:
        return f"{self.book}:{self.line}" if self.line else self.book
