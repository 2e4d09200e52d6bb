"""Files with nothing in them."""

import pytest
from checking import ORDERS, check, check_files, only, quiet

OTHERS = {"orders.csv": ORDERS}


@pytest.mark.parametrize("name", ["pkg/__init__.py", ".nojekyll", "export.csv", "logo.png"])
def test_an_empty_file_that_comes_or_goes_is_a_finding(name):
    only(check_files(OTHERS, OTHERS | {name: ""}), name, "invented")
    only(check_files(OTHERS | {name: ""}, OTHERS), name, "lost")


def test_an_empty_file_may_move_or_be_deleted_on_request():
    quiet(check_files({"a/.keep": "", "b/.keep": ""}, {"c/.keep": "", "d/.keep": ""}), "moved")
    quiet(check_files({"notes.txt": ""}, {}, "Delete notes.txt"), "removed")


def test_a_new_file_that_was_asked_for_but_is_empty_is_not_verified():
    report = check_files(OTHERS, OTHERS | {"summary.md": ""}, "Add summary.md")
    assert report.verdict == "partly-verified" and "empty" in report.unverified[0].message


@pytest.mark.parametrize(
    ("name", "empty", "filled"), [("a.json", "{}", '{"a": 1}'), ("a.json", "[]", '[{"a": 1}]'), ("a.yml", "{}", "a: 1")]
)
def test_filling_or_emptying_brackets_is_one_finding(name, empty, filled):
    only(check(name, empty, filled), "1", "invented")
    only(check(name, filled, empty), "1", "lost")


@pytest.mark.parametrize(("before", "after"), [("{}", "[]"), ("[]", "-1"), ("{}", "[1]")])
def test_empty_brackets_of_another_kind_are_a_change(before, after):
    only(check("a.json", before, after), before, "changed")
