"""What a flag on a loss covers, and when the old source is not what should come back."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.checker.account import Flag, listing
from tieout.checker.items import Item
from tieout.checker.rules.leaks import is_placeholder
from tieout.checker.tokens import atoms
from tieout.mender.habits import Habits
from tieout.mender.patch import Cannot

_MANGLED = 0.7  # the share of a lost record's words that something new must hold, to be that record
_OPENING = 2  # words by which statements of one sort are known


def extent(flag: Flag, habits: Habits) -> tuple[list[Item], list[Item]]:
    """All that was lost, and the new values that stand in for it: a placeholder, or the stump of a cut."""
    olds, news = list(flag.olds), list(flag.news)
    file, line = (flag.after.file, flag.after.line) if flag.after else ("", None)
    parts = (part for part in habits.draft.news if part.document.name == file and flag.kind != "lost")
    leaves = [leaf for part in parts for leaf in part.leaves]
    if flag.kind == "elided" and not news:
        news = [leaf for leaf in leaves if is_placeholder(leaf.text, leaf.role) and leaf.locate().line == line]
    elif flag.kind == "truncated" and news:
        # A conversion's flag has only the first value that is gone, and the last that is there.
        olds, news = [leaf for leaf in olds[0].part.leaves[olds[0].first :] if leaf not in habits.mates], []
    elif flag.kind == "truncated" and (last := next((leaf for leaf in reversed(leaves) if leaf.mate), None)):
        assert last.mate
        is_cut = last.mate.text != last.text and last.mate.text.startswith(last.text[:-1])
        olds, news = [last.mate] * is_cut + olds, leaves[last.first + (not is_cut) :]
    elif not news and _is_mangled(olds, habits):
        raise Cannot("it is still there, in a form that no longer reads as one, and may hold part of the edit")
    if not olds:
        raise Cannot("it is not clear how much was lost")
    return olds, news


def _is_mangled(olds: Sequence[Item], habits: Habits) -> bool:
    """A record that no longer reads as one is reported as lost, and its remains as invented."""
    words = {word for old in olds[:1] for word in atoms(old.words())}
    for flag in habits.inventions:
        own = {word for new in flag.news for word in atoms(new.words())}
        if flag.news[0].kind != olds[0].kind and len(words & own) > _MANGLED * max(len(words), len(own)):
            return True
    return False


def refuse_if_changed_in_kind(flag: Flag, habits: Habits) -> None:
    """Raise Cannot where the edit would have done more to what is lost than any pattern shows."""
    old = flag.olds[0]
    if flag.kind == "lost" and old.parent and listing(flag.olds) not in flag.message and not old.children:
        raise Cannot("only part of the text is gone, and its place in the new form cannot be derived")
    if any(habits.is_translated(leaf) for item in flag.olds for leaf in item.leaves):
        raise Cannot("it would have to be translated")
    opening = atoms(old.words())[:_OPENING]
    if habits.draft.account.open_work and old.parent:
        like = [item for item in old.parent.children if atoms(item.words())[:_OPENING] == opening]
        like = [item for item in like if item not in habits.suspect]
        if like and not any(item.mate and item.mate.digest == item.digest for item in like):
            raise Cannot("the edit restructured its like, and its new form cannot be derived")
