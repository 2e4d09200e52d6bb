"""Run `tieout.check` on documents written out in a test, and say what its report must be."""

import tempfile
from pathlib import Path
from typing import Any

import tieout
from tieout.report import Finding, Report

Files = dict[str, str | bytes]

ORDERS = """\
id,customer,region,ordered,quantity,price
A-101,Harlow Tools,north,2024-01-15,3,129.50
A-102,Brandt Schmiede,south,2024-02-03,12,48.25
A-103,Okafor & Sons,west,2024-02-27,40,7.80
A-104,Lindqvist Marine,north,2024-03-19,2,615.00
A-105,Pereira Foods,south,2024-04-21,150,10.65
A-106,Tanaka Optics,west,2024-05-16,7,980.40
A-107,Moreau Textiles,north,2024-06-18,5,212.75
A-108,Novak Glass,south,2024-07-30,18,14.10
A-109,Castillo Paper,west,2024-08-14,26,33.35
A-110,Whitfield Dairy,north,2024-09-25,9,71.90
A-111,Ibrahim Metals,south,2024-10-13,64,5.45
A-112,Duarte Ceramics,west,2024-11-29,11,356.20
"""
HEADER, *ROWS = (line.split(",") for line in ORDERS.splitlines())


def table(rows: list[list[str]], header: list[str] = HEADER) -> str:
    return "".join(",".join(row) + "\n" for row in (header, *rows))


def edit(text: str, old: str, new: str) -> str:
    """Replace text that occurs exactly once, so that no fault is planted in vain or twice."""
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times"
    return text.replace(old, new)


def without(text: str, words: str) -> str:
    """Drop the one line that has these words."""
    (line,) = (line for line in text.splitlines(keepends=True) if words in line)
    return edit(text, line, "")


def check_files(before: Files, after: Files, asked: str = "", **contract: Any) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        sides = Path(folder, "before"), Path(folder, "after")
        for side, files in zip(sides, (before, after), strict=True):
            side.mkdir()
            for name, data in files.items():
                (side / name).parent.mkdir(parents=True, exist_ok=True)
                (side / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tieout.check(*sides, asked=asked, **contract)


def check(name: str, before: str | bytes, after: str | bytes, asked: str = "", **contract: Any) -> Report:
    """Check one file that was edited in place."""
    return check_files({name: before}, {name: after}, asked, **contract)


def quiet(report: Report, *patterns: str) -> None:
    """There is no finding, and patterns of these kinds are listed."""
    __tracebackhide__ = True
    assert not report.findings, f"expected no finding: {_told(report)}"
    assert {pattern.kind for pattern in report.patterns} >= set(patterns), f"expected {patterns}: {_told(report)}"


def only(report: Report, about: str = "", *kinds: str) -> Finding:
    """The one finding, which says or quotes `about`, and is of one of these kinds if any is given."""
    __tracebackhide__ = True
    assert len(report.findings) == 1, f"expected one finding: {_told(report)}"
    (finding,) = report.findings
    quoted = [f"{place.file} {place.text}" for place in (finding.before, finding.after) if place]
    assert about in " ".join([finding.message, *quoted]), f"expected a finding about {about!r}: {_told(report)}"
    assert not kinds or finding.kind in kinds, f"expected {' or '.join(kinds)}: {_told(report)}"
    return finding


def _told(report: Report) -> str:
    findings = [f"{finding.kind}: {finding.message}" for finding in report.findings]
    return f"findings {findings}, patterns {[f'{pattern.kind} {pattern.summary}' for pattern in report.patterns]}"
