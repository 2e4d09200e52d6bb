"""A column's values where running text quotes them: in the request, or in a list or letter made from a table.

Nothing there shows their notation, so they are put into the plain one before the text is read.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from tieout.checker.columns import DATE_IN_TEXT, Column
from tieout.checker.notation import is_negated, written
from tieout.checker.request import Request
from tieout.checker.tokens import quantity, shown, tokens
from tieout.contract import DATE_ORDERS
from tieout.document import Document, Node, Role

_MOST_VALUES = 5000  # of a column; each is searched for in the whole text


def in_request(request: Request, choice: Mapping[Column, str], habits: set[str]) -> Request:
    """`habits` are the notations of the originals. People write a request's other figures in those too."""
    text = _speller(request.text, choice)(request.text)
    if len(orders := habits.intersection(DATE_ORDERS)) == 1:
        text = re.sub(DATE_IN_TEXT, lambda match: _plainly(written(match[0], min(orders))), text)
    if "comma" in habits:
        # A figure such as 1,000 is left, as the request may be in a language that groups by commas.
        text = re.sub(r"(?<![\d.,])(0|\d+(?!,\d{3}\b)),(\d+)(?![.,]?\d)", r"\1.\2", text)
    return request if text == request.text else Request(text, request.granted)


def in_document(document: Document, choice: Mapping[Column, str]) -> Document:
    """A new document, whose sentences and statements may hold the values of these columns."""
    if not choice or document.family not in ("prose", "code", "office"):
        return document
    respell = _speller(document.text, choice)

    def visit(node: Node) -> Node:
        if node.children:
            return node._replace(children=tuple(map(visit, node.children)))
        text = respell(node.text) if node.role in (Role.PROSE, Role.CODE) else node.text
        return node if text == node.text else node._replace(text=text)

    return replace(document, root=visit(document.root))


def _speller(text: str, choice: Mapping[Column, str]) -> Callable[[str], str]:
    """A function that respells those values of the columns which occur in `text`."""
    plain = {
        str(value if is_negated(token) else token): spelling
        for column, notation in choice.items()
        for value in list(column.values)[:_MOST_VALUES]
        if value in text
        for token in tokens(written(value, notation))
        if (spelling := _plainly(token)) != token
    }
    if not plain:
        return lambda text: text
    values = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    return partial(re.compile(rf"(?<!\d)(?<!\d[.,/])(?:{values})(?![.,/]?\d)").sub, lambda match: plain[match[0]])


def _plainly(token: str) -> str:
    """A token as it is, unless it would be read otherwise in the middle of a sentence."""
    meaning, bare = quantity(token), str(token)
    return shown(meaning) if meaning and (meaning != quantity(bare) or tokens(f"{bare} a") != (bare, "a")) else bare
