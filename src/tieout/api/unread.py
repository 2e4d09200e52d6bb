"""Files that a guard on text must pass over, and must not pass over in silence."""

from collections.abc import Container, Mapping

from tieout import formats
from tieout.report import Location, Unverified


def unread(files: Mapping[str, bytes], named: Container[str] = ()) -> tuple[Unverified, ...]:
    """A note for each damaged document. A picture or the like gets one only if it was `named`."""
    documents = (formats.read(name, data) for name, data in files.items())
    return tuple(
        Unverified(f"not read: {each.unreadable.message if each.unreadable else 'it is not text'}", Location(each.name))
        for each in documents
        if each.family == "binary" and (each.unreadable or each.name in named)
    )
