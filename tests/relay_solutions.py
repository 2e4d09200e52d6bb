"""A reference solution of each edit that `relay` ships with, in both directions.

Each sees only the files as they then are, and knows only what its own instruction says. One that takes a single text
gets the only file; one that returns a single text gives the only file that is wanted.
"""

import csv
import io
import json
import re
from datetime import datetime, timedelta
from decimal import Decimal


def sub(pattern, replacement, flags=re.M):
    return lambda text: re.sub(pattern, replacement, text, flags=flags)


def then(*steps):
    def run(value):
        for step in steps:
            value = step(value)
        return value

    return run


def renaming(*pairs):
    """Both directions of replacing each first text with its second."""

    def one_way(names):
        return sub("|".join(map(re.escape, names)), lambda found: names[found[0]])

    return one_way(dict(pairs)), one_way({new: old for old, new in pairs})


def sorting(record, key, kind=str, reverse=False):
    """Put the records, which keep their places in the text, in the order of what `key` captures."""

    def run(text):
        records = re.findall(record, text, re.M)
        ordered = iter(sorted(records, key=lambda each: kind(re.search(key, each, re.M)[1]), reverse=reverse))
        return re.sub(record, lambda found: next(ordered), text, flags=re.M)

    return run


def splitting(record, name_of, gap="", head=""):
    def run(text):
        files = {}
        for each in re.findall(record, text, re.M):
            files.setdefault(name_of(each), []).append(each)
        return {name: head + gap.join(records) for name, records in files.items()}

    return run


def merging(gap=""):
    return lambda files: gap.join(files.values())


def both(make, amount):
    return make(amount), make(-amount)


def as_csv(columns, rows):
    return "".join(",".join(row) + "\n" for row in [columns.split(), *rows])


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text)))


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


PARAGRAPH = r"(?:^.+\n)+"
LINE = r"^.+\n"

TRANSACTION = r"^(\S+) \* (.+)\n(?: +; invoice: (.+)\n)? +(\S+)  (.+)\n +(.+)\n"
by_date = sorting(PARAGRAPH, r"^(\S+)")


def as_transaction(row):
    invoice = f"    ; invoice: {row['invoice']}\n" if row["invoice"] else ""
    return f"{row['date']} * {row['payee']}\n{invoice}    {row['account']}  {row['amount']}\n    {row['paid_from']}\n"


ACCOUNTING = {
    "cents": (
        sub(r"\$(\d+)\.(\d\d)", lambda m: f"{int(m[1] + m[2])} USc"),
        sub(r"(\d+) USc", lambda m: f"${Decimal(m[1]) / 100:.2f}"),
    ),
    "split by account": (
        splitting(PARAGRAPH, lambda each: "card.ledger" if "Liabilities:Card" in each else "bank.ledger", "\n"),
        then(merging("\n"), by_date),
    ),
    "rename accounts": renaming(("Expenses:", "Costs:")),
    "sort by amount": (sorting(PARAGRAPH, r"\$(.+)", float, reverse=True), by_date),
    "to CSV": (
        lambda text: as_csv("date payee invoice account amount paid_from", re.findall(TRANSACTION, text, re.M)),
        lambda text: "\n".join(map(as_transaction, rows_in(text))),
    ),
}

STOCK = r"^HW-.+\n"
by_sku = sorting(STOCK, r"^([^,]+)")


def split_stock(text):
    return splitting(STOCK, lambda row: f"stock-{row.split(',')[2]}.csv", head=text.splitlines(True)[0])(text)


def merge_stock(files):
    heads, bodies = zip(*(text.split("\n", 1) for text in files.values()), strict=True)
    return by_sku(f"{heads[0]}\n{''.join(bodies)}")


INVENTORY = {
    "kilograms": (
        then(sub("weight_g", "weight_kg"), sub(r"\d+(?=,[^,]+$)", lambda m: f"{Decimal(m[0]) / 1000:.3f}")),
        then(sub("weight_kg", "weight_g"), sub(r"[\d.]+(?=,[^,]+$)", lambda m: f"{Decimal(m[0]) * 1000:.0f}")),
    ),
    "sort by stock": (sorting(STOCK, r"^(?:[^,]+,){4}(\d+)", int), by_sku),
    "split by category": (split_stock, merge_stock),
    "stock value": (
        then(
            sub("counted$", "counted,value"),
            sub(r",(\d+),([\d.]+),.+", lambda m: f"{m[0]},{int(m[1]) * Decimal(m[2])}"),
        ),
        sub(r",[^,\n]+$", ""),
    ),
    "to JSON": (
        then(rows_in, as_json),
        then(json.loads, lambda rows: as_csv(" ".join(rows[0]), (row.values() for row in rows))),
    ),
    "day first": (sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1"), sub(r"(\d\d)/(\d\d)/(\d{4})", r"\3-\2-\1")),
}

EVENT = r"^BEGIN:VEVENT\n(?:.+\n)+?END:VEVENT\n"
moment = datetime.fromisoformat


def later(start, **span):
    return f"{moment(start) + timedelta(**span):%Y%m%dT%H%M%S}"


CALENDAR = {
    "two hours later": both(
        lambda hours: sub(r"^(DTSTART|DTEND):(.+)", lambda m: f"{m[1]}:{later(m[2], hours=hours)}"), 2
    ),
    "durations": (
        sub(
            r"(?<=DTSTART:)(.+)\nDTEND:(.+)",
            lambda m: f"{m[1]}\nDURATION:PT{(moment(m[2]) - moment(m[1])).seconds // 60}M",
        ),
        sub(r"(?<=DTSTART:)(.+)\nDURATION:PT(\d+)M", lambda m: f"{m[1]}\nDTEND:{later(m[1], minutes=int(m[2]))}"),
    ),
    "rename rooms": renaming(("Main Hall", "Linden Hall"), ("Room 1", "Clover Room"), ("Room 2", "Heather Room")),
    "category in the title": (
        sub(r"SUMMARY:(.+\n.+\n)CATEGORIES:(.+)\n", r"SUMMARY:[\2] \1"),
        sub(r"SUMMARY:\[(\w+)\] (.+\nLOCATION:.+\n)", r"SUMMARY:\2CATEGORIES:\1\n"),
    ),
    "sort by title": (sorting(EVENT, "SUMMARY:(.+)", str.casefold), sorting(EVENT, "DTSTART:(.+)")),
}


def delayed(seconds):
    def shift(found):
        return f"{datetime.strptime(found[0], '%H:%M:%S,%f') + timedelta(seconds=seconds):%H:%M:%S,%f}"[:-3]

    return sub(r"\d\d:\d\d:\d\d,\d{3}", shift)


SUBTITLES = {
    "delay": both(delayed, 2.5),
    "to WebVTT": (
        then(sub(r"(:\d\d),(\d{3})", r"\1.\2"), "WEBVTT\n\n{}".format),
        then(sub(r"(:\d\d)\.(\d{3})", r"\1,\2"), sub(r"WEBVTT\n\n", "")),
    ),
    "speaker labels": renaming(("MARA:", "[Mara]"), ("TOMAS:", "[Tomas]")),
    "renumber": both(lambda step: sub(r"^\d+$", lambda m: str(int(m[0]) + step)), 100),
    "split by speaker": (
        splitting(PARAGRAPH, lambda cue: "mara.srt" if "MARA:" in cue else "tomas.srt", "\n"),
        then(merging("\n"), sorting(PARAGRAPH, r"(\d+)", int)),
    ),
}

SERVICE = r"^  \w+:\n(?:    .+\n)+"
INFRASTRUCTURE = {
    "gigabytes": (
        sub(r"(?<=mem_limit: )(\d+)m", lambda m: f"{int(m[1]) / 1024:g}g"),
        sub(r"(?<=mem_limit: )([\d.]+)g", lambda m: f"{float(m[1]) * 1024:g}m"),
    ),
    "new registry": renaming(("registry.example.com/shop", "images.example.net/retail")),
    "environment as mappings": (sub(r"- ([A-Z_]+)=", r"\1: "), sub(r"([A-Z_]+): ", r"- \1=")),
    "sort by port": (sorting(SERVICE, r'"(\d+):', int, reverse=True), sorting(SERVICE, r"(\w+)")),
    "move the ports": both(lambda step: sub(r'(?<=")\d+(?=:)', lambda m: str(int(m[0]) + step)), 1000),
}

UNITS = {"m": 60, "h": 3600, "d": 86400}
TTLS = {"300": "5m", "3600": "1h", "14400": "4h", "86400": "1d"}


def merge_zones(files):
    sixes = {line.split()[0]: line for line in files["ipv6.zone"].splitlines(True)}
    return sub(r"^(\S+) \d+ IN A .+\n", lambda m: m[0] + sixes.get(m[1], ""))(files["example.org.zone"])


DNS = {
    "TTL units": (
        sub(r"\d+(?= IN )", lambda m: TTLS[m[0]]),
        sub(r"(\d+)(\w)(?= IN )", lambda m: str(int(m[1]) * UNITS[m[2]])),
    ),
    "full names": (
        then(sub(r"^([\w.-]+) ", r"\1.example.org. "), sub("^@", "example.org.")),
        then(sub(r"^example\.org\.", "@"), sub(r"^(\S+)\.example\.org\. ", r"\1 ")),
    ),
    "new network": renaming(("192.0.2.", "203.0.113.")),
    "IPv6 apart": (splitting(LINE, lambda line: "ipv6.zone" if " AAAA " in line else "example.org.zone"), merge_zones),
    "no class": (sub(" IN ", " "), sub(r"^(\S+ \d+) ", r"\1 IN ")),
}

ENTRY = r"^#: .+\n(?:.+\n)+"
swap_languages = sub(r'^msgid (".+")\nmsgstr (".+")', r"msgid \2\nmsgstr \1")
TRANSLATION = {
    "brace placeholders": (
        then(sub(r"%\((\w+)\)s", r"{\1}"), sub("python-format", "python-brace-format")),
        then(sub(r"\{(\w+)\}", r"%(\1)s"), sub("python-brace-format", "python-format")),
    ),
    "sort by message": (
        sorting(ENTRY, 'msgid "(.+)"', str.casefold),
        sorting(ENTRY, "#: (.+)", lambda place: (place.split(":")[0], int(place.split(":")[1]))),
    ),
    "guillemets": renaming(("„", "«"), ("“", "»")),
    "reverse the languages": (swap_languages, swap_languages),
    "moved sources": renaming(("#: app/", "#: src/shop/")),
}

WAYPOINT = r"^  <wpt.+\n(?:    .+\n)+  </wpt>\n"
FIELDS = ("ele", "time", "name", "sym")


def as_gpx(text):
    points = (
        f'  <wpt lat="{row["lat"]}" lon="{row["lon"]}">\n'
        + "".join(f"    <{field}>{row[field]}</{field}>\n" for field in FIELDS)
        + "  </wpt>\n"
        for row in rows_in(text)
    )
    root = '<gpx version="1.1" creator="survey" xmlns="http://www.topografix.com/GPX/1/1">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}\n{"".join(points)}</gpx>\n'


def rezoned(hours, zone):
    return sub(r"(?<=<time>)(.{19})[^<]+", lambda m: (moment(m[1]) + timedelta(hours=hours)).isoformat() + zone)


GEODATA = {
    "ellipsoid heights": both(
        lambda step: sub(r"(?<=<ele>)[\d.]+", lambda m: str(Decimal(m[0]) + step)), Decimal("48.7")
    ),
    "sort by height": (sorting(WAYPOINT, r"<ele>([\d.]+)", float, reverse=True), sorting(WAYPOINT, "<time>(.+)")),
    "to CSV": (
        lambda text: as_csv(
            "lat lon ele time name sym", re.findall(r'lat="(.+)" lon="(.+)">' + r"\n.+?>(.+)<.+" * 4, text)
        ),
        as_gpx,
    ),
    "local time": (rezoned(2, "+02:00"), rezoned(-2, "Z")),
    "symbols as types": renaming(("sym>", "type>")),
}

ALLERGENS = {"celery": 1, "gluten": 2, "egg": 4, "fish": 5, "milk": 7, "mustard": 9, "nuts": 10}


def in_json(change):
    return then(json.loads, change, as_json)


def allergens_as(names):
    return in_json(lambda menu: [dish | {"allergens": [names[each] for each in dish["allergens"]]} for dish in menu])


def by_course(menu):
    courses = {}
    for dish in menu:
        courses.setdefault(dish.pop("course"), []).append(dish)
    return courses


def by_dish(menu):
    return sorted(menu, key=lambda dish: dish["dish_id"])


def flattened(courses):
    return by_dish(
        {"dish_id": 0, "name": "", "course": course} | dish for course in courses for dish in courses[course]
    )


CATERING = {
    "pence": (
        sub(r'"price": ([\d.]+)', lambda m: f'"price_pence": {Decimal(m[1]) * 100:.0f}'),
        sub(r'"price_pence": (\d+)', lambda m: f'"price": {int(m[1]) / 100}'),
    ),
    "allergen numbers": (allergens_as(ALLERGENS), allergens_as({number: name for name, number in ALLERGENS.items()})),
    "group by course": (in_json(by_course), in_json(flattened)),
    "camel case": renaming(("dish_id", "dishId"), ("energy_kcal", "energyKcal")),
    "sort by energy": (in_json(lambda menu: sorted(menu, key=lambda dish: -dish["energy_kcal"])), in_json(by_dish)),
}

by_time = sorting(LINE, r"(\d{6})Z")
WEATHER = {
    "kelvin": both(lambda step: sub(r"(\d+)/(\d+)", lambda m: f"{int(m[1]) + step:02}/{int(m[2]) + step:02}"), 273),
    "latest first": (sorting(LINE, r"(\d{6})Z", reverse=True), by_time),
    "split by station": (splitting(LINE, lambda line: f"{line.split()[1]}.metar"), then(merging(), by_time)),
    "kilopascals": (
        sub(r"Q(\d{3})(\d)", lambda m: f"{int(m[1])}.{m[2]}kPa"),
        sub(r"(\d+)\.(\d)kPa", lambda m: f"Q{int(m[1]):03}{m[2]}"),
    ),
    "cloud in feet": (
        sub(r"(FEW|SCT|BKN|OVC)(\d+)", lambda m: f"{m[1]}-{int(m[2])}00ft"),
        sub(r"-(\d+)00ft", lambda m: f"{int(m[1]):03}"),
    ),
}

CONSTANTS = r"^BASE_PRICES.+\nMAX_GRAMS.+\n"
NAMED_IMPORT = "from decimal import ROUND_HALF_UP, Decimal"
PYTHON = {
    "rename a variable": (sub(r"\bweight\b", "grams"), sub(r"\bgrams\b", "weight")),
    "single quotes": (sub(r'(?<!")"(?!")', "'"), sub("'", '"')),
    "docstrings as comments": (
        sub(r'^(def .+\n)    """(.+)"""\n', r"# \2\n\1"),
        sub(r"^# (.+)\n(def .+\n)", r'\2    """\1"""\n'),
    ),
    "constants apart": (
        lambda text: {
            "postage.py": sub(CONSTANTS, "from rates import BASE_PRICES, MAX_GRAMS\n")(text),
            "rates.py": re.search(CONSTANTS, text, re.M)[0],
        },
        lambda files: sub(r"^from rates .+\n", files["rates.py"])(files["postage.py"]),
    ),
    "qualified names": (
        then(sub(NAMED_IMPORT, "import decimal"), sub("Decimal|ROUND_HALF_UP", r"decimal.\g<0>")),
        then(sub(r"decimal\.", ""), sub("import decimal", NAMED_IMPORT)),
    ),
}

DAYS = {"7": "seven", "14": "fourteen", "30": "thirty", "60": "sixty", "90": "ninety"}
SECTION = "## 1. Interpretation\n\n1.1 Headings do not affect the meaning of this agreement.\n\n"


def renumbered(step):
    return sub(r"(^## |^|[Cc]lause )(\d)(?=\.)", lambda m: f"{m[1]}{int(m[2]) + step}")


CONTRACT = {
    "rename the parties": renaming(("Supplier", "Contractor"), ("Customer", "Owner")),
    "days in words": (
        sub(r"(\d+) days", lambda m: f"{DAYS[m[1]]} ({m[1]}) days"),
        sub(r"\w+ \((\d+)\) days", r"\1 days"),
    ),
    "plain obligations": renaming(("shall", "must")),
    "a new first section": (
        then(renumbered(1), sub(r"^(?=## 2\.)", SECTION)),
        then(sub(r"^## 1\. Interpretation\n\n.+\n\n", ""), renumbered(-1)),
    ),
    "currency codes": (sub(r"£(\d+(?:,\d{3})*)", r"GBP \1.00"), sub(r"GBP ([\d,]+)\.00", r"£\1")),
}

KEYWORDS = "create|table|integer|primary|key|varchar|not|null|unique|boolean|default|false|references|timestamp"
KEYWORDS += "|smallint|check|char|in|numeric|date"


def keys_last(text):
    keys = [
        f"ALTER TABLE {table} ADD FOREIGN KEY ({column}) {target};\n"
        for table, body in re.findall(r"TABLE (\w+) \(\n((?:    .+\n)+)", text)
        for column, target in re.findall(r"(\w+) INTEGER.*(REFERENCES \w+ \(id\))", body)
    ]
    return sub(r" REFERENCES \w+ \(id\)", "")(text) + "\n" + "".join(keys)


def keys_inline(text):
    for table, column, target in re.findall(r"ALTER TABLE (\w+) ADD FOREIGN KEY \((\w+)\) (.+);", text):
        text = sub(rf"(CREATE TABLE {table} \(\n(?:.+\n)*?    {column} [^,\n]+)", rf"\1 {target}")(text)
    return sub(r"\n(ALTER TABLE .+\n)+", "")(text)


DATABASE = {
    "lower case": (str.lower, sub(rf"--.*|'\w*'|\b({KEYWORDS})\b", lambda m: m[1].upper() if m[1] else m[0])),
    "table prefix": renaming(("TABLE ", "TABLE lib_"), ("REFERENCES ", "REFERENCES lib_")),
    "foreign keys last": (keys_last, keys_inline),
    "wider types": renaming(("INTEGER", "BIGINT"), ("TIMESTAMP", "TIMESTAMPTZ")),
    "block comments": (sub("-- (.+)", r"/* \1 */"), sub(r"/\* (.+) \*/", r"-- \1")),
}

SOLUTIONS = {
    "accounting": ACCOUNTING,
    "calendar": CALENDAR,
    "catering": CATERING,
    "contract": CONTRACT,
    "database": DATABASE,
    "dns": DNS,
    "geodata": GEODATA,
    "infrastructure": INFRASTRUCTURE,
    "inventory": INVENTORY,
    "python": PYTHON,
    "subtitles": SUBTITLES,
    "translation": TRANSLATION,
    "weather": WEATHER,
}


def solved(solution, files, wanted):
    made = solution(*files.values()) if len(files) == 1 else solution(files)
    return {wanted[0]: made} if isinstance(made, str) else made


def there_and_back(environment, pair):
    """The files after the forward edit, and after the backward one."""
    forward, backward = SOLUTIONS[environment.id][pair.name]
    names = tuple(environment.document)
    edited = solved(forward, environment.document, pair.files or names)
    return edited, solved(backward, edited, names)
