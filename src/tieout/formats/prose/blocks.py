"""The parts that markup languages share: paragraphs, sections, lists, tables and code blocks."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tieout.document import Node, Role
from tieout.formats.code.spans import Line, record, trim, unwrap

DEEPEST = 16  # lists and environments that nest deeper are kept flat, so that no reader runs out of stack

_PIPE = re.compile(r"\\.|\|")


class Heading(NamedTuple):
    """Opens a section that runs to the next heading of its level or above."""

    level: int
    title: str
    nodes: tuple[Node, ...]
    kind: str = "section"


Part = Node | Heading


def prose(kind: str, lines: Sequence[Line], role: Role = Role.PROSE) -> Node:
    """One value from wrapped lines, the first and last of which are not blank."""
    return Node(kind, lines[0].start, lines[-1].end, text=unwrap(line.text for line in lines), role=role)


def each_line(lines: Iterable[Line], role: Role = Role.CODE) -> list[Node]:
    return [line.leaf("line", role) for line in lines if line.text]


def until(lines: Sequence[Line], start: int, stop: Callable[[Line], object]) -> int:
    """The index of the first line from `start` on that `stop` accepts, else the number of lines."""
    while start < len(lines) and not stop(lines[start]):
        start += 1
    return start


def block_end(lines: Sequence[Line], start: int, indent: int) -> int:
    """Where the lines from `start` on that are deeper than `indent` end, leaving out blank lines at the end."""
    end = until(lines, start, lambda line: line.text and line.indent <= indent)
    while end > start and not lines[end - 1].text:
        end -= 1
    return end


def sections(parts: Iterable[Part]) -> list[Node]:
    """Nest what follows each heading beneath it."""
    stack: list[tuple[Heading, list[Node]]] = [(Heading(-1, "", ()), [])]

    def close(level: int) -> None:
        while stack[-1][0].level >= level:
            heading, nodes = stack.pop()
            stack[-1][1].append(record(heading.kind, nodes, heading.title))

    for part in parts:
        if isinstance(part, Heading):
            close(part.level)
            stack.append((part, list(part.nodes)))
        else:
            stack[-1][1].append(part)
    close(0)
    return stack[0][1]


def document(text: str, parts: Iterable[Part]) -> Node:
    return Node("document", 0, len(text), children=tuple(sections(parts)))


def item(nodes: Sequence[Node]) -> Node:
    """A list item: its text alone, or a record of its text and what lies beneath it."""
    return nodes[0] if len(nodes) == 1 else record("item", nodes)


def pipe_cells(text: str, line: Line) -> list[Line]:
    """The cells of a row written with bars between them."""
    bars = [found.start() for found in _PIPE.finditer(text, line.start, line.end) if found[0] == "|"]
    edges = [line.start - 1, *bars, line.end]
    cells = [trim(text, edges[index] + 1, edges[index + 1]) for index in range(len(edges) - 1)]
    if not cells[0].text:
        del cells[0]
    if len(cells) > 1 and not cells[-1].text:
        del cells[-1]
    return [cell._replace(text=cell.text.replace("\\|", "|")) for cell in cells]


class Columns:
    """Makes the header and rows of one table, naming each cell after its column."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def title(self, cell: Line) -> Node:
        self.names.append(cell.text)
        return cell.leaf("cell", Role.HEADER)

    def cell(self, index: int, cell: Line) -> Node:
        name = self.names[index] if index < len(self.names) else ""
        return cell.leaf("cell", Role.DATA, name or f"column {index + 1}")

    def header(self, span: Line, cells: Sequence[Line]) -> Node:
        return Node("header", span.start, span.end, children=tuple(map(self.title, cells)))

    def row(self, span: Line, cells: Sequence[Line]) -> Node:
        children = tuple(self.cell(index, cell) for index, cell in enumerate(cells))
        return Node("row", span.start, span.end, children=children, ordered=False)
