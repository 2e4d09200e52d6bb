"""Put a replacement in the place of a banned term, where that takes no judgement."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tieout.formats.writing import Splice, Unwritable, spliced
from tieout.rulebook import bans
from tieout.rulebook.checks import Ban
from tieout.rulebook.text import Text
from tieout.rulebook.verify import Violation

_ARTICLE = re.compile(r"\b([Aa]n?) \Z")
_VOWEL_SOUND = re.compile(r"(?!one\b|once|eu)[aeio]|un(?!i)|u[^aeioun]{2}|hour|hon[eo]|heir")
_PLAIN = re.compile(r"[\w .,'’/-]+")  # means nothing in any markup, and needs no escaping


def swap_for(violation: Violation, text: Text) -> Splice:
    """Raises Unwritable, with the reason why a person or a model must do it."""
    ban, span = violation.check, violation.span
    if not isinstance(ban, Ban) or span is None or not any(violation.instead):
        raise Unwritable("it takes rewording")
    if len(violation.instead) > 1:
        raise Unwritable("the book offers a choice")
    (start, end), new = span, violation.instead[0]
    block, found = text.block_at(start), text.source[start:end]
    if block is None or ban.term.where not in ("prose", "headings"):
        raise Unwritable("it may be code")
    if re.search(r"[*`<>\[\]{}\\\n|]|__", found):
        raise Unwritable("markup or a line end runs through it")
    if re.match(r"-\w", text.source[end : end + 2]) or re.search(r"\w-\Z", text.source[max(0, start - 2) : start]):
        raise Unwritable("it is part of a longer word")
    if not _PLAIN.fullmatch(new) and text.dialect not in ("markdown", "asciidoc") and not text.is_office:
        raise Unwritable("its replacement may need escaping here")
    opens = bans.starts_sentence(text.prose.text, text.prose.offset_of(start))
    new = _in_its_case(new, found, opens, cased=ban.term.cased)
    if new == found:
        raise Unwritable("it opens a sentence")
    return _with_article(Splice(start, end, new), text.source)


def _in_its_case(new: str, found: str, opens_sentence: bool, *, cased: bool) -> str:
    """A replacement with capitals of its own is a name, and stays as the book spells it."""
    if not new.split()[0].islower():
        return new
    if cased or new.lower() == found.lower():
        return bans.capitalised(new) if opens_sentence and found[0].isupper() else new
    if found.isupper() and len(found) > 1:
        return new.upper()
    return bans.capitalised(new) if found[0].isupper() else new


def _with_article(splice: Splice, source: str) -> Splice:
    article = _ARTICLE.search(source, max(0, splice.start - len("an ")), splice.start)
    old, new = source[splice.start : splice.end], splice.text
    if not article or old[:2].lower() == new[:2].lower() or not new.isascii():
        return splice
    if article[1] == "A" and not bans.starts_sentence(source, article.start()):  # as in "Plan A"
        return splice
    if new[:2].isupper() or not new[0].isalpha():
        raise Unwritable("it may need another article")
    return Splice(article.start(), splice.end, f"{article[1][0]}{'n' * bool(_VOWEL_SOUND.match(new.lower()))} {new}")


def written(text: Text, splices: Sequence[Splice]) -> bytes:
    """The file with every other byte as it was. Raises Unwritable."""
    if not text.is_office:
        return spliced(text.data, splices)
    if text.document.format != "docx":
        raise Unwritable(f"rules are not mended in {text.document.format} files")
    from tieout.formats.writing.docx import Retext, with_paragraphs  # late: lxml is slow to import

    edits = []
    for start, end, new in splices:
        block = text.block_at(start)
        if not block or not block.node or text.source[block.start : block.end] != block.node.text:
            raise Unwritable("its paragraph cannot be written back")
        edits.append(
            Retext(block.node, (Splice(start - block.start, end - block.start, new).narrowed(block.node.text),))
        )
    return with_paragraphs(text.data, text.document, edits)
