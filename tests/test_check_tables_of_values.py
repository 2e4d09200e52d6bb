"""Values that follow from the request case by case: a rate for each category, a factor for each unit."""

import pytest
from checking import ORDERS, check, edit, only, quiet

STOCK = [
    ("Rye loaf", "food", 3.20),
    ("Cider", "drink", 4.50),
    ("Atlas", "book", 18.00),
    ("Cheddar", "food", 6.80),
    ("Perry", "drink", 5.25),
    ("Almanac", "book", 9.40),
    ("Oatcakes", "food", 2.60),
]


def stock(name="", value=None):
    rows = [[item, kind, f"{price:.2f}", *([value(kind, price)] if name else [])] for item, kind, price in STOCK]
    return "".join(",".join(row) + "\n" for row in (["item", "kind", "price", *[name] * bool(name)], *rows))


@pytest.mark.parametrize(
    "asked",
    ["Add an aisle column: food 12, drink 7, books 31", "Add the aisle: 12 for food, 7 for drink, 31 for books"],
)
def test_a_value_for_each_category(asked):
    after = stock("aisle", lambda kind, _: {"food": "12", "drink": "7", "book": "31"}[kind])
    report = check("stock.csv", stock(), after, asked)
    quiet(report, "added")
    assert not report.unverified
    assert only(check("stock.csv", stock(), edit(after, "9.40,31", "9.40,7"), asked), "Almanac").expected == "31"


def test_a_rate_for_each_category():
    asked = "Add a tax column. Food is taxed at 5%, drink at 20% and books at 10%."
    after = stock("tax", lambda kind, price: f"{price * {'food': 0.05, 'drink': 0.2, 'book': 0.1}[kind]:.2f}")
    quiet(check("stock.csv", stock(), after, asked), "added")
    assert only(check("stock.csv", stock(), edit(after, "6.80,0.34", "6.80,1.36"), asked), "Cheddar").expected == "0.34"


def test_one_value_for_the_records_that_meet_a_condition():
    asked = "Set the quantity to 1 on the north orders"
    after = ORDERS
    for line in (line for line in ORDERS.splitlines() if ",north," in line):
        cells = line.split(",")
        after = edit(after, line, ",".join([*cells[:4], "1", cells[5]]))
    quiet(check("orders.csv", ORDERS, after, asked))
    only(check("orders.csv", ORDERS, edit(after, "2024-03-19,1,", "2024-03-19,2,"), asked), "Lindqvist", "skipped")
    only(check("orders.csv", ORDERS, edit(after, "2024-02-27,40,", "2024-02-27,1,"), asked), "Okafor")


PIE = """\
# Pear pie

- 1 1/2 lb pears
- 8 oz flour
- 4 oz butter
- ½ cup milk
- 2 tsp cinnamon

1. Heat the oven to 400°F.
2. Roll the pastry to 1/4 inch and line a 9-inch tin.
3. Bake for 15 minutes, then at 350°F for 25 more.
"""
METRIC = PIE
for was, now in (
    ("1 1/2 lb", "680 g"),
    ("8 oz", "225 g"),
    ("4 oz", "115 g"),
    ("½ cup", "120 ml"),
    ("400°F", "200°C"),
    ("1/4 inch", "6 mm"),
    ("9-inch", "23 cm"),
    ("350°F", "180°C"),
):
    METRIC = edit(METRIC, was, now)


def test_a_change_of_units_may_round_as_people_do():
    quiet(check("pie.md", PIE, METRIC, "Make this metric please"), "converted")


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [
        ("680 g", "860 g", "changed"),
        ("180°C", "160°C", "changed"),
        ("6 mm", "6 cm", "changed"),
        ("115 g", "4 oz", "skipped"),
        ("200°C", "400°F", "skipped"),
        ("25 more", "35 more", "changed"),
    ],
)
def test_a_change_of_units_is_held_to_each_factor(right, wrong, kind):
    only(check("pie.md", PIE, edit(METRIC, right, wrong), "Make this metric please"), wrong, kind)


def test_categories_may_share_a_value():
    asked = "Add a colour: food and drink are #2a7f3c, books #b04a10"
    after = stock("colour", lambda kind, _: "#b04a10" if kind == "book" else "#2a7f3c")
    quiet(check("stock.csv", stock(), after, asked), "added")
    only(check("stock.csv", stock(), edit(after, "5.25,#2a7f3c", "5.25,#b04a10"), asked), "Perry")


def test_an_age_on_a_stated_day():
    born = {"Ada": ("2011-02-03", 13), "Ben": ("2012-10-02", 11), "Cy": ("2009-09-30", 15), "Di": ("2014-12-25", 9)}
    born |= {"Eve": ("2010-06-14", 14)}
    before = "name,born\n" + "".join(f"{name},{day}\n" for name, (day, _) in born.items())
    after = "name,born,age\n" + "".join(f"{name},{day},{age}\n" for name, (day, age) in born.items())
    asked = "Add each one's age on 30 September 2024"
    quiet(check("club.csv", before, after, asked), "added")
    assert only(check("club.csv", before, edit(after, "02,11", "02,12"), asked), "Ben").expected == "11"


def test_a_product_that_the_edit_keeps_up_holds_in_every_row():
    def sheet(floor, stale=""):
        crew = {"Ada": (9.5, 30), "Ben": (14.0, 12), "Cy": (10.25, 24), "Di": (9.8, 16)}
        crew |= {"Eve": (10.6, 35), "Fay": (13, 8)}
        rows = (
            (n, max(rate, floor), hours, rate if n == stale else max(rate, floor)) for n, (rate, hours) in crew.items()
        )
        return "name,rate,hours,pay\n" + "".join(f"{n},{r:.2f},{h},{paid * h:.2f}\n" for n, r, h, paid in rows)

    asked = "Bring every rate below 11.00 up to it, and redo the pay"
    quiet(check("pay.csv", sheet(0), sheet(11), asked))
    only(check("pay.csv", sheet(0), sheet(11, stale="Di"), asked), "Di")


def test_a_weighted_sum():
    marks = [(62, 48), (71, 80), (55, 59), (90, 67), (43, 76), (68, 68), (81, 52)]
    before = "id,essay,exam\n" + "".join(f"S{at},{a},{b}\n" for at, (a, b) in enumerate(marks))
    rows = (f"S{at},{a},{b},{0.3 * a + 0.7 * b:.1f}\n" for at, (a, b) in enumerate(marks))
    after, asked = "id,essay,exam,final\n" + "".join(rows), "Add a final mark: 30% essay, 70% exam"
    quiet(check("marks.csv", before, after, asked), "added")
    assert only(check("marks.csv", before, edit(after, "73.9", "83.1"), asked), "S3").expected == "73.9"


def test_an_amount_follows_its_rounded_price():
    def bill(factor):
        lines = [(4, 5400), (1, 320), (2, 980), (3, 460), (4, 2750), (1, 1380), (6, 700)]
        rows = ((at, count, round(price * factor + 1e-9)) for at, (count, price) in enumerate(lines))
        return "item,count,price,amount\n" + "".join(f"P{at},{n},{price},{n * price}\n" for at, n, price in rows)

    quiet(check("bill.csv", bill(1), bill(0.95), "Take 5% off the prices, in whole pounds, and update the amounts"))


def test_the_latest_of_each_repeat_stays():
    names = ["Ada", "Ben", "Cy", "Di", "Eve", "Ben", "Ada", "Di", "Cy"]
    lines = ["sent,name,meal\n", *(f"2024-03-{at + 10},{name},dish {at}\n" for at, name in enumerate(names))]
    before, asked = "".join(lines), "Some answered twice. Keep only the latest for each name."
    quiet(check("form.csv", before, "".join([lines[0], *lines[5:]]), asked), "filtered")
    only(check("form.csv", before, "".join([lines[0], lines[3], *lines[5:9]]), asked), "2024-03-18", "lost")


def test_a_setting_that_all_share_may_stand_once():
    def plans(own):
        days = {"basic": 30, "plus": 30, "team": 30, "firm": 90, "trial": 30}
        entries = (f"  - name: {n}\n    seats: {len(n)}\n" + f"    notice: {d}\n" * own(d) for n, d in days.items())
        return "plans:\n" + "".join(entries)

    before, asked = plans(lambda _: True), "Pull the usual notice out into a defaults block"
    head = "defaults:\n  notice: 30\n"
    quiet(check("plans.yaml", before, head + plans(lambda days: days != 30), asked), "moved")
    only(check("plans.yaml", before, head + plans(lambda _: False), asked), "90", "lost")


def test_rounding_up_to_the_step_that_the_request_gives():
    spent = [52, 20, 98, 61, 104, 12, 45, 33, 77, 139, 8, 66]

    def sheet(round_):
        return "job,minutes\n" + "".join(f"J{at},{round_(minutes)}\n" for at, minutes in enumerate(spent))

    after, asked = sheet(lambda minutes: -(-minutes // 15) * 15), "Round the minutes up to blocks of 15"
    quiet(check("time.csv", sheet(int), after, asked), "rounded")
    assert only(check("time.csv", sheet(int), edit(after, "J3,75", "J3,60"), asked), "J3").expected == "75"
