"""Where a value's text lies in its source, and how other text is written there."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from tieout.document import Document, Node, Role

_ELEMENT = re.compile(r"<[\w:.-]+[^<>]*>(.*)</[\w:.-]+\s*>", re.DOTALL)
_NOT_PLAIN = re.compile(r"""^[\s#&*!|>'"%@`\[\]{},]|^[-?] |: | #|[:\s]$|^(?:[-+.\d]*|~|null|true|false|yes|no)$""")
_DELIMITERS = ",;\t|"


class Quoting(NamedTuple):
    """A value's text lies between two offsets in its document, passed through `escape`."""

    start: int
    end: int
    escape: Callable[[str], str]
    enclose: Callable[[str], str] = str  # adds the quotes that a whole new text needs, where the old one had none


def quoting_of(document: Document, node: Node) -> Quoting:
    source = document.text[node.start : node.end]
    start, end, quote = node.start, node.end, source[-1:]
    if source != node.text and document.family == "tree" and (element := _ELEMENT.fullmatch(source)):
        return Quoting(start + element.start(1), start + element.end(1), str if "<![CDATA[" in source else _markup)
    if quote in ("'", '"') and not source.endswith(node.text + quote * 3) and _is_quoted(source, node.text):
        return Quoting(start, end - 1, _in_quotes(document, node, source))
    if document.family == "table":
        return Quoting(start, end, str, _cell_quotes(document, node))
    if document.format == "yaml" and node.kind == "string" and "\n" not in source:
        return Quoting(start, end, str, _yaml_quotes)
    if document.family == "tree" and node.kind == "text":
        return Quoting(start, end, _markup)
    if document.format in ("icalendar", "vcard") and node.role is Role.PROSE:
        return Quoting(start, end, lambda text: re.sub(r"[\\,;]", r"\\\g<0>", text).replace("\n", r"\n"))
    return Quoting(start, end, str)


def _is_quoted(source: str, text: str) -> bool:
    return source.count(source[-1]) >= text.count(source[-1]) + 2


def _in_quotes(document: Document, node: Node, source: str) -> Callable[[str], str]:
    quote = source[-1]
    if node.kind == "attribute":
        return lambda text: _markup(text).replace(quote, "&quot;" if quote == '"' else "&apos;")
    if document.family == "table" or quote == "'":
        return lambda text: text.replace(quote, quote * 2)
    only_ascii = "\\u" in source and source.isascii()
    return lambda text: json.dumps(text, ensure_ascii=only_ascii)[1:-1]


def _markup(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _yaml_quotes(text: str) -> str:
    if "\n" in text:
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'" if _NOT_PLAIN.search(text) else text


def _cell_quotes(document: Document, node: Node) -> Callable[[str], str]:
    beside = document.text[max(0, node.start - 1) : node.start] + document.text[node.end : node.end + 1]
    special = {*(char for char in beside if char in _DELIMITERS), '"', "\n"}
    return lambda text: text if special.isdisjoint(text) else '"' + text.replace('"', '""') + '"'
