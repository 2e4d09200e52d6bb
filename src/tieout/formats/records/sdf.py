"""MDL molfiles, alone or gathered with their data in an SD file."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, by_columns, by_groups, group, joined, runs, sections, whole
from tieout.formats.records.trees import every, number, record, root, value

_COUNTS = re.compile(r"[ \d]{6}.*V[23]000\s*")
_ATOM = re.compile(
    r"\s*+(?P<x>-?\d++\.\d++)\s*+(?P<y>-?\d++\.\d++)\s*+(?P<z>-?\d++\.\d++)\s++(?P<element>\S++)(?P<flags>.*)"
)
_BOND = re.compile(r"(?:[ \d]{2}\d){3}[ \d]*")
_V3000_ATOM = re.compile(
    r"M  V30 (?P<serial>\d++) (?P<element>[^\s\d]\S*+) (?P<x>\S++) (?P<y>\S++) (?P<z>\S++)(?P<flags>.*)"
)
_V3000_BOND = re.compile(r"M  V30 (?P<serial>\d++) (?P<order>\d++) (?P<from>\d++) (?P<to>\d++)(?P<flags>.*)")
_FRAME = re.compile(r"M  (?:END|V30 (?:BEGIN|END) \w+)\s*")
_ITEM = re.compile(r">([^<>]*+)<([^>]++)>(.*)")


def read(text: str) -> Node:
    blocks = runs(whole(text).split("\n"), lambda block, _: block[-1].text.strip() != "$$$$")
    return root(text, (_molecule(block) for block in blocks if not joined(block).blank))


def _molecule(block: list[Span]) -> Node:
    end = [block.pop()] if block[-1].text.strip() == "$$$$" else []
    span = joined(block + end)
    children: list[Node] = []
    for section in sections(block, _ITEM):
        item = section[0].match(_ITEM)
        children += _item(item, section) if item else _molfile(section)
    children += [line.syntax() for line in end]
    return record("molecule", children, span, ordered=False)


def _molfile(block: list[Span]) -> list[Node]:
    # The three header lines may be blank and are easily lost, so they are counted back from the counts line.
    at = next((index for index, line in enumerate(block) if line.fullmatch(_COUNTS)), 3)
    header = block[:at]
    names = ["name", "program", "remark"][-len(header) :]
    extra = len(header) - len(names)
    nodes = [
        line.leaf(names[index - extra]) if index >= extra else line.loose()
        for index, line in enumerate(header)
        if not line.blank
    ]
    if at < len(block):
        nodes += by_columns(block[at], {"atoms": 0, "bonds": 3, "flags": 6}, derived=("atoms", "bonds"))
    # Bonds refer to atoms by position, so these keep their order while the data items around them need not.
    if table := [_table_line(line) for line in block[at + 1 :] if not line.blank]:
        nodes.append(record("structure", table, name="structure"))
    return nodes


def _table_line(line: Span) -> Node:
    if match := line.fullmatch(_ATOM):
        return record("atom", by_groups(match))
    if line.fullmatch(_BOND):
        return record("bond", by_columns(line, {"from": 0, "to": 3, "order": 6, "flags": 9}))
    for kind, pattern in (("atom", _V3000_ATOM), ("bond", _V3000_BOND)):
        if match := line.fullmatch(pattern):
            return record(kind, [line.at(line.start, match.start("serial")).syntax(), *by_groups(match)])
    if line.fullmatch(_FRAME):
        return line.syntax()
    return line.leaf("counts", Role.DERIVED) if line.text.startswith("M  V30 COUNTS") else line.loose()


def _item(heading: re.Match[str], block: list[Span]) -> list[Node]:
    # Around the name, writers put the field's number and the molecule's place in the file.
    numbers = [group(heading, side).leaf("number", Role.DERIVED) for side in (1, 3) if heading[side].strip()]
    content = joined(block[1:]) if len(block) > 1 else block[0].at(block[0].end)
    return [*numbers, content.leaf(heading[2])]


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for molecule in every(tree, "molecule"):
        if "V2000" not in value(molecule.children, "flags"):
            continue
        label = f"molecule {value(molecule.children, 'name')}".strip()
        for kind in ("atom", "bond"):
            stated, actual = value(molecule.children, kind + "s"), len(list(every(molecule, kind)))
            if number(stated) != actual:
                yield Problem(f"{label} declares {stated} {kind}s but has {actual}", molecule.start)
