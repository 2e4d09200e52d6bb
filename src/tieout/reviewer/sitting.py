"""One person's review: what the page shows, and what each of its buttons does."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from tieout.errors import TieoutError
from tieout.nouns import counted
from tieout.render import wording
from tieout.render.page import MAX_FINDINGS, Version, to_html
from tieout.render.page.markup import Content, tag
from tieout.report import Finding, Report
from tieout.reviewer.controls import button, form, toolbar


class View(NamedTuple):
    """The two sides as they are now, and their check."""

    report: Report
    before: Version
    after: Version
    asked: str = ""


class Outcome(NamedTuple):
    mended: int
    reasons: Mapping[str, str]  # why a finding was not mended, by its id


class Subject(Protocol):
    """The files under review."""

    def look(self) -> View: ...

    def accept(self, identifier: str) -> None: ...

    def reopen(self, identifier: str) -> None: ...

    def mend(self, identifiers: Collection[str] | None) -> Outcome:
        """Mend the files as they were at the last look. None means all the damage."""


class Sitting:
    offered = frozenset({"accept", "mend", "mend-all", "reopen"})
    keys: Sequence[tuple[str, str]] = (("a", "accept"), ("m", "mend"))

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.view = subject.look()
        self._news = "Accept a finding to let it stand, or mend it in the edited file."
        self._reasons: dict[str, str] = {}

    def page(self) -> str:
        self.view = view = self._subject.look()
        return to_html(view.report, view.before, view.after, asked=view.asked, controls=self)

    def decide(self, fields: Mapping[str, str]) -> str:
        choice, identifier = fields["choice"], fields.get("id", "")
        shown = [finding.id for finding in wording.most_serious(self.view.report.findings, MAX_FINDINGS)]
        try:
            self._news = self._carry_out(choice, identifier)
            self.view = self._subject.look()
        except TieoutError as error:
            self._news = f"That did not work: {error}"
        left = min(len(self.view.report.findings), MAX_FINDINGS)
        return f"finding-{min(shown.index(identifier) + 1, left)}" if left and identifier in shown else "verdict"

    def _carry_out(self, choice: str, identifier: str) -> str:
        # The files may have changed under the page, or another tab may have settled the finding.
        seen, self.view = self.view, self._subject.look()
        if choice == "mend-all":
            if seen.report.findings != self.view.report.findings:
                return "The files have changed since the page was shown, so nothing was done."
            return self._mend(None)
        among = self.view.report.accepted if choice == "reopen" else self.view.report.findings
        if identifier not in {finding.id for finding in among}:
            return "That finding is no longer there, so nothing was done."
        if choice == "mend":
            return self._mend([identifier])
        if choice == "reopen":
            self._subject.reopen(identifier)
            return "The finding counts again."
        self._subject.accept(identifier)
        return "Accepted. It will not count in later checks."

    def _mend(self, identifiers: Collection[str] | None) -> str:
        mended, reasons = self._subject.mend(identifiers)
        self._reasons |= reasons
        if not mended:
            return "That could not be mended, so no file was changed."
        failed = f", and could not mend {len(reasons):,}" if reasons else ""
        return f"Mended {counted(mended, 'finding')}{failed}. “tieout undo” takes it back."

    def choices(self, finding: Finding) -> Content:
        reason = self._reasons.get(finding.id)
        return form(
            tag("p", f"Could not mend this: {reason}.", role="alert") if reason else None,
            tag("input", type="hidden", name="id", value=finding.id),
            button("accept", "Accept", key="a"),
            button("mend", "Mend", key="m", is_main=finding.level == "damage" and not reason),
        )

    def second_thoughts(self, finding: Finding) -> Content:
        return form(tag("input", type="hidden", name="id", value=finding.id), button("reopen", "Reopen"))

    def toolbar(self, report: Report) -> Content:
        return toolbar(
            self._news,
            button("mend-all", "Mend all damage") if wording.has_damage(report) else None,
            button("finish", "Finish", is_main=not report.findings),
        )

    def farewell(self) -> str:
        return wording.verdict(self.view.report)
