"""Small edits whose right result is known, for `editing.py`. All of it is model-written."""

from collections.abc import Callable
from typing import NamedTuple


class Task(NamedTuple):
    name: str
    file: str
    before: str
    request: str
    after: str


STOCK = """\
sku,item,shelf,count,price
K-11,kettle,A,14,24.50
K-12,teapot,A,6,18.00
K-13,saucer,B,120,3.75
K-14,ladle,C,31,6.20
K-15,whisk,C,18,4.10
K-16,colander,B,9,11.95
K-17,grater,C,22,7.40
K-18,skillet,A,5,39.00
"""
SERVER = """\
# Settings for the booking service
[server]
host = 127.0.0.1
port = 8040
workers = 4

[mail]
host = mail.example.org
port = 587
; seconds
timeout = 20
"""
COMPOSE = """\
services:
  web:
    image: shop-web:2.3.1
    replicas: 2
    debug: true
  queue:
    # keep in step with the workers
    image: shop-queue:1.8.0
    replicas: 1
"""
PACKAGE = """\
{
  "name": "tide-tables",
  "version": "1.4.2",
  "license": "MIT",
  "dependencies": {
    "dayjs": "1.11.10",
    "zod": "3.22.4"
  }
}
"""
HIRE = """\
# Hall hire

1. The Hirer shall pay the fee of £180 within 14 days of the invoice.
2. A deposit of £50 is returned within 7 days of the event.
3. The Hirer must not bring candles into the hall.
4. The Trustees may cancel with 21 days' notice.
5. The hall holds 90 people at most.
"""
BOOKS = """\
2025-03-02 Corner Bakery
    Expenses:Food    $6.40
    Assets:Cash

2025-03-05 City Transit
    Expenses:Travel    $32.00
    Assets:Bank

2025-03-09 Page Turners
    Expenses:Books    $18.99
    Assets:Bank
"""
CODE = """\
RETRIES = 3


def tot(prices):
    return sum(prices)


def mean(prices):
    # an empty basket has no mean
    return tot(prices) / len(prices)
"""
PACKING = """\
# Packing list

- tent
- two sleeping bags
- gas stove
- map of the valley
- head torch
"""
CUES = """\
1
00:00:01,000 --> 00:00:03,200
Where did you leave the boat?

2
00:00:03,600 --> 00:00:05,900
Down by the old jetty.

3
00:00:06,400 --> 00:00:08,000
The tide is coming in.
"""


def _swap(old: str, new: str) -> Callable[[str], str]:
    return lambda text: text.replace(old, new)


def _by_price(text: str) -> str:
    header, *rows = text.splitlines(keepends=True)
    return "".join([header, *sorted(rows, key=lambda row: float(row.rpartition(",")[2]))])


def _doubled_counts(text: str) -> str:
    header, *rows = (line.split(",") for line in text.splitlines(keepends=True))
    return "".join(map(",".join, [header, *([*row[:3], str(2 * int(row[3])), row[4]] for row in rows)]))


_FILES = {
    "stock.csv": STOCK,
    "server.ini": SERVER,
    "compose.yaml": COMPOSE,
    "package.json": PACKAGE,
    "hire.md": HIRE,
    "books.ledger": BOOKS,
    "basket.py": CODE,
    "packing.md": PACKING,
    "boat.srt": CUES,
}
_Edit = tuple[str, str, Callable[[str], str]]

# The prompts and checks were adjusted on these.
_PRACTICE: list[_Edit] = [
    ("stock.csv", "Set the price of the whisk to 4.60", _swap("18,4.10", "18,4.60")),
    ("server.ini", "Change the number of workers to 8", _swap("workers = 4", "workers = 8")),
    ("hire.md", "Change the deposit to £75", _swap("£50", "£75")),
    ("packing.md", "Remove the map from the list", _swap("- map of the valley\n", "")),
    ("basket.py", "Rename the function mean to average", _swap("def mean", "def average")),
    ("books.ledger", "Rename Assets:Bank to Assets:Checking everywhere", _swap("Assets:Bank", "Assets:Checking")),
]
# These were first run for the published figures.
_HELD_OUT: list[_Edit] = [
    ("stock.csv", "Change the count of the ladle to 27", _swap("C,31", "C,27")),
    ("stock.csv", "Move the teapot to shelf D", _swap("teapot,A", "teapot,D")),
    ("stock.csv", "Delete the row for the colander", _swap("K-16,colander,B,9,11.95\n", "")),
    ("stock.csv", "Sort the rows by price, lowest first", _by_price),
    ("stock.csv", "Double every count", _doubled_counts),
    ("server.ini", "Set the mail port to 465", _swap("587", "465")),
    ("server.ini", "Raise the timeout to 45", _swap("timeout = 20", "timeout = 45")),
    ("compose.yaml", "Set the queue's replicas to 3", _swap("replicas: 1", "replicas: 3")),
    ("compose.yaml", "Set debug to false", _swap("debug: true", "debug: false")),
    ("package.json", "Bump the version to 1.5.0", _swap("1.4.2", "1.5.0")),
    ("package.json", "Update zod to 3.23.8", _swap("3.22.4", "3.23.8")),
    ("hire.md", "The fee should be due within 30 days", _swap("14 days", "30 days")),
    ("hire.md", "Replace Hirer with Customer throughout", _swap("Hirer", "Customer")),
    ("books.ledger", "Correct the City Transit amount to $23.00", _swap("$32.00", "$23.00")),
    ("books.ledger", "Change the date of the Page Turners entry to 2025-03-11", _swap("03-09", "03-11")),
    ("basket.py", "Rename tot to total, including where it is called", _swap("tot(", "total(")),
    ("basket.py", "Set RETRIES to 5", _swap("= 3", "= 5")),
    ("packing.md", "Add a water filter at the end of the list", lambda text: f"{text}- water filter\n"),
    ("boat.srt", 'In the second subtitle, change "old jetty" to "north pier"', _swap("old jetty", "north pier")),
    ("packing.md", "Remove the gas stove", _swap("- gas stove\n", "")),
]


def tasks(practice: bool) -> list[Task]:
    edits = _PRACTICE if practice else _HELD_OUT
    return [
        Task(f"{'p' if practice else 't'}{number:02}", file, _FILES[file], request, change(_FILES[file]))
        for number, (file, request, change) in enumerate(edits, 1)
    ]
