"""Something was changed, and what the request plainly asks for was not."""

import re
from collections.abc import Iterator

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_edit
from tieout.checker.diff import Diff
from tieout.checker.request import Request
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.terms import terms
from tieout.checker.tokens import quantity

_RENAMING = r"(?i)renam\w+\s+((?:\S+\s+){1,4}?)to\s+\W?(\w+)"


def find(diff: Diff, request: Request) -> Iterator[Flag]:
    if diff.all_edits and (
        fault := _old_name(diff, request) or _old_figures(diff, request) or _one_of_all(diff, request)
    ):
        flag = flag_edit(diff.all_edits[0], level="unexplained")
        flag.message += f", {fault}"
        yield flag


def _old_name(diff: Diff, request: Request) -> str:
    """A key or a prefix was to be renamed, and it stands as often as it stood."""
    if not (asked := re.search(_RENAMING, request.text)):
        return ""
    words, new = re.findall(r"\w+", asked[1]), asked[2]
    keys = [{item.name for part in side for item in part.root.walk()} for side in (diff.olds, diff.news)]
    is_key = bool(lexicon.phrases("manner", "name_of").find(asked[1])) and new not in keys[1]
    for old in (word for word in words if word not in new):
        counts = [sum(part.document.text.count(old) for part in side) for side in (diff.olds, diff.news)]
        inside = "_" in old and "_" in new and old in diff.all_edits[0].now
        if counts[1] >= counts[0] > 0 and (inside or (is_key and old in keys[0] and len(words) <= 3)):
            return f"while {old}, which was to be renamed, is still there"
    return ""


def _old_figures(diff: Diff, request: Request) -> str:
    """Figures were to be doubled or halved, and they were only written another way."""
    if len(request.asks) > 1 or not lexicon.phrases("manner", "halve", "double").find(
        " ".join(request.text.split()[:2])
    ):
        return ""
    figures = all(quantity(edit.old.text) for edit in diff.all_edits)
    same = not any(quantity(token) for edit in diff.all_edits for token in (*edit.gone, *edit.came))
    return "and no figure has changed" * (figures and same and not diff.all_added)


def _one_of_all(diff: Diff, request: Request) -> str:
    """Arithmetic was asked for on a whole column, with no row named, and only a row or two changed."""
    leaf = diff.all_edits[0].old
    rows = [row for row in leaf.record.parent.children if row.kind == "row"] if leaf.record.parent else []
    changed = {edit.old.record for edit in diff.all_edits}
    if (
        len(request.asks) > 1
        or request.limits
        or not step_of(diff.all_edits[0])
        or len(changed) > min(2, len(rows) - 2)
    ):
        return ""
    manner = lexicon.phrases("manner").find(request.text)
    if "throughout" not in manner or not manner & {"up", "down", "halve", "double"} or not request.names(leaf.field):
        return ""
    others = {
        term
        for row in rows
        for cell in row.children
        for term in terms(f"{cell.name} {cell.text}")
        if not quantity(term)
    }
    bounded = (
        lexicon.phrases("meaning", "with_above", "with_below").find(request.text) or len(request.whole.numbers) > 1
    )
    plain = not bounded and request.terms.isdisjoint(others.difference(terms(leaf.field)))
    return "while the other rows are as they were" * (plain and len(request.asks[0].pointers) <= 4)
