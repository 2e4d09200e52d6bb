"""Which clauses of the request have had their answer, and by which changes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tieout.checker.account import Account, Claim, Instance, listing, pairs_of, subject
from tieout.checker.diff import Diff, Edit, runs
from tieout.checker.items import Item
from tieout.checker.request import Clause
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.ties.relevance import Relevance
from tieout.checker.tokens import clip, has_cjk
from tieout.document import Role

FLOOR = 0.3  # the least relevance that ties a place to a clause

_ANSWERS = {
    "reorder": ("sorted", "reordered", "moved", "regrouped", "exchanged"),
    "restructure": ("split", "merged", "regrouped", "restructured", "converted"),
    "remove": ("filtered", "dropped", "removed", "merged"),
    "add": ("added", "inserted", "restructured"),
    "renumber": ("renumbered",),
    "rewrite": ("reworded",),
    "case": ("respelled",),
}


class Answer(NamedTuple):
    """The edits to one value, or some records that came or went, which a clause was taken to ask for."""

    clause: Clause
    claim: Claim
    edits: Sequence[Edit] = ()
    items: Sequence[Item] = ()


class Ties:
    def __init__(self, diff: Diff, account: Account) -> None:
        self.diff, self.account, self.request = diff, account, account.request
        self.relevance = Relevance(self.request, diff.old_leaves)
        self.edits: list[Edit] = []  # those explained so far
        self.items: list[Item] = []
        self.answers: list[Answer] = []
        self.outbid: set[Edit] = set()  # they took a value from the request that was meant for another place
        self.answered: set[Clause] = set()
        self.bulk = False  # a pattern did most of the work, so that little else is likely to have been asked
        # What the request gives as a field's new value does not say where anything else is to change.
        fields = (edit.new for edit in diff.edits if edit.old.field and edit.old.role is Role.DATA)
        stated = (leaf.text for leaf in fields if len(terms(leaf.text)) > 1 and self.request.mentions(leaf.text) == 1)
        self.new_values = frozenset(term for text in stated for term in terms(text)) - {
            term for edit in diff.edits for term in terms(edit.old.text)
        }
        self.review()

    def review(self) -> None:
        """Take note of what the patterns have answered."""
        claims = self.account.claims
        known = [*claims, *self.account.elsewhere]
        self.answered.update(clause for clause in self.request.asks if any(_answers(claim, clause) for claim in known))
        self.bulk = any(
            len(claim.instances) > 3 and (claim.kind in ("merged", "sorted") or not claim.incidental)
            for claim in claims
        )

    @cached_property
    def standing_terms(self) -> set[str]:
        return {term for leaf in self.diff.new_leaves for term in terms(f"{leaf.name} {leaf.text}")}

    @property
    def idle(self) -> bool:
        """Whether nothing that the request asks for has been found yet."""
        return not self.bulk and not any(claim.tied for claim in (*self.account.claims, *self.account.elsewhere))

    @property
    def places(self) -> list[Item]:
        """Where the explained changes are."""
        patterns = (pair for claim in self.account.claims if claim.tied for pair in claim.instances[:30])
        return [item for pair in patterns for item in pair if item]

    def fits(self, clause: Clause, item: Item) -> bool:
        """Whether a clause may speak for a place at all. Among much chatter, one word in common is chance."""
        if clause.orders or not self.request.chatty:
            return True
        context = self.relevance.context(item)
        near = [term for term in clause.pointers if context.get(term, 0) >= 0.7]
        names = [item.field, *(holder.name for holder in item.ancestors() if "change" in clause.permits)]
        return len(near) > 1 + has_cjk(clause.text) or not clause.pointers.isdisjoint(terms(" ".join(names)))

    def is_about_a_file(self, clause: Clause, words: str) -> bool:
        """Whether a clause is about a file that was made or deleted, and the words of a change are not."""
        for name in (path.rpartition("/")[2] for path in self.account.files):
            stem, _, extension = name.rpartition(".")
            loosely = "remove" in clause.permits and not clause.terms.isdisjoint(terms(f"{extension} original"))
            if name in clause.text or loosely:
                return (stem or name).casefold() not in words.casefold()
        return False

    def accept(self, edits: Sequence[Edit], clause: Clause | None, doubt: str = "") -> None:
        for leaf, group in grouped(edits, lambda edit: edit.old).items():
            place = group[0].new.locate(group[0].offsets[1])
            summary = f"{place.address or f'line {place.line}'}: {subject(leaf)}{group[0].describe()}"
            summary += f", and {len(group) - 1} more" * (len(group) > 1)
            self.account.claims.append(Claim("edited", clip(summary, 170), pairs_of(group[:1]), tied=True, doubt=doubt))
            self.answers += [Answer(clause, self.account.claims[-1], group)] if clause else []
        self.edits += edits
        self.answered.update([clause] if clause and edits else [])
        self.diff.close(edits)

    def accept_items(self, items: Sequence[Item], clause: Clause | None) -> None:
        added = items[0].part in self.diff.news
        instances: list[Instance] = [(None, item) if added else (item, None) for item in items]
        stated = all(self.request.mentions(item.words()) > 0.9 for item in items)
        doubt = "the content that was added" if added and not stated else ""
        claim = Claim("added" if added else "removed", clip(listing(items), 110), instances, tied=True, doubt=doubt)
        self.account.claims.append(claim)
        self.items += items
        if clause or (added and "add" not in self.request.granted):
            self.answers.append(Answer(clause or self.request.whole, claim, items=items))
        self.answered.update([clause] if clause else [])
        self.diff.close(items)


def _answers(claim: Claim, clause: Clause) -> bool:
    """Whether a pattern is what a clause asked for."""
    if any(claim.kind in _ANSWERS.get(permit, ()) for permit in clause.permits):
        return True
    return claim.kind not in ("framed", "edited") and not clause.terms.isdisjoint(terms(claim.summary))


def units(items: Sequence[Item]) -> list[list[Item]]:
    """What is asked for, or not, as a whole: a data record, or a run of lines or paragraphs."""
    found: list[list[Item]] = []
    for run in runs(item for item in items if item.content and item.role is not Role.FORMULA):
        data = run[0].part.document.family in ("table", "tree", "records") or all(item.kind == "row" for item in run)
        found += [[item] for item in run] if data and all(item.role is not Role.COMMENT for item in run) else [run]
    return found


def words_of(items: Sequence[Item]) -> str:
    return " ".join(f"{item.name} {item.words()}" for item in items)
