"""A contract's defined terms, in English and Chinese: one that is still in use must still be defined."""

import re
from collections.abc import Iterator
from itertools import islice

from tieout.document import Document
from tieout.formats.validators.links import Link, Side
from tieout.formats.validators.passages import CONTRACTS, Line, lines

_TERM = r"[A-Z\u4e00-\u9fff][^\"“”「」*\n.,;:()（）]{1,50}"
_MARKED = rf"(?:[\"“「][*_]{{0,2}}|\*\*[\"“]?)(?P<term>{_TERM})(?:[*_]{{0,2}}[\"”」]|\*\*)"
_MEANS = r"[*_]{0,2}\s*(?:(?:shall\s+)?(?:means?\b|ha(?:s|ve)\s+the\s+meaning)|refers\s+to|[，：:]?\s*[是系係]?指)"
_DEFINITIONS = (
    re.compile(_MARKED + _MEANS),
    re.compile(
        rf"[(（](?:[a-z][a-z, ]{{0,50}}|[^()（）\n]{{0,10}}[称稱][为為]?：?)?"
        rf"[*_]{{0,2}}(?=[\"“「]){_MARKED}[*_]{{0,2}}[)）]"
    ),
    re.compile(r"[(（](?:以下)?[简簡合统統下][称稱][为為]?：?(?P<term>[\u4e00-\u9fff]{2,12})[)）]"),
)
# A rewrite may define a term in any of these ways, none of which would prove it to be a term.
_STILL_DEFINED = (
    r"(?:[\"“「]|(?<!\d\s)[(（])[*_]{{0,2}}(?:the )?{term}s?[,.]?[*_]{{0,2}}[\"”」)）]"
    r"|{term}s?[*_]{{0,2}}(?:\s+(?:shall\s+)?(?:means?|refers?)\b|\s*[是系係]?指)"
    r"|(?m:^)[\s#>*_|\d.-]{{0,12}}(?:(?:The|An?) [*_]{{0,2}})?{term}s?[*_]{{0,2}}(?: ?[:：|—–]|\s(?:is|are)\b)"
    r"|(?:\bcall(?:ed)?\b[^.\n]{{0,30}}|\b(?:known|to) as (?:the |an? )?|[称稱][为為]?)[*_]{{0,2}}{term}"
)
_MOST_TERMS = 50  # each term that lost its definition costs a search of the whole text


def links(side: Side) -> Iterator[Link]:
    everywhere = {term: None for each in side.touched if each.format in CONTRACTS for term in _defined(each)}
    if not everywhere:
        return
    documents = side.edited(*CONTRACTS)
    homes = {term: document for document in documents for term in _defined(document)}
    yield from (Link(home, 0, "the definition of", f"“{term}”", True, home=home.name) for term, home in homes.items())
    for term in islice((term for term in everywhere if term not in homes), _MOST_TERMS):
        defining = re.compile(_STILL_DEFINED.format(term=re.escape(term.removesuffix("s"))))
        if any(term in document.text and defining.search(document.text) for document in documents):
            continue
        longer = [other for other in homes if term in other]
        for document in documents:
            if term in document.text and (offset := _first_use(document, term, longer)) is not None:
                yield Link(document, offset, "the definition of", f"“{term}”", False, False)


def _defined(document: Document) -> Iterator[str]:
    for pattern in _DEFINITIONS:
        yield from (found["term"].strip() for found in pattern.finditer(document.text))


def _first_use(document: Document, term: str, longer: list[str]) -> int | None:
    word = re.escape(term)
    use = re.compile(rf"\b{word}s?\b" if term.isascii() else word)
    # A capital says nothing at the start of a sentence, if the word is also an ordinary one.
    ordinary = " " not in term and term.isascii() and bool(re.search(rf"\b{word.lower()}\b", document.text))
    for line in lines(document):
        text = line.text
        for other in longer if term in text else ():
            text = text.replace(other, " " * len(other))
        for found in use.finditer(text) if not _is_heading(line) else ():
            if not ordinary or re.search(r"[a-z,] [*_]*$", text[max(0, found.start() - 5) : found.start()]):
                return line.offset + found.start()
    return None


def _is_heading(line: Line) -> bool:
    return line.text.startswith("#") or line.address.startswith("heading")
