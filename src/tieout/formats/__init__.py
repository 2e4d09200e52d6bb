"""Bytes → Document. A package adds a format by naming a `Format` under the entry point group `tieout.formats`."""

from tieout.document import Document, Node, Problem, Role
from tieout.formats.base import Format, ParseError, Unpacked
from tieout.formats.registry import known, read

__all__ = ["Document", "Format", "Node", "ParseError", "Problem", "Role", "Unpacked", "known", "read"]
