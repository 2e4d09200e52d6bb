"""LaTeX: paragraphs inside sections and environments, with the preamble, verbatim text and display math as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tieout.document import Node, Problem, Role
from tieout.formats.code.spans import Line, record, split_lines, trim, unwrap
from tieout.formats.prose.blocks import DEEPEST, Columns, Heading, Part, document, each_line, item, sections

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_LISTS = frozenset({"itemize", "enumerate", "description", "thebibliography", "compactitem", "compactenum"})
_TABLES = frozenset({"tabular", "tabularx", "tabulary", "longtable"})
_VERBATIM = frozenset({"verbatim", "Verbatim", "lstlisting", "minted", "alltt", "comment", "filecontents"})
_CODE = _VERBATIM | {"equation", "align", "alignat", "gather", "multline", "eqnarray", "displaymath", "flalign"}
_CODE |= {"tikzpicture", "algorithmic"}


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\\n]|\\.|\n(?![ \t]*\n){inner}){{0,4000}}+\}}"


_GROUP = _braces(4)
_OPTION = r"\[[^\[\]\n]*+\]"
_ARGUMENTS = re.compile(f"(?:{_OPTION}|{_GROUP})*+")
_OPAQUE = r"\\verb\*?(?P<bar>[^\w\s])[^\n]{0,300}?(?P=bar)|\\(?:url|href)\{[^{}\n]*+\}"
_COMMENT = r"%[^\n]*+"
# Commands that stand on a line of their own and are no part of a sentence.
_LAYOUT = (
    "label|centering|includegraphics|input|include|maketitle|tableofcontents|newpage|clearpage|appendix|[vh]space"
    "|bibliography|bibliographystyle|printbibliography|(?:re)?newcommand|setlength|setcounter|usepackage|documentclass"
)
_TOKEN = re.compile(
    rf"(?P<blank>\n[ \t]*+(?=\n))|(?P<comment>%[ \t]*+\S[^\n]*+)|{_OPAQUE}"
    r"|\\begin\s*+\{(?P<begin>[^{}\n]*+)\}|\\end\s*+\{(?P<end>[^{}\n]*+)\}"
    rf"|\\(?P<heading>{'|'.join(_LEVELS)})\*?\s*+(?:{_OPTION})?(?P<title>{_GROUP})"
    rf"|(?P<caption>\\caption\*?(?:{_OPTION})?{_GROUP})|(?P<item>\\(?:bib)?item\b)"
    rf"|(?P<layout>^[ \t]*+(?:\\(?:{_LAYOUT})\b\*?(?:{_OPTION}|{_GROUP})*+[ \t]*+)++(?=%|$))"
    r"|(?P<math>\\\[|\$\$)|\$(?:[^$\\\n%]|\\.|\n(?![ \t]*\n)){1,500}+\$|\\[^\n]",
    re.M,
)
_LEXEME = re.compile(rf"{_OPAQUE}|\\[^\n]|{_COMMENT}|[{{}}]")
_TABLE_TOKEN = re.compile(
    rf"(?P<row>\\\\\*?(?:{_OPTION})?|\\tabularnewline\b)|(?P<comment>{_COMMENT})"
    rf"|(?P<rule>\\(?:hline|(?:top|mid|cmid|bottom)rule|cline|addlinespace|end(?:first)?head|end(?:last)?foot)\b"
    rf"(?:\(\w*\)|{_OPTION}|\{{[\d-]*\}})*+)|{_OPAQUE}|\\[^\n]|[{{}}&]"
)


def _wrapped(text: str, start: int, end: int) -> Line:
    line = trim(text, start, end)
    return line._replace(text=unwrap(line.text.split("\n")))


def _code(text: str, start: int, end: int) -> Iterator[Node]:
    """Lines of code, apart from their comments."""
    for found in _LEXEME.finditer(text, start, end):
        if found[0][0] == "%" and found[0].strip() != "%":
            yield from each_line(split_lines(text, start, found.start()))
            yield trim(text, *found.span()).leaf("comment", Role.COMMENT)
            start = found.end()
    yield from each_line(split_lines(text, start, end))


def _rows(text: str, start: int, end: int) -> Iterator[Node]:
    """The body of a tabular environment. Its first row is taken for the header."""
    columns = Columns()
    cells: list[Line] = []
    row_start, depth = start, 0
    idle = start  # up to here the row holds nothing but white space

    def row(stop: int) -> Node:
        span = trim(text, row_start, stop)
        whole = [*cells, _wrapped(text, start, stop)]
        span = span._replace(start=min(span.start, whole[0].start), end=max(span.end, whole[-1].end))
        return columns.row(span, whole) if columns.names else columns.header(span, whole)

    for found in _TABLE_TOKEN.finditer(text, start, end):
        empty = idle == row_start and not text[idle : found.start()].strip()
        if found.lastgroup in ("comment", "rule", "row") and empty:
            role = Role.COMMENT if found["comment"] else Role.SYNTAX
            yield trim(text, *found.span()).leaf("comment" if found["comment"] else "rule", role)
            idle = row_start = start = found.end()
            continue
        idle = -1
        if found[0] in ("{", "}"):
            depth = depth + 1 if found[0] == "{" else max(depth - 1, 0)
        elif found[0] == "&" and not depth:
            cells.append(_wrapped(text, start, found.start()))
            start = found.end()
        elif found["row"] and not depth:
            made = row(found.start())
            if found[0] == "\\\\":
                yield made._replace(end=found.end())
            else:
                yield from (made, trim(text, *found.span()).leaf("rule", Role.SYNTAX))
            cells = []
            idle = row_start = start = found.end()
    if text[row_start:end].strip():
        yield row(end)


@dataclass(slots=True)
class _Environment:
    name: str
    head: list[Node]
    parts: list[Part] = field(default_factory=list)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.stack = [_Environment("", [])]
        self.run = 0  # where the text that is in no node yet starts
        self.kind = "paragraph"  # what that text is
        self.verbatim: list[tuple[int, int]] = []
        self.problems: list[Problem] = []

    def read(self) -> Node:
        text = self.text
        if body := re.search(r"(?m)^[ \t]*+\\begin\{document\}", text):
            self.stack[0].parts += _code(text, 0, body.start())
            self.run = body.start()
        position = self.run
        while found := _TOKEN.search(text, position):
            if found.lastgroup not in (None, "bar"):
                self._token(found)
            position = max(found.end(), self.run)
        self._flush(len(text))
        self._close_above(0)
        return document(text, self.stack[0].parts)

    def _flush(self, end: int) -> None:
        run = _wrapped(self.text, self.run, end)
        if run.text:
            self.stack[-1].parts.append(run.leaf(self.kind, Role.PROSE if run.text.strip("{}% ") else Role.SYNTAX))
        self.run, self.kind = end, "paragraph"

    def _token(self, found: re.Match[str]) -> None:
        self._flush(found.start())
        parts, source = self.stack[-1].parts, _wrapped(self.text, *found.span())
        self.run = found.end()
        if found["comment"]:
            self._comment(source)
        elif found["heading"]:
            title = unwrap(found["title"][1:-1].split("\n"))
            parts.append(Heading(_LEVELS.index(found["heading"]), title, (source.leaf("heading", Role.PROSE),)))
        elif found["caption"]:
            parts.append(source.leaf("paragraph", Role.PROSE))
        elif found["layout"]:
            parts.append(source.leaf("line", Role.CODE))
        elif found["item"]:
            self.run, self.kind = found.start(), "item"
        elif found["math"]:
            parts.append(self._enclosed("", [source.leaf("fence", Role.SYNTAX)], "$$" if found[0] == "$$" else "\\]"))
        elif found["begin"] is not None:
            self._begin(found["begin"], source)
        elif found["end"] is not None:
            self._end(found["end"], source)

    def _comment(self, source: Line) -> None:
        parts = self.stack[-1].parts
        leaf = source.leaf("comment", Role.COMMENT)
        last = parts[-1] if parts else None
        wraps = source.text.startswith("% ") and source.text[2:3].isalpha()
        if wraps and isinstance(last, Node) and last.role is Role.COMMENT and 32 <= len(last.text) < 4000:
            gap = self.text[last.end : source.start]
            alone = not self.text[self.text.rfind("\n", 0, last.start) + 1 : last.start].strip()
            if alone and gap.count("\n") == 1 and not gap.strip() and last.text.strip("%-=* "):
                parts.pop()
                leaf = last._replace(end=source.end, text=unwrap([last.text, source.text[2:]]))
        parts.append(leaf)

    def _begin(self, name: str, source: Line) -> None:
        head = [source.leaf("fence", Role.SYNTAX)]
        arguments = _ARGUMENTS.match(self.text, self.run)
        if arguments and arguments[0]:
            head.append(_wrapped(self.text, *arguments.span()).leaf("line", Role.CODE))
            self.run = arguments.end()
        if name.rstrip("*") in _CODE | _TABLES:
            self.stack[-1].parts.append(self._enclosed(name.rstrip("*"), head, f"\\end{{{name}}}"))
        elif len(self.stack) < DEEPEST:
            self.stack.append(_Environment(name, head))
        else:
            self.stack[-1].parts += head

    def _enclosed(self, name: str, head: list[Node], closer: str) -> Node:
        """A table or a block of code, which holds no paragraphs."""
        text, start = self.text, self.run
        end = text.find(closer, start)
        inner = start
        while name in _TABLES and end >= 0 and (inner := text.find(head[0].text, inner, end) + 1):
            end = text.find(closer, end + 1)
        if end < 0:
            self.problems.append(Problem(f"{head[0].text} is never closed", head[0].start))
            end, closer = len(text), ""
        self.run = end + len(closer)
        if name in _VERBATIM:
            self.verbatim.append((start, end))
            body = each_line(split_lines(text, start, end))
        else:
            body = list(_rows(text, start, end) if name in _TABLES else _code(text, start, end))
        tail = [Node("fence", end, self.run, text=closer, role=Role.SYNTAX)] if closer else []
        return record("table" if name in _TABLES else "code block", [*head, *body, *tail])

    def _end(self, name: str, source: Line) -> None:
        depth = next((index for index in range(len(self.stack) - 1, 0, -1) if self.stack[index].name == name), 0)
        if depth:
            self._close_above(depth)
            self._close([source.leaf("fence", Role.SYNTAX)])
        else:
            self.problems.append(Problem(f"{source.text} closes nothing", source.start))
            self.stack[-1].parts.append(source.leaf("fence", Role.SYNTAX))

    def _close_above(self, depth: int) -> None:
        while len(self.stack) > depth + 1:
            opener = self.stack[-1].head[0]
            self.problems.append(Problem(f"{opener.text} is never closed", opener.start))
            self._close([])

    def _close(self, tail: list[Node]) -> None:
        environment = self.stack.pop()
        body = sections(environment.parts)
        if environment.name in _LISTS:
            node = record("list", [*environment.head, *_items(body), *tail])
        else:
            node = record("environment", [*environment.head, *body, *tail], environment.name)
        self.stack[-1].parts.append(node)


def _items(nodes: list[Node]) -> Iterator[Node]:
    """Put what follows each item beneath it."""
    groups: list[list[Node]] = []
    for node in nodes:
        if groups and groups[-1][0].kind == "item" and node.kind != "item":
            groups[-1].append(node)
        else:
            groups.append([node])
    for group in groups:
        if all(node.role is Role.COMMENT for node in group[1:]):
            yield from group
        else:
            yield item(group)


def read(text: str) -> Node:
    return _Reader(text).read()


def validate(text: str, root: Node) -> Iterator[Problem]:
    reader = _Reader(text)
    reader.read()
    yield from reader.problems
    edges = [0, *(edge for span in reader.verbatim for edge in span), len(text)]
    opened: list[int] = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for found in _LEXEME.finditer(text, start, end):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                opened.pop()
            elif found[0] == "}":
                yield Problem("'}' closes nothing", found.start())
    yield from (Problem("'{' is never closed", offset) for offset in opened)
