"""A document's nodes, dressed for alignment: each knows its parent, its digest and its mate on the other side."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tieout.checker.tokens import clip, is_word, tokens
from tieout.document import Document, Node, Role
from tieout.report import MAX_QUOTE, Location

FRAMING = (Role.SYNTAX, Role.DERIVED)

_NO_CHILDREN: list[Item] = []  # shared by all values, of which there can be millions


class Unseen(NamedTuple):
    """What a part holds beyond its items: rows that were verified in bulk."""

    records: int = 0
    values: int = 0


class Part:
    """A file, or one sheet of a workbook: what records are split across and merged from."""

    def __init__(self, document: Document, node: Node, sheet: str = "") -> None:
        self.document = document
        self.sheet = sheet
        self.name = f"{document.name} ({sheet})" if sheet else document.name
        self.leaves: list[Item] = []
        self.unseen = Unseen()
        self.root: Item = Item(node, self, None, 0)

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.document.text.split("\n")[:-1]], initial=0))

    def locate(self, start: int, end: int, address: str = "", focus: int | None = None) -> Location:
        """The place of a span, quoted with the rest of its lines. A long quote is centred on `focus`."""
        document, starts = self.document, self._line_starts
        while end > start and document.text[end - 1].isspace():
            end -= 1
        while start < end and document.text[start].isspace():
            start += 1
        first, last = bisect_right(starts, start), bisect_right(starts, max(start, end - 1))
        low, high = starts[first - 1], starts[last] - 1 if last < len(starts) else len(document.text)
        if high - low > MAX_QUOTE:
            low = max(low, min(start if focus is None else focus - MAX_QUOTE // 3, high - MAX_QUOTE))
        quote = document.text[low : min(high, low + MAX_QUOTE)].strip()
        if document.encoding:
            return Location(document.name, first, last, None, quote)
        return Location(document.name, address=address or None, text=quote)

    @cached_property
    def names(self) -> Counter[str]:
        """How often each name is used. One that is used once may be data, as the keys of a map are."""
        return Counter(item.name for item in self.root.walk())

    @cached_property
    def records(self) -> list[Item]:
        """What a person would count: the rows, events or paragraphs."""
        if self.document.family == "prose":
            units = {leaf.parent if leaf.name and leaf.parent else leaf: None for leaf in self.leaves if leaf.content}
            return list(units)
        holder = self.root
        while len(big := [child for child in holder.children if child.size > 0.6 * holder.size]) == 1:
            if sum(bool(child.children) for child in big[0].children) < 2:
                break
            holder = big[0]
        found = [child for child in holder.children if child.content and child.kind != "header"]
        nested = [child for child in found if child.children]
        return nested if sum(child.size for child in nested) > 0.7 * holder.size else found


def readable_parts(documents: Iterable[Document]) -> list[Part]:
    return [part for document in documents if document.family != "binary" for part in parts_of(document)]


def parts_of(document: Document) -> list[Part]:
    root = document.root
    sheets = [node for node in root.children if node.kind == "sheet"] if document.family == "office" else []
    if not sheets:
        return [Part(document, root)]
    rest = root._replace(children=tuple(node for node in root.children if node.kind != "sheet"))
    return [Part(document, rest), *(Part(document, node, node.key) for node in sheets)]


class Item:
    """A record or value on one side of an edit."""

    __slots__ = (
        "children",
        "digest",
        "first",
        "index",
        "kind",
        "listed",
        "mate",
        "name",
        "node",
        "parent",
        "part",
        "role",
        "size",
        "text",
    )

    def __init__(self, node: Node, part: Part, parent: Item | None, index: int) -> None:
        self.node, self.part, self.parent, self.index = node, part, parent, index
        self.name, self.text, self.role, self.kind = node.name, node.text, node.role, node.kind
        self.mate: Item | None = None
        self.listed = False  # a record among others of its kind
        self.first = len(part.leaves)  # its place among the part's values
        self.children: list[Item] = _NO_CHILDREN
        if node.children or parent is None:
            self.children = [Item(child, part, self, at) for at, child in enumerate(node.children)]
            self.digest: int = hash((self.name, *[child.digest for child in self.children]))
            nested = [child for child in self.children if child.children]
            if len(nested) > 1:
                kinds = Counter((child.kind, child.name) for child in nested)
                for child in nested:
                    child.listed = kinds[child.kind, child.name] > 1
        else:
            self.digest = hash((self.name, self.text, node.kind in ("number", "boolean", "null", "text cell")))
            part.leaves.append(self)
        self.size = len(part.leaves) - self.first

    @property
    def leaves(self) -> list[Item]:
        return self.part.leaves[self.first : self.first + self.size]

    @property
    def content(self) -> bool:
        """Whether it says anything of its own."""
        if self.children:
            return any(child.content for child in self.children)
        return self.role not in FRAMING and bool(self.text.strip())

    @property
    def field(self) -> str:
        """The name shared by the values that play the same part in their records."""
        parent = self.parent
        if self.name or parent is None or not parent.name or self.role not in (Role.DATA, Role.PROSE):
            return self.name
        short = 1 < len(parent.children) <= 4 and all(child.kind == "number" for child in parent.children)
        return f"{parent.name}[{self.index}]" if short else parent.name

    @property
    def record(self) -> Item:
        """The record that it belongs to. A line or paragraph is its own."""
        if not self.children and not self.field and self.role is not Role.HEADER:
            wrapper = self.parent
            return wrapper if wrapper and wrapper.kind in ("paragraph", "heading") else self
        item = self
        while item.parent:
            if item.listed or (item.children and item.kind in ("row", "header")):
                return item
            item = item.parent
        return self.parent if self.parent and self.parent.parent and not self.children else self

    def ancestors(self) -> Iterator[Item]:
        """Its parent, and so on up, without the root."""
        item = self.parent
        while item and item.parent:
            yield item
            item = item.parent

    def walk(self) -> Iterator[Item]:
        stack = [self]
        while stack:
            item = stack.pop()
            yield item
            stack.extend(reversed(item.children))

    def differing(self) -> Iterator[Item]:
        """As `walk`, without going into records that equal their mates."""
        stack = [self]
        while stack:
            item = stack.pop()
            yield item
            if item.children and (item.mate is None or item.mate.digest != item.digest):
                stack.extend(reversed(item.children))

    def own_values(self) -> list[Item]:
        """Its values, apart from those of records listed inside it."""
        if not self.children:
            return [self]
        return [leaf for child in self.children if not child.listed for leaf in child.own_values()]

    def words(self) -> str:
        return " ".join(leaf.text for leaf in self.leaves if leaf.role not in FRAMING)

    def label(self, width: int = 60, without: Item | None = None) -> str:
        """A few words by which a person knows it. `without` is a value that the message shows anyway."""
        if not self.children:
            text = self.source if self.role is Role.FORMULA else self.text
            return clip(f"{self.name}: {text}" if self.name else text, width)
        values = [leaf for leaf in self.leaves[:40] if leaf.content and leaf is not without]
        values = [leaf for leaf in values if leaf.role not in (Role.STYLE, Role.COMMENT, Role.FORMULA)] or values
        texts = list(dict.fromkeys(leaf.text for leaf in values if any(map(is_word, tokens(leaf.text[:200])))))
        key = self.node.key or (self.name if not self.listed else "")
        if key and len(key) < 40 and not any(key in text for text in texts[:1]):
            texts = [key, *(text for text in texts if text not in key)]
        label = texts[0] if texts else self.name
        for text in texts[1:8]:
            if len(label) + len(text) >= width and len(label) > width // 3:
                break
            label += f" {text}"
        return clip(label, width)

    @property
    def source(self) -> str:
        return self.part.document.text[self.node.start : self.node.end]

    @property
    def noun(self) -> str:
        """What to call it. Contracts set whole clauses in heading styles."""
        return "paragraph" if self.kind == "heading" and len(self.words()) > 100 else self.kind

    def locate(self, offset: int | None = None, last: Item | None = None) -> Location:
        """Its place, through to `last` if given. `offset` is a spot in its text to point at."""
        node, part = self.node, self.part
        address = next((item.node.address for item in (self, *self.ancestors(), part.root) if item.node.address), "")
        if offset is None:
            return part.locate(node.start, max(node.end, (last or self).node.end), address)
        # The text is the source unquoted and unwrapped, so look for the spot's own characters near where it should be.
        guess = node.start + (node.end - node.start) * offset // max(1, len(self.text))
        probe = self.text[offset : offset + 12].split(" ")[0]
        source = part.document.text
        hits = (source.find(probe, guess, node.end), source.rfind(probe, node.start, guess + len(probe)))
        spot = min((hit for hit in hits if hit >= 0), key=lambda hit: abs(hit - guess), default=guess)
        low, high = max(node.start, spot - MAX_QUOTE // 3), min(node.end, spot + MAX_QUOTE // 2)
        wide, narrow = part.locate(low, high, address, spot), part.locate(spot, spot, address)
        return Location(wide.file, narrow.line, narrow.line, wide.address, wide.text)


def place_in(document: Document, offset: int) -> Location:
    """The line at an offset into a document's text."""
    return Part(document, document.root._replace(children=())).locate(offset, offset, focus=offset)


def link(old: Item, new: Item) -> None:
    old.mate, new.mate = new, old


def unlink(item: Item) -> None:
    for inner in item.walk():
        if inner.mate:
            inner.mate.mate = None
            inner.mate = None


def leaves_of(items: Iterable[Item]) -> list[Item]:
    return [leaf for item in items for leaf in item.leaves]
