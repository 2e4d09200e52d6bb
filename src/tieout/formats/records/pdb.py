"""Protein Data Bank files: fixed columns after a six-character record type."""

import re

from tieout.document import Node, Role
from tieout.formats.records.spans import Span, by_columns, lines, runs, whole
from tieout.formats.records.trees import record, root

_TYPE = re.compile(r"[A-Z][A-Z\d]{2,5}")
_ATOM_ID = {"serial": 6, "atom": 11, "alt_loc": 16, "residue": 17, "chain": 20, "residue_number": 22, "insertion": 26}
_ATOM = _ATOM_ID | {"x": 27, "y": 38, "z": 46, "occupancy": 54, "b_factor": 60, "segment": 66, "element": 76}
_TENSOR = {"u11": 28, "u22": 35, "u33": 42, "u12": 49, "u13": 56, "u23": 63, "segment": 70, "element": 76}


def _residue(which: str, name: int, chain: int, number: int) -> dict[str, int]:
    return {f"{which}_residue": name, f"{which}_chain": chain, f"{which}_number": number}


_LAYOUTS: dict[str, tuple[str, dict[str, int]]] = {
    "ATOM": ("atom", _ATOM | {"charge": 78}),
    "HETATM": ("atom", _ATOM | {"charge": 78}),
    "ANISOU": ("tensor", _ATOM_ID | _TENSOR | {"charge": 78}),
    "TER": ("terminus", _ATOM_ID),
    "CONECT": ("bond", {"from": 6, "to": 11, "to2": 16, "to3": 21, "to4": 26}),
    "CRYST1": ("cell", {"a": 6, "b": 15, "c": 24, "alpha": 33, "beta": 40, "gamma": 47, "space_group": 54, "z": 66}),
    "SEQRES": ("sequence", {"serial": 6, "chain": 10, "length": 12, "residues": 17}),
    "REMARK": ("remark", {"number": 6, "text": 10}),
    "HELIX": (
        "helix",
        {"serial": 6, "id": 10}
        | _residue("first", 14, 18, 20)
        | _residue("last", 26, 30, 32)
        | {"class": 38, "text": 40, "length": 71},
    ),
    "SHEET": (
        "strand",
        {"strand": 6, "id": 10, "strands": 14}
        | _residue("first", 16, 20, 22)
        | _residue("last", 27, 31, 33)
        | {"sense": 38, "registration": 40},
    ),
    "SSBOND": (
        "bond",
        {"serial": 6} | _residue("first", 10, 14, 16) | _residue("last", 22, 28, 30) | {"symmetry": 36, "length": 72},
    ),
    "LINK": (
        "bond",
        {"first_atom": 6}
        | _residue("first", 16, 20, 22)
        | {"last_atom": 27}
        | _residue("last", 46, 50, 52)
        | {"symmetry": 57, "length": 72},
    ),
}


def read(text: str) -> Node:
    nodes: list[Node] = []
    for block in runs(lines(whole(text)), _same_model):
        children = _with_tensors([_line(line) for line in block])
        nodes += [record("model", children)] if _type(block[0]) == "MODEL" else children
    return root(text, nodes)


def _type(line: Span) -> str:
    return line.text[:6].rstrip()


def _same_model(block: list[Span], line: Span) -> bool:
    return _type(line) != "MODEL" and _type(block[-1]) != "ENDMDL"


def _line(line: Span) -> Node:
    name = _type(line)
    if not _TYPE.fullmatch(name):
        return line.loose()
    if line.text.strip() in ("END", "ENDMDL", "TER"):
        return line.syntax()
    kind, layout = _LAYOUTS.get(name, ("record", {name: 6}))
    fields = by_columns(line, layout, derived=("serial", "MASTER"))
    if not fields:
        return line.loose()
    if name == "MASTER":
        return line.leaf(name, Role.DERIVED)
    return record(kind, fields, line, name=name)


def _with_tensors(nodes: list[Node]) -> list[Node]:
    """An ANISOU line says more about the atom before it."""
    found: list[Node] = []
    for node in nodes:
        if node.kind == "tensor" and found and found[-1].kind == "atom":
            found[-1] = found[-1]._replace(end=node.end, children=(*found[-1].children, node))
        else:
            found.append(node)
    return found
