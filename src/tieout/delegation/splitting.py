"""Cut a transcript into turns and steps. A call or a reply is one step, and a thought is one for each paragraph."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.delegation.transcripts import Entry
from tieout.delegation.transcripts.log import Kind

_ID_LENGTH = 10
_BREAK = re.compile(r"\n\s*\n")
_HEADING = re.compile(r"#+ [^\n]*|\*\*[^\n]*\*\*")
_ITEM = re.compile(r"[ \t]|[-*•] |\d+[.)、]|```")
_LEAST_CHARACTERS = 25  # "Hmm." and "Okay, let's see." are no steps of their own


class Piece(NamedTuple):
    """A step that has no labels yet."""

    id: str  # the same wherever the file is, and however the log grows
    kind: Kind
    entry: Entry


class Exchange(NamedTuple):
    request: str  # empty if the log does not hold it
    pieces: list[Piece]


def split(entries: Sequence[Entry]) -> list[Exchange]:
    """Requests with no step between them make one turn."""
    turns = [Exchange("", [])]
    seen: Counter[str] = Counter()
    for entry in entries:
        if entry.kind == "request":
            unanswered = "" if turns[-1].pieces else turns.pop().request
            turns.append(Exchange(f"{unanswered}\n{entry.text}".strip(), []))
            continue
        for text in paragraphs(entry.text) if entry.kind == "thought" else [entry.text]:
            part = entry._replace(text=text)
            content = json.dumps(
                [turns[-1].request, *part._replace(arguments={**part.arguments})], default=str, skipkeys=True
            )
            seen[content] += 1
            identifier = hashlib.sha256(f"{content}{seen[content]}".encode()).hexdigest()[:_ID_LENGTH]
            turns[-1].pieces.append(Piece(identifier, entry.kind, part))
    return [turn for turn in turns if turn.pieces]


def paragraphs(text: str) -> Iterator[str]:
    """A heading stays with what follows it, and a list or a block of code with what leads up to it."""
    held: list[str] = []
    in_code, size = False, 0
    for paragraph in _BREAK.split(text):
        if held and not (in_code or size < _LEAST_CHARACTERS or _continues(held[-1], paragraph)):
            yield "\n\n".join(held)
            held, size = [], 0
        held.append(paragraph.rstrip())
        size += len(paragraph.encode(errors="replace"))  # in bytes, as Chinese says more with each character
        in_code ^= paragraph.count("```") % 2 == 1
    yield "\n\n".join(held)


def _continues(last: str, paragraph: str) -> bool:
    return bool(last.endswith((":", "：")) or _HEADING.fullmatch(last) or _ITEM.match(paragraph))
