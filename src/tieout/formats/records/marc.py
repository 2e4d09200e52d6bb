"""MARC catalogue records in the mnemonic text form: `=245  10$aTitle`."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, follows, group, joined, lines, runs, whole
from tieout.formats.records.trees import record, root, value

_FIELD = re.compile(r"=(\w{3}) {1,2}(.*)")
_DATA = re.compile(r"(?P<ind1>[^$])(?P<ind2>[^$])(?:\$\w[^$]*+)++")
_SUBFIELD = re.compile(r"\$(\w)([^$]*+)")


def read(text: str) -> Node:
    nodes: list[Node] = []
    for block in runs(lines(whole(text)), lambda run, line: follows(run, line) and not line.text.startswith("=LDR")):
        fields = [_field(line) for line in block]
        if any(field.name for field in fields):
            nodes.append(record("record", fields, joined(block), key=value(fields, "001")))
        else:
            nodes += fields
    return root(text, nodes)


def _field(line: Span) -> Node:
    match = line.fullmatch(_FIELD)
    if not match:
        return line.loose()
    tag, content = match[1], group(match, 2)
    data = content.fullmatch(_DATA)
    if not data:
        return content.leaf(tag)
    # A backslash stands for a blank indicator.
    indicators = [group(data, name).leaf(name, read=lambda text: text.strip("\\")) for name in ("ind1", "ind2")]
    subfields = [
        group(found, 2).leaf(found[1], read=lambda text: text.replace("{dollar}", "$"), kind="subfield")
        for found in content.finditer(_SUBFIELD)
    ]
    return record("field", indicators + subfields, line, name=tag)
