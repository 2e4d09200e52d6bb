"""The running text of a contract, whether it is Markdown, plain text or a Word document."""

from collections.abc import Iterator
from typing import NamedTuple

from tieout.document import Document, Role

CONTRACTS = ("markdown", "text", "docx")


class Line(NamedTuple):
    offset: int
    text: str
    address: str  # in Word, which numbers clauses by itself
    opens: bool  # it does not carry on a sentence from the line above


def lines(document: Document) -> Iterator[Line]:
    if document.family == "office":
        for node in document.root.walk():
            if node.text and node.role in (Role.PROSE, Role.DATA, Role.HEADER):
                yield Line(node.start, node.text, node.address, True)
        return
    offset, opens, fenced = 0, True, False
    for text in document.text.split("\n"):
        fenced ^= text.lstrip().startswith(("```", "~~~"))
        if not fenced:
            yield Line(offset, text, "", opens or text.startswith("#"))
        offset += len(text) + 1
        opens = not (text[-1:].islower() or text.endswith(",")) or text.startswith("#")
