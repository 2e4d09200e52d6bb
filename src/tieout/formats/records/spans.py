"""Cutting text into lines, blocks and fields without losing track of where each piece lies."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from tieout.document import Node, Role

WORD = re.compile(r"\S+")


class Span(NamedTuple):
    """A stretch of a file. Patterns run on the whole source, so their offsets need no adjusting."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def blank(self) -> bool:
        return not self.text.strip()

    @property
    def indented(self) -> bool:
        return self.source.startswith((" ", "\t"), self.start, self.end)

    def at(self, start: int, end: int | None = None) -> Span:
        """Another stretch of the same file; it ends where this one does unless told otherwise."""
        return Span(self.source, start, self.end if end is None else end)

    def strip(self) -> Span:
        text = self.text
        kept = text.strip()
        start = self.start + (len(text) - len(text.lstrip()) if kept else 0)
        return Span(self.source, start, start + len(kept))

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.source, self.start, self.end)

    def fullmatch(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.fullmatch(self.source, self.start, self.end)

    def finditer(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.source, self.start, self.end)

    def split(self, separator: str) -> list[Span]:
        pieces, start = [], self.start
        for piece in self.text.split(separator):
            pieces.append(Span(self.source, start, start + len(piece)))
            start += len(piece) + len(separator)
        return pieces

    def leaf(
        self, name: str = "", role: Role = Role.DATA, read: Callable[[str], str] = str, kind: str = "field"
    ) -> Node:
        """This text, trimmed, as a value. `read` turns its spelling into what it says."""
        span = self.strip()
        return Node(kind, span.start, span.end, name, read(span.text), role)

    def comment(self) -> Node:
        return self.leaf(role=Role.COMMENT, kind="comment")

    def syntax(self) -> Node:
        return self.leaf(role=Role.SYNTAX, kind="marker")

    def loose(self) -> Node:
        """A line that fits no rule."""
        return self.leaf(kind="line")


def whole(text: str) -> Span:
    return Span(text, 0, len(text))


def group(match: re.Match[str], name: str | int = 0) -> Span:
    return Span(match.string, *match.span(name))


def joined(spans: Sequence[Span]) -> Span:
    return spans[0].at(spans[0].start, spans[-1].end)


def lines(span: Span) -> list[Span]:
    """The lines that hold something, with their indentation."""
    return [line for line in span.split("\n") if not line.blank]


def touching(source: str, end: int, start: int) -> bool:
    """Whether no blank line lies between two offsets."""
    return source.count("\n", end, start) <= 1


def runs(spans: Iterable[Span], continues: Callable[[list[Span], Span], bool]) -> list[list[Span]]:
    """Consecutive spans, gathered for as long as the next one continues the run so far."""
    found: list[list[Span]] = []
    for span in spans:
        if found and continues(found[-1], span):
            found[-1].append(span)
        else:
            found.append([span])
    return found


def follows(run: Sequence[Span], line: Span) -> bool:
    return touching(line.source, run[-1].end, line.start)


def paragraphs(span: Span) -> list[list[Span]]:
    """Blocks of lines, parted by blank lines."""
    return runs(lines(span), follows)


def sections(spans: Iterable[Span], opener: re.Pattern[str]) -> list[list[Span]]:
    """Blocks that begin at each line matching `opener`. Lines before the first make a block too."""
    return runs(spans, lambda _, line: not line.match(opener))


def folded(span: Span) -> list[list[Span]]:
    """Each line together with the indented lines directly below it."""
    return runs(lines(span), lambda run, line: line.indented and follows(run, line))


def by_groups(match: re.Match[str], read: Callable[[str], str] = str) -> list[Node]:
    """A value for each named group that holds something. A group named `comment` is one."""
    spans = sorted((match.span(name), name) for name, text in match.groupdict().items() if text and text.strip())
    return [
        group(match, name).comment() if name == "comment" else group(match, name).leaf(name, read=read)
        for _, name in spans
    ]


def by_columns(line: Span, starts: dict[str, int], derived: Collection[str] = ()) -> list[Node]:
    """A value for each fixed column that holds something. Each runs up to the next, so nothing falls between."""
    edges = [*(min(line.start + start, line.end) for start in starts.values()), line.end]
    cells = (
        line.at(start, end).leaf(name, Role.DERIVED if name in derived else Role.DATA)
        for name, start, end in zip(starts, edges, edges[1:], strict=False)
    )
    return [cell for cell in cells if cell.text]


def by_position(cells: Iterable[Span], names: Iterable[str], rest: str = "extra") -> list[Node]:
    return [cell.leaf(name) for cell, name in zip(cells, chain(names, repeat(rest)), strict=False)]


def words(span: Span) -> list[Span]:
    return [group(match) for match in span.finditer(WORD)]


def unwrap(text: str) -> str:
    return " ".join(text.split())


def unquote(text: str) -> str:
    """The content of a double-quoted string; anything else as it is."""
    if len(text) > 1 and text[0] == text[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text
