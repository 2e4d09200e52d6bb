"""Find the one place that an action means. Where it could mean several, refuse and list them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tieout.checker.items import Item
from tieout.checker.tokens import clip
from tieout.editor.source import Refused, Source, fields_of, shown

_RANGE = re.compile(r"(?:lines? ?)?(\d{1,9})(?: ?[-–] ?(\d{1,9}))?")
_MOST_CANDIDATES = 8


def lines_in(source: Source, given: str) -> list[int]:
    """The lines of "3", "3-5, 9" or "all", or the one line that holds some other text."""
    size, given = len(source.lines), given.strip()
    if given in ("", "all"):
        return list(range(1, size + 1))
    ranges = [_RANGE.fullmatch(piece.strip()) for piece in given.split(",")]
    if not all(ranges):
        holders = [number for number, line in enumerate(source.lines, 1) if given in line]
        if len(holders) != 1:
            raise not_one(source, given, holders, "Give the line's number.")
        return holders
    bounds = [(int(found[1]), int(found[2] or found[1])) for found in ranges if found]
    for first, last in bounds:
        if not 1 <= first <= last <= size:
            raise Refused(f"{source.name} has no line {given}: its lines are 1-{size}.")
    return sorted({number for first, last in bounds for number in range(first, last + 1)})


def not_one(source: Source, wanted: str, lines: Sequence[int], advice: str) -> Refused:
    """`lines` are where `wanted` is: none, or too many."""
    if lines:
        return Refused(f"{wanted!r} is in {len(lines)} places in {source.name}. {advice}{_quoted(source, lines)}")
    from rapidfuzz import fuzz, process

    near = process.extract(wanted.strip()[:200], source.lines, scorer=fuzz.partial_ratio, limit=3, score_cutoff=65)
    hint = f" The nearest lines are:{_quoted(source, [at + 1 for _, _, at in near])}" if near else ""
    return Refused(f"{clip(wanted, 120)!r} is not in {source.name}.{hint}")


def _quoted(source: Source, lines: Sequence[int]) -> str:
    chosen = list(dict.fromkeys(lines))[:_MOST_CANDIDATES]
    return "".join(f"\n  {number}|{clip(source.lines[number - 1], 160)}" for number in chosen)


def value_at(source: Source, record: str, field: str) -> Item:
    """The value that a record and a field name. `record` may be a package's address, or the path above a setting."""
    addressed = [leaf for leaf in source.values if leaf.node.address and _same(leaf.node.address, record)]
    if len(addressed) == 1:
        return addressed[0]
    candidates = [leaf for leaf in source.values if _is_field(leaf, field)]
    candidates = candidates or [leaf for r in source.records if (leaf := fields_of(r).get(field))]
    if not candidates:
        names = dict.fromkeys(leaf.field for leaf in source.values if leaf.field)
        if not names:
            raise Refused(f'{source.name} has no fields. Use "replace".')
        raise Refused(f"{source.name} has no field {field!r}. Its fields are: {clip(', '.join(names), 400)}.")
    # The first test that any record passes decides, so that "A-1" does not also mean "A-10".
    for test in (_is_named, _holds_words):
        if found := [leaf for leaf in candidates if test(leaf, record)]:
            break
    else:
        settings = len(candidates) == 1 and not candidates[0].record.listed
        found = candidates if settings or not record.strip() else []
    if len(found) != 1:
        raise not_one(source, record, [source.line_of(leaf) for leaf in found], "Name the record more exactly.")
    return found[0]


def _same(left: str, right: str) -> bool:
    return left.strip().casefold() == right.strip().casefold()


def _path(leaf: Item) -> str:
    return ".".join(item.name for item in reversed([leaf, *leaf.ancestors()]) if item.name)


def _is_field(leaf: Item, field: str) -> bool:
    return _same(leaf.field, field) or f".{_path(leaf)}".casefold().endswith(f".{field.strip()}".casefold())


def _is_named(leaf: Item, record: str) -> bool:
    holders = (holder for holder in leaf.ancestors() if not holder.listed or holder is leaf.record)
    names = [name for holder in holders for name in (holder.name, holder.node.key, holder.node.address, _path(holder))]
    values = map(shown, leaf.record.leaves) if leaf.record.listed or leaf.record.kind == "row" else ()
    return any(name and _same(name, record) for name in (*names, *values))


def _holds_words(leaf: Item, record: str) -> bool:
    holder = next((up for up in (leaf.record, *leaf.ancestors()) if up.listed and up.size > 2), leaf.record)
    words = set(re.findall(r"\w+", record.casefold()))
    return bool(words) and words <= set(re.findall(r"\w+", f"{holder.name} {holder.words()}".casefold()))
