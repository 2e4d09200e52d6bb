"""One value given to the records that meet a condition: the record that was passed over, or taken in by mistake."""

from collections.abc import Iterator

from tieout.checker import lexicon
from tieout.checker.account import Flag
from tieout.checker.diff import Diff
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.sites import Reach, Site

_LEAST = 2  # fewer records meet some condition by chance


def find(diff: Diff, request: Request) -> Iterator[Flag]:
    changed = (leaf for leaf in diff.touched if leaf.field and leaf.record.listed and leaf.mate)
    bounded = lexicon.phrases("meaning", "lower_bound", "upper_bound").find(request.text)
    for field, leaves in grouped(changed, lambda leaf: leaf.field).items():
        value, *others = {leaf.mate.text for leaf in leaves if leaf.mate}
        if len(leaves) < _LEAST or others or not value:
            continue
        from tieout.checker.conditions import learn  # late: most edits assign nothing

        chosen = {leaf.record: leaf for leaf in leaves}
        left = {
            leaf.record: leaf
            for leaf in diff.old_leaves
            if leaf.field == field and leaf.record.listed and leaf.mate and leaf.mate.text == leaf.text != value
        }
        condition = learn(list(chosen), list(left), request)
        if not condition or len(chosen) - len(condition.wrongly_chosen) < _LEAST:
            continue
        if condition.asked and len(condition.wrongly_chosen) + len(condition.wrongly_left) == 1:
            # Under a bound, a value that is within it already may stay.
            skipped = [Site(left[record], 0) for record in condition.wrongly_left if not bounded]
            overreached = [Site(chosen[record], 0) for record in condition.wrongly_chosen]
            for flag in Reach(skipped, overreached).flags(lambda _: value):
                flag.message += f": the request is about those where {condition.text}"
                flag.level = "unexplained"
                yield flag
