"""Change part of a file, and keep every other byte. The writers for Office are in `xlsx` and `docx`."""

from tieout.formats.writing.base import Splice, Unwritable, applied
from tieout.formats.writing.text import encoded, spliced
from tieout.formats.writing.values import Quoting, quoting_of

__all__ = ["Quoting", "Splice", "Unwritable", "applied", "encoded", "quoting_of", "spliced"]
