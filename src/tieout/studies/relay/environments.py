"""An environment: a document, the files that lie beside it, and pairs of edits that undo each other."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from tieout.models.replies import Shape
from tieout.models.sizes import tokens_in

Files = Mapping[str, str]

_SHIPPED = Path(__file__).with_name("data")


class Signs(Shape):
    """What shows that a forward edit happened. Each is a regular expression, in which ^ and $ match at every line."""

    appears: str = ""  # it matches more often than before
    vanishes: str = ""  # it matches hardly at all
    rising: str = ""  # what its group captures is in ascending order
    falling: str = ""
    lacks: Mapping[str, str] = Field(default_factory=dict)  # by a file's name, what must have gone to the others


class Pair(Shape):
    name: str
    forward: str
    backward: str
    files: tuple[str, ...] = ()  # the names or patterns of the files after the forward edit, if they change
    signs: Signs = Signs()


class Environment(Shape):
    id: str
    domain: str
    document: Files
    distractors: Files = Field(default_factory=dict)
    edits: tuple[Pair, ...] = ()  # none for a user's own file, until a model has proposed some


def size_of(files: Files) -> int:
    """In tokens."""
    return sum(map(tokens_in, files.values()))


def encoded(files: Files) -> dict[str, bytes]:
    return {name: text.encode(errors="replace") for name, text in files.items()}


def shipped() -> list[Environment]:
    """Each is a folder, named for its domain, with `edits.toml`, `document/` and `distractors/`."""
    return [
        Environment(
            id=path.parent.name,
            domain=path.parent.name,
            document=_texts(path.with_name("document")),
            distractors=_texts(path.with_name("distractors")),
            **tomllib.loads(path.read_text("utf-8")),
        )
        for path in sorted(_SHIPPED.glob("*/edits.toml"))
    ]


def _texts(folder: Path) -> Files:
    # An installer may compile a document that is Python, which leaves a folder beside it.
    return {path.name: path.read_text("utf-8") for path in sorted(folder.iterdir()) if path.is_file()}
