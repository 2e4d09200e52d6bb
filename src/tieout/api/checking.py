"""`tieout.check()`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tieout import sources
from tieout.contract import NOTATIONS, Contract
from tieout.errors import TieoutError
from tieout.history.sides import load_with_accepted
from tieout.report import Report

if TYPE_CHECKING:
    from tieout.models import Model
    from tieout.models.client import Client
    from tieout.triage.scope import Scope


def check(
    before: str | os.PathLike[str] | None = None,
    after: str | os.PathLike[str] | None = None,
    *,
    asked: str = "",
    allow: Iterable[str] = (),
    keep: Iterable[str] = (),
    exact: bool = False,
    dates: str = "",
    decimal: str = "",
    staged: bool = False,
    revision: str | None = None,
    since: int | None = None,
    project: bool = False,
    model: str | Model | None = None,
    details: bool = False,
) -> Report:
    """Account for every change from `before` to `after`, each a file or a folder.

    With no paths, compare git HEAD (or `revision`, which may be a range) with the work tree, or with the index under
    `staged`. A lone `before` limits that comparison to a path, or names the revision.

    `asked` is the request in the user's words. An entry of `allow` or `keep` is a kind of change, a field, a file
    pattern, an address or text in the document; under `exact`, only what `allow` names may change. `details` lists
    the changes behind each pattern.

    `dates` ("dmy", "mdy" or "ymd") and `decimal` ("point" or "comma") say how to read 03/04/2025 and 1,234 where the
    files themselves do not show it.

    With `since`, a step of the history at or above `before`, check each delegated edit after that step. A `model` reads
    the request for what it allows, and compares the meaning of reworded passages; it is sent those and nothing else.

    `project` checks as the hooks do: generated files are skipped, and source code gets only the guards.

    Findings that were accepted are in `Report.accepted`. Reads no settings file and writes none of the files.
    Raises TieoutError if the check cannot run.
    """
    contract = contract_of(asked, allow, keep, exact, dates, decimal)
    if since is not None:
        from tieout.api import history  # late: it imports this module

        if after is not None or staged or revision is not None or model or project:
            raise TieoutError("since takes one path at most, and no staged, revision, project or model")
        return history.check_since(since, contract, "." if before is None else before, details=details).report
    client = None
    if model:
        from tieout.models.naming import connect

        client = connect(model)
    scope = None
    if project:
        from tieout.triage.scope import Scope

        scope = Scope()
    pair, accepted = load_with_accepted(before, after, staged=staged, revision=revision, skip_merge=project)
    report = check_pair(pair, contract, details=details, client=client, scope=scope)
    return report.accepting(accepted) if accepted else report


def check_pair(
    pair: sources.Pair,
    contract: Contract,
    *,
    details: bool = False,
    client: Client | None = None,
    scope: Scope | None = None,
) -> Report:
    """Check two sides that are already read. With a `scope`, they are two states of a project."""
    if scope:
        if client:
            raise TieoutError("a project is checked without a model")
        from tieout.triage.checking import examine

        return examine(pair.before.files, pair.after.files, contract, scope, details=details).report
    if client:
        from tieout.api.reading import check_with
        from tieout.api.waiting import wait_for

        return wait_for(check_with(client, pair, contract, details=details))
    from tieout.checker import compare  # late, so that `import tieout` and `tieout --version` stay quick

    return compare(pair.before.files, pair.after.files, contract, details=details)


def contract_of(
    asked: str, allow: Iterable[str], keep: Iterable[str], exact: bool, dates: str = "", decimal: str = ""
) -> Contract:
    if not isinstance(asked := asked or "", str):
        raise TypeError(f"the request must be a string, not {type(asked).__name__}")
    for option, given in (("dates", dates), ("decimal", decimal)):
        if given and given not in NOTATIONS[option]:
            raise TieoutError(f"{option} must be one of {', '.join(NOTATIONS[option])}, not {given!r}")
    return Contract(asked, _entries("allow", allow), _entries("keep", keep), exact, dates, decimal)


def _entries(option: str, given: Iterable[str]) -> tuple[str, ...]:
    # A lone string is one entry. Taken letter by letter, it would allow nearly anything.
    entries = (given,) if isinstance(given, str) else tuple(given)
    if not all(entry.strip() for entry in entries):
        raise TieoutError(f"an entry of {option} is empty")
    return entries
