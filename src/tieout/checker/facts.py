"""A record as a flat table of facts, by which it may have been sorted, filtered, split or extended."""

import re
from collections import Counter

from tieout.checker.items import Item
from tieout.checker.tokens import quantity, tokens
from tieout.document import Role

Facts = dict[str, str]

_LABELLED = r"[\s\-*#;]*\**([^\W\d][\w .-]{0,30}?)\**\s*[:=：]\**\s*(?!//)(.+)"
_MOST_VALUES = 80
_MOST_PIECES = 8


def facts(record: Item) -> Facts:
    """Field → value. Where the format names no fields, labels and positions in the line stand in for names."""
    own = record.own_values()[: None if record.kind == "row" else _MOST_VALUES]  # any column may be the one sorted by
    inner = [leaf for child in record.children[:6] if child.listed for leaf in child.leaves[:8]]
    found: dict[str, str] = {"name": record.node.key} if record.node.key and not _names(own, "name") else {}
    for at, leaf in enumerate(
        leaf for leaf in (*own, *inner) if leaf.role not in (Role.SYNTAX, Role.STYLE, Role.FORMULA)
    ):
        name, text = leaf.field, leaf.text
        if not name and (labelled := re.fullmatch(_LABELLED, text)):
            name, text = labelled[1], labelled[2]
        if not name and at > 3:
            continue
        name = name or ("text" if at == 0 else f"line {at + 1}")
        if name in found:
            name = next((f"{name} ({n})" for n in range(2, 6) if f"{name} ({n})" not in found), "")
        if name:
            found[name] = text
            if len(text) > 8 and not quantity(text):
                found.update(_pieces(name, text, columns=not leaf.field))
    for kind, count in Counter(child.kind for child in record.children if child.listed).items():
        found[f"number of {kind}s"] = str(count)
    if record.children and record.name and not record.listed:
        found.setdefault("key", record.name)
    return found


def _names(leaves: list[Item], name: str) -> bool:
    return any(leaf.name == name for leaf in leaves)


def _pieces(name: str, text: str, columns: bool) -> dict[str, str]:
    figures = [token for token in tokens(text[:400]) if quantity(token)][:_MOST_PIECES]
    found = {f"{name}, figure {at}": figure for at, figure in enumerate(figures, 1)}
    if columns:
        cells = re.split(r"\s*\|\s*|\t|\s{2,}", text) if re.search(r"\||\t|\s{2}", text) else text.split()
        found.update({f"{name}, part {at}": cell for at, cell in enumerate(cells[:_MOST_PIECES], 1)})
    return found


def inherited(record: Item) -> dict[str, str]:
    """What a record has from the records and headings above it."""
    found = {"file": record.part.name}
    for holder in record.ancestors():
        if holder.node.key or holder.name:
            found.setdefault(holder.kind, holder.node.key or holder.name)
        values = [child for child in holder.children[:40] if child.name and not child.children]
        for leaf in values[:20]:
            found.setdefault(leaf.name, leaf.text)
    return found
