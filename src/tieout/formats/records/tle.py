"""Two-line element sets for satellite orbits, with or without a name above each."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem
from tieout.formats.records.spans import Span, by_columns, follows, lines, runs, whole
from tieout.formats.records.trees import every, record, root, value

_LINE = re.compile(r"([12]) [ \dA-Z][ \d]{3}\d.{20}")
_COLUMNS = {
    "1": {
        "catalog_number": 1,
        "classification": 7,
        "designator": 8,
        "epoch": 17,
        "mean_motion_dot": 32,
        "mean_motion_ddot": 43,
        "bstar": 52,
        "ephemeris_type": 61,
        "element_set": 63,
        "checksum1": 68,
    },
    "2": {
        "catalog_number2": 1,
        "inclination": 7,
        "raan": 16,
        "eccentricity": 25,
        "argument_of_perigee": 33,
        "mean_anomaly": 42,
        "mean_motion": 51,
        "revolution": 63,
        "checksum2": 68,
    },
}
_WIDTH = 69


def read(text: str) -> Node:
    return root(text, map(_satellite, runs(lines(whole(text)), _continues)))


def _number(line: Span) -> str:
    match = line.match(_LINE)
    return match[1] if match else ""


def _continues(block: list[Span], line: Span) -> bool:
    if _number(line) == "1":
        return not _number(block[-1]) and follows(block, line) and not block[-1].text.startswith("#")
    return _number(line) == "2" and _number(block[-1]) == "1"


def _satellite(block: list[Span]) -> Node:
    last = block[-1]
    if not _number(last):
        return last.comment() if last.text.startswith("#") else last.loose()
    fields: list[Node] = []
    for line in block:
        if number := _number(line):
            fields.append(line.at(line.start, line.start + 1).syntax())
            fields += by_columns(line, _COLUMNS[number], derived=("checksum1", "checksum2"))
        elif line.text.startswith("0 "):
            fields += [line.at(line.start, line.start + 1).syntax(), line.at(line.start + 1).leaf("name")]
        else:
            fields.append(line.leaf("name"))
    return record("satellite", fields, key=value(fields, "catalog_number"))


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for satellite in every(tree, "satellite"):
        label = f"satellite {satellite.key or value(satellite.children, 'catalog_number2')}"
        found = {_number(line): line for line in lines(Span(text, satellite.start, satellite.end))}
        for number, which in (("1", "first"), ("2", "second")):
            if number not in found:
                yield Problem(f"{label} lacks its {which} line", satellite.start)
                continue
            line = found[number].text.rstrip()
            total = sum(int(mark) if mark.isdecimal() else mark == "-" for mark in line[:-1])
            if len(line) != _WIDTH:
                yield Problem(f"the {which} line of {label} is not {_WIDTH} characters long", found[number].start)
            elif line[-1] != str(total % 10):
                yield Problem(f"the {which} line of {label} fails its checksum", found[number].start)
