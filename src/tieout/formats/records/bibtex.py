"""BibTeX and BibLaTeX databases."""

import re

from tieout.document import Node, Role
from tieout.formats.base import ParseError
from tieout.formats.records.spans import Span, group, lines, unwrap, whole
from tieout.formats.records.trees import record, root

_OPENING = re.compile(r"%.*|@[ \t]*+(?P<type>[A-Za-z]++)\s*+(?P<bracket>[{(])")
_MARK = re.compile(r'\\"|[{}",)%]')
_FIELD = re.compile(r"\s*+([^\s=,{}\"]++)\s*+=(.*)", re.S)


def read(text: str) -> Node:
    nodes: list[Node] = []
    done = position = 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        if opening["type"]:
            nodes += _between(Span(text, done, opening.start()))
            entry = _entry(opening)
            nodes.append(entry)
            done = position = entry.end
    return root(text, nodes + _between(whole(text).at(done)), ordered=False)


def _between(span: Span) -> list[Node]:
    return [line.comment() if line.text.lstrip().startswith("%") else line.loose() for line in lines(span)]


def _entry(opening: re.Match[str]) -> Node:
    kind = opening["type"].lower()
    parts, end = _parts(opening, fields=kind != "comment")
    span = Span(opening.string, opening.start(), end)
    if kind == "comment":
        return span.comment()
    children = [group(opening, "type").leaf("entry_type")]
    key = ""
    for index, part in enumerate(parts):
        if part.blank:
            continue
        if part.text.startswith("%"):
            children.append(part.comment())
        elif field := part.fullmatch(_FIELD):
            role = Role.PROSE if field[1].lower() == "abstract" else Role.DATA
            children.append(group(field, 2).leaf(field[1], role, _unbrace))
        elif index == 0 and kind != "preamble":
            children.append(part.leaf("citation_key"))
            key = children[-1].text
        else:
            children.append(part.loose())
    return record(kind if kind in ("string", "preamble") else "entry", children, span, key=key, ordered=False)


def _parts(opening: re.Match[str], *, fields: bool) -> tuple[list[Span], int]:
    """What lies between an entry's own commas, and where the entry ends."""
    text = opening.string
    closer = "}" if opening["bracket"] == "{" else ")"
    parts: list[Span] = []
    start = position = opening.end()
    depth, quoted = 0, False
    while match := _MARK.search(text, position):
        mark, position = match[0], match.end()
        if mark == "{" or (mark == "}" and depth):
            depth += 1 if mark == "{" else -1
        elif depth:
            continue
        elif mark == '"':
            quoted = fields and not quoted
        elif mark == "}" and (quoted or closer != "}"):
            break
        elif not quoted and mark in (",", "%" * fields, closer):
            parts.append(Span(text, start, match.start()))
            if mark == closer:
                return parts, position
            if mark == "%":
                position = end if (end := text.find("\n", position)) >= 0 else len(text)
                parts.append(Span(text, match.start(), position))
            start = position
    name = text[opening.end() : opening.end() + 60].partition(",")[0].partition("\n")[0].strip()
    raise ParseError(f"the braces or quotes of @{opening['type']} {name} do not balance", opening.start())


def _unbrace(text: str) -> str:
    """Without the outer delimiters, unless it is several pieces joined with #."""
    if text[:1] + text[-1:] not in ("{}", '""') or len(text) < 2:
        return unwrap(text)
    depth = 0
    for mark in _MARK.findall(text, 1, len(text) - 1):
        depth += (mark == "{") - (mark == "}")
        if depth < 0 or (depth == 0 and mark == text[0] == '"'):
            return unwrap(text)
    return unwrap(text[1:-1])
