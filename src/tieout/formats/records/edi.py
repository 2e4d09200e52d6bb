"""EDIFACT and X12 interchanges: messages of segments, split on the separators that the file declares."""

import re
from collections.abc import Iterator, Sequence

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, group, lines, whole
from tieout.formats.records.trees import number, record, root, value

_TAG = re.compile(r"[A-Z][A-Z\d]{1,2}")
_NOT_SPACE = re.compile(r"\S")
_MESSAGES = {"UNH": "UNT", "ST": "SE"}
# Each trailer, with the header that it closes. Its first element is a count.
_TRAILERS = {"UNT": "UNH", "UNE": "UNG", "UNZ": "UNB", "SE": "ST", "GE": "GS", "IEA": "ISA"}
_ITEMS = {"LIN", "CNI", "PO1", "IT1"}
_SUMMARIES = {"UNS", "CNT", "UNT", "CTT", "TDS", "SE"}


def read_edifact(text: str) -> Node:
    if text.lstrip().startswith("ISA"):
        # The two standards share the .edi suffix.
        return read_x12(text)
    if advice := re.match(r"\s*UNA(.)(.).(.).(.)", text, re.S):
        component, element, release, terminator = advice.groups()
        segments = _segments(whole(text).at(advice.end()), element, component, terminator, release.strip())
        return root(text, [group(advice).syntax(), *_messages(list(segments))])
    return root(text, _messages(list(_segments(whole(text), "+", ":", "'", "?"))))


def read_x12(text: str) -> Node:
    # The ISA segment has sixteen elements; the last is the component separator, and the terminator follows it.
    header = re.match(r"\s*ISA([^\w\s])(?:(?:(?!\1).)*+\1){15}([^\w\s])(\W)", text)
    element, component, terminator = header.groups() if header else ("*", ":", "~")
    return root(text, _messages(list(_segments(whole(text), element, component, terminator, ""))))


def _segments(span: Span, element: str, component: str, terminator: str, release: str) -> Iterator[Node]:
    if any(mark.isalnum() for mark in element + component + terminator + release):
        yield from (line.loose() for line in lines(span))
        return
    escape = re.escape(release) + r"\n?[^\w\n]" if release else "(?!)"
    piece = re.compile(rf"((?:{escape}|[^{re.escape(element + component + terminator)}])*+)(.?)", re.S)
    opening = re.compile(rf"{_TAG.pattern}[{re.escape(element + terminator)}]")

    def unescape(text: str) -> str:
        return re.sub(escape, lambda match: match[0][-1], text).replace("\n", "")

    while match := _NOT_SPACE.search(span.source, span.start):
        span = span.at(match.start())
        if not span.match(opening):
            end = line_end if (line_end := span.source.find("\n", span.start)) >= 0 else span.end
            yield span.at(span.start, end).loose()
            span = span.at(end)
            continue
        tag, position, part, values = "", 0, 1, []
        for match in span.finditer(piece):
            if not tag:
                tag = match[1]
            elif match[1].strip():
                name = f"{tag}{position:02}" + (f".{part}" if part > 1 else "")
                role = Role.DERIVED if tag in _TRAILERS and position == 1 else Role.DATA
                values.append(group(match, 1).leaf(name, role, unescape, "element"))
            if match[2] in (terminator, ""):
                break
            position, part = (position + 1, 1) if match[2] == element else (position, part + 1)
        segment = span.at(span.start, match.end())
        yield record("segment", values, segment, name=tag) if values else segment.loose()
        span = span.at(match.end())


def _messages(segments: Sequence[Node]) -> Iterator[Node]:
    message: list[Node] = []
    for segment in segments:
        if message and segment.name in _MESSAGES:
            yield _message(message)
            message = []
        if message or segment.name in _MESSAGES:
            message.append(segment)
        else:
            yield segment
        if message and segment.name == _MESSAGES[message[0].name]:
            yield _message(message)
            message = []
    if message:
        yield _message(message)


def _message(segments: Sequence[Node]) -> Node:
    """Line items are gathered, since they move as a whole and their segments look alike."""
    opener = next((segment.name for segment in segments if segment.name in _ITEMS), None)
    parts: list[list[Node]] = []
    for segment in segments:
        if parts and parts[-1][0].name == opener and segment.name != opener and segment.name not in _SUMMARIES:
            parts[-1].append(segment)
        else:
            parts.append([segment])
    children = [record("item", part) if part[0].name == opener else part[0] for part in parts]
    header = segments[0].children
    return record("message", children, key=value(header, "UNH01") or value(header, "ST02"))


def validate(text: str, tree: Node) -> Iterator[Problem]:
    segments = [node for node in tree.walk() if node.kind in ("segment", "line")]
    opened: dict[str, int] = {}
    for index, segment in enumerate(segments):
        if segment.name in _TRAILERS.values():
            if segment.name in opened:
                yield _unclosed(segments[opened[segment.name]])
            opened[segment.name] = index
        elif segment.name in _TRAILERS:
            first = opened.pop(_TRAILERS[segment.name], None)
            label = f"{segment.name} {value(segment.children, segment.name + '02')}".strip()
            if first is None:
                yield Problem(f"{label} has no {_TRAILERS[segment.name]}", segment.start)
                continue
            stated = value(segment.children, segment.name + "01")
            actual = _count(segment.name, [node.name for node in segments[first : index + 1]])
            if number(stated) != actual:
                yield Problem(f"{label} gives a count of {stated}, but there are {actual}", segment.start)
    for index in opened.values():
        yield _unclosed(segments[index])


def _unclosed(header: Node) -> Problem:
    return Problem(f"{header.name} {header.children[0].text} has no trailer", header.start)


def _count(trailer: str, tags: list[str]) -> int:
    if trailer in _MESSAGES.values():
        return len(tags)
    groups = tags.count("UNG") + tags.count("GS") if trailer in ("UNZ", "IEA") else 0
    return groups or tags.count("UNH") + tags.count("ST")
