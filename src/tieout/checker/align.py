"""Give each record and value its mate on the other side, across all files.

Work goes from the top down, so that values are compared inside their own record: two that changed places show as two
changes, not as two moves. At each level the evidence is, in order: equal content, equal name, likeness, position.
What is left at the end is searched for anywhere.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tieout import progress
from tieout.checker.items import Item, Part, link, unlink
from tieout.checker.sequence import best_path, common, gaps, grouped, rising
from tieout.checker.similarity import same_where_stable, similar, stability
from tieout.checker.tokens import TRUTHS, parts, quantity, shape, tokens
from tieout.document import Role

Pair = tuple[Item, Item]

_NEAR, _FAR = 0.45, 0.6  # the likeness that pairs records with the same parent, and with different ones
_GAP_CELLS = 40_000


def align(pairs: Sequence[tuple[Part, Part]], olds: Sequence[Part], news: Sequence[Part]) -> None:
    """Set `mate` on everything in `olds` and `news` that has one. `pairs` are the parts known to be the same."""
    with progress.stage("pairing records"):
        _Aligner(olds, news).run(pairs)


def _free(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.mate is None]


def _alike(old: Item, new: Item) -> bool:
    """Whether one could be an edited form of the other at all."""
    if old.children or new.children:
        return bool(old.children and new.children) and (old.kind == "header") == (new.kind == "header")
    text = (Role.DATA, Role.CODE, Role.PROSE)
    if old.role is Role.STYLE and old.kind not in ("defined name", "format"):
        return new.role is Role.STYLE and old.name == new.name
    return old.role is new.role or (old.role in text and new.role in text)


class _Aligner:
    def __init__(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        self.olds, self.news = olds, news
        self.queue: list[Pair] = []
        self.renames: dict[str, str] = {}
        self.spare: list[Counter[int]] = []

    def run(self, pairs: Sequence[tuple[Part, Part]]) -> None:
        for old, new in pairs:
            self.join(old.root, new.root)
        loose = [[child for part in side if not part.root.mate for child in part.root.children] for side in self.sides]
        self.descend(*loose)
        for _ in range(4):
            olds, news = ([item for item in self.unmatched(side) if item.children] for side in self.sides)
            if not self.exact_anywhere(olds, news) + self.by_likeness(_free(olds), _free(news)):
                break
            self.descend([], [])
        self.rescue_values()
        self.stray_cells()
        self.headings()

    @property
    def sides(self) -> tuple[Sequence[Part], Sequence[Part]]:
        return self.olds, self.news

    @staticmethod
    def unmatched(side: Sequence[Part]) -> list[Item]:
        return [item for part in side for item in part.root.differing() if item.mate is None and item.parent]

    def join(self, old: Item, new: Item) -> None:
        link(old, new)
        same_cells = old.kind == "row" and [c.text or c.digest for c in old.children] == [
            c.text or c.digest for c in new.children
        ]
        if same_cells or (old.digest == new.digest and old.size == new.size):
            for inner, other in zip(old.children, new.children, strict=True):
                if inner.mate is None and other.mate is None:
                    self.join(inner, other)
        elif old.children or new.children:
            self.queue.append((old, new))

    def descend(self, loose_old: list[Item], loose_new: list[Item]) -> None:
        while self.queue or loose_old or loose_new:
            wave, self.queue = self.queue, []
            for old, new in progress.counted(wave, "pairing values"):
                self.by_name(old, new)
                self.by_content(old, new)
            self.by_new_name(wave)
            olds = _free([*loose_old, *(child for old, _ in wave for child in old.children)])
            news = _free([*loose_new, *(child for _, new in wave for child in new.children)])
            loose_old, loose_new = [], []
            if not olds or not news:
                continue
            movable = [
                [item for item in side if item.size > 3 or not (item.parent and item.parent.parent)]
                for side in (olds, news)
            ]
            self.exact_anywhere(*movable)
            self.spare = [Counter(item.digest for item in self.unmatched(side)) for side in self.sides]
            self.by_likeness(*([item for item in _free(side) if item.children] for side in (olds, news)))
            for old, new in wave:
                self.by_position(old, new, surely=True)
                self.by_likeness(
                    *([c for c in self.waiting(side, at) if not c.children] for at, side in enumerate((old, new)))
                )
                self.by_position(old, new)

    def waiting(self, holder: Item, side: int) -> list[Item]:
        """A record's unmatched children, less those that have a twin waiting elsewhere: they moved."""
        return [
            child
            for child in _free(holder.children)
            if not self.spare[1 - side][child.digest] or (child.name and not child.listed) or len(child.words()) < 12
        ]

    def by_name(self, old: Item, new: Item) -> None:
        def named(holder: Item) -> dict[tuple[str, Role], list[Item]]:
            return grouped((child for child in holder.children if child.name), lambda child: (child.name, child.role))

        others = named(new)
        for key, (first, *more) in named(old).items():
            twins = others.get(key, [])
            if not more and len(twins) == 1 and not (first.mate or twins[0].mate) and _alike(first, twins[0]):
                self.join(first, twins[0])

    def by_content(self, old: Item, new: Item) -> None:
        olds, news = _free(old.children), _free(new.children)
        if not olds or not news:
            return
        pairs = common([item.digest for item in olds], [item.digest for item in news])
        if len(olds) == len(news) and _all_recomputed(olds, news, len(pairs)):
            for left, right in zip(olds, news, strict=True):
                self.join(left, right)
            return
        for i, j in pairs:
            self.join(olds[i], news[j])
        self.exact_anywhere(_free(olds), _free(news))

    def by_new_name(self, wave: list[Pair]) -> None:
        """Pair fields that were renamed: those whose content agrees in most records."""
        votes, chances, open_pairs = Counter[tuple[str, str]](), Counter[str](), []
        for old, new in wave:
            olds, news = ([c for c in _free(side.children) if c.name and not c.listed] for side in (old, new))
            if olds and news:
                open_pairs.append((olds, news))
                holders = grouped(news, _content)
                for item in (item for item in olds if item.content):
                    chances[item.name] += 1
                    votes.update((item.name, twin.name) for twin in holders.get(_content(item), ())[:8])
        renames: dict[str, str] = {}
        taken = set()
        for (name, other), count in votes.most_common():
            if 2 * count > chances[name] and name not in renames and other not in taken:
                renames[name] = other
                taken.add(other)
        self.renames |= renames
        for olds, news in open_pairs:
            holders_by_name = grouped(news, lambda item: item.name)
            for item in olds:
                twins = [
                    twin for twin in _free(holders_by_name.get(renames.get(item.name, ""), [])) if _alike(item, twin)
                ]
                if twins and item.name != twins[0].name:
                    self.join(item, twins[0])

    def exact_anywhere(self, olds: Sequence[Item], news: Sequence[Item]) -> int:
        twins = grouped(reversed(news), lambda item: item.digest)
        counts = Counter(item.digest for item in olds)
        # Unique ones go first, so that repeated ones can follow their neighbours.
        ordered = sorted(olds, key=lambda item: counts[item.digest] > 1 or len(twins.get(item.digest, ())) > 1)
        joined = 0
        for old in ordered:
            stack = twins.get(old.digest, [])
            while stack and stack[-1].mate:
                stack.pop()
            if old.mate or not stack:
                continue
            beside = (item for item in _beside(old) if item.digest == old.digest and not item.mate)
            self.join(old, next(beside, stack[-1]))
            joined += 1
        return joined

    def by_likeness(self, olds: Sequence[Item], news: Sequence[Item]) -> int:
        if not olds or not news:
            return 0
        stable = stability(olds, news) if olds[0].children else {}
        joined = 0
        for old, new in same_where_stable(olds, news, stable):
            self.join(old, new)
            joined += 1
        ranked, scores = [], {}
        for score, old, new in similar(_free(olds), _free(news), stable):
            assert old.parent and new.parent
            near = old.parent.mate is new.parent or not (old.parent.parent or new.parent.parent)
            if not _alike(old, new) or (old.name != new.name and (old.listed or new.listed or score < 0.8)):
                continue
            if score >= (_NEAR if near else _FAR) + 0.25 * (old.kind != new.kind and not near):
                drift = abs(old.index / len(old.parent.children) - new.index / len(new.parent.children))
                scores[old, new] = round(score, 9)
                ranked.append((round(score + 0.1 * near - 0.04 * drift, 9), old, new))
        ranked.sort(key=lambda entry: -entry[0])
        chosen: dict[Item, Item] = {}
        taken: set[Item] = set()
        for _, old, new in ranked:
            if old not in chosen and new not in taken and old.mate is None and new.mate is None:
                chosen[old] = new
                taken.add(new)
        # Position in the parent misleads after a split, so twins that fit either way keep their order.
        for a, b in pairwise([old for old in olds if old in chosen]):
            x, y = chosen[a], chosen[b]
            is_tie = scores.get((a, y)) == scores[a, x] and scores.get((b, x)) == scores[b, y]
            if is_tie and a.parent is b.parent and x.parent is y.parent and x.index > y.index:
                chosen[a], chosen[b] = y, x
        for old, new in chosen.items():
            if old.mate is None and new.mate is None:
                self.join(old, new)
                joined += 1
        return joined

    def by_position(self, old: Item, new: Item, surely: bool = False) -> None:
        """With `surely`, only stretches in which each line differs from the one in its place by one figure."""
        waiting = {*self.waiting(old, 0), *self.waiting(new, 1)}
        if not waiting:
            return
        pairs = [(c.index, c.mate.index) for c in old.children if c.mate and c.mate.parent is new]
        anchors = [pairs[at] for at in rising([j for _, j in pairs])]
        for i1, i2, j1, j2 in gaps(anchors, len(old.children), len(new.children)):
            olds = [item for item in old.children[i1:i2] if item in waiting]
            news = [item for item in new.children[j1:j2] if item in waiting]
            if not olds or not news:
                continue
            if len(olds) == len(news) and all(map(_but_for_a_figure if surely else _fits, olds, news)):
                path = [(at, at) for at in range(len(olds))]
            elif not surely and min(len(olds), len(news)) * (2 * abs(len(olds) - len(news)) + 17) <= _GAP_CELLS:
                path = _closest(olds, news)
            else:
                continue
            for i, j in path:
                self.join(olds[i], news[j])

    def stray_cells(self) -> None:
        """Where a column was taken apart, a few of its cells are like one of the pieces. They are not renamed."""
        cells = (item for part in self.olds for item in part.root.differing() if item.name and not item.children)
        crossing = (c for c in cells if c.parent and c.parent.kind == "row" and c.parent.mate)
        astray = (cell for cell in crossing if not cell.mate or cell.mate.name != cell.name)
        for name, column in grouped(astray, lambda cell: cell.name).items():
            paired = [cell for cell in column if cell.mate]
            if name not in self.renames and 0 < 2 * len(paired) <= len(column) > 3:
                for cell in paired:
                    unlink(cell)

    def headings(self) -> None:
        """A column that was renamed and moved is known by its cells."""
        olds, news = ([item for item in self.unmatched(side) if item.role is Role.HEADER] for side in self.sides)
        for old in olds:
            new = next((new for new in _free(news) if new.text == self.renames.get(old.text)), None)
            if new and not old.children:
                link(old, new)

    def rescue_values(self) -> None:
        """Find values whose record was taken apart or regrouped."""
        olds, news = ([item for item in self.unmatched(side) if not item.children] for side in self.sides)
        if not olds or not news:
            return
        for i, j in common([item.digest for item in olds], [item.digest for item in news]):
            self.join(olds[i], news[j])
        self.exact_anywhere(_free(olds), _free(news))
        retyped = grouped((item for item in _free(news) if item.name), _untyped)
        for item in _free(olds):
            if twins := _free(retyped.get(_untyped(item), [])):
                self.join(item, twins[0])
        self.by_likeness(*([item for item in _free(side) if not item.name and item.content] for side in (olds, news)))
        # A lost record and an invented one share some values by chance.
        for leaf in (*olds, *news):
            holder = leaf.parent
            if leaf.mate and holder and holder.parent and not holder.mate and (leaf.name or len(leaf.text) < 12):
                if not leaf.name and leaf.mate.parent is holder.parent.mate and leaf.text == leaf.mate.text:
                    continue  # a line that stood alone has company now, or the reverse
                values = [other for other in holder.leaves[:200] if other.content]
                if 2 * sum(other.mate is not None for other in values) <= len(values):
                    unlink(leaf)


def _untyped(item: Item) -> tuple[str, str]:
    return item.name, TRUTHS.get(item.text.casefold(), item.text)


def _content(item: Item) -> object:
    return tuple(child.digest for child in item.children) if item.children else item.text


def _beside(item: Item) -> list[Item]:
    """Where an item's mate would be, had it kept its place beside a neighbour."""
    found = []
    for step in (1, -1):
        siblings = item.parent.children if item.parent else []
        mate = siblings[item.index - step].mate if 0 <= item.index - step < len(siblings) else None
        if mate and mate.parent and 0 <= mate.index + step < len(mate.parent.children):
            found.append(mate.parent.children[mate.index + step])
    return found


def _numbers(item: Item) -> list[float]:
    values = (quantity(token) for leaf in item.leaves[:50] for token in tokens(leaf.text))
    return [value.value for value in values if value]


def _outline(item: Item) -> tuple[str, ...]:
    """Its words, with numbers blanked."""
    return tuple("9" if quantity(token) else token for leaf in item.leaves[:50] for token in tokens(leaf.text))


def _all_recomputed(olds: list[Item], news: list[Item], equal: int) -> bool:
    """Whether these are the same numeric records in the same order, where any equal content is coincidence."""
    if len(olds) < 4 or 2 * equal > len(olds):
        return False
    if 2 * sum((Counter(i.digest for i in olds) & Counter(i.digest for i in news)).values()) > len(olds):
        return False
    if any(old.name != new.name or old.size != new.size for old, new in zip(olds, news, strict=True)):
        return False
    step = max(1, len(olds) // 50)
    sample = list(zip(olds[::step], news[::step], strict=True))
    if not all(_outline(old) == _outline(new) for old, new in sample):
        return False
    # Records that were only shuffled keep their numbers, each under the same field.
    for column in zip(*(zip(_numbers(old), _numbers(new), strict=True) for old, new in sample), strict=False):
        order = [new for _, new in sorted(column)]
        if max(len(rising(order)), len(rising(order[::-1]))) < 0.8 * len(order):
            return False
    return True


def _but_for_a_figure(old: Item, new: Item) -> bool:
    left, right = tokens(old.text), tokens(new.text)
    if old.name or new.name or old.role is not new.role or not 2 < len(left) == len(right):
        return False
    differing = [(a, b) for a, b in zip(left, right, strict=True) if a != b]
    return len(differing) == 1 and "9" in shape(differing[0][0]) and shape(differing[0][0]) == shape(differing[0][1])


def _fits(old: Item, new: Item) -> bool:
    """Whether two things in the same place are near enough to be called one, changed."""
    if not _alike(old, new):
        return False
    if old.children:
        if old.kind != new.kind or (old.name != new.name and (old.listed or new.listed)):
            return False
        return old.name == new.name or not set(parts(old.words())).isdisjoint(parts(new.words()))
    return old.name == new.name or shape(old.text) == shape(new.text) or bool(quantity(old.text) and quantity(new.text))


def _closest(olds: list[Item], news: list[Item]) -> list[tuple[int, int]]:
    """Pair a stretch with one of another length, by spelling, or by numbers that moved as those at its ends did."""
    from rapidfuzz.distance import Indel

    texts = [[item.words()[:400] for item in side] for side in (olds, news)]
    numbers = [[_numbers(item) for item in side] for side in (olds, news)]
    outlines = [[_outline(item) for item in side] for side in (olds, news)]
    ends = [pair for at in (0, -1) for pair in zip(numbers[0][at], numbers[1][at], strict=False)]
    moves = [(b / a, 0.0) for a, b in ends if a and a != b][:8] + [(1.0, b - a) for a, b in ends if a != b][:8]

    def gain(i: int, j: int) -> float:
        if not _fits(olds[i], news[j]):
            return 0.0
        likeness = Indel.normalized_similarity(texts[0][i], texts[1][j])
        left, right = numbers[0][i], numbers[1][j]
        if left and len(left) == len(right) and outlines[0][i] == outlines[1][j]:
            agree = sum(
                a == b or any(abs(a * scale + shift - b) <= 0.004 * abs(b) for scale, shift in moves)
                for a, b in zip(left, right, strict=True)
            )
            return 0.1 * likeness + agree / len(left)
        return likeness - 0.5

    return best_path(len(olds), len(news), gain)
