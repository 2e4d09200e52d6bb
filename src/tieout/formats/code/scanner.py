"""Tell code from comments and strings, and cut it into logical lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from tieout.document import Node, Problem, Role
from tieout.formats.code.language import Language
from tieout.formats.code.spans import split_lines, trim, unwrap

_FILLER = "\x00"  # stands for each character of a string
_RETRIES = 8  # each failed search for a token's end may read the rest of the file, so they are rationed
_HEAD = 300  # characters in which a definition's name is sought
_SHORT = 32  # a comment line shorter than this was not broken for want of room

_BRACKETS = r"[\s(){}\[\]⟩;,]"
_MARKER = re.compile(r"[^\w\s]+")
_INNER_STAR = re.compile(r"^\s*\*(?!\S)")
_NEW_POINT = re.compile(r"[-*+•]\s|@|\d+[.)]\s|[A-Z][\w ]{0,20}:\s")
_DISABLED_CODE = re.compile(r"[;{}\\]$|^[\w.\[\]-]+\s*[:+?]?=|^[\w.]+\(.*\)$")


@dataclass(slots=True)
class Item:
    """A logical line, or several that have been folded together, not yet made into a record."""

    nodes: list[Node]
    kind: Literal["code", "comment", "docstring", "closer"]
    indent: int
    detached: bool  # whether a blank line comes before it
    code: str = ""  # with comments and strings blanked
    head: str = ""  # its first words as written
    shape: Literal["line", "statement", "block"] = "line"


class _Remark(NamedTuple):
    start: int
    end: int
    kind: str


@cache
def _patterns(language: Language) -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    openers = "|".join(f"(?P<t{number}>{token.opener})" for number, token in enumerate(language.tokens))
    return re.compile(openers, re.M), [re.compile(f"(?:{t.opener}){t.rest}", re.M) for t in language.tokens]


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _mask(text: str, language: Language, problems: list[Problem]) -> tuple[str, list[_Remark]]:
    """The text with comments blanked and strings filled, line ends inside them too, and where the comments were."""
    openers, wholes = _patterns(language)
    failures = [0] * len(wholes)
    parts: list[str] = []
    remarks: list[_Remark] = []
    position, last = 0, ":"
    line_end = -1  # kept from one token to the next, since a minified file is one long line
    while found := openers.search(text, position):
        number = int(str(found.lastgroup)[1:])
        kind: str = language.tokens[number].kind
        start = found.start()
        if line_end < start:
            line_end = _line_end(text, start)
        reach = len(text) if failures[number] < _RETRIES else line_end
        whole = wholes[number].match(text, start, reach)
        end = whole.end() if whole else line_end
        if not whole:
            failures[number] += 1
            problems.append(Problem(f"a {'comment' if kind == 'comment' else 'string'} is never closed", start))
        between = text[position:start]
        last = between.rstrip()[-1:] or last
        if kind == "docstring":
            alone = (not start or between.rstrip(" \t").endswith("\n")) and text[end : end + 1] in "\n "
            kind = kind if alone and last not in "([{,\\=+%" else "string"
        if kind == "string":
            last = _FILLER
        else:
            remarks.append(_Remark(trim(text, start, end).start, end, kind))
        parts += (between, (_FILLER if kind == "string" else " ") * (end - start))
        position = end
    return "".join(parts) + text[position:], remarks


def _code_leaves(text: str, masked: str, start: int, end: int, closers: re.Pattern[str]) -> Iterator[Node]:
    for line in split_lines(text, start, end):
        if line.text:
            yield line.leaf("line", Role.SYNTAX if closers.fullmatch(masked[line.start : line.end]) else Role.CODE)


def _comment_leaf(text: str, remark: _Remark) -> Node:
    whole = trim(text, remark.start, remark.end)
    first, *others = whole.text.split("\n")
    if remark.kind == "comment":
        others = [_INNER_STAR.sub("", line) for line in others]
    return Node("comment", whole.start, whole.end, text=unwrap([first, *others]), role=Role.COMMENT)


def _physical(text: str, language: Language, problems: list[Problem]) -> Iterator[tuple[Item, str]]:
    """Each line that is not blank, with its masked source. A string or comment keeps its lines together."""
    masked, remarks = _mask(text, language, problems)
    remarks.reverse()
    closers = re.compile(f"(?:{language.end}|{language.closer}|{_BRACKETS}){_BRACKETS}*+")
    start, detached = 0, True
    for source in masked.split("\n"):
        end, position = start + len(source), start
        nodes: list[Node] = []
        documents = False
        while remarks and remarks[-1].start < end:
            remark = remarks.pop()
            nodes += (*_code_leaves(text, masked, position, remark.start, closers), _comment_leaf(text, remark))
            position, documents = remark.end, remark.kind == "docstring"
        nodes += _code_leaves(text, masked, position, end, closers)
        if nodes:
            code = [node for node in nodes if node.role is not Role.COMMENT]
            indent = len(text[start : nodes[0].start].expandtabs(8))
            item = Item(nodes, "docstring" if documents else "comment", indent, detached, source.strip())
            if code:
                item.kind = "closer" if all(node.role is Role.SYNTAX for node in code) else "code"
                item.head = " ".join(node.text for node in code)[:_HEAD]
                item.shape = "statement" if len(code) > 1 and "\n" in text[code[0].start : code[-1].end] else "line"
                if language.recipes and text[start] == "\t" and nodes[0] is code[0]:
                    nodes[0] = code[0]._replace(start=start, text="\t" + code[0].text)
                    item.head = "\t" + item.head
            yield item, source
        start, detached = end + 1, not nodes


def _wraps(above: str, below: str) -> bool:
    """Whether the words of one comment line carry on in the next."""
    if not (any(map(str.isalpha, above)) and any(map(str.isalnum, below))) or _NEW_POINT.match(below):
        return False
    if _DISABLED_CODE.search(above) or _DISABLED_CODE.search(below) or above.endswith(("--", "==", "**", "##")):
        return False
    return len(above.encode(errors="replace")) >= _SHORT


def _join_comments(text: str, items: list[Item], language: Language) -> list[Item]:
    """Make one leaf of each run of comment lines that wrap a paragraph."""
    openers = _patterns(language)[0]
    joined: list[Item] = []
    runs: dict[int, list[str]] = {}
    above = ("", "")
    for item in items:
        node = item.nodes[0]
        marker = _MARKER.match(node.text) if item.kind == "comment" and len(item.nodes) == 1 else None
        opener = openers.match(text, node.start) if marker else None
        if not marker or (opener and language.tokens[int(str(opener.lastgroup)[1:])].kind != "remark"):
            joined.append(item)
            above = ("", "")
            continue
        words = node.text[marker.end() :].strip()
        if above[0] == marker[0] and not item.detached and item.indent == joined[-1].indent and _wraps(above[1], words):
            first = joined[-1].nodes[0]
            runs.setdefault(len(joined) - 1, [first.text]).append(words)
            joined[-1].nodes[0] = first._replace(end=node.end)
        else:
            joined.append(item)
        above = (marker[0], words)
    for index, lines in runs.items():
        joined[index].nodes[0] = joined[index].nodes[0]._replace(text=unwrap(lines))
    return joined


def extend_head(item: Item, more: str) -> None:
    if len(item.head) < _HEAD:
        item.head = f"{item.head} {more}"[:_HEAD]


def logical_lines(text: str, language: Language, problems: list[Problem]) -> list[Item]:
    """The lines of a program, with those that a continuation mark joins as one item."""
    continues, resumes = re.compile(language.continues), re.compile(language.resumes)
    items: list[Item] = []
    codes: dict[int, list[str]] = {}
    latest, runs_on = -1, False  # the last item with code in it
    for item, source in _physical(text, language, problems):
        if not item.code:
            items.append(item)
            continue
        if latest >= 0 and ((runs_on and not item.detached) or resumes.match(source)):
            first = items[latest]
            first.nodes += (node for between in (*items[latest + 1 :], item) for node in between.nodes)
            del items[latest + 1 :]
            first.shape, first.kind = "statement", "code"
            extend_head(first, item.head)
            codes.setdefault(latest, [first.code]).append(item.code)
        else:
            latest = len(items)
            items.append(item)
        runs_on = bool(continues.search(item.code))
    for index, parts in codes.items():
        items[index].code = " ".join(parts)
    return _join_comments(text, items, language)
