"""Checks within one file of line and block records."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tieout.document import Document, Problem
from tieout.formats.records.trees import every, number, value

# Each trailer, with the header's field that its second field repeats.
_REFERENCES = {"UNT": "UNH01", "UNE": "UNG05", "UNZ": "UNB05", "SE": "ST02", "GE": "GS06", "IEA": "ISA13"}
_BESIDE_ALIAS = frozenset({"RRSIG", "NSEC", "KEY", "SIG"})


def treebank(document: Document) -> Iterator[Problem]:
    for sentence in every(document.root, "sentence"):
        heads = {value(token.children, "id"): value(token.children, "head") for token in every(sentence, "token")}
        heads = {word: head for word, head in heads.items() if word.isdecimal()}
        if not heads or not all(head == "0" or head in heads for head in heads.values()):
            continue  # not parsed, or already reported by the reader
        below = defaultdict(list)
        for word, head in heads.items():
            below[head].append(word)
        roots = len(below["0"])
        reached = ["0"]
        for word in reached:
            reached += below.pop(word, ())
        label = f"sentence {sentence.key}".strip()
        if len(reached) <= len(heads):
            yield Problem(f"the heads of {label} run in a circle", sentence.start)
        elif roots > 1:
            yield Problem(f"{label} has {roots} roots", sentence.start)


def bonds(document: Document) -> Iterator[Problem]:
    for molecule in every(document.root, "molecule"):
        atoms = len(list(every(molecule, "atom")))
        label = f"molecule {value(molecule.children, 'name')}".strip()
        for bond in every(molecule, "bond") if "V2000" in value(molecule.children, "flags") else ():
            for end in (value(bond.children, "from"), value(bond.children, "to")):
                if not 0 < (number(end) or 0) <= atoms:
                    yield Problem(f"a bond of {label} joins atom {end}, but there are {atoms}", bond.start)


def envelopes(document: Document) -> Iterator[Problem]:
    latest: dict[str, str] = {}
    for node in document.root.walk():
        if node.name in _REFERENCES.values():
            latest[node.name] = node.text
        elif node.name.endswith("02"):
            opened = latest.pop(_REFERENCES.get(node.name[:-2], ""), "")
            if opened and opened.strip().lstrip("0") != node.text.strip().lstrip("0"):
                yield Problem(f"{node.name[:-2]} closes {node.text}, but its header opens {opened}", node.start)


def events(document: Document) -> Iterator[Problem]:
    for event in every(document.root, "event"):
        start, end = (value(event.children, name) for name in ("DTSTART", "DTEND"))
        zones = {value(event.children, f"{name};TZID") for name in ("DTSTART", "DTEND")}
        comparable = len(zones) == 1 and len(start) == len(end) and re.fullmatch(r"[\dTZ]+", start + end)
        if comparable and end < start:
            yield Problem(f'event "{value(event.children, "SUMMARY")[:40]}" ends before it starts', event.start)


def aliases(document: Document) -> Iterator[Problem]:
    origin = ""
    types: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for node in document.root.children:
        if node.name.upper() == "$ORIGIN":
            origin = value(node.children, node.name)
        elif node.kind == "record" and (kind := value(node.children, "type").upper()) not in _BESIDE_ALIAS:
            name = value(node.children, "name")
            full = name if name.endswith(".") else origin if name == "@" else f"{name}.{origin}"
            types[full.lower().rstrip(".") or "@"].append((kind, node.start))
    for name, records in types.items():
        if len(records) > 1 and any(kind == "CNAME" for kind, _ in records):
            yield Problem(f"{name} has a CNAME beside other records", records[-1][1])
