"""Records that changed order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from operator import gt, lt
from typing import Any, NamedTuple

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, Instance, listing
from tieout.checker.diff import Diff, runs
from tieout.checker.facts import facts
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.rules.entries import heads_among
from tieout.checker.rules.moves import displaced, flag_moved, moved_between, old_of, only_moves
from tieout.checker.sequence import few, grouped, rising
from tieout.checker.terms import terms
from tieout.checker.tokens import day_of, shape, simplified, sole_quantity
from tieout.document import Role
from tieout.nouns import counted

_SPELLINGS: tuple[Callable[[str], Any], ...] = (
    str.casefold,
    str,
    lambda text: tuple(
        (int(part), "") if part.isdecimal() else (-1, part)
        for part in re.findall(r"\d{1,18}|[^\W\d_]+", text.casefold())
    ),
    lambda text: re.sub(r"^\W*(the|an?) |\W", "", text.casefold()),
    lambda text: tuple(text.casefold().split()[-1:]),
)
_SAMPLE = 300


class SortKey(NamedTuple):
    field: str
    way: int  # which of the ways to compare its values
    descending: bool

    def __str__(self) -> str:
        return self.field + ", descending" * self.descending


class SortedClaim(Claim):
    keys: tuple[SortKey, ...] = ()


class _Sorting(NamedTuple):
    text: str
    strays: list[int]
    asked: bool
    keys: tuple[SortKey, ...] = ()


def find(diff: Diff, account: Account) -> None:
    arrivals = moved_between(diff, account)
    # A record in the wrong file has no place in that file's order.
    arrivals |= {
        new for claim in account.claims for flag in claim.flags if flag.kind == "misfiled" for new in flag.news
    }
    shuffled: dict[tuple[str, str], list[list[Item]]] = {}
    for holder in (item for part in diff.news for item in part.root.differing() if item.children):
        if holder.mate and holder.mate.digest == holder.digest:
            continue
        items = [child for child in holder.children if child.mate and child.content and child not in arrivals]
        items = [child for child in items if child.kind != "header" and child.role is not Role.STYLE]
        if len(items) > 1 and (displaced(items) or _interleaved(items)):
            shuffled.setdefault((holder.kind, items[0].kind), []).append(items)
    for lists in shuffled.values():
        _judge(lists, account, only_moves(diff))


def _interleaved(items: Sequence[Item]) -> bool:
    sources = [old_of(item).part for item in items if item.children or len(items) > 8]
    return sum(a is not b for a, b in pairwise(sources)) > 2 * len(set(sources))


def _judge(lists: list[list[Item]], account: Account, still: bool) -> None:
    request = account.request
    asked = request.permits("reorder")
    holder = lists[0][0].parent
    assert holder
    sortings: dict[str, Claim] = {}
    members: dict[Claim, list[Instance]] = {}
    for items in lists:
        moved = displaced(items)
        blocks = runs(moved)
        instances: list[Instance] = [(item.mate, item) for item in items]
        if not holder.node.ordered and not holder.children[0].listed and len(lists) > 2:
            claim = sortings.setdefault("", Claim("reordered", f"fields of each {holder.kind}", [], incidental=True))
            claim.instances = members.setdefault(claim, [])
            members[claim].append((holder.mate, items[0].parent))
            continue
        main = _main_kind(items)
        text = items[0].part.document.family in ("prose", "code") or items[0].kind in ("paragraph", "heading", "slide")
        sorting = _sorting(main, request) if asked or len(moved) > 1 or _interleaved(items) else None
        if asked and text and not sorting and (heads := heads_among(items)):
            main, sorting = heads, _sorting(heads, request)
        if not sorting and (stray := _off_the_alphabet(main, request)):
            account.flags.append(flag_moved([stray], " is out of alphabetical order", "unexplained"))
        elif sorting and (len(sorting.strays) < len(moved) or _interleaved(items) or not sorting.strays):
            fresh = SortedClaim("sorted", sorting.text, [], tied=asked or sorting.asked)
            fresh.keys = sorting.keys
            claim = sortings.setdefault(sorting.text, fresh)
            strays = dict.fromkeys(main[at] for at in sorting.strays)
            members.setdefault(claim, []).extend((item.mate, item) for item in main if item not in strays)
            claim.instances = members[claim]
            claim.incidental = not holder.node.ordered or _interleaved(items)
            claim.flags += [flag_moved(run, f" is out of order {sorting.text}") for run in runs(strays)]
        elif not moved:
            continue
        elif not holder.node.ordered:
            account.claims.append(Claim("reordered", counted(len(moved), moved[0].kind), instances, incidental=True))
        elif (
            len(blocks) > 3 or (len(moved) > 1 and 4 * len(moved) >= len(items) and items[0].listed and not text)
        ) and (asked or request.permits("restructure") or not text):
            doubt = "whether the new order is the one asked for" if asked else ""
            tied = asked or request.permits("restructure")
            summary = f"{counted(len(main), main[0].kind)}, in no order that their values explain"
            account.claims.append(Claim("reordered", summary, instances, tied=tied, doubt=doubt))
        else:
            _few_moves(blocks, items, account, still)
    account.claims += sortings.values()


def _main_kind(items: Sequence[Item]) -> list[Item]:
    return max(
        grouped(items, lambda item: (item.kind, item.name if item.listed else "")).values(),
        key=lambda g: sum(i.size for i in g),
    )


def _few_moves(blocks: list[list[Item]], items: Sequence[Item], account: Account, still: bool) -> None:
    request = account.request
    wanted = frozenset(term for clause in request.asks for term in clause.terms)

    def named(block: Sequence[Item]) -> bool:
        return any(wanted.intersection(terms(f"{item.name} {item.kind} {item.words()[:600]}")) for item in block)

    free = request.permits("reorder", "restructure")
    # "Lint before the tests" asks for a move with no verb.
    placed = not request.permits("insert") and any(lexicon.phrases("positions").find(c.text) for c in request.asks)
    earlier = sum(len(claim.instances) for claim in account.claims if claim.kind in ("sorted", "split", "merged"))
    for block in blocks:
        around = [item for item in items if abs(item.index - block[0].index) <= len(block)]
        inner = earlier > 3 and any(holder.mate for holder in block[0].ancestors())
        lone = len(blocks) == 1 and not earlier
        asked = named(block) or named(around) or lone if free else placed and still and lone and named(block)
        joined = block[0].role is Role.HEADER and any(claim.kind == "merged" for claim in account.claims)
        if (asked and not inner) or joined:
            account.claims.append(Claim("moved", listing(block), [(item.mate, item) for item in block], tied=True))
        else:
            account.flags.append(flag_moved(block, " moved", "unexplained"))


def _keys(texts: Sequence[str | None]) -> Iterator[list[Any]]:
    """Ways to compare a field's values. None stands for a record that has no such value."""
    values = [sole_quantity(text) if text else None for text in texts]
    if 3 * sum(value is not None for value in values) >= 2 * sum(map(bool, texts)):
        yield [value and value.value for value in values]
        if any(value and value.other for value in values):
            yield [value and (value.other or value.value) for value in values]
        if any(value and value.unit == "date" for value in values):
            yield [value and day_of(value.value).timetuple()[1:3] for value in values]
        if any(value and value.unit == "time" for value in values):
            # Beside 1:02:11, 48:17 is minutes and seconds.
            short = [bool(re.fullmatch(r"\d+:\d\d", text or "")) for text in texts]
            yield [value and value.value / (60 if brief else 1) for value, brief in zip(values, short, strict=True)]
        return
    for spelling in _SPELLINGS:
        yield [spelling(simplified(text)) if text else None for text in texts]


def ranks(texts: Sequence[str], key: SortKey) -> list[int]:
    """Where each value stands when sorted by `key`. One that cannot be compared stays with the one before it."""
    *_, values = islice(_keys(texts), key.way + 1)
    order = sorted({value for value in values if value is not None}, reverse=key.descending)
    places, place = {value: at for at, value in enumerate(order)}, -1
    return [place := places.get(value, place) for value in values]


def _falls(keys: Sequence[Any], descending: bool) -> int:
    """How often a key is out of order with the one before. There are at least as many strays, and this is quicker."""
    present = [key for key in keys if key is not None]
    return sum(map(lt if descending else gt, present, present[1:]))


def _strays(keys: Sequence[Any], descending: bool) -> list[int]:
    present = [at for at, key in enumerate(keys) if key is not None]
    present = present[::-1] if descending else present
    kept = set(rising([keys[at] for at in present]))
    return sorted(at for place, at in enumerate(present) if place not in kept)


def _sorting(items: Sequence[Item], request: Request) -> _Sorting | None:
    if len(items) < 3:
        return None
    if len(items) > 4 * _SAMPLE and not _sorting(items[:: len(items) // _SAMPLE], request):
        return None
    rows = [facts(item) | ({"key": item.name} if item.name and not item.listed else {}) for item in items]
    first = _best_key(rows, [range(len(rows))], request)
    if first is None:
        return _grouping(rows, request)
    by, keys, strays = [first[0]], first[1], first[2]
    name, astray = by[0].field, set(strays)
    kept = [at for at in range(len(rows)) if at not in astray and keys[at] is not None]
    ties = [group for group in grouped(kept, lambda at: str(keys[at])).values() if len(group) > 1]
    # A stable sort leaves ties as they were. Only where it did not is there a second key to find.
    if sum(len(displaced([items[at] for at in group])) for group in ties) > 0:
        second = _best_key([{k: v for k, v in row.items() if k != name} for row in rows], ties, request)
        if second and (request.names(second[0].field) or 12 * len(second[2]) < len(kept)):
            by.append(second[0])
            strays = sorted([*strays, *second[2]])
    # What stood at either end and stayed there, such as a title or a total, was not part of the sort.
    old_order = sorted(range(len(items)), key=lambda at: old_of(items[at]).first)
    stayed = set()
    for step, start in ((1, 0), (-1, len(items) - 1)):
        while 0 <= start < len(items) and old_order[start] == start:
            stayed.add(start)
            start += step
    strays = [at for at in strays if at not in stayed or _is_ordinary(items[at], items, keys[at], name, request)]
    return _Sorting("by " + ", then ".join(map(str, by)), strays, request.names(name), tuple(by))


def _is_ordinary(item: Item, items: Sequence[Item], key: object, name: str, request: Request) -> bool:
    """Whether a row is as full as the others and no total, so that a sort by a figure was meant for it too."""
    if item.kind != "row" or not isinstance(key, float) or request.limits or not request.names(name):
        return False
    shapes = [[shape(cell.text)[-1:] for cell in row.children] for row in (item, *items[:50])]
    special = lexicon.phrases("manner", "total").find(item.words()) or request.mentions(item.leaves[0].text)
    return not special and 2 * shapes.count(shapes[0]) > len(shapes)


def _off_the_alphabet(items: Sequence[Item], request: Request) -> Item | None:
    """A short list shows no order for sure, but the request may name one. Then it must hold under some field."""
    if not 2 < len(items) < 12 or not lexicon.phrases("manner", "alphabet").find(request.text):
        return None
    if request.limits or len(request.asks) > 2 or lexicon.phrases("positions", "first", "last").find(request.text):
        return None
    if old_of(items[0]).first == min(old_of(item).first for item in items):
        items = items[1:]  # it may be the list's title
    rows = [facts(item) | {"key": item.name} for item in items]
    fields = [[row.get(name) for row in rows] for name in rows[0]]
    ways = (keys for texts in fields if len(set(texts)) > 1 for keys in _keys(texts))
    strays = min((_strays(keys, way) for keys in ways for way in (False, True)), key=len, default=[])
    return items[strays[0]] if strays else None


def _best_key(
    rows: Sequence[dict[str, str]], groups: Sequence[Sequence[int]], request: Request
) -> tuple[SortKey, list[Any], list[int]] | None:
    best, least = None, 1e9
    size = sum(map(len, groups))
    for name in dict.fromkeys(name for row in rows[:_SAMPLE] for name in row):
        texts = [row.get(name) for row in rows]
        if size > _SAMPLE and len(groups) == 1 and not _promising(texts[:: len(texts) // _SAMPLE]):
            continue
        for way, keys in enumerate(_keys(texts)):
            # Each step between distinct values is evidence; a field with one value is in order trivially.
            for descending in (False, True):
                falls = sum(_falls([keys[at] for at in group], descending) for group in groups)
                if not few(falls, size - falls):
                    continue
                strays = [group[at] for group in groups for at in _strays([keys[at] for at in group], descending)]
                spreads = (Counter(str(keys[at]) for at in group if keys[at] is not None) for group in groups)
                usual = sum(max(spread.values(), default=0) for spread in spreads)
                present = sum(keys[at] is not None for group in groups for at in group)
                evidence = present - usual - len(strays)
                named = request.names(name)
                if (
                    2 * present < size
                    or evidence < (2 if not strays else 3 if named else 6)
                    or not few(len(strays), evidence)
                ):
                    continue
                cost = len(strays) - 1.2 * named + 0.1 * ("," in name) + 0.3 * (size - present) / size - evidence / size
                if cost < least:
                    best, least = (SortKey(name, way, descending), keys, strays), cost
    return best


def _promising(texts: Sequence[str | None]) -> bool:
    ways = ((keys, way) for keys in _keys(texts) for way in (False, True) if 5 * _falls(keys, way) < len(texts))
    return any(5 * len(_strays(keys, way)) < len(texts) for keys, way in ways)


def _grouping(rows: Sequence[dict[str, str]], request: Request) -> _Sorting | None:
    """Equal values stand together, though in no order of their own."""
    for name in sorted(rows[len(rows) // 2], key=lambda name: not request.names(name)):
        values = [row.get(name, "") for row in rows]
        groups = grouped(range(len(values)), values.__getitem__)
        if not 1 < len(groups) <= len(values) / 2.5:
            continue
        strays = _strays([groups[value][len(groups[value]) // 2] for value in values], False)
        if 8 * len(strays) <= len(values) - max(map(len, groups.values())) - len(groups) + 3 * request.names(name):
            return _Sorting(f"into groups by {name}", strays, request.names(name))
    return None
