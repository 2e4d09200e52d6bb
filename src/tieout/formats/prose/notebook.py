"""Jupyter notebooks: the JSON tree, with cells for records and source lines for values."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256

from tieout.document import Node, Role
from tieout.formats.base import ParseError
from tieout.formats.trees import json as json_tree

_DERIVED = frozenset({"execution_count", "id"})
_PICTURES = ("image/", "application/pdf")
_SHORT_PICTURE = 200  # characters
_KEY = re.compile(r'"source"\s*:\s*"')
_ENCODED_LINE = re.compile(r"(?:[^\\]|\\[^n])*+\\n|.+")


def _source_line(start: int, end: int, line: str, cell_type: str) -> Node:
    line = line.removesuffix("\n")
    if not line.strip():
        role = Role.SYNTAX  # its escape is spelled with a letter, so it cannot lie between values
    elif cell_type != "code":
        role = Role.PROSE
    else:
        role = Role.COMMENT if line.lstrip().startswith("#") else Role.CODE
    return Node("line", start, end, "source", line, role)


def _source(text: str, source: Node, cell_type: str) -> Iterator[Node]:
    """A cell's source is a list of lines, or one string that holds them all."""
    key = _KEY.match(text, source.start)
    if key and source.text:
        for line in _ENCODED_LINE.finditer(text, key.end(), source.end - 1):
            decoded = json.loads(f'"{line[0]}"', strict=False).encode("utf-8", "backslashreplace").decode()
            yield _source_line(*line.span(), decoded, cell_type)
    elif source.children and all(line.kind == "string" and not line.name for line in source.children):
        yield from (_source_line(line.start, line.end, line.text, cell_type) for line in source.children)
    else:
        yield source


def _digested(node: Node) -> Node:
    """Pictures read as their hashes. Compared as text, each would be a million words of noise."""
    if node.children:
        return node._replace(children=tuple(map(_digested, node.children)))
    if len(node.text) > _SHORT_PICTURE and node.name.startswith(_PICTURES):
        digest = sha256(node.text.replace("\n", "").encode(errors="replace")).hexdigest()
        return node._replace(text=f"picture {digest[:12]}")
    return node


def _output(output: Node) -> Node:
    members = (m._replace(role=Role.DERIVED) if m.name == "execution_count" else _digested(m) for m in output.children)
    return output._replace(kind="output", children=tuple(members))


def _cell(text: str, cell: Node) -> Node:
    if not cell.children:
        return cell
    cell_type = next((member.text for member in cell.children if member.name == "cell_type"), "")
    members: list[Node] = []
    for member in cell.children:
        if member.name == "source":
            members += _source(text, member, cell_type)
        elif member.name == "outputs":
            members.append(member._replace(children=tuple(map(_output, member.children))))
        elif member.name == "attachments":
            members.append(_digested(member))
        else:
            members.append(member._replace(role=Role.DERIVED) if member.name in _DERIVED else member)
    return cell._replace(kind="cell", children=tuple(members), ordered=True)


def read(text: str) -> Node:
    root = json_tree.read(text)
    if not any(member.name == "cells" for member in root.children):
        raise ParseError("a notebook must have a list of cells")
    members = (
        member._replace(children=tuple(_cell(text, cell) for cell in member.children))
        if member.name == "cells"
        else member
        for member in root.children
    )
    return root._replace(children=tuple(members))
