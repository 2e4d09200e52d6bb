"""Two versions of a Word document as one, with the differences in its text as tracked changes."""

from __future__ import annotations

import os
from datetime import UTC, datetime

from lxml import etree
from rapidfuzz.distance import Prefix

from tieout import formats
from tieout.document import Document, Node, Role
from tieout.errors import TieoutError
from tieout.render.redline.document import Comparison
from tieout.render.redline.parts import Parts
from tieout.render.redline.tracking import Tracker
from tieout.render.redline.wordml import W
from tieout.render.screen import is_hidden

__all__ = ["is_word_file", "redline"]

_MARGINS = ("page header", "page footer")
_BESIDE_TEXT = (Role.STYLE, Role.DERIVED, Role.COMMENT)


def is_word_file(name: str) -> bool:
    return name.lower().endswith((".docx", ".docm", ".dotx"))


def redline(before: bytes, after: bytes, author: str, *, when: datetime | None = None) -> bytes:
    """AFTER, with changes by `author` such that rejecting them gives BEFORE's text, and accepting them AFTER's.

    Raises TieoutError if either is no Word document, or if some difference in the text cannot be tracked.
    """
    if not author.strip() or any(map(is_hidden, author)):
        raise TieoutError("the author of tracked changes must be a name")
    was, now = _read(before, "the original"), _read(after, "the edited version")
    # Until they are checked, the new changes go by a name that no earlier ones can have.
    alias = os.urandom(8).hex()
    tracker = Tracker(alias, (when or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    try:
        old, new = _opened(before), _opened(after)
        Comparison(old, new, tracker).run()
        _verify(new.save(), alias, was, now)
    except (formats.ParseError, etree.XMLSyntaxError) as error:
        raise TieoutError(str(error)) from error
    tracker.rename(author)
    return new.save()


def _read(data: bytes, which: str, reject: frozenset[str] = frozenset()) -> Document:
    document = formats.read(which, data, format="docx", reject=reject)
    if document.unreadable:
        raise TieoutError(f"{which} cannot be read as a Word document: {document.unreadable.message}")
    return document


def _opened(data: bytes) -> Parts:
    parts = Parts(data)
    if parts.xml(parts.main).find(W + "body") is None:
        raise TieoutError("a document has no body, or is saved as Strict Open XML; save it as a plain Word document")
    return parts


def _verify(data: bytes, author: str, before: Document, after: Document) -> None:
    """People sign on the strength of a redline, so one that would hide a difference is never given out."""
    accepted = rejected = _read(data, "the redline")
    ours: frozenset[str] = frozenset()
    # A deleted note, and the changes in it, come to light only once the deletion of its reference is rejected.
    while found := {each for each in rejected.revisions if f"|{author}|" in each}:
        ours |= found
        rejected = _read(data, "the redline", ours)
    for result, wanted in ((rejected, before), (accepted, after)):
        got, want = _text(result), _text(wanted)
        if got != want:
            at = Prefix.similarity(got, want)
            near = (want[at:] or got[at:])[:40]
            raise TieoutError(f"a difference at “{near}” cannot be shown as a tracked change")


def _text(document: Document) -> str:
    """The words of the body and the notes, then those of each distinct header and footer."""
    blocks = document.root.children
    margins = sorted({_words(block) for block in blocks if block.address.startswith(_MARGINS)})
    body = [_words(block) for block in blocks if not block.address.startswith(_MARGINS)]
    return " ".join(filter(None, body + margins))


def _words(block: Node) -> str:
    return " ".join(word for node in block.walk() if node.role not in _BESIDE_TEXT for word in node.text.split())
