"""What can be counted in a text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from tieout.checker.tokens import CJK
from tieout.rulebook import markup
from tieout.rulebook.text import Block, Span, Text

LETTERS = rf"[^\W{CJK}]"  # of a script that puts spaces between its words
# The marks are the vowel signs of Indic scripts, Thai and Arabic, and loose accents, none of which \w matches.
WORD_CHARACTER = rf"(?:{LETTERS}|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e])"
_WORD = re.compile(rf"[{CJK}]|{WORD_CHARACTER}+(?:(?:['’.-]|(?<=\d)[,:](?=\d)){WORD_CHARACTER}+)*")
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "Sr", "Inc", "Ltd", "Co", "No", "Fig", "vs", "cf")
_NOT_SHORTENED = "".join(rf"(?<!\b{word})" for word in (*_ABBREVIATIONS, "[A-Z]", r"\w\.\w"))
_SENTENCE_END = re.compile(
    rf"(?<![.!?])(?:{_NOT_SHORTENED}\.|[!?])[.!?]*+[\"”’')\]]*+(?=\s|$)|[。！？।؟]++[”」』）]?|\.(?=\n\n)"
)
_BULLET = re.compile(r"[-*+•]\s")
_MARKED = {
    "highlight": re.compile(
        r"(?<!\*)\*++[^\s*][^*\n]{0,500}\*+|(?<!\w)_++[^\s_][^_\n]{0,500}_+(?!\w)|<(?:em|strong|b|i|mark)>"
    ),
    "placeholder": re.compile(r"\[[^\[\]\n]{1,200}\](?!\()"),
    "title": re.compile(r"<<[^<>\n]{0,300}?[^\s<>][^<>\n]{0,300}>>"),
}
SCOPES = ("sentence", "paragraph", "line", "heading", "bullet")


def words_in(text: str) -> list[str]:
    """As a word processor counts them: "don't" and "well-known" are one each, and so is a Chinese character."""
    return _WORD.findall(text)


def sentences_in(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Span, bool]]:
    """Each sentence of a passage, and whether it has its closing mark."""
    end = len(text) if end is None else end
    ends = [(match.end(), True) for match in _SENTENCE_END.finditer(text, start, end)]
    for stop, closed in (*ends, (end, False)):
        if _WORD.search(text, start, stop):
            yield (stop - len(text[start:stop].lstrip()), stop), closed
        start = stop


def paragraphs(text: Text) -> list[list[Block]]:
    """What stands between blank lines, less headings and code."""
    found: list[list[Block]] = []
    by_blank_lines = text.dialect in ("markdown", "asciidoc", "rst")
    for block in text.blocks:
        if block.kind == "heading" or not _WORD.search(text.words_of(block)):
            continue
        if found and by_blank_lines and text.source.count("\n", found[-1][-1].end, block.start) < 2:
            found[-1].append(block)
        else:
            found.append([block])
    return found


def passages(text: Text, scope: str) -> Iterator[tuple[Span, str]]:
    """Each passage of one of the SCOPES: its place in the source, and its words."""
    if scope == "line":
        yield from ((match.span(), match[0]) for match in re.finditer(r"(?m)^.*\S.*$", text.source))
    elif scope == "sentence":
        for span, _ in _sentences(text):
            yield text.prose.in_source(*span), text.prose.text[slice(*span)]
    else:
        kinds = {"paragraph": "paragraph", "heading": "heading", "bullet": "item"}
        blocks = (block for block in text.blocks if block.kind == kinds[scope])
        yield from (((block.start, block.end), text.words_of(block)) for block in blocks)


def _sentences(text: Text) -> Iterator[tuple[Span, bool]]:
    for block in text.blocks:
        if block.kind != "heading":
            yield from sentences_in(text.prose.text, *block.words)


def _count_sentences(text: Text, mark: str) -> int:
    """Greetings, labels and other fragments are no sentences, unless there is nothing else."""
    closed = [closed for _, closed in _sentences(text)]
    return sum(closed) or len(closed)


def _count_bullets(text: Text, mark: str) -> int:
    if text.is_office:
        return sum(node.name == "style" and "bullet" in node.text for node in text.document.root.walk())
    items = (text.source[block.start : block.end] for block in text.blocks if block.kind == "item")
    return sum(bool(_BULLET.match(item)) or not markup.ITEM.match(item) for item in items)


def _count_parts(text: Text, divider: str) -> int:
    """A part that is empty, or says what another does, is none."""
    return len({part.strip() for part in text.source.split(divider) if _WORD.search(part)})


def _count_sections(text: Text, marker: str) -> int:
    return len(re.findall(rf"(?i)(?<!{LETTERS}){re.escape(marker)} ?(?:\d+|(?-i:[IVX]+)\b)", text.prose.text))


def _count_marked(unit: str) -> Callable[[Text, str], int]:
    return lambda text, mark: len(_MARKED[unit].findall(text.source))


# These can be counted in any passage, given its words and the check's mark.
IN_WORDS: dict[str, Callable[[str, str], int]] = {
    "word": lambda words, mark: len(words_in(words)),
    "character": lambda words, mark: len(words.rstrip().replace("\n\n", "\n")),
    "sentence": lambda words, mark: len(list(sentences_in(words))),
    "letter": lambda words, mark: words.casefold().count(mark.casefold()),
    "all-capital word": lambda words, mark: sum(word.isupper() for word in words_in(words)),
}
_IN_TEXT: dict[str, Callable[[Text, str], int]] = {
    "sentence": _count_sentences,
    "paragraph": lambda text, mark: len(paragraphs(text)),
    "line": lambda text, mark: len(list(passages(text, "line"))),
    "heading": lambda text, mark: len(list(passages(text, "heading"))),
    "bullet": _count_bullets,
    "part": _count_parts,
    "section": _count_sections,
    **{unit: _count_marked(unit) for unit in _MARKED},
}
UNITS = tuple({**IN_WORDS, **_IN_TEXT})


def count(text: Text, unit: str, mark: str = "") -> int:
    if unit == "letter" and not mark.isalpha():  # such as #, which may be markup as well
        return text.source.count(mark)
    return _IN_TEXT[unit](text, mark) if unit in _IN_TEXT else IN_WORDS[unit](text.prose.text, mark)
