"""What a format is: one entry that says how to recognise a file and how to read it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from tieout.document import Node, Problem


class ParseError(Exception):
    """The file is not valid in this format. It is then read in a simpler way, and the report says so."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


class Unpacked(NamedTuple):
    """A binary package's content, written out as text, with the tree over that text."""

    text: str
    root: Node
    revisions: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Format:
    """A text format gives `read`, and a binary one `unpack`."""

    name: str
    family: str  # table, tree, records, code, prose, office or binary
    record: str  # what one record is called
    key: str = ""  # what identifies a record, in words
    suffixes: tuple[str, ...] = ()  # lower case, with the dot
    filenames: tuple[str, ...] = ()  # glob patterns for the base name, in lower case
    sniff: Callable[[str], bool] | None = None  # knows the first few thousand characters, where the name does not tell
    read: Callable[[str], Node] | None = None  # text with "\n" line ends → the root, which spans all of it
    unpack: Callable[[bytes, frozenset[str]], Unpacked] | None = None  # the bytes, and tracked changes to reject
    validate: Callable[[str, Node], Iterable[Problem]] | None = None


def deferred(package: str, path: str) -> Callable[..., Any]:
    """The function "module.function" of a package, imported only when a file needs it."""
    module, function = path.split(".")
    return lambda *arguments: getattr(import_module(f"{package}.{module}"), function)(*arguments)
