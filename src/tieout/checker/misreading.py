"""Values that a conversion took the wrong way: a code for a number, the day for the month, a decimal mark for none.

A conversion is followed leniently, as it may respell every value, and these slips look like respellings. So they are
found first and flagged once for each column, and the comparison is shown the values as they should have been.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.checker import columns
from tieout.checker.account import Account, Flag, flag_value, subject
from tieout.checker.items import Item, parts_of
from tieout.checker.notation import notation_of, written
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.tokens import atoms, shown, sole_quantity
from tieout.contract import DATE_ORDERS
from tieout.document import Document, Node
from tieout.nouns import counted

_CODE = r"0\d{2,}"  # two digits, as in 09, are more often a month or an hour
_WIDEST = 60  # values of a record that are looked at
_ZEROS = "its leading zeros are gone"
_SWAPPED = "its day and month changed places"
_MARK = "its decimal mark was misread"


def lost_zeros(was: str, now: str) -> bool:
    """Whether a code such as 02134 became the number 2134."""
    return bool(re.fullmatch(_CODE, was)) and now.removesuffix(".0") == (was.lstrip("0") or "0")


def may_lose_zeros(request: Request, field: str) -> bool:
    """Whether the request names a field, and wants its zeros removed or its values as whole numbers."""
    return request.names(field) and any(
        "round" in clause.permits or ("remove" in clause.permits and ("zero" in clause.terms or 0 in clause.numbers))
        for clause in request.asks
    )


def put_right(sources: Sequence[Document], news: Sequence[Document], account: Account) -> list[Document]:
    """`news`, with what was misread on the way from another format put right, and flagged."""
    kinds = {document.format for document in news}
    sources = [old for old in sources if old.family in ("table", "tree", "office") and kinds - {old.format}]
    sources = [old for old in sources if any(_can_slip(node.text) for _, node in columns.leaves(old, sample=True))]
    return [_put_right([old for old in sources if old.format != new.format], new, account) for new in news]


def _can_slip(text: str) -> bool:
    return bool(notation_of(text) or re.fullmatch(_CODE, text))


def _put_right(sources: Sequence[Document], new: Document, account: Account) -> Document:
    if not sources or new.family == "binary":
        return new
    right: dict[tuple[int, int], str] = {}
    for pairs in grouped(_side_by_side(sources, new), lambda pair: (pair[0].field, pair[1].field)).values():
        differing = [(source, target) for source, target in pairs if not _same(source.text, target.text)]
        slips = [(source, target) for source, target in differing if cause_of(source.text, target.text)]
        # Where more than a few differ in other ways, the two fields are not one.
        if not slips or 5 * (len(differing) - len(slips)) > len(pairs):
            continue
        if not _is_meant(*slips[0], len(slips) == len(pairs), account.request):
            account.flags.append(flag_misread(slips))
            right.update(((target.node.start, target.node.end), source.text) for source, target in slips)
    return replace(new, root=_with_texts(new.root, right)) if right else new


def _is_meant(source: Item, target: Item, throughout: bool, request: Request) -> bool:
    cause = cause_of(source.text, target.text)
    if cause == _ZEROS:
        return may_lose_zeros(request, source.field)
    # 12,50 is rightly 1250 in a column of cents.
    rescaled = source.field != target.field or not {100, 1000}.isdisjoint(request.whole.numbers)
    return cause == _MARK and throughout and rescaled


def _records(documents: Sequence[Document]) -> list[list[Item]]:
    leaves = (leaf for document in documents for part in parts_of(document) for leaf in part.leaves)
    return list(grouped((leaf for leaf in leaves if leaf.field and leaf.content), lambda leaf: leaf.record).values())


def _side_by_side(sources: Sequence[Document], new: Document) -> Iterator[tuple[Item, Item]]:
    """Each value that can slip, beside each figure of the record that was made from its own."""
    records = _records(sources)
    holders = grouped(((leaf.text, at) for at, record in enumerate(records) for leaf in record), lambda entry: entry[0])
    keys = {atoms(text): entries[0][1] for text, entries in holders.items() if len(entries) == 1}
    fields = {leaf.field for record in records for leaf in record if _can_slip(leaf.text)}
    for record in _records([new]):
        votes = Counter(keys[key] for leaf in record if (key := atoms(leaf.text)) in keys)
        for at, _ in votes.most_common(1):
            figures = [leaf for leaf in record[:_WIDEST] if sole_quantity(leaf.text)]
            for source in (leaf for leaf in records[at] if leaf.field in fields):
                namesakes = [leaf for leaf in figures if leaf.field == source.field]
                yield from ((source, target) for target in namesakes or figures)


def _same(was: str, now: str) -> bool:
    old, new = sole_quantity(was), sole_quantity(now)
    return was == now or bool(old and new and abs(old.value) == abs(new.value) and not lost_zeros(was, now))


def cause_of(was: str, now: str) -> str:
    """How a value was misread, if that is what makes it differ."""
    if lost_zeros(was, now):
        return _ZEROS
    notation = notation_of(was)
    if notation in DATE_ORDERS or notation_of(now) in DATE_ORDERS:
        swapped = (_same(written(was, order), now) or _same(was, written(now, order)) for order in DATE_ORDERS)
        return _SWAPPED if any(swapped) else ""
    # A comma is taken for a point, or is dropped; a point that groups is taken for the decimal one.
    wrong = (written(was, "point"), written(was, "comma"), *(str(was).replace(mark, "") for mark in ",."))
    return _MARK if notation and any(_same(text, now) for text in wrong) else ""


def flag_misread(slips: Sequence[tuple[Item, Item]]) -> Flag:
    """One flag for the values of a field that were all misread."""
    source, target = slips[0]
    others = f", as in {counted(len(slips) - 1, 'other value')}" if slips[1:] else ""
    message = f"{subject(source)}{source.text} → {target.text}: {cause_of(source.text, target.text)}{others}"
    value = None if lost_zeros(source.text, target.text) else sole_quantity(source.text)
    flag = flag_value("changed", message, source, target, shown(value) if value else source.text)
    flag.olds, flag.news = [source for source, _ in slips], [target for _, target in slips]
    return flag


def _with_texts(node: Node, texts: dict[tuple[int, int], str]) -> Node:
    if node.children:
        return node._replace(children=tuple(_with_texts(child, texts) for child in node.children))
    return node._replace(text=texts.get((node.start, node.end), node.text))
