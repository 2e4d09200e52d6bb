"""`tieout.claims()`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tieout import formats, progress, sources
from tieout.api.history import less_accepted
from tieout.api.paths import PathName, is_private
from tieout.api.unread import unread
from tieout.api.waiting import wait_for
from tieout.document import Document
from tieout.errors import TieoutError
from tieout.formats.registry import is_opaque
from tieout.sources import Side

if TYPE_CHECKING:
    from tieout.models import Model
    from tieout.panel import ClaimReport
    from tieout.panel.evidence import Evidence

TEXT = "<text>"  # what text that is in no file is called


def claims(
    path: PathName | None = None,
    *,
    text: str | None = None,
    panel: Sequence[str | Model],
    evidence: Sequence[PathName] = (),
    web: bool = False,
    model: str | Model | None = None,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> ClaimReport:
    """Put the claims in a file, a folder or some `text` to a panel.

    `evidence` holds files, folders and URLs. `web` lets members search, where their provider offers it. `model` divides
    sentences into single facts; without it, each sentence is one claim.
    """
    options = {"web": web, "timeout": timeout, "concurrency": concurrency, "cache": cache}
    return claims_in(read_subject(path, text), panel, evidence, model, budget, **options)


def claims_in(
    subject: Side,
    panel: Sequence[str | Model],
    evidence: Sequence[PathName],
    model: str | Model | None,
    budget: str | None,
    **options: Any,
) -> ClaimReport:
    from tieout.models.usage import Meter
    from tieout.panel import Panel  # late: it brings pydantic and asyncio

    meter = Meter(budget)
    if len(notes := unread(subject.files)) == len(subject.files):
        raise TieoutError(f"{subject.label}: there is no text to check ({notes[0].message})")
    found = read_evidence(evidence, without=_paths(subject) if subject.label != TEXT else ())
    seated = Panel.seat([panel] if isinstance(panel, str) else panel, found, extractor=model, meter=meter, **options)
    report = wait_for(seated.hear(subject.files))
    report = replace(report, unverified=(*notes, *report.unverified))
    return less_accepted(report, "." if subject.label == TEXT else subject.label)


def read_subject(path: PathName | None, text: str | None) -> Side:
    """What is to be checked."""
    if path is not None and text is None:
        return _read(path)
    if path is not None or text is None:
        raise TieoutError("give either a path or text")
    if not text.strip():
        raise TieoutError("the text is empty")
    return Side({"text.md": text.encode(errors="replace")}, TEXT, None)


def read_evidence(named: Sequence[PathName], without: Sequence[PathName] = ()) -> Evidence:
    """`without` are the files being checked, which would otherwise bear themselves out."""
    from tieout.panel import fetching, statements
    from tieout.panel.evidence import Evidence

    checked = set(map(os.path.realpath, without))
    found, seen = [], set(checked)
    for source in dict.fromkeys([named] if isinstance(named, str | os.PathLike) else named):
        if fetching.is_url(source):
            label, documents = fetching.name_of(str(source)), [_fetch(str(source))]
        else:
            side = _read(source)
            files = dict(zip(_paths(side), side.files.values(), strict=True))
            if checked.issuperset(map(os.path.realpath, files)):
                raise TieoutError(f"{side.label} is what is being checked, so it cannot be the evidence too")
            fresh = [path for path in files if os.path.realpath(path) not in seen]
            seen.update(map(os.path.realpath, fresh))
            label, documents = side.label, [formats.read(path, files[path]) for path in fresh]
        stated = [statement for document in documents for statement in statements.in_document(document)]
        if documents and not stated:
            raise TieoutError(f"there is no text that tieout can read in {label}")
        found += stated
    return Evidence(found)


def _fetch(url: str) -> Document:
    from tieout.panel.fetching import fetch, name_of

    with progress.stage(f"fetching {name_of(url)}"):
        page = fetch(url)
    if not _is_readable(f"page{page.suffix}", page.data):
        raise _unreadable(page.name)
    return replace(formats.read(f"page{page.suffix}", page.data), name=page.name)


def _read(path: PathName) -> Side:
    """Of a folder, hidden files and links are left out: they may hold secrets, or lead out of it."""
    side = sources.load(path, os.devnull).before
    files = {
        name: data
        for (name, data), place in zip(side.files.items(), _paths(side), strict=True)
        if (side.prefix is None or not is_private(name, place)) and _is_readable(name, data)
    }
    if not files:
        raise _unreadable(side.label)
    return side._replace(files=files)


def _is_readable(name: str, data: bytes) -> bool:
    return not data.startswith(b"%PDF-") and not is_opaque(name, data)


def _unreadable(label: str) -> TieoutError:
    return TieoutError(f"there is no text or Office file at {label}; a PDF must be saved as text first")


def _paths(side: Side) -> list[str]:
    return [side.label if side.prefix is None else side.prefix + name for name in side.files]
