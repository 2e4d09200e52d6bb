"""What goes with an explained change: the grammar around it, and other uses of a word that it brought or took."""

from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.prose.meaning import is_charged
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.ties.state import Ties, units, words_of
from tieout.checker.tokens import DAY, atoms, is_word, quantity
from tieout.document import Role


def find(ties: Ties) -> None:
    diff = ties.diff
    if not (diff.edits or diff.lost or diff.added):
        return
    old_words, new_words = (
        {term for leaf in side for term in terms(leaf.text)} for side in (diff.old_leaves, diff.new_leaves)
    )
    old_words |= {term for leaf in diff.old_leaves for term in terms(leaf.name) if term in new_words}
    texts = [*(text for edit in ties.edits for text in (edit.was, edit.now)), words_of(ties.items)]
    telling = {
        term for text in texts for term in terms(text) if (term in old_words) != (term in new_words) and len(term) > 2
    }
    twins = {(edit.was, edit.now) for edit in ties.edits if not quantity(edit.was)}
    neighbours = grouped(ties.edits, lambda edit: edit.old)

    moves = lexicon.phrases("manner", "move").find(ties.request.text)
    arrived = words_of(diff.all_added) if moves else ""

    def accompanies(edit: Edit) -> bool:
        if edit.was.istitle() and any(edit.now == e.now and edit.was in e.gone != edit.gone for e in ties.edits):
            return True  # the same person, by part of the name
        if edit in ties.outbid:
            return False
        if not edit.now and len(terms(edit.was)) > 1 and edit.was in arrived:
            return True
        if ties.request.permits("swap", "reorder") and any(_is_other_end(edit, other) for other in ties.edits):
            return True
        if telling.intersection(terms(f"{edit.was} {edit.now}")) or (
            edit.old.role is Role.COMMENT and (edit.was, edit.now) in twins
        ):
            return True
        near = any(
            abs(edit.hunk[0] - other.hunk[1]) <= 3 or 0 <= other.hunk[0] - edit.hunk[1] <= 3
            for other in neighbours.get(edit.old, [])
        )
        changed = (*edit.gone, *edit.came)
        if any(_is_its_weekday(edit, other) for other in neighbours.get(edit.old, [])):
            return True
        if not any(map(is_word, changed)):
            return near or _is_separator(edit, ties.items)
        return near and not any(map(quantity, changed)) and not is_charged(edit.was, edit.now) and len(edit.gone) <= 4

    ties.accept([edit for edit in diff.edits if accompanies(edit)], None)
    # What a removed repeat had of its own may be kept in the record that stays.
    spare = {leaf.digest for item in diff.all_lost if item not in diff.lost for leaf in item.leaves}
    for item in [
        item for item in diff.added if not item.children and item.digest in spare and item.parent and item.parent.listed
    ]:
        ties.accept_items([item], None)
    filled = any(item.part in diff.news for item in ties.items)
    for item in [item for item in diff.lost if filled and not item.children and _is_blank_to_fill(item.text)]:
        ties.accept_items([item], None)
    bare = {atoms(words_of([item])) for item in ties.items if item.role is not Role.COMMENT}
    for item in (*diff.lost, *diff.added):
        if item.role is Role.COMMENT and atoms(item.text) in bare:
            ties.accept_items([item], None)  # a line that was commented out, or brought back
    # What spoke of something that was removed may go with it. What held a word that was replaced may not.
    named = [edit.was for edit in ties.edits if not edit.now]
    removed = words_of([item for item in ties.items if item.part in diff.olds])
    gone = {term for term in terms(" ".join([*named, removed])) if not quantity(term)}
    for side, reasons in ((diff.lost, telling & gone), (diff.added, telling)):
        for unit in units(side):
            if unit[0].kind != "row" and reasons.intersection(terms(words_of(unit))):
                ties.accept_items(unit, None)


def at_the_end(ties: Ties) -> None:
    """Separators, and the other end of a swap, once all that came, went or moved is known."""
    moved = (
        item for claim in ties.account.claims if claim.kind == "moved" for pair in claim.instances for item in pair
    )
    places = [*ties.items, *filter(None, moved)]
    ties.accept([edit for edit in ties.diff.edits if _is_separator(edit, places)], None)
    swapping = lexicon.phrases("manner", "exchange").find(ties.request.text)
    crossed = {(edit.new.text, edit.old.text) for edit in ties.edits if swapping}
    ties.accept([edit for edit in ties.diff.edits if (edit.old.text, edit.new.text) in crossed], None)


def _is_blank_to_fill(text: str) -> bool:
    return "".join(atoms(text)) in lexicon.listed("leaks", "to_fill")


def _is_separator(edit: Edit, places: Sequence[Item]) -> bool:
    """A list that gains or loses its last member gains or loses a separator."""
    return {*edit.gone, *edit.came} <= set(",;.\\") and any(
        item.part is leaf.part and abs(item.first - leaf.first) <= 2 for item in places for leaf in (edit.old, edit.new)
    )


def _is_its_weekday(edit: Edit, date: Edit) -> bool:
    """Whether the name of a day moved by as much as the date beside it."""
    days, step = lexicon.listed("", "weekdays"), step_of(date)
    was, now = edit.was.casefold(), edit.now.casefold()
    if not step or was not in days or now not in days:
        return False
    moved = (step.new.value - step.old.value) / (DAY if step.old.unit == "date" else 1)
    return (days.index(now) - days.index(was) - round(moved)) % 7 == 0


def _is_other_end(edit: Edit, other: Edit) -> bool:
    """Whether the words that one edit took out are those that the other put in, and the other way round."""
    words = terms(edit.was), terms(edit.now)
    switch = {edit.was.casefold(), edit.now.casefold()} == {"true", "false"} and edit.old.parent is not other.old.parent
    return any(words) and not switch and words == (terms(other.now), terms(other.was))
