"""Slips of pasting: the request itself, the number that a line was shown with, or one line twice."""

import re
from collections.abc import Iterator

from tieout.checker import lexicon
from tieout.checker.account import Flag
from tieout.checker.diff import Diff
from tieout.checker.items import Part
from tieout.checker.request import Request
from tieout.document import Role

_NUMBERED = re.compile(r"(?m)^[ \t]*\d+[|→]")
_TWICE = re.compile(r"(?m)^(?=.*[^\W\d]{2})(.{8,})\n+\1$")
_SHORTEST_ECHO = 4  # words


def find(diff: Diff, request: Request) -> Iterator[Flag]:
    old = "\n".join(part.document.text for part in diff.olds)
    for part in (part for part in diff.news if part.document.encoding and part.root.mate):
        if (
            (found := _NUMBERED.search(part.document.text))
            and not _NUMBERED.search(old)
            and found[0] not in request.text
        ):
            yield _flag(part, found, "begins with a line number")
        twice = _TWICE.search(part.document.text) if part.document.family != "code" else None
        if (
            twice
            and not _TWICE.search(old)
            and not request.permits("reorder")
            and not lexicon.phrases("manner", "copy").find(request.text)
        ):
            yield _flag(part, twice, "was written twice")
        words = re.findall(r"\w+", request.text)
        echo = r"\W+".join(map(re.escape, words)) if _SHORTEST_ECHO <= len(words) < 100 else ""
        # A changelog's item, a comment and a title may well tell of the change in the request's words.
        if echo and (found := re.search(echo, part.document.text)) and not re.search(echo, old):
            holders = [leaf for leaf in part.leaves if leaf.node.start <= found.start() < leaf.node.end]
            if not any(leaf.kind in ("item", "heading") or leaf.role is Role.COMMENT for leaf in holders):
                yield _flag(part, found, "repeats the request")


def _flag(part: Part, found: re.Match[str], fault: str) -> Flag:
    place = part.locate(found.start(), found.start() + 1)
    return Flag("invented", "unexplained", f"“{place.text[:80]}” {fault}", after=place)
