"""The two sides of a comparison, as bytes."""

from collections.abc import Mapping
from typing import NamedTuple


class Side(NamedTuple):
    files: Mapping[str, bytes]  # by relative POSIX name
    label: str  # the path as typed, or a revision
    prefix: str | None  # put before a file's name, it tells the user where that is. None where `label` is the one file


class Pair(NamedTuple):
    before: Side
    after: Side
