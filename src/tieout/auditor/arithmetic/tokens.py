"""Cut plainly spelt arithmetic into tokens."""

import re
from typing import NamedTuple

from tieout.auditor.arithmetic.spelling import FROM, IS

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_HAN}π]"
_KINDS = {
    # Times, ratios, dates, versions, other bases and compound assignments look like arithmetic and are not.
    "opaque": r"\d+(?::\d+)+|\d{4}-\d\d-\d\d\b|\d\d?/\d\d?/(?:19|20)\d\d\b|0[xb]\w+|[-+*/:]=|//|<<|>>|\\[A-Za-z]+",
    "stop": r"[-=]+>|[<>!]=|={3,}|-{2,}|[,;:?<>≤≥≠→⇒—\"“”，。；：？！、]|\.(?![\d.])",
    "number": r"[$€£¥₹]?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:[eE][-+]?\d{1,3}(?!\d))?",
    "word": rf"(?:(?<=\d)-(?={_LETTER}{{2}}))?"
    rf"{_LETTER}(?:{_LETTER}|[\d_]|['’](?!\d)|-(?={_LETTER}{{2}})(?<={_LETTER}{{2}}-))*"
    rf"|[{_HAN}]+|[°¢€]",
    "relation": rf"==?|[≈{IS}{FROM}]",
    "operator": r"[-+*×/÷^]",
    "sign": r"[][()|%!√π]|…+|\.{2,}",
}
_TOKEN = re.compile("|".join([*(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), r"\S"]))
RELATION = re.compile(_KINDS["relation"])


class Token(NamedTuple):
    kind: str  # one of _KINDS
    text: str
    start: int
    end: int
    tight: bool = False  # no space before it


EDGE = Token("stop", "", 0, 0)  # what lies before the first token and after the last


def tokens(text: str) -> list[Token]:
    return [
        Token(
            match.lastgroup or "opaque", match[0], *match.span(), text[match.start() - 1 : match.start()].strip() != ""
        )
        for match in _TOKEN.finditer(text)
    ]
