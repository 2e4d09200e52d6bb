"""`tieout.snapshot()`, `log()`, `undo()`, `prune()` and `accept()`, and the history's part in `check()`.

Each takes any `path` inside the workspace. The history is imported late, as most checks have none.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from tieout import history, sources
from tieout.api.checking import contract_of
from tieout.api.paths import PathName
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.report import Report, Unverified

if TYPE_CHECKING:
    from tieout.history import Workspace
    from tieout.timeline import Log, Pruned, Recorded, Step

R = TypeVar("R", bound=Report)


def snapshot(
    path: PathName = ".",
    *,
    asked: str = "",
    allow: Iterable[str] = (),
    keep: Iterable[str] = (),
    exact: bool = False,
    dates: str = "",
    decimal: str = "",
    delegated: bool = False,
    note: str = "",
    amend: bool = False,
) -> Recorded:
    """Record the files as they are now, starting a history if there is none.

    What changed since the last step is a person's work, unless `delegated`, a request or a limit is given. Then it
    is a model's, and is held to them. `amend` records nothing, and says this of the last step.
    """
    from tieout.history import recording

    contract = contract_of(asked, allow, keep, exact, dates, decimal)
    terms = contract if delegated or asked or contract.allow or contract.keep or exact else None
    if amend:
        return recording.amend(_existing(path), terms, note)
    return recording.snapshot(_existing(path) if terms else history.Workspace.at(_real(path)), terms, note)


def log(path: PathName = ".", *, find: str | None = None) -> Log:
    """Every step, with each delegated one checked and the drift after it.

    With `find`, nothing is checked, and the result has the steps in which that value came or went.
    """
    from tieout.history.past import Past
    from tieout.timeline import Log

    if find is not None and not find.strip():
        raise TieoutError("the value to find is empty")
    workspace = _existing(path)
    with Past.with_present(workspace) as past:
        if find is None:
            from tieout.history.drift import checked_steps

            return Log(str(workspace.root), checked_steps(past, past.first))
        from tieout.history.search import sightings

        found = tuple(sightings(past, find))
        return Log(str(workspace.root), tuple(past.step(sighting.step) for sighting in found), find, found)


def undo(step: int | None = None, path: PathName = ".", *, out: PathName | None = None) -> Recorded:
    """Take back one step as a new step, keeping all that came after it. Raises TieoutError where the two conflict.

    With no `step`, it is the last that a model or tieout made, or failing that the last of all. `out` leaves the
    workspace alone, and writes the step's files as they were before it into that folder, which must be new or empty.
    """
    from pathlib import Path

    from tieout.history import undoing

    if out is not None:
        return undoing.copy_out(_existing(path), step, Path(out))
    return undoing.undo(_existing(path), step)


def prune(path: PathName = ".", *, keep: int | None = None, days: int | None = None, force: bool = False) -> Pruned:
    """Drop the steps that are neither among the last `keep` nor from the last `days` days.

    Refuses to drop a step whose findings stand, except under `force`.
    """
    from tieout.history import recording

    if keep is None and days is None:
        raise TieoutError("say which steps stay, with --keep or --days")
    if min(keep or 0, days or 0) < 0:
        raise TieoutError("--keep and --days cannot be negative")
    return recording.prune(_existing(path), keep, days, force)


def less_accepted(report: R, path: PathName) -> R:
    """The report, in which the findings that were accepted for files at `path` no longer count."""
    try:
        workspace = history.Workspace.find(path) if report.findings else None
        return cast(R, report.accepting(workspace.accepted())) if workspace else report
    except TieoutError as error:  # a damaged history must not cost the report
        return replace(report, unverified=(*report.unverified, Unverified(f"no finding counts as accepted: {error}")))


def accept(ids: Iterable[str] = (), path: PathName = ".", *, forget: bool = False) -> dict[str, str]:
    """Remember that these findings are fine, or under `forget` that they no longer are.

    Returns all the accepted ids, each with the time of its acceptance. With no `ids`, that is all it does.
    """
    given = [ids] if isinstance(ids, str) else list(ids)
    if wrong := [id for id in given if not re.fullmatch("[0-9a-f]{10}", id)]:
        raise TieoutError(f"'{wrong[0]}' is not the id of a finding, which is ten characters such as 3fa91c07be")
    workspace = (history.Workspace.at if given and not forget else history.Workspace.find)(_real(path))
    accepted = {}
    if workspace:
        with workspace.locked() as stored, stored.transaction():
            if not forget:
                stored.accept(given)
            accepted = stored.accepted()
            if forget and accepted.keys() >= set(given):
                stored.forget(given)
                return stored.accepted()
    if unknown := [id for id in given if id not in accepted]:
        raise TieoutError(f"{unknown[0]} is not an accepted finding")
    return accepted


class Since(NamedTuple):
    report: Report
    pair: sources.Pair  # the files that differ between that step and now
    steps: tuple[Step, ...]


def check_since(step: int, contract: Contract, path: PathName = ".", *, details: bool = False) -> Since:
    """The findings that stand, of all delegated steps after `step` and of the changes not yet recorded.

    Each step is held to its own request. `contract.asked` is the request behind the changes not yet recorded, and the
    rest of `contract` applies to every step.
    """
    from tieout.history import span
    from tieout.history.past import Past

    workspace = _existing(path)
    with Past.with_present(workspace) as past:
        found = span.check_since(past, step, contract, details=details)
    before = sources.Side(found.before, f"step {step}", f"step {step}:")
    return Since(found.report, sources.Pair(before, sources.Side(found.after, "now", "")), found.steps)


def _real(path: PathName) -> PathName:
    if not os.path.exists(path):
        raise TieoutError(f"cannot read {os.fspath(path)}: No such file or directory")
    return path


def _existing(path: PathName) -> Workspace:
    from tieout.history.past import no_history

    workspace = history.Workspace.find(_real(path))
    if workspace is None:
        raise no_history(os.path.abspath(path))
    return workspace
