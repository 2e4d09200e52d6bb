"""Keep columns of text lined up when a value changes length."""

import re
from collections.abc import Iterator

from tieout.mender.patch import Cut

_REACH = 2000  # characters on either side, whose lines show the columns
_LEAST_LINES = 2
_MOST_RAGGED = 0.2


def padded(text: str, cut: Cut) -> Cut:
    """`cut` with spaces given or taken beside its word, where the lines around it show a column that it is in."""
    growth = len(cut.text) - (cut.end - cut.start)
    if not growth or "\n" in cut.text + text[cut.start : cut.end]:
        return cut
    low = max(0, cut.start - _REACH)
    above, _, head = text[low : cut.start].rpartition("\n")
    tail, _, below = text[cut.end : cut.end + _REACH].partition("\n")
    lines = [*above.split("\n")[bool(low) :], *below.split("\n")[:-1]]
    lead, trail = re.search(r"( +)(\S*)$", head), re.match(r"(\S*)( *)", tail)
    assert trail
    end = len(head) + cut.end - cut.start + len(trail[1])
    if lead and len(lead[1]) > max(1, growth) and _is_edge(end, lines):
        spaces = " " * (len(lead[1]) - growth)
        return cut._replace(start=cut.start - len(lead[0]), text=spaces + lead[2] + cut.text)
    following = end + len(trail[2])
    next_word = tail[trail.end() :].partition(" ")[0]
    is_padded = bool(next_word) and len(trail[2]) > max(0, growth)
    if is_padded and (_is_start(following, lines) or _is_edge(following + len(next_word), lines)):
        spaces = " " * (len(trail[2]) - growth)
        return cut._replace(end=cut.end + trail.end(), text=cut.text + trail[1] + spaces)
    return cut


def _words_at(column: int, lines: list[str]) -> Iterator[re.Match[str]]:
    """On each line, the word that covers a column or follows it after spaces, with those spaces."""
    for line in lines:
        yield from (word for word in re.finditer(r"( *)\S+", line) if word.start() <= column < word.end())


def _is_edge(column: int, lines: list[str]) -> bool:
    """Whether padded words of several lengths end there."""
    words = [word for word in _words_at(column - 1, lines) if len(word[1]) > 1]
    flush = [word for word in words if word.end() == column]
    return _are_most(flush, words) and len({len(word[1]) for word in flush}) > 1


def _is_start(column: int, lines: list[str]) -> bool:
    """Whether words start there, after padding of several lengths."""
    words = list(_words_at(column, lines))
    flush = [word for word in words if word.end(1) == column]
    return _are_most(flush, words) and len({len(word[1]) for word in flush}) > 1


def _are_most(some: list[re.Match[str]], whole: list[re.Match[str]]) -> bool:
    return len(some) >= max(_LEAST_LINES, (1 - _MOST_RAGGED) * len(whole))
