"""Align twice where names were changed throughout: the second time, with the old side already renamed."""

from collections import Counter
from collections.abc import Sequence

from tieout.checker.align import align
from tieout.checker.items import Part, link, unlink
from tieout.checker.tokens import is_word, quantity, spans, tokens
from tieout.document import Node

_MOST_VALUES = 30_000


def align_with_renames(pairs: Sequence[tuple[Part, Part]], olds: Sequence[Part], news: Sequence[Part]) -> None:
    """As `align`. Lines that differ only in a renamed word are told apart by what that word became."""
    align(pairs, olds, news)
    table = _renames(olds, news) if sum(len(part.leaves) for part in olds) <= _MOST_VALUES else {}
    if not table:
        return
    for part in olds:
        unlink(part.root)
    doubles = {part: Part(part.document, _renamed(part.root.node, table), part.sheet) for part in olds}
    align([(doubles[old], new) for old, new in pairs], list(doubles.values()), news)
    for part, double in doubles.items():
        for item, twin in zip(part.root.walk(), double.root.walk(), strict=True):
            if twin.mate:
                link(item, twin.mate)


def _renames(olds: Sequence[Part], news: Sequence[Part]) -> dict[str, str]:
    """Words that all but vanished, each with the word that mostly took its place."""
    votes = Counter[tuple[str, str]]()
    for leaf in (leaf for part in olds for leaf in part.leaves if leaf.mate and leaf.mate.text != leaf.text):
        old, new = tokens(leaf.text), tokens(leaf.mate.text if leaf.mate else "")
        if len(old) == len(new):
            votes.update((a, b) for a, b in zip(old, new, strict=True) if a != b and is_word(a) and not quantity(a))
    left = (
        Counter(token for part in news for leaf in part.leaves for token in tokens(leaf.text))
        if votes
        else Counter[str]()
    )
    table: dict[str, str] = {}
    for (was, now), count in votes.most_common():
        if count > max(1, 2 * left[was]):
            table.setdefault(was, now)
    return table


def _renamed(node: Node, table: dict[str, str]) -> Node:
    if node.children:
        return node._replace(
            key=table.get(node.key, node.key), children=tuple(_renamed(child, table) for child in node.children)
        )
    text = node.text
    for token, (start, end) in zip(reversed(tokens(text)), reversed(spans(text)), strict=True):
        if token in table:
            text = text[:start] + table[token] + text[end:]
    return node._replace(text=text)
