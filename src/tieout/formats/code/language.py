"""What the engine needs to know about a language. Patterns stay strings, so that unused languages cost nothing."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

NEVER = "(?!)"


class Token(NamedTuple):
    """A stretch of text in which brackets and comment markers mean nothing."""

    kind: Literal["remark", "comment", "docstring", "string"]  # a remark runs to the end of its line
    opener: str
    rest: str = ""  # may refer back to the opener's groups. Where it does not match, the token was left open


@dataclass(frozen=True, slots=True, eq=False)
class Language:
    """Patterns about structure see a line with its comments and strings blanked; `definitions` see the strings too."""

    tokens: tuple[Token, ...]  # the first that matches wins
    brackets: str = "()[]{}"  # in pairs
    loose: str = ""  # closing brackets that also occur alone
    begin: str = NEVER  # opens a block that `end` closes
    end: str = NEVER
    closer: str = NEVER  # like `end`, a line that says nothing itself, though no `begin` pairs with it
    continues: str = NEVER  # found in a line that runs on into the next
    resumes: str = NEVER  # starts a line that carries on the one before
    statement: str = ""  # starts a statement that runs to its semicolon
    section: str = NEVER  # starts a block that runs to the next such line
    indented: bool = False  # whether deeper lines belong to the line above
    recipes: bool = False  # whether a leading tab is part of a line
    decorator: str = NEVER  # belongs to the definition below it
    definitions: tuple[tuple[str, str], ...] = ()  # (kind, a pattern for its head whose groups make up the name)
    unordered: tuple[str, ...] = ()  # the kinds of record, "file" among them, whose parts may come in any order


def remark(marker: str) -> Token:
    return Token("remark", marker, r"[^\n]*")


def comment(opener: str, closer: str) -> Token:
    return Token("comment", opener, f"(?s:.*?){closer}")


def verbatim(pattern: str) -> Token:
    """Code that must not be looked into, such as a directive that starts like a comment."""
    return Token("string", pattern)


def quoted(quote: str, *, multiline: bool = False, escapes: bool = True, after: str = "") -> Token:
    """A string between two of the same character."""
    stops = quote + ("" if multiline else r"\n")
    body = rf"(?:[^{stops}\\]++|\\(?s:.))*+" if escapes else f"[^{stops}]*+"
    return Token("string", after + quote, body + quote)
