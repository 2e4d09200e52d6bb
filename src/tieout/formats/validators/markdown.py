"""Anchors, links to other files, link definitions and footnotes in Markdown."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from html import unescape
from urllib.parse import quote, unquote

from tieout.document import Document
from tieout.formats.validators.links import Link, Side, beside, blanked

_SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_INERT = re.compile(r"``[^\n]{1,500}?``|`[^`\n]*+`|<!--(?s:.*?)(?:-->|\Z)")
_DESTINATION = re.compile(
    r"\]\(\s*+(?:<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))++))"
    r"""|^ {0,3}\[[^\[\]\n^]++\]:[ \t]*<?([^\s>]++)|\b(?:href|src)=["']([^"'\n]++)""",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"(?m)^[ \t>]*+\[([^\[\]\n]++)\]:")
_USE = re.compile(r"(?<!\\)\[([^\[\]]{1,200})\](?![(:\[])|\[([^\[\]]{1,200})\]\[\]")
_ID = re.compile(r"""\b(?:id|name)\s*=\s*["']?([^\s"'<>]++)|\{:? ?#([^\s{}]++)|\\label\{([^{}]++)\}""")
# Anchors that a renderer supplies: the top of the page, a line, a footnote, a program's name.
_SUPPLIED = re.compile(r"(?i)top|readme|l\d+(?:-l\d+)?|(?:user-content-)?fn.*|[/!].*|\d+|")
_GENERATED = re.compile(r"(?m)^:::|\{%|\{\{[<%]|--8<--|^import ")


def links(side: Side) -> Iterator[Link]:
    stems = {posixpath.basename(document.name).partition(".")[0] for document in side.touched}
    readers = side.unchanged(*_SUFFIXES, mentioning=stems | {quote(stem, errors="replace") for stem in stems})

    @cache
    def anchors(name: str) -> tuple[set[str], bool] | None:
        page = side.get(name) if name.lower().endswith(_SUFFIXES) else None
        return (_anchors(page), not _GENERATED.search(page.text)) if page else None

    for page in (*side.edited("markdown"), *readers):
        text = _prose(page)
        yield from _labels(page, text)
        for found in _DESTINATION.finditer(text):
            path, _, anchor = map(unquote, found[found.lastindex or 0].partition("#"))
            if re.match(r"[\w+.-]+:|/", path):
                continue
            home = beside(page, path.partition("?")[0]) if path else page.name
            if path:
                yield Link(page, found.start(), "file", home, home in side, False, home)
            if not _SUPPLIED.fullmatch(anchor) and (known := anchors(home)):
                name = f"{home if path else ''}#{anchor}"
                yield Link(page, found.start(), "anchor", name, _letters(anchor) in known[0], known[1], home)


def _prose(page: Document) -> str:
    """The text with its code and comments blanked out."""
    pieces, end = [], 0
    for node in page.root.walk():
        if node.kind == "code block" and node.start >= end:
            pieces += [page.text[end : node.start], blanked(page.text[node.start : node.end])]
            end = node.end
    return _INERT.sub(lambda found: blanked(found[0]), "".join([*pieces, page.text[end:]]))


def _letters(text: str) -> str:
    """Renderers differ in what they do with spaces and punctuation, so those are left out."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _anchors(page: Document) -> set[str]:
    found = {_letters("".join(groups)) for groups in _ID.findall(page.text)}
    titles = [page.text[node.start : node.end] for node in page.root.walk() if node.kind == "heading"]
    seen: Counter[str] = Counter()
    for title in (*titles, *re.findall(r"(?i)<h[1-6][^<>]*+>(.{1,300}?)</h", page.text)):
        bare = re.sub(r"\]\([^()]*+\)|\]\[[^\[\]]*+\]|\{[:#][^{}]*+\}", "", title)
        shown = _letters(unescape(re.sub(r"(`[^`]*+`)|<[^<>]*+>", r"\1", bare)))
        for slug in {shown, _letters(bare), shown.lstrip("0123456789")}:
            found.add(f"{slug}{seen[slug] or ''}")
            seen[slug] += 1
    return found


def _labels(page: Document, text: str) -> Iterator[Link]:
    defined = {" ".join(label.casefold().split()) for label in _DEFINITION.findall(text)}
    for use in _USE.finditer(text):
        label = " ".join((use[1] or use[2]).casefold().split())
        # Any other pair of brackets may be plain text, and counts only if it was a link before.
        is_note = bool(re.fullmatch(r"\^\w+", label))
        kind = "footnote" if is_note else "link definition"
        yield Link(page, use.start(), kind, f"[{label}]", label in defined, is_note)
