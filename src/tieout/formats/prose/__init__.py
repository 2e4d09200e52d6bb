"""Documents made of paragraphs."""

import re

from tieout.document import Node, Role
from tieout.formats.base import Format


def _read(text: str) -> Node:
    lines = (Node("line", m.start(), m.end(), text=m[0], role=Role.PROSE) for m in re.finditer(r"\S(?:.*\S)?", text))
    return Node("document", 0, len(text), children=tuple(lines))


FORMATS: tuple[Format, ...] = (Format("text", "prose", "paragraph", suffixes=(".txt",), read=_read),)
