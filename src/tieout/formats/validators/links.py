"""A reference, and the files on one side of an edit in which it may be resolved."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.document import Document


class Link(NamedTuple):
    source: Document
    offset: int
    kind: str  # what it points at: "label", "stop_id"
    name: str
    found: bool
    certain: bool = True  # if it was not found, no file out of sight could hold it
    home: str = ""  # the file that holds what it points at, if that may be another one


class Side:
    """Every file before the edit, or every file after it."""

    def __init__(
        self,
        edited: Sequence[Document],
        opposite: Sequence[Document],
        unchanged: Mapping[str, bytes],
        read: Callable[[str], Document],
    ) -> None:
        self._edited = {document.name: document for document in edited}
        self._opposite = {document.name for document in opposite}
        self._unchanged, self._read = unchanged, read
        self.touched = [*edited, *opposite]  # the files that took part in the edit, on either side

    def __contains__(self, name: str) -> bool:
        return name in self._edited or name in self._unchanged

    def get(self, name: str) -> Document | None:
        return self._edited.get(name) or (self._read(name) if name in self._unchanged else None)

    def is_revised(self, document: Document) -> bool:
        """Whether a file was edited in place. Only then do its habits show that a stray reference is a fault."""
        return document.name in self._edited and document.name in self._opposite

    def edited(self, *formats: str) -> list[Document]:
        return [document for document in self._edited.values() if document.format in formats]

    def unchanged(self, *suffixes: str, mentioning: Collection[str] | None = None) -> Iterator[Document]:
        """Reading is dear, so a file may first be asked to hold one of some words."""
        words = None if mentioning is None else [word.encode(errors="replace") for word in mentioning]
        for name, data in self._unchanged.items():
            if name.lower().endswith(suffixes) and (words is None or any(word in data for word in words)):
                yield self._read(name)


def beside(document: Document, path: str) -> str:
    """The name of the file that a relative path in a document leads to. Nothing is opened."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(document.name), path))


def blanked(text: str) -> str:
    """As much white space, so that offsets and lines stay where they are."""
    return "\n".join(" " * len(line) for line in text.split("\n"))
