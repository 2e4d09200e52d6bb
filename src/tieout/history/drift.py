"""Check each delegated step, and add up the damage that still stands after each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from tieout.formats.collector import collector_paused
from tieout.history.faults import CheckedStep, Fault, Movement
from tieout.history.past import Past
from tieout.report import Score
from tieout.timeline import Step


def checked_steps(past: Past, since: int, *, until: int | None = None, details: bool = False) -> tuple[Step, ...]:
    """The steps from `since` on. Those that a model made after it are checked, as far as `until`."""
    checked: dict[int, CheckedStep] = {}
    damage: dict[int, tuple[float, float]] = {}
    for step, entry in past.entries.items():
        if step < since:
            continue
        undone = past.undone(step)
        with collector_paused(then_collect=True):
            if entry.actor == "model" and since < step <= (until or step):
                checked[step] = CheckedStep(past, step, details=details)
            _note_mends(past, step, checked, undone)
        standing = [fault for one in checked.values() for fault in _standing(one, undone)]
        damage[step] = sum(fault.deletion for fault in standing), sum(fault.corruption for fault in standing)
    size, undone = _size(past, checked.values()), past.undone(past.last)
    steps = []
    for step, (lost, spoiled) in damage.items():
        found = replace(past.step(step), drift=_score(lost / size, spoiled / size), undone_by=undone.get(step))
        if one := checked.get(step):
            mended = {fault.finding.id: by for fault in one.faults if (by := _mender(fault, undone))}
            found = replace(found, report=one.report, mended=mended)
        steps.append(found)
    return tuple(steps)


def _note_mends(past: Past, step: int, checked: Mapping[int, CheckedStep], undone: Mapping[int, int]) -> None:
    if past.entries[step].undoes is not None:
        return  # what an undo mends or reopens follows from the step that it undoes
    touched = [one for one in checked.values() if one.step < step and one.faults and one.follows(step)]
    if not any(_standing(one, undone) for one in touched):
        return
    # Looking for a mend costs a check, so it is done only where the step stirred the values in question.
    movement = checked[step].movement if step in checked else Movement.of(past, step)
    for earlier in touched:
        for fault in earlier.mended_by(step, list(filter(movement.bears_on, _standing(earlier, undone)))):
            fault.menders.append(step)


def _standing(checked: CheckedStep, undone: Mapping[int, int]) -> list[Fault]:
    return [] if checked.step in undone else [fault for fault in checked.faults if not _mender(fault, undone)]


def _mender(fault: Fault, undone: Mapping[int, int]) -> int | None:
    return next((step for step in fault.menders if step not in undone), None)


def _size(past: Past, checked: Iterable[CheckedStep]) -> int:
    """The values that were handed to a model, each file counted as it was when that first happened."""
    seen: set[str] = set()
    total, largest = 0, 1
    for one in checked:
        total += sum(size for name, size in one.sizes.items() if name not in seen)
        seen.update(past.changed[one.step])
        largest = max(largest, one.size)
    return max(total, largest)


def _score(deletion: float, corruption: float) -> Score:
    deletion = min(round(deletion, 6), 1.0)
    corruption = min(round(corruption, 6), 1 - deletion)
    return Score(round(1 - deletion - corruption, 6), deletion, corruption)
