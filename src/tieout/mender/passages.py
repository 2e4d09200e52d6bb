"""Proposals for running text that was reworded or converted. Only the words at fault change; the new wording stays."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.checker.account import Flag
from tieout.checker.diff import Edit, edits_between
from tieout.checker.items import Item
from tieout.checker.prose.meaning import is_charged
from tieout.checker.prose.sentences import Sentence, beads, sentences
from tieout.checker.sequence import common
from tieout.checker.tokens import clip, has_cjk, is_word, tokens
from tieout.formats.writing import Splice
from tieout.mender import layout
from tieout.mender.patch import Cannot, Patch
from tieout.mender.wording import Span, copy_stretch, retext, stretches

_ANCHOR = 2  # tokens that must agree on each side of a change, to show where it belongs
_SMALL = 3  # tokens of other wording that may be touched along with the fault
_CONTEXT = 30  # characters
_QUOTED = 40  # characters of a sentence by which it is known in a message

REWRITTEN = "the passage was rewritten, and the right wording cannot be derived"


def mended(flag: Flag, *, is_translated: bool) -> Iterator[Patch]:
    old, new = flag.olds[0], flag.news[0]
    if flag.was and flag.now and "…" not in flag.was + flag.now:
        yield from _replaced(flag, flag.was, flag.now)
    elif turned := re.match(r"“([^“”…]+)” became “([^“”…]+)”", flag.message):
        # A phrase of another length has another grammar, and would not fit the new sentence.
        if abs(len(tokens(turned[1])) - len(tokens(turned[2]))) <= 1:
            yield from _replaced(flag, turned[1], turned[2])
    elif exchanged := re.match(r"(.+?) and (.+?) changed places", flag.message):
        yield from _exchanged(flag, new, exchanged[1], exchanged[2])
    elif flag.kind == "invented" and flag.message.startswith("sentence"):
        yield from without_sentence(flag, new)
    elif is_translated:
        raise Cannot("it would have to be translated")
    elif flag.kind == "lost" and flag.message.startswith("sentence"):
        yield from _with_sentence(flag, old, new)
    else:
        for edit in edits_between(old, new):
            if _is_anchored(edit) and _is_the_fault(edit, flag):
                there, here = stretches(old.text, new.text, edit.hunk)
                yield Patch(copy_stretch(old, there, new, here))
    raise Cannot(REWRITTEN)


def _occurrences(words: str, leaf: Item) -> list[Span]:
    pattern = re.escape(words) if has_cjk(words) else rf"(?<![^\W\d])(?<![\d.]\d){re.escape(words)}(?![^\W\d]|\d)"
    return [match.span() for match in re.finditer(pattern, leaf.text)]


def _quoted(flag: Flag, leaf: Item) -> list[Sentence]:
    """The sentences of a value that a flag quotes."""
    return [found for found in sentences([leaf]) if f"“{clip(found.text, _QUOTED).rstrip('…')}" in flag.message]


def _in_quoted(flag: Flag, leaf: Item, found: list[Span]) -> list[Span]:
    quoted = _quoted(flag, leaf)
    return [span for span in found if any(0 <= span[0] - s.start < len(s.text) for s in quoted)] or found


def _replaced(flag: Flag, was: str, now: str) -> Iterator[Patch]:
    """The old words in place of the new, where what stands around them is most alike."""
    old, new = flag.olds[0], flag.news[0]

    def around(leaf: Item, span: Span) -> str:
        return leaf.text[max(0, span[0] - _CONTEXT) : span[0]] + leaf.text[span[1] : span[1] + _CONTEXT]

    settings = [around(old, span) for span in _occurrences(was, old)]

    def likeness(span: Span) -> int:
        return max((len(common(setting, around(new, span))) for setting in settings), default=0)

    for span in sorted(_in_quoted(flag, new, _occurrences(now, new)), key=likeness, reverse=True):
        yield Patch(retext(new, [Splice(*span, was)]))


def _exchanged(flag: Flag, new: Item, first: str, second: str) -> Iterator[Patch]:
    firsts, seconds = (_occurrences(words, new) for words in (first, second))
    if len(firsts) == len(seconds) == 1:
        yield Patch(retext(new, [Splice(*firsts[0], second), Splice(*seconds[0], first)]))


def without_sentence(flag: Flag, new: Item) -> Iterator[Patch]:
    for sentence in _quoted(flag, new):
        start = new.text.index(sentence.text, sentence.start)
        end = start + len(sentence.text)
        if new.text[:start].strip():
            yield Patch(retext(new, [Splice(len(new.text[:start].rstrip()), end, "")]))
        elif rest := new.text[end:].lstrip():
            yield Patch(retext(new, [Splice(start, len(new.text) - len(rest), "")]))
        else:
            yield Patch((next(layout.removed(new, new)),))


def _with_sentence(flag: Flag, old: Item, new: Item) -> Iterator[Patch]:
    """The sentence comes back in its old words, between what its neighbours became."""
    if old.mate is not new:
        return
    wanted = [sentence.start for sentence in _quoted(flag, old)]
    at = 0
    for olds, news in beads(sentences([old]), sentences([new])):
        if news:
            at = news[-1].start + len(news[-1].text)
        elif olds[0].start in wanted:
            space = "" if has_cjk(olds[0].text) else " "
            yield Patch(retext(new, [Splice(at, at, space + olds[0].text if at else olds[0].text + space)]))


def _is_anchored(edit: Edit) -> bool:
    old, new = tokens(edit.old.text), tokens(edit.new.text)
    i1, i2, j1, j2 = edit.hunk
    ahead = old[max(0, i1 - _ANCHOR) : i1] == new[max(0, j1 - _ANCHOR) : j1]
    return ahead and old[i2 : i2 + 1] == new[j2 : j2 + 1]


def _is_the_fault(edit: Edit, flag: Flag) -> bool:
    """Whether an edit is what the flag says, and hardly more."""
    named = set(tokens(flag.message.partition(" in “")[0]))
    gone, came = ([token for token in side if is_word(token)] for side in (edit.gone, edit.came))
    if flag.kind == "meaning":
        is_plain = len(gone) + len(came) == len(edit.gone) + len(edit.came)
        return is_plain and max(len(gone), len(came)) <= _SMALL and is_charged(edit.was, edit.now)
    if flag.kind == "changed":
        return not gone and not came
    fault, other = (came, gone) if flag.kind == "invented" else (gone, came)
    return not other and not named.isdisjoint(fault) and sum(token not in named for token in fault) <= _SMALL
