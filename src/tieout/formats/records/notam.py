"""ICAO notices to airmen: a numbered heading, then lettered items."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, by_groups, joined, lines, sections, unwrap, whole
from tieout.formats.records.trees import record, root

_HEADING = re.compile(
    r"\s*+\(?(?P<id>[A-Z]\d{3,4}/\d\d)(?: ++(?P<type>NOTAM[NRC]?)(?: ++(?P<replaces>[A-Z]\d{3,4}/\d\d))?|\s*+$)"
)
_ITEM = re.compile(r"(?<!\S)([QA-G])\)")
_ORDER = "QABCDEFG"
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


def read(text: str) -> Node:
    return root(text, (node for block in sections(lines(whole(text)), _HEADING) for node in _notice(block)))


def _loose(span: Span) -> list[Node]:
    return [line.comment() if line.text.startswith("#") else line.loose() for line in lines(span)]


def _notice(block: list[Span]) -> list[Node]:
    span = joined(block)
    heading = block[0].match(_HEADING)
    if not heading:
        return _loose(span)
    items = _items(span.at(heading.end()))
    # Whatever stands apart after the last item, such as the next section's title, is not part of the notice.
    gap = _BLANK_LINE.search(span.source, items[-1].end() if items else heading.end(), span.end)
    end = gap.start() if gap else span.end
    edges = [*(item.start() for item in items), end]
    fields = by_groups(heading) + _loose(span.at(heading.end(), edges[0]))
    fields += [span.at(item.end(), to).leaf(item[1], read=unwrap) for item, to in zip(items, edges[1:], strict=True)]
    return [record("notice", fields, span.at(span.start, end), key=heading["id"]), *_loose(span.at(end))]


def _items(span: Span) -> list[re.Match[str]]:
    """Items come in a fixed order, which tells them from a lettered list inside the text."""
    items: list[re.Match[str]] = []
    for match in span.finditer(_ITEM):
        if not items or _ORDER.index(match[1]) > _ORDER.index(items[-1][1]):
            items.append(match)
    return items
