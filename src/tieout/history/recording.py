"""Add a step to a history, or drop its oldest."""

from __future__ import annotations

import contextlib
import sqlite3
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history import store
from tieout.history.past import Past, no_history, step_of
from tieout.history.store import Entry, Store
from tieout.history.workspace import Workspace
from tieout.timeline import Pruned, Recorded


def snapshot(workspace: Workspace, contract: Contract | None, note: str) -> Recorded:
    """With a contract, what changed since the last step is a model's work. Without, it is a person's."""
    with workspace.locked() as history, history.transaction():
        entries = history.entries()
        if contract and not any(entry.whole for entry in entries):
            raise no_history(workspace.root)
        survey = workspace.survey(history, whole=True, keep=True)
        changes = store.difference(history.state(history.last_id()), survey.state)
        new = bool(changes) or not entries
        if new:
            entry = Entry(history.last_id() + 1, "model" if contract else "person", contract or Contract(), note, True)
            history.add(entry, changes)
        else:
            entry = replace(entries[-1], whole=True)
            history.relabel(entry)
        step = step_of(entry, history.changes(entry.id))
    return Recorded(str(workspace.root), step, new, too_large=tuple(survey.too_large))


def amend(workspace: Workspace, contract: Contract | None, note: str) -> Recorded:
    """Say anew who made the last step, and on what request."""
    with workspace.locked() as history, history.transaction():
        entries = history.entries()
        if not entries:
            raise no_history(workspace.root)
        last = entries[-1]
        if last.actor == "tieout" or last.receipt is not None:
            raise TieoutError(f"step {last.id} was made by tieout, and cannot be amended")
        if contract and not any(entry.whole for entry in entries[:-1]):
            raise TieoutError(f"step {last.id} is the first snapshot, so there is nothing to check it against")
        entry = replace(last, actor="model" if contract else "person", contract=contract or Contract())
        entry = replace(entry, note=note or last.note)
        history.relabel(entry)
        return Recorded(str(workspace.root), step_of(entry, history.changes(entry.id)), new=False)


def prune(workspace: Workspace, keep: int | None, days: int | None, force: bool) -> Pruned:
    database = workspace.folder / store.DATABASE
    with Past.with_present(workspace) as past:
        first = _first_to_keep(past, keep, days)
        if first > past.first and not force:
            _refuse_to_drop_findings(past, first)
    with workspace.locked() as history:
        size = database.stat().st_size
        if dropped := sum(entry.id < first for entry in history.entries()):
            _drop_before(history, first)
        return Pruned(str(workspace.root), dropped, first, max(0, size - database.stat().st_size))


def _first_to_keep(past: Past, keep: int | None, days: int | None) -> int:
    """The state before the oldest step that is kept stays too, so that this step can be checked and undone."""
    kept = [past.last_recorded + 1 - (keep or 0)]
    if days is not None:
        now = datetime.now(UTC)
        since = (now - timedelta(min(days, now.toordinal() // 2))).strftime("%Y-%m-%dT%H:%M:%SZ")
        kept += [entry.id for entry in past.entries.values() if entry.time > since]
    return max(past.first, min(kept) - 1)


def _refuse_to_drop_findings(past: Past, first: int) -> None:
    from tieout.history.drift import checked_steps  # late: a snapshot needs no checker

    if faulty := [step.id for step in checked_steps(past, past.first, until=first) if step.standing]:
        raise TieoutError(
            f"a finding still stands in step {faulty[0]}, and pruning would drop the last copy of what it damaged. "
            "Mend, undo or accept it (see `tieout log`), or use --force"
        )


def _drop_before(history: Store, first: int) -> None:
    entries = history.entries()
    if any(entry.whole for entry in entries):
        history.relabel(replace(next(entry for entry in entries if entry.id == first), whole=True))
    history.start_at(first)
    with contextlib.suppress(sqlite3.OperationalError):  # with no room to compact, later steps reuse the free pages
        history.compact()
