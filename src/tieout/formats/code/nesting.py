"""Fold logical lines into statements and blocks, by brackets, keywords, indentation and section heads."""

import re
from dataclasses import dataclass, field

from tieout.document import Node, Problem
from tieout.formats.code.language import Language
from tieout.formats.code.scanner import Item, extend_head, logical_lines
from tieout.formats.code.spans import record

_DEEPEST = 32  # what nests deeper is kept flat, so that no reader of the tree runs out of stack
_RECOVERY = 4  # how many unclosed brackets one closing bracket may abandon
_KEYWORD = ""  # on the stack of open brackets, a block that a keyword opened


@dataclass(slots=True)
class _Frame:
    """A line whose brackets are still open, and the lines read since."""

    head: Item
    depth: int
    enclosed: bool  # by brackets, inside which indentation means nothing
    body: list[Item] = field(default_factory=list)


class _Folder:
    def __init__(self, language: Language, problems: list[Problem]) -> None:
        self.language = language
        self.problems = problems
        self.opener_of = dict(zip(language.brackets[1::2], language.brackets[::2], strict=True))
        brackets = f"[{re.escape(language.brackets)}]" if language.brackets else "(?!)"
        self.marks = re.compile(f"(?P<begin>{language.begin})|(?P<end>{language.end})|{brackets}")
        self.definitions = [(kind, re.compile(pattern)) for kind, pattern in language.definitions]
        self.decorator = re.compile(language.decorator)
        self.section = re.compile(language.section)
        self.open: list[tuple[str, str, int]] = []  # the bracket, how it was written, and where

    def fold(self, items: list[Item]) -> list[Node]:
        top: list[Item] = []
        frames: list[_Frame] = []
        for item in items:
            before = len(self.open)
            lowest = self._balance(item)
            after = len(self.open)
            while len(frames) > 1 and lowest <= frames[-2].depth:
                self._close(frames, top)
            if frames and lowest <= frames[-1].depth:
                # "} else {" and ") -> int:" belong to the block that they carry on.
                frame = frames[-1]
                self._flush(frame, len(frames))
                frame.head.nodes += item.nodes
                frame.head.code = item.code
                if frame.enclosed:
                    extend_head(frame.head, item.head)
                if after <= frame.depth:
                    self._close(frames, top)
                elif self.open[-1][0] == "{":
                    frame.head.shape = "block"
                continue
            siblings = frames[-1].body if frames else top
            if after <= before or len(frames) >= _DEEPEST:
                siblings.append(item)
                continue
            bracket = self.open[-1][0]
            if item.code[0] == "{" and siblings and self._awaits_body(siblings[-1]) and not item.detached:
                opener, item = item, siblings.pop()
                item.nodes += opener.nodes
                extend_head(item, opener.head)
            braces_nest = bracket == "{" and not self.language.indented
            item.kind, item.shape = "code", "block" if braces_nest or bracket == _KEYWORD else "statement"
            frames.append(_Frame(item, before, bracket != _KEYWORD))
        self._abandon(0)
        while frames:
            self._close(frames, top)
        return self._arrange(self._statements(top) if self.language.statement else top, 0, enclosed=False)

    def _awaits_body(self, item: Item) -> bool:
        return item.kind == "code" and item.shape != "block" and item.code[-1] not in ";,}"

    def _balance(self, item: Item) -> int:
        """Track the brackets and keywords of a line. Returns the lowest depth reached."""
        lowest, offset = len(self.open), item.nodes[0].start
        for mark in self.marks.finditer(item.code):
            if mark.lastgroup == "begin" or not (mark.lastgroup or mark[0] in self.opener_of):
                self.open.append((_KEYWORD if mark.lastgroup else mark[0], mark[0].split()[0], offset))
                continue
            wanted = _KEYWORD if mark.lastgroup else self.opener_of[mark[0]]
            loose = not mark.lastgroup and mark[0] in self.language.loose
            recent = [bracket for bracket, _, _ in reversed(self.open[-1 if loose else -_RECOVERY :])]
            if wanted in recent:
                self._abandon(len(self.open) - recent.index(wanted))
                self.open.pop()
                lowest = min(lowest, len(self.open))
            elif not loose:
                self.problems.append(Problem(f"'{mark[0].strip()}' closes nothing", offset))
        return lowest

    def _abandon(self, depth: int) -> None:
        self.problems += (Problem(f"'{word}' is never closed", offset) for _, word, offset in self.open[depth:])
        del self.open[depth:]

    def _flush(self, frame: _Frame, depth: int) -> None:
        frame.head.nodes += self._arrange(frame.body, depth, enclosed=frame.enclosed)
        frame.body = []

    def _close(self, frames: list[_Frame], top: list[Item]) -> None:
        self._flush(frames[-1], len(frames))
        head = frames.pop().head
        (frames[-1].body if frames else top).append(head)

    def _statements(self, items: list[Item]) -> list[Item]:
        """Join lines up to each semicolon."""
        starts = re.compile(self.language.statement)
        joined: list[Item] = []
        unfinished = -1
        for item in items:
            if item.code and unfinished >= 0 and not starts.match(item.code):
                first = joined[unfinished]
                first.nodes += (node for later in (*joined[unfinished + 1 :], item) for node in later.nodes)
                del joined[unfinished + 1 :]
                first.shape = "statement"
                extend_head(first, item.head)
            else:
                unfinished = len(joined) if item.code else unfinished
                joined.append(item)
            if item.code.endswith(";"):
                unfinished = -1
        return joined

    def _arrange(self, items: list[Item], depth: int, *, enclosed: bool) -> list[Node]:
        if self.language.indented and not enclosed:
            return self._finish(self._indented(items, _DEEPEST >> depth))
        return self._finish(self._sections(items))

    def _sections(self, items: list[Item]) -> list[Item]:
        heads = [index for index, item in enumerate(items) if self.section.match(item.code)]
        if not heads:
            return items
        arranged = items[: heads[0]]
        for start, stop in zip(heads, [*heads[1:], len(items)], strict=True):
            last = stop
            while stop < len(items) and items[last - 1].kind == "comment" and not items[last].detached:
                last -= 1
            self._adopt(items[start], items[start + 1 : last])
            arranged += (items[start], *items[last:stop])
        return arranged

    def _indented(self, items: list[Item], deepest: int) -> list[Item]:
        # A comment set further left than the code below it does not end the block that it interrupts.
        below = 0
        for item in reversed(items):
            if item.kind == "comment":
                item.indent = max(item.indent, below)
            else:
                below = item.indent
        levels: list[list[Item]] = [[]]
        for item in items:
            closed = False
            while len(levels) > 1 and item.indent <= levels[-2][-1].indent:
                body = levels.pop()
                self._adopt(levels[-1][-1], body)
                closed = True
            above = levels[-1][-1] if levels[-1] else None
            if above and closed and item.kind == "closer" and item.indent == above.indent:
                above.nodes += item.nodes
            elif above and above.kind == "code" and item.indent > above.indent and len(levels) <= deepest:
                levels.append([item])
            else:
                levels[-1].append(item)
        while len(levels) > 1:
            body = levels.pop()
            self._adopt(levels[-1][-1], body)
        return levels[0]

    def _adopt(self, head: Item, body: list[Item]) -> None:
        head.nodes += self._finish(body)
        head.shape = "block"

    def _name(self, item: Item) -> tuple[str, str]:
        """The kind of record that an item makes, if any, and its key."""
        if item.kind == "code":
            for kind, pattern in self.definitions:
                if found := pattern.match(item.head):
                    return kind, ".".join(part.strip() for part in found.groups() if part)
        return ("" if item.shape == "line" else item.shape), ""

    def _finish(self, items: list[Item]) -> list[Node]:
        """Make records, each with the comments and decorators directly above it."""
        nodes: list[Node] = []
        attached = 0  # where in `nodes` the run of comments and decorators starts
        for item in items:
            if item.detached:
                attached = len(nodes)
            kind, key = self._name(item)
            if not kind:
                nodes += item.nodes
            else:
                start = len(nodes) if kind == "statement" else attached
                nodes[start:] = [record(kind, nodes[start:] + item.nodes, key, kind not in self.language.unordered)]
            if item.kind != "comment" and not (kind in ("", "statement") and self.decorator.match(item.head)):
                attached = len(nodes)
        return nodes


def parse(text: str, language: Language) -> tuple[Node, list[Problem]]:
    """The tree of a program, and whatever was left unbalanced in it."""
    problems: list[Problem] = []
    nodes = _Folder(language, problems).fold(logical_lines(text, language, problems))
    return Node("file", 0, len(text), children=tuple(nodes), ordered="file" not in language.unordered), problems
