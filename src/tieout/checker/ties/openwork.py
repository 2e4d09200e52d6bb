"""Open-ended work, such as a refactoring or new documentation, where no pattern predicts the result.

What can still be held to account is conservation: whatever left one place must turn up in another, no literal may be
swapped for a different one, and nothing new may appear that the work has no use for.
"""

import re
from collections import Counter
from collections.abc import Sequence

from tieout.checker.account import Account, Claim, Flag, Instance, flag_added
from tieout.checker.diff import Diff, Edit, runs
from tieout.checker.items import Item, leaves_of
from tieout.checker.prose.meaning import is_charged
from tieout.checker.request import Request
from tieout.checker.rules.replacing import core
from tieout.checker.sequence import grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import atom, atoms, is_word, quantity, tokens
from tieout.document import Role
from tieout.nouns import counted

_LEAST = 3  # so many separate changes are not one slip
_OPERATORS = re.compile(r"[-+*/%<>=!&|^≤≥≠~]+")
_STRINGS = re.compile(r"\"[^\"]*\"|'[^']*'")


def is_open(diff: Diff, request: Request) -> bool:
    """Whether the request invites open-ended work, and the changes are too many and too varied for anything else."""
    lost, added = runs(item for item in diff.lost if item.content), runs(item for item in diff.added if item.content)
    edits = {core(edit) for edit in diff.edits if not edit.now or request.mentions(edit.now) < 1 or not edit.was}
    unstated = [run for run in added if any(request.mentions(item.words()) < 0.9 for item in run)]
    places = len(edits) + len(lost) + len(unstated)
    if any(part.document.family == "code" for part in diff.news):
        return bool(request) and places >= _LEAST + (0 if request.permits("restructure", "add") else 2)
    return places >= _LEAST and (
        request.permits("restructure") or (request.permits("add") and len(unstated) + len(edits) > _LEAST)
    )


def find(diff: Diff, account: Account) -> None:
    request = account.request
    lost, added = runs(item for item in diff.lost if item.content), runs(item for item in diff.added if item.content)
    work = _Work(diff, request)
    edits = [edit for edit in diff.edits if work.is_soft(edit)]
    gone = [item for run in lost for item in run if work.is_absorbed(item)]
    came = [item for run in work.useful(added) for item in run]
    account.flags += work.strays(leaves_of(came))
    instances: list[Instance] = [*dict.fromkeys((edit.old, edit.new) for edit in edits)]
    instances += [*((item, None) for item in gone), *((None, item) for item in came)]
    if instances:
        reshaped = bool(gone) or any(edit.was for edit in edits)
        kind = "restructured" if reshaped else "added"
        summary = (
            f"{counted(len(instances), 'place')}, with every value kept"
            if reshaped
            else f"new content in {counted(len(instances), 'place')}"
        )
        doubt = "that the restructured parts still do and say the same" if reshaped else "the content that was added"
        account.claims.append(Claim(kind, summary, instances, tied=True, doubt=doubt))
        diff.close([*edits, *gone, *came])


def _literals(text: str) -> list[str]:
    """Figures, and the words inside strings."""
    figures = [atom(token).lstrip("-") for token in tokens(text) if quantity(token)]
    return figures + [term for string in _STRINGS.findall(text) for term in terms(string)]


def _words(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for text in texts for word in {*terms(text), *_literals(text)})


class _Work:
    def __init__(self, diff: Diff, request: Request) -> None:
        self.diff, self.request = diff, request
        self.came = _words(
            [
                *(f"{leaf.name} {leaf.text}" for leaf in leaves_of(diff.all_added)),
                *(edit.now for edit in diff.all_edits),
            ]
        )
        self.gone = _words(
            [*(f"{leaf.name} {leaf.text}" for leaf in leaves_of(diff.all_lost)), *(edit.was for edit in diff.all_edits)]
        )
        self.old, self.new = (
            _words([f"{leaf.name} {leaf.text}" for leaf in side]) for side in (diff.old_leaves, diff.new_leaves)
        )
        for side, parts in ((self.old, diff.olds), (self.new, diff.news)):
            side.update(
                term for part in parts for item in part.root.walk() if item.children for term in terms(item.name)
            )
        self.edits = grouped(diff.all_edits, lambda edit: edit.old)
        self.repeats = Counter(map(core, diff.all_edits))
        self.reshaping = request.permits("restructure", "remove") or not request.permits("add")

    def is_soft(self, edit: Edit) -> bool:
        """Whether an edit could be part of reshaping, and is no change of one value into another."""
        gone, came = [token for token in edit.gone if is_word(token)], [token for token in edit.came if is_word(token)]
        notation = edit.old.role is Role.CODE and not (gone and came) and "not" not in map(str.casefold, gone + came)
        if not notation and is_charged(edit.was, edit.now) and len(gone) + len(came) <= 2:
            return False
        if all(len(word) == 1 and word.isalpha() and f"%{word}" in edit.old.text for word in gone) and gone:
            return self.reshaping  # the letter of a placeholder is no name
        if re.search(rf"\{{{re.escape(edit.was)}[:!}}]", edit.old.text) and edit.was.isdigit():
            return self.reshaping  # nor is its position a figure
        if not self.reshaping and edit.old.role is Role.CODE:
            return self._only_gained(edit) and (
                bool(came) or not _OPERATORS.fullmatch(edit.now) or len(self.edits[edit.old]) > 1
            )
        if not edit.was:
            fresh = [word for word in terms(edit.now) if word not in self.old and self.came[word] == 1]
            wanted = (
                self.request.permits("add") or all(map(self.request.mentions, fresh)) or edit.old.role is not Role.CODE
            )
            return wanted and (bool(came) or not _OPERATORS.fullmatch(edit.now))
        if not gone:
            if edit.old.role is Role.DATA:
                return self.repeats[core(edit)] > 1
            lone = bool(edit.now) or len(self.edits[edit.old]) < 3  # in a line that was recast, signs come and go
            return not (lone and _OPERATORS.fullmatch(edit.was) and (not edit.now or _OPERATORS.fullmatch(edit.now)))
        if set(atoms(edit.was)) <= self._around(edit):
            return True
        if not self.reshaping:
            return edit.old.role is Role.COMMENT and len(came) > len(gone)
        if (self.repeats[core(edit)] > 1 and not all(map(quantity, gone))) or (edit.was, edit.now.casefold()) in (
            ("1", "true"),
            ("0", "false"),
        ):
            return True
        inside = any(edit.was in string for string in _STRINGS.findall(edit.old.text))
        values = list(terms(edit.was) if inside or edit.old.role is not Role.CODE else _literals(edit.was))
        if not came and not all(
            word in self.came or self.request.mentions(word) for word in terms(edit.was) if len(word) > 1
        ):
            return False
        if len(gone) == len(came) == 1:
            if quantity(gone[0]) and quantity(came[0]):
                return False
            # One known name for another is a slip; a new name for an old one is a variable being introduced.
            known = all(term in self.old for term in terms(came[0])) and all(
                term in self.new for term in terms(gone[0])
            )
            own = set(terms(came[0])) - set(terms(gone[0]))
            moved_here = not terms(gone[0]) and bool(own) and own <= self.gone.keys()
            wanted = any(self.came[term] > 1 for term in own) or self.request.mentions(came[0]) > 0.5
            if known and not (moved_here or wanted):
                return False
        return all(
            (len(word) < 2 and word.isalpha())
            or word in self.came
            or (self.reshaping and word in self.new and not quantity(word))
            or self.request.mentions(word)
            for word in values
        )

    def _only_gained(self, edit: Edit) -> bool:
        """Whether all of a line is still there, in order, in its mate and the new lines next to that."""
        leaf = edit.new
        beside = (
            other
            for other in leaf.part.leaves[max(0, leaf.first - 3) : leaf.first + 8]
            if other is leaf or not other.mate
        )
        rest = (token for other in beside if other.role is not Role.COMMENT for token in tokens(other.text))
        return all(token in rest for token in tokens(edit.old.text) if is_word(token) or _OPERATORS.fullmatch(token))

    def _around(self, edit: Edit) -> set[str]:
        """The words that came into a line, or into new lines beside it, as when it was broken over several."""
        leaf = edit.new
        beside = leaf.part.leaves[max(0, leaf.first - 3) : leaf.first + 6]
        texts = [other.text for other in beside if not other.mate and other.role is leaf.role]
        if (
            not sum(map(is_word, edit.gone)) == sum(map(is_word, edit.came)) == 1
        ):  # else two values may have changed places
            texts += [*(other.now for other in self.edits[edit.old]), leaf.text * bool(texts)]
        return {word for text in texts for word in atoms(text)}

    def is_absorbed(self, item: Item) -> bool:
        """Whether what a lost record said is said by the new material."""
        if not self.reshaping:
            return False
        for leaf in (leaf for leaf in item.leaves if leaf.content):
            words = list(dict.fromkeys(terms(leaf.text)))
            holder = leaf.parent
            if (
                leaf is item
                and leaf.role is Role.CODE
                and leaf.index == 0
                and holder
                and holder.parent
                and not _literals(leaf.text)
            ):
                continue  # the head of a block whose content lives on without it
            if leaf.role is Role.CODE:
                carried = all(
                    word in self.came
                    or (word in self.new and (len(word) < 2 or (self.gone[word] > 1 and not quantity(word))))
                    for word in _literals(leaf.text)
                )
                if not carried and not self._survives(leaf):
                    return False
                # A word that many removed lines had is the old form's syntax. The rare ones are what this line said.
                rare = [word for word in words if self.gone[word] <= 2 and word not in self.request.whole.terms]
                missing = [word for word in rare if word not in self.came]
                if 2 * len(missing) > len(rare) and len(words) > 1 and not self._survives(leaf):
                    return False
            elif sum(word in self.came for word in words) < 0.7 * len(words) and not self._survives(leaf):
                return False
        return True

    def _survives(self, leaf: Item) -> bool:
        """Whether a removed line was one of several alike, of which one stands for all now."""
        twins = [other for other in self.diff.old_leaves if other.text == leaf.text and other.mate]
        beside = leaf.part.leaves[max(0, leaf.first - 1) : leaf.first + 2]
        drawn_out = any(twin.mate and twin.mate.parent and not twin.mate.parent.mate for twin in twins)
        return drawn_out or (bool(twins) and sum(not other.mate and other.content for other in beside) > 1)

    def strays(self, leaves: Sequence[Item]) -> list[Flag]:
        """New lines with figures from nowhere, or with one old record's figures but for one from elsewhere."""
        origins: dict[str, set[Item]] = {}
        for leaf in (*leaves_of(self.diff.all_lost), *(edit.old for edit in self.diff.all_edits)):
            for word in _literals(leaf.text):
                origins.setdefault(word, set()).add([leaf, *leaf.ancestors()][-1])
        found = []
        for leaf in (leaf for leaf in leaves if leaf.role is not Role.COMMENT):
            figures = [word for word in _literals(leaf.text) if quantity(word)]
            homes = [next(iter(origins[word])) for word in figures if len(origins.get(word, ())) == 1]
            novel = [
                word for word in figures if word not in self.old and len(word) > 1 and not self.request.mentions(word)
            ]
            if len(homes) > 2 and sorted(Counter(homes).values()) == [1, len(homes) - 1]:
                found.append(flag_added([leaf], "changed", "unexplained", " holds a figure from another record"))
            elif novel and not self.request.permits("add") and leaf.role is not Role.PROSE:
                found.append(flag_added([leaf], note=f" holds {novel[0]}, which the original does not"))
        return found if len(found) <= 2 else []

    def useful(self, added: Sequence[Sequence[Item]]) -> list[Sequence[Item]]:
        """The additions that the work accounts for."""
        roles = Counter(_role(run) for run in added) + Counter(
            edit.new.role for edit in self.diff.all_edits if not edit.was
        )
        may_add = self.request.permits("add")
        found = []
        for run in added:
            text = " ".join(f"{leaf.name} {leaf.text}" for leaf in leaves_of(run) if leaf.content)
            words = list(dict.fromkeys(terms(text)))
            moved = sum(word in self.gone for word in words) >= 0.5 * len(words)
            linked = any(word in self.request.terms or (word not in self.old and self.came[word] > 1) for word in words)
            novel = [word for word in _literals(text) if word not in self.old and not self.request.mentions(word)]
            record = any(item.listed and item.kind not in ("paragraph", "heading") for item in run)
            if may_add:
                useful = (
                    (
                        roles[_role(run)] > 1
                        and not (record and not linked and sum(any(i.listed for i in other) for other in added) == 1)
                    )
                    or linked
                    or moved
                )
            elif record:
                useful = moved or any(
                    (word not in self.old and self.came[word] > 1) or word in self.request.terms
                    for word in terms(run[0].node.key)
                )
            else:
                useful = (moved or linked or (_role(run) is not Role.DATA and len(words) < 8)) and not (
                    novel and not moved and not linked
                )
            if useful:
                found.append(run)
        return found


def _role(run: Sequence[Item]) -> Role:
    roles = [leaf.role for leaf in leaves_of(run) if leaf.content]
    return next((role for role in roles if role is not Role.COMMENT), Role.COMMENT)
