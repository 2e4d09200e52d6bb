"""Reasons not to call an equality wrong, though its sides differ. A false alarm costs more than a step unchecked."""

import re
from collections.abc import Callable

from tieout.auditor.arithmetic import conversions, cues, labels, trees
from tieout.auditor.arithmetic.agreement import Equality, holds_if_rounded
from tieout.auditor.arithmetic.parsing import Side
from tieout.auditor.arithmetic.reading import is_symbol
from tieout.auditor.arithmetic.spelling import FROM, IS
from tieout.auditor.arithmetic.trees import TIGHT_SLASH, Figure, Row, Tree
from tieout.auditor.arithmetic.values import Reading, evaluate


def claims_nothing(equality: Equality) -> bool:
    """Whether sides that differ were never meant to be equal: "Day 2 = 4 × 5", "1 box = 12 eggs", "20% is $50"."""
    if labels.may_be_algebra(equality) or _is_no_equation(equality):
        return True
    left, right = trees.lone(equality.left.tree), trees.lone(equality.right.tree)
    if not left or equality.right.relation == FROM:
        return False
    if right and conversions.is_conversion(equality, left, right):
        return False
    if equality.right.relation == IS or left.label or left.percent:
        return True
    if right:
        return equality.opens or bool(right.label) or right.unit != left.unit or equality.left.relation == IS
    return equality.opens and equality.left.before[0].kind != "stop"


def doubt_about(equality: Equality) -> str:
    return next((reason for reason, applies in _DOUBTS if applies(equality)), "")


def is_whole(side: Side) -> bool:
    """Whether the side is surely all of a value, so that a name can be held to it."""
    found = trees.figures(side.tree)
    has_unknown = any(figure.unclear or (is_symbol("".join(figure.label[:1])) and not figure.unit) for figure in found)
    is_listed = side.after[0].text == "," and side.after[1].kind == "number"
    return not (_ends_unclearly(side) or has_unknown or is_listed)


def _starts_unclearly(equality: Equality) -> bool:
    if not equality.opens:
        return False
    last, first = equality.left.before[0], equality.left.first
    if last.kind in ("operator", "opaque", "number") or (last.kind == "sign" and last.text not in "([|"):
        return True
    if last.kind != "word":
        return False
    if not last.text.isascii():
        return bool(cues.HAN_FUNCTIONS.search(last.text[-3:]))
    word = last.text.lower()
    if (
        first.tight
        or equality.left.text.startswith("- ")
        or (word in cues.ORDINALS and first.text.isdecimal() and len(first.text) < 3)
    ):
        return word not in cues.JOINTS
    governing = equality.left.before[1].text.lower() if word == "of" else word
    return governing in cues.FUNCTIONS or (word in cues.LINKS and equality.left.before[1].kind == "number")


def _ends_unclearly(side: Side) -> bool:
    following, further, *_ = side.after
    stated = trees.figures(side.tree)
    label = stated[-1].label if stated else ()
    if following.kind == "number":
        return not label or (len(label) == 1 and (label[0] in cues.LINKS or stated[-1].unit is not None))
    if following.text.startswith(("…", "..")):
        return further.kind == "opaque"  # such as the subscript of another base
    if following.text in ("(", "["):
        return not label and further.kind != "word"
    if following.text == "and" and further.kind == "number":
        return side.after[2].text == "/"
    return following.kind in ("operator", "opaque") and not label


def _is_share_of_something(equality: Equality) -> bool:
    """As in "3/4 = 15 litres" and "10% + 15% = $500"."""
    stated = trees.lone(equality.right.tree)
    parts = [term for term in trees.terms(equality.left.tree) if not (isinstance(term, Figure) and term.written == "1")]
    if (stated and stated.percent) or not equality.opens or not parts or not all(map(_is_share, parts)):
        return False
    return evaluate(equality.right.tree, Reading()).value > 1 or equality.right.relation == IS


def _is_share(tree: Tree) -> bool:
    found = trees.figures(tree)
    if trees.operators(tree) in ([TIGHT_SLASH], ["/"]) and len(found) == 2:
        return found[0].value < found[1].value and not found[0].unit
    return len(found) == 1 and found[0].percent


def _is_range(equality: Equality) -> bool:
    for side in (equality.left, equality.right):
        found = trees.figures(side.tree)
        if re.search(r"\d-[1-7]/[2348]\b", side.text):
            return True  # or a mixed number, as recipes write it
        if re.search(r"\d%?-[$€£¥]?\d", side.text) and len(found) == 2 and found[0].value < found[1].value:
            return not equality.right.text.startswith("-")
    return False


def _is_no_equation(equality: Equality) -> bool:
    """ "25% of 80 pupils is 12 years old", "2 + 3 is 1 less than 6" and "3 x 4 is 2 inches wide" claim other things."""
    if equality.right.relation != IS:
        return False
    given, stated = trees.figures(equality.left.tree), trees.figures(equality.right.tree)
    if any(figure.percent for figure in given) and "|" in equality.left.text:
        return True  # a change between two percentages may be in points
    last = stated[-1] if stated else None
    if last and last.label and (labels.is_wordy(last.label) or not labels.counted([last]) & labels.counted(given)):
        return True
    is_size = trees.operators(equality.left.tree) == ["×"] and not labels.counted(given)
    is_described = (
        equality.left.before[0].text.lower() in cues.ARTICLES and "%" not in equality.left.text
    )  # a 3 x 3 grid
    is_name = bool(re.fullmatch(r"\d+[-/]\d+", equality.left.text))  # 24/7, 9/11, or a score
    return is_name or is_described or (is_size and bool(labels.counted(stated))) or _is_count_of(equality.left.tree)


def _is_count_of(tree: Tree) -> bool:
    """As in "3 of 5", which multiplies nothing."""
    for row in (node for node in trees.walk(tree) if isinstance(node, Row) and "of" in node.operators):
        part = row.operands[row.operators.index("of") - len(row.operators) - 1]
        is_whole = isinstance(part, Figure) and not part.percent and part.place == 1
        if is_whole and row.operators[0] == "of":
            return True
    return False


def _has_open_scope(equality: Equality) -> bool:
    """ "Half of 10 + 4" may be 9 or 7."""
    tree = equality.left.tree
    return _is_count_of(tree) or ("of" in trees.operators(tree) and len(trees.terms(tree)) > 1)


def _is_supposed(equality: Equality) -> bool:
    return any(token.text.lower() in cues.SUPPOSING for token in equality.left.before[:2]) and equality.opens


def _has_sign_in_other_form(equality: Equality) -> bool:
    """Accountants bracket a negative amount, and anyone may call it a loss."""
    stated = trees.lone(equality.right.tree)
    if not stated or evaluate(equality.left.tree, Reading()).value != -stated.value:
        return False
    is_bracketed = equality.right.text.startswith("(") and equality.right.after[0].kind != "relation"
    return is_bracketed or not cues.SHORTFALLS.isdisjoint(stated.label)


def _follows_other_rules(equality: Equality) -> bool:
    left, right = (evaluate(side.tree, Reading()).value for side in (equality.left, equality.right))
    if bits := re.fullmatch(r"(\d+) \^ (\d+)", equality.left.text):
        return int(bits[1]) ^ int(bits[2]) == right
    return bool(cues.OTHER_RULES.search(equality.step)) or ("°" in equality.right.text and (left - right) % 360 == 0)


def _tells_the_time(equality: Equality) -> bool:
    labels = {figure.label[0] for figure in equality.figures if figure.label}
    is_date = equality.left.before[0].text.lower() in cues.MONTHS and equality.left.first.text.isdecimal()
    return (
        is_date
        or not labels.isdisjoint(cues.CLOCK | cues.MONTHS - {"may"})
        or bool(re.search(r"\d ?[ap]\.m\b", equality.step))
    )


_DOUBTS: tuple[tuple[str, Callable[[Equality], object]], ...] = (
    ("the text does not assert it", lambda equality: cues.DENIAL.search(equality.step) or _is_supposed(equality)),
    ("it may not be ordinary arithmetic", _follows_other_rules),
    ("it may be about a date or a time of day", _tells_the_time),
    ("its minus sign may be written another way", _has_sign_in_other_form),
    ("it may be part of a longer expression", lambda each: _starts_unclearly(each) or _ends_unclearly(each.right)),
    ("a comma may part two numbers", lambda equality: any(figure.unclear for figure in equality.figures)),
    ("its words may stand for amounts", lambda each: labels.has_prose_inside(each) or labels.adds_unlike_things(each)),
    ("it may not be an equation", lambda each: _is_range(each) or _has_open_scope(each)),
    ("it may give a share of something else", _is_share_of_something),
    ("it may change units", conversions.may_convert),
    ("it holds only if its figures were rounded", holds_if_rounded),
)
