"""iCalendar and vCard: folded `NAME;PARAMETER=x:value` lines inside BEGIN and END."""

import re
from collections.abc import Sequence

from tieout import limits
from tieout.document import Node, Role
from tieout.formats.base import ParseError
from tieout.formats.records.spans import Span, folded, group, joined, unquote, whole
from tieout.formats.records.trees import record, root, value

_FRAME = re.compile(r"\s*(BEGIN|END):([\w-]+)\s*", re.I)
_PARAMETER = re.compile(r';((?:"[^"]*+"|[^";:])*+)')
# The name is bounded because each parameter's name holds a copy of it.
_PROPERTY = re.compile(rf"(?P<name>[\w.-]{{1,200}}+)(?P<parameters>(?:{_PARAMETER.pattern})*+):(?P<value>.*)", re.S)
_KINDS = {
    "VEVENT": "event",
    "VTODO": "task",
    "VJOURNAL": "note",
    "VALARM": "alarm",
    "VTIMEZONE": "timezone",
    "STANDARD": "observance",
    "DAYLIGHT": "observance",
    "VCARD": "contact",
}
_PROSE = {"DESCRIPTION", "COMMENT", "NOTE"}
# These come several to a record, so each must keep hold of its own parameters.
_REPEATED = {"ATTENDEE", "ATTACH", "TEL", "EMAIL", "ADR", "IMPP"}


def read(text: str) -> Node:
    """The root stands for the VCALENDAR, so that events are its children just as contacts are."""
    nodes: list[Node] = []
    opened: list[tuple[str, int]] = []
    for line in map(joined, folded(whole(text))):
        frame = line.fullmatch(_FRAME)
        if not frame:
            nodes += _property(line)
            continue
        nodes.append(line.syntax())
        name = frame[2].upper()
        if frame[1].upper() == "BEGIN":
            opened.append((name, len(nodes) - 1))
            limits.check_depth(len(opened))
        elif not opened:
            raise ParseError(f"END:{name} has no BEGIN", line.start)
        elif opened[-1][0] != name:
            break
        else:
            _, first = opened.pop()
            if name != "VCALENDAR":
                nodes[first:] = [_component(name, nodes[first:])]
    if opened:
        name, first = opened[-1]
        raise ParseError(f"BEGIN:{name} is never closed", nodes[first].start)
    return root(text, nodes, ordered=False)


def _component(name: str, children: Sequence[Node]) -> Node:
    # The changed instances of a recurring event share its UID.
    key = " ".join(filter(None, (value(children, field) for field in ("UID", "RECURRENCE-ID", "TZID"))))
    return record(_KINDS.get(name, "component"), children, name=name, key=key, ordered=False)


def _property(line: Span) -> list[Node]:
    match = line.fullmatch(_PROPERTY)
    if not match:
        return [line.loose()]
    name = match["name"]
    nodes = [_parameter(name, group(found, 1)) for found in group(match, "parameters").finditer(_PARAMETER)]
    nodes.append(group(match, "value").leaf(name, Role.PROSE if name.upper() in _PROSE else Role.DATA, _unescape))
    if len(nodes) > 1 and name.upper() in _REPEATED:
        return [record("property", nodes, line, name=name, ordered=False)]
    return nodes


def _parameter(owner: str, span: Span) -> Node:
    name, equals, setting = _unfold(span.text).partition("=")
    if not equals:
        # vCard 2.1 writes TEL;HOME for TEL;TYPE=HOME.
        name, setting = "TYPE", name
    return span.leaf(f"{owner};{name}", read=lambda _: unquote(setting), kind="parameter")


def _unfold(text: str) -> str:
    return re.sub(r"\n[ \t]", "", text)


def _unescape(text: str) -> str:
    return re.sub(r"\\([\\;,nN])", lambda match: "\n" if match[1] in "nN" else match[1], _unfold(text))
