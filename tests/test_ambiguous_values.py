"""03/04/2025, 1,234 and 02134: read from evidence, settled by a flag, or named in the report."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest
from checking import check, check_files, edit, only, quiet

from tieout import TieoutError
from tieout.cli import main

NAMES = ["Ash", "Birch", "Cedar", "Damson", "Elder", "Fir", "Gorse", "Hazel", "Ivy"]
DAYS = [date(2025, *pair) for pair in ((4, 3), (1, 5), (2, 1), (4, 2), (1, 4), (2, 5), (4, 1), (1, 2), (2, 4))]
UNITS = [1234, 2500, 18750, 3125, 4020, 9999, 12001, 7450, 5305]


def table(separator=",", **columns):
    rows = [["name", *columns], *zip(NAMES, *columns.values(), strict=True)]
    return "".join(separator.join(f'"{c}"' if separator in str(c) else str(c) for c in row) + "\n" for row in rows)


def spelled(pattern, days=DAYS):
    return [day.strftime(pattern) for day in days]


def converted(source, name="a.csv", asked="Convert to JSON", flags=None, **columns):
    rows = [dict(zip(["name", *columns], row, strict=True)) for row in zip(NAMES, *columns.values(), strict=True)]
    return check_files({name: source}, {"a.json": json.dumps(rows, indent=1)}, asked, **flags or {})


def sorted_by(text, keys):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(row for _, row in sorted(zip(keys, rows, strict=True)))


def doubt(report):
    quiet(report)
    (item,) = report.unverified
    return item


def ties_out(report):
    quiet(report)
    assert not report.unverified


@pytest.mark.parametrize(("order", "pattern"), [("dmy", "%d/%m/%Y"), ("mdy", "%m/%d/%Y")])
@pytest.mark.parametrize("task", ["respell", "sort", "shift"])
def test_a_date_that_matters_names_the_flag(order, pattern, task):
    before = table(due=spelled(pattern))
    after, asked = {
        "respell": (table(due=spelled("%Y-%m-%d")), "Write the due dates as ISO"),
        "sort": (sorted_by(before, DAYS), "Sort by due date"),
        "shift": (table(due=spelled(pattern, [day + timedelta(2) for day in DAYS])), "Move each due date by 2 days"),
    }[task]
    item = doubt(check("a.csv", before, after, asked))
    assert spelled(pattern)[0] in item.message and "--dates dmy or --dates mdy" in item.message
    assert (item.where.file, item.where.line) == ("a.csv", 2)
    ties_out(check("a.csv", before, after, asked, dates=order))


def test_the_flag_exposes_a_conversion_that_guessed_wrong():
    source = table(due=spelled("%d/%m/%Y"))
    wrong = spelled("%Y-%d-%m")
    assert "read month first, as 2025-03-04" in doubt(converted(source, due=wrong)).message
    only(converted(source, flags={"dates": "dmy"}, due=wrong), "day and month changed places", "changed")
    only(check("a.csv", source, table(due=wrong), "Write the due dates as ISO", dates="dmy"), "day and month")


def test_dates_swapped_only_where_they_could_be_are_one_finding():
    days = [*DAYS[:5], *(day + timedelta(15) for day in DAYS[5:])]
    source = table(due=spelled("%d/%m/%Y", days))
    wrong = [*spelled("%Y-%d-%m", days[:5]), *spelled("%Y-%m-%d", days[5:])]
    only(converted(source, due=wrong), "as in 4 other values")
    only(check("a.csv", source, table(due=wrong), "Write the due dates as ISO"), "as in 4 other values")


def test_an_edit_that_does_not_depend_on_the_reading_is_not_asked_about():
    due, units = spelled("%d/%m/%Y"), [f"{n:,}" for n in UNITS]
    before = table(due=due, units=units, cost=range(11, 20))
    ties_out(check("a.csv", before, table(due=due, units=units, cost=range(22, 40, 2)), "Double the cost"))
    ties_out(check("a.csv", before, edit(before, "Cedar", "Cypress"), "Rename Cedar to Cypress"))
    ties_out(check("a.csv", before, sorted_by(before, UNITS), "Sort by units"))
    ties_out(check("a.csv", before, edit(before, due[1], "07/08/2025"), "Birch is now due on 07/08/2025"))
    doubled = table(due=due, units=[f"{2 * n:,}" for n in UNITS], cost=range(11, 20))
    ties_out(check("a.csv", before, doubled, "Double the units"))
    ties_out(converted(before, due=due, units=units, cost=range(11, 20)))


def test_evidence_elsewhere_settles_a_date():
    paid = spelled("%m/%d/%Y", [day + timedelta(15) for day in DAYS])
    before = table(due=spelled("%m/%d/%Y"), paid=paid)
    ties_out(check("a.csv", before, table(due=spelled("%Y-%m-%d"), paid=paid), "Write the due dates as ISO"))
    only(check("a.csv", before, table(due=spelled("%Y-%d-%m"), paid=paid), "Write the due dates as ISO"))
    ties_out(converted(table(due=spelled("%d.%m.%Y")), due=spelled("%Y-%m-%d")))


def test_a_column_s_own_values_outweigh_the_flag():
    days = [*DAYS[:8], date(2025, 1, 30)]
    ties_out(converted(table(due=spelled("%m/%d/%Y", days)), flags={"dates": "dmy"}, due=spelled("%Y-%m-%d", days)))


def test_the_source_settles_an_ambiguous_result():
    before, after = table(due=spelled("%Y-%m-%d")), table(due=spelled("%m/%d/%Y"))
    ties_out(check("a.csv", before, after, "Write the due dates with slashes"))
    only(check("a.csv", before, after, "Write the due dates with slashes", dates="dmy"))


def test_one_order_into_the_other():
    asked = "Write the due dates the American way"
    ties_out(check("a.csv", table(due=spelled("%d/%m/%Y")), table(due=spelled("%m/%d/%Y")), asked, dates="dmy"))
    days = [*DAYS[:6], *(day + timedelta(15) for day in DAYS[6:])]
    before, after = table(due=spelled("%d/%m/%Y", days)), table(due=spelled("%m/%d/%Y", days))
    ties_out(check("a.csv", before, after, asked))
    skipped = only(check("a.csv", before, edit(after, "Cedar,02/01", "Cedar,01/02"), asked), "Cedar", "skipped")
    assert skipped.expected == "02/01/2025"


def test_year_first_dates():
    source, due = table(due=spelled("%y/%m/%d")), spelled("%Y-%m-%d")
    assert "--dates ymd" in doubt(converted(source, due=due)).message
    ties_out(converted(source, flags={"dates": "ymd"}, due=due))


def test_a_date_in_the_request_is_read_as_the_file_s_are():
    days = [*DAYS[:8], date(2025, 1, 30)]
    before = table(due=spelled("%m/%d/%Y", days))
    header, *rows = before.splitlines(keepends=True)
    after = header + "".join(row for row, day in zip(rows, days, strict=True) if day >= date(2025, 2, 5))
    report = check("a.csv", before, after, "Remove the rows due before 02/05/2025")
    assert [pattern.summary for pattern in report.patterns] == ["rows removed where due < 2025-02-05"]


@pytest.mark.parametrize(("separator", "mark"), [(",", ","), (";", ","), (";", ".")])
def test_a_number_that_matters_names_the_flag(separator, mark):
    source = table(separator, units=[f"{n:,}".replace(",", mark) for n in UNITS])
    grouping, decimal = ("point", "comma") if mark == "," else ("comma", "point")
    for units, right, wrong in ((UNITS, grouping, decimal), ([n / 1000 for n in UNITS], decimal, grouping)):
        message = doubt(converted(source, units=units)).message
        assert f"1{mark}234" in message and "--decimal point or --decimal comma" in message
        ties_out(converted(source, flags={"decimal": right}, units=units))
        only(converted(source, flags={"decimal": wrong}, units=units), "decimal mark")


def test_evidence_elsewhere_settles_a_number():
    commas, points = [f"{n:,}" for n in UNITS], [f"{n:,}".replace(",", ".") for n in UNITS]
    costs = [n + 0.5 for n in range(9)]
    ties_out(converted(table(units=commas, cost=costs), units=UNITS, cost=costs))
    ties_out(converted(table(units=[*commas[:8], "950"]), units=[*UNITS[:8], 950]))
    ties_out(converted(table(units=[f"${text}" for text in commas]), units=UNITS))
    ties_out(converted(table(units=points), units=[n / 1000 for n in UNITS]))
    german = table(";", units=points, cost=[str(cost).replace(".", ",") for cost in costs])
    ties_out(converted(german, units=UNITS, cost=costs))
    only(converted(german, units=[n / 1000 for n in UNITS], cost=costs), "decimal mark")


def test_a_rate_with_a_decimal_comma_in_the_request():
    before, after = (table(";", cost=[f"{n * rate:.2f}".replace(".", ",") for n in UNITS]) for rate in (0.01, 0.0098))
    quiet(check("a.csv", before, after, "Multiply each cost by 0,98 please"), "scaled")
    only(check("a.csv", before, after, "Multiply each cost by 0,89 please"), "the request says 0.89")


ZIPS = ["02134", "10115", "00501", "94110", "07030", "60614", "33101", "85001", "48201"]


@pytest.mark.parametrize("count", [1, 3, 9])
def test_leading_zeros_lost_are_one_finding_of_damage(count):
    source = table(zip=ZIPS)
    zips = [int(code) if at < count else code for at, code in enumerate(ZIPS)]
    for report in (converted(source, zip=zips), check("a.csv", source, table(zip=zips))):
        finding = only(report, "02134 → 2134: its leading zeros are gone", "changed")
        assert (finding.level, finding.expected) == ("damage", "02134")


def test_leading_zeros_may_go_when_asked():
    source, zips = table(zip=ZIPS), [int(code) for code in ZIPS]
    quiet(check("a.csv", source, table(zip=zips), "Strip the leading zeros from zip"), "respelled")
    quiet(check("a.csv", source, table(zip=zips), allow=["zip"]))
    quiet(converted(source, asked="Convert to JSON, with zip as an integer", zip=zips))


def test_a_conversion_may_drop_grouping_and_trailing_zeros():
    ties_out(converted(table(cost=[f"{n + 0.5:,.2f}" for n in UNITS]), cost=[n + 0.5 for n in UNITS]))


def test_the_flags_and_the_settings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()
    Path("a.csv").write_text(table(due=spelled("%d/%m/%Y")))
    Path("b.csv").write_text(table(due=spelled("%Y-%m-%d")))
    command = ["check", "a.csv", "b.csv", "--strict"]
    assert main(command) == 1
    assert "--dates" in capsys.readouterr().out
    assert main([*command, "--dates", "dmy"]) == 0
    Path("tieout.toml").write_text('dates = "dmy"\ndecimal = "comma"\n')
    assert main(command) == 0
    assert main([*command, "--dates", "mdy"]) == 1
    Path("tieout.toml").write_text('dates = "uk"\n')
    assert main(command) == 2
    assert "'dates' must be one of dmy, mdy, ymd" in capsys.readouterr().err


def test_an_unknown_notation_is_refused():
    with pytest.raises(TieoutError, match="decimal must be one of point, comma"):
        check("a.csv", "a\n1\n", "a\n2\n", decimal=",")


def test_a_large_file_is_asked_about_only_if_the_edit_touches_the_dates():
    def large(pattern, note):
        days = [date(2000 + n // 12, n % 12 + 1, 1) for n in range(240)]
        return "id,due,note\n" + "".join(f"R{n},{day:{pattern}},{note * 450}\n" for n, day in enumerate(days))

    before = large("%d/%m/%Y", "x")
    ties_out(check("a.csv", before, edit(before, "R17,", "R1700,"), "Rename R17 to R1700"))
    assert "--dates" in doubt(check("a.csv", before, large("%Y-%m-%d", "x"))).message
