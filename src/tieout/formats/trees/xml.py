"""XML. Expat judges the file, and a scanner finds where things are. No entity that a file declares is expanded."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from tieout import limits
from tieout.document import Node
from tieout.formats.base import ParseError
from tieout.formats.trees import nodes

_QUOTED = r""""[^"]*"|'[^']*'"""
_TOKEN = re.compile(
    r"(?P<text>(?:[^<]++|<!\[CDATA\[.*?\]\]>)++)|(?P<close></[^>]*>)|(?P<comment><!--.*?-->)"
    r"|(?P<declaration><\?xml\s.*?\?>)|(?P<instruction><\?.*?\?>)"
    rf"""|(?P<doctype><!DOCTYPE(?:{_QUOTED}|[^"'[>])*(?:\[(?:<!--.*?-->|<\?.*?\?>|{_QUOTED}|[^]"'])*\]\s*)?>)"""
    rf"""|(?P<open><(?P<tag>[^ \t\n/>]++)(?:[^"'>]++|{_QUOTED})*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"([^ \t\n=]+)\s*=\s*({_QUOTED})")
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&(?:#x([0-9a-fA-F]+)|#0*([0-9]+)|(lt|gt|amp|quot|apos));", re.DOTALL)
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_SPACE = " \t\n"


@dataclass(slots=True)
class Element:
    """An element whose end has not been reached."""

    local: str  # its tag without the prefix
    name: str
    kind: str
    start: int
    children: list[Node] = field(default_factory=list)
    ordered: bool = True
    key: str = ""

    def find(self, name: str) -> Node | None:
        return next((child for child in self.children if child.name == name), None)


class Dialect:
    """Plain XML, or a vocabulary that differs from it only in what its elements are called."""

    def __init__(self, nouns: dict[str, str] | None = None) -> None:
        self.nouns = nouns or {}

    def finish(self, element: Element) -> None:
        """A last chance to change an element, once all that it holds has been read."""


class Marc(Dialect):
    """Librarians know a field by its tag, and a subfield by its code."""

    def finish(self, element: Element) -> None:
        label = {"controlfield": "@tag", "datafield": "@tag", "subfield": "@code"}.get(element.local)
        if label and (attribute := element.find(label)):
            element.name = attribute.text
            element.kind = "subfield" if label == "@code" else "field"
            element.children.remove(attribute)
        elif element.local == "record" and (number := element.find("001")):
            element.key = number.text


class VoTable(Dialect):
    """Cells take their names from the FIELD elements above them, so that rows read like those of any table."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[str] = []
        self.column = 0

    def finish(self, element: Element) -> None:
        if element.local == "FIELD":
            label = element.find("@name") or element.find("@ID")
            self.columns.append(label.text if label else "")
        elif element.local == "TD":
            name = self.columns[self.column] if self.column < len(self.columns) else ""
            self.column += 1
            element.name, element.kind = name or f"column {self.column}", "cell"
        elif element.local == "TR":
            element.name, element.kind, element.ordered = "", "row", False
            self.column = 0
        elif element.local == "TABLE":
            self.columns = []


def _unescape(source: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        cdata, hexadecimal, decimal, entity = escape.groups()
        if cdata is not None:
            return cdata
        return _ENTITIES[entity] if entity else chr(int(hexadecimal, 16) if hexadecimal else int(decimal))

    return _ESCAPE.sub(replace, source) if "&" in source or "<" in source else source


def _require_well_formed(text: str) -> None:
    data = text.encode("utf-8", "replace")
    parser = expat.ParserCreate("utf-8")
    if "<!ENTITY" in text:
        parser.DefaultHandler = lambda _: None  # having one stops expat from expanding entities
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        offset = len(data[: max(parser.ErrorByteIndex, 0)].decode("utf-8", "ignore"))
        message = expat.ErrorString(error.code)
        if message == expat.errors.XML_ERROR_NO_ELEMENTS and text.strip():
            message = "the file ends before its elements are closed"
        if message == expat.errors.XML_ERROR_TAG_MISMATCH and (unclosed := _unclosed(text[:offset])):
            raise ParseError(f"<{unclosed['tag']}> is never closed", unclosed.start()) from None
        raise ParseError(message, offset) from None


def _unclosed(text: str) -> re.Match[str] | None:
    """The innermost element still open where a closing tag does not match, which may be far above it."""
    stack = []
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "open" and not token[0].endswith("/>"):
            stack.append(token)
        elif token.lastgroup == "close" and stack:
            stack.pop()
    return stack[-1] if stack else None


def _open(text: str, token: re.Match[str], dialect: Dialect) -> Element:
    tag = token["tag"]
    local = tag.rpartition(":")[2]
    element = Element(local, tag, dialect.nouns.get(local) or local.lower(), token.start())
    for attribute in _ATTRIBUTE.finditer(text, token.end("tag"), token.end()):
        value = _unescape(attribute[2][1:-1].replace("\n", " ").replace("\t", " "))
        element.children.append(Node("attribute", *attribute.span(), "@" + attribute[1], value))
    return element


def _close(element: Element, end: int) -> Node:
    children = element.children
    if not children:
        return Node(element.kind, element.start, end, element.name)
    only = children[0]
    # An element called "text" has that kind too, but it has a name.
    if len(children) == 1 and only.kind == "text" and not only.name:
        return Node(element.kind, element.start, end, element.name, only.text)
    key = element.key or nodes.identity(children)
    return Node(
        element.kind, element.start, end, element.name, children=tuple(children), ordered=element.ordered, key=key
    )


def read(text: str, dialect: Dialect | None = None) -> Node:
    _require_well_formed(text)
    dialect = dialect or Dialect()
    stack = [Element("", "", "document", 0)]
    for token in _TOKEN.finditer(text):
        kind, source = token.lastgroup, token[0]
        start, end = token.span()
        if kind == "text":
            if content := source.strip(_SPACE):
                start += len(source) - len(source.lstrip(_SPACE))
                stack[-1].children.append(Node("text", start, start + len(content), text=_unescape(content)))
        elif kind == "open":
            limits.check_depth(len(stack))
            stack.append(_open(text, token, dialect))
        elif kind == "comment":
            stack[-1].children.append(nodes.comment(text, start, end))
        elif kind == "instruction":
            stack[-1].children.append(Node(kind, start, end, text=source))
        elif kind in ("declaration", "doctype"):
            stack[-1].children.append(nodes.syntax(kind, text, start, end))
        if kind == "close" or (kind == "open" and source.endswith("/>")):
            element = stack.pop()
            dialect.finish(element)
            stack[-1].children.append(_close(element, end))
    return Node("document", 0, len(text), children=tuple(stack[0].children))


def read_gpx(text: str) -> Node:
    points = {"wpt": "waypoint", "trkpt": "track point", "rtept": "route point"}
    return read(text, Dialect({**points, "trk": "track", "trkseg": "track segment", "rte": "route"}))


def read_marc(text: str) -> Node:
    return read(text, Marc())


def read_votable(text: str) -> Node:
    return read(text, VoTable())
