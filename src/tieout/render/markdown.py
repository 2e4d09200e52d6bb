"""Markdown for a pull request.

Whatever comes from a document goes in a code span or a code block. Only there is it safe from every reading that a
host gives to text: markup, HTML, bare links, @mentions, #references and emoji codes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from tieout.render import wording
from tieout.render.screen import Screen
from tieout.render.wording import Origin, Origins
from tieout.report import Finding, Location, Pattern, Report

# GitHub takes 65,536 characters in a comment. Counted in bytes, with room for a bot's own words.
MAX_BYTES = 60_000
_SIDE_BYTES = 6_000  # each for the patterns and for what was not verified
_RESERVE = 500  # for headings, the score, and the lines that say what was left out
_MAX_SPAN = 700
_MAX_QUOTED_LINES = 8
_MARKS = {"damage": "✗", "unexplained": "?"}


def to_markdown(report: Report, before: Origin, after: Origin, *, everything: bool = False) -> str:
    """Fits a comment, unless `everything` is asked for."""
    origins = Origins(before, after)
    tally = f": {_tally(report)}" if report.records.total else ""
    head = f"### tieout: {wording.verdict(report)}\n\n{_code(origins.title(report))}{tally}"
    side_room = None if everything else _SIDE_BYTES
    is_edit = wording.is_edit(report)
    heading = "Patterns" if is_edit else wording.voice(report).heading
    patterns = _section(heading, map(_pattern, report.patterns), len(report.patterns), side_room)
    unverified = _section("Not verified", _unverified(report, origins), len(report.unverified), side_room)
    room = None if everything else MAX_BYTES - _RESERVE - _size(head + patterns + unverified)
    damage_first = sorted(report.findings, key=lambda finding: finding.level != "damage")
    findings = _section(
        "Findings", (_finding(each, origins, is_edit) for each in damage_first), len(damage_first), room
    )
    score = wording.shares(report.score).replace("<", "&lt;") if wording.has_changes(report) and is_edit else ""
    return "\n\n".join(filter(None, (head, findings, unverified, patterns, score))) + "\n"


def _tally(report: Report) -> str:
    # In a tree, what a record is called can come from the document.
    said = wording.tally(report.records)
    return said if re.fullmatch("[a-z ]{1,30}", report.records.noun) else _code(said)


def _section(title: str, items: Iterable[str], count: int, room: int | None) -> str:
    """A list of as many whole items as there is room for."""
    shown: list[str] = []
    used = 0
    for item in items:
        used += _size(item) + 1
        if room is not None and used > room:
            shown.append(f"- … and {count - len(shown):,} more. `--all` lists them.")
            break
        shown.append(item)
    return "\n".join([f"#### {title}", "", *shown]) if shown else ""


def _finding(finding: Finding, origins: Origins, is_edit: bool) -> str:
    place = origins.of_finding(finding)
    lead = f"- {_MARKS[finding.level]} {_kind(finding.kind)}" + (f" at {_code(place)}" if place else "")
    lines = [f"{lead}: {_code(finding.message)} (id {_code(finding.id)})"]
    quoted = [*_quote("-", finding.before), *_quote("+", None if finding.kind in wording.LOSSES else finding.after)]
    if not is_edit:
        quoted = [line.removeprefix("+ ") for line in quoted]
    if quoted:
        fence = _fence(quoted, 3)
        lines += [f"  {line}" for line in (fence + ("diff" if is_edit else "text"), *quoted, fence)]
    return "\n".join(lines)


def _quote(sign: str, location: Location | None) -> list[str]:
    lines = location.text.expandtabs(4).split("\n") if location and location.text else []
    if len(lines) > _MAX_QUOTED_LINES:
        lines[_MAX_QUOTED_LINES - 1 :] = ["…"]
    return [f"{sign} {Screen().escape(line)}" for line in lines]


def _pattern(pattern: Pattern) -> str:
    reach = wording.reach(pattern)
    return f"- {_kind(pattern.kind)} {_code(pattern.summary)}" + (f", {reach}" if reach else "")


def _unverified(report: Report, origins: Origins) -> Iterator[str]:
    for item in sorted(report.unverified, key=lambda item: not item.cut_short):
        place = origins.where(report, item.where)
        yield f"- {_code(item.message)}" + (f" at {_code(place)}" if place else "")


def _kind(kind: str) -> str:
    return f"**{kind}**" if re.fullmatch("[a-z]+", kind) else _code(kind)


def _code(text: str) -> str:
    text = Screen().escape(text).strip() or "…"
    if len(text) > _MAX_SPAN:
        text = text[: _MAX_SPAN - 1] + "…"
    fence, space = _fence([text], 1), " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}"


def _fence(texts: Sequence[str], least: int) -> str:
    """More backticks than stand together in any of the texts."""
    return "`" * max([least, *(len(run) + 1 for text in texts for run in re.findall("`+", text))])


def _size(text: str) -> int:
    return len(text.encode())
