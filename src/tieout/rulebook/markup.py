"""Tell words from markup: inside a passage, and among the lines of formats that have no reader of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

# Every repeat is bounded, so that an opener with no closer costs little.
_HTML_CODE = r"<(?P<tag>code|kbd|samp|tt|pre|script|style)\b[^<>]{0,300}>[\s\S]{0,2000}?</(?P=tag)>"
_HTML_TAG = r"<!--[\s\S]{0,2000}?-->|(?<!<)</?[a-zA-Z][\w:-]{0,30}(?:\s[^<>]{0,600})?/?>"
_TICKS = r"``[^\n]{1,500}?``|`[^`]{1,500}`"
_ADDRESS = (
    r"\b(?:https?|ftp)://[^\s<>()\[\]\"”，。]*[^\s<>()\[\]\"”，。.,;:!?']|(?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*\.[\w.]*\w"
)
_TEMPLATE = r"\{\{[^{}]{0,200}\}\}|\{%[^{}]{0,200}%\}"
_EMPHASIS = r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|~~"
_LINK = r"!?\[(?=[^\[\]]{0,300}\][(\[])|\]\([^()\n]{0,500}\)|\]\[[^\[\]]{0,200}\]|\{[:#][^{}]{0,200}\}"
_LINE_MARKER = r"(?m:^)[ \t]*+(?:>[ \t]*+)*+(?:(?:#{1,6}|[-*+•]|\d{1,3}[.)])[ \t]++)?(?<=.)"
_COMMENT_MARKER = r"(?m:^)[ \t]*+(?:#+|//+|--|%+|;+)[ \t]*|\"\"\"|'''|/\*+|\*+/|<!--|-->"
_TEX_NAMES = r"\\(?:[a-z]*cite[a-z]*|[a-zA-Z]*ref|label|url|input|include[a-z]*|begin|end)\*?(?:\[[^\]]{0,200}\])*"

# For each dialect: what is code, what stands for something else, and what a reader does not see.
_DIALECTS = {
    "markdown": (f"{_TICKS}|{_HTML_CODE}", _TEMPLATE, f"{_LINE_MARKER}|{_HTML_TAG}|{_LINK}|{_EMPHASIS}"),
    "html": (_HTML_CODE, _TEMPLATE, _HTML_TAG),
    "asciidoc": (
        _TICKS,
        r"\{[\w-]{1,60}\}|\b(?:xref|link|image|include):[^\s\[]{1,300}|<<[^<>]{1,200}>>",
        rf"(?m:^)[=*.]+[ \t]+|{_LINE_MARKER}|{_EMPHASIS}",
    ),
    "rst": (r"``[^`]{1,500}``|:[\w:]{1,30}:`[^`]{1,300}`", _TEMPLATE, rf"{_LINE_MARKER}|`_*|\*+"),
    "latex": (
        r"\\verb(?P<edge>\S).{0,300}?(?P=edge)|\\texttt\{[^{}]{0,300}\}",
        rf"(?<!\\)\$[^$]{{1,500}}\$|{_TEX_NAMES}\{{[^{{}}]{{0,300}}\}}",
        r"\\[a-zA-Z]+\*?|[{}]",
    ),
    "comment": (_TICKS, _TEMPLATE, f"{_COMMENT_MARKER}|{_EMPHASIS}"),
    "plain": (_TICKS, _TEMPLATE, r"(?!)"),
}

_FENCES = {
    "asciidoc": re.compile(r"```|(?:-{4,}|\.{4,}|\+{4,}|/{4,})$"),
    "markdown": re.compile(r"```|~~~"),
}
_ASCIIDOC_SYNTAX = re.compile(r"//|:[\w!-]+:|\[.*\]$|\w+::\S*\[.*\]$|\|===|[=*_]{4,}$")
_DIVIDER = re.compile(r"[-*_=]{3,}$")
_HEADING = re.compile(r"(?:#{1,6}|={1,6})\s")
ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s")


@cache
def inline(dialect: str) -> re.Pattern[str]:
    """Finds all that is not plain words, in groups named code, opaque, hidden, entity and wrap."""
    code, opaque, hidden = _DIALECTS[dialect]
    entity = r"&#?\w{2,8};" if dialect in ("markdown", "html") else "(?!)"
    return re.compile(
        rf"(?P<code>{code})|(?P<opaque>{_ADDRESS}|{opaque})|(?P<hidden>{hidden})"
        rf"|(?P<entity>{entity})|(?P<wrap>\n[ \t]*)"
    )


def line_blocks(source: str, dialect: str, *, fences: bool = True) -> Iterator[tuple[int, int, str]]:
    """The span and kind of each heading, item, paragraph and line of code, in text that has only lines."""
    start = end = offset = 0
    kind = fence = ""
    for line in source.split("\n"):
        words = line.strip()
        mark = _FENCES[dialect].match(words)
        if fence:
            found = "" if words.startswith(fence) or fence[0] == "/" else "code"
            fence = "" if words.startswith(fence) else fence
        elif mark:
            found, fence = "", mark[0] * fences
        else:
            found = _kind_of(words, dialect)
        if kind and not (found == "paragraph" and kind in ("paragraph", "item")):
            yield start, end, kind
            kind = ""
        if found:
            start, kind = (start, kind) if kind else (offset + len(line) - len(line.lstrip()), found)
            end = max(start, offset + len(line.rstrip()))
        offset += len(line) + 1
    if kind:
        yield start, end, kind


def _kind_of(words: str, dialect: str) -> str:
    if not words or _DIVIDER.match(words) or (dialect == "asciidoc" and _ASCIIDOC_SYNTAX.match(words)):
        return ""
    return "heading" if _HEADING.match(words) else "item" if ITEM.match(words) else "paragraph"
