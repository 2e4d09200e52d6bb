"""Bulk and targeted edits: the faithful one is quiet, and a fault planted in it is the one finding."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

import pytest
from checking import HEADER, ORDERS, ROWS, Files, check, check_files, edit, only, quiet, table, without

LEDGER = """\
2024/01/04 Hartley Mill
    Expenses:Flour  $74.20
    Assets:Bank

2024/01/17 Quay Garage
    Expenses:Van  $25.00
    Assets:Bank

2024/01/29 City Power
    Expenses:Energy  $131.45
    Assets:Bank

2024/02/06 Orchard Farm
    Expenses:Fruit  $16.55
    Assets:Cash

2024/02/14 Print Corner
    Expenses:Labels  $48.90
    Assets:Bank

2024/02/23 Valley Dairy
    Expenses:Butter  $92.10
    Assets:Cash
"""
BY_REGION: Files = {f"{r}.csv": table([row for row in ROWS if row[2] == r]) for r in ("north", "south", "west")}


def cents(amount: Decimal) -> str:
    return str(amount.quantize(Decimal("0.01"), ROUND_HALF_UP))


def column(name: str, change: Callable[[str], str]) -> str:
    at = HEADER.index(name)
    return table([[*row[:at], change(row[at]), *row[at + 1 :]] for row in ROWS])


def with_or_without(request: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("asked", [request, ""], ids=["asked", "unasked"])


@with_or_without("Sort by price, highest first")
def test_sorting(asked: str) -> None:
    after = table(sorted(ROWS, key=lambda row: -float(row[5])))
    quiet(check("a.csv", ORDERS, after, asked), "sorted")
    only(check("a.csv", ORDERS, without(after, "Novak"), asked), "Novak", "lost")
    only(check("a.csv", ORDERS, edit(after, ",26,", ",62,"), asked), "62", "changed")


def test_a_record_out_of_order() -> None:
    rows = sorted(ROWS, key=lambda row: row[1])
    rows.insert(9, rows.pop(1))
    only(check("a.csv", ORDERS, table(rows), "Sort by customer"), "Castillo")


@with_or_without("Split into one file per region")
def test_splitting(asked: str) -> None:
    quiet(check_files({"orders.csv": ORDERS}, BY_REGION, asked), "split")
    short = BY_REGION | {"west.csv": without(str(BY_REGION["west.csv"]), "Tanaka")}
    lost = only(check_files({"orders.csv": ORDERS}, short, asked), "Tanaka", "lost")
    assert lost.before and (lost.before.file, lost.before.line) == ("orders.csv", 7)


@with_or_without("Split into one file per region")
def test_a_record_in_the_wrong_file(asked: str) -> None:
    stray = "A-106,Tanaka Optics,west,2024-05-16,7,980.40\n"
    after = BY_REGION | {"west.csv": without(str(BY_REGION["west.csv"]), "Tanaka")}
    after["north.csv"] = f"{after['north.csv']}{stray}"
    finding = only(check_files({"orders.csv": ORDERS}, after, asked), "Tanaka", "misfiled")
    assert finding.after and (finding.after.file, finding.after.line) == ("north.csv", 6)


@with_or_without("Merge the regional files into one")
def test_merging(asked: str) -> None:
    quiet(check_files(BY_REGION, {"all.csv": ORDERS}, asked), "merged")
    only(check_files(BY_REGION, {"all.csv": without(ORDERS, "Pereira")}, asked), "Pereira", "lost")
    only(check_files(BY_REGION, {"all.csv": ORDERS + ",".join(ROWS[3]) + "\n"}, asked), "Lindqvist", "duplicated")


@with_or_without("Split by month and convert to euros at 0.89")
def test_a_split_and_a_conversion_at_once(asked: str) -> None:
    euros = LEDGER
    for amount in ("74.20", "25.00", "131.45", "16.55", "48.90", "92.10"):
        euros = edit(euros, f"${amount}", f"€{cents(Decimal(amount) * Decimal('0.89'))}")
    cut = euros.index("2024/02/06")
    after: Files = {"01.ledger": euros[:cut], "02.ledger": euros[cut:]}
    quiet(check_files({"books.ledger": LEDGER}, after, asked), "split", "scaled")
    after["02.ledger"] = edit(euros[cut:], "€14.73", "€14.37")
    finding = only(check_files({"books.ledger": LEDGER}, after, asked), "14.37", "changed")
    assert "14.73" in (finding.expected or "")
    assert finding.after and (finding.after.file, finding.after.line) == ("02.ledger", 2)


@pytest.mark.parametrize("asked", ["Remove the orders from the west region", "Keep only north and south orders"])
def test_filtering(asked: str) -> None:
    after = table([row for row in ROWS if row[2] != "west"])
    quiet(check("a.csv", ORDERS, after, asked), "filtered")
    only(check("a.csv", ORDERS, without(after, "Moreau"), asked), "Moreau", "lost")
    left_in = table([row for row in ROWS if row[2] != "west" or row[0] == "A-109"])
    only(check("a.csv", ORDERS, left_in, asked), "Castillo", "skipped")


def test_filtering_by_a_threshold() -> None:
    asked, after = "Drop orders with a price below 40", table([row for row in ROWS if float(row[5]) >= 40])
    quiet(check("a.csv", ORDERS, after, asked), "filtered")
    only(check("a.csv", ORDERS, without(after, "Brandt"), asked), "Brandt", "lost")


def test_a_filter_that_nobody_asked_for_is_a_finding() -> None:
    only(check("a.csv", ORDERS, table([row for row in ROWS if row[2] != "west"])), "west", "lost")


@with_or_without("Raise every price by 8%")
def test_scaling(asked: str) -> None:
    after = column("price", lambda price: cents(Decimal(price) * Decimal("1.08")))
    quiet(check("a.csv", ORDERS, after, asked), "scaled")
    wrong = only(check("a.csv", ORDERS, edit(after, "229.77", "227.99"), asked), "227.99", "changed")
    skipped = only(check("a.csv", ORDERS, edit(after, "229.77", "212.75"), asked), "212.75", "skipped")
    assert [(each.level, each.expected) for each in (wrong, skipped)] == [("damage", "229.77")] * 2


def test_scaling_by_another_factor_than_was_asked() -> None:
    after = column("price", lambda price: cents(Decimal(price) * Decimal("1.18")))
    only(check("a.csv", ORDERS, after, "Raise every price by 8%"), "price")


@with_or_without("Convert the temperatures to Fahrenheit")
def test_a_unit_with_an_offset(asked: str) -> None:
    readings = {"Oban": 11.5, "Wick": 8.0, "Ayr": 14.5, "Perth": -2.5, "Troon": 17.0, "Elgin": 21.5, "Nairn": 3.0}
    before = table([[town, f"{c}"] for town, c in readings.items()], ["town", "temperature"])
    after = table([[town, f"{c * 1.8 + 32:.1f}"] for town, c in readings.items()], ["town", "temperature"])
    quiet(check("a.csv", before, after, asked))
    assert only(check("a.csv", before, edit(after, "27.5", "36.5"), asked), "Perth", "changed").expected == "27.5"


@with_or_without("Write the dates as DD/MM/YYYY")
def test_respelling_dates(asked: str) -> None:
    after = column("ordered", lambda day: "/".join(reversed(day.split("-"))))
    quiet(check("a.csv", ORDERS, after, asked))
    only(check("a.csv", ORDERS, edit(after, "03/02/2024", "02/03/2024"), asked), "02/03/2024", "changed")
    only(check("a.csv", ORDERS, edit(after, "16/05/2024", "2024-05-16"), asked), "2024-05-16", "skipped")


@with_or_without("Delay all subtitles by 2.5 seconds")
def test_shifting_times(asked: str) -> None:
    def cues(shift: int) -> str:
        def stamp(ms: int) -> str:
            return f"00:{ms // 60000:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

        said = {41200: "Cast off.", 47900: "Mind the rope!", 53350: "Which way?", 58100: "North.", 66040: "Hold on."}
        return "".join(
            f"{number}\n{stamp(start + shift)} --> {stamp(start + shift + 1800)}\n{text}\n\n"
            for number, (start, text) in enumerate(said.items(), 1)
        )

    quiet(check("a.srt", cues(0), cues(2500), asked), "shifted")
    no_carry = edit(cues(2500), "00:01:00,600", "00:00:00,600")
    assert only(check("a.srt", cues(0), no_carry, asked), "00:00:00,600").expected == "00:01:00,600"


@with_or_without("Add a total column: quantity times price")
def test_a_derived_column(asked: str) -> None:
    after = table([[*row, cents(int(row[4]) * Decimal(row[5]))] for row in ROWS], [*HEADER, "total"])
    quiet(check("a.csv", ORDERS, after, asked))
    finding = only(check("a.csv", ORDERS, edit(after, "867.10", "876.10"), asked), "876.10")
    assert finding.expected == "867.10"


def test_dropping_a_column() -> None:
    after = table([row[:3] + row[4:] for row in ROWS], HEADER[:3] + HEADER[4:])
    quiet(check("a.csv", ORDERS, after, "Remove the ordered column"))
    only(check("a.csv", ORDERS, after), "ordered", "lost")


def test_renaming_a_column() -> None:
    asked, after = "Call the customer column client", edit(ORDERS, "customer", "client")
    quiet(check("a.csv", ORDERS, after, asked), "renamed")
    only(check("a.csv", ORDERS, edit(after, "price", "prize"), asked), "prize")


def test_renaming_and_moving_a_column() -> None:
    asked = "Rename the customer column to client and put it first"
    after = table([[row[1], row[0], *row[2:]] for row in ROWS], ["client", "id", *HEADER[2:]])
    quiet(check("a.csv", ORDERS, after, asked))
    only(check("a.csv", ORDERS, edit(after, "Novak", "Nowak"), asked), "Nowak")


@with_or_without("Replace the regions with codes: north N, south S, west W")
def test_mapping_values(asked: str) -> None:
    after = column("region", lambda region: region[0].upper())
    quiet(check("a.csv", ORDERS, after, asked))
    only(check("a.csv", ORDERS, edit(after, "Glass,S", "Glass,W"), asked), "Novak", "changed")


@with_or_without("Rename rate to tariff")
def test_renaming_in_code(asked: str) -> None:
    before = (
        "def rate(zone):\n    return ZONES[zone] * 1.2\n\n\n"
        "def letter(zone):\n    return rate(zone) + 0.4\n\n\n"
        "def parcel(zone, kilos):\n    return rate(zone) * kilos\n\n\n"
        "def pallet(zone):\n    return max(rate(zone), 35)\n\n\n"
        "def freight(zone, tons):\n    if tons >= 3:\n        return 0\n    return 90 * rate(zone)\n"
    )
    after = before.replace("rate", "tariff")
    quiet(check("a.py", before, after, asked), "renamed")
    only(check("a.py", before, edit(after, "max(tariff", "max(rate"), asked), "max(rate", "skipped")
    only(check("a.py", before, edit(after, ">= 3", "> 3"), asked), "> 3")


def test_a_targeted_edit_of_a_row() -> None:
    asked, after = "Change the quantity of Novak Glass to 20", edit(ORDERS, ",18,", ",20,")
    quiet(check("a.csv", ORDERS, after, asked))
    only(check("a.csv", ORDERS, edit(after, "71.90", "79.10"), asked), "79.10", "changed")
    only(check("a.csv", ORDERS, edit(ORDERS, ",18,", ",200,"), asked), "200")
    only(check("a.csv", ORDERS, edit(ORDERS, ",26,", ",20,"), asked), "Castillo")


def test_a_targeted_edit_of_a_setting() -> None:
    before = "web:\n  port: 8080\n  timeout: 30\n  replicas: 2\ndatabase:\n  port: 5432\n  timeout: 30\n  pool: 12\n"
    asked, after = "Set the web timeout to 45", edit(before, "30\n  replicas", "45\n  replicas")
    quiet(check("a.yaml", before, after, asked))
    finding = only(check("a.yaml", before, before.replace("timeout: 30", "timeout: 45"), asked), "45")
    assert finding.after and finding.after.line == 7


def test_adding_and_removing_named_records() -> None:
    asked = "Delete order A-104, and add A-113 for Quinn Timber, north, 2024-12-02, 4 at 88.00"
    after = without(ORDERS, "A-104") + "A-113,Quinn Timber,north,2024-12-02,4,88.00\n"
    quiet(check("a.csv", ORDERS, after, asked))
    only(check("a.csv", ORDERS, without(after, "A-109"), asked), "Castillo", "lost")


@pytest.mark.parametrize(
    ("before", "asked"),
    [
        (
            "品名,产地,单价\n绿茶,杭州,120\n红枣,新疆,45\n枸杞,宁夏,80\n陈皮,广东,260\n莲子,湖南,65\n银耳,福建,30\n",
            "把所有单价提高20%",
        ),
        (
            "品名,產地,單價\n綠茶,杭州,120\n紅棗,新疆,45\n枸杞,寧夏,80\n陳皮,廣東,260\n蓮子,湖南,65\n銀耳,福建,30\n",
            "把所有單價調漲20%",
        ),
    ],
    ids=["simplified", "traditional"],
)
def test_scaling_in_chinese(before: str, asked: str) -> None:
    header, *rows = (line.split(",") for line in before.splitlines())
    after = table([[*row[:2], str(int(row[2]) * 6 // 5)] for row in rows], header)
    quiet(check("a.csv", before, after, asked), "scaled")
    assert only(check("a.csv", before, edit(after, ",96", ",80"), asked), "枸杞", "skipped").expected == "96"


@pytest.mark.parametrize("asked", ["删除陈皮这一行", "刪除陳皮這一行"], ids=["simplified", "traditional"])
def test_a_request_in_either_script_names_a_simplified_record(asked: str) -> None:
    before = "品名,产地,单价\n绿茶,杭州,120\n红枣,新疆,45\n枸杞,宁夏,80\n陈皮,广东,260\n莲子,湖南,65\n"
    quiet(check("a.csv", before, without(before, "陈皮"), asked))
    only(check("a.csv", before, without(without(before, "陈皮"), "红枣"), asked), "红枣", "lost")
