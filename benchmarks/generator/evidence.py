"""Where a fault is, found by comparing the faithful file with its damaged twin, and whether a finding points there."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from generator.specimen import leaves
from tieout.document import Document, Node, Role
from tieout.report import Finding

MAX_SPAN = 40  # lines that a finding may cover and still point somewhere
_MIN_QUOTE, _MAX_QUOTE = 4, 40


class Evidence(NamedTuple):
    file: str
    lines: frozenset[int]  # of the damaged file
    addresses: frozenset[str]
    quotes: frozenset[str]  # text that occurs at the fault and nowhere else
    content: str  # all that the fault removed or added

    def is_named_by(self, finding: Finding) -> bool:
        sides = [side for side in (finding.before, finding.after) if side]
        said = [_squeezed(text) for text in (finding.message, *(side.text for side in sides))]
        if any(quote in text for quote in self.quotes for text in said):
            return True
        if any(side.address in self.addresses for side in sides):
            return True
        after = finding.after
        if after is None or after.line is None or after.file != self.file:
            return False
        span = range(after.line, (after.end_line or after.line) + 1)
        return len(span) <= MAX_SPAN and not self.lines.isdisjoint(span)


def locate(good: Document, bad: Document) -> Evidence | None:
    """None if the two say the same, so that the fault is not one."""
    old, new = _content(good), _content(bad)
    if bad.format != good.format or (bad.unreadable and not good.unreadable):
        # The trees are not comparable, so lines stand in for values.
        old, new = _lines(good), _lines(bad)
    gone, come, resumes = _difference(old, new)
    if not gone and not come:
        return None

    offsets = [(node.start, node.end) for node in come] or [(resumes, resumes)]
    lines = {
        line
        for start, end in offsets
        for line in range(bad.text.count("\n", 0, start), bad.text.count("\n", 0, end) + 3)  # one more either side
    }
    quotes: set[str] = set()
    for document, nodes in ((good, gone), (bad, come)):
        whole = _squeezed(document.text)
        spellings = (text for node in nodes for text in (node.text, _line_at(document, node.start)))
        candidates = Counter(_squeezed(text)[:_MAX_QUOTE] for text in spellings)
        # The copy and its original both count as the place of a duplicate.
        allowed = 2 if document is bad and not gone else 1
        quotes |= {text for text in candidates if len(text) >= _MIN_QUOTE and whole.count(text) <= allowed}
    addresses = frozenset(node.address for node in gone + come if node.address)
    content = "\n".join(node.text for node in gone + come)
    return Evidence(bad.name, frozenset(lines), addresses, frozenset(quotes), content)


def _content(document: Document) -> list[Node]:
    return [leaf for leaf in leaves(document.root) if leaf.role not in (Role.SYNTAX, Role.DERIVED) and leaf.text]


def _lines(document: Document) -> list[Node]:
    nodes, start = [], 0
    for line in document.text.split("\n"):
        nodes.append(Node("line", start, start + len(line), text=line))
        start += len(line) + 1
    return nodes


def _difference(old: list[Node], new: list[Node]) -> tuple[list[Node], list[Node], int]:
    """The values that went, those that came, and the offset in the new text where the two first differ."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i].text != new[i].text), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i].text != new[-1 - i].text), shortest - head)
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(gone) == len(come):  # a swap leaves everything between its two places alone
        pairs = [(one, other) for one, other in zip(gone, come, strict=True) if one.text != other.text]
        gone, come = [one for one, _ in pairs], [other for _, other in pairs]
    return gone, come, new[head].start if head < len(new) else new[-1].end if new else 0


def _line_at(document: Document, offset: int) -> str:
    start, end = document.text.rfind("\n", 0, offset) + 1, document.text.find("\n", offset)
    return document.text[start : end if end >= 0 else None]


def _squeezed(text: str) -> str:
    return " ".join(text.split())
