"""A document as the statements that a reader sees: sentences without their markup, and records as "field: value"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from tieout import formats
from tieout.checker.items import Item, parts_of
from tieout.checker.terms import spelled_numbers, terms
from tieout.checker.tokens import clip, has_cjk, plain
from tieout.document import Document, Role
from tieout.report import MAX_QUOTE, Location

LONGEST = 1000  # characters in one statement; a longer one is cut, so that it fits any model

_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Mt Jr Sr No Nos Fig Vol Art Sec Inc Ltd Co Corp Gen Gov Sen Rep Lt Col vs al"
_MONTHS = "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"
_NOT_AFTER = "".join(
    rf"(?<!\b{word})" for word in ("[A-Z]", r"\w\.\w", "approx", *f"{_ABBREVIATIONS} {_MONTHS}".split())
)
_END = re.compile(r"[.!?][\"”’)]*\s+(?=[^a-z])|[。！？][”」』）]?\s*")
_IS_FULL_STOP = re.compile(rf"{_NOT_AFTER}\.")
_MARKUP = (
    (re.compile(r"^(?:(?:#{1,6}|[-*+>•]|\d{1,2}[.)]|\\item)\s+)+(?:\[[ xX]\] )?"), ""),
    (re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[\^[^\[\]]+\]:?|\[\d{1,3}\](?!\()|~?\\(?:cite\w*|label)\{[^{}]*\}"), ""),
    (re.compile(r"\[([^\[\]]+)\]\([^()]*\)"), r"\1"),
    (re.compile(r"\\[a-zA-Z]+\*?\{([^{}]*)\}"), r"\1"),
    (re.compile(r"\\([%$&#_])"), r"\1"),
    (re.compile(r"<br ?/?>"), " "),
    (re.compile(r"</?[a-zA-Z][\w-]*(?:\s[^<>]*)?>|\*\*|`"), ""),
    (re.compile(r"(?<!\w)([*_]{1,2})(?=\S)([^*_]+)(?<=\S)\1(?!\w)"), r"\2"),
)
_GROUPING = re.compile(r"(?<=\d),(?=\d{3}\b)")
_LIST_MARK = _MARKUP[0][0]
_SHORTEST_WRAPPED_LINE = 50  # characters; a shorter line that the next does not plainly continue stands alone
_LINES_AHEAD = 3
_SILENT = (Role.SYNTAX, Role.STYLE, Role.HEADER, Role.FORMULA)
_CODE_BLOCK = "code block"


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    kind: str  # sentence, heading, record or code
    heading: str  # the nearest one above it
    item: Item
    offset: int | None = None  # into the item's text

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text)

    @property
    def file(self) -> str:
        return self.item.part.document.name

    @property
    def where(self) -> Location:
        return self.item.locate(self.offset)

    @property
    def quote(self) -> Location:
        """Its place, with its own words alone."""
        return replace(self.where, text=clip(self.text, MAX_QUOTE))


def terms_of(text: str) -> frozenset[str]:
    """The stems of its words, with each number in one spelling."""
    for value, words in spelled_numbers(text):
        text = text if has_cjk(words) else re.sub(rf"\b{re.escape(words)}\b", plain(value), text, count=1)
    return frozenset(terms(_GROUPING.sub("", text)))


def in_files(files: Mapping[str, bytes]) -> list[Statement]:
    return [statement for name, data in files.items() for statement in in_document(formats.read(name, data))]


def in_document(document: Document) -> list[Statement]:
    found = []
    for part in parts_of(document) if document.family != "binary" else ():
        heading = part.sheet
        for kind, item, offset, text in _walk(part.root):
            if any(char.isalnum() for char in text):
                found += [Statement(piece, kind, heading, item, offset) for piece in _pieces(text)]
                heading = text[:LONGEST] if kind == "heading" else heading
    return found


_Found = tuple[str, Item, int | None, str]


def _walk(item: Item) -> Iterator[_Found]:
    if item.kind == "row":
        yield "record", item, None, _record(item, item.leaves)
        return
    if item.kind == "front matter" or (item.kind == _CODE_BLOCK and item.name in ("script", "style")):
        return
    for role, group in groupby(item.children, key=lambda child: None if child.children else child.role):
        run = list(group)
        if role is None:
            yield from (found for child in run for found in _walk(child))
        elif role is Role.PROSE:
            yield from (found for lines in _paragraphs(run) for found in _sentences(lines))
        elif role in (Role.CODE, Role.COMMENT):
            yield from (("code", leaf, None, " ".join(leaf.text.split())) for leaf in run)
        elif role not in _SILENT:
            yield "record", run[0], None, _record(item, run)


def _record(record: Item, values: Sequence[Item]) -> str:
    shown = (value for value in values if value.role not in _SILENT and value.text.strip())
    fields = "; ".join(f"{value.field}: {value.text}" if value.field else value.text for value in shown)
    named = record.name and record.kind != "row" and fields
    return _bare(f"{record.name}: {fields}" if named else fields)


def _paragraphs(leaves: Sequence[Item]) -> Iterator[list[Item]]:
    """Plain text is read line by line, so the lines of a wrapped paragraph are joined again."""
    lines = [leaves[0]]
    for leaf in leaves[1:]:
        last = lines[-1]
        wrapped = leaf.text.lstrip()[:1].islower() or len(last.text) >= _SHORTEST_WRAPPED_LINE
        if not (leaf.kind == last.kind == "line" and wrapped and not _LIST_MARK.match(leaf.text.lstrip())):
            yield lines
            lines = []
        lines.append(leaf)
    yield lines


def _sentences(lines: Sequence[Item]) -> Iterator[_Found]:
    first = lines[0]
    text = _bare(" ".join(line.text for line in lines))
    if "heading" in (first.kind, first.parent and first.parent.kind):
        yield "heading", first, None, text
        return
    at, offset = 0, 0
    for sentence in split(text):
        # The markup is gone, so a sentence's place is where its first word next stands in the source.
        opening = sentence.split()[0][:12].rstrip(".,;:")
        for later in range(at, min(at + _LINES_AHEAD, len(lines))):
            if (spot := lines[later].text.find(opening, offset if later == at else 0)) >= 0:
                at, offset = later, spot
                break
        yield "sentence", lines[at], offset, sentence
        offset += len(sentence)
        while at + 1 < len(lines) and offset > len(lines[at].text):
            at, offset = at + 1, max(0, offset - len(lines[at].text) - 1)
        offset = min(offset, len(lines[at].text))


def split(text: str) -> list[str]:
    ends = [end.end() for end in _END.finditer(text) if end[0][0] != "." or _IS_FULL_STOP.match(text, end.start())]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def _bare(text: str) -> str:
    text = " ".join(text.split())
    for markup, kept in _MARKUP:
        text = markup.sub(kept, text)
    return " ".join(text.split())


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONGEST:
        space = text.rfind(" ", start + LONGEST // 2, start + LONGEST)
        end = space if space > 0 else start + LONGEST
        yield text[start:end].strip()
        start = end
    yield text[start:].strip()
