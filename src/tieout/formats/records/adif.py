"""ADIF amateur radio logs: `<name:length>value` fields, with `<eor>` after each contact."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, group, lines, whole
from tieout.formats.records.trees import number, record, root, value

_TAG = re.compile(r"<(?:(?P<end>eo[hr])|(?P<name>[\w.-]++):(?P<length>\d{1,9})(?::(?P<type>\w))?)>", re.I)
_LENGTH = ":length"


def read(text: str) -> Node:
    tags = list(_TAG.finditer(text))
    edges = [*(tag.start() for tag in tags), len(text)]
    nodes = _remarks(whole(text).at(0, edges[0]))
    fields: list[Node] = []
    first = 0
    for tag, end in zip(tags, edges[1:], strict=True):
        first = first if fields else tag.start()
        after = Span(text, tag.end(), end)
        if not tag["end"]:
            fields += _field(tag, after)
            continue
        kind = "QSO" if tag["end"].lower() == "eor" else "preamble"
        marker = group(tag).syntax()
        nodes.append(record(kind, [*fields, marker], after.at(first, tag.end()), ordered=False) if fields else marker)
        nodes += _remarks(after)
        fields = []
    if fields:
        nodes.append(record("QSO", fields, whole(text).at(first), ordered=False))
    return root(text, nodes)


def _remarks(span: Span) -> list[Node]:
    """Text outside any field. If it looks like a field, it is a broken one."""
    return [line.loose() if line.text.lstrip()[0] == "<" else line.comment() for line in lines(span)]


def _field(tag: re.Match[str], after: Span) -> list[Node]:
    name = tag["name"]
    nodes = [group(tag, "length").leaf(name + _LENGTH, Role.DERIVED)]
    if tag["type"]:
        nodes.append(group(tag, "type").leaf(name + ":type"))
    # An edit often leaves the length stale, so it is trusted only where a line, a remark or a tag starts at its end.
    end = after.start + int(tag["length"])
    if end > after.end or not after.at(end).text.lstrip(" \t").startswith(("\n", "//", "<")):
        end = after.end
    return [*nodes, after.at(after.start, end).leaf(name), *_remarks(after.at(end))]


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for entry in tree.children:
        label = f"{entry.kind} {value(entry.children, 'call')}".strip()
        stated = 0
        for field in entry.children:
            if field.name.endswith(_LENGTH):
                stated = number(field.text) or 0
            elif field.name and ":" not in field.name and not _fits(text, field, stated):
                message = f"{field.name} of {label} has {len(field.text)} characters, but its tag says {stated}"
                yield Problem(message, field.start)
        if entry.children and entry.children[-1].role is not Role.SYNTAX:
            yield Problem(f"{label} has no <eor>", entry.start)


def _fits(text: str, field: Node, stated: int) -> bool:
    # Programs differ on whether they count characters or bytes, and a line break was two characters when written.
    sizes = (len(field.text), len(field.text.encode(errors="replace")))
    padding = field.start - text.rfind(">", 0, field.start) - 1
    return any(stated - padding in (size, size + field.text.count("\n")) for size in sizes)
