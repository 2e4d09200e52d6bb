"""One table of orders, the ways in which people save it, and the edits that they ask for."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from checking import Files


class Order(NamedTuple):
    id: str
    customer: str
    zip: str
    ordered: date
    quantity: int
    price: Decimal


_ORDERS = """\
A-101|Harlow Tools|02134|2024-01-15|3|1290.50
A-102|Brandt Schmiede|10115|2024-02-03|12|48.25
A-103|Okafor & Sons|94110|2024-03-07|40|7.80
A-104|Lindqvist Marine|00501|2024-01-09|2|6150.00
A-105|Pereira Foods|60614|2024-02-21|150|10.65
A-106|Tanaka Optics|73301|2024-03-16|7|980.40
A-107|Moreau Textiles|07030|2024-01-04|5|212.75
A-108|Novak Glass|33101|2024-02-28|18|-14.10
A-109|Castillo Paper|85001|2024-03-02|26|33.35
A-110|Whitfield Dairy|48201|2024-01-25|9|71.90
A-111|Ibrahim Metals|98101|2024-02-11|64|5.45
A-112|Duarte Ceramics|30301|2024-03-29|11|2356.20
A-113|Quist Rope|19103|2024-01-12|21|145.15
A-114|Yilmaz Tiles|55401|2024-02-06|33|19.95
A-115|Abara Seeds|80202|2024-03-11|8|402.30
"""
ORDERS = [
    Order(key, customer, code, date.fromisoformat(day), int(quantity), Decimal(price))
    for key, customer, code, day, quantity, price in (line.split("|") for line in _ORDERS.splitlines())
]
WIDE = str.maketrans("0123456789.-/,", "０１２３４５６７８９．－／，")
GERMAN = ("Januar", "Februar", "März", "April")
FRENCH = ("janv.", "févr.", "mars", "avr.")


@dataclass(frozen=True)
class Style:
    separator: str = ","
    day: Callable[[date], str] = date.isoformat
    number: Callable[[Decimal], str] = str
    layout: Callable[[list[str]], list[str]] = list
    suffix: str = ""  # of each customer's name
    encoding: str = "utf-8"
    line_end: str = "\n"
    name: str = "orders.csv"

    def cells(self, order: Order) -> list[str]:
        key, customer, code, day, quantity, price = order
        return [key, customer + self.suffix, code, self.day(day), str(quantity), self.number(price)]

    def save(self, orders: list[Order]) -> bytes:
        rows = [list(Order._fields), *map(self.cells, orders)]
        lines = [self.separator.join(f'"{c}"' if self.separator in c else c for c in row) for row in rows]
        return "".join(line + self.line_end for line in self.layout(lines)).encode(self.encoding)


def grouped(decimal: str, gap: str) -> Callable[[Decimal], str]:
    return lambda number: f"{number:,}".translate(str.maketrans(".,", decimal + gap))


def dated(pattern: str) -> Style:
    return Style(day=lambda day: pattern.format(day, d=day.day, m=day.month, y=day.year))


STYLES = {
    "semicolons": Style(";"),
    "tabs": Style("\t"),
    "decimal comma": Style(";", number=lambda number: str(number).replace(".", ",")),
    "decimal comma, no trailing zeros": Style(";", number=lambda number: f"{number.normalize():f}".replace(".", ",")),
    "quoted decimal comma": Style(number=lambda number: str(number).replace(".", ",")),
    "thousands commas": Style(number=grouped(".", ",")),
    "thousands points": Style(";", number=grouped(",", ".")),
    "thousands spaces": Style(";", number=grouped(",", " ")),
    "thousands no-break spaces": Style(";", number=grouped(",", "\u202f")),
    "thousands apostrophes": Style(";", number=grouped(".", "'")),
    "dollars": Style(number=lambda number: f"{'-' * (number < 0)}${abs(number):,}"),
    "euros": Style(";", number=lambda number: grouped(",", ".")(number) + " €"),
    "brackets": Style(number=lambda number: f"({-number:,})" if number < 0 else f"{number:,}"),
    "trailing minus": Style(number=lambda number: f"{-number}-" if number < 0 else str(number)),
    "typographic minus": Style(number=lambda number: str(number).replace("-", "−")),
    "full-width": Style(day=lambda day: f"{day:%Y/%m/%d}".translate(WIDE), number=lambda n: str(n).translate(WIDE)),
    "15/01/2024": dated("{0:%d/%m/%Y}"),
    "01/15/2024": dated("{0:%m/%d/%Y}"),
    "1/15/24": dated("{m}/{d}/{0:%y}"),
    "01-15-2024": dated("{0:%m-%d-%Y}"),
    "15.01.2024": dated("{0:%d.%m.%Y}"),
    "15.01.24": dated("{0:%d.%m.%y}"),
    "15. 1. 2024": dated("{d}. {m}. {y}"),
    "2024/1/15": dated("{y}/{m}/{d}"),
    "2024.1.15": dated("{y}.{m}.{d}"),
    "20240115": dated("{0:%Y%m%d}"),
    "15 Jan 2024": dated("{d} {0:%b %Y}"),
    "15-Jan-24": dated("{0:%d-%b-%y}"),
    "15JAN2024": Style(day=lambda day: f"{day:%d%b%Y}".upper()),
    "January 15, 2024": dated("{0:%B} {d}, {y}"),
    "Monday, January 15, 2024": dated("{0:%A, %B} {d}, {y}"),
    "15. Januar 2024": Style(day=lambda day: f"{day.day}. {GERMAN[day.month - 1]} {day.year}"),
    "15 janv. 2024": Style(day=lambda day: f"{day.day} {FRENCH[day.month - 1]} {day.year}"),
    "2024年1月15日": dated("{y}年{m}月{d}日"),
    "1/15/2024 0:00": dated("{m}/{d}/{y} 0:00"),
    "1/15/2024 12:00:00 AM": dated("{m}/{d}/{y} 12:00:00 AM"),
    "title": Style(layout=lambda lines: ["Orders, first quarter", "", *lines]),
    "padded title": Style(layout=lambda lines: ["Orders,,,,,", ",,,,,", *lines]),
    "export details": Style(layout=lambda lines: ["Account,4471", "Exported,2024-04-30", "", *lines]),
    "separator line": Style(";", layout=lambda lines: ["sep=;", *lines]),
    "blank rows": Style(layout=lambda lines: ["", *lines[:3], "", ",,,,,", *lines[3:], "  ", ""]),
    "trailing separator": Style(layout=lambda lines: [f"{line}," for line in lines]),
    "CRLF": Style(line_end="\r\n"),
    "CR": Style(line_end="\r"),
    "byte-order mark": Style(encoding="utf-8-sig"),
    "UTF-16": Style("\t", suffix=" é", encoding="utf-16", line_end="\r\n", name="orders.txt"),
    "UTF-16 with no mark": Style(encoding="utf-16-be"),
    "Windows-1252": Style(suffix=" Société", encoding="cp1252"),
    "GBK": Style(suffix="贸易公司", encoding="gbk"),
    "Big5": Style(suffix="貿易公司", encoding="big5"),
    "capital suffix": Style(name="ORDERS.CSV"),
    "odd name": Style(name="-new [final] (copy) rev.b 订单*'é.csv"),
    "no suffix": Style(name="orders"),
    "two suffixes": Style(name="orders.csv.bak"),
    "German Excel": Style(
        ";",
        lambda day: f"{day:%d.%m.%Y}",
        grouped(",", "."),
        lambda lines: ["Aufträge;;;;;", ";;;;;", *lines],
        encoding="cp1252",
        line_end="\r\n",
        name="Aufträge 2024",
    ),
}


def altered(orders: list[Order], key: str, **values: object) -> list[Order]:
    return [order._replace(**values) if order.id == key else order for order in orders]


def _in_place(style: Style, orders: list[Order]) -> Files:
    return {style.name: style.save(orders)}


def _scale(style: Style, faulty: bool) -> Files:
    orders = [order._replace(price=round(order.price * Decimal("1.07"), 2)) for order in ORDERS]
    return _in_place(style, altered(orders, "A-112", price=Decimal("2512.13")) if faulty else orders)


def _shift(style: Style, faulty: bool) -> Files:
    orders = [order._replace(ordered=order.ordered + timedelta(10)) for order in ORDERS]
    return _in_place(style, altered(orders, "A-102", ordered=date(2024, 2, 3)) if faulty else orders)


def _respell(style: Style, faulty: bool) -> Files:
    other = replace(style, day=lambda day: f"{day:%Y-%m-%d}" if style.day is not date.isoformat else f"{day:%m/%d/%Y}")
    return _in_place(other, altered(ORDERS, "A-103", ordered=date(2024, 7, 3)) if faulty else ORDERS)


def _sort(field: str) -> Callable[[Style, bool], Files]:
    def edit(style: Style, faulty: bool) -> Files:
        orders = sorted(ORDERS, key=lambda order: getattr(order, field))
        return _in_place(style, [orders[0], *orders[2:9], orders[1], *orders[9:]] if faulty else orders)

    return edit


def _split(style: Style, faulty: bool) -> Files:
    def home(order: Order) -> int:
        return 3 if faulty and order.id == "A-102" else order.ordered.month

    return {f"2024-0{m}/{style.name}": style.save([o for o in ORDERS if home(o) == m]) for m in (1, 2, 3)}


def _filter(style: Style, faulty: bool) -> Files:
    return _in_place(style, [o for o in ORDERS if o.price >= 100 and not (faulty and o.id == "A-101")])


def as_json(orders: list[Order], style: Style) -> str:
    rows = [
        order._asdict() | {"customer": order.customer + style.suffix, "ordered": str(order.ordered)} for order in orders
    ]
    return json.dumps(rows, indent=1, ensure_ascii=False, default=float)


def _convert(**fault: object) -> Callable[[Style, bool], Files]:
    return lambda style, faulty: {
        "orders.json": as_json(altered(ORDERS, "A-107", **fault) if faulty else ORDERS, style)
    }


def _one_off(style: Style, faulty: bool) -> Files:
    orders = altered(ORDERS, "A-106", price=Decimal("1020.75"))
    return _in_place(style, altered(orders, "A-112", price=Decimal("2365.20")) if faulty else orders)


class Task(NamedTuple):
    asked: str
    edit: Callable[[Style, bool], Files]
    pattern: str
    fault: str  # the order that the faulty edit gets wrong


TASKS = {
    "scale": Task("Raise every price by 7%", _scale, "scaled", "A-112"),
    "shift": Task("Move every order date 10 days later", _shift, "shifted", "A-102"),
    "respell": Task("Change the format of the order dates", _respell, "respelled", "A-103"),
    "sort by date": Task("Sort by order date", _sort("ordered"), "sorted", "A-104"),
    "sort by price": Task("Sort by price", _sort("price"), "sorted", "A-111"),
    "split": Task("Split by month", _split, "split", "A-102"),
    "filter": Task("Remove the orders with a price under 100", _filter, "filtered", "A-101"),
    "one-off": Task("Set the price of A-106 to 1020.75", _one_off, "edited", "A-112"),
    "JSON, wrong price": Task("Convert to JSON", _convert(price=Decimal("21275")), "converted", "A-107"),
    "JSON, wrong date": Task("Convert to JSON", _convert(ordered=date(2024, 4, 1)), "converted", "A-107"),
    "JSON, lost zero": Task("Convert to JSON", _convert(zip=7030), "converted", "A-107"),
}
