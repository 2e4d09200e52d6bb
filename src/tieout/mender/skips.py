"""Proposals for a value that a pattern left out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tieout.checker.account import Flag
from tieout.checker.diff import edits_between, excerpt
from tieout.checker.items import Item
from tieout.checker.sequence import common
from tieout.checker.tokens import atom, has_cjk, is_word, quantity, shape, simplified, spans, tokens
from tieout.formats.writing import Splice
from tieout.mender import spelling, values
from tieout.mender.habits import Habits, Pair, sample
from tieout.mender.patch import Cannot, Patch
from tieout.mender.wording import retext, set_text, stretches

_EXCERPT = 6  # tokens, at most, that a message quotes as the site
_PRECEDENTS = 3  # changed values that kept a token in the same company, and so show that it is meant to stay


def applied(flag: Flag, habits: Habits) -> Iterator[Patch]:
    old, new = flag.olds[0], flag.news[0]
    wanted = flag.expected
    done = [pair for pair in sample(habits.peers(old)) if pair[0].text != pair[1].text]
    if wanted is None:
        text, is_sure = habits.carried(old)
        if recast := [now for was, now in done if has_cjk(was.text) and simplified(was.text) == simplified(now.text)]:
            to_simplified = all(simplified(now.text) == now.text for now in recast)
            yield Patch(set_text(new, _in_script(text if old.text == new.text else new.text, to_simplified)))
        elif is_sure and text != new.text and old.text == new.text:
            yield Patch(set_text(new, text))
        yield from _recased(new, done)
    elif flag.now == new.text or len(tokens(new.text)) == len(tokens(wanted)) == 1:
        yield from values.expected(flag, habits)
    elif match := re.fullmatch(r"“(.+)” in it", wanted):
        yield from _inserted(match[1], new, done)
    elif (match := re.fullmatch(r"(\S+) for (\S+)", wanted)) and new.text.count(match[2]) == 1:
        yield Patch(set_text(new, new.text.replace(match[2], match[1])))
    else:
        yield from _at_site(flag, wanted, done)
    raise Cannot(values.UNKNOWN)


def _in_script(text: str, to_simplified: bool) -> str:
    import opencc  # late: few edits are in Chinese

    return simplified(text) if to_simplified else str(opencc.OpenCC("s2t").convert(text))


def _recased(new: Item, done: list[Pair]) -> Iterator[Patch]:
    """Names in the case and with the joints that the edit gave the others."""
    edits = (edit for pair in done for edit in edits_between(*pair) if len(edit.gone) == len(edit.came))
    examples = [pair for edit in edits for pair in zip(edit.gone, edit.came, strict=True) if _echoes(*pair)]
    spell = spelling.learn([(was, now) for was, now in examples if was != now])
    kept = {token for _, now in done for token in tokens(now.text)}
    found = zip(tokens(new.text), spans(new.text), strict=True)
    names = [(token, span) for token, span in found if token[0].isalpha() and token not in kept]
    if spell and (splices := [Splice(*span, text) for name, span in names if (text := spell(name)) and text != name]):
        yield Patch(retext(new, splices))


def _inserted(words: str, new: Item, done: list[Pair]) -> Iterator[Patch]:
    """The same words, as far from the start or the end as they are in all the others."""
    edits = [edit for pair in done for edit in edits_between(*pair) if not edit.gone and edit.now == words]
    count = len(tokens(new.text))
    for places in ({e.hunk[0] for e in edits}, {count - len(tokens(e.old.text)) + e.hunk[0] for e in edits}):
        if len(places) == 1 and 0 <= (at := places.pop()) <= count:
            model = edits[0]
            text = model.new.text[slice(*stretches(model.old.text, model.new.text, model.hunk)[1])]
            yield Patch(retext(new, [Splice(*stretches(new.text, "", (at, at, 0, 0))[0], text)]))


def _at_site(flag: Flag, wanted: str, done: list[Pair]) -> Iterator[Patch]:
    """The expected words in place of each stretch that the flag may mean, the likeliest first."""
    old, new = flag.olds[0], flag.news[0]
    edits = [edit for pair in done for edit in edits_between(*pair)]
    forms = {edit.gone for edit in edits if edit.now == wanted}
    first = next(iter(tokens(wanted)), "")
    words, found = tokens(old.text), []
    for i, j in common(words, tokens(new.text)):
        width = max((len(form) for form in forms if words[i : i + len(form)] == form), default=0)
        is_like = bool(quantity(words[i])) == bool(quantity(first)) and is_word(words[i]) and words[i] != first
        if (width or is_like) and _is_quoted(flag, i) and j + width <= len(spans(new.text)):
            span = spans(new.text)[j][0], spans(new.text)[j + max(1, width) - 1][1]
            found.append(((not width, not _echoes(words[i], wanted), shape(words[i]) != shape(first)), i, span))
    found.sort()
    best = [entry for entry in found if entry[0] == found[0][0]]
    # Where the likeliest stretch is one that the edit leaves alone elsewhere, the pattern reaches too far.
    chosen = [span for _, i, span in best if not _stays_elsewhere(words, i, done)]
    if best and not chosen:
        yield Patch(())
    yield from (Patch(retext(new, [Splice(*span, wanted)])) for span in chosen)


def _is_quoted(flag: Flag, at: int) -> bool:
    text = flag.olds[0].text
    quotes = (f"“{excerpt(text, at, at + width)}”" for width in range(1, _EXCERPT + 1))
    return f"{text} was left" in flag.message or any(quote in flag.message for quote in quotes)


def _echoes(token: str, wanted: str) -> bool:
    return re.sub(r"[\W_]", "", atom(token)) == re.sub(r"[\W_]", "", atom(wanted))


def _stays_elsewhere(words: tuple[str, ...], at: int, done: list[Pair]) -> bool:
    company = words[max(0, at - 1) : at + 2]

    def holds(leaf: Item) -> bool:
        own = tokens(leaf.text)
        return any(own[start : start + len(company)] == company for start in range(len(own)))

    return len(company) > 1 and sum(holds(old) and holds(new) for old, new in done) >= _PRECEDENTS
