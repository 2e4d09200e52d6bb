"""One turn of an agent, which is one step of the history: its check, and its review."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tieout import checker, sources
from tieout.api.history import accept
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history import Workspace
from tieout.history.past import Past, no_history
from tieout.history.store import Entry
from tieout.report import Finding, Report
from tieout.triage import checking
from tieout.triage.scope import recorded
from tieout.triage.sorting import Files, sort

if TYPE_CHECKING:
    from tieout.reviewer import Outcome, View


def check_turn(root: str, entry: Entry, before: Files, after: Files, *, details: bool = False) -> Report:
    """The check that the step's receipt describes, with the new violations of any rule books named there."""
    if (scope := recorded(entry.receipt)) is None:
        return checker.compare(before, after, entry.contract, details=details)
    report = checking.examine(before, after, entry.contract, scope, details=details).report
    if books := [os.path.join(root, book) for book in (entry.receipt or {}).get("rules", ())]:
        files = sort(before, after, Contract(), scope._replace(code="guards"))
        violations = _violations(root, books, files.documents.before, files.documents.after | files.fresh)
        report = replace(report, findings=(*report.findings, *violations))
    return report


def _violations(root: str, books: Sequence[str], before: Files, after: Files) -> list[Finding]:
    from tieout import rulebook  # late: most projects have no book
    from tieout.api.rules import load_rules
    from tieout.api.waiting import wait_for

    rules = load_rules(books)
    # A book quotes the terms that it bans.
    own = {os.path.realpath(book) for book in {rule.book for rule in rules}}
    olds, news = (
        {name: data for name, data in side.items() if os.path.realpath(os.path.join(root, name)) not in own}
        for side in (before, after)
    )

    async def find() -> list[Finding]:
        return await rulebook.stage(rules)(olds, news)

    return wait_for(find())


class StepReview:
    """A step's files as they were before it, against the same files as they are now."""

    def __init__(self, step: int, path: str | os.PathLike[str] = ".") -> None:
        workspace = Workspace.find(path)
        if workspace is None:
            raise no_history(os.path.abspath(path))
        self._workspace, self._step = workspace, step
        self.pair, self._entry = self._read()
        self._report = self._check()

    def _read(self) -> tuple[sources.Pair, Entry]:
        with Past.with_present(self._workspace) as past:
            entry = past.entry(self._step)
            if self._step == past.first:
                raise TieoutError(f"step {self._step} is the first in the history, so there is nothing to compare")
            before, after = past.sides(past.changed[self._step], self._step - 1, past.last)
        label = f"step {self._step - 1}"
        return sources.Pair(sources.Side(before, label, f"{label}:"), sources.Side(after, "now", "")), entry

    def _check(self) -> Report:
        root = str(self._workspace.root)
        return check_turn(root, self._entry, self.pair.before.files, self.pair.after.files, details=True)

    def serve(self, port: int, ready: Callable[[str], object]) -> Report:
        from tieout.reviewer import serve  # late, like all below: a hook has no use for them

        return serve(self, port, ready)

    def look(self) -> View:
        from tieout.render import Origin
        from tieout.render.page import Version
        from tieout.reviewer import View

        if (pair := self._read()[0]) != self.pair:
            self.pair = pair
            self._report = self._check()
        before, after = (Version(Origin(side.label, side.prefix), side.files) for side in pair)
        return View(self._report.accepting(self._workspace.accepted()), before, after, self._entry.contract.asked)

    def accept(self, identifier: str) -> None:
        accept([identifier], self._workspace.root)

    def reopen(self, identifier: str) -> None:
        accept([identifier], self._workspace.root, forget=True)

    def mend(self, identifiers: Collection[str] | None) -> Outcome:
        from tieout.mender import mend
        from tieout.reviewer import Outcome

        root, contract = self._workspace.root, self._entry.contract
        if identifiers is None:
            standing = self._report.accepting(self._workspace.accepted()).findings
            identifiers = [finding.id for finding in standing if finding.level == "damage"]
        before, after = self._mendable()
        mending = mend(before, after, contract, pick=identifiers, may_write=lambda name: not (root / name).is_symlink())
        names = [name for name in {**after, **mending.files} if after.get(name) != mending.files.get(name)]
        changes, expected = ({root / name: side.get(name) for name in names} for side in (mending.files, after))
        if names:
            note = f"review: mended step {self._step}"
            self._workspace.write(changes, expected, actor="tieout", asked=contract, note=note)
        unknown = f"change it by hand; `tieout undo {self._step} --out FOLDER` gives the old file"
        reasons = {} if names else dict.fromkeys(identifiers, unknown)
        return Outcome(len(mending.mends), reasons | {left.finding.id: left.reason for left in mending.unmended})

    def _mendable(self) -> tuple[Mapping[str, bytes], Mapping[str, bytes]]:
        """The files that got the full check, which is the one that the mender goes by."""
        before, after = (side.files for side in self.pair)
        scope = recorded(self._entry.receipt)
        return sort(before, after, self._entry.contract, scope).documents if scope else (before, after)
