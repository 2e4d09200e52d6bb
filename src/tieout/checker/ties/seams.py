"""What a careless splice leaves in the text: an open bracket, a doubled mark, a note to the reader."""

import re
from collections import Counter

from tieout.checker import lexicon
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.tokens import atoms, has_cjk
from tieout.document import Role

_DEBRIS = {
    r"[,，、]\s*[,，、.。](?![.\w])|[，、]{2}|%%": "which doubles a mark",
    r"(?i)\b(?:and|or)\s*[.;](?!\w)": "which leaves a list unfinished",
    r"\[[ xX]\] *\[[ xX]\]": "which has two boxes",
    r"\S\\n\s": "with \\n written out",
    r"(?i)\bhere(?: is|'s) an? [^.:]{0,40}version:": "which is a model's remark",
}
_LONGEST = 5000  # characters
_PAIRS = {"(": ")", "[": "]", "（": "）"}


def fault(old: Item | None, new: Item, request: Request) -> str:
    """What is wrong with a value that was written or rewritten, in a few words, or ""."""
    was = old.text if old else ""
    if new.role is Role.DATA and old and _joins_two_members(old, new, request):
        return "which puts two members of the list in one"
    if old and not request.permits("remove") and (blank := _lost_blank(old, new, request)):
        return f"which drops {blank}"
    if old and new.role in (Role.PROSE, Role.COMMENT) and not request.permits("insert") and _stutters(old, new):
        return "which says the same words twice"
    if new.role is not Role.PROSE or new.part.document.family == "code":
        return ""
    for pattern, problem in _DEBRIS.items():
        if re.search(pattern, new.text) and not re.search(pattern, f"{was} {request.text}"):
            return problem
    if old and (mark := _unclosed(new.text)) and not _unclosed(was) and not _unclosed(request.text):
        return f"which leaves a {mark} open"
    for note in re.findall(r"\[([^][]{2,60})\](?![(\[:])", new.text):
        unasked = request.mentions(note) < 1 and "[" not in request.text
        if note not in was and unasked and lexicon.phrases("leaks", "placeholder").find(note):
            return "which is a placeholder"
    return ""


def _stutters(old: Item, new: Item) -> bool:
    """Whether a run of words now stands twice, as when the new text was put beside the old."""
    width = 8 if has_cjk(new.text) else 5
    words = [atoms(item.text[:_LONGEST]) for item in (old, new)]
    before, after = (Counter(side[at : at + width] for at in range(len(side) - width + 1)) for side in words)
    return len(words[1]) >= len(words[0]) + width and any(n > max(1, before[run]) for run, n in after.items())


def _lost_blank(old: Item, new: Item, request: Request) -> str:
    """A place in a message that a program fills in."""
    blanks = [re.findall(r"%(?:\d\$)?[sd]\b|\{\{?\w+\}\}?", item.text) for item in (old, new)]
    whole = new.text in request.whole.quotes and len(request.whole.quotes) == 1
    lost = old.role is not Role.CODE and len(blanks[1]) < len(blanks[0]) and not whole
    return next((blank for blank in blanks[0] if blank not in f"{new.text} {request.text}"), "") if lost else ""


def _unclosed(text: str) -> str:
    text = re.sub(r"`[^`]*`", "", text)
    bold = ["**"] * (text.count("**") % 2)
    return next(iter([*bold, *(left for left, right in _PAIRS.items() if text.count(left) > text.count(right))]), "")


def _joins_two_members(old: Item, new: Item, request: Request) -> bool:
    members = old.parent.children if old.parent and old.parent.kind == "list" and not old.name else []
    plain = bool(members) and not any("," in member.text for member in members)
    return plain and new.text.startswith(f"{old.text}, ") and new.text not in request.text
