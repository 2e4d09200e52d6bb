"""Formats made of line and block records."""

from tieout.formats.base import Format

FORMATS: tuple[Format, ...] = ()
