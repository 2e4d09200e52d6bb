"""Records are traced into another format or shape, and stay tied to their values."""

import json
from collections.abc import Callable
from decimal import Decimal
from html import escape

import pytest
from checking import HEADER, ORDERS, ROWS, Files, check, check_files, edit, only, quiet, table, without

Rows = list[list[str]]


def fields(rows: Rows) -> list[dict[str, str]]:
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def as_json(rows: Rows) -> str:
    typed = [row | {"quantity": int(row["quantity"]), "price": float(row["price"])} for row in fields(rows)]
    return json.dumps(typed, indent=2)


def as_yaml(rows: Rows) -> str:
    return "".join("- " + "  ".join(f"{name}: {value}\n" for name, value in row.items()) for row in fields(rows))


def as_xml(rows: Rows) -> str:
    orders = ("".join(f"<{name}>{escape(value)}</{name}>" for name, value in row.items()) for row in fields(rows))
    return "<orders>\n" + "".join(f"  <order>{order}</order>\n" for order in orders) + "</orders>\n"


def as_markdown(rows: Rows) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (HEADER, ["---"] * len(HEADER), *rows))


def as_html(rows: Rows) -> str:
    tagged = [("th", HEADER), *(("td", row) for row in rows)]
    lines = ("".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in tagged)
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>\n"


WRITERS: dict[str, Callable[[Rows], str]] = {
    "csv": table,
    "json": as_json,
    "yaml": as_yaml,
    "xml": as_xml,
    "md": as_markdown,
    "html": as_html,
}
ROUTES = [("csv", "json"), ("csv", "md"), ("csv", "html"), ("json", "yaml"), ("json", "csv"), ("xml", "csv")]


def priced(prices: dict[str, str]) -> Rows:
    return [[*row[:5], prices.get(row[0], row[5])] for row in ROWS]


@pytest.mark.parametrize("told", [True, False], ids=["asked", "unasked"])
@pytest.mark.parametrize(("source", "target"), ROUTES)
@pytest.mark.parametrize(
    ("rows", "about", "kind"),
    [
        pytest.param(ROWS, "", "", id="faithful"),
        pytest.param(ROWS[:4] + ROWS[5:], "A-105", "lost", id="lost"),
        pytest.param(priced({"A-107": "221.75"}), "221.75", "changed", id="changed"),
        pytest.param(priced({"A-102": "33.35", "A-109": "48.25"}), "48.25", "swapped", id="swapped"),
        pytest.param([*ROWS, ["B-7", "Quinn Timber", "west", "2023-12-02", "4", "88.5"]], "B-7", "invented", id="new"),
        pytest.param([*ROWS, ROWS[3]], "A-104", "duplicated", id="duplicated"),
    ],
)
def test_converting_records(source: str, target: str, told: bool, rows: Rows, about: str, kind: str) -> None:
    before: Files = {f"orders.{source}": WRITERS[source](ROWS)}
    report = check_files(before, {f"orders.{target}": WRITERS[target](rows)}, f"Convert to {target}" if told else "")
    if kind:
        only(report, about, kind)
    else:
        quiet(report, "converted")


def test_a_field_left_out_of_a_conversion() -> None:
    after = json.dumps([{name: value for name, value in row.items() if name != "ordered"} for row in fields(ROWS)])
    only(check_files({"a.csv": ORDERS}, {"a.json": after}, "Convert to JSON"), "ordered", "lost")
    quiet(check_files({"a.csv": ORDERS}, {"a.json": after}, "Convert to JSON, without the ordered field"))


def test_an_export_beside_its_source_is_checked_too() -> None:
    source: Files = {"a.csv": ORDERS}
    quiet(check_files(source, source | {"a.json": as_json(ROWS)}, "Export a copy as JSON"))
    wrong = source | {"a.json": as_json(priced({"A-107": "221.75"}))}
    only(check_files(source, wrong, "Export a copy as JSON"), "221.75", "changed")


def test_converting_settings() -> None:
    before: Files = {"a.yaml": "web:\n  port: 8080\n  debug: false\ndatabase:\n  port: 5432\n  host: db.internal\n"}
    after = '[web]\nport = 8080\ndebug = false\n\n[database]\nport = 5432\nhost = "db.internal"\n'
    quiet(check_files(before, {"a.toml": after}, "Convert to TOML"))
    only(check_files(before, {"a.toml": edit(after, "false", "true")}, "Convert to TOML"), "debug", "changed")
    only(check_files(before, {"a.toml": without(after, "host")}, "Convert to TOML"), "db.internal", "lost")


def test_a_transaction_becomes_a_row_for_each_posting() -> None:
    spent = [
        ("2024-01-04", "Hartley Mill", "Flour", "74.20"),
        ("2024-01-17", "Quay Garage", "Van", "25.00"),
        ("2024-01-29", "City Power", "Energy", "131.45"),
        ("2024-02-06", "Orchard Farm", "Fruit", "16.55"),
    ]
    ledger = "".join(f"{d} {who}\n    Expenses:{on}  ${n}\n    Assets:Bank  $-{n}\n\n" for d, who, on, n in spent)
    rows = "".join(f"{d},{who},Expenses:{on},{n}\n{d},{who},Assets:Bank,-{n}\n" for d, who, on, n in spent)
    after, asked = f"date,payee,account,amount\n{rows}", "Convert to CSV, one row per posting"
    quiet(check_files({"a.ledger": ledger}, {"a.csv": after}, asked))
    only(check_files({"a.ledger": ledger}, {"a.csv": without(after, "Expenses:Energy")}, asked), "Energy", "lost")
    only(check_files({"a.ledger": ledger}, {"a.csv": edit(after, "-25.00", "25.00")}, asked), "25.00")


def test_converting_a_page() -> None:
    before: Files = {
        "a.md": "# Ferry times\n\nThe first boat leaves at 06:40 from the north pier.\n\n"
        "Bicycles travel free, but dogs must stay on deck.\n\nBook at [the office](https://example.com/book).\n"
    }
    after = (
        "<h1>Ferry times</h1>\n<p>The first boat leaves at 06:40 from the north pier.</p>\n"
        "<p>Bicycles travel free, but dogs must stay on deck.</p>\n"
        '<p>Book at <a href="https://example.com/book">the office</a>.</p>\n'
    )
    quiet(check_files(before, {"a.html": after}, "Convert to HTML"))
    only(check_files(before, {"a.html": without(after, "Bicycles")}, "Convert to HTML"), "Bicycles", "lost")
    only(check_files(before, {"a.html": edit(after, "06:40", "06:04")}, "Convert to HTML"), "06:04")
    only(check_files(before, {"a.html": edit(after, "/book", "/shop")}, "Convert to HTML"), "/book")


def test_moving_a_field_into_a_side_table() -> None:
    codes = {"north": "R1", "south": "R2", "west": "R3"}
    orders = table([[*row[:2], codes[row[2]], *row[3:]] for row in ROWS], [*HEADER[:2], "region_id", *HEADER[3:]])
    after: Files = {"orders.csv": orders, "regions.csv": "region_id,region\nR1,north\nR2,south\nR3,west\n"}
    asked = "Move the regions into a lookup table, regions.csv, and refer to them by id"
    quiet(check_files({"orders.csv": ORDERS}, after, asked))
    wrong = after | {"orders.csv": edit(orders, "Glass,R2", "Glass,R3")}
    only(check_files({"orders.csv": ORDERS}, wrong, asked), "Novak")


def test_joining_a_side_table() -> None:
    managers = {"north": "Ingrid", "south": "Paolo", "west": "Aoife"}
    side: Files = {"regions.csv": table([list(pair) for pair in managers.items()], ["region", "manager"])}
    joined = table([[*row, managers[row[2]]] for row in ROWS], [*HEADER, "manager"])
    before, asked = side | {"orders.csv": ORDERS}, "Add each order's manager from regions.csv"
    quiet(check_files(before, side | {"orders.csv": joined}, asked))
    only(check_files(before, side | {"orders.csv": edit(joined, "14.10,Paolo", "14.10,Aoife")}, asked), "Novak")


WIDE = "town,2021,2022,2023\nOban,412,388,455\nWick,97,120,134\nAyr,760,802,791\nTroon,233,251,268\n"
LONG = (
    "town,year,visitors\nOban,2021,412\nOban,2022,388\nOban,2023,455\nWick,2021,97\nWick,2022,120\nWick,2023,134\n"
    "Ayr,2021,760\nAyr,2022,802\nAyr,2023,791\nTroon,2021,233\nTroon,2022,251\nTroon,2023,268\n"
)


def test_pivoting() -> None:
    asked = "Pivot to one row per town, with a column for each year"
    quiet(check("a.csv", LONG, WIDE, asked))
    only(check("a.csv", LONG, edit(WIDE, "802", "820"), asked), "820", "changed")
    only(check("a.csv", LONG, edit(WIDE, "120,134", "134,120"), asked), "Wick", "swapped")


def test_unpivoting() -> None:
    asked = "Reshape to long form: town, year, visitors"
    quiet(check("a.csv", WIDE, LONG, asked))
    only(check("a.csv", WIDE, without(LONG, "Ayr,2022"), asked), "802", "lost")


def test_transposing() -> None:
    after = "year,Oban,Wick,Ayr,Troon\n2021,412,97,760,233\n2022,388,120,802,251\n2023,455,134,791,268\n"
    quiet(check("a.csv", WIDE, after, "Transpose the table"))
    only(check("a.csv", WIDE, edit(after, "251", "215"), "Transpose the table"), "215", "changed")


def test_totals_by_group_are_recomputed() -> None:
    totals = [[r, str(sum(Decimal(row[4]) for row in ROWS if row[2] == r))] for r in ("north", "south", "west")]
    summary, asked = table(totals, ["region", "quantity"]), "Write the total quantity per region to totals.csv"
    source: Files = {"orders.csv": ORDERS}
    quiet(check_files(source, source | {"totals.csv": summary}, asked))
    wrong = source | {"totals.csv": edit(summary, "244", "226")}
    assert only(check_files(source, wrong, asked), "226").expected == "244"


def test_sections_of_settings_as_an_array():
    hosts = [("shop", 30, 5, "yes"), ("pay", 15, 3, "yes"), ("cdn", 120, 10, "yes"), ("erp", 300, 25, "no")]
    hosts += [("wiki", 60, 8, "yes")]
    before = "".join(
        f"[{n}]\nurl = https://{n}.example\nevery = {e}\nwait = {w}\ntls = {t}\n\n" for n, e, w, t in hosts
    )
    rows = [
        {"name": n, "url": f"https://{n}.example", "every": e, "wait": w, "tls": t == "yes"} for n, e, w, t in hosts
    ]
    after, asked = json.dumps(rows, indent=1), "Turn it into a JSON array, with real booleans"
    quiet(check_files({"a.ini": before}, {"a.json": after}, asked))
    only(check_files({"a.ini": before}, {"a.json": edit(after, "false", "true")}, asked), "tls")


def test_one_sign_may_not_turn():
    sums = [("Bread", 2.4), ("Train", 31.5), ("Refund", -18.75), ("Soap", 3.1), ("Paint", 44.2), ("Seeds", 6.8)]
    before = {"spent.csv": "what,amount\n" + "".join(f"{what},{amount}\n" for what, amount in sums)}
    after = "| Item | Cost |\n|---|---|\n" + "".join(f"| {what} | {amount} |\n" for what, amount in sums)
    quiet(check_files(before, {"spent.md": after}, "Make it a Markdown table"))
    only(check_files(before, {"spent.md": edit(after, "-18", "18")}, "Make it a Markdown table"), "18.75")


def test_each_repeat_of_a_field_gets_its_row():
    goods = {"Kettle": ["red", "cream"], "Pan": ["black"], "Mug": ["blue", "green", "sand"], "Jug": ["white"]}
    goods |= {"Tray": ["oak", "ash"], "Bowl": ["grey"]}
    items = (
        f"<item><title>{title}</title><price>{len(title) + at}.50</price><shades>"
        + "".join(f"<shade>{shade}</shade>" for shade in shades)
        + "</shades></item>\n"
        for at, (title, shades) in enumerate(goods.items())
    )
    before, asked = {"goods.xml": f"<items>\n{''.join(items)}</items>\n"}, "Convert to CSV, one row per shade"
    rows = (f"{title},{len(title) + at}.50,{s}\n" for at, (title, shades) in enumerate(goods.items()) for s in shades)
    after = "title,price,shade\n" + "".join(rows)
    quiet(check_files(before, {"goods.csv": after}, asked))
    only(check_files(before, {"goods.csv": without(after, "green")}, asked), "green", "lost")


def test_a_paragraph_above_a_table_keeps_each_sentence():
    rows = [(f"R{100 + at}", f"Route {name}", 10 + at) for at, name in enumerate("ABCDEFGHIJKL")]
    note = "Buses leave the square on the hour. Folding cycles must stay in the rear rack."
    cells = "".join(f"<tr><td>{a}</td><td>{b}</td><td>{c}</td></tr>\n" for a, b, c in rows)
    page = (
        f"<h1>Buses</h1>\n<p>{note}</p>\n<table>\n<tr><th>Code</th><th>Name</th><th>Stops</th></tr>\n{cells}</table>\n"
    )
    after = f"# Buses\n\n{note}\n\n| Code | Name | Stops |\n|---|---|---|\n"
    after += "".join(f"| {a} | {b} | {c} |\n" for a, b, c in rows)
    quiet(check_files({"bus.html": page}, {"bus.md": after}, "Convert to Markdown"))
    short = after.replace(" Folding cycles must stay in the rear rack.", "")
    only(check_files({"bus.html": page}, {"bus.md": short}, "Convert to Markdown"), "Folding", "lost")


def test_a_file_for_each_language():
    words = {"yes": ("Ja", "Oui"), "no": ("Nein", "Non"), "save": ("Sichern", "Garder"), "quit": ("Ende", "Quitter")}
    before = {"all.json": json.dumps({key: {"de": de, "fr": fr} for key, (de, fr) in words.items()}, indent=1)}
    after = {f"{lang}.json": json.dumps({k: w[at] for k, w in words.items()}) for at, lang in enumerate(("de", "fr"))}
    asked = "One file per language, and delete all.json"
    quiet(check_files(before, after, asked))
    only(check_files(before, after | {"fr.json": edit(after["fr.json"], "Garder", "Jeter")}, asked), "Jeter")
