"""However a table was saved, an edit of it gives the report that the clean table gives."""

from decimal import Decimal
from functools import cache

import pytest
from checking import check, check_files, edit, only, quiet
from saving import ORDERS, STYLES, TASKS, Style, altered, as_json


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


def test_accents_stored_apart_are_the_same_letters_in_a_conversion():
    style = Style(suffix=" Socie\u0301te\u0301")
    quiet(check_files({"a.csv": style.save(ORDERS)}, {"a.json": as_json(ORDERS, Style(suffix=" Société"))}))


def test_removing_the_one_odd_line_end_changes_no_other():
    before = "item,count\r\nNails,3\nGlue,4\r\nTape,5\r\n"
    quiet(check("a.csv", before, before.replace("Nails,3\n", ""), "Remove the nails"))
    only(check("a.csv", before, before.replace("3\n", "3\r\n")), "line ends changed", "bytes")


@pytest.mark.parametrize("name", ["thousands spaces", "15. Januar 2024", "15.01.24", "01/15/2024", "dollars"])
def test_values_copied_into_sentences_keep_their_meaning(name):
    style = STYLES[name]

    def listed(orders):
        lines = ("- {1} ({2}) placed {0} on {3}, for {4} units at {5} each\n".format(*style.cells(o)) for o in orders)
        return check_files({"a.csv": style.save(ORDERS)}, {"a.md": "".join(lines)}, "Convert to a Markdown list")

    quiet(listed(ORDERS), "converted")
    only(listed(altered(ORDERS, "A-102", price=Decimal("48.52"))), "A-102")


def test_a_number_left_in_the_old_notation_is_skipped():
    before, after = Style(";").save(ORDERS).decode(), STYLES["decimal comma"].save(ORDERS).decode()
    quiet(check("a.csv", before, after, "Use decimal commas"), "respelled")
    finding = only(check("a.csv", before, edit(after, "48,25", "48.25"), "Use decimal commas"), "A-102", "skipped")
    assert finding.expected == "48,25"


def test_brackets_are_a_sign():
    before = STYLES["brackets"].save(ORDERS)
    quiet(check("a.csv", before, Style().save(ORDERS), "Write the prices as plain numbers"), "respelled")
    unsigned = altered(ORDERS, "A-108", price=Decimal("14.10"))
    only(check("a.csv", before, Style().save(unsigned), "Write the prices as plain numbers"), "A-108")
    only(check_files({"a.csv": before}, {"a.json": as_json(unsigned, Style())}), "A-108")


@pytest.mark.parametrize("name", ["German Excel", "01/15/2024", "15. Januar 2024", "dollars"])
@pytest.mark.parametrize("task", ["JSON, wrong price", "JSON, wrong date", "JSON, lost zero"])
def test_an_export_beside_its_source(name, task):
    source = {STYLES[name].name: STYLES[name].save(ORDERS)}
    report = check_files(source, source | TASKS[task].edit(STYLES[name], True), "Export to JSON")
    only(report, "A-107")
    assert not report.unverified
