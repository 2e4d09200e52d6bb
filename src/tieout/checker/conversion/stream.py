"""Compare two documents as streams of words, for a conversion that changed the markup and kept the text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tieout.checker.account import Account, Claim, Flag, names_of
from tieout.checker.conversion.rows import headings
from tieout.checker.items import Item, Part
from tieout.checker.prose.meaning import is_charged
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.sequence import Hunk, common, gaps, grouped
from tieout.checker.tokens import atom, clip, is_word, quantity, spans, tokens
from tieout.document import Role

# Markup that only one format has: tags, commands, labels, link brackets, list numbers and fence languages.
_MARKUP = re.compile(
    r"\\(?:label|begin|end|usepackage|documentclass)(?:\[[^\]]*\])?\{[^}]*\}(?:\{[lcr|p ]*\})?|\\[a-zA-Z]+|\[\^[^\]]*\]|&\w+;"
    r"|</?[a-zA-Z]\w*|\b(?:class|id|style|rel|target)=\"[^\"]*\"|\b(?:href|src|alt)=|^\W*\d+[.)] |^\.\. [\w-]+::.*|:\w+:(?=`)"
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
        text = _MARKUP.sub(lambda match: " " * len(match[0]), leaf.text).replace("_", " ")
        found += [Word(atom(token), leaf, *span) for token, span in zip(tokens(text), spans(text), strict=True) if is_word(token)]
    return found


def likeness(olds: Sequence[Word], news: Sequence[Word]) -> float:
    """The share of the new words that stand in the old order."""
    return len(common([word.key for word in olds], [word.key for word in news])) / max(1, len(news))


def _slot(word: Word) -> str:
    leaf = word.leaf
    holders = [holder.name for holder in leaf.ancestors() if holder.name]
    return "comments" if leaf.role is Role.COMMENT else holders[-1] if leaf.part.document.format == "notebook" and holders else leaf.name


def _quote(words: Sequence[Word]) -> str:
    pieces = grouped(words, lambda word: word.leaf)
    return clip(" ".join(leaf.text[group[0].start : group[-1].end] for leaf, group in pieces.items()), 160)


class Streams:
    def __init__(self, sources: Sequence[Part], targets: Sequence[Part], account: Account) -> None:
        self.account = account
        self.old, self.new = words_in(sources), words_in(targets)
        self.names = headings(sources), headings(targets)
        self.partner: dict[int, int] = {}
        self.claim = Claim("converted", "", [], tied=True)

    def run(self, kept: bool) -> None:
        """If the sources are `kept`, the target may be an excerpt."""
        self._drop_fields(kept)
        old, new = ([word.key for word in side] for side in (self.old, self.new))
        pairs = _solid(common(old, new), len(old), len(new))
        hunks = gaps(pairs, len(old), len(new))
        gone, came = ({at for hunk in hunks for at in range(hunk[side], hunk[side + 1])} for side in (0, 2))
        moves = self._moves(old, new, gone, came)
        counts = Counter(old), Counter(new)
        loose = Counter(old[at] for at in gone), Counter(new[at] for at in came)

        def is_syntax(side: int, word: str) -> bool:
            """Whether a word is one format's own: a field's name there, or one that keeps turning up unmatched."""
            frequent = loose[side][word] >= 3 and (not quantity(word) or not counts[1 - side][word])
            return word in self.names[1 - side] or (frequent and 2 * loose[side][word] > counts[side][word])

        left = [
            ([at for at in range(i1, i2) if at in gone and not is_syntax(0, old[at])], [at for at in range(j1, j2) if at in came and not is_syntax(1, new[at])], (i1, i2, j1, j2))
            for i1, i2, j1, j2 in hunks
        ]
        spare = [Counter(side[at] for entry in left for at in entry[n]) for n, side in enumerate((old, new))]
        flags = []
        for olds, news, hunk in left:
            replaced = len(olds) == len(news) and hunk[1] - hunk[0] == hunk[3] - hunk[2] and {old[at] for at in olds} != {new[at] for at in news}
            if not replaced:
                olds, news = [at for at in olds if not spare[1][old[at]]], [at for at in news if not spare[0][new[at]]]
            excerpt = kept and not news and (hunk[0] == 0 or hunk[1] == len(old) or len(olds) > 150)
            if (olds or news) and not excerpt and (flag := self._flag(olds, news, hunk)):
                flags.append(flag)
        self.claim.flags = flags + self._operators(pairs) + (moves if len(moves) <= 2 else [])
        self.claim.instances = list(dict.fromkeys((self.old[i].leaf, self.new[j].leaf) for i, j in pairs))

    def _drop_fields(self, kept: bool) -> None:
        """Set aside the fields of which the target holds next to nothing."""
        windows = {tuple(word.key for word in self.new[at : at + 3]) for at in range(len(self.new))}
        present = {word.key for word in self.new}
        dropped = {}
        for slot, words in grouped(self.old, _slot).items():
            keys = [word.key for word in words]
            runs = sum(tuple(keys[at : at + 3]) in windows for at in range(len(keys))) / len(keys)
            if slot and runs < 0.25 and sum(key in present for key in keys) < 0.9 * len(keys):
                dropped[slot] = words
        if dropped:
            self.old = [word for word in self.old if _slot(word) not in dropped]
            leaves = dict.fromkeys(word.leaf for words in dropped.values() for word in words)
            request = self.account.request
            slight = sum(map(len, dropped.values())) < 0.1 * len(self.old)
            claim = Claim("dropped", f"not carried over: {names_of(list(dropped))}", [(leaf, None) for leaf in leaves], lossy=not (kept or slight))
            claim.tied, claim.incidental = request.permits("remove") or any(map(request.names, dropped)), kept or slight
            self.account.claims.append(claim)

    def _moves(self, old: list[str], new: list[str], gone: set[int], came: set[int]) -> list[Flag]:
        """Match runs of words that moved. Moved code is returned as flags, since its order matters."""
        starts = grouped((at for at in sorted(came) if all(at + n in came for n in range(_RUN - 2))), lambda at: tuple(new[at : at + _RUN - 2]))
        flags = []
        for i in sorted(gone):
            best, length = 0, 0
            for j in starts.get(tuple(old[i : i + _RUN - 2]), [])[:50] if i in gone else ():
                size = 0
                while i + size in gone and j + size in came and old[i + size] == new[j + size]:
                    size += 1
                best, length = max((best, length), (j, size), key=lambda entry: entry[1])
            whole_line = length > 1 and self.old[i].start < 3 and self.old[i + length - 1].end > len(self.old[i].leaf.text) - 3
            if length >= _RUN or whole_line:
                gone.difference_update(range(i, i + length))
                came.difference_update(range(best, best + length))
                if self.old[i].leaf.role is Role.CODE is self.new[best].leaf.role and whole_line:
                    flags.append(self._made("reordered", f"“{_quote(self.old[i : i + length])}” moved", self.old[i], self.new[best]))
        return flags

    def _made(self, kind: str, message: str, old: Word | None, new: Word | None) -> Flag:
        olds, news = ([word.leaf] if word else [] for word in (old, new))
        before, after = (word.leaf.locate(word.start) if word else None for word in (old, new))
        return Flag(kind, "unexplained" if kind in ("invented", "reordered") else "damage", message, olds, news, before, after)

    def _flag(self, olds: list[int], news: list[int], hunk: Hunk) -> Flag | None:
        gone, came = [self.old[at] for at in olds], [self.new[at] for at in news]
        was, now = _quote(gone), _quote(came)
        if "".join(word.key for word in gone) == "".join(word.key for word in came):
            return None
        request = self.account.request
        edge = hunk[2] == 0 or hunk[3] == len(self.new)
        if not gone and (request.mentions(now) > 0.6 or (edge and len(came) < 15) or all(w.leaf.role in (Role.HEADER, Role.COMMENT) or w.leaf.kind == "heading" for w in came)):
            return None
        if not came and (request.mentions(was) == 1 or (len(gone) < 8 and all(w.leaf.role is Role.CODE and w.leaf.part.document.family == "prose" for w in gone) and hunk[0] < 30)):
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
        for (i, j), (k, m) in zip(pairs, pairs[1:], strict=False):
            a, b, c, d = self.old[i], self.old[k], self.new[j], self.new[m]
            if (k, m) == (i + 1, j + 1) and a.leaf is b.leaf and c.leaf is d.leaf:
                was, now = a.leaf.text[a.end : b.start].strip(), c.leaf.text[c.end : d.start].strip()
                if was != now and _OPERATOR.fullmatch(was) and _OPERATOR.fullmatch(now):
                    found.append((was, now, b, d))
        counts = Counter(entry[:2] for entry in found)
        return [self._made("changed", f"{clip(old.leaf.text)} → {clip(new.leaf.text)}", old, new) for was, now, old, new in found if counts[was, now] == 1]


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
    return [pair for at, block in enumerate(blocks) if len(block) > 2 or min(widths[at], widths[at + 1]) < 3 for pair in block]
