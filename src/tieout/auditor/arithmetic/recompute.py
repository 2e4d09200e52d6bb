"""Go through the steps in order, checking each equality and keeping the values that were given names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, pairwise
from typing import Literal

from tieout.auditor.arithmetic import agreement, cues, doubts, trees
from tieout.auditor.arithmetic.agreement import Equality
from tieout.auditor.arithmetic.parsing import Side, chains
from tieout.auditor.arithmetic.reading import is_symbol
from tieout.auditor.arithmetic.spelling import FROM, IS, plain
from tieout.auditor.arithmetic.trees import Name, Tree
from tieout.auditor.arithmetic.values import NoValue, Reading, evaluate, shown
from tieout.checker.tokens import clip

LONGEST_STEP = 20_000  # characters
_MOST_EQUALITIES = 200  # in one step; each is weighed against all of the step
_LARGEST_MEANING = 100  # nodes that a name may stand for; names within names could double them at each step
_QUOTE = 90


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of one equality."""

    status: Literal["right", "wrong", "unclear"]
    message: str = ""
    expected: str | None = None
    names: frozenset[str] = frozenset()  # that it relies on


@dataclass
class _Scope:
    """The names of one problem."""

    known: dict[str, Tree] = field(default_factory=dict)
    pending: dict[str, Side] = field(default_factory=dict)  # defined by an expression, and not yet worked out
    values: dict[str, set[Fraction | None]] = field(default_factory=lambda: defaultdict(set))  # None for one on trial

    def is_steady(self, name: str) -> bool:
        return len(self.values[name]) <= 1 and None not in self.values[name]


def recompute(steps: Sequence[str]) -> list[list[Outcome]]:
    """For each step, what came of each equality in it."""
    scope = _Scope()
    found = []
    for step in steps:
        if cues.NEW_PROBLEM.match(step):
            scope = _Scope()
        found.append((scope, _capped(_in_step(step, scope))))
    # Only at the end is it known which names were used again for something else, and which steps were taken back.
    return [
        [_in_hindsight(outcome, scope, steps[at + 1 : at + 2]) for outcome in outcomes]
        for at, (scope, outcomes) in enumerate(found)
    ]


def _capped(outcomes: Iterator[Outcome]) -> list[Outcome]:
    taken = list(islice(outcomes, _MOST_EQUALITIES))
    if next(outcomes, None):
        taken.append(Outcome("unclear", f"the step has more than {_MOST_EQUALITIES} equalities"))
    return taken


def _in_hindsight(outcome: Outcome, scope: _Scope, following: Sequence[str]) -> Outcome:
    if outcome.status != "wrong":
        return outcome
    if any(map(cues.RETRACTION.match, following)):
        return Outcome("unclear", f"{outcome.message}, but the next step takes it back")
    if changing := sorted(name for name in outcome.names if not scope.is_steady(name)):
        return Outcome("unclear", f"{outcome.message}, but {changing[0]} may have another value here")
    return outcome


def _in_step(step: str, scope: _Scope) -> Iterator[Outcome]:
    if len(step) > LONGEST_STEP:
        yield Outcome("unclear", f"the step is longer than {LONGEST_STEP:,} characters")
        return
    text = plain(step)
    is_premise = bool(cues.PREMISE.search(text))
    for chain in chains(text, scope.known):
        name = _defined_by(chain)
        sides = _recalled(name, chain, scope, is_premise) if name else chain
        for left, right in pairwise(sides):
            if outcome := _judged(Equality(left, right, text), is_premise):
                yield outcome
        if name:
            _define(name, chain, scope, is_premise)


def _defined_by(chain: Sequence[Side]) -> str:
    first = chain[0]
    is_whole = first.before[0].kind not in ("operator", "opaque", "number")
    is_equation = chain[1].relation != IS or is_symbol(first.text)
    return first.tree.text if isinstance(first.tree, Name) and is_whole and is_equation else ""


def _recalled(name: str, chain: Sequence[Side], scope: _Scope, is_premise: bool) -> Sequence[Side]:
    """The sides to compare. A symbol that is now being worked out is held to the expression that defined it."""
    definition = scope.pending.pop(name, None)
    if definition and not is_premise and trees.lone(chain[-1].tree):
        return [replace(definition, text=f"{name} = {definition.text}"), *chain[1:]]
    if definition:
        scope.values[name].add(None)
    return chain[1:]


def _define(name: str, chain: Sequence[Side], scope: _Scope, is_premise: bool) -> None:
    last = chain[-1]
    scope.known.pop(name, None)
    try:
        if len(list(islice(trees.walk(last.tree), _LARGEST_MEANING + 1))) > _LARGEST_MEANING:
            raise NoValue
        value = evaluate(last.tree, Reading()).value
    except NoValue:
        return
    scope.known[name] = last.tree
    is_clear = not is_premise and doubts.is_whole(last)
    if len(chain) == 2 and is_symbol(name) and is_clear and not trees.lone(last.tree):
        scope.pending[name] = last
    if name not in scope.pending or scope.values[name]:
        scope.values[name].add(value if is_clear else None)


def _judged(equality: Equality, is_premise: bool) -> Outcome | None:
    """None if it is not arithmetic."""
    names = [*trees.names(equality.left.tree), *trees.names(equality.right.tree)]
    if any(name.meaning is None for name in names):
        return None
    try:
        if agreement.holds(equality):
            is_trivial = equality.left.text == equality.right.text and trees.lone(equality.left.tree)
            return None if is_trivial else Outcome("right")
        if doubts.claims_nothing(equality) or isinstance(equality.left.tree, Name):
            return None
        doubt = "its names may be unknowns" if names and is_premise else doubts.doubt_about(equality)
        return _unclear(equality, doubt) if doubt else _wrong(equality, frozenset(name.text for name in names))
    except NoValue as error:
        return _unclear(equality, str(error))


def _unclear(equality: Equality, reason: str) -> Outcome:
    relation = {IS: "is", FROM: "from"}.get(equality.right.relation, equality.right.relation)
    claim = f"{clip(equality.left.text, _QUOTE)} {relation} {clip(equality.right.text, _QUOTE)}"
    return Outcome("unclear", f"{claim}: {reason}")


def _wrong(equality: Equality, names: frozenset[str]) -> Outcome:
    if trees.lone(equality.left.tree) and not trees.lone(equality.right.tree):
        equality = replace(equality, left=equality.right, right=equality.left)
    left, right = (clip(side.text, _QUOTE) for side in (equality.left, equality.right))
    expected = clip(agreement.correction(equality), _QUOTE)
    stated = evaluate(equality.right.tree, Reading("label")).value
    if remainder := agreement.remainder_of(equality):
        message = f"{left} is {expected}, not {shown(stated)} remainder {shown(remainder[2])}"
    elif figure := trees.lone(equality.right.tree):
        message = f"{left} is {expected}, not {clip(agreement.written_like(figure, stated), _QUOTE)}"
    else:
        other = clip(shown(evaluate(equality.right.tree, Reading()).value), _QUOTE)
        message = f"{left} is {expected}, but {right} is {other}"
    return Outcome("wrong", message, expected, names)
