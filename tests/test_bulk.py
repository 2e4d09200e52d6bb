"""A large table is checked in bulk, and must get the report that the full check gives."""

import random
from fractions import Fraction

import pytest
from checking import check, only, quiet
from large_tables import ACCOUNT, AMOUNT, EDITS, FAULTS, HEADER, ID, ORDERS, PAYEE, case, edited, ledger, written

from tieout import checker
from tieout.checker import bulk
from tieout.checker.bulk.laws import hull
from tieout.contract import Contract

NAME = "books.csv"


def in_bulk(before, after, contract):
    return bulk.compare({NAME: before}, {NAME: after}, (NAME, NAME), contract, details=False)


def in_full(before, after, contract):
    return checker.examine({NAME: before}, {NAME: after}, contract).report


@pytest.fixture
def rows():
    return ledger(random.Random(1))


@pytest.mark.parametrize("seed", range(len(FAULTS)))
def test_both_ways_give_the_same_report(seed):
    edit, order = list(EDITS)[seed % len(EDITS)], list(ORDERS)[(seed + 2) % len(ORDERS)]
    before, after, asked = case(seed, edit, order, [FAULTS[seed], "cent"])
    contract = Contract(asked if seed % 3 else "")
    report = in_bulk(before, after, contract)
    assert report
    assert report.findings
    assert report == in_full(before, after, contract)


@pytest.mark.parametrize(
    "dialect", [{"delimiter": ";", "lineterminator": "\r\n", "encoding": "utf-8-sig"}, {"encoding": "utf-16"}]
)
def test_lines_are_those_of_the_whole_file(rows, dialect):
    rows[900][PAYEE] = 'Two\n"lines"'
    before = written(rows, **dialect)
    del rows[1500]
    finding = only(in_bulk(before, written(rows, **dialect), Contract()), "TX01500", "lost")
    assert finding.before.line == 1503


def test_a_new_order_that_was_not_asked_for_is_counted_in_full():
    before, after, _ = case(1, "scale", "shuffled", [])
    assert "2,600 rows" in only(in_bulk(before, after, Contract(EDITS["scale"][0])), "", "reordered").message


def test_a_change_that_was_asked_for_must_be_in_the_right_row(rows):
    before = written(rows)
    rows[1700][AMOUNT] = "4321.09"
    quiet(in_bulk(before, written(rows), Contract("Set the amount of TX01700 to 4321.09")), "edited")
    wrong = in_bulk(before, written(rows), Contract("Set the amount of TX01333 to 4321.09"))
    only(wrong, "the request is about TX01333")


def test_keep_reaches_a_row_that_is_like_all_the_others(rows):
    only(check(NAME, written(rows), written(edited(rows, "scale")), keep=["TX01333"]), "TX01333")


def test_exact_counts_every_row(rows):
    report = check(NAME, written(rows), written(edited(rows, "shift")), exact=True)
    only(report, "in 2,600 places")
    assert report.score.corruption > 0.19


def test_details_list_every_change(rows):
    (pattern,) = check(NAME, written(rows), written(edited(rows, "shift")), details=True).patterns
    assert len(pattern.changes) == pattern.count == len(rows)


def test_a_rename_that_missed_a_lone_cell_elsewhere_is_caught(rows):
    rows[1333][PAYEE] = "Travel"
    report = check(NAME, written(rows), written(edited(rows, "rename")), EDITS["rename"][0])
    only(report, "TX01333", "skipped")


def test_a_pattern_with_a_condition_is_held_to_it_in_every_row(rows):
    after = [new if old[ACCOUNT] == "Rent" else old for old, new in zip(rows, edited(rows, "scale"), strict=True)]
    missed = next(at for at in range(1333, len(rows)) if rows[at][ACCOUNT] == "Rent")
    after[missed] = rows[missed]
    only(check(NAME, written(rows), written(after), "Multiply the Rent amounts by 0.89"), rows[missed][ID], "skipped")


def test_a_filter_is_held_to_every_row(rows):
    for at in (*range(500, 2500, 100), 1333):
        rows[at][ACCOUNT] = "Void"
    after = [row for row in rows if row[ACCOUNT] != "Void" or row is rows[1333]]
    only(check(NAME, written(rows), written(after), "Remove the Void rows"), "TX01333", "skipped")


def test_a_total_must_still_add_up(rows):
    rows.append(["", "", "", "", f"{sum(float(row[AMOUNT]) for row in rows):.2f}"])
    before = written(rows)
    rows[1700][AMOUNT] = "4321.09"
    only(check(NAME, before, written(rows), "Set the amount of TX01700 to 4321.09"), "", "broken")


def test_a_subtotal_must_still_add_up(rows):
    rows.insert(1500, ["Subtotal", "", "", "", f"{sum(float(row[AMOUNT]) for row in rows[:1500]):.2f}"])
    before = written(rows)
    rows[700][AMOUNT] = "4321.09"
    only(check(NAME, before, written(rows), "Set the amount of TX00700 to 4321.09"), "Subtotal", "broken")


def test_rows_with_no_key_are_counted(rows):
    rows = [[row[ACCOUNT], row[1]] for row in rows]
    header = [HEADER[ACCOUNT], HEADER[1]]
    report = in_bulk(written(rows, header), written(rows[:1333] + rows[1334:], header), Contract())
    assert only(report, "", "lost").before.line == 1335
    assert (report.records.total, report.records.accounted) == (2600, 2599)


@pytest.mark.parametrize("seed", range(20))
def test_no_point_is_further_from_a_line_than_the_corners_of_the_hull(seed):
    rng = random.Random(seed)
    points = {(x, round(x * 0.89) + rng.randint(-1, 1)) for x in rng.choices(range(500), k=rng.randint(1, 200))}
    slope = Fraction(rng.randint(880, 900), 1000)
    for extreme in (min, max):
        assert extreme(y - slope * x for x, y in hull(points)) == extreme(y - slope * x for x, y in points)
