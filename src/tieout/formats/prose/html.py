"""HTML: block elements are records, and each run of text and inline markup is one value."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from tieout.document import Node, Problem, Role
from tieout.formats.code.spans import Line, split_lines, trim, unwrap
from tieout.formats.prose.blocks import Columns, each_line

_MARKUP = re.compile(
    r"(?P<comment><!--(?s:.*?)(?:-->|\Z))|(?P<declaration><[!?][^<>]*+>)"
    r"""|<(?P<slash>/?)(?P<tag>[A-Za-z][\w:-]*+)(?P<rest>(?:=\s*+"[^"]{0,200000}+"|=\s*+'[^'<]*+'|[^<>])*+)>"""
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_END_TAGS = re.compile(r"(?:</[\w:-]++>\s*+)++")
_SPACES = re.compile(r"[ \t]{2,}|\t")


def _unescape(source: str) -> str:
    try:
        return unescape(source)
    except ValueError:  # a character's number has more digits than Python will read
        return source


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_INLINE = _tags(
    "a abbr b bdi bdo big br button cite code data del dfn em font i img input ins kbd label mark q rp rt ruby s samp"
    " small span strike strong sub sup time tt u var wbr"
)
_VOID = _tags("area base br col embed hr img input link meta param source track wbr")
_RAW = _tags("pre script style textarea")
_CELLS = _tags("td th")
_ROW_GROUPS = _tags("thead tbody tfoot")
_HOLD_PARAGRAPHS = _tags("audio canvas iframe math object picture select svg textarea video script")
# Elements whose end tag may be left out, and the start tags that end them. Any block ends a "p".
_ENDED_BY = {
    **dict.fromkeys(_CELLS, _CELLS | _ROW_GROUPS | {"tr"}),
    **dict.fromkeys(_ROW_GROUPS, _ROW_GROUPS),
    **dict.fromkeys(("dt", "dd"), _tags("dt dd")),
    **dict.fromkeys(("html", "body", "p"), _tags("")),
    "tr": _ROW_GROUPS | {"tr"},
    "colgroup": _ROW_GROUPS | {"tr", "colgroup"},
    "li": _tags("li"),
    "option": _tags("option optgroup"),
    "head": _tags("body"),
}
_TEXT_KINDS = {**dict.fromkeys(_tags("h1 h2 h3 h4 h5 h6 title"), "heading"), "li": "item"}
_RECORD_KINDS = {"ul": "list", "ol": "list", "li": "item", "table": "table", **dict.fromkeys(_RAW, "code block")}
_DEEPEST = 64  # tags that nest deeper stay in the text, so that no reader of the tree runs out of stack


@dataclass(slots=True)
class _Element:
    tag: str
    start: int
    attributes: tuple[int, int]  # where they lie
    inner: int  # where the start tag ends
    children: list[Node] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)  # of the table that it is, or lies in
    headed: bool = True  # for a row: whether all its cells so far are "th"


class _Reader:
    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.end = text, end
        self.stack = [_Element("", start, (start, start), start)]
        self.run = start  # where the text that is in no node yet starts
        self.inline: Counter[str] = Counter()
        self.opened: dict[str, int] = {}
        self.problems: list[Problem] = []

    def read(self) -> list[Node]:
        position = self.run
        while found := _MARKUP.search(self.text, position, self.end):
            tag = (found["tag"] or "").lower()
            if not tag:
                self._aside(found)
            elif tag in _INLINE:
                self._count_inline(tag, found)
            elif found["slash"]:
                self._end_tag(tag, found)
            elif len(self.stack) < _DEEPEST:
                self._start_tag(tag, found)
            position = max(found.end(), self.run)
        self._flush(self.end)
        self._close_above(0, self.end)
        self.problems += (Problem(f"<{tag}> is never closed", self.opened[tag]) for tag in self.inline.elements())
        return self.stack[0].children

    def _aside(self, found: re.Match[str]) -> None:
        self._flush(found.start())
        kind, role = ("comment", Role.COMMENT) if found["comment"] else ("line", Role.CODE)
        self.stack[-1].children.append(Node(kind, *found.span(), text=unwrap(found[0].split("\n")), role=role))
        self.run = found.end()
        if found["comment"] and not found[0].endswith("-->"):
            self.problems.append(Problem("a comment is never closed", found.start()))

    def _count_inline(self, tag: str, found: re.Match[str]) -> None:
        if tag in _VOID or found["rest"].endswith("/"):
            return
        if not found["slash"]:
            if not self.inline[tag]:
                self.opened[tag] = found.start()
            self.inline[tag] += 1
        elif self.inline[tag]:
            self.inline[tag] -= 1
        else:
            self.problems.append(Problem(f"</{tag}> closes nothing", found.start()))

    def _flush(self, end: int) -> None:
        run = trim(self.text, self.run, end)
        self.run = end
        if run.text:
            words = _unescape(_SPACES.sub(" ", unwrap(run.text.split("\n"))))
            role = Role.SYNTAX if _END_TAGS.fullmatch(run.text) else Role.PROSE
            kind = _TEXT_KINDS.get(self.stack[-1].tag, "paragraph")
            self.stack[-1].children.append(Node(kind, run.start, run.end, text=words, role=role))

    def _start_tag(self, tag: str, found: re.Match[str]) -> None:
        self._flush(found.start())
        while tag in _ENDED_BY.get(top := self.stack[-1].tag, ()) or (top == "p" and self._ends_paragraph(tag)):
            self._close(found.start(), found.start())
        element = _Element(tag, found.start(), found.span("rest"), found.end())
        if tag != "table":
            element.columns = self.stack[-1].columns
        self.stack.append(element)
        self.run = found.end()
        if tag in _VOID or found["rest"].endswith("/"):
            self._close(found.end(), found.end())
        elif tag in _RAW:
            closer = re.compile(f"(?i)</{tag}").search(self.text, found.end(), self.end)
            self.run = closer.start() if closer else self.end
            lines = each_line(split_lines(self.text, found.end(), self.run))
            element.children += (line._replace(text=_unescape(line.text)) if tag == "pre" else line for line in lines)

    def _ends_paragraph(self, tag: str) -> bool:
        return tag not in _HOLD_PARAGRAPHS and "-" not in tag

    def _end_tag(self, tag: str, found: re.Match[str]) -> None:
        depth = next((index for index in range(len(self.stack) - 1, 0, -1) if self.stack[index].tag == tag), 0)
        if not depth or found["rest"].strip():
            self.problems.append(Problem(f"</{tag}> closes nothing", found.start()))
            return
        self._flush(found.start())
        self._close_above(depth, found.start())
        self._close(*found.span())
        self.run = found.end()

    def _close_above(self, depth: int, offset: int) -> None:
        while len(self.stack) > depth + 1:
            if self.stack[-1].tag not in _ENDED_BY:
                self.problems.append(Problem(f"<{self.stack[-1].tag}> is never closed", self.stack[-1].start))
            self._close(offset, offset)

    def _close(self, start: int, end: int) -> None:
        """Finish the innermost element, whose end tag lies between two offsets, which are equal if it has none."""
        element = self.stack.pop()
        parent = self.stack[-1]
        if start == end:
            start = end = element.children[-1].end if element.children else element.inner
        if element.tag in _ROW_GROUPS:
            parent.children += self._unwrapped(element, element.children, start, end)
        elif element.tag in _CELLS and parent.tag == "tr" and self._holds_text(element):
            parent.headed &= element.tag == "th"
            parent.children += self._unwrapped(element, [self._cell(element)], start, end)
        elif element.tag == "tr" and any(child.kind == "cell" for child in element.children):
            parent.children.append(self._row(element, end))
        else:
            children = (*self._attributes(element, Role.DATA), *element.children)
            kind = _RECORD_KINDS.get(element.tag, "element")
            key = next((child.text for child in children if child.name == "@id"), "")
            role = Role.DATA if children else Role.SYNTAX
            parent.children.append(Node(kind, element.start, end, element.tag, role=role, children=children, key=key))

    def _attributes(self, element: _Element, role: Role) -> Iterator[Node]:
        for found in _ATTRIBUTE.finditer(self.text, *element.attributes):
            value = _unescape(found[2] or found[3] or found[4] or "")
            yield Node("attribute", *found.span(), f"@{found[1]}", value, role)

    def _unwrapped(self, element: _Element, content: list[Node], start: int, end: int) -> Iterator[Node]:
        """An element's content between leaves for its tags, so that all tables have rows of cells and nothing else."""
        styled = self.text[slice(*element.attributes)].strip()
        yield trim(self.text, element.start, element.inner).leaf("tag", Role.STYLE if styled else Role.SYNTAX)
        yield from content
        if start < end:
            yield trim(self.text, start, end).leaf("tag", Role.SYNTAX)

    def _holds_text(self, cell: _Element) -> bool:
        return len(cell.children) < 2 and all(child.kind == "paragraph" for child in cell.children)

    def _cell(self, cell: _Element) -> Node:
        return cell.children[0]._replace(kind="cell") if cell.children else Node("cell", cell.inner, cell.inner)

    def _row(self, row: _Element, end: int) -> Node:
        heads = row.headed and not row.columns.names
        children = list(self._attributes(row, Role.STYLE))
        index = 0
        for child in row.children:
            if child.kind == "cell":
                cell = Line(child.start, child.end, child.text, 0)
                children.append(row.columns.title(cell) if heads else row.columns.cell(index, cell))
            else:
                children.append(child)
            index += child.kind == "cell" or child.name in _CELLS
        return Node("header" if heads else "row", row.start, end, "tr", children=tuple(children), ordered=heads)


def fragment(text: str, start: int, end: int) -> list[Node]:
    """The nodes for the HTML between two offsets."""
    return _Reader(text, start, end).read()


def read(text: str) -> Node:
    return Node("document", 0, len(text), children=tuple(fragment(text, 0, len(text))))


def validate(text: str, root: Node) -> list[Problem]:
    reader = _Reader(text, 0, len(text))
    reader.read()
    return reader.problems
