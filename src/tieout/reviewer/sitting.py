"""One person's review: what the page shows, and what each of its buttons does."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from tieout.errors import TieoutError
from tieout.render import wording
from tieout.render.page import MAX_FINDINGS, Version, to_html
from tieout.render.page.markup import Content, Html, tag
from tieout.report import Finding, Report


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
    keys: Sequence[tuple[str, str]] = (("a", "accept"), ("m", "mend"))

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.view = subject.look()
        self._news = "Accept a finding to let it stand, or mend it in the edited file."
        self._reasons: dict[str, str] = {}

    def page(self) -> str:
        self.view = view = self._subject.look()
        return to_html(view.report, view.before, view.after, asked=view.asked, controls=self)

    def decide(self, choice: str, identifier: str) -> str:
        """Carry out a choice. Returns the id of the element at which the page should open next."""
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
        return f"Mended {wording.counted(mended, 'finding')}{failed}. “tieout undo” takes it back."

    def choices(self, finding: Finding) -> Content:
        reason = self._reasons.get(finding.id)
        return _form(
            tag("p", f"Could not mend this: {reason}.", role="alert") if reason else None,
            tag("input", type="hidden", name="id", value=finding.id),
            _button("accept", "Accept", key="a"),
            _button("mend", "Mend", key="m", is_main=finding.level == "damage" and not reason),
        )

    def second_thoughts(self, finding: Finding) -> Content:
        return _form(tag("input", type="hidden", name="id", value=finding.id), _button("reopen", "Reopen"))

    def toolbar(self, report: Report) -> Content:
        form = _form(
            tag("p", self._news, role="status"),
            _button("mend-all", "Mend all damage") if wording.has_damage(report) else None,
            _button("finish", "Finish", is_main=not report.findings),
        )
        return tag("div.toolbar", tag("div", form))


def _form(*content: Content) -> Html:
    return tag("form.choices", content, method="post", action="decide")


def _button(choice: str, label: str, *, key: str | None = None, is_main: bool = False) -> Html:
    return tag("button.main" if is_main else "button", label, name="choice", value=choice, aria_keyshortcuts=key)
