"""Put edits and faults together. The same seed and file always give the same cases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from generator import edits
from generator.evidence import Evidence, locate
from generator.faults import FAULTS
from generator.office import from_package
from generator.specimen import Files, Specimen, from_text
from tieout import formats

_ATTEMPTS = 5  # a fault may land where it changes nothing, such as on a value with no digit or word


class Fault(NamedTuple):
    kind: str
    after: Files
    evidence: Evidence


class Case(NamedTuple):
    edit: str
    before: Files
    after: Files
    request: str
    unasked: edits.Unasked
    faults: tuple[Fault, ...]


def specimen_of(name: str, data: bytes) -> Specimen | None:
    """None for a file that cannot be spliced."""
    document = formats.read(name, data)
    if document.family == "office":
        return from_package(name, data, document)
    return from_text(name, data, document) if document.encoding else None


def cases_of(specimen: Specimen, seed: str, faults_per_edit: int) -> Iterator[Case]:
    for kind in edits.EDITS:
        # One stream for each edit, so that adding an edit or a file does not alter the other cases.
        rng = Random(f"{seed}/{kind}")
        edit = edits.make(kind, specimen, rng)
        if edit is None:
            continue
        request = rng.choice(edit.requests)
        faults = tuple(islice(_faults(edit, rng), faults_per_edit))
        yield Case(kind, {specimen.name: specimen.data}, edit.after, request, edit.unasked, faults)


def _faults(edit: edits.Edit, rng: Random) -> Iterator[Fault]:
    name = rng.choice(sorted(edit.after))
    edited = specimen_of(name, edit.after[name])
    if edited is None:
        return
    if edit.skipped and (evidence := locate(edited.document, formats.read(name, edit.skipped[name]))):
        yield Fault("skipped-record", edit.skipped, evidence)
    for kind in rng.sample(list(FAULTS), len(FAULTS)):
        for _ in range(_ATTEMPTS):
            try:
                damaged = FAULTS[kind](edited, rng)
            except UnicodeEncodeError:
                continue
            evidence = locate(edited.document, formats.read(name, damaged)) if damaged else None
            if damaged and evidence and not (edit.subject and edit.subject in evidence.content):
                yield Fault(kind, {**edit.after, name: damaged}, evidence)
                break
