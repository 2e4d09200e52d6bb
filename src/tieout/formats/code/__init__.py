"""Programs and notations."""

from tieout.formats.base import Format

FORMATS: tuple[Format, ...] = ()


def claims(name: str) -> bool:
    """Whether the file name is that of a programming language without an entry of its own."""
    return False
