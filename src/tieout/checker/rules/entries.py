"""Sorted entries of running text, such as a glossary's: each is a short head and the paragraphs under it."""

from collections.abc import Sequence

from tieout.checker.items import Item

_LONGEST_HEAD = 60


def heads_among(items: Sequence[Item]) -> list[Item]:
    """The heads, if every other item still follows the one that it followed. All items have mates."""
    heads = [item for item in items if _is_head(item)]
    if len(heads) < 4 or 3 * len(heads) > 2 * len(items):
        return []
    in_old_order = sorted(items, key=lambda item: item.mate.first if item.mate else 0)
    return heads if _owners(items) == _owners(in_old_order) else []


def _is_head(item: Item) -> bool:
    words = item.words().rstrip("*_` ")
    return len(words) <= _LONGEST_HEAD and not words.endswith((".", "。", "!", "?"))


def _owners(items: Sequence[Item]) -> dict[Item, Item | None]:
    found, head = {}, None
    for item in items:
        head = item if _is_head(item) else head
        found[item] = head
    return found
