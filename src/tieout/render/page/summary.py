"""The top of the page: the verdict in plain words, the request, and the figures."""

from __future__ import annotations

from tieout.nouns import counted
from tieout.render import wording
from tieout.render.page.markup import Content, Html, tag
from tieout.report import Report


def headline(report: Report) -> str:
    voice, is_edit = wording.voice(report), wording.is_edit(report)
    if report.findings:
        count = len(report.findings)
        if not is_edit:
            return f"{counted(count, voice.noun)} to look at"
        if wording.has_damage(report):
            return f"{counted(count, 'problem')} to look at before you use this edit"
        return f"{counted(count, 'change')} that nothing explains"
    if wording.is_cut_short(report):
        return "The check could not be finished"
    if report.unverified:
        return "No problems found, but not everything could be checked"
    if not is_edit:
        return voice.clean.rstrip(".")
    return "The edit ties out" if wording.has_changes(report) else "Nothing changed"


def verdict(report: Report, asked: str) -> Html:
    tone, sign = (
        ("damage", "✕")
        if wording.has_damage(report)
        else ("good", "✓")
        if report.verdict == "ties-out"
        else ("unexplained", "?")
    )
    return tag(
        f"section.card.verdict.{tone}",
        tag("span.sign", sign, aria_hidden="true"),
        tag("div.words", tag("h1", headline(report)), tag("p", " ".join(_explanation(report))), _request(asked)),
        _figures(report),
        id="verdict",
    )


def _explanation(report: Report) -> list[str]:
    accepted = [f"A person has accepted {counted(len(report.accepted), 'finding')}."] * bool(report.accepted)
    if not wording.is_edit(report):
        return ["Some of it needs a person's reading: see “Not verified”."] * bool(report.unverified) + accepted
    damage = sum(finding.level == "damage" for finding in report.findings)
    unexplained = len(report.findings) - damage
    said = []
    if damage:
        said.append(f"Content was lost or spoiled in {counted(damage, 'place')}.")
    if unexplained:
        them = "it" if unexplained == 1 else "them"
        which = counted(unexplained, "other change") if damage else "It" if unexplained == 1 else "They"
        said.append(f"{which} may be fine, but nothing shows that anyone asked for {them}.")
    if wording.is_cut_short(report):
        said.append("A search stopped at its limit, so a fault may have gone unseen.")
    elif report.unverified:
        said.append("Some of the edit needs a person's reading: see “Not verified”.")
    elif not wording.has_changes(report):
        said.append("The two versions are the same.")
    else:
        said.append(
            "The rest is accounted for." if report.findings or report.accepted else "Every change is accounted for."
        )
    return said + accepted


def _request(asked: str) -> Content:
    return tag("p.asked", tag("b", "Asked for"), tag("span", asked, dir="auto")) if asked.strip() else None


def _figures(report: Report) -> Content:
    records, score = report.records, report.score
    if not records.total or not wording.is_edit(report):
        return None
    nouns = counted(records.total, records.noun).partition(" ")[2]
    figures = (
        (f"{nouns} accounted for", f"{records.accounted:,} of {records.total:,}"),
        ("of values intact", wording.preserved(score)),
        ("lost", wording.share(score.deletion)),
        ("wrong", wording.share(score.corruption)),
    )
    return tag("ul.figures", (tag("li", tag("b", value), f" {label}") for label, value in figures))
