"""Write an old record in the edit's new form, by analogy with the records whose new form is known."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from tieout.checker.items import Item
from tieout.checker.sequence import few
from tieout.formats.writing import Splice, applied
from tieout.mender import spelling
from tieout.mender.habits import UNWRITTEN, Habits, Pair, class_of, sample
from tieout.mender.layout import Block, bounds, indent_at, is_implied, text_of
from tieout.mender.patch import ONLY_VALUES, Cannot, Cut, Step, cut_in
from tieout.mender.wording import set_name, set_text

Values = dict[Hashable, str]
Rule = Callable[[Values], "str | None"]

_LABEL = re.compile(r"\W{0,4}[^\W\d]\w{0,24}: ")
_SAMPLE = 60  # examples that a rule must fit
_MOST_EXAMPLES = 5000
_MOST_VALUES = 200
_LEAST_EXAMPLES = 2


class _Example(NamedTuple):
    old: Values
    new: Values
    record: Item  # the new one


def _slots(leaves: Sequence[Item], top: Item, depth: int = 0) -> Iterator[tuple[Hashable, Item]]:
    """Each value, under a name that is the same in every record."""
    seen: Counter[Hashable] = Counter()
    for leaf in (leaf for leaf in leaves[:_MOST_VALUES] if leaf.role not in UNWRITTEN):
        # A remark such as "; Receipt: 17.pdf" is a field in all but name.
        label = None if leaf.field else _LABEL.match(leaf.text)
        holder = leaf.parent.name if leaf.parent and top not in (leaf, leaf.parent) else ""
        path = depth, leaf.field or (label[0] if label else leaf.kind), holder
        seen[path] += 1
        yield (path, seen[path]), leaf


def _as_written(leaf: Item) -> str:
    """Its text, with its line breaks if it is wrapped, so that a copy can have the same."""
    return leaf.source if "\n" in leaf.source and leaf.source.split() == leaf.text.split() else leaf.text


def _source_values(record: Item) -> Values:
    """Its own values, and those that it inherits from the records around it."""
    found: Values = {slot: _as_written(leaf) for slot, leaf in _slots(record.leaves, record)}
    for depth, holder in enumerate(record.ancestors(), 1):
        if len(holder.children) <= _MOST_VALUES:
            found |= {slot: _as_written(leaf) for slot, leaf in _slots(holder.own_values(), holder, depth)}
            found[depth, "name"] = holder.name
    return found | {"name": record.name, "part": record.part.sheet or record.part.name.rpartition(".")[0]}


def is_recast(old: Item, habits: Habits) -> bool:
    """Whether the edit gave the like of `old` another format or other fields."""
    if old.part.document.format not in {part.document.format for part in habits.draft.news}:
        return bool(habits.draft.news)
    pairs = sample(habits.peers(old), _SAMPLE)
    return bool(pairs) and 2 * sum(_form(was) != _form(now) for was, now in pairs) > len(pairs)


def _form(record: Item) -> Hashable:
    return record.part.document.format, record.name if record.listed else "", tuple(leaf.name for leaf in record.leaves)


class Analogy:
    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._examples: dict[Hashable, list[_Example]] = {}
        self._rules: dict[Hashable, list[Rule]] = {}

    def written(self, old: Item) -> tuple[Block, Item]:
        """The source of the new record, and the record that it was modelled on."""
        key, own = class_of(old), _source_values(old)
        if key not in self._examples:
            self._examples[key] = list(map(_example, sample(self._habits.peers(old), _MOST_EXAMPLES)))
        examples = self._examples[key]
        if not old.listed and (twin := self._twin(old)):
            return twin
        if len(examples) < _LEAST_EXAMPLES:
            raise Cannot("there are too few records like it to show how it should be written")
        filled = {slot for slot, text in own.items() if text}
        model = min(sample(examples), key=lambda e: len(filled ^ {slot for slot, text in e.old.items() if text})).record
        steps: list[Step] = []
        for slot, leaf in (entry for entry in _slots(model.leaves, model) if not is_implied(entry[1])):
            if (key, slot) not in self._rules:
                self._rules[key, slot] = _rules_for(slot, examples)
            text = _agreed(self._rules[key, slot], own, leaf)
            is_bare = leaf.source == _as_written(leaf) and "\n" in text + leaf.source
            steps += [cut_in(leaf, leaf.node.start, leaf.node.end, text)] if is_bare else set_text(leaf, text)
        if model.name != old.name and model.name and all(e.record.name == e.old["name"] for e in sample(examples)):
            steps += set_name(model, old.name)
        return _block(model, steps), model

    def _twin(self, old: Item) -> tuple[Block, Item] | None:
        """A setting is written as a neighbour of the same shape was, if that kept its names and values."""
        for other in sorted(old.parent.children if old.parent else (), key=lambda item: abs(item.index - old.index)):
            model = self._habits.mates.get(other)
            if not model or [i.kind for i in other.walk()] != [i.kind for i in old.walk()]:
                continue
            if [(i.name, i.text) for i in other.walk()] == [(i.name, i.text) for i in model.walk()]:
                pairs = list(zip(old.walk(), model.walk(), strict=True))
                steps = [step for was, now in pairs if was.name != now.name for step in set_name(now, was.name)]
                steps += [step for was, now in pairs if was.text != now.text for step in set_text(now, was.text)]
                return _block(model, steps), model
        return None


def _example(pair: Pair) -> _Example:
    old, new = pair
    return _Example(_source_values(old), {slot: _as_written(leaf) for slot, leaf in _slots(new.leaves, new)}, new)


def _block(model: Item, steps: Sequence[Step]) -> Block:
    start, end = bounds(model)
    splices = [Splice(step.start - start, step.end - start, step.text) for step in steps if isinstance(step, Cut)]
    if len(splices) < len(steps) or not model.part.document.encoding:
        raise Cannot(ONLY_VALUES)
    return Block(applied(text_of(model)[start:end], splices), indent_at(text_of(model), start))


def _agreed(rules: Sequence[Rule], own: Values, leaf: Item) -> str:
    """What the rules give. Where two that fit every example disagree, the examples do not decide it."""
    found = {text for rule in rules if (text := rule(own)) is not None}
    if len(found) != 1:
        raise Cannot(f"its {leaf.field or leaf.kind} cannot be derived from the other records")
    return found.pop()


def _rules_for(slot: Hashable, examples: Sequence[_Example]) -> list[Rule]:
    """The simplest kind of rule that gives a new field from the old ones: a copy, a constant, a blend or a look-up."""
    pairs = [(example.old, example.new[slot]) for example in examples if slot in example.new]
    filled = [pair for pair in pairs if pair[1]]
    tried = [*sample(pairs, _SAMPLE), *sample(filled, _SAMPLE)]
    sources = list(dict.fromkeys(source for old, _ in tried for source in old))
    copies = [rule for source in sources if filled and (rule := _copy(source, tried))]
    if copies:
        return copies
    if len({text for _, text in pairs}) == 1:
        return [lambda _: pairs[0][1]]
    return _blend(tried) or [rule for source in sources if (rule := _look_up(source, pairs))]


def _copy(source: Hashable, pairs: Sequence[tuple[Values, str]]) -> Rule | None:
    examples = [(old.get(source, ""), text) for old, text in pairs]
    spell = spelling.learn(examples) if all(bool(was) == bool(now) for was, now in examples) else None
    return (lambda values: spell(values.get(source, ""))) if spell else None


def _blend(pairs: Sequence[tuple[Values, str]]) -> list[Rule]:
    """Several old values between fixed words, as in "artist - title"."""
    for old, text in pairs[:3]:
        pieces: list[Hashable] = [text]
        for source in sorted(old, key=lambda source: -len(old[source])):
            pieces = [new for piece in pieces for new in _divided(piece, old[source], source)]
        rule = _filling(pieces)
        if all(rule(values) == wanted for values, wanted in pairs):
            return [rule]
    return []


def _divided(piece: Hashable, value: str, source: Hashable) -> Sequence[Hashable]:
    if not isinstance(piece, str) or len(value) < 2 or value not in piece:
        return [piece]
    lead, _, tail = piece.partition(value)
    return [lead, (source,), tail]


def _filling(pieces: Sequence[Hashable]) -> Rule:
    return lambda values: "".join(values.get(p[0], "") if isinstance(p, tuple) else str(p) for p in pieces)


def _look_up(source: Hashable, pairs: Sequence[tuple[Values, str]]) -> Rule | None:
    """A field that always has the same value where an old field has. Only repeats can show that."""
    table = {old.get(source): text for old, text in pairs}
    if any(table[old.get(source)] != text for old, text in pairs) or few(len(pairs) - len(table), len(pairs)):
        return None
    return lambda values: table.get(values.get(source))
