"""Lines of a text and the nodes made from them, for readers that work a line at a time."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tieout.document import Node, Role

_CJK = "[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003134f]"
_FIRST_CJK = "\u2e80"


class Line(NamedTuple):
    """A line without the white space around it. A blank line has no text."""

    start: int
    end: int
    text: str
    indent: int

    def leaf(self, kind: str, role: Role, name: str = "") -> Node:
        return Node(kind, self.start, self.end, name, self.text, role)


def trim(text: str, start: int, end: int) -> Line:
    """What lies between two offsets, without the white space around it."""
    raw = text[start:end]
    body = raw.strip()
    if not body:
        return Line(start, start, "", 0)
    margin = len(raw) - len(raw.lstrip())
    return Line(start + margin, start + margin + len(body), body, len(raw[:margin].expandtabs(4)))


def split_lines(text: str, start: int = 0, end: int | None = None) -> list[Line]:
    lines = []
    for raw in text[start:end].split("\n"):
        lines.append(trim(text, start, start + len(raw)))
        start += len(raw) + 1
    return lines


def cjk_count(text: str) -> int:
    """The characters of scripts that have no spaces. The pattern is slow to compile, and most texts never need it."""
    return 0 if text.isascii() or max(text) < _FIRST_CJK else len(re.findall(_CJK, text))


def unwrap(lines: Iterable[str]) -> str:
    """Join wrapped lines with one space, or with none between two characters of a script that has no spaces."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and cjk_count(parts[-1][-1] + line[0]) < 2:
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def record(kind: str, children: Sequence[Node], key: str = "", ordered: bool = True) -> Node:
    """A record that reaches from its first child to its last."""
    return Node(kind, children[0].start, children[-1].end, children=tuple(children), ordered=ordered, key=key)
