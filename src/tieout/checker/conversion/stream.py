"""Compare two documents as streams of words, for a conversion that changed the markup and kept the text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tieout.checker.account import Account, Claim, Flag, names_of
from tieout.checker.conversion.rows import headings
from tieout.checker.items import Item, Part
from tieout.checker.prose.meaning import is_charged
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.sequence import Hunk, common, gaps, grouped, rising
from tieout.checker.tokens import atom, atoms, clip, is_word, quantity, spans, tokens
from tieout.document import Role

# Markup that only one format has: tags, commands, labels, link brackets, list numbers and fence languages.
_MARKUP = re.compile(
    r"\\(?:label|begin|end|usepackage|documentclass)(?:\[[^\]]*\])?\{[^}]*\}(?:\{[lcr|p ]*\})?"
    r"|\\[a-zA-Z]+|\[\^[^\]]*\]|&\w+;"
    r"|</?[a-zA-Z]\w*(?![\w:@])|\b(?:class|id|style|rel|target)=\"[^\"]*\"|\b(?:href|src|alt)="
    r"|^\W*\d+[.)] |^\.\. [\w-]+::.*|:\w+:(?=`)"
)
_OPERATOR = re.compile(r"[-+*/%<>=!&|^≤≥]+")
_RUN = 4  # so many words in a row are the same text, moved


class Word(NamedTuple):
    key: str
    leaf: Item
    start: int
    end: int


def words_in(parts: Sequence[Part]) -> list[Word]:
    found = []
    for leaf in (leaf for part in parts for leaf in part.leaves):
        if leaf.role in (Role.SYNTAX, Role.DERIVED, Role.FORMULA) or (leaf.role is Role.STYLE and leaf.name != "link"):
            continue
        markup = leaf.part.document.family == "prose" or leaf.role in (Role.PROSE, Role.COMMENT)
        text = (_MARKUP.sub(lambda match: " " * len(match[0]), leaf.text) if markup else leaf.text).replace("_", " ")
        found += [
            Word(atom(token), leaf, *span)
            for token, span in zip(tokens(text), spans(text), strict=True)
            if is_word(token)
        ]
    return found


def _markup_words(parts: Sequence[Part], words: Sequence[Word]) -> set[str]:
    """The words that only the markup has. Another format may have to write one out, as `.. warning::` → "Warning"."""
    written = {word for part in parts for word in atoms(part.document.text) if word.isalpha()}
    return written - {word.key for word in words}


def likeness(olds: Sequence[Word], news: Sequence[Word]) -> float:
    """The share of the new words that stand in the old order."""
    return len(common([word.key for word in olds], [word.key for word in news])) / max(1, len(news))


def _slot(word: Word) -> str:
    leaf = word.leaf
    path = [holder.name for holder in (leaf, *leaf.ancestors()) if holder.name]
    return "comments" if leaf.role is Role.COMMENT and not path else ".".join(reversed(path))


def _is_keyword(word: Word) -> bool:
    """Whether a word of code is outside its strings and is no figure, and so is no data."""
    ahead = word.leaf.text[: word.start]
    return (
        word.leaf.role is Role.CODE and not quantity(word.key) and not ahead.count("'") % 2 and not ahead.count('"') % 2
    )


def _quote(words: Sequence[Word]) -> str:
    pieces = grouped(words, lambda word: word.leaf)
    return clip(" ".join(leaf.text[group[0].start : group[-1].end] for leaf, group in pieces.items()), 160)


class Streams:
    def __init__(self, sources: Sequence[Part], targets: Sequence[Part], account: Account) -> None:
        self.account = account
        self.old, self.new = words_in(sources), words_in(targets)
        self.names = headings(sources), headings(targets)
        self.markup = _markup_words(sources, self.old)
        self.partner: dict[int, int] = {}
        self.claim = Claim("converted", "", [], tied=True)

    def run(self, kept: bool) -> None:
        """If the sources are `kept`, the target may be an excerpt."""
        self._drop_fields(kept)
        old, new = ([word.key for word in side] for side in (self.old, self.new))
        pairs = _solid(common(old, new), len(old), len(new))
        hunks = gaps(pairs, len(old), len(new))
        gone, came = ({at for hunk in hunks for at in range(hunk[side], hunk[side + 1])} for side in (0, 2))
        self._match_moved(old, new, gone, came)
        counts = Counter(old), Counter(new)
        loose = Counter(old[at] for at in gone), Counter(new[at] for at in came)

        def is_syntax(side: int, word: str) -> bool:
            """Whether a word is one format's own: a field's name there, or one that keeps turning up unmatched."""
            frequent = loose[side][word] >= 3 and (not quantity(word) or not counts[1 - side][word])
            return word in self.names[1 - side] or (frequent and 2 * loose[side][word] > counts[side][word])

        data = [all(word.leaf.role in (Role.DATA, Role.HEADER) for word in side) for side in (self.old, self.new)]
        gone = {at for at in gone if not is_syntax(0, old[at]) and not (data[1] and _is_keyword(self.old[at]))}
        came = {at for at in came if not is_syntax(1, new[at]) and not (data[0] and _is_keyword(self.new[at]))}
        left = [
            ([at for at in range(i1, i2) if at in gone], [at for at in range(j1, j2) if at in came], (i1, i2, j1, j2))
            for i1, i2, j1, j2 in hunks
        ]
        spare = [Counter(side[at] for entry in left for at in entry[n]) for n, side in enumerate((old, new))]
        flags = []
        for olds, news, hunk in left:
            replaced = (
                len(olds) == len(news)
                and hunk[1] - hunk[0] == hunk[3] - hunk[2]
                and {old[at] for at in olds} != {new[at] for at in news}
            )
            if not replaced:
                olds, news = [at for at in olds if not spare[1][old[at]]], [at for at in news if not spare[0][new[at]]]
            excerpt = kept and not news and (hunk[0] == 0 or hunk[1] == len(old) or len(olds) > 150)
            if (olds or news) and not excerpt and (flag := self._flag(olds, news, hunk)):
                flags.append(flag)
        self.claim.flags = flags + self._operators(pairs) + self._moved_code()
        self.claim.instances = list(dict.fromkeys((self.old[i].leaf, self.new[j].leaf) for i, j in pairs))

    def _drop_fields(self, kept: bool) -> None:
        """Set aside the fields of which the target holds next to nothing."""
        matched = {i for i, _ in common([word.key for word in self.old], [word.key for word in self.new])}
        windows = {tuple(word.key for word in self.new[at : at + 3]) for at in range(len(self.new))}
        dropped = {}
        for slot, places in grouped(range(len(self.old)), lambda at: _slot(self.old[at])).items():
            found = sum(at in matched or tuple(word.key for word in self.old[at : at + 3]) in windows for at in places)
            if slot and 2 * found < len(places):
                dropped[slot] = [self.old[at] for at in places]
        if dropped:
            self.old = [word for word in self.old if _slot(word) not in dropped]
            leaves = dict.fromkeys(word.leaf for words in dropped.values() for word in words)
            request = self.account.request
            slight = sum(map(len, dropped.values())) < 0.1 * len(self.old)
            claim = Claim(
                "dropped",
                f"not carried over: {names_of(list(dropped))}",
                [(leaf, None) for leaf in leaves],
                lossy=not (kept or slight),
            )
            claim.tied, claim.incidental = (
                request.permits("remove", "restrict") or any(map(request.names, dropped)),
                kept or slight,
            )
            self.account.claims.append(claim)

    def _match_moved(self, old: list[str], new: list[str], gone: set[int], came: set[int]) -> None:
        """Take runs of words that only moved, as footnotes do, out of `gone` and `came`."""
        starts = grouped(sorted(came), lambda at: tuple(new[at : at + _RUN]))
        for i in sorted(gone):
            best, length = 0, 0
            for j in starts.get(tuple(old[i : i + _RUN]), [])[:50] if i in gone else ():
                size = 0
                while i + size in gone and j + size in came and old[i + size] == new[j + size]:
                    size += 1
                best, length = max((best, length), (j, size), key=lambda entry: entry[1])
            if length >= _RUN:
                gone.difference_update(range(i, i + length))
                came.difference_update(range(best, best + length))

    def _moved_code(self) -> list[Flag]:
        """Lines of code that changed order where all the others kept theirs."""
        firsts = [
            {word.leaf: word for word in reversed(side) if word.leaf.role is Role.CODE} for side in (self.old, self.new)
        ]
        olds, news = (grouped(reversed(side.values()), lambda word: word.leaf.text.strip()) for side in firsts)
        pairs = [
            (words[0], news[text][0]) for text, words in olds.items() if len(words) == len(news.get(text, ())) == 1
        ]
        in_order = set(rising([new.leaf.first for _, new in pairs]))
        moved = [pair for at, pair in enumerate(pairs) if at not in in_order]
        if len(moved) > 2 or len(pairs) < 8 or len({new.leaf.part for _, new in pairs}) > 1:
            return []
        return [self._made("reordered", f"“{clip(old.leaf.text, 100)}” moved", old, new) for old, new in moved]

    def _made(self, kind: str, message: str, old: Word | None, new: Word | None) -> Flag:
        olds, news = ([word.leaf] if word else [] for word in (old, new))
        before, after = (word.leaf.locate(word.start) if word else None for word in (old, new))
        return Flag(
            kind, "unexplained" if kind in ("invented", "reordered") else "damage", message, olds, news, before, after
        )

    def _flag(self, olds: list[int], news: list[int], hunk: Hunk) -> Flag | None:
        gone, came = [self.old[at] for at in olds], [self.new[at] for at in news]
        was, now = _quote(gone), _quote(came)
        if "".join(word.key for word in gone) == "".join(word.key for word in came):
            return None
        request = self.account.request
        edge = hunk[2] == 0 or hunk[3] == len(self.new)
        if not gone and (
            request.mentions(now) > 0.6
            or all(word.key in self.markup for word in came)
            or (edge and len(came) < 15)
            or all(w.leaf.role in (Role.HEADER, Role.COMMENT) or w.leaf.kind == "heading" for w in came)
        ):
            return None
        if not came and (
            request.mentions(was) == 1
            or (
                len(gone) < 8
                and all(w.leaf.role is Role.CODE and w.leaf.part.document.family == "prose" for w in gone)
                and hunk[0] < 30
            )
        ):
            return None
        old = gone[0] if gone else None
        new = came[0] if came else self.new[min(hunk[2], len(self.new) - 1)] if self.new else None
        if gone and came and not is_placeholder(came[0].leaf.text, came[0].leaf.role):
            flag = self._made("meaning" if is_charged(was, now) else "changed", f"“{was}” → “{now}”", old, new)
            flag.was, flag.now = was, now
            return flag
        if gone:
            kind = "elided" if came else "truncated" if hunk[1] == len(self.old) and len(gone) > 8 else "lost"
            return self._made(kind, f"“{was}” was not carried over", old, new)
        return self._made("invented", f"“{now}” has no source", old, new)

    def _operators(self, pairs: Sequence[tuple[int, int]]) -> list[Flag]:
        """Signs between the same two words that differ just once."""
        found = []
        for (i, j), (k, m) in pairwise(pairs):
            a, b, c, d = self.old[i], self.old[k], self.new[j], self.new[m]
            if (k, m) == (i + 1, j + 1) and a.leaf is b.leaf and c.leaf is d.leaf:
                was, now = a.leaf.text[a.end : b.start].strip(), c.leaf.text[c.end : d.start].strip()
                if was != now and _OPERATOR.fullmatch(was) and _OPERATOR.fullmatch(now):
                    found.append((was, now, b, d))
        counts = Counter(entry[:2] for entry in found)
        return [
            self._made("changed", f"{clip(old.leaf.text)} → {clip(new.leaf.text)}", old, new)
            for was, now, old, new in found
            if counts[was, now] == 1
        ]


def _solid(pairs: list[tuple[int, int]], old_size: int, new_size: int) -> list[tuple[int, int]]:
    """Without the odd word or two that match by chance in the middle of a long difference."""
    blocks: list[list[tuple[int, int]]] = []
    for i, j in pairs:
        if blocks and blocks[-1][-1] == (i - 1, j - 1):
            blocks[-1].append((i, j))
        else:
            blocks.append([(i, j)])
    ends = [(-1, -1), *(block[-1] for block in blocks)]
    starts = [*(block[0] for block in blocks), (old_size, new_size)]
    widths = [max(i - a, j - b) - 1 for (a, b), (i, j) in zip(ends, starts, strict=True)]
    return [
        pair
        for at, block in enumerate(blocks)
        if len(block) > 2 or min(widths[at], widths[at + 1]) < 3
        for pair in block
    ]
