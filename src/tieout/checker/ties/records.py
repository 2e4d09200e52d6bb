"""Records that the request asks to have added or removed."""

from collections.abc import Sequence

from tieout.checker.account import Account, Claim, flag_added, flag_lost, listing, pairs_of
from tieout.checker.diff import Diff, Edit, runs
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.terms import terms
from tieout.checker.ties import mistakes
from tieout.checker.ties.state import FLOOR, Ties, units, words_of
from tieout.checker.tokens import atoms, clip, plain, quantity, tokens
from tieout.document import Role

_MOST_COMPARED = 50
_NEAR_BEST = 0.55  # the share of the best place's relevance at which a clause covers another too


def _score(unit: Sequence[Item], clause: Clause, ties: Ties) -> float:
    # "Remove X and Y" puts the verb in one clause and half of what it names in the next.
    # A large record holds some word of any request, so it must be named by its head.
    heads = [head for item in unit[:20] for head in (item.leaves[:2] if item.size > 25 else [item])]
    rest = (
        c
        for c in ties.request.asks
        if c.sentence >= clause.sentence - 1 and not c.permits and (c not in ties.answered or not clause.pointers)
    )
    return max(ties.relevance.score(item, other) for other in (clause, *rest) for item in heads)


def _is_repeat(unit: Sequence[Item], ties: Ties) -> bool:
    """Whether much of what went is still there, as it is when a repeat goes."""
    words = set(terms(words_of(unit)))
    return 2 * len(words & ties.standing_terms) >= len(words)


def _best_named(chosen: list[list[Item]], ties: Ties) -> list[list[Item]]:
    """Without what holds fewer of the request's words than its like does, or none where others hold some."""
    if len(chosen) > _MOST_COMPARED:
        return chosen
    own = [ties.relevance.shared(words_of(unit)) & ties.request.terms for unit in chosen]

    def outdone(at: int, by: int) -> bool:
        first, other = chosen[at][0], chosen[by][0]
        alike = first.role is Role.CODE is other.role and tokens(first.text)[:2] == tokens(other.text)[:2] != ()
        return own[at] < own[by] and (alike or (not own[at] and first.role is not Role.COMMENT))

    return [unit for at, unit in enumerate(chosen) if not any(outdone(at, by) for by in range(len(chosen)))]


def removals(ties: Ties) -> None:
    request, open_units = ties.request, units(ties.diff.lost)
    most = 2 * sum(item.size for item in ties.diff.lost) > len(ties.diff.old_leaves)
    if "remove" in request.granted or ("excerpt" in request.granted and (len(open_units) > 2 or most)):
        for unit in open_units:
            ties.accept_items(unit, None)
        return
    filtered = any((claim.lossy or claim.kind == "filtered") and claim.tied for claim in ties.account.claims)
    cut = {term for edit in ties.edits if not edit.now for term in terms(edit.was)} & request.terms
    for clause in (clause for clause in request.asks if clause.permits & {"remove", "dedupe"}):
        if clause.targets and clause in ties.answered:
            continue  # "drop it to 100" took nothing out
        covered = [unit for unit in open_units if "remove" in clause.permits or _is_repeat(unit, ties)]
        covered = [unit for unit in covered if clause.is_bare or any(ties.fits(clause, item) for item in unit[:20])]
        covered = [unit for unit in covered if not ties.is_about_a_file(clause, words_of(unit))]
        if not clause.orders and not ties.idle and any(other.orders for other in request.asks):
            covered = [unit for unit in covered if clause.is_bare or ties.relevance.shared(words_of(unit))]
        scored = [(_score(unit, clause, ties), unit) for unit in covered]
        best = max((score for score, _ in scored), default=0)
        if (clause in ties.answered and (filtered or ties.bulk)) or (clause.is_bare and ties.items):
            continue
        if cut and (clause in ties.answered or clause.is_bare):
            # Its words were cut from a line. That explains only the loss of what held those words too.
            scored = [(score, unit) for score, unit in scored if not cut.isdisjoint(terms(words_of(unit)))]
            best = max((score for score, _ in scored), default=0)
        if best >= FLOOR * (1 + filtered + ties.bulk):
            chosen = [unit for score, unit in scored if score >= _NEAR_BEST * best]
            chosen = _best_named(chosen, ties)
            gone = [*(unit[0] for unit in chosen[:20]), *ties.items[:20]]
            fields = [item for item in gone if item.name and not item.listed]
            chosen = [u for u in chosen if not any(ties.relevance.in_a_sibling(u[0], other) for other in fields)]
        else:
            rivals = any(not edit.now and ties.relevance.shared(edit.was) for edit in ties.diff.edits)
            rivals = rivals and not any(ties.relevance.shared(words_of(unit)) for unit in open_units[:1])
            chosen = covered if len(open_units) == 1 and ties.idle and not rivals else []
        meant, extra = mistakes.spared_object(clause, chosen, ties), mistakes.bystanders(chosen, ties)
        later = (other for other in request.asks[request.asks.index(clause) + 1 :] if "remove" in other.permits)
        if meant and any(
            _score(chosen[0], other, ties) >= FLOOR for other in later if other.orders and not other.is_bare
        ):
            continue  # this clause only tells of a removal, and a later one asks for it
        extra = extra or mistakes.overrun(chosen, ties)
        wrong = [item for unit in chosen for item in unit] if meant else extra
        note = f", but the request is about {meant.label(40)}" if meant else ""
        ties.account.flags += [flag_lost(run, note=note) for run in runs(wrong)]
        ties.diff.close(wrong)
        for unit in chosen:
            if asked := [item for item in unit if item not in wrong]:
                ties.accept_items(asked, clause)
        open_units = [unit for unit in open_units if unit not in chosen]


def additions(ties: Ties) -> None:
    request, open_units = ties.request, []
    for unit in units(ties.diff.added):
        words = words_of(unit)
        own = list(dict.fromkeys(terms(words)))
        spelled = sum(request.mentions(word) == 1 or word in request.whole.terms for word in own) > 0.6 * len(own)
        # A request to change something, which has had its answer, does not ask for its words to be added too.
        spent = request.permits("change") and not request.permits("add") and ties.answered.issuperset(request.asks)
        spelled = spelled and not (spent and not unit[0].name and not unit[0].listed)
        if "add" in request.granted or (spelled if own else words.strip() in request.text):
            ties.accept_items(unit, next((clause for clause in request.asks if clause.mentions(words) > 0.3), None))
            _check_figures(unit, ties)
        else:
            open_units.append(unit)
    for clause in (clause for clause in request.asks if "add" in clause.permits and not ties.account.open_work):
        if clause in ties.answered and (ties.bulk or all(unit[0].role is Role.DATA for unit in open_units)):
            # "Add a comment at the top" also reads as a move, but no sort has answered it.
            named = [unit for unit in open_units if not unit[0].listed and clause.terms.issuperset(terms(unit[0].kind))]
            if len(named) == 1 and not any(claim.kind in ("added", "inserted") for claim in ties.account.claims):
                ties.accept_items(named[0], clause)
                open_units.remove(named[0])
            continue
        scored = [(_score(unit, clause, ties), unit) for unit in open_units]
        taken = [_score([item], clause, ties) for item in ties.items if item.part in ties.diff.news]
        best = max([0, *taken, *(score for score, _ in scored)])
        if best >= FLOOR:
            chosen = [unit for score, unit in scored if score >= _NEAR_BEST * best]
        else:
            chosen = open_units if len(open_units) == 1 and clause not in ties.answered and not ties.bulk else []
        for unit in chosen:
            ties.accept_items(unit, clause)
            _check_figures(unit, ties)
        open_units = [unit for unit in open_units if unit not in chosen]


def links(diff: Diff, account: Account) -> None:
    """What a split needs whether or not it was asked for: lines that point at the new files, and their titles."""
    fresh = [part for part in diff.news if not part.root.mate]
    stems = {part: (part.sheet or part.document.name.rpartition("/")[2].rpartition(".")[0]) for part in fresh}
    names = {part.document.name.rpartition("/")[2] for part in fresh}
    if repointed := [edit for edit in diff.edits if edit.new.text in names and _names_a_file(edit, diff)]:
        account.claims.append(Claim("adjusted", "names of files", pairs_of(repointed), incidental=True))
        diff.close(repointed)
    for unit in units(diff.added) if len(diff.news) > 1 else ():
        words, home = words_of(unit), unit[0].part
        points = any(stem in words for part, stem in stems.items() if stem and part is not home)
        titles = home in stems and unit[0].first < 3 and not set(terms(stems[home])).isdisjoint(terms(words))
        if len(set(terms(words))) <= 12 and (points or titles) and not (unit[0].listed and unit[0].size > 3):
            account.claims.append(
                Claim("added", clip(listing(unit), 110), [(None, item) for item in unit], incidental=True)
            )
            diff.close(unit)


def _names_a_file(edit: Edit, diff: Diff) -> bool:
    """Whether a value was the name of a file that is gone."""
    return any(edit.old.text == part.document.name.rpartition("/")[2] and not part.root.mate for part in diff.olds)


def unspent(ties: Ties, clauses: Sequence[Clause]) -> list[str]:
    """Figures in the request that are nowhere in what changed."""
    diff = ties.diff
    items = [
        *diff.all_added,
        *diff.all_lost,
        *(leaf.record for edit in diff.all_edits[:500] for leaf in (edit.old, edit.new)),
    ]
    texts = [f"{item.node.address} {item.name} {item.words()}" for item in items]
    seen = {word.lstrip("-") for text in texts for word in (*terms(text), *atoms(text))}
    figures = (plain(abs(value.value)) for clause in clauses for value in clause.quantities if value.unit == "number")
    return [figure for figure in figures if figure not in seen]


def _check_figures(unit: Sequence[Item], ties: Ties) -> None:
    """An addition that leaves out one of the request's figures, and has one like it of its own, got it wrong."""
    written = dict.fromkeys(word.lstrip("-") for word in atoms(words_of(unit)))
    strangers = [word for word in written if quantity(word) and len(word) > 1 and not ties.request.mentions(word)]
    for number in unspent(ties, ties.request.asks) if strangers else ():
        for word in strangers:
            if sorted(word) == sorted(number) or (len(word) == len(number) and sum(map(str.__ne__, word, number)) == 1):
                ties.account.flags.append(
                    flag_added(unit, "changed", "damage", f" has {word}, where the request says {number}")
                )
                return
