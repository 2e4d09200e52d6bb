"""Enough of the rules of chess to play a move that is written in algebraic notation, or refuse it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

Square = tuple[int, int]  # file and rank, from 0

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_JUMPS = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))
# The directions in which a piece goes, and how far.
_REACH = {
    "R": (_STRAIGHT, 7),
    "B": (_DIAGONAL, 7),
    "Q": (_STRAIGHT + _DIAGONAL, 7),
    "K": (_STRAIGHT + _DIAGONAL, 1),
    "N": (_JUMPS, 1),
}
_ROOKS = {"K": (7, 0), "Q": (0, 0), "k": (7, 7), "q": (0, 7)}
_MOVE = re.compile(r"([KQRBN])?([a-h])?([1-8])?[-x:]?([a-h][1-8])(?:=?([QRBN]))?")


def _square(name: str) -> Square:
    return ord(name[0]) - ord("a"), int(name[1]) - 1


class Position(NamedTuple):
    pieces: dict[Square, str]  # White's in capitals
    white: bool  # to move
    rooks: frozenset[Square]  # those that may still castle
    passed: Square | None  # the square that a pawn has just stepped over

    @staticmethod
    def of(fen: str) -> Position | None:
        found = re.match(r"((?:[pnbrqkPNBRQK1-8]+/){7}[pnbrqkPNBRQK1-8]+) ([wb]) ([KQkq]+|-) ([a-h][36]|-)", fen)
        if not found:
            return None
        ranks = re.sub(r"\d", lambda gap: " " * int(gap[0]), found[1]).split("/")
        pieces = {(x, 7 - y): piece for y, rank in enumerate(ranks) for x, piece in enumerate(rank) if piece != " "}
        rooks = frozenset(_ROOKS[right] for right in found[3].strip("-"))
        return Position(pieces, found[2] == "w", rooks, None if found[4] == "-" else _square(found[4]))

    def play(self, move: str) -> Position | None:
        """The next position, if just one legal move is written so."""
        if move in ("--", "Z0"):  # annotators may pass
            return self._replace(white=not self.white, passed=None)
        if move.replace("0", "O") in ("O-O", "O-O-O"):
            return self._castle(long=len(move) > 3)
        found = _MOVE.fullmatch(move)
        if not found:
            return None
        kind, file, rank, target, promoted = found[1] or "P", found[2], found[3], _square(found[4]), found[5]
        promotes = kind == "P" and target[1] in (0, 7)
        if promotes != bool(promoted) or (target in self.pieces and self.pieces[target].isupper() == self.white):
            return None
        takes = target in self.pieces or (kind == "P" and target == self.passed and bool(file))
        if ("x" in move and not takes) or (kind == "P" and takes and not file):
            return None
        origins = self._pawns(target) if kind == "P" and not takes else self._attackers(target, kind, self.white)
        results = [
            self._moved(origin, target, promoted or kind)
            for origin in origins
            if (not file or "abcdefgh".index(file) == origin[0]) and (not rank or int(rank) - 1 == origin[1])
        ]
        legal = [result for result in results if not result._in_check(self.white)]
        return legal[0] if len(legal) == 1 else None

    def _attackers(self, target: Square, kind: str, white: bool) -> Iterator[Square]:
        back = -1 if white else 1
        directions, reach = _REACH.get(kind) or (((1, back), (-1, back)), 1)
        for across, up in directions:
            for distance in range(1, reach + 1):
                square = target[0] + across * distance, target[1] + up * distance
                if piece := self.pieces.get(square):
                    if piece == (kind if white else kind.lower()):
                        yield square
                    break

    def _pawns(self, target: Square) -> list[Square]:
        """The pawn that can walk there."""
        back, double = (-1, 3) if self.white else (1, 4)
        origin = target[0], target[1] + back
        if origin not in self.pieces and target[1] == double:
            origin = target[0], origin[1] + back
        return [origin] if self.pieces.get(origin) == ("P" if self.white else "p") else []

    def _is_attacked(self, square: Square, white: bool) -> bool:
        return any(any(self._attackers(square, kind, not white)) for kind in "PNBRQK")

    def _in_check(self, white: bool) -> bool:
        king = "K" if white else "k"
        return any(piece == king and self._is_attacked(square, white) for square, piece in self.pieces.items())

    def _moved(self, origin: Square, target: Square, kind: str) -> Position:
        pieces = dict(self.pieces)
        del pieces[origin]
        pieces[target] = kind if self.white else kind.lower()
        if kind == "P" and target == self.passed:
            pieces.pop((target[0], origin[1]), None)
        leaps = kind == "P" and abs(target[1] - origin[1]) == 2
        home = 0 if self.white else 7
        rooks = frozenset(rook for rook in self.rooks - {origin, target} if kind != "K" or rook[1] != home)
        return Position(pieces, not self.white, rooks, (origin[0], (origin[1] + target[1]) // 2) if leaps else None)

    def _castle(self, long: bool) -> Position | None:
        home = 0 if self.white else 7
        rook, between, walked = (0, (1, 2, 3), (4, 3, 2)) if long else (7, (5, 6), (4, 5, 6))
        if (
            (rook, home) not in self.rooks
            or not self.pieces.keys() >= {(4, home), (rook, home)}
            or any((file, home) in self.pieces for file in between)
            or any(self._is_attacked((file, home), self.white) for file in walked)
        ):
            return None
        half = self._moved((4, home), (walked[2], home), "K")._replace(white=self.white)
        return half._moved((rook, home), (walked[1], home), "R")
