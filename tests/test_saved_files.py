"""However a table was saved, an edit of it gives the report that the clean table gives."""

from functools import cache

import pytest
from checking import check, check_files, only, quiet
from saving import ORDERS, STYLES, TASKS, Style


def report_of(style, task, faulty):
    return check_files({style.name: style.save(ORDERS)}, task.edit(style, faulty), task.asked)


def gist(report, task):
    # A title adds patterns of its own: it is repeated by a split, and left behind by a conversion.
    kinds = {pattern.kind for pattern in report.patterns} - {"framed", "dropped"}
    figures = [pattern.summary for pattern in report.patterns if pattern.kind == task.pattern]
    summary = figures if task.pattern not in ("respelled", "edited") else None
    return kinds, summary, [(finding.kind, finding.level) for finding in report.findings], report.unverified


@cache
def clean(name, faulty):
    return report_of(Style(), TASKS[name], faulty)


@pytest.mark.parametrize("name", TASKS)
def test_the_clean_table(name):
    quiet(clean(name, False), TASKS[name].pattern)
    assert clean(name, False).verdict == "ties-out"
    only(clean(name, True), TASKS[name].fault)


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_clean_report(style):
    for name, task in TASKS.items():
        # The faulty edit holds the faithful one: a false alarm would be a second finding.
        report = report_of(STYLES[style], task, True)
        assert gist(report, task) == gist(clean(name, True), task), name
        only(report, task.fault)


@pytest.mark.parametrize(
    ("style", "task", "expected"),
    [
        ("thousands points", "scale", "2.521,13"),
        ("thousands apostrophes", "scale", "2'521.13"),
        ("01/15/2024", "shift", "02/13/2024"),
        ("1/15/24", "shift", "2/13/24"),
        ("15. Januar 2024", "shift", "13. Februar 2024"),
        ("Monday, January 15, 2024", "shift", "Tuesday, February 13, 2024"),
        ("1/15/2024 12:00:00 AM", "shift", "2/13/2024 12:00:00 AM"),
    ],
)
def test_an_expected_value_is_spelled_as_the_file_spells_it(style, task, expected):
    assert only(report_of(STYLES[style], TASKS[task], True)).expected == expected


def test_a_short_piece_is_read_in_the_encoding_of_its_source():
    rows = ["城市,人口", "北京,2189", "上海,2487", "广州,1868", "深圳,1756", "涪陵,111"]
    before = "\n".join(["city,people", *rows[1:]]).encode("gbk")
    after = "\n".join(["city,people", "鄱阳,118"]).encode("gbk")
    quiet(check("a.csv", before + "\n鄱阳,118".encode("gbk"), after, "Keep only 鄱阳", allow=["remove"]))


def test_a_change_of_legacy_encoding_is_still_damage():
    text = "city,people\n北京,2189\n上海,2487\n天津,1386\n"
    only(check("a.csv", text.encode("gbk"), text.encode("big5")), "encoding changed", "bytes")
