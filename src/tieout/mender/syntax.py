"""Proposals for a file that no longer parses, which the check can only compare as plain text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice

from tieout import formats
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.sequence import grouped, hunks
from tieout.checker.tokens import atoms
from tieout.document import Document, Role
from tieout.mender.draft import Draft
from tieout.mender.patch import Cannot, Cut, Patch, apply

_MOST_PARSES = 40
_CONTEXT = 8  # lines
_MOST_TALK = 4  # lines of a reply on either side of the document that it holds
_FENCE = re.compile(r"\s*```[\w+-]*\s*")


def parsing(name: str, draft: Draft) -> Iterator[Patch]:
    """Small restorations after which the file parses."""
    new = draft.documents[name]
    olds = [part.document for part in draft.olds if part.document.encoding]
    old = next((document for document in olds if document.name == name), next(iter(olds), None))
    if old and new.encoding:
        lines = _Lines(old, new)
        cuts = chain(
            unwrapped(old, new), lines.placeholders(), lines.tail(), lines.marks(), lines.missing(), lines.surplus()
        )
        for patch in islice((Patch(tuple(steps)) for steps in cuts), _MOST_PARSES):
            if not formats.read(name, apply(draft.files, draft.documents, patch)[name], format=new.expected).unreadable:
                yield patch
    raise Cannot("putting back one line or mark does not make it parse")


def unwrapped(old: Document | None, new: Document) -> Iterator[list[Cut]]:
    """A document without the code fence, and the talk outside it, that a reply put around it."""
    lines = new.text.rstrip("\n").split("\n")
    fences = [at for at, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if len(fences) < 2 or fences[0] > _MOST_TALK or fences[-1] < len(lines) - 1 - _MOST_TALK:
        return
    outside = {line for line in lines[: fences[0] + 1] + lines[fences[-1] + 1 :] if line.strip()}
    if not old or outside.isdisjoint(old.text.split("\n")):
        starts = _starts(lines)
        yield [Cut(new.name, 0, starts[fences[0] + 1], ""), Cut(new.name, starts[fences[-1]], len(new.text), "")]


def _starts(lines: Sequence[str]) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in lines)]


class _Lines:
    def __init__(self, old: Document, new: Document) -> None:
        self._name, self._texts = new.name, (old.text, new.text)
        self._old, self._new = old.text.split("\n"), new.text.split("\n")
        self._starts = _starts(self._new)
        counts = Counter(self._old), Counter(self._new)
        self._gone, self._came = counts[0] - counts[1], counts[1] - counts[0]

    def _cut(self, first: int, last: int, text: str) -> Cut:
        size = len(self._texts[1])
        return Cut(self._name, min(self._starts[first], size), min(self._starts[last], size), text)

    def placeholders(self) -> Iterator[list[Cut]]:
        """Without a line that stands in for content, and perhaps the comma before it. The check then shows the loss."""
        for at, line in enumerate(self._new):
            if line in self._came and is_placeholder(line.strip(), Role.COMMENT):
                cut = self._cut(at, at + 1, "")
                yield [cut]
                if self._texts[1].endswith(",\n", 0, cut.start):
                    yield [cut._replace(start=cut.start - 2, text="\n")]

    def tail(self) -> Iterator[list[Cut]]:
        """The rest of a file that was cut off."""
        old, new = self._texts[0], self._texts[1].rstrip()
        for width in (400, 100, 40):
            if old.count(new[-width:]) == 1:
                yield [Cut(self._name, len(new), len(self._texts[1]), old.partition(new[-width:])[2])]
                return

    def marks(self) -> Iterator[list[Cut]]:
        """The punctuation of a line as it was."""
        twins = grouped(self._gone, atoms)
        found = [
            self._cut(at, at + 1, old + "\n" * (at < len(self._new) - 1))
            for at, line in enumerate(self._new)
            if line in self._came
            for old in twins.get(atoms(line), [])[:3]
            if old.strip() != line.strip()
        ]
        yield from ([cut] for cut in found)

    def missing(self) -> Iterator[list[Cut]]:
        """Lines that only framed content, where they stood. In a file that was sorted, below the same lines."""
        for i1, i2, j1, j2 in hunks(self._old, self._new):
            lines = self._old[i1:i2]
            if j1 == j2 and all(line in self._gone and len(atoms(line)) < 2 for line in lines):
                yield [self._cut(j1, j1, "".join(line + "\n" for line in lines))]
        if self._gone.total() > _CONTEXT:
            return
        places = grouped(range(1, len(self._new) + 1), lambda j: self._new[j - 1])
        for i, line in enumerate(self._old):
            for j in places.get(self._old[i - 1], ()) if i >= _CONTEXT and line in self._gone else ():
                if (
                    self._new[j : j + 1] != [line]
                    and self._new[max(0, j - _CONTEXT) : j] == self._old[i - _CONTEXT : i]
                ):
                    yield [self._cut(j, j, line + "\n")]

    def surplus(self) -> Iterator[list[Cut]]:
        """Without a line that holds only marks, and that the old file has no place for."""
        for i1, i2, j1, j2 in hunks(self._old, self._new):
            if i1 == i2 and not any(map(atoms, self._new[j1:j2])):
                yield [self._cut(j1, j2, "")]
