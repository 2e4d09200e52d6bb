"""What a repair makes of a damaged edit."""

import json
from pathlib import Path

import pytest
from checking import HEADER, ORDERS, ROWS, edit, table, without

from tieout.api.repairing import repair

DOUBLED = table([[*row[:5], f"{float(row[5]) * 2:.2f}"] for row in ROWS])
BY_PRICE = table(sorted(ROWS, key=lambda row: float(row[5])))
AS_JSON = json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS], indent=2) + "\n"
SETTINGS = '{\n  "name": "till",\n  "ports": [\n    80,\n    443\n  ],\n  "debug": false,\n  "owner": "Mira"\n}\n'


@pytest.fixture
def mended(tmp_path):
    def run(before, after, asked="", **options):
        for side, files in (("before", before), ("after", after)):
            (tmp_path / side).mkdir(exist_ok=True)
            for name, data in files.items():
                Path(tmp_path, side, name).write_bytes(data.encode() if isinstance(data, str) else data)
        return repair(tmp_path / "before", tmp_path / "after", asked=asked, **options)

    return run


def twice(text, words):
    (line,) = (line for line in text.splitlines(keepends=True) if words in line)
    return edit(text, line, line * 2)


@pytest.mark.parametrize(
    ("asked", "good", "bad"),
    [
        ("Double the prices", DOUBLED, edit(DOUBLED, "96.50", "69.50")),
        ("Double the prices", DOUBLED, edit(DOUBLED, "96.50", "48.25")),
        ("Double the prices", DOUBLED, without(DOUBLED, "Tanaka")),
        ("Double the prices", DOUBLED, twice(DOUBLED, "Novak")),
        ("Double the prices", DOUBLED, DOUBLED[: DOUBLED.index("A-111")]),
        ("Sort by price", BY_PRICE, without(BY_PRICE, "Harlow")),
        ("Sort by price", BY_PRICE, without(without(BY_PRICE, "Harlow"), "Brandt")),
        ("Sort by price", BY_PRICE, without(BY_PRICE, "Novak") + ",".join(ROWS[7]) + "\n"),
    ],
    ids=["miscomputed", "skipped", "lost", "duplicated", "cut", "lost in a sort", "two lost", "out of order"],
)
def test_damage_goes_and_the_edit_stays(mended, asked, good, bad):
    mending = mended({"a.csv": ORDERS}, {"a.csv": bad}, asked)
    assert mending.files["a.csv"].decode() == good
    assert mending.mends
    assert not mending.unmended
    assert not mending.report.findings


def test_a_faithful_edit_is_left_alone(mended):
    mending = mended({"a.csv": ORDERS}, {"a.csv": DOUBLED}, "Double the prices")
    assert (mending.files, mending.mends) == ({"a.csv": DOUBLED.encode()}, ())


def test_a_split_gets_its_lost_row_in_the_right_file(mended):
    good = {f"{region}.csv": table([r for r in ROWS if r[2] == region]) for region in ("north", "south", "west")}
    bad = good | {"south.csv": without(good["south.csv"], "Pereira")}
    assert mended({"a.csv": ORDERS}, bad, "Split by region").files == {n: t.encode() for n, t in good.items()}


def test_a_lost_row_is_written_in_the_new_format(mended):
    records = [record for record in json.loads(AS_JSON) if record["id"] != "A-105"]
    bad = json.dumps(records, indent=2) + "\n"
    assert mended({"a.csv": ORDERS}, {"a.json": bad}, "Convert to JSON").files == {"a.json": AS_JSON.encode()}


@pytest.mark.parametrize(
    "bad",
    [edit(SETTINGS, ',\n  "owner": "Mira"', ""), without(SETTINGS, "debug"), edit(SETTINGS, "  ],\n", "")],
    ids=["last member", "middle member", "bracket"],
)
def test_json_comes_back_with_its_punctuation(mended, bad):
    mending = mended({"a.json": SETTINGS}, {"a.json": edit(bad, "till", "kiosk")}, "Change the name to kiosk")
    assert mending.files["a.json"].decode() == edit(SETTINGS, "till", "kiosk")


def test_an_unexplained_change_waits_to_be_picked(mended):
    sides = {"a.csv": ORDERS}, {"a.csv": without(edit(ORDERS, "Novak Glass", "Novak Steel"), "Tanaka")}
    first = mended(*sides)
    assert first.files["a.csv"].decode() == edit(ORDERS, "Novak Glass", "Novak Steel")
    (left,) = first.report.findings
    assert mended(*sides, pick=[left.id]).files["a.csv"].decode() == without(ORDERS, "Tanaka")
    assert mended(*sides, pick="all").files["a.csv"].decode() == ORDERS


def test_a_cull_that_may_have_been_asked_for_is_not_undone(mended):
    after = table([ROWS[at] for at in (0, 1, 4, 5, 6, 9, 11)])
    mending = mended({"a.csv": ORDERS}, {"a.csv": after})
    assert mending.files["a.csv"].decode() == after
    assert mending.report.findings


def test_a_value_that_cannot_be_derived_is_not_guessed(mended):
    rated = table([[*row, f"note {(at * 7919) % 101}x"] for at, row in enumerate(ROWS)], [*HEADER, "remark"])
    mending = mended({"a.csv": ORDERS}, {"a.csv": without(rated, "Tanaka")}, "Add a remark column")
    assert mending.files["a.csv"].decode() == without(rated, "Tanaka")
    assert ["remark" in left.reason for left in mending.unmended] == [True]


def test_a_figure_is_put_right_in_its_new_sentence(mended):
    before = "Please be advised that the rent is due within 30 days of the date of the invoice.\n"
    mending = mended({"a.md": before}, {"a.md": "Rent is due within 60 days of the invoice date.\n"}, "Reword it")
    assert mending.files["a.md"] == b"Rent is due within 30 days of the invoice date.\n"


def test_columns_stay_lined_up(mended):
    def sheet(factor):
        return "| Item           | Price    |\n|---|---|\n" + "".join(
            f"| {row[1][:14]:14} | {float(row[5]) * factor:<8.2f} |\n" for row in ROWS
        )

    mending = mended({"a.md": sheet(1)}, {"a.md": edit(sheet(2), "143.80  ", "71.90   ")}, "Double the prices")
    assert mending.files["a.md"].decode() == sheet(2)


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r\n")])
def test_storage_survives_a_mend_and_is_restored_when_it_is_the_damage(mended, encoding, ending):
    def stored(text):
        return edit(text, "Moreau", "Moréau").replace("\n", ending).encode(encoding)

    for bad in (stored(without(DOUBLED, "Tanaka")), edit(without(DOUBLED, "Tanaka"), "Moreau", "Moréau")):
        assert mended({"a.csv": stored(ORDERS)}, {"a.csv": bad}, "Double the prices").files["a.csv"] == stored(DOUBLED)


def test_an_emptied_file_comes_back(mended):
    text = "# News\n\nThe gate was mended.\n\n- hinges\n- latch\n"
    assert mended({"a.md": text}, {"a.md": ""}, "Fix the typo").files == {"a.md": text.encode()}


def test_a_deleted_file_comes_back(mended):
    mending = mended({"a.csv": ORDERS, "b.json": SETTINGS}, {"a.csv": DOUBLED}, "Double the prices")
    assert mending.files == {"a.csv": DOUBLED.encode(), "b.json": SETTINGS.encode()}


def test_more_faults_than_the_search_has_checks_are_all_mended(mended):
    rows = [[f"K{at:04}", f"part {at * 37 % 1009}", f"{at * 13 % 997 + 3}.25"] for at in range(2100)]
    header = ["id", "name", "price"]
    good = [[*row[:2], f"{float(row[2]) * 2:.2f}"] for row in rows]
    bad = [[*row[:2], f"{at}.07"] if at % 10 == 3 else row for at, row in enumerate(good)]
    mending = mended({"a.csv": table(rows, header)}, {"a.csv": table(bad, header)}, "Double the prices")
    assert len(mending.mends) == 210
    assert mending.files["a.csv"].decode() == table(good, header)


def test_a_piece_of_a_split_gets_back_what_heads_the_others(mended):
    zone = "BEGIN:VTIMEZONE\nTZID:Europe/Oslo\nX-LIC-LOCATION:Europe/Oslo\nEND:VTIMEZONE\n"

    def calendar(months):
        events = (
            f"BEGIN:VEVENT\nUID:e{month}{day}\nDTSTART:20240{month}1{day}T090000\nSUMMARY:Rota {day}\nEND:VEVENT\n"
            for month in months
            for day in range(3)
        )
        return f"BEGIN:VCALENDAR\nVERSION:2.0\n{zone}{''.join(events)}END:VCALENDAR\n"

    good = {f"2024-0{month}.ics": calendar([month]) for month in (1, 2, 3)}
    bad = good | {"2024-02.ics": edit(good["2024-02.ics"], zone, "")}
    mending = mended({"shifts.ics": calendar([1, 2, 3])}, bad, "Split by month")
    assert mending.files == {name: text.encode() for name, text in good.items()}
