"""Play through each game of a PGN file, with its variations."""

import re
from collections.abc import Iterator

from tieout.document import Document, Node, Problem
from tieout.formats.records.trees import every, value
from tieout.formats.validators.board import START, Position

_TOKEN = re.compile(r"\{[^}]*+\}?|;.*|\$\d+|e\.p\.|[()]|(?P<move>0-0(?:-0)?|--|[^\W\d_][\w=:-]*+)")
# Figurines, or the letters of another language, say that the moves are not meant for a program.
_OTHER_NOTATION = re.compile(r"[♔-♟]|(?<![\w-])[ACDFLST]x?[a-h][1-8]")
_FOREIGN_MOVES = 3


def moves(document: Document) -> Iterator[Problem]:
    for game in every(document.root, "game"):
        start = Position.of(value(game.children, "FEN") or START)
        if start and value(game.children, "Variant").lower() in ("", "standard", "chess", "from position"):
            for node in game.children:
                if node.name == "moves" and len(_OTHER_NOTATION.findall(node.text)) < _FOREIGN_MOVES:
                    yield from _first_illegal(document.text, game, node, start)


def _first_illegal(text: str, game: Node, moves: Node, start: Position) -> Iterator[Problem]:
    previous = current = start
    suspended: list[tuple[Position, Position]] = []
    for token in _TOKEN.finditer(text, moves.start, moves.end):
        if token[0] == "(":  # a variation stands in for the last move
            suspended.append((previous, current))
            current = previous
        elif token[0] == ")" and suspended:
            previous, current = suspended.pop()
        elif move := token["move"]:
            played = current.play(move)
            if not played:
                players = " v ".join(filter(None, (value(game.children, side) for side in ("White", "Black"))))
                mover = "White" if current.white else "Black"
                yield Problem(f"{mover} cannot play {move[:20]} in {players or 'the game'}", token.start())
                return
            previous, current = current, played
