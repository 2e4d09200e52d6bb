"""Names and quoted words that the request spells out, and that were written otherwise."""

import re
from collections.abc import Iterator

from tieout.checker.account import Flag, flag_added, flag_edit
from tieout.checker.diff import Diff
from tieout.checker.request import Request
from tieout.checker.ties.state import words_of
from tieout.checker.tokens import atoms, clip, tokens

# An identifier, a version, or a capital inside a sentence.
_NAME = r"(?<![\w.])(?:[^\W\d]\w*_\w+|\d+(?:\.\d+){2,}|(?<=[a-z] )[A-Z][a-z]{4,})(?!\w|\.\w)"
_MOST_CHANGES = 200


def misspelt(diff: Diff, request: Request) -> Iterator[Flag]:
    if len(diff.all_edits) + len(diff.all_added) > _MOST_CHANGES or request.permits("translate", "rewrite", "case"):
        return
    names = [name for clause in request.asks for name in re.findall(_NAME, clause.text)]
    literals = [*names, *(quote for clause in request.asks for quote in clause.quotes)]
    texts = [" ".join(part.document.text for part in side) for side in (diff.olds, diff.news)] if literals else []
    plain = [_letters(form) for text in texts for form in (text, re.sub(r"<[^<>]*>", "", text))]
    written = [(edit.now, edit) for edit in diff.all_edits if edit.now]
    written_too = [(words_of([item]), item) for item in diff.all_added]
    for wanted in literals:
        if any(_letters(wanted) in text for text in plain):
            continue
        note = f", where the request says “{clip(wanted, 50)}”"
        if edit := next((edit for text, edit in written if _is_near(text, wanted, texts[0], request)), None):
            flag = flag_edit(edit, level="unexplained")
            flag.message += note
            yield flag
        elif item := next((item for text, item in written_too if _is_near(text, wanted, texts[0], request)), None):
            yield flag_added([item], "changed", note=note)


def _letters(text: str) -> str:
    """Without case, and without the marks between words."""
    return re.sub(r"&\w{1,8};|[\W_]", "", text).casefold()


def _is_near(written: str, wanted: str, old: str, request: Request) -> bool:
    from rapidfuzz.distance import OSA

    words = atoms(wanted)
    if len(words) > 1:
        mine = atoms(written)
        return 0 < len(mine) < len(words) and mine == words[: len(mine)]
    fresh = (token for token in tokens(written) if len(token) > 3 and token not in tokens(request.text))
    fresh = (token for token in fresh if not (wanted.isalpha() and wanted.removesuffix("s") == token.removesuffix("s")))
    return any(
        (OSA.distance(token, wanted) == 1 or sorted(token) == sorted(wanted) or wanted.startswith(f"{token}_"))
        and not re.search(rf"(?<!\w){re.escape(token)}(?!\w)", old)
        for token in fresh
    )
