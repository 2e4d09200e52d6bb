"""Tie the changes that no pattern covers to the request. What it does not ask for is a finding.

Places compete for each clause. A value in the request explains the place that the clause points at, and not a second
place that only happened to hold the same old value.
"""

from collections.abc import Sequence

from tieout.checker import consequences, lexicon, openwork
from tieout.checker.account import Account, Claim, Instance, flag_added, flag_edit, flag_lost, listing, pairs_of, subject
from tieout.checker.diff import Diff, Edit, runs, stretch
from tieout.checker.items import Item, plural
from tieout.checker.prose.meaning import is_charged
from tieout.checker.relevance import Relevance
from tieout.checker.request import Clause
from tieout.checker.rules import leaks
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sequence import grouped
from tieout.checker.sites import Site, flag_skipped, untouched
from tieout.checker.terms import terms
from tieout.checker.tokens import DAY, atoms, clip, is_word, plain, quantity, tokens
from tieout.document import Role

_FLOOR = 0.3  # the least relevance that ties a place to a clause
_MOST_OPEN = 3000  # a request does not spell out more changes than this


def explain(diff: Diff, account: Account) -> None:
    if account.request and 0 < len(diff.edits) + len(diff.lost) + len(diff.added) <= _MOST_OPEN:
        _Ties(diff, account).run()
    else:
        consequences.find(diff, account)
    leaks.truncation(diff, account)
    _flag_rest(diff, account)


class _Ties:
    def __init__(self, diff: Diff, account: Account) -> None:
        self.diff, self.account, self.request = diff, account, account.request
        self.relevance = Relevance(self.request, diff.old_leaves)
        self.edits: list[Edit] = []  # those explained so far
        self.items: list[Item] = []
        self.outbid: set[Edit] = set()  # they took a value from the request that was meant for another place
        self.used = {clause for clause in self.request.asks if any(_answers(claim, clause) for claim in account.claims)}
        self.bulk = any(not claim.incidental and len(claim.instances) > 3 for claim in account.claims)
        self.verbless = frozenset(() if self.bulk or self.request.permits("add") else ["change"])

    def run(self) -> None:
        self.by_value()
        consequences.find(self.diff, self.account)
        self.removals()
        self.additions()
        if self.account.open_work:
            openwork.find(self.diff, self.account)
        self.by_place()
        self.by_company()
        consequences.find(self.diff, self.account)

    def accept(self, edits: Sequence[Edit], clause: Clause | None, doubt: str = "") -> None:
        for leaf, group in grouped(edits, lambda edit: edit.old).items():
            summary = subject(leaf) + "; ".join(edit.describe() for edit in group[:2])
            self.account.claims.append(Claim("edited", clip(summary, 110), pairs_of(group[:1]), tied=True, doubt=doubt))
        self.edits += edits
        self.used.update([clause] if clause else [])
        self.diff.close(edits)

    def accept_items(self, items: Sequence[Item], kind: str, clause: Clause | None) -> None:
        instances: list[Instance] = [(item, None) if kind == "removed" else (None, item) for item in items]
        stated = all(self.request.mentions(item.words()) > 0.9 for item in items)
        doubt = "the content that was added" if kind == "added" and not stated else ""
        self.account.claims.append(Claim(kind, clip(listing(items), 110), instances, tied=True, doubt=doubt))
        self.items += items
        self.used.update([clause] if clause else [])
        self.diff.close(items)

    def stating(self, edit: Edit) -> list[Clause]:
        """The clauses that state an edit's new value, or that ask for its old one to go."""
        found = []
        for clause in self.request.asks:
            if _switches(edit, clause):
                found += [clause] if self.relevance.score(edit.old, clause) >= _FLOOR else []
            elif edit.now and (any(map(is_word, edit.came)) or not edit.was or clause.mentions(edit.was) == 1):
                slight = not terms(edit.now) and any(map(is_word, edit.came))
                share = clause.mentions(edit.now)
                figures = [token for token in edit.came if quantity(token)]
                if slight and edit.was and self.request.mentions(edit.was) < 1 or (slight and not edit.was):
                    continue
                if share > 0.6 or (share >= 0.5 and figures and all(clause.mentions(token) for token in figures)):
                    found.append(clause)
                elif clause.numbers and clause not in self.used and "change" in clause.permits | self.verbless and consequences.follows_from_words(edit, clause.numbers):
                    found += [clause] if self.relevance.score(edit.old, clause, frozenset(terms(edit.was))) >= _FLOOR else []
            elif not edit.now and terms(edit.was) and clause.mentions(edit.was) > 0.6 and "remove" in clause.permits:
                found.append(clause)
        return found

    def by_value(self) -> None:
        wanted: dict[tuple[Clause, tuple[str, ...]], list[tuple[float, Edit]]] = {}
        for edit in self.diff.edits:
            own = frozenset(terms(edit.now))
            if self.bulk and edit.was and not any(c not in self.used or c.mentions(edit.was) == 1 for c in self.stating(edit)):
                continue
            scored = [(self.relevance.wide_score(edit.old, clause, own), clause) for clause in self.stating(edit)]
            if scored:
                score, clause = max(scored, key=lambda entry: entry[0])
                figures = tuple(word for word in atoms(edit.now) if quantity(word))
                wanted.setdefault((clause, figures or atoms(edit.now)), []).append((score, edit))
        tops = {clause: max(s for (c, _), entries in wanted.items() if c is clause for s, _ in entries) for clause, _ in wanted}
        for (clause, _), entries in wanted.items():
            best, model = max(entries, key=lambda entry: entry[0])
            if best < 0.25 * tops[clause] and not self.request.mentions(model.was) and len(model.now) < 4:
                continue  # a short value that the request happens to hold, far from where it points
            # What all the places share, such as the old value and its unit, says nothing about which was meant.
            own = frozenset(terms(f"{model.now} {model.was} {stretch(model.old.text, model.hunk[1], model.hunk[1] + 1)}"))
            if len(entries) > 1:
                own |= frozenset.intersection(*(frozenset(self.relevance.context(edit.old)) for _, edit in entries))
            entries = [(self.relevance.wide_score(edit.old, clause, own), edit) for _, edit in entries]
            best, model = max(entries, key=lambda entry: entry[0])
            same = untouched(self.diff, model.gone[0].__eq__) if model.gone and not model.in_name else []
            left = [
                (self.relevance.wide_score(site.leaf, clause, own), site)
                for site in same[:300]
                if tokens(site.leaf.text)[site.at : site.at + len(model.gone)] == model.gone
            ]
            rival = max((score for score, _ in left), default=None)
            distinctive = len(model.was) > 4 or (len(model.was) > 2 and self.request.mentions(model.was) == 1)

            def earned(score: float, edit: Edit, best: float = best, rival: float | None = rival, distinctive: bool = distinctive) -> bool:
                if self.forbidden(edit.old, model.old):  # noqa: B023
                    return False
                if score >= 0.62 * best or best < _FLOOR:
                    return True
                return ((distinctive and edit.was == model.was) or score > 0.4 * best) if rival is None else score > max(rival, 0.3 * best)

            chosen = [edit for score, edit in entries if earned(score, edit)]
            self.accept(chosen, clause)
            self.outbid.update(edit for _, edit in entries if edit not in chosen)
            self._check_same_day(chosen)
            everywhere = self.request.permits("everywhere") or len(chosen) > 1
            for score, site in left if len(left) <= max(1, len(chosen)) and not self.account.open_work else []:
                alike = (site.leaf.text == model.was) == (model.old.text == model.was)
                meant = alike and score >= 0.9 * best > 0 and site.leaf.record is not model.old.record or (everywhere and distinctive and len(model.was) > 2)
                quoted = distinctive and self.request.mentions(model.was) == 1
                meant = meant or (quoted and self.relevance.score(site.leaf, clause, frozenset(terms(model.was))) >= _FLOOR)
                if meant and model.now and not self.forbidden(site.leaf, model.old):
                    self.account.flags.append(flag_skipped(site, model.now, len(model.gone)))

    def _check_same_day(self, edits: Sequence[Edit]) -> None:
        """A record that was moved to another day must not keep one foot on the old one."""
        for edit in edits[:1]:
            step = step_of(edit)
            if not step or step.old.unit != "date" or step.old.value // DAY == step.new.value // DAY:
                continue
            for leaf in edit.old.record.own_values():
                value = quantity(leaf.text)
                if leaf.mate and leaf.mate.text == leaf.text and value and value.value // DAY == step.old.value // DAY and value.value >= step.old.value and value.value < step.new.value:
                    self.account.flags.append(flag_skipped(Site(leaf, 0), None))

    def forbidden(self, item: Item, model: Item) -> bool:
        """Whether a limit in the request fits this place better than the place that was meant."""
        return any(self.relevance.score(item, c) > self.relevance.score(model, c) + 0.1 for c in self.request.limits)

    def removals(self) -> None:
        clauses = [clause for clause in self.request.asks if clause.permits & {"remove", "dedupe"}]
        units = _units(self.diff.lost)
        if self.request.granted & {"remove", "excerpt"} and ("remove" in self.request.granted or len(units) > 2):
            for unit in units:
                self.accept_items(unit, "removed", None)
            return
        for clause in clauses:
            scored = [(self._unit_score(unit, clause), unit) for unit in units]
            best = max((score for score, _ in scored), default=0)
            claimed = any(claim.lossy and claim.tied for claim in self.account.claims)
            if best >= _FLOOR * (1 + claimed + self.bulk) and not (claimed and clause in self.used):
                chosen = [unit for score, unit in scored if score >= 0.55 * best]
            else:
                chosen = units if len(units) == 1 and not claimed and clause not in self.used and self.idle() else []
            for unit in chosen:
                self.accept_items(unit, "removed", clause)
            units = [unit for unit in units if unit not in chosen]

    def idle(self) -> bool:
        """Whether nothing that the request asks for has been found yet."""
        return not self.bulk and not any(claim.tied for claim in self.account.claims)

    def _unit_score(self, unit: Sequence[Item], clause: Clause) -> float:
        # "Remove X and Y" puts the verb in one clause and half of what it names in the next.
        clauses = [clause, *(c for c in self.request.asks if c.sentence == clause.sentence and not c.permits and c not in self.used)]
        return max(self.relevance.score(item, other) for item in unit[:20] for other in clauses)

    def additions(self) -> None:
        units = _units(self.diff.added)
        files = {term for part in self.diff.news for term in terms(part.name.rpartition(".")[0])}
        for unit in list(units):
            words = " ".join(f"{item.name} {item.words()}" for item in unit)
            own = [word for word in dict.fromkeys(terms(words))]
            stated = sum(self.request.mentions(word) == 1 or word in self.request.whole.terms for word in own)
            links = len(self.diff.news) > 1 and len(own) <= 12 and any(
                part.document.name.rpartition("/")[2].rpartition(".")[0] in words and part.document is not unit[0].part.document and not part.root.mate
                for part in self.diff.news
            )
            titled = len(self.diff.news) > 1 and not unit[0].part.root.mate and unit[0].first < 3 and bool(files.intersection(own))
            spelled = stated > 0.6 * len(own) if own else words.strip() in self.request.text
            if spelled or links or titled:
                answered = (clause for clause in self.request.asks if spelled and clause.mentions(words) > 0.3)
                self.accept_items(unit, "added", next(answered, None))
                units.remove(unit)
        if "add" in self.request.granted:
            for unit in units:
                self.accept_items(unit, "added", None)
            return
        for clause in (clause for clause in self.request.asks if "add" in clause.permits and not self.account.open_work):
            if clause in self.used and all(not unit[0].children and unit[0].role is Role.DATA for unit in units):
                continue
            scored = [(self._unit_score(unit, clause), unit) for unit in units]
            taken = max((self._unit_score([item], clause) for item in self.items if item.part in self.diff.news), default=0)
            best = max([taken, *(score for score, _ in scored)])
            if best >= _FLOOR:
                chosen = [unit for score, unit in scored if score >= 0.55 * best]
            else:
                chosen = units if len(units) == 1 and self.idle() else []
            for unit in chosen:
                self.accept_items(unit, "added", clause)
                self._check_figures(unit, clause)
            units = [unit for unit in units if unit not in chosen]

    def _check_figures(self, unit: Sequence[Item], clause: Clause) -> None:
        """An addition that leaves out one of the request's figures, and has one like it of its own, got it wrong."""
        written = {word.lstrip("-") for item in unit for word in atoms(item.words())}
        strangers = [word for word in sorted(written) if (value := quantity(word)) and value.unit == "number" and not self.request.mentions(word)]
        for number in self.unspent():
            for word in strangers:
                if len(word) > 2 and (sorted(word) == sorted(number) or (len(word) == len(number) and sum(map(str.__ne__, word, number)) == 1)):
                    self.account.flags.append(flag_added(unit, "changed", "damage", f" has {word}, where the request says {number}"))
                    return

    def unspent(self, clause: Clause | None = None) -> list[str]:
        """Figures in the request that are nowhere in what changed."""
        items = [*self.diff.all_added, *self.diff.all_lost, *(leaf.record for edit in self.diff.all_edits[:500] for leaf in (edit.old, edit.new))]
        seen = {term for item in items for term in (*terms(f"{item.node.address} {item.words()}"), *(w.lstrip("-") for w in atoms(item.words())))}
        clauses = [clause] if clause else self.request.asks
        figures = (plain(abs(value.value)) for one in clauses for value in one.quantities if value.unit == "number")
        return [figure for figure in figures if figure not in seen]

    def by_place(self) -> None:
        """Let each clause that states no value explain the change that it points at most."""
        done = [*(edit.old for edit in self.edits), *self.items]
        done += [item for claim in self.account.claims if claim.tied for pair in claim.instances[:30] for item in pair if item]
        # A word of the request that fits a change already explained has done its work.
        claimed = frozenset(term for item in done for term, nearness in self.relevance.context(item).items() if nearness >= 0.8)
        crossed = {(edit.now, edit.was) for edit in self.diff.edits} if not self.request.permits("swap") else set()
        for clause in self.request.asks if self.request.asks_for_change else ():
            # Once the request has been answered, only a clause that asks for something more can explain more.
            verbless = not self.idle() and not clause.permits & {"change", "add", "remove", "rewrite"}
            if (self.bulk and (verbless or clause in self.used)) or (verbless and clause in self.used):
                continue
            by_leaf = grouped(self.diff.edits, lambda edit: edit.old)
            candidates: list[tuple[float, Sequence[Edit] | Sequence[Item]]] = [
                (self.relevance.score(leaf, clause, claimed), edits)
                for leaf, edits in by_leaf.items()
                if all((edit.was, edit.now) not in crossed and edit not in self.outbid for edit in edits)
                and (self.idle() or _may_cause(clause, edits))
            ]
            if not verbless and (not self.request.permits("reorder") or self.edits):
                units = _units(self.diff.added) + (_units(self.diff.lost) if clause not in self.used else [])
                units = [unit for unit in units if self.idle() or not unit[0].listed or unit[0].part in self.diff.news]
                candidates += [(0.8 * max(self.relevance.score(item, clause, claimed) for item in unit[:20]), unit) for unit in units]
            best = max((score for score, _ in candidates), default=0)
            if best < _FLOOR * (1 if self.idle() else 3 if clause in self.used else 1.5):
                continue
            for score, group in candidates:
                if score >= 0.8 * best:
                    self._accept_placed(group, clause, score)
        by_leaf = grouped(self.diff.edits, lambda edit: edit.old)
        alone = not self.account.claims and len(by_leaf) == 1 and not self.diff.lost and not self.diff.added
        if alone and self.request.permits("change", "rewrite") and not self.unspent():
            # The one thing that changed is presumably the thing asked for.
            self._accept_placed(self.diff.edits, self.request.whole, 0)

    def _accept_placed(self, group: Sequence[Edit] | Sequence[Item], clause: Clause, score: float) -> None:
        edits = [entry for entry in group if isinstance(entry, Edit)]
        items = [entry for entry in group if isinstance(entry, Item)]
        if items:
            if all(item.role is not Role.COMMENT for item in items) or items[0].part in self.diff.news:
                self.accept_items(items, "added" if items[0].part in self.diff.news else "removed", clause)
            return
        if not any(is_word(token) for edit in edits for token in (*edit.gone, *edit.came)) and not self.idle():
            return
        unspent = self.unspent(clause)
        figures = [edit for edit in edits if (step := step_of(edit)) and step.old.unit == "number"]
        if unspent and len(figures) == len(edits) == 1 and not consequences.follows_from_words(edits[0], clause.numbers):
            self.account.flags.append(flag_edit(edits[0], expected=unspent[-1]))
            self.diff.close(edits)
        else:
            self.accept(edits, clause, "that the new values and wording are what the request means")

    def by_company(self) -> None:
        """Take in what goes with an explained change: the grammar around it, and other uses of a word it brought or took."""
        diff = self.diff
        old_words = {term for leaf in diff.old_leaves for term in terms(leaf.text)}
        new_words = {term for leaf in diff.new_leaves for term in terms(leaf.text)}
        texts = [text for edit in self.edits for text in (edit.was, edit.now)] + [f"{item.name} {item.words()}" for item in self.items]
        telling = {term for text in texts for term in terms(text) if (term in old_words) != (term in new_words) and len(term) > 2}
        twins = {(edit.was, edit.now) for edit in self.edits if not quantity(edit.was)}
        neighbours = grouped(self.edits, lambda edit: edit.old)

        def accompanies(edit: Edit) -> bool:
            if edit in self.outbid:
                return False
            if telling.intersection(terms(f"{edit.was} {edit.now}")):
                return True
            if edit.old.role is Role.COMMENT and (edit.was, edit.now) in twins:
                return True
            near = [other for other in neighbours.get(edit.old, []) if -3 <= edit.hunk[0] - other.hunk[1] <= 3 or 0 <= other.hunk[0] - edit.hunk[1] <= 3]
            figure = any(quantity(token) for token in (*edit.gone, *edit.came))
            if not any(map(is_word, (*edit.gone, *edit.came))):
                return bool(near) or (edit.was + edit.now in ",;" and self._beside_item(edit))
            return bool(near) and not figure and not is_charged(edit.was, edit.now) and len(edit.gone) <= 4

        self.accept([edit for edit in diff.edits if accompanies(edit)], None)
        # A line that was commented out, or brought back, is the same line.
        for mine, kind in ((diff.lost, "removed"), (diff.added, "added")):
            bare = {atoms(f"{item.name} {item.words()}") for item in self.items if item.role is not Role.COMMENT}
            for item in [item for item in mine if item.role is Role.COMMENT and atoms(item.text) in bare]:
                self.accept_items([item], kind, None)
        for side, kind in ((diff.lost, "removed"), (diff.added, "added")):
            for unit in _units(side):
                if telling.intersection(terms(" ".join(f"{item.name} {item.words()}" for item in unit))) and not (unit[0].listed and unit[0].kind == "row"):
                    self.accept_items(unit, kind, None)

    def _beside_item(self, edit: Edit) -> bool:
        return any(abs(item.first - leaf.first) <= 2 for item in self.items for leaf in (edit.old, edit.new) if item.part is leaf.part)


def _may_cause(clause: Clause, edits: Sequence[Edit]) -> bool:
    """Whether a clause asks for this sort of change, or brings words that the change put in."""
    if clause.permits & {"change", "rewrite"} or any(not clause.terms.isdisjoint(set(terms(e.now)) - set(terms(e.old.text))) for e in edits):
        return True
    return all(("add" in clause.permits and not edit.was) or ("remove" in clause.permits and not edit.now) for edit in edits)


def _switches(edit: Edit, clause: Clause) -> bool:
    """Whether a setting went to the point of a scale that the clause names: "turn it on" and false → true."""
    if edit.old.role is Role.PROSE or not len(edit.gone) == len(edit.came) == 1:
        return False
    old, new, asked = (lexicon.scales().find(text) for text in (edit.was, edit.now, clause.text))
    return bool(old) and not (new - old).isdisjoint(asked)


_ANSWERS = {
    "reorder": ("sorted", "reordered", "moved", "regrouped", "exchanged"),
    "restructure": ("split", "merged", "regrouped"),
    "remove": ("filtered", "dropped", "removed"),
    "add": ("added", "inserted"),
    "renumber": ("renumbered",),
    "rewrite": ("reworded",),
    "case": ("respelled",),
}


def _answers(claim: Claim, clause: Clause) -> bool:
    """Whether a pattern is what a clause asked for."""
    if any(claim.kind in _ANSWERS.get(permit, ()) for permit in clause.permits):
        return True
    return claim.kind != "framed" and not clause.terms.isdisjoint(terms(claim.summary))


def _units(items: Sequence[Item]) -> list[list[Item]]:
    """What is asked for, or not, as a whole: a data record, or a run of lines or paragraphs."""
    found: list[list[Item]] = []
    for run in runs(item for item in items if item.content):
        family = run[0].part.document.family
        separate = family in ("table", "tree", "records") or all(item.kind == "row" for item in run)
        separate = separate and all(item.role is not Role.COMMENT for item in run)
        found += [[item] for item in run] if separate else [run]
    return found


def _flag_rest(diff: Diff, account: Account) -> None:
    for edit in diff.edits:
        charged = edit.old.role in (Role.PROSE, Role.COMMENT) and is_charged(edit.was, edit.now)
        cut = not edit.now and edit.hunk[1] == len(tokens(edit.old.text)) and len(edit.gone) > 8
        if cut or (not edit.now and not charged and terms(edit.was)):
            flag = flag_edit(edit, "truncated" if cut else "lost")
        else:
            flag = flag_edit(edit, "meaning" if charged else "changed", "unexplained")
        account.flags.append(flag)
    stripped = {Role.COMMENT: "comments", Role.FORMULA: "formulas", Role.STYLE: "formatting"}
    lost = [item for item in diff.lost if item.content]
    extras = [item for item in lost if not item.children and item.role in stripped]
    alone = [run for run in runs(lost) if all(item in extras for item in run)]
    for (_, role), items in grouped((item for run in alone for item in run), lambda item: (item.part.document.name, item.role)).items():
        if account.request.permits(stripped[role]) and account.request.permits("remove") and len(items) > 1:
            account.claims.append(Claim("stripped", stripped[role], [(item, None) for item in items], tied=True, lossy=True))
        else:
            account.flags.append(flag_lost(items, "stripped"))
    account.flags += [flag_lost(run) for run in runs(lost) if run not in alone]
    account.flags += [flag_added(run) for run in runs(item for item in diff.added if item.content)]
    retyped = [leaf for leaf in diff.respaced if leaf.mate and leaf.text == leaf.mate.text and leaf.part.document.format == leaf.mate.part.document.format]
    spaced = [leaf for leaf in diff.respaced if leaf.mate and leaf.text != leaf.mate.text]
    if spaced:
        account.claims.append(Claim("respaced", f"white space in {plural(len(spaced), 'value')}", [(leaf, leaf.mate) for leaf in spaced], incidental=True))
    if len(retyped) > 2:
        account.claims.append(Claim("retyped", "values changed between text and number", [(leaf, leaf.mate) for leaf in retyped]))
    else:
        for leaf in retyped:
            assert leaf.mate
            flag = flag_edit(Edit(leaf, leaf.mate, (0, 1, 0, 1)), level="unexplained")
            flag.message = f"{subject(leaf)}{leaf.text} was a {leaf.kind} and is now a {leaf.mate.kind}"
            account.flags.append(flag)
