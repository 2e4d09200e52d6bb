"""Wavefront OBJ meshes and their MTL materials: a keyword and its arguments on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, by_groups, by_position, group, lines, unwrap, whole, words
from tieout.formats.records.trees import Branch, adopt_comments, every, number, outline, record, root, value

_STATEMENT = re.compile(r"\s*+([A-Za-z]\w*+)(?!\S)((?:[^#]|(?<!\s)#)*+)(?P<comment>#.*)?")
_ELEMENTS = {
    "v": ("vertex", ("x", "y", "z")),
    "vn": ("normal", ("x", "y", "z")),
    "vt": ("texture coordinate", ("u", "v", "w")),
    "f": ("face", ()),
    "l": ("polyline", ()),
    "p": ("point", ()),
}
_OPENERS = {"o": (0, "object"), "g": (1, "group"), "newmtl": (1, "material")}
_INNERMOST = 2
# These set the state for what follows, so directly before a group they belong to it.
_STATE = ("s", "usemtl")


def read_obj(text: str) -> Node:
    return root(text, _statements(text))


def read_mtl(text: str) -> Node:
    return root(text, _statements(text), ordered=False)


def _statements(text: str) -> list[Node]:
    items: list[tuple[int, list[Span]]] = []
    for line in lines(whole(text)):
        level = _OPENERS.get(_keyword(line), (_INNERMOST,))[0]
        block = [line]
        while level < _INNERMOST and items and _leads_in(items[-1][1][-1]):
            block += items.pop()[1]
        items.append((level, block[::-1]))
    return [node for branch in outline(items) for node in _nodes(branch)]


def _keyword(line: Span) -> str:
    return line.text.split(None, 1)[0]


def _leads_in(line: Span) -> bool:
    return _keyword(line) in _STATE or _keyword(line).startswith("#")


def _nodes(branch: Branch[list[Span]]) -> list[Node]:
    *before, line = branch.item
    if branch.level == _INNERMOST:
        return _statement(line)
    # Comments that lead in are left outside, to be adopted only if they touch the group.
    outside = [lead.comment() for lead in takewhile(lambda lead: _keyword(lead).startswith("#"), before)]
    del before[: len(outside)]
    keyword = _keyword(line)
    heading = [node._replace(name="name") if node.name == keyword else node for node in _statement(line)]
    children = [node for lead in before for node in _statement(lead)] + heading
    children += [node for child in branch.below for node in _nodes(child)]
    kind = _OPENERS[keyword][1]
    span = line.at((before or [line])[0].start)
    children = adopt_comments(line.source, children)
    key = value(heading, "name")
    return [*outside, record(kind, children, span, name=keyword, key=key, ordered=kind != "material")]


def _statement(line: Span) -> list[Node]:
    match = line.fullmatch(_STATEMENT)
    if not match:
        return [line.comment() if _keyword(line).startswith("#") else line.loose()]
    keyword, arguments = match[1], group(match, 2)
    if keyword not in _ELEMENTS or arguments.blank:
        return [arguments.leaf(keyword, read=unwrap), *by_groups(match)]
    kind, names = _ELEMENTS[keyword]
    fields = by_position(words(arguments), names, "extra" if names else "vertex")
    return [record(kind, fields + by_groups(match), line, name=keyword)]


def validate_obj(text: str, tree: Node) -> Iterator[Problem]:
    counts = Counter(node.kind for node in tree.walk())
    for face in every(tree, "face"):
        corners = [node.text for node in face.children if node.role is Role.DATA]
        missing = (
            f"{kind} {index}"
            for corner in corners
            for kind, index in zip(("vertex", "texture coordinate", "normal"), corner.split("/"), strict=False)
            if index and not 0 < abs(number(index) or 0) <= counts[kind]
        )
        if first := next(missing, None):
            yield Problem(f"face {' '.join(corners)} uses {first}, which is not in the file", face.start)
