"""Text of no known format: paragraphs where it is wrapped prose, and lines everywhere else."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from tieout.document import Node, Role
from tieout.formats.code.spans import Line, cjk_count, record, split_lines
from tieout.formats.prose.blocks import prose

_WORD = re.compile(r"[^\w\s]*+_?[^\W\d_]++(?:['’.\-—]++[^\W\d_]++)*+[\W_]*+")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)\]」』）_]{0,3}$")
_NUMERAL = r"[\d一二三四五六七八九十百]+"
_BULLET = re.compile(
    rf"(?:[-*+•·–]|\(?(?:\d{{1,3}}(?:\.\d+)*|[a-z])[.)])\s|[•·]|{_NUMERAL}、|（{_NUMERAL}）|第{_NUMERAL}[条條]\s"
)
_FIELD = re.compile(r"[A-Z][\w/-]*(?: [\w/-]+){0,2}:(?:\s|$)")
_LONGEST_CJK_FIELD = 8
_RULE = re.compile(r"([-=*_~])\1{2,}")
_COLUMNS = re.compile(r"\t| {4}")

_NARROW = 35  # a line this short was not broken for want of room
_FULL = range(50, 91)  # the widths of a line that was filled to a customary margin


def reads_as_language(text: str) -> bool:
    """Whether text is made of words, rather than of codes and figures."""
    tokens = [token for token in text.split() if any(map(str.isalnum, token))]
    if cjk_count(text) * 3 >= sum(map(len, tokens)) > 1:
        return True
    words = sum(1 for token in tokens if _WORD.fullmatch(token))
    if text.isupper():  # codes are written in capitals too, so these need more proof
        return words >= 4 and words >= 0.8 * len(tokens)
    return words >= 0.6 * len(tokens) and (words >= 2 or (words == 1 and bool(_SENTENCE_END.search(text[-4:]))))


def _wrap_evidence(above: Line, below: Line) -> float:
    """How strongly one line break speaks for wrapped prose (up to 1) or for separate lines (down to -1)."""
    width = len(above.text) + cjk_count(above.text)
    if width < _NARROW or _COLUMNS.search(above.text):
        return -1
    if not _SENTENCE_END.search(above.text[-4:]):
        if below.text[0].islower() or above.text[-1] in ",，、":
            return 1
        if width in _FULL and cjk_count(below.text[0]):
            return 0.5
    return -0.3 if width in _FULL else -1


def _is_paragraph(lines: Sequence[Line]) -> bool:
    # The head start lets two or three full lines be a paragraph whichever words fall at the breaks.
    evidence = 0.7 + sum(_wrap_evidence(above, below) for above, below in pairwise(lines))
    return evidence > 0 and reads_as_language(" ".join(line.text for line in lines))


def _is_field(text: str) -> bool:
    colon = text.find("：", 1, _LONGEST_CJK_FIELD + 1)
    return bool(_FIELD.match(text)) or cjk_count(text[: max(colon, 0)]) == colon


def _runs(block: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Cut a block before each bullet and each `Key:`. One alone is more likely an accident of wrapping."""
    starts = [index for index, line in enumerate(block) if _BULLET.match(line.text) or _is_field(line.text)]
    cuts = sorted({0, *(starts if len(starts) > 1 else ()), len(block)})
    return (block[start:stop] for start, stop in pairwise(cuts))


def _block(block: Sequence[Line]) -> Node:
    leaves: list[Node] = []
    for run in _runs(block):
        if (len(run) > 1 or len(block) == 1) and _is_paragraph(run):
            leaves.append(prose("paragraph", run))
        else:
            leaves += (line.leaf("line", Role.PROSE if reads_as_language(line.text) else Role.DATA) for line in run)
    return leaves[0] if len(leaves) == 1 else record("block", leaves)


def _between_rules(block: Sequence[Line]) -> Iterator[Node]:
    """Records are often parted by ruled lines, with no blank line."""
    if sum(bool(_RULE.fullmatch(line.text)) for line in block) < 2:
        yield _block(block)
        return
    for ruled, group in groupby(block, key=lambda line: bool(_RULE.fullmatch(line.text))):
        lines = list(group)
        yield from (line.leaf("rule", Role.SYNTAX) for line in lines) if ruled else [_block(lines)]


def read(text: str) -> Node:
    groups = groupby(split_lines(text), key=lambda line: bool(line.text))
    blocks = (piece for filled, lines in groups if filled for piece in _between_rules(list(lines)))
    return Node("document", 0, len(text), children=tuple(blocks))
