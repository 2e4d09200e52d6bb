"""What the writers share."""

from typing import NamedTuple

from tieout.errors import TieoutError


class Unwritable(TieoutError):
    """The change cannot be made without harm to something else in the file."""


class Splice(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str

    def narrowed(self, whole: str) -> "Splice":
        """The same change to `whole`, without the ends that it leaves as they are."""
        old, new = whole[self.start : self.end], self.text
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        return Splice(self.start + head, self.end - tail, new[head : len(new) - tail])


def span_of(splice: Splice) -> tuple[int, int]:
    """The key by which splices are sorted, so that those at one spot are made in the order given."""
    return splice.start, splice.end


def applied(text: str, splices: list[Splice]) -> str:
    """`text` with splices that do not overlap."""
    pieces, done = [], 0
    for splice in sorted(splices, key=span_of):
        pieces += [text[done : splice.start], splice.text]
        done = splice.end
    return "".join(pieces) + text[done:]


def _shared(left: str, right: str) -> int:
    differing = (at for at, pair in enumerate(zip(left, right, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(left), len(right)))
