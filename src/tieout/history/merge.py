"""A three-way merge of text that follows lines when they move, and refuses where it would have to guess."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from tieout import formats
from tieout.checker.sequence import Hunk, common, gaps
from tieout.formats.decode import decode
from tieout.history.lines import counterparts

T = TypeVar("T")

# A figure or a date is one token, so that two edits to it never blend into a third value.
_TOKEN = re.compile(r"[-+]?\w+(?:[.,:/-]\d\w*)*|\s+|.")
_TOKEN_OF_CSV = re.compile(r'"[-+]?[\d., ]+"|[-+]?\w+(?:[.:/-]\d\w*)*|\s+|.')
_MARK = "\ufeff"


class Conflict(Exception):
    """The message says where and why."""


class _Text(NamedTuple):
    lines: list[str]
    encoding: str
    mark: str
    ending: str  # where the line ends are mixed, each carriage return stays in its line
    closed: bool  # whether the last line has an ending


def merge(name: str, base: bytes, one: bytes, other: bytes) -> bytes:
    """`base` with the changes of both `one` and `other`."""
    if one == base or other in (base, one):
        return other if one == base else one
    old, left, right = _split(base), _split(one), _split(other)
    token = _TOKEN_OF_CSV if name.lower().endswith(".csv") else _TOKEN
    lines = _merge_lines(old.lines, left.lines, right.lines, token)
    ending = pick(old.ending, left.ending, right.ending)
    closed = bool(lines) and pick(old.closed, left.closed, right.closed)
    text = pick(old.mark, left.mark, right.mark) + ending.join(lines) + ending * closed
    try:
        merged = text.encode(pick(old.encoding, left.encoding, right.encoding), "surrogateescape")
    except UnicodeError as error:
        raise Conflict("its encoding cannot hold both changes") from error
    if formats.read(name, merged).unreadable and not any(formats.read(name, side).unreadable for side in (one, other)):
        raise Conflict("with both changes it would no longer parse")
    return merged


def pick(base: T, one: T, other: T) -> T:
    """The one of two that changed, and `other` if both did."""
    return one if other == base else other


def _split(data: bytes) -> _Text:
    decoded = decode(data)
    try:
        text = data.decode(decoded.encoding, "surrogateescape") if decoded else None
    except UnicodeError:
        text = None
    if decoded is None or text is None or text.encode(decoded.encoding, "surrogateescape") != data:
        raise Conflict("only text can be merged")
    mark = _MARK if text.startswith(_MARK) else ""
    endings = set(re.findall(r"\r\n?|\n", text))
    ending = endings.pop() if len(endings) == 1 else "\n"
    lines = text.removeprefix(mark).split(ending)
    closed = not lines[-1]
    return _Text(lines[:-1] if closed else lines, decoded.encoding, mark, ending, closed)


def _merge_lines(base: list[str], one: list[str], other: list[str], token: re.Pattern[str]) -> list[str]:
    """The smaller change is carried over to the larger, since a sort cannot be carried but an edit can follow one."""
    changes = [(side, gaps(common(base, side), len(base), len(side))) for side in (one, other)]
    changes.sort(key=lambda change: sum(i2 - i1 + j2 - j1 for i1, i2, j1, j2 in change[1]))
    (small, few), (large, many) = changes
    try:
        return _Carry(base, small, large, token).over(few)
    except Conflict as first:
        try:
            return _Carry(base, large, small, token).over(many)
        except Conflict:
            raise first from None


class _Carry:
    """Makes in `target` the changes that turned `base` into `changed`."""

    def __init__(self, base: list[str], changed: list[str], target: list[str], token: re.Pattern[str]) -> None:
        self.base, self.changed, self.target, self.token = base, changed, target, token
        self.in_changed, self.in_target = counterparts(base, changed), counterparts(base, target)
        self.replaced: dict[int, list[str]] = {}  # what stands for a line of the target
        self.inserted: dict[int, list[str]] = defaultdict(list)  # what goes before one
        self.new_in_target = set(target) - set(base)

    def over(self, hunks: Sequence[Hunk]) -> list[str]:
        for i1, i2, j1, j2 in hunks:
            places = [self._place(i) for i in range(i1, i2)]
            together = all(left + 1 == right for left, right in pairwise(places))
            if places and together and self.base[i1:i2] == self.target[places[0] : places[-1] + 1]:
                self.replaced |= {place: [] for place in places}
                self.replaced[places[0]] = self._unless_there(self.changed[j1:j2])
            else:
                self._line_by_line(i1, i2, j1, j2)
        lines = []
        for place, line in enumerate(self.target):
            lines += [*self.inserted.get(place, ()), *self.replaced.get(place, [line])]
        return lines + self.inserted[len(self.target)]

    def _line_by_line(self, i1: int, i2: int, j1: int, j2: int) -> None:
        pending = j1  # the first line of the change that is not placed yet
        for i in range(i1, i2):
            place, j = self._place(i), self.in_changed.get(i)
            if j is not None and pending <= j < j2:
                self._insert(i, self.changed[pending:j])
                self.replaced[place] = [self._merge_line(self.base[i], self.changed[j], self.target[place])]
                pending = j + 1
            elif self.target[place] == self.base[i]:
                self.replaced[place] = []
            else:
                raise _both_changed(self.base[i])
        self._insert(i2, self.changed[pending:j2])

    def _place(self, i: int) -> int:
        if i not in self.in_target:
            raise _both_changed(self.base[i])
        return self.in_target[i]

    def _insert(self, i: int, lines: list[str]) -> None:
        """Put lines where the base has the gap before line `i`."""
        if not (lines := self._unless_there(lines)):
            return
        if i == 0:
            place = 0
        elif i == len(self.base):
            place = len(self.target)
        elif i - 1 in self.in_target:
            place = self.in_target[i - 1] + 1
        elif i in self.in_target:
            place = self.in_target[i]
        else:
            raise Conflict(f"nothing is left to show where {_quote(lines[0])} belongs")
        self.inserted[place] += lines

    def _unless_there(self, lines: list[str]) -> list[str]:
        """A record that both sides brought back must not come back twice."""
        telling = [line for line in lines if line in self.new_in_target]
        if not any(re.search(r"\w", line) for line in telling):
            return lines
        if len(telling) < sum(bool(line.strip()) and line not in self.base for line in lines):
            raise Conflict(f"both sides add {_quote(telling[0])}, among different lines")
        return []

    def _merge_line(self, base: str, one: str, other: str) -> str:
        tokens = self.token.findall(base)
        edits = sorted({*self._edits(tokens, one), *self._edits(tokens, other)})
        # Edits that touch may be parts of one value, such as a sign and its figure.
        if any(later[0] <= earlier[1] for earlier, later in pairwise(edits)):
            raise _both_changed(base)
        for start, end, text in reversed(edits):
            tokens[start:end] = [text]
        return "".join(tokens)

    def _edits(self, tokens: list[str], line: str) -> list[tuple[int, int, str]]:
        new = self.token.findall(line)
        return [(i1, i2, "".join(new[j1:j2])) for i1, i2, j1, j2 in gaps(common(tokens, new), len(tokens), len(new))]


def _both_changed(line: str) -> Conflict:
    return Conflict(f"both changed {_quote(line)}")


def _quote(line: str, most: int = 60) -> str:
    line = line.strip()
    return f"“{line if len(line) <= most else line[:most] + '…'}”"
