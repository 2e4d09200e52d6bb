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
