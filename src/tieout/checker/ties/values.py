"""Changes whose new value the request states."""

import re
from collections import Counter
from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import flag_edit
from tieout.checker.diff import Edit, stretch
from tieout.checker.items import Item
from tieout.checker.prose.meaning import is_charged
from tieout.checker.request import Clause
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sites import Site, flag_skipped, has_own_label, site_of, untouched
from tieout.checker.terms import numbers_in, spelled_numbers, terms
from tieout.checker.ties import durations
from tieout.checker.ties.consequences import follows_from_words
from tieout.checker.ties.state import FLOOR, Ties
from tieout.checker.tokens import DAY, atoms, has_cjk, is_word, quantity, sole_quantity, tokens
from tieout.document import Role

_MOST_RIVALS = 300
_NEAR_PEERS = 5000  # values that are weighed with all that surrounds them; the rest, by their own record first
_LEAD = 0.25  # less than one word of the request in the heading above


def stated(ties: Ties) -> None:
    bids: dict[tuple[Clause, tuple[str, ...]], list[tuple[float, Edit]]] = {}
    ties.outbid.update(edit for edit in ties.diff.edits if _replaces_its_label(edit) or _turns_too(edit, ties))
    for edit in (edit for edit in ties.diff.edits if edit not in ties.outbid):
        own = frozenset(terms(edit.now)) | ties.new_values
        scored = [(ties.relevance.wide_score(edit.old, c, own), c) for c in ties.request.asks if _states(c, edit, ties)]
        if scored:
            # A clause that gives the value itself comes before one from which it could be worked out.
            score, clause = max(scored, key=lambda entry: (entry[1].mentions(edit.now) > 0.6, entry[0]))
            figures = _clock_alone(edit) or tuple(word for word in atoms(edit.now) if quantity(word))
            bids.setdefault((clause, figures or atoms(edit.now)), []).append((score, edit))
    for (clause, _), entries in bids.items():
        best, model = max(entries, key=lambda entry: entry[0])
        top = max(score for (other, _), rivals in bids.items() if other is clause for score, _ in rivals)
        # A short value that the request happens to hold counts for nothing far from where its clause points.
        in_passing = model.now not in clause.text and not ties.fits(clause, model.old)
        if (best >= 0.25 * top and not in_passing) or len(model.now) > 3 or ties.request.mentions(model.was):
            _award(clause, model, [edit for _, edit in entries], ties)


def _replaces_its_label(edit: Edit) -> bool:
    """Whether a figure took the place of a word, while the figure that the word names is still there."""
    if edit.in_name or not (edit.was.isalpha() and edit.was.islower() and quantity(edit.now.lstrip("$€£¥"))):
        return False
    following = tokens(edit.old.text)[edit.hunk[1] : edit.hunk[1] + 4]
    return not numbers_in(edit.was) and any(map(quantity, following))


def _turns_too(edit: Edit, ties: Ties) -> bool:
    """Whether a name that the request replaces took an obligation, a negation or an operator with it."""
    if edit.old.role not in (Role.PROSE, Role.CODE) or has_cjk(edit.was):
        return False
    sides = edit.gone, edit.came
    rests = [[word for word in side if not (terms(word) and ties.request.mentions(word) == 1)] for side in sides]
    if any(len(rest) == len(side) or any(map(terms, rest)) for rest, side in zip(rests, sides, strict=True)):
        return False
    if edit.old.role is Role.CODE:
        return "".join(rests[0] + rests[1]) in ("!", "not", "~", "-") and ties.request.permits("everywhere")
    spoken_of = lexicon.phrases("meaning", "must", "may", "negation").find(" ".join(c.text for c in ties.request.asks))
    return not spoken_of and is_charged(" ".join(rests[0]), " ".join(rests[1]))


def _clock_alone(edit: Edit) -> tuple[str, ...]:
    """The new time of day, where a moment kept its date: two on different days compete for the same "7 pm"."""
    step = step_of(edit)
    same_day = step and step.old.unit == "date" and step.old.value // DAY == step.new.value // DAY
    return (str(step.new.value % DAY),) if step and same_day else ()


def _states(clause: Clause, edit: Edit, ties: Ties) -> bool:
    """Whether a clause gives an edit's new value, or asks for its old one to go."""
    # Recasting code changes its keywords too, to ones that the request may name.
    keyword = edit.old.role is Role.CODE and "restructure" in clause.permits and edit.now.isalpha()
    if "comments" in clause.permits and not edit.hunk[0] and edit.was + edit.now in ("#", "//", ";", "--", "%"):
        return True  # a line that was commented out, or brought back
    if not edit.now and len(atoms(edit.new.text)) > 1 and atoms(edit.new.text) in map(atoms, clause.quotes):
        return True  # what is left is what the clause quotes
    if ties.bulk and edit.was and not keyword:
        asks = bool(clause.permits & {"change", "everywhere", "remove"} or clause.quantities)
        if not asks or (clause in ties.answered and clause.mentions(edit.was) < 1):
            return False
    if not edit.now:
        return bool(terms(edit.was)) and _asks_to_cut(clause, edit, ties)
    if durations.gives(clause, edit):
        return True
    if (step := step_of(edit)) and durations.moved_by(clause, step) and ties.relevance.names_nothing(clause):
        return True  # "push it back a week"
    pointed = ties.relevance.score(edit.old, clause, frozenset(terms(edit.was))) >= FLOOR
    if _switches(edit, clause):
        return pointed
    if not terms(edit.now) and not (edit.was and ties.request.mentions(edit.was) == 1):
        # Signs and small words are in any request. They count where it quotes what they replace, or they are unusual.
        unusual = not edit.was and not edit.now.isascii() and edit.now in clause.text
        return unusual or (edit.now == edit.new.text and not is_word(edit.now) and edit.now in clause.text.split())
    share, figures = clause.mentions(edit.now), [token for token in edit.came if quantity(token)]
    if all(map(clause.mentions, figures)) and (share > 0.6 or (share >= 0.5 and figures)):
        return True
    asks_figure = "change" in clause.permits or not (ties.bulk or ties.request.permits("add"))
    return pointed and asks_figure and clause not in ties.answered and follows_from_words(edit, clause)


def _asks_to_cut(clause: Clause, edit: Edit, ties: Ties) -> bool:
    if clause.mentions(edit.was) > 0.6:
        # "X is not used, so delete it" names the thing in one clause, and says what to do in the next.
        beside = (other for other in ties.request.asks if other.sentence == clause.sentence and len(other.pointers) < 2)
        denied = clause.denies and _is_member(edit)
        return "remove" in clause.permits or any("remove" in other.permits for other in beside) or denied
    # A sentence is named by what it is about.
    whole = edit.old.role is Role.PROSE and len(re.findall(r"[.!?](?:\s|$)|。", edit.was)) == 1 and len(edit.gone) > 3
    own = clause.pointers.intersection(terms(edit.was)).difference(terms(edit.new.text))
    return whole and "remove" in clause.permits and bool(own) and clause not in ties.answered


def _is_member(edit: Edit) -> bool:
    """Whether the words that were cut stood in a list."""
    return not {edit.gone[0], edit.gone[-1]}.isdisjoint([",", "、", "and", "or"])


def _switches(edit: Edit, clause: Clause) -> bool:
    """Whether a setting went to the point of a scale that the clause names: "turn it on" and false → true."""
    if edit.old.role is Role.PROSE or not len(edit.gone) == len(edit.came) == 1:
        return False
    old, new, asked = (lexicon.scales().find(text) for text in (edit.was, edit.now, clause.text))
    return bool(old) and not (new - old).isdisjoint(asked)


def _award(clause: Clause, model: Edit, edits: Sequence[Edit], ties: Ties) -> None:
    """Give a value to the place that its clause fits best, and to those that it fits as well."""
    request, relevance = ties.request, ties.relevance
    unit = stretch(model.old.text, model.hunk[1], model.hunk[1] + 1)
    measures = (term for term in clause.terms if lexicon.scales("measures").find(term))
    own = frozenset([*terms(f"{model.now} {model.was} {unit}"), *measures, *ties.new_values])
    starts = untouched(ties.diff, model.gone[0].__eq__) if model.gone and not model.in_name else []
    left = [site for site in starts if tokens(site.leaf.text)[site.at : site.at + len(model.gone)] == model.gone]
    left = left[: max(_MOST_RIVALS, len(edits) + 1)]  # more than changed is all that matters
    best = relevance.wide_score(model.old, clause, own)
    quoted = len(model.was) > 2 and request.mentions(model.was) == 1
    distinctive = quoted or len(model.was) > 4

    fields = Counter(edit.old.field for edit in edits)

    def lead(other: Item) -> float:
        """What the clause says of the best place and not of this one."""
        return relevance.lead(model.old, other, clause, own)

    def forbidden(other: Item) -> bool:
        return any(relevance.score(other, c) > relevance.score(model.old, c) + 0.1 for c in request.limits)

    def in_another_part(other: Item) -> bool:
        """Whether the clause names the section of a settings file that changed, and this is outside it."""
        named = [
            holder
            for holder in model.old.ancestors()
            if holder.name and not clause.pointers.isdisjoint(terms(holder.name))
        ]
        return other.role is Role.DATA and other.field == model.old.field and not set(named) <= set(other.ancestors())

    def earned(edit: Edit) -> bool:
        if edit.old is model.old or forbidden(edit.old):
            return edit.old is model.old
        if not quoted and edit.old.text == model.old.text and relevance.in_a_sibling(edit.old, model.old, own):
            return False
        alone = len(fields) == 2 and fields[edit.old.field] == 1 and len(edits) > 3
        if alone and not distinctive and edit.old.role is Role.DATA:
            return False  # all the others are in one field
        behind = lead(edit.old)
        if behind < _LEAD or relevance.lead(edit.old, model.old, clause, own) >= 2 * _LEAD:
            return True  # it fits as well, or the request names it in its own right
        if model.old.role is Role.COMMENT and (edit.was, edit.now) == (model.was, model.now):
            return True  # a comment speaks the request's language, and tells of what it stands above
        if edit.old.text == model.old.text and not (distinctive or edit.old.field) and behind >= 2 * _LEAD:
            return False  # the same line under another heading: the words that the two share tell nothing
        # A table in running text repeats what the text says, which a row of data does not.
        digest = bool(edit.old.field) and edit.old.part.document.family == "prose" and not model.old.field
        if edit.was != model.was or (edit.old.field and edit.old.role is not Role.PROSE and not distinctive + digest):
            return False
        if edit.old.role is not Role.PROSE and has_own_label(site_of(edit), [site_of(model)], request):
            return False
        if quoted and edit.old.role is not Role.PROSE:
            return True
        # A second mention of the same thing: the value was distinctive and is all gone, or the place shares a word
        # of the request with the best one that the places left alone do not.
        near = [
            {t for t, nearness in relevance.context(item).items() if nearness >= 0.8} - own
            for item in (model.old, edit.old)
        ]
        shared = near[0] & near[1] - {
            t for site in left for t, nearness in relevance.context(site.leaf).items() if nearness >= 0.8
        }
        # A whole word of the clause fits only the best place.
        apart = not distinctive and behind >= 4 * _LEAD and not ((digest or quantity(edit.was)) and len(shared) > 1)
        return (distinctive and not left) or (
            bool(shared) and not apart and relevance.wide_score(edit.old, clause, own) > 0.4 * best
        )

    # The request names a record in which this field did not change: the value went to the wrong one.
    unmet = {term for term in request.terms - own if relevance.context(model.old).get(term, 0) < 0.8}
    peers = (
        leaf
        for at, leaf in enumerate(ties.diff.old_leaves if len(edits) == 1 and model.old.field else ())
        if leaf.field == model.old.field and leaf not in ties.diff.touched
        if at < _NEAR_PEERS or not unmet.isdisjoint(terms(leaf.record.words()[:2000]))
    )
    meant = next(
        (leaf for leaf in peers if relevance.lead(leaf, model.old, clause, own) >= 0.7 and lead(leaf) < _LEAD), None
    )
    if (
        meant
        and len(edits) == 1
        and meant.mate
        and meant.text != model.new.text
        and meant.record not in {leaf.record for leaf in ties.diff.touched}
    ):
        flag = flag_edit(model)
        flag.message += f", but the request is about {meant.record.label(40)}"
        ties.account.flags.append(flag)
        ties.answered.add(clause)
        ties.diff.close(edits)
        return
    chosen = [edit for edit in edits if earned(edit)]
    ties.accept(chosen, clause)
    ties.outbid.update(edit for edit in edits if edit not in chosen)
    _same_day(model, ties)
    for edit in chosen:
        _figure_in_words(edit, ties)
    if ties.account.open_work or not model.now or len(left) > max(1, len(chosen)):
        return
    for site in left:
        score = relevance.score(site.leaf, clause, own)
        fits = score >= max(FLOOR, 0.75 * relevance.score(model.old, clause, own))
        restated = fits and _is_sum(model) and _sign(site) == _sign(site_of(model))
        spread = distinctive and (
            request.permits("everywhere")
            or len(chosen) > 1
            or (_is_full_date(model) and site.leaf.role is Role.PROSE and site.leaf.text != model.was)
            or (score >= FLOOR and (quoted or model.old.text != model.was))
        )
        # Each record that changed holds a word of the request that this one lacks.
        unlike = all(relevance.lead(edit.old, site.leaf, clause, own) >= 2 * _LEAD for edit in chosen)
        in_each = "everywhere" in clause.permits and len(chosen) > 1 and site.leaf.field == model.old.field != ""
        if (
            (spread or restated or in_each)
            and not in_another_part(site.leaf)
            and not (site.leaf.record.listed and site.leaf.field == model.old.field != "" and not in_each and unlike)
            and not forbidden(site.leaf)
            and not any(_keeps(other, model, site, ties) for other in request.asks if other is not clause)
            and not has_own_label(site, [*map(site_of, chosen)], request)
        ):
            ties.account.flags.append(flag_skipped(site, model.now, len(model.gone)))


def _keeps(clause: Clause, edit: Edit, site: Site, ties: Ties) -> bool:
    """Whether a clause gives the old value, and not the new, for another place."""
    own = frozenset(terms(edit.was))
    names_it = ties.relevance.score(site.leaf, clause, own) > ties.relevance.score(edit.old, clause, own) + 0.1
    return names_it and clause.mentions(edit.was) == 1 and clause.mentions(edit.now) < 1


def _sign(site: Site) -> str:
    return "".join(tokens(site.leaf.text)[max(0, site.at - 1) : site.at])


def _is_full_date(edit: Edit) -> bool:
    """Whether an edit changed a date in running text, which is seldom there twice for two reasons."""
    step = step_of(edit)
    return bool(step and step.old.unit == "date") and edit.old.role is Role.PROSE


def _is_sum(edit: Edit) -> bool:
    """Whether an edit changed an amount of money, which a document often states twice."""
    return bool(quantity(edit.was)) and _sign(site_of(edit)) in tuple("$€£¥")


def _same_day(edit: Edit, ties: Ties) -> None:
    """A record that was moved to another day must not still end on the old one."""
    step = step_of(edit)
    if not step or step.old.unit != "date":
        return
    for leaf in edit.old.record.own_values():
        value = sole_quantity(leaf.text) if leaf.mate and leaf.mate.text == leaf.text else None
        if not value or value.value // DAY != step.old.value // DAY or value.value < step.old.value:
            continue
        # Either it now ends before it starts, or a few hours have become a day or more.
        if value.value < step.new.value or (
            value.value > step.old.value and step.new.value // DAY < value.value // DAY
        ):
            ties.account.flags.append(flag_skipped(Site(leaf, 0), None))


def _figure_in_words(edit: Edit, ties: Ties) -> None:
    """A figure that is also written out, as in "thirty (30) days", must change in both forms."""
    step = step_of(edit)
    if not step or step.old.unit != "number":
        return
    old, new = (
        [value for value, _ in spelled_numbers(stretch(leaf.text, max(0, at - 14), at + 16))]
        for leaf, at in ((edit.old, edit.hunk[0]), (edit.new, edit.hunk[2]))
    )
    if step.old.value in old and step.new.value in new:
        words = [other for other in ties.diff.edits if other.old is edit.old and any(map(is_word, other.came))]
        ties.accept([other for other in words if spelled_numbers(other.now)], None)
    elif step.old.value in old and step.old.value in new and step.old.value > 2:
        flag = flag_edit(edit, "skipped")
        flag.message += ", but the figure in words is still the old one"
        ties.account.flags.append(flag)
