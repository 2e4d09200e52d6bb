"""Which kind of mend suits which flag."""

from __future__ import annotations

from collections.abc import Iterator

from tieout.checker.account import Flag, listing
from tieout.checker.items import Item
from tieout.mender import frames, losses, office, passages, records, skips, storage, swaps, syntax, values
from tieout.mender.analogy import Analogy, is_recast
from tieout.mender.draft import Draft, Fault
from tieout.mender.habits import Habits
from tieout.mender.patch import Cannot, Patch, in_step
from tieout.mender.placing import Placer


class Proposer:
    def __init__(self, draft: Draft, is_picked: bool) -> None:
        self._draft = draft
        self._habits = Habits(draft)
        self._placer = Placer(self._habits, may_guess=is_picked)
        self._analogy = Analogy(self._habits)
        self._claims = {flag: claim.kind for claim in draft.account.claims for flag in claim.flags}

    def patches(self, fault: Fault) -> Iterator[Patch]:
        """Ways to mend a fault, the best first. Raises Cannot when it knows why there is no other."""
        file = fault.finding.after.file if fault.finding.after else ""
        if file in self._draft.unreadable and fault.finding.kind == "broken":
            yield from syntax.parsing(file, self._draft)
        is_swap = fault.finding.kind == "swapped"
        if is_swap and swaps.is_crossed(fault):
            yield from swaps.the_other_values(fault)
        whole = records.as_it_was(fault, self._habits)
        try:
            yield from (patch for patch in in_step(list(map(self._for_flag, fault.flags))) if patch.steps)
        except Cannot:
            if not whole:
                raise
        yield from whole
        if is_swap and all(self._claims.get(flag) == "converted" for flag in fault.flags):
            yield from swaps.the_other_values(fault)

    def _for_flag(self, flag: Flag) -> Iterator[Patch]:
        if flag.olds and flag.news:
            yield from self._for_pair(flag, flag.olds[0], flag.news[0])
        elif flag.olds:
            yield from self._for_loss(flag)
        elif flag.news:
            yield from self._for_addition(flag)
        elif flag.kind == "bytes":
            yield from storage.restored(flag, self._draft)
        elif flag.kind == "lost" and flag.before and flag.after:
            yield from frames.put_back(flag.before, flag.after.file, self._draft)
        else:
            raise Cannot("there is no mend for this kind of finding")

    def _for_loss(self, flag: Flag) -> Iterator[Patch]:
        losses.refuse_if_changed_in_kind(flag, self._habits)
        old = flag.olds[0]
        if old.parent and not old.part.document.encoding and not is_recast(old, self._habits):
            yield from office.put_back(flag.olds, self._placer)
        else:
            yield from records.put_back(flag, self._placer, self._analogy)

    def _for_addition(self, flag: Flag) -> Iterator[Patch]:
        document = flag.news[0].part.document
        if flag.expected is not None and not flag.news[0].children:
            yield from values.expected(flag, self._habits)
        elif flag.message.startswith("sentence") and not flag.news[0].children:
            yield from passages.without_sentence(flag, flag.news[0])
        elif self._claims.get(flag) in ("reworded", "translated") or not _is_whole(flag):
            raise Cannot(passages.REWRITTEN)
        elif not document.encoding and flag.news[0].parent and flag.kind in ("duplicated", "invented", "chat"):
            yield office.taken_out(flag)
        elif flag.kind == "duplicated":
            yield from records.without_copy(flag.news)
        elif flag.kind in ("invented", "chat"):
            old = next((part.document for part in self._draft.olds if part.document.name == document.name), None)
            yield from (Patch(tuple(cuts)) for cuts in syntax.unwrapped(old, document) if flag.kind == "chat")
            yield from records.taken_out(flag.news)
        else:
            raise Cannot(values.UNKNOWN)

    def _for_pair(self, flag: Flag, old: Item, new: Item) -> Iterator[Patch]:
        claim = self._claims.get(flag)
        is_converted = old.mate is not new or claim == "converted"
        if flag.kind in ("reordered", "misfiled"):
            yield from records.moved(flag.olds, flag.news, self._placer)
        elif flag.kind == "elided" or (flag.kind == "truncated" and is_converted):
            yield from records.put_back(flag, self._placer, self._analogy)
        elif flag.kind == "skipped" and "is still there" in flag.message:
            yield from records.taken_out(flag.news) if new.part.document.encoding else [office.taken_out(flag)]
        elif flag.expected is not None and is_converted and not new.children:
            yield from values.expected(flag, self._habits)
        elif claim == "converted" and old.children and new.kind == "cell":
            yield from values.emptied(flag)
        elif old.children or new.children:
            raise Cannot(values.UNKNOWN)
        elif flag.kind in ("bytes", "stripped"):
            yield from values.guarded(flag, self._habits)
        elif claim in ("reworded", "translated") or is_converted:
            yield from passages.mended(flag, is_translated=claim == "translated")
        elif flag.kind == "skipped":
            yield from skips.applied(flag, self._habits)
        else:
            yield from values.changed(flag, self._habits)


def _is_whole(flag: Flag) -> bool:
    """Whether a flag on something new is about all of it, and not about a few words in it."""
    return flag.kind != "invented" or flag.news[0].parent is None or flag.message.startswith(listing(flag.news))
