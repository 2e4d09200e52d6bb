"""The request was to change a record, and the edit added a changed copy and left the record as it was."""

from collections import Counter

from tieout.checker import lexicon
from tieout.checker.account import flag_added
from tieout.checker.items import Item
from tieout.checker.ties.state import Ties, words_of
from tieout.checker.tokens import atoms, quantity
from tieout.document import Role

_MOST_COPIES = 20


def find(ties: Ties) -> None:
    request, diff = ties.request, ties.diff
    if (
        request.permits("insert", "restructure")
        or request.granted
        or ties.account.open_work
        or len(diff.added) > _MOST_COPIES
    ):
        return
    if lexicon.phrases("manner", "besides", "copy").find(request.text.partition(" ")[2] or request.text):
        return
    for item in list(diff.added):
        if old := _beside_it(item, ties) or _by_name(item, ties):
            flag = flag_added([item], note=", and the one that was to change is as it was")
            flag.before = old.locate()
            ties.account.flags.append(flag)
            diff.close([item])


def _by_name(record: Item, ties: Ties) -> Item | None:
    """The one old record, anywhere in the file, with a value that the request names and the new record has."""
    request, diff = ties.request, ties.diff
    changes = request.permits("change") and not request.permits("add")
    if not (changes and record.listed) or diff.all_edits or diff.all_lost:
        return None
    names = {(leaf.name, leaf.text) for leaf in record.leaves if leaf.name and not quantity(leaf.text)}
    names = {name for name in names if len(name[1]) > 2 and request.mentions(name[1]) == 1}
    olds = [leaf.record for leaf in diff.old_leaves if (leaf.name, leaf.text) in names]
    return olds[0] if len(olds) == 1 and olds[0].kind == record.kind else None


def _beside_it(item: Item, ties: Ties) -> Item | None:
    """A neighbour that stayed as it was, that the request speaks of, and that the new record mostly repeats."""
    siblings, words = item.parent.children if item.parent else [], atoms(words_of([item]))
    if not words or item.role is Role.COMMENT or item.size > 20:
        return None
    changes = ties.request.permits("change") and not ties.request.permits("add")
    for other in siblings[max(0, item.index - 3) : item.index + 4]:
        if not other.mate or other.mate.digest != other.digest or other.kind != item.kind:
            continue
        theirs = atoms(words_of([other]))
        alike = (Counter(words) & Counter(theirs)).total()
        if changes and not item.children and not item.name and abs(other.index - item.index) == 1:
            is_copy = alike >= max(2, len(words) / 2) and bool(ties.relevance.shared(other.text))
        else:
            is_copy = alike >= len(words) / 2 and _share_a_key(item, other, siblings)
        if is_copy:
            return other.mate
    return None


def _share_a_key(item: Item, other: Item, siblings: list[Item]) -> bool:
    """Whether two records begin with a name that, but for them, tells each record of the list from the rest."""

    def key(record: Item) -> str:
        first = next((leaf for leaf in record.leaves if leaf.content), record)
        return record.name if record.name and not record.children else first.text * bool(record.children)

    keys = [key(peer) for peer in siblings[:500] if peer.mate and peer.kind == item.kind]
    is_name = bool(key(item)) and not quantity(key(item)) and item.part.document.family != "records"
    return is_name and key(item) == key(other) and len(set(keys)) == len(keys) > 2
