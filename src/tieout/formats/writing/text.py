"""Splice into a text file. Its encoding, byte-order mark and each line's own ending survive."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from tieout.formats.decode import Decoded, decode
from tieout.formats.writing.base import Splice, Unwritable, span_of

_MARK = "\ufeff"


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """`data` with the splices made. Their offsets are into `Document.text`, and they must not overlap."""
    decoded = decode(data)
    if decoded is None:
        raise Unwritable("the file is not text")
    stored = _Stored(data, decoded)
    pieces, done = [], 0
    for splice in sorted((splice.narrowed(decoded.text) for splice in splices), key=span_of):
        pieces.append(data[done : stored.advance(splice.start)])
        pieces.append(_encode(splice.text.replace("\n", stored.ending()), decoded.encoding))
        done = stored.advance(splice.end)
    return b"".join(pieces) + data[done:]


def encoded(text: str, encoding: str, *, bom: bool = False) -> bytes:
    """A whole file."""
    return _encode(_MARK * bom + text, encoding)


def _encode(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise Unwritable(f"{text[error.start]!r} cannot be written in {encoding}") from error


class _Stored:
    """Walks forward through a file, turning offsets in its text into offsets in its bytes."""

    def __init__(self, data: bytes, decoded: Decoded) -> None:
        self._codec = (
            decoded.encoding,
            "surrogatepass" if decoded.encoding[:5] in ("utf-1", "utf-3") else "surrogateescape",
        )
        self._byte = len(_MARK.encode(decoded.encoding)) if decoded.bom else 0
        try:
            self._raw = data[self._byte :].decode(*self._codec)
        except UnicodeDecodeError as error:
            raise Unwritable(f"the file is not valid {decoded.encoding}") from error
        # Where, in the text, one "\n" stands for two characters.
        self._pairs = [match.start() - before for before, match in enumerate(re.finditer("\r\n", self._raw))]
        if len(self._raw) - len(self._pairs) != len(decoded.text):
            raise Unwritable(f"the file is not valid {decoded.encoding}")
        self._line_ends = decoded.line_ends or ((1, "\n"),)
        self._text = decoded.text
        self._offset, self._line = 0, 1

    def advance(self, offset: int) -> int:
        if not self._offset <= offset <= len(self._text):
            raise Unwritable("two changes overlap")
        start, end = (at + bisect_left(self._pairs, at) for at in (self._offset, offset))
        self._byte += len(self._raw[start:end].encode(*self._codec))
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._byte

    def ending(self) -> str:
        """How the current line ends."""
        return self._line_ends[bisect_right(self._line_ends, self._line, key=lambda run: run[0]) - 1][1]
