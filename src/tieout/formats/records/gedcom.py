"""GEDCOM family trees: lines nested by their level numbers."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, group, lines, whole
from tieout.formats.records.trees import Branch, outline, record, root

_LINE = re.compile(r"\s*+(?P<level>\d\d?)\s++(?:(?P<id>@[^@\s]++@)\s++)?(?P<tag>\w++)(?!\S) ?(?P<value>.*)")
_POINTER = re.compile(r"@[^@#\s]+@")
_KINDS = {
    "HEAD": "preamble",
    "INDI": "person",
    "FAM": "family",
    "SOUR": "source",
    "REPO": "repository",
    "NOTE": "note",
    "SUBM": "submitter",
}
# What goes between the pieces of a value that runs on over several lines.
_CONTINUATIONS = {"CONC": "", "CONT": "\n"}
# Deeper than any level that can be written, so that a stray line stays inside the record around it.
_STRAY = 100


def read(text: str) -> Node:
    levels = ((int(match["level"]) if (match := line.match(_LINE)) else _STRAY, line) for line in lines(whole(text)))
    return root(text, (node for branch in outline(levels) for node in _nodes(branch)), ordered=False)


def _nodes(branch: Branch[Span]) -> list[Node]:
    line = branch.item
    match = line.match(_LINE)
    if not match:
        return [line.loose()]
    tag = match["tag"]
    if tag == "TRLR" and not (match["id"] or match["value"].strip()):
        return [line.syntax(), *(node for child in branch.below for node in _nodes(child))]
    nodes = [group(match, "level").syntax()]
    if match["id"]:
        nodes.append(group(match, "id").leaf("id"))
    content, below = _content(match, branch)
    nested = bool(below) or branch.level == 0
    if content.text or not nested:
        nodes.append(content)
    elif content.end > content.start:
        nodes.append(line.at(content.start, content.end).loose())
    if not nested:
        return nodes
    nodes += [node for child in below for node in _nodes(child)]
    kind = _KINDS.get(tag, "record") if branch.level == 0 else "fact"
    return [record(kind, nodes, line, name=tag, key=match["id"] or "", ordered=False)]


def _content(match: re.Match[str], branch: Branch[Span]) -> tuple[Node, list[Branch[Span]]]:
    """A line's value with its continuations joined on, and the lines below it that remain."""
    span, pieces = group(match, "value"), [match["value"]]
    for child in branch.below:
        more = child.item.match(_LINE)
        if (
            not more
            or more["tag"] not in _CONTINUATIONS
            or more["id"]
            or child.below
            or child.level != branch.level + 1
        ):
            break
        span = span.at(span.start, more.end())
        pieces.append(_CONTINUATIONS[more["tag"]] + more["value"])
    text, used = "".join(pieces), len(pieces) - 1
    role = Role.PROSE if match["tag"] in ("NOTE", "TEXT") and not _POINTER.fullmatch(text.strip()) else Role.DATA
    return span.leaf(match["tag"], role, lambda _: text.strip()), branch.below[used:]


def validate(text: str, tree: Node) -> Iterator[Problem]:
    known = {node.key for node in tree.children} | {"@VOID@"}
    for top in tree.children:
        for node in top.walk():
            if node.name != "id" and _POINTER.fullmatch(node.text) and node.text not in known:
                label = f"{top.kind} {top.key}".strip()
                yield Problem(f"{node.name} of {label} points to {node.text}, which is not in the file", node.start)
