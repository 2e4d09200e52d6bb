"""TOML. tomllib judges the file, so the scanner here only has to find where things are in a valid one."""

import re
import tomllib
from dataclasses import dataclass, field

from tieout import limits
from tieout.document import Node
from tieout.formats.base import ParseError
from tieout.formats.trees import nodes

_LINE_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'"""
_KEY_PART = re.compile(rf"[ \t]*({_LINE_STRING}|[A-Za-z0-9_-]+)[ \t]*(\.?)")
_SCALAR = re.compile(
    r'(?P<string>"""(?:[^\\]|\\.)*?"{3,5}|'
    rf"'''.*?'{{3,5}}|{_LINE_STRING})"
    r"|(?P<boolean>true|false)|(?P<date>\d{4}-\d\d-\d\d(?:[Tt ]\d[\w:.+-]*)?|\d\d:[\d:.]+)|(?P<number>[\w.+-]+)",
    re.DOTALL,
)
# tomllib takes time and memory by the square of the parts in a key, so too many are refused before it sees them.
_DEEP_KEY = re.compile(
    rf"(?m)(?:^|[{{,])[ \t]*+\[{{0,2}}(?:[ \t]*+(?:{_LINE_STRING}|[\w-]++)[ \t]*+\.){{{limits.MAX_DEPTH}}}"
)
_GAP = re.compile(r"[\s,=]*(#[^\n]*)?")


@dataclass
class _Table:
    """A table or an array of tables that later lines may still add to."""

    name: str
    start: int
    end: int
    depth: int
    is_array: bool = False
    header: Node | None = None
    entries: list["_Table | Node"] = field(default_factory=list)

    def descend(self, name: str, start: int, *, is_array: bool = False) -> "_Table":
        """Spans cannot overlap, so a table that the file leaves and comes back to becomes a second record."""
        last = self.entries[-1] if self.entries else None
        if not isinstance(last, _Table) or last.name != name:
            last = _Table(name, start, start, self.depth + 1, is_array)
            self.entries.append(last)
        if last.is_array and not is_array:
            element = last.entries[-1]
            assert isinstance(element, _Table)
            return element
        return last

    def node(self) -> Node:
        limits.check_depth(self.depth)
        children = [entry.node() if isinstance(entry, _Table) else entry for entry in self.entries]
        end = max(self.end, children[-1].end) if children else self.end
        if children and self.header:
            children.insert(0, self.header)
        return (nodes.sequence if self.is_array else nodes.mapping)(self.start, end, children, self.name)


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.comments: list[Node] = []

    def peek(self) -> str:
        """The next character that matters."""
        while (gap := _GAP.match(self.text, self.at)) and gap.end() > self.at:
            self.at = gap.end()
            if gap[1]:
                self.comments.append(nodes.comment(self.text, *gap.span(1)))
        return self.text[self.at : self.at + 1]

    def path(self) -> tuple[list[str], int]:
        """The parts of a dotted key, and where it ends."""
        names = []
        while part := _KEY_PART.match(self.text, self.at):
            names.append(_unquote(part[1]) if part[1][0] in "\"'" else part[1])
            self.at = part.end()
            if not part[2]:
                return names, part.end(1)
        raise ParseError("expected a key", self.at)

    def file(self) -> Node:
        root = current = _Table("", 0, 0, 1)
        while ahead := self.peek():
            if ahead == "[":
                self.close(current)
                current = self.header(root)
            else:
                self.assign(current)
        self.close(current)
        return nodes.document(self.text, [root.node()] if root.entries else [], self.comments)

    def close(self, table: _Table) -> None:
        """A table keeps the comments that follow it, except those directly above the next header."""
        edge = self.at
        for comment in reversed(self.comments if table.entries else ()):
            if comment.start < table.end:
                break
            own_line = not self.text[self.text.rfind("\n", 0, comment.start) + 1 : comment.start].strip()
            if self.at == len(self.text) or not own_line or self.text.count("\n", comment.end, edge) > 1:
                table.end = comment.end
                break
            edge = comment.start

    def header(self, root: _Table) -> _Table:
        start = self.at
        brackets = 2 if self.text.startswith("[[", start) else 1
        self.at += brackets
        names, _ = self.path()
        self.at += brackets
        table = root
        for name in names[:-1]:
            table = table.descend(name, start)
        if brackets == 2:
            array = table.descend(names[-1], start, is_array=True)
            table = _Table("", start, self.at, array.depth + 1)
            array.entries.append(table)
        else:
            table = table.descend(names[-1], start)
        table.end = self.at
        if self.text[start : self.at] != f"[{table.name}]" or table.entries:
            header = nodes.syntax("table header", self.text, start, self.at)
            if table.entries:  # its sub-tables came first
                table.entries.append(header)
            else:
                table.header = header
        return table

    def assign(self, table: _Table) -> None:
        start = self.at
        names, key_end = self.path()
        value = self.value(table.depth + len(names))
        table.end = value.end
        for name in names[:-1]:
            table = table.descend(name, start)
        table.entries.append(nodes.member(self.text, nodes.Key(names[-1], start, key_end), value, self.comments))

    def value(self, depth: int) -> Node:
        ahead, start = self.peek(), self.at
        if ahead in ("[", "{"):
            limits.check_depth(depth)
        if ahead == "[":
            self.at += 1
            items = []
            while self.peek() != "]":
                items.append(self.value(depth + 1))
            self.at += 1
            return nodes.sequence(start, self.at, items)
        if ahead == "{":
            self.at += 1
            table = _Table("", start, start, depth)
            while self.peek() != "}":
                self.assign(table)
            self.at = table.end = self.at + 1
            return table.node()
        scalar = _SCALAR.match(self.text, start)
        if not scalar or not scalar.lastgroup:
            raise ParseError("expected a value", start)
        self.at = scalar.end()
        # JSON and YAML have no dates, so a date is a string as it is there.
        kind = "string" if scalar["date"] else scalar.lastgroup
        return Node(kind, start, self.at, text=_unquote(scalar[0]) if scalar["string"] else scalar[0])


def _unquote(source: str) -> str:
    if "\\" in source or source.startswith(('"""', "'''")):
        return str(tomllib.loads(f"value = {source}")["value"])
    return source[1:-1]


def read(text: str) -> Node:
    if _DEEP_KEY.search(text):
        raise limits.too_deep()
    try:
        tomllib.loads(text)
    except ValueError as error:
        message, _, place = str(error).rpartition(" (at ")
        offset = len(text)
        if position := re.match(r"line (\d+), column (\d+)", place):
            offset = sum(len(line) + 1 for line in text.split("\n")[: int(position[1]) - 1]) + int(position[2]) - 1
        message = message or place
        raise ParseError(message[0].lower() + message[1:], offset) from None
    return _Scanner(text).file()
