"""How much of the original came back, by tieout's own check, which stands in for the study's parser of each domain."""

from __future__ import annotations

import re

from rapidfuzz.distance import LCSseq

from tieout import checker, formats
from tieout.contract import Contract
from tieout.report import Score
from tieout.studies.relay.environments import Files, encoded

_LOST = Score(0.0, 1.0, 0.0)
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_READ_IN_ORDER = ("prose", "code")


def kept(original: Files, returned: Files) -> Score:
    """Each file counts by its length."""
    olds, news = encoded(original), encoded(returned)
    whole = sum(map(len, olds.values())) or 1
    scores = [(len(old) / whole, _of_file(name, old, news.get(name, b""))) for name, old in olds.items()]
    deletion = round(sum(share * score.deletion for share, score in scores), 6)
    corruption = round(sum(share * score.corruption for share, score in scores), 6)
    return Score(max(0.0, round(1 - deletion - corruption, 6)), deletion, corruption)


def _of_file(name: str, old: bytes, new: bytes) -> Score:
    if old == new:
        return Score()
    if not new.strip():
        return _LOST
    before, after = formats.read(name, old), formats.read(name, new)
    in_order = before.family in _READ_IN_ORDER
    # Under `exact` a regular change is damage too: nothing at all should be left of the edits.
    contract = Contract(allow=("formatting",) if in_order else ("formatting", "reorder"), exact=True)
    score = checker.compare({name: old}, {name: new}, contract).score
    if after.unreadable and not before.unreadable:
        return Score(0.0, score.deletion, 1 - score.deletion)  # a domain's parser would get nothing out of it
    loss = 1 - min(score.preservation, _words_left(before.text, after.text, in_order))
    deletion = loss * score.deletion / (score.deletion + score.corruption) if score.deletion else 0.0
    return Score(1 - loss, deletion, loss - deletion)


def _words_left(old: str, new: str, in_order: bool) -> float:
    """No more than this was kept. The check can make one finding of a fault that spoils most of a file."""
    olds, news = (words if in_order else sorted(words) for words in map(_WORD.findall, (old, new)))
    return LCSseq.similarity(olds, news) / len(olds) if olds else 1.0
