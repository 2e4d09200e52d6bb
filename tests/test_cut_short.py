"""A search that stops at its limit says so, and one that need not stop goes on to the end."""

import random

import pytest
from checking import HEADER, ROWS, check, only, quiet, table
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from tieout.checker import derivation, sites, ties
from tieout.checker.sequence import common

REWORD = "Reword this in plain English"


def cut_short(report):
    return [item.message for item in report.unverified if item.cut_short]


def test_a_condition_that_was_not_sought_keeps_the_edit_from_passing(monkeypatch):
    after = table([[*row[:5], f"{float(row[5]) * 2:.2f}"] if row[2] == "north" else row for row in ROWS])
    arguments = "orders.csv", table(ROWS), after, "Double the price in the north"
    assert check(*arguments).verdict == "ties-out"
    monkeypatch.setattr(sites, "_MOST_RECORDS", len(ROWS) - 1)
    report = check(*arguments)
    assert cut_short(report) == ["why some records changed and others not: the search stops at 11 records"]
    assert not report.findings
    assert not report.passes()


@pytest.mark.parametrize(("width", "cut"), [(derivation._MOST_COLUMNS, False), (derivation._MOST_COLUMNS + 1, True)])
def test_a_formula_is_sought_among_so_many_columns(width, cut):
    rng = random.Random(1)
    header = [f"m{at}" for at in range(width)]
    rows = [[str(rng.randint(100, 999)) for _ in header] for _ in range(20)]
    after = [[*row, str(int(row[-1]) * int(row[-2]))] for row in rows]
    report = check("t.csv", table(rows, header), table(after, [*header, "score"]), "Add a score")
    quiet(report, "added")
    assert bool(cut_short(report)) == cut == (not report.passes())
    assert ("×" in report.patterns[0].summary) != cut


def test_a_limit_that_leaves_everything_as_findings_is_only_noted(monkeypatch):
    monkeypatch.setattr(ties, "_MOST_OPEN", 0)
    report = check("orders.csv", table(ROWS), table(ROWS[1:], HEADER), "Remove order A-101")
    only(report, "A-101", "lost")
    assert "the search stops" in report.unverified[0].message
    assert not cut_short(report)


def clauses(wording, count):
    rng = random.Random(1)
    names = ["".join(rng.choices("bdfgklmnprt", k=5)) + "o" for _ in range(count)]
    return [wording.format(name, 1000 + 2 * at, 1001 + 2 * at) for at, name in enumerate(names)]


def test_figures_that_changed_places_are_found_late_in_a_long_rewording():
    before = clauses("The {} depot shall hold {} crates and {} barrels at all times.", 90)
    after = clauses("The {} depot shall always keep {} crates and {} barrels.", 90)
    quiet(check("a.md", "\n\n".join(before), "\n\n".join(after), REWORD), "reworded")
    after[80] = after[80].replace("1160 crates and 1161", "1161 crates and 1160")
    only(check("a.md", "\n\n".join(before), "\n\n".join(after), REWORD), "1160", "swapped")


def test_sentences_that_drift_too_far_apart_are_not_vouched_for():
    before = clauses("The {} depot shall hold {} crates and {} barrels at all times.", 140)
    after = clauses("The {} depot shall always keep {} crates and {} barrels.", 140)
    assert cut_short(check("a.md", " ".join(before), " ".join(after[:70]), REWORD))


def test_a_value_in_the_wrong_record_is_found_far_down_a_table():
    rows = [[f"K{at:04}", "north", "open", "3", f"{at}.25"] for at in range(1300)]
    before = table(rows, ["id", "region", "state", "quantity", "price"])
    report = check("t.csv", before, before.replace("7.25", "88.10", 1), "Set the price of K1250 to 88.10")
    only(report, "the request is about K1250")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.lists(st.integers(0, 4), max_size=70)] * 2)
def test_the_common_subsequence_is_a_longest_one(old, new):
    pairs = common(old, new)
    assert all(old[i] == new[j] for i, j in pairs)
    assert [sorted(set(side)) for side in zip(*pairs, strict=True)] == [list(side) for side in zip(*pairs, strict=True)]
    assert len(pairs) == LCSseq.similarity(old, new)
