"""Markdown, read as blocks whose text is their source."""

import re
from collections.abc import Iterator, Sequence

from tieout.document import Node, Problem, Role
from tieout.formats.code.spans import Line, record, split_lines, trim
from tieout.formats.prose.blocks import (
    DEEPEST,
    Columns,
    Heading,
    Part,
    block_end,
    document,
    each_line,
    item,
    pipe_cells,
    prose,
    sections,
    until,
)

_HEADING = re.compile(r"#{1,6}(?=\s|$)")
_UNDERLINE = re.compile(r"=+|--+")
_RULE = re.compile(r"([-*_])(?:[ \t]*+\1){2,}+")
_FENCE = re.compile(r"`{3,}+(?=[^`]*+$)|~{3,}+|\$\$$")
_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])(?:\s++|$)")
_TABLE_RULE = re.compile(r"\|?+[ \t]*+:?-++:?[ \t]*+(?:\|[ \t]*+:?-++:?[ \t]*+)*+\|?")
_DEFINITION = re.compile(r"\[(\^)?[^\[\]]++\]:")
_QUOTE = re.compile(r"(?:>\s*+)++")
_HTML_TABLE = re.compile(r"(?i)<table\b")
_CODE_INDENT = 4


def _is_table_rule(line: Line) -> bool:
    return "|" in line.text and bool(_TABLE_RULE.fullmatch(line.text))


def _closes(fence: str, line: Line) -> bool:
    return line.text.startswith(fence) and not line.text.strip(fence[0])


class _Blocks:
    """Reads the lines of one container: the document, or what lies beneath a list item."""

    def __init__(self, text: str, lines: Sequence[Line], margin: int = 0, depth: int = 0) -> None:
        self.text, self.lines, self.margin, self.depth = text, lines, margin, depth
        self.at = 0

    def parts(self) -> Iterator[Part]:
        while self.at < len(self.lines):
            if self.lines[self.at].text:
                yield from self._block(self.lines[self.at])
            else:
                self.at += 1

    def _take(self, end: int) -> Sequence[Line]:
        taken, self.at = self.lines[self.at : end], end
        return taken

    def _through(self, closer: str) -> Sequence[Line]:
        """The lines up to the one that holds `closer`."""
        last = until(self.lines, self.at, lambda line: closer in line.text.lower())
        return self._take(block_end(self.lines, self.at, -1) if last == len(self.lines) else last + 1)

    def _block(self, line: Line) -> Iterator[Part]:
        if fence := _FENCE.match(line.text):
            yield self._fenced(fence[0])
        elif line.indent >= self.margin + _CODE_INDENT and not (_BULLET.match(line.text) or line.text[0] == "<"):
            end = block_end(self.lines, self.at, self.margin + _CODE_INDENT - 1)
            yield record("code block", each_line(self._take(end)))
        elif hashes := _HEADING.match(line.text):
            yield Heading(len(hashes[0]), line.text.strip("#").strip(), (prose("heading", self._take(self.at + 1)),))
        elif _RULE.fullmatch(line.text):
            yield prose("rule", self._take(self.at + 1), Role.SYNTAX)
        elif _BULLET.match(line.text):
            yield self._list()
        elif line.text.startswith("<!--"):
            yield from self._comment()
        elif line.text.startswith("$$") and line.text.endswith("$$"):
            yield record("code block", each_line(self._take(self.at + 1)))
        elif _HTML_TABLE.match(line.text):
            from tieout.formats.prose import html  # late: most Markdown has no such table

            lines = self._through("</table")
            yield from html.fragment(self.text, lines[0].start, lines[-1].end)
        elif line.text[0] == ">":
            yield from self._quote()
        elif self._starts_table(self.at):
            yield self._table()
        else:
            yield self._paragraph()

    def _fenced(self, fence: str) -> Node:
        opener = self._take(self.at + 1)[0]
        end = until(
            self.lines, self.at, lambda line: line.text.endswith(fence) if fence == "$$" else _closes(fence, line)
        )
        body = each_line(self._take(end))
        closer = [
            line.leaf("fence", Role.SYNTAX if _closes(fence, line) else Role.CODE) for line in self._take(end + 1)
        ]
        return record("code block", [opener.leaf("fence", Role.SYNTAX), *body, *closer])

    def _comment(self) -> Iterator[Node]:
        *lines, last = self._through("-->")
        end = last.start + last.text.find("-->") + 3 if "-->" in last.text else last.end
        yield prose("comment", [*lines, trim(self.text, last.start, end)], Role.COMMENT)
        if end < last.end:
            yield prose("paragraph", [trim(self.text, end, last.end)])

    def _starts_table(self, index: int) -> bool:
        return index + 1 < len(self.lines) and "|" in self.lines[index].text and _is_table_rule(self.lines[index + 1])

    def _table(self) -> Node:
        end = until(self.lines, self.at + 2, lambda line: "|" not in line.text)
        head, rule, *body = self._take(end)
        columns = Columns()
        header = columns.header(head, pipe_cells(self.text, head))
        rows = [columns.row(line, pipe_cells(self.text, line)) for line in body]
        return record("table", [header, rule.leaf("rule", Role.SYNTAX), *rows])

    def _text_end(self, start: int, *, in_list: bool) -> int:
        """Where the wrapped text that starts on a line ends."""
        for index in range(start + 1, len(self.lines)):
            text = self.lines[index].text
            bullet = _BULLET.match(text)
            if (
                not text
                # A figure that wrapping has brought to the start of a line does not open a list.
                or (bullet and (in_list or not text[0].isdigit() or text[:2] in ("1.", "1)")))
                or text.startswith((">", "<!--", "$$", "<table"))
                or any(pattern.match(text) for pattern in (_HEADING, _FENCE, _DEFINITION))
                or any(pattern.fullmatch(text) for pattern in (_RULE, _UNDERLINE))
                or self._starts_table(index)
            ):
                return index
        return len(self.lines)

    def _paragraph(self) -> Part:
        lines = self._take(self._text_end(self.at, in_list=False))
        if definition := _DEFINITION.match(lines[0].text):
            return prose("footnote", lines) if definition[1] else prose("link", lines, Role.DATA)
        if self.at < len(self.lines) and _UNDERLINE.fullmatch(self.lines[self.at].text):
            title, rule = prose("heading", lines), prose("rule", self._take(self.at + 1), Role.SYNTAX)
            return Heading(1 if rule.text[0] == "=" else 2, title.text, (title, rule))
        return prose("paragraph", lines)

    def _quote(self) -> Iterator[Node]:
        """Each paragraph of a quotation keeps the marker of its first line."""
        paragraph: list[Line] = []
        for line in self._take(until(self.lines, self.at, lambda line: not line.text.startswith(">"))):
            words = _QUOTE.sub("", line.text, 1)
            if paragraph and (not words or _BULLET.match(words) or _HEADING.match(words) or words[0] == "|"):
                yield prose("paragraph", paragraph)
                paragraph = []
            if words:
                paragraph.append(line._replace(text=words) if paragraph else line)
            else:
                yield line.leaf("line", Role.SYNTAX)
        if paragraph:
            yield prose("paragraph", paragraph)

    def _list(self) -> Node:
        items = []
        numbered = self.lines[self.at].text[0].isdigit()
        while self.at < len(self.lines):
            first = self.lines[self.at]
            bullet = _BULLET.match(first.text)
            if not bullet or _RULE.fullmatch(first.text) or first.text[0].isdigit() != numbered:
                break
            nodes = [prose("item", self._take(self._text_end(self.at, in_list=True)))]
            if self.depth < DEEPEST:
                beneath = self._take(block_end(self.lines, self.at, first.indent + 1))
                nodes += sections(_Blocks(self.text, beneath, first.indent + bullet.end(), self.depth + 1).parts())
            items.append(item(nodes))
            self.at = until(self.lines, self.at, lambda line: line.text)
        return record("list", items)


def _front_matter(lines: Sequence[Line]) -> int:
    """How many lines the front matter takes up."""
    if len(lines) < 3 or lines[0].text not in ("---", "+++") or not re.match(r"[\w\"'-]+\s*[:=]|# ", lines[1].text):
        return 0
    end = until(lines, 1, lambda line: line.text == lines[0].text)
    return end + 1 if end < len(lines) and any(re.match(r"[\w\"'-]+\s*[:=]", line.text) for line in lines[:end]) else 0


def read(text: str) -> Node:
    lines = split_lines(text)
    parts: list[Part] = []
    if count := _front_matter(lines):
        opener, closer = (lines[index].leaf("fence", Role.SYNTAX) for index in (0, count - 1))
        parts.append(record("front matter", [opener, *each_line(lines[1 : count - 1], Role.DATA), closer]))
    return document(text, [*parts, *_Blocks(text, lines[count:]).parts()])


def validate(text: str, root: Node) -> Iterator[Problem]:
    for node in root.walk():
        first, *others = node.children or (node,)
        if node.kind == "code block" and first.kind == "fence" and not (others and others[-1].kind == "fence"):
            yield Problem("a fenced block is never closed", node.start)
        elif node.kind == "comment" and not node.text.endswith("-->"):
            yield Problem("a comment is never closed", node.start)
        elif node.kind == "table" and not node.name:
            for row in others[1:]:
                if len(row.children) != len(first.children):
                    yield Problem("a table row has more or fewer cells than its header", row.start)
