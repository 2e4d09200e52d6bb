"""Change part of a file, and keep every other byte."""

from tieout.formats.writing.base import Splice, Unwritable
from tieout.formats.writing.text import encoded, spliced
from tieout.formats.writing.values import Quoting, quoting_of

__all__ = ["Quoting", "Splice", "Unwritable", "encoded", "quoting_of", "spliced"]
