"""Fountain screenplays: scenes that hold action and speeches."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tieout.document import Node, Role
from tieout.formats.code.spans import Line, record, split_lines
from tieout.formats.prose.blocks import Heading, Part, document, each_line, prose, until

_SCENE = re.compile(r"(?i:INT|EXT|EST|INT\.?/EXT|I/E)[. ]|\.\w")
_SECTION = re.compile(r"#{1,6}")
_TITLE_KEY = re.compile(r"(?i:title|credit|authors?|source|draft date|date|contact|copyright):")
_BONEYARD = re.compile(r"(?m)^[ \t]*+/\*(?s:.*?)(?:\*/|\Z)")
_SCENE_LEVEL = 7  # below every section


def _is_cue(line: Line) -> bool:
    name = line.text.partition("(")[0]
    return line.text[0] == "@" or (name.isupper() and line.text[0] not in "!>=~")


def _speech(cue: Line, lines: Sequence[Line]) -> Node:
    nodes = [cue.leaf("character", Role.DATA, "character")]
    for aside, run in groupby(lines, key=lambda line: line.text[0] == "(" and line.text[-1] == ")"):
        nodes.append(prose("parenthetical" if aside else "paragraph", list(run)))
    return record("speech", nodes)


def _block(lines: Sequence[Line]) -> Iterator[Part]:
    count = until(lines, 0, lambda line: not (_SECTION.match(line.text) or _SCENE.match(line.text)))
    for line in lines[:count]:
        heading = (line.leaf("heading", Role.PROSE),)
        if section := _SECTION.match(line.text):
            yield Heading(len(section[0]), line.text.lstrip("# "), heading)
        else:
            yield Heading(_SCENE_LEVEL, line.text, heading, "scene")
    lines = lines[count:]
    if not lines:
        return
    if lines[0].text.startswith("[[") and lines[-1].text.endswith("]]"):
        yield prose("comment", lines, Role.COMMENT)
    elif len(lines) > 1 and _is_cue(lines[0]):
        yield _speech(lines[0], lines[1:])
    else:
        yield prose("paragraph", lines)


def _script(text: str, start: int, end: int) -> Iterator[Part]:
    for filled, group in groupby(split_lines(text, start, end), key=lambda line: bool(line.text)):
        lines = list(group)
        if filled and lines[0].start == 0 and _TITLE_KEY.match(lines[0].text):
            yield record("title page", each_line(lines, Role.DATA))
        elif filled:
            yield from _block(lines)


def read(text: str) -> Node:
    parts: list[Part] = []
    start = 0
    for cut in _BONEYARD.finditer(text):
        parts += _script(text, start, cut.start())
        parts.append(prose("comment", [line for line in split_lines(text, *cut.span()) if line.text], Role.COMMENT))
        start = cut.end()
    return document(text, [*parts, *_script(text, start, len(text))])
