"""Seeded edits and faults in a table that is large enough to be checked in bulk."""

import csv
import io
import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

HEADER = ["id", "day", "payee", "account", "amount"]
ID, DAY, PAYEE, ACCOUNT, AMOUNT = range(5)
WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Harbor", "Iris", "Juniper", "Kelp", "Larch"]
ACCOUNTS = ["Rent", "Travel", "Wages", "Freight", "Power"]
SIZE = 2600


def ledger(rng, size=SIZE):
    return [
        [
            f"TX{number:05}",
            f"2025-03-{rng.randint(1, 28):02}",
            f"{rng.choice(WORDS)} {rng.choice(WORDS)}{rng.choice([' Ltd', ' Ltd', ', Inc'])}",
            rng.choice(ACCOUNTS),
            f"{rng.randint(100, 999_999) / 100:.2f}",
        ]
        for number in range(size)
    ]


def written(rows, header=HEADER, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue().encode(encoding)


def scaled(amount, rate="0.89"):
    return str((Decimal(amount) * Decimal(rate)).quantize(Decimal("0.01"), ROUND_HALF_UP))


def later(day):
    return str(date.fromisoformat(day) + timedelta(7))


# Each is the request, the column, and what becomes of a cell in it.
EDITS = {
    "none": ("", ID, str),
    "scale": ("Multiply every amount by 0.89.", AMOUNT, scaled),
    "shift": ("Add 2.50 to every amount.", AMOUNT, lambda amount: str(Decimal(amount) + Decimal("2.50"))),
    "delay": ("Move every day 7 days later.", DAY, later),
    "respell": ("Write each day as DD.MM.YYYY.", DAY, lambda day: ".".join(reversed(day.split("-")))),
    "rename": ("Rename Travel to Journeys everywhere.", ACCOUNT, lambda text: text.replace("Travel", "Journeys")),
}
ORDERS = {
    "kept": ("", lambda rows, rng: None),
    "shuffled": ("Shuffle the rows.", lambda rows, rng: rng.shuffle(rows)),
    "by amount": ("Sort by amount.", lambda rows, rng: rows.sort(key=lambda row: -float(row[AMOUNT]))),
    "by account": ("Sort by account.", lambda rows, rng: rows.sort(key=lambda row: row[ACCOUNT])),
    "by two": ("Sort by payee, then day.", lambda rows, rng: rows.sort(key=lambda row: (row[PAYEE], row[DAY]))),
}
FAULTS = ("lost", "doubled", "invented", "cent", "skipped", "word", "swapped", "moved", "cut", "ragged")


def edited(rows, edit):
    _, column, change = EDITS[edit]
    return [[change(cell) if at == column else cell for at, cell in enumerate(row)] for row in rows]


def plant(fault, rows, originals, rng):
    """Spoil `rows` at a place well away from the head, which is always looked at."""
    at, other = rng.sample(range(400, len(rows) - 100), 2)
    match fault:
        case "lost":
            del rows[at]
        case "doubled":
            rows.insert(other, list(rows[at]))
        case "invented":
            rows.insert(at, ["ZZ77777", "2024-01-01", "Nobody Known", "Gifts", "1.11"])
        case "cent":
            rows[at][AMOUNT] = str(Decimal(rows[at][AMOUNT]) + Decimal("0.02"))
        case "skipped":
            before = {row[ID]: row for row in originals}
            at = next((n for n in range(at, len(rows)) if before.get(rows[n][ID], rows[n]) != rows[n]), at)
            rows[at] = list(before.get(rows[at][ID], rows[at]))
        case "word":
            rows[at][PAYEE] = "Quartz " + rows[at][PAYEE].partition(" ")[2]
        case "swapped":
            rows[at][AMOUNT], rows[other][AMOUNT] = rows[other][AMOUNT], rows[at][AMOUNT]
        case "moved":
            rows.insert(other, rows.pop(at))
        case "cut":
            del rows[-20:]
        case "ragged":
            rows[at].append("extra")


def case(seed, edit, order, faults):
    """The file before and after, and the request."""
    rng = random.Random(seed)
    before = ledger(rng)
    after = edited(before, edit)
    ORDERS[order][1](after, rng)
    for fault in faults:
        plant(fault, after, before, rng)
    return written(before), written(after), f"{EDITS[edit][0]} {ORDERS[order][0]}".strip()
