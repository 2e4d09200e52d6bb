"""Whether the words after figures only say what is counted, or stand for amounts themselves."""

import re
from collections.abc import Iterable

from tieout.auditor.arithmetic import cues, trees, units
from tieout.auditor.arithmetic.agreement import Equality
from tieout.auditor.arithmetic.reading import is_symbol
from tieout.auditor.arithmetic.spelling import FROM
from tieout.auditor.arithmetic.trees import Figure

_PLAIN_LABEL = 3  # words, or Chinese characters


def is_wordy(label: tuple[str, ...]) -> bool:
    size = sum(1 if word.isascii() else len(word) for word in label if word not in units.PER)
    return size > _PLAIN_LABEL or not cues.GRAMMAR.isdisjoint(label)


def has_prose_inside(equality: Equality) -> bool:
    inner = equality.figures if equality.right.relation == FROM else equality.figures[:-1]
    return any(is_wordy(figure.label) or not cues.FUNCTIONS.isdisjoint(figure.label[-1:]) for figure in inner)


def may_be_algebra(equality: Equality) -> bool:
    """A letter after a number is a unit only if both sides are in it."""
    for figure in equality.figures:
        letters = [word for word in figure.label[:1] if is_symbol(word) and (word != "a" or len(figure.label) == 1)]
        if letters and not (figure.unit and _has_units_throughout(equality)):
            return True
    return False


def _has_units_throughout(equality: Equality) -> bool:
    terms = [term for side in (equality.left, equality.right) for term in trees.terms(side.tree)]
    return all(any(figure.unit for figure in trees.figures(term)) for term in terms)


def counted(figures: Iterable[Figure]) -> set[str]:
    """What these figures count, in a form that is the same for the singular and the plural."""
    found = set()
    for figure in figures:
        words = [word for word in figure.label[:_PLAIN_LABEL] if word not in cues.GRAMMAR]
        found |= {repr(figure.unit)} if figure.unit else {re.sub("(?:ie|e|y)?s?$", "", word) for word in words[:2]}
    return found


def adds_unlike_things(equality: Equality) -> bool:
    """As in "2 adults + 3 children = $50", where the words stand for prices."""
    result = counted(trees.figures(equality.right.tree))
    terms = [counted(trees.figures(term)) for term in trees.terms(equality.left.tree)]
    labelled = [term for term in terms if term]
    if not labelled or equality.mixes_units:
        return False
    if len(terms) == 1:
        is_priced = all(figure.label and not figure.unit for figure in trees.figures(equality.left.tree))
        return is_priced and repr(units.MONEY) in result
    if result:
        return not any(term & result for term in labelled)
    return repr(units.MONEY) not in labelled[0] and (len(labelled) < len(terms) or not set.intersection(*labelled))
