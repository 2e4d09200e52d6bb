"""Chess games in Portable Game Notation."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, follows, group, joined, lines, runs, unquote, unwrap, whole
from tieout.formats.records.trees import record, root

_TAG = re.compile(r'\[\s*+(\w++)\s++("(?:\\.|[^"\\])*+")\s*+\]')
_TAGS = re.compile(rf"(?:\s*+{_TAG.pattern})++\s*+")
_TAG_LIKE = re.compile(r'\s*+\[\w++\s++"')
_MOVES = re.compile(r"\s*+(?:\d++\s*+\.|\{|\*|1-0|0-1|1/2|[a-hKQRBN][a-hx]{0,2}\d)")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def read(text: str) -> Node:
    return root(text, map(_game, runs(lines(whole(text)), _continues)))


def _continues(game: list[Span], line: Span) -> bool:
    if not (game[0].match(_TAG_LIKE) or game[0].match(_MOVES)):
        return False
    after_tag = bool(game[-1].match(_TAG_LIKE))
    if line.match(_TAG_LIKE):
        return after_tag and (follows(game, line) or not line.text.lstrip().startswith("[Event "))
    return after_tag or not game[-1].text.rstrip().endswith(_RESULTS)


def _game(block: list[Span]) -> Node:
    first = block[0]
    if not (first.match(_TAG_LIKE) or first.match(_MOVES)):
        return first.comment() if first.text.startswith((";", "%")) else first.loose()
    tags = [line for line in block if line.match(_TAG_LIKE)]
    children: list[Node] = []
    for line in tags:
        if line.fullmatch(_TAGS):
            children += [group(tag, 2).leaf(tag[1], read=unquote) for tag in line.finditer(_TAG)]
        else:
            children.append(line.loose())
    if moves := block[len(tags) :]:
        children.append(joined(moves).leaf("moves", read=unwrap))
    return record("game", children, joined(block), ordered=False)
