"""M3U playlists: each location with the directives above it."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, group, lines, unquote, whole
from tieout.formats.records.trees import record, root

_ATTRIBUTE = re.compile(r'([\w-]++)=("[^"]*+"|[^\s,"]*+)')
_INFO = re.compile(
    rf"#(EXTINF):\s*+(?P<duration>[-\d.]++)(?P<attributes>(?:\s++{_ATTRIBUTE.pattern})*+)\s*+,(?P<title>.*)"
)
_DIRECTIVE = re.compile(r"#([A-Z][A-Z\d-]++):(.*)")


def read(text: str) -> Node:
    nodes: list[Node] = []
    track: list[Node] = []
    for line in lines(whole(text)):
        if line.text.startswith("#EXTINF") and track:
            nodes.append(record("track", track))
            track = []
        if not line.text.lstrip().startswith("#"):
            nodes.append(record("track", [*track, line.leaf("location")]))
            track = []
        elif track or line.text.startswith("#EXTINF"):
            track += _directive(line)
        else:
            nodes += _directive(line)
    return root(text, [*nodes, record("track", track)] if track else nodes)


def _directive(line: Span) -> list[Node]:
    if line.text.strip() == "#EXTM3U":
        return [line.syntax()]
    if info := line.fullmatch(_INFO):
        attributes = group(info, "attributes").finditer(_ATTRIBUTE)
        return [
            line.at(line.start, info.end(1)).syntax(),
            group(info, "duration").leaf("duration"),
            *(group(found, 2).leaf(found[1], read=unquote) for found in attributes),
            group(info, "title").leaf("title"),
        ]
    if line.text.startswith("#EXTINF"):
        return [line.loose()]
    if match := line.fullmatch(_DIRECTIVE):
        return [group(match, 2).leaf(match[1])]
    return [line.loose() if line.text.startswith("#EXT") else line.comment()]
