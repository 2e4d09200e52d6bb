"""Trace each row of a converted document to the source row that it came from, and each cell to a source cell."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from tieout.checker.account import Account, Claim, Flag, flag_added, flag_value, listing, names_of, subject
from tieout.checker.conversion import aggregate
from tieout.checker.conversion.rows import Cell, Row, headings, melted, rows_of, transposed, variants
from tieout.checker.derivation import derive
from tieout.checker.facts import Facts
from tieout.checker.items import Item, Part
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.tokens import clip, plain, quantity, sole_quantity
from tieout.document import Role
from tieout.nouns import counted

_CROWD = 200  # a word that more rows hold is not looked up
_USUAL = 0.7  # the share of rows in which something must hold to be the rule


class Tracer:
    def __init__(self, sources: Sequence[Part], targets: Sequence[Part], account: Account) -> None:
        self.account, self.request = account, account.request
        self.parts = sources, targets
        old, new = ([row for part in side for row in rows_of(part)] for side in (sources, targets))
        counts = [Counter(cell.words for row in rows for cell in row.own) for rows in (old, new)]
        values = [{words for words, count in side.items() if count > 1} for side in counts]
        if transposed(old, new):
            values = [set(side) for side in counts]
        self.sources = [
            row for group in grouped(old, lambda row: row.item.part).values() for row in melted(group, values[1])
        ]
        self.targets = [
            row
            for group in grouped(new, lambda row: row.item.part).values()
            for row in melted(group, values[0], whole=True)
        ]
        self.names = headings(sources)
        self.places = {
            len(word.partition(".")[2])
            for row in new[:300]
            for cell in row.own
            for word in cell.words
            if quantity(word)
        }
        self._variants: dict[Cell, set[str]] = {}
        self._templates: dict[str, set[str]] = {}
        self.known = {word for row in self.sources for cell in row.cells for word in self.spellings(cell)}
        for slot, cells in grouped(
            (cell for row in self.targets for cell in row.own if cell.words), lambda cell: cell.slot
        ).items():
            uses = Counter(word for cell in cells for word in set(cell.words))
            fixed = {word for word, count in uses.items() if count >= max(3, len(cells) / 3)}
            self._templates[slot] = {
                word
                for word in fixed
                if word not in self.known or (uses[word] > 0.9 * len(cells) and len(uses) > len(fixed))
            }
        self.claim = Claim("converted", "", [], tied=True)
        self.flagged: set[Cell | Row] = set()
        self.doubts: list[str] = []
        self.summarised = False
        self.feeding: set[str] = set()  # the source slots that some column is taken from
        self._below: dict[Item, list[Cell]] = {}

    def spellings(self, cell: Cell) -> set[str]:
        if cell not in self._variants:
            found = variants(cell)
            for word in cell.words:
                if "." in word and (value := quantity(word)):
                    nudged = (value.value * (1 + step) for step in (-1e-12, 1e-12))
                    found |= {
                        plain(round(x, places)) for x in nudged for places in self.places if places < value.places
                    }
            self._variants[cell] = found
        return self._variants[cell]

    def wanted(self, cell: Cell) -> list[str]:
        """The words of a target cell that must have a source."""
        template = self._templates.get(cell.slot, set())
        return [word for word in cell.words if word not in template and (word in self.known or word not in self.names)]

    def link(self) -> None:
        """Give each target row its likeliest source row, preferring one that no other has taken."""
        index: dict[str, list[int]] = {}
        bags = []
        for at, row in enumerate(self.sources):
            own = set().union(*map(self.spellings, row.own))
            bags.append((own, own.union(*map(self.spellings, row.inherited))))
            for word in bags[-1][1]:
                index.setdefault(word, []).append(at)
        size = len(self.sources)
        options = []
        for number, row in enumerate(self.targets):
            weights: dict[str, float] = {}
            for share, cells in ((0.5, row.inherited), (1.0, row.own)):
                for cell in cells:
                    words = self.wanted(cell)
                    for word in words:
                        # A pivoted cell is known by its keys, however rare its value.
                        weights[word] = (
                            (0.1 if row.kind == "cell" and cell.slot == "value" else share)
                            * math.log(1.5 + size / len(index.get(word, range(size))))
                            / math.sqrt(len(words))
                        )
            lists = sorted((index[word] for word in weights if word in index), key=len)
            votes = Counter(at for holders in lists[:8] if len(holders) <= _CROWD for at in holders)
            if lists and not votes:
                votes = Counter(sorted(set(lists[0]).intersection(*lists[1:4]))[:_CROWD])
            mine = {word for cell in row.own for word in cell.words}
            for at, _ in votes.most_common(60):
                own, whole = bags[at]
                score = sum(weight for word, weight in weights.items() if word in whole)
                cells = self.sources[at].own
                covered = sum(bool(cell.words) and set(cell.words) <= mine for cell in cells) / len(cells)
                if not own.isdisjoint(mine) or self.sources[at].kind == row.kind == "cell":
                    share = score / (sum(weights.values()) or 1)
                    options.append(
                        (
                            round(share + 0.05 * covered - 1e-4 * abs(at / size - number / len(self.targets)), 9),
                            number,
                            at,
                        )
                    )
        options.sort(key=lambda option: -option[0])
        best = {number: score for score, number, _ in reversed(options)}
        for fresh in (True, False):
            for score, number, at in options:
                target, source = self.targets[number], self.sources[at]
                if not target.links and score > 0.25 and not (fresh and (source.links or score < 0.7 * best[number])):
                    target.links.append(source)
                    source.links.append(target)

    def holds_rows(self, source: Row) -> bool:
        return source.item in self._below

    def reach(self, source: Row) -> list[Cell]:
        """The cells that a row built from `source` may draw on: its own, those above it and those below it."""
        return [*source.cells, *self._below.get(source.item, ())]

    def run(self) -> int:
        """Check the target rows against their sources. Returns how many have one."""
        for row in self.sources:
            for holder in list(row.item.ancestors())[:3]:
                if len(self._below.setdefault(holder, [])) < 400:
                    self._below[holder] += [Cell(c.leaf, f"{row.kind} {c.slot}", c.text, c.words) for c in row.own]
        self.link()
        for (_, kind), rows in grouped(self.targets, lambda row: (row.item.part.document.format, row.kind)).items():
            summary = aggregate.check(rows, self.sources)
            if summary:
                self.account.claims.append(summary)
                self.summarised = True
                for row in rows:
                    self.flagged.add(row)
            else:
                self._check_rows(kind, rows)
        linked = [row for row in self.targets if row.links]
        self.claim.instances = [(row.links[0].item, row.item) for row in linked if row not in self.flagged]
        self.claim.total = None
        if self.doubts:
            self.claim.doubt = f"where the values of {names_of(list(dict.fromkeys(self.doubts)))} come from"
        return len(linked)

    def _origin(self, cell: Cell, source: Row) -> list[Cell]:
        """The source cells that hold all of a cell's words between them, or none."""
        words = set(self.wanted(cell))
        reach = self.reach(source)
        whole = [other for other in reach if words <= self.spellings(other)]
        if whole:
            return whole
        partial = [other for other in reach if not words.isdisjoint(self.spellings(other))]
        rest = words.difference(*map(self.spellings, partial))
        text = " ".join(other.text for other in reach).casefold() if rest else ""
        if all(len(word) > 3 and word.lstrip("0.") in text for word in rest):
            return partial or [
                other for other in reach if any(word.lstrip("0.") in other.text.casefold() for word in rest)
            ]
        return []

    def _check_rows(self, kind: str, rows: list[Row]) -> None:
        linked = [row for row in rows if row.links]
        wrong: dict[Row, list[Flag]] = {}
        for slot, entries in grouped(
            ((row, cell) for row in linked for cell in row.own), lambda entry: entry[1].slot
        ).items():
            for row, flag in self._check_column(slot, entries):
                wrong.setdefault(row, []).append(flag)
        for row in linked:
            for cell in row.inherited:
                for origin in self._origin(cell, row.links[0])[:1] if self.wanted(cell) else ():
                    origin.carried += 1
        self._check_groups(linked)
        fan = commonest(len(row.links[0].links) for row in linked)[0] if linked else 1
        seen: set[tuple[Row, tuple[tuple[str, ...], ...]]] = set()
        twins: dict[tuple[tuple[str, ...], ...], Row] = {}
        strays = [row for row in rows if not row.links and any(self.wanted(cell) for cell in row.own)]
        strays = [row for row in strays if [cell.slot for cell in row.own] != ["key"]]  # it only holds other rows
        for row in sorted(linked, key=lambda row: row in wrong):
            source = row.links[0]
            content = source, tuple(cell.words for cell in row.cells[:-1])
            sound = [other for other in source.links if other not in wrong and other.kind == kind]
            first = twins.setdefault(content[1], source)
            if (content in seen and len(source.links) > fan) or first.kind != source.kind:
                self._flag(row, flag_added([row.item], "duplicated", "damage", " appears again"))
            elif row in wrong and len(sound) >= fan and row.links[0].links[0] is not row:
                strays.append(row)
            else:
                for flag in wrong.get(row, []):
                    self._flag(row, flag)
            seen.add(content)
        marks = [row for row in strays if any(is_placeholder(cell.text, cell.leaf.role) for cell in row.own)]
        if few(len(strays), len(linked)):
            for row in strays:
                foreign = len(row.own[0].words) < 4 and self.known.isdisjoint(row.own[0].words)
                prose = not row.item.children and (row.item.first < 3 or row.item.role is Role.COMMENT or foreign)
                if row not in marks and not prose and not aggregate.is_total(row, rows):
                    self._flag(row, flag_added([row.item], note=" has no source"))
        elif strays and len(rows) > 1:
            self.doubts.append(counted(len(strays), kind))

    def _flag(self, row: Row, flag: Flag) -> None:
        self.flagged.add(row)
        self.claim.flags.append(flag)

    def _check_groups(self, rows: Sequence[Row]) -> None:
        """A row under a heading or parent must be under the one that its source names."""
        entries = ((row, cell) for row in rows for cell in row.inherited if self.wanted(cell))
        for group in grouped(
            entries, lambda entry: (entry[1].slot, len(entry[0].inherited) - entry[0].inherited.index(entry[1]))
        ).values():
            strays = [(row, cell) for row, cell in group if not self._origin(cell, row.links[0])]
            whole = Counter(cell for _, cell in group)
            if few(len(strays), len(group) - len(strays)) and len(whole) > 1:
                astray = Counter(cell for _, cell in strays)
                for row, cell in strays:
                    if row not in self.flagged and whole[cell] > astray[cell]:
                        message = f"{listing([row.item])} does not belong under {clip(cell.text, 40)}"
                        self._flag(row, flag_value("misfiled", message, row.links[0].item, row.item))

    def _check_column(self, slot: str, entries: list[tuple[Row, Cell]]) -> Iterable[tuple[Row, Flag]]:
        filled = [(row, cell) for row, cell in entries if self.wanted(cell)]
        origins = {cell: self._origin(cell, row.links[0]) for row, cell in filled}
        traced = [cell for cell, found in origins.items() if found]
        if not filled:
            return
        astray = [cell for cell, found in origins.items() if not found]
        swapped = len(astray) == 2 <= len(traced) and all(self.known.issuperset(self.wanted(cell)) for cell in astray)
        if not swapped and (len(traced) < _USUAL * len(filled) or not few(len(astray), max(3, len(traced)))):
            yield from self._derived(slot, entries, origins)
            return
        slots = Counter(name for found in origins.values() for name in dict.fromkeys(other.slot for other in found))
        usual, count = slots.most_common(1)[0]
        self.feeding.update(name for name, uses in slots.items() if uses == count)
        composed = 2 * sum(not set(self.wanted(cell)) <= self.spellings(origins[cell][0]) for cell in traced) > len(
            traced
        )
        steady = count >= 3 and few(len(filled) - count, count) and not composed
        spots = Counter(
            other.words.index(cell.words[0])
            for cell in traced
            for other in origins[cell]
            if other.slot == usual and len(cell.words) == 1 and cell.words[0] in other.words
        )
        spot = next((at for at, n in spots.most_common(1) if few(len(filled) - n, n)), None)
        yield from _signs(filled, origins)
        for row, cell in filled:
            reach = self.reach(row.links[0])
            proper = next((other for other in reach if other.slot == usual), None)
            found = origins[cell]
            same = [other for other in found if other.slot == usual]
            misplaced = steady and proper is not None and not same and not set(proper.words) <= set(cell.words)
            if (
                same
                and spot is not None
                and len(cell.words) == 1
                and len(same[0].words) > spot
                and cell.words[0] in same[0].words
            ):
                misplaced = same[0].words[spot] != cell.words[0]
            if found and not misplaced:
                whole = set(self.wanted(cell)) <= self.spellings(found[0])
                for origin in (sorted(same, key=lambda c: c.carried) or found)[: 1 if whole else None]:
                    origin.carried += 1
                if steady and same and (flag := self._altered(row, cell, same[0], filled, origins)):
                    yield row, flag
                continue
            expected = proper.text if steady and proper else None
            if expected and proper and spot is not None and len(proper.words) > max(1, spot):
                expected = proper.words[spot]
            absent = [word for word in self.wanted(cell) if all(word not in self.spellings(other) for other in reach)]
            message = (
                f"{subject(cell.leaf)}is {clip(cell.text, 90)}, " if cell.leaf.field else f"{clip(cell.text, 120)}: "
            )
            message += (
                f"but the source has {clip(expected, 90)}"
                if expected
                else f"its source has no {clip(' '.join(absent), 60)}"
            )
            self.flagged.update([proper] if proper and steady else [other for other in reach if not other.carried])
            yield row, flag_value("changed", message, proper.leaf if proper else row.links[0].item, cell.leaf, expected)

    def _altered(
        self, row: Row, cell: Cell, origin: Cell, column: list[tuple[Row, Cell]], origins: dict[Cell, list[Cell]]
    ) -> Flag | None:
        """A cell that lacks words or a sign of its source, in a column whose other cells are whole copies."""
        if _copy(cell, origin):
            return None
        sample = [other for _, other in column[:60] if origins[other] and other is not cell]
        if len(sample) < 3 or not all(any(_copy(other, source) for source in origins[other]) for other in sample):
            return None
        message = f"{subject(cell.leaf)}is {clip(cell.text, 90)}, but the source has {clip(origin.text, 90)}"
        return flag_value("changed", message, origin.leaf, cell.leaf, origin.text)

    def _derived(
        self, slot: str, entries: list[tuple[Row, Cell]], origins: dict[Cell, list[Cell]]
    ) -> Iterable[tuple[Row, Flag]]:
        rows = [
            _facts(other for other in row.own if other is not cell) | _facts(self.reach(row.links[0]))
            for row, cell in entries
        ]
        tables = [_facts(row.cells) for row in self.sources]
        found = derive(rows, [cell.text for _, cell in entries], tables, self.request)
        for row, cell in entries:
            for origin in (
                *origins.get(cell, ()),
                *(c for c in self.reach(row.links[0]) if found and c.slot in found.sources),
            ):
                origin.carried += 1
        if not found or not found.proven:
            self.doubts.append(slot)
        for at, expected in found.wrong.items() if found else ():
            row, cell = entries[at]
            message = f"{subject(cell.leaf)}is {clip(cell.text) or 'empty'}, "
            message += f"expected {clip(expected)}" if expected else f"which does not fit “{found and found.text}”"
            yield row, flag_value("changed", message, row.links[0].item, cell.leaf, expected or None)


def _signs(filled: list[tuple[Row, Cell]], origins: dict[Cell, list[Cell]]) -> Iterable[tuple[Row, Flag]]:
    """A column may turn every sign or none."""
    pairs = [(row, cell, found[0]) for row, cell in filled if len(found := origins[cell]) == 1]
    values = ((entry, sole_quantity(entry[1].text), sole_quantity(entry[2].text)) for entry in pairs)
    turned = [entry for entry, a, b in values if a and b and a.value == -b.value != 0]
    for row, cell, origin in turned if len(turned) == 1 and len(pairs) > 4 else ():
        message = f"{subject(cell.leaf)}is {cell.text}, but the source has {origin.text}"
        yield row, flag_value("changed", message, origin.leaf, cell.leaf, origin.text)


def _copy(cell: Cell, origin: Cell) -> bool:
    return not Counter(origin.words) - Counter(cell.words)


def _facts(cells: Iterable[Cell]) -> Facts:
    found: Facts = {}
    for cell in cells:
        found.setdefault(cell.slot, cell.text)
    return found
