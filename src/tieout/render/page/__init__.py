"""The report as one HTML page that needs nothing else."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from tieout.render import wording
from tieout.render.page import shell, summary
from tieout.render.page.drift import drift
from tieout.render.page.excerpts import Files
from tieout.render.page.marks import clauses, panes
from tieout.render.page.markup import Content, Html, tag
from tieout.render.page.sides import on_its_own, side_by_side
from tieout.render.wording import Origin, Origins
from tieout.report import Finding, Pattern, Report
from tieout.timeline import Step

__all__ = ["MAX_FINDINGS", "Controls", "Version", "content_policy", "document", "to_html", "to_notice"]

# Nobody reads more than these at one sitting, and a browser slows down.
MAX_FINDINGS = 200
MAX_CHANGES = 50  # of each pattern

_ASSETS = ("page.css", "page.js")
_KEYS = (("j", "next finding"), ("k", "previous"))


class Version(NamedTuple):
    """One side of the comparison."""

    origin: Origin
    files: Mapping[str, bytes]


class Controls(Protocol):
    """What a live page adds to the report."""

    keys: Sequence[tuple[str, str]]  # each key, and what it does

    def toolbar(self, report: Report) -> Content: ...

    def choices(self, finding: Finding) -> Content: ...

    def second_thoughts(self, finding: Finding) -> Content:
        """For a finding that was accepted."""


def to_html(
    report: Report,
    before: Version,
    after: Version,
    *,
    asked: str = "",
    steps: Sequence[Step] = (),
    everything: bool = False,
    controls: Controls | None = None,
) -> str:
    """`everything` lifts the caps on findings, and on the changes behind each pattern."""
    origins = Origins(before.origin, after.origin)
    keys = (*_KEYS, *(controls.keys if controls else ())) if report.findings else ()
    main = tag(
        "main",
        summary.verdict(report, asked),
        _findings(report, before, after, everything, controls),
        _unverified(report, origins),
        _patterns(report, origins, everything),
        drift(steps),
        _accepted(report, origins, controls),
    )
    body = (
        tag("header", tag("span.brand", "tieout"), tag("bdi", origins.title(report))),
        main,
        tag("footer", tag("p.keys", (tag("span", tag("kbd", key), f" {does}") for key, does in keys))),
        controls.toolbar(report) if controls else None,
    )
    return document(f"{summary.headline(report)} · {origins.title(report)}", body, has_forms=controls is not None)


def to_notice(title: str, text: str) -> str:
    """A page with one thing to say."""
    body = (
        tag("header", tag("span.brand", "tieout")),
        tag("main", tag("div.card.notice", tag("h1", title), tag("p", text))),
    )
    return document(title, body, has_forms=False)


def content_policy(*, has_forms: bool) -> str:
    return shell.policy(*map(_asset, _ASSETS), has_forms=has_forms)


def document(title: str, body: Content, *, has_forms: bool) -> str:
    return shell.page(title, body, *map(_asset, _ASSETS), has_forms=has_forms)


def _asset(name: str) -> Html:
    return shell.asset(__name__, name)


def _findings(report: Report, before: Version, after: Version, everything: bool, controls: Controls | None) -> Content:
    if not report.findings:
        return None
    origins, olds, news = Origins(before.origin, after.origin), Files(before.files), Files(after.files)
    shown = report.findings if everything else wording.most_serious(report.findings, MAX_FINDINGS)
    cards = [
        tag(
            f"article.card.finding.{finding.level}",
            _heading(finding, number, wording.voice(report).levels[finding.level]),
            side_by_side(finding, *panes(finding, olds, news), origins)
            if wording.is_edit(report)
            else on_its_own(finding, panes(finding, olds, news)[1], after.origin),
            controls.choices(finding) if controls else None,
            id=f"finding-{number}",
            tabindex=-1,
        )
        for number, finding in enumerate(shown, 1)
    ]
    return tag("section", tag("h2", "Findings"), cards, _more(len(report.findings) - len(shown)), id="findings")


def _heading(finding: Finding, number: int, level: str) -> Html:
    title, meaning = wording.explained(finding.kind)
    message = [(tag("span.subject", subject) if subject else None, said) for subject, said in clauses(finding.message)]
    return tag(
        "div.heading",
        tag("span.number", str(number)),
        tag("h3", title, title=meaning),
        tag("span.level", level),
        tag("code.id", finding.id, title="The id that `tieout accept` takes"),
        tag("p.message", message, dir="auto"),
    )


def _unverified(report: Report, origins: Origins) -> Content:
    if not report.unverified:
        return None
    items = [
        tag(
            "li",
            tag("span.level", "Cut short") if item.cut_short else None,
            tag("span", item.message, dir="auto"),
            tag("bdi.place", origins.where(report, item.where)),
        )
        for item in report.unverified
    ]
    lead = tag("p.lead", "tieout could not prove these either way. A person should read them.")
    return tag("section", tag("h2", "Not verified"), lead, tag("ul.card.items", items), id="unverified")


def _patterns(report: Report, origins: Origins, everything: bool) -> Content:
    if not report.patterns:
        return None
    voice = wording.voice(report)
    folded = [_pattern(pattern, origins, everything) for pattern in report.patterns]
    return tag("section", tag("h2", voice.heading), tag("p.lead", voice.lead), tag("div.card", folded), id="patterns")


def _pattern(pattern: Pattern, origins: Origins, everything: bool) -> Html:
    said = (
        tag("span.kind", pattern.kind.capitalize()),
        tag("span.summary", pattern.summary, dir="auto"),
        tag("span.reach.short" if pattern.count < pattern.total else "span.reach", wording.reach(pattern)),
    )
    if not pattern.changes:
        return tag("div.pattern", said)
    shown = pattern.changes if everything else pattern.changes[:MAX_CHANGES]
    items = [
        tag("li", tag("span", change.summary, dir="auto"), tag("bdi.place", origins.place(change.before, change.after)))
        for change in shown
    ]
    return tag(
        "details", tag("summary.pattern", said), tag("ul.items", items), _more(len(pattern.changes) - len(shown))
    )


def _accepted(report: Report, origins: Origins, controls: Controls | None) -> Content:
    if not report.accepted:
        return None
    items = [
        tag(
            "li",
            tag("span", finding.message, dir="auto"),
            tag("bdi.place", origins.of_finding(finding)),
            controls.second_thoughts(finding) if controls else None,
        )
        for finding in report.accepted
    ]
    lead = tag("p.lead", "A person let these stand, so they do not count in the verdict.")
    return tag("section", tag("h2", "Accepted"), lead, tag("ul.card.items", items), id="accepted")


def _more(hidden: int) -> Content:
    return tag("p.more", f"… and {hidden:,} more, which `--all` lists.") if hidden else None
