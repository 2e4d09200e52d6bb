"""Changes at a place that the request points to, without saying exactly what should stand there."""

from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import flag_edit
from tieout.checker.diff import Edit
from tieout.checker.items import Item
from tieout.checker.prose.meaning import is_charged
from tieout.checker.request import Clause
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.ties.consequences import follows_from_words
from tieout.checker.ties.records import unspent
from tieout.checker.ties.state import FLOOR, Ties, units, words_of
from tieout.checker.tokens import atoms, has_cjk, is_word, parts, quantity, tokens
from tieout.document import Role

Group = Sequence[Edit] | Sequence[Item]

_ACTS = frozenset(["change", "add", "remove", "rewrite"])


def _open_edits(ties: Ties) -> dict[Item, list[Edit]]:
    """The edited values that a vague clause could explain: not outbid, and not one of two that changed places."""
    crossed = set() if ties.request.permits("swap") else {(edit.now, edit.was) for edit in ties.diff.edits}
    return {
        leaf: edits
        for leaf, edits in grouped(ties.diff.edits, lambda edit: edit.old).items()
        if all((edit.was, edit.now) not in crossed and edit not in ties.outbid for edit in edits)
    }


def _claimed(ties: Ties, nearness: float) -> frozenset[str]:
    """The request's words that fit a change already explained, and so have done their work."""
    return frozenset(
        term for item in ties.places for term, near in ties.relevance.context(item).items() if near >= nearness
    )


def _may_cause(clause: Clause, edits: Sequence[Edit]) -> bool:
    """Whether a clause asks for this sort of change, or brings words that the change put into a sentence."""
    brought = any(not clause.terms.isdisjoint(set(terms(edit.now)) - set(terms(edit.old.text))) for edit in edits)
    if (brought and edits[0].old.role is not Role.CODE) or clause.permits & {"change", "rewrite"}:
        return True
    old, new = edits[0].old, edits[0].new
    if {old.text.casefold(), new.text.casefold()} == {"true", "false"} and clause.terms.intersection(terms(old.field)):
        return True  # to name a switch is to ask for the one change that it allows
    return all(
        ("add" in clause.permits and not edit.was) or ("remove" in clause.permits and not edit.now) for edit in edits
    )


def _turns(edit: Edit) -> bool:
    """Whether an edit alters a negation, an obligation, a comparison or, in Chinese, the party that is meant."""
    rest = "".join(tokens(edit.old.text)[edit.hunk[1] : edit.hunk[1] + 1]) * has_cjk(edit.was)
    return is_charged(edit.was + rest, edit.now + rest)


def _too_grave(clause: Clause, edits: Sequence[Edit]) -> bool:
    """Whether a sentence was cut or turned around, which a clause that only says "update it" does not ask for."""
    if edits[0].old.role not in (Role.PROSE, Role.COMMENT) or clause.permits & {"remove", "rewrite", "shorten"}:
        return False
    sentences = (edit for edit in edits if not edit.now and len(terms(edit.was)) > 2 and edit.was[-1] in ".!?。")
    cut = any(len(clause.pointers.intersection(terms(edit.was))) < 2 for edit in sentences)
    return cut or (any(map(_turns, edits)) and len(clause.pointers.intersection(terms(edits[0].old.text))) < 1)


def _may_go(unit: Sequence[Item], clause: Clause, ties: Ties) -> bool:
    """Whether a clause with no verb of removal could mean that a small record is to go. It must name that record."""
    elsewhere = lexicon.phrases("positions").find(clause.text) or lexicon.phrases("manner", "rename").find(clause.text)
    if "add" in clause.permits or elsewhere or unit[0].role is Role.COMMENT:
        return False
    if sum(item.size for item in unit) > (3 if "change" in clause.permits else 15):
        return False
    if any(target not in words_of(unit) for target in clause.targets):
        return False  # it gives a new value
    return not unit[0].listed or any(ties.relevance.shared(item.words()) for item in unit)


def pointed_at(ties: Ties) -> None:
    """Let each clause explain the change that it points at most."""
    claimed, score = _claimed(ties, 0.8), ties.relevance.score
    for clause in ties.request.asks:
        idle, answered = ties.idle, clause in ties.answered
        # Once the request has had an answer, only a clause that asks for something more can explain more.
        verbless = not idle and not clause.permits & _ACTS
        if (ties.bulk and verbless) or (answered and (ties.bulk or verbless or clause.quantities)):
            continue
        options: list[tuple[float, Group]] = [
            (score(leaf, clause, claimed), edits)
            for leaf, edits in _open_edits(ties).items()
            if idle or (_may_cause(clause, edits) and not _too_grave(clause, edits))
        ]
        if not verbless and (not ties.request.permits("reorder") or ties.edits):
            # "Dana has left" asks for a removal without a verb. Nothing else lets a mere pointer excuse a loss.
            lost = [unit for unit in units(ties.diff.lost) if _may_go(unit, clause, ties)] if idle else []
            for unit in (*units(ties.diff.added), *lost):
                options.append((0.8 * max(score(item, clause, claimed) for item in unit[:20]), unit))
        best = max((fit for fit, _ in options), default=0)
        if best >= FLOOR * (1 if idle else 3 if answered or ties.bulk else 1.5):
            top = next(group for fit, group in options if fit == best)
            for group in (group for fit, group in options if fit >= (0.7 if _alike(group, top) else 0.95) * best):
                _accept(group, clause, ties)
    diff = ties.diff
    alone = (
        not (ties.account.claims or ties.account.elsewhere)
        and len({edit.old for edit in diff.edits}) == 1
        and not diff.lost
        and not diff.added
    )
    alone = alone and ties.outbid.isdisjoint(diff.edits)
    marks = all(parts(edit.was) == parts(edit.now) for edit in diff.edits)
    if not alone or not ties.request.permits("change", "rewrite", *["formatting"] * marks):
        return
    if not unspent(ties, ties.request.asks) or follows_from_words(diff.edits[0], ties.request.whole):
        _accept(diff.edits, ties.request.whole, ties)  # the one thing that changed is presumably the thing asked for


def by_elimination(ties: Ties) -> None:
    """Each clause that has had no answer may take one more change: the nearest to it, or to the other changes."""
    if ties.bulk or not (ties.diff.edits or ties.diff.added):
        return
    claimed, score = _claimed(ties, 1), ties.relevance.score
    homes = {
        holder
        for item in ties.places
        for holder in (item.record, *item.ancestors())
        if holder.listed and holder.size < 40
    }
    known = {atoms(leaf.text) for leaf in ties.diff.old_leaves}
    for clause in ties.request.asks:
        if clause in ties.answered or len(clause.terms - claimed) < 2:
            continue
        acts = bool(clause.permits & {"change", "add"})
        options: list[tuple[float, Group]] = []
        for leaf, edits in _open_edits(ties).items():
            if not _too_grave(clause, edits) and not (leaf.role is Role.PROSE and any(map(_turns, edits))):
                near = not homes.isdisjoint([leaf.record, *leaf.ancestors()])
                borrowed = atoms(edits[0].new.text) in known
                options.append((score(leaf, clause, claimed) + (0.2 * near + 0.15 * borrowed) * acts, edits))
        options += [(max(score(item, clause, claimed) for item in unit[:20]), unit) for unit in units(ties.diff.added)]
        fit, group = max(options, key=lambda option: option[0], default=(0, []))
        if fit >= (FLOOR if acts else 3 * FLOOR):
            _accept(group, clause, ties)


def _alike(first: Group, second: Group) -> bool:
    """Whether two groups make the same change, or both add or remove."""
    a, b = first[0], second[0]
    if isinstance(a, Edit) and isinstance(b, Edit):
        return a.now == b.now or (a.old.field == b.old.field != "")
    return isinstance(a, Item) and isinstance(b, Item)


def _near_miss(edit: Edit, clause: Clause) -> str | None:
    """The value in the clause that an edit all but wrote."""
    from rapidfuzz.distance import OSA

    for now in (token for token in edit.came if any(map(str.isdigit, token)) and clause.mentions(token) < 1):
        for word in tokens(clause.text):
            if (
                len(word) == len(now) > 1
                and OSA.distance(word, now) == 1
                and word not in tokens(edit.old.text) + tokens(edit.new.text)
            ):
                return edit.now.replace(now, word)
    return None


def _is_far_fetched(clause: Clause, edits: Sequence[Edit], places: Sequence[Item], ties: Ties) -> bool:
    """Once the request has had an answer, a clause must ask for something, and name the place, to explain more."""
    words = " ".join(edit.was + edit.now for edit in edits) if edits else words_of(places)
    keeps = lexicon.phrases("manner", "spare").find(clause.text) and not clause.quantities
    if ties.is_about_a_file(clause, words) or (keeps and edits and not clause.mentions(words)):
        return True
    if not edits:
        return False
    leaf = edits[0].old
    amounts = set(clause.numbers) - {1} or clause.quantities or lexicon.scales("measures").find(clause.text)
    has_figure = amounts and (clause.orders or not ties.request.chatty)
    if (
        all(quantity(edit.was) and quantity(edit.now) for edit in edits)
        and not has_figure
        and not any(clause.mentions(edit.now) for edit in edits)
    ):
        if "swap" in clause.permits:
            return False
        asks = clause.orders or "change" in clause.permits
        return clause.pointers.isdisjoint(terms(f"{leaf.field} {leaf.text * asks}"))
    cut = all(not edit.now and len(edit.gone) > 2 for edit in edits) and bool(terms(words))
    named = clause.pointers.intersection(terms(f"{leaf.field} {words}"))
    quoted = len(clause.pointers.intersection(terms(leaf.text))) > 1
    return cut and not (named or quoted or "remove" in clause.permits)


def _accept(group: Group, clause: Clause, ties: Ties) -> None:
    edits = [entry for entry in group if isinstance(entry, Edit)]
    places = [entry.old if isinstance(entry, Edit) else entry for entry in group[:20]]
    worked_out = any(follows_from_words(edit, ties.request.whole) for edit in edits)
    if not worked_out and clause is not ties.request.whole and not any(ties.fits(clause, item) for item in places):
        return
    if not ties.idle and not worked_out and _is_far_fetched(clause, edits, places, ties):
        return
    if not edits:
        ties.accept_items([entry for entry in group if isinstance(entry, Item)], clause)
        return
    if not ties.idle and not any(is_word(token) for edit in edits for token in (*edit.gone, *edit.came)):
        return
    if len(edits) == 1 and (meant := _near_miss(edits[0], clause)):
        ties.account.flags.append(flag_edit(edits[0], expected=meant))
        ties.answered.add(clause)
        ties.diff.close(edits)
        return
    step, spare = step_of(edits[0]), unspent(ties, [clause])
    if spare and len(edits) == 1 and step and step.old.unit == "number" and not follows_from_words(edits[0], clause):
        ties.account.flags.append(flag_edit(edits[0], expected=spare[-1]))
        ties.answered.add(clause)
        ties.diff.close(edits)
    else:
        ties.accept(edits, clause, "that the new values and wording are what the request means")
