"""Try the proposals, many at a time, and keep those after which a check finds the fault gone and nothing new."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import islice

from tieout.contract import Contract
from tieout.formats.writing import Unwritable
from tieout.mender import caution
from tieout.mender.draft import Draft, Fault, Key, Spot, key_of, spot_of
from tieout.mender.hunks import hunks_of
from tieout.mender.patch import Cannot, Patch, Whole, apply, joined
from tieout.mender.proposals import Proposer
from tieout.mender.results import Hunk, Mend, Mending, Unmended

_MOST_TRIES = 6  # proposals for one fault
_DEPTH = 2  # a restored record may need a pattern applied, and then a move
# Each try is a whole check, so large files get fewer.
_BYTES_TO_CHECK, _FEWEST_CHECKS, _MOST_CHECKS = 20_000_000, 12, 200

_REJECTED = "no mend that was tried passed the check"
_OUT_OF_CHECKS = "the search stopped at its limit; run the repair again to go on"

Batch = list[tuple[Fault, Patch]]


def mend(
    before: Mapping[str, bytes],
    after: Mapping[str, bytes],
    contract: Contract,
    *,
    pick: Container[str] | None = None,
    leave: Container[str] = (),
    may_write: Callable[[str], bool] = lambda _: True,
) -> Mending:
    """Mend the findings whose ids are in `pick`, or else all the damage. Those in `leave` are never touched.

    `may_write` says whether a file of a given name may be changed, made or deleted.
    """
    first = Draft(before, after, contract)
    origins = {key: fault for fault in first.faults for key in fault.keys}
    held: dict[frozenset[Key], str] = {}

    def origin(fault: Fault) -> Fault:
        """The fault as the user was shown it. One that a file's broken syntax hid has no earlier self."""
        return next((origins[key] for key in map(key_of, fault.flags) if key in origins), fault)

    def chosen(draft: Draft) -> list[Fault]:
        findings = ((fault, origin(fault).finding) for fault in draft.faults)
        return [
            fault
            for fault, finding in findings
            if finding.id not in leave and (finding.level == "damage" if pick is None else finding.id in pick)
        ]

    def wanted(draft: Draft) -> list[Fault]:
        # Each fault is judged once, when it is first seen, so that mending others does not make it look safer.
        if pick is None:
            held.update({f.keys: why for f, why in caution.held_back(draft).items() if origin(f) is f})
        return [fault for fault in chosen(draft) if origin(fault).keys not in held]

    search = _Search(first, may_write, is_picked=pick is not None)
    last, mends = search.settle(first, wanted)
    return Mending(
        dict(last.files),
        tuple(Mend(origin(fault).finding, hunks) for fault, hunks in mends),
        tuple(Unmended(origin(f).finding, held.get(origin(f).keys) or search.reason(f)) for f in chosen(last)),
        last.report,
    )


class _Search:
    def __init__(self, first: Draft, may_write: Callable[[str], bool], *, is_picked: bool) -> None:
        self._may_write, self._is_picked = may_write, is_picked
        size = sum(
            len(part.document.text) for part in {p.document.name: p for p in (*first.olds, *first.news)}.values()
        )
        self._checks = min(max(_BYTES_TO_CHECK // (size + 1), _FEWEST_CHECKS), _MOST_CHECKS)
        self._reasons: dict[frozenset[Key], str] = {}

    def reason(self, fault: Fault) -> str:
        return self._reasons.get(fault.keys, _REJECTED if self._checks else _OUT_OF_CHECKS)

    def settle(
        self, draft: Draft, wanted: Callable[[Draft], list[Fault]], depth: int = 0
    ) -> tuple[Draft, list[tuple[Fault, tuple[Hunk, ...]]]]:
        """Mend the wanted faults, as far as can be."""
        mends: list[tuple[Fault, tuple[Hunk, ...]]] = []
        tries: Counter[frozenset[Key]] = Counter()
        proposer, faults, most = Proposer(draft, self._is_picked), wanted(draft), len(draft.faults)
        while self._checks and (batch := self._batch(proposer, faults, tries, most)):
            outcome, suspects = self._attempt(draft, batch, depth)
            if outcome:
                shown = hunks_of(draft, outcome, [patch for _, patch in batch]) if not depth else [()] * len(batch)
                mends += zip((fault for fault, _ in batch), shown, strict=True)
                # A fault that comes back under the same name has been seen to, and must not be tried for ever.
                tries.update(fault.keys for fault, _ in batch if not fault.keys.isdisjoint(outcome.keys))
                most = len(outcome.faults) if draft.unreadable else 2 * most
                draft, proposer, faults = outcome, Proposer(outcome, self._is_picked), wanted(outcome)
            elif suspects or len(batch) == 1:
                tries.update(fault.keys for fault in suspects or [batch[0][0]])
            else:
                most = len(batch) // 2
        return draft, mends

    def _batch(self, proposer: Proposer, faults: Iterable[Fault], tries: Counter[frozenset[Key]], most: int) -> Batch:
        """The next proposal for each fault, as far as they do not get in each other's way."""
        batch: Batch = []
        taken: dict[str, list[tuple[int, int]]] = {}
        for fault in sorted(faults, key=lambda fault: fault.finding.kind != "bytes"):
            tried = tries[fault.keys]
            try:
                patch = next(islice(proposer.patches(fault), tried, _MOST_TRIES), None) if tried < _MOST_TRIES else None
            except (Cannot, Unwritable) as error:
                self._reasons.setdefault(fault.keys, str(error))
                continue
            if patch and (barred := [step.file for step in patch.steps if not self._may_write(step.file)]):
                self._reasons[fault.keys] = f"{barred[0]} is a link, or is not among the files given"
            elif patch and _claim_room(taken, patch):
                batch.append((fault, patch))
                if len(batch) >= most:
                    break
        return batch

    def _attempt(self, draft: Draft, batch: Batch, depth: int) -> tuple[Draft | None, list[Fault]]:
        """The draft with the batch in it, if that is sound. Otherwise the faults whose patches are seen to be wrong."""
        patch = joined(patch for _, patch in batch)
        try:
            files = apply(draft.files, draft.documents, patch)
        except Unwritable as error:
            if len(batch) == 1:
                self._reasons[batch[0][0].keys] = str(error)
            return None, []
        self._checks -= 1
        outcome = draft.following(files)
        if outcome.unreadable != draft.unreadable:
            # A file that parses again shows what its broken syntax had hidden, and that is not the mend's doing.
            return (outcome if outcome.unreadable < draft.unreadable else None), []
        owners = _Owners(fault for fault, _ in batch)
        if depth < _DEPTH:
            outcome, _ = self.settle(
                outcome, lambda now: [f for f in now.faults if _follows(f, draft, owners)], depth + 1
            )
        suspects = self._suspects(draft, outcome, batch, owners)
        return (None if suspects or outcome.keys - draft.keys else outcome), suspects

    def _suspects(self, draft: Draft, outcome: Draft, batch: Batch, owners: _Owners) -> list[Fault]:
        due = draft.keys - Counter(key_of(flag) for fault, _ in batch for flag in (*fault.flags, *fault.effects))
        surplus = outcome.keys - due
        suspects = {fault for fault, _ in batch if any(key_of(f) in surplus for f in (*fault.flags, *fault.effects))}
        fresh = (flag for flag in outcome.flags if key_of(flag) in surplus)
        suspects |= {owner for flag in fresh for item in flag.olds[:1] if (owner := owners.of(spot_of(item)))}
        if any(patch.stale for _, patch in batch):
            texts = {spot_of(old): old.mate.text for part in outcome.olds for old in part.leaves if old.mate}
            for fault, patch in batch:
                if leaf := next((leaf for leaf, text in patch.stale if texts.get(spot_of(leaf)) == text), None):
                    self._reasons[fault.keys] = f"what the edit would have made of “{leaf.label()}” cannot be derived"
                    suspects.add(fault)
        return list(suspects)


class _Owners:
    """Which fault a place in BEFORE belongs to."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self._faults = {
            spot_of(item if item.children else item.record): fault for fault in faults for item in fault.olds
        }
        self._spots = sorted(self._faults)

    def of(self, spot: Spot) -> Fault | None:
        at = bisect_left(self._spots, (spot[0], spot[1] + 1))
        near: Sequence[Spot] = self._spots[max(0, at - 1) : at]
        return next((self._faults[own] for own in near if own[0] == spot[0] and spot[2] <= own[2]), None)


def _follows(fault: Fault, draft: Draft, owners: _Owners) -> bool:
    """Whether a fault is new, and lies in what was just put back: a pattern that has yet to be applied to it."""
    if fault.finding.level != "damage" or fault.finding.kind == "lost" or not fault.keys.isdisjoint(draft.keys):
        return False
    return bool(fault.olds) and all(owners.of(spot_of(item)) for item in fault.olds)


def _claim_room(taken: dict[str, list[tuple[int, int]]], patch: Patch) -> bool:
    """Take the stretches that a patch changes, unless another patch has one of them or one that touches it."""
    wanted = [(step.file, (0, 1 << 62) if isinstance(step, Whole) else (step.start, step.end)) for step in patch.steps]
    for file, (start, end) in wanted:
        spans = taken.get(file, [])
        at = bisect_left(spans, (end + 1,))
        if at and spans[at - 1][1] >= start:
            return False
    for file, span in wanted:
        insort(taken.setdefault(file, []), span)
    return True
