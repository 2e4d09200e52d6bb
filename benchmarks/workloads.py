"""Seeded pairs of documents of any size, for `speed.py`. Each edit hides three faults."""

import csv
import io
import json
import random
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from itertools import product
from typing import NamedTuple

HEADER = ("id", "date", "payee", "account", "amount", "tax_code", "memo")
_DATE, _AMOUNT, _TAX = 1, 4, 5
_NAMES = (
    *("alder", "basalt", "copper", "dune", "estuary", "flint", "gorse", "heath"),
    *("ivy", "jasper", "knoll", "linden", "moss", "nettle", "osier", "quay"),
)
_SYLLABLES = [a + b for a, b in product("bdfgklmnprtvz", "aeiou")]
_SENTENCES = (
    ("The {0} {1} is kept beside the {2} for {n} days.", "For {n} days, the {0} {1} stays next to the {2}."),
    ("Each {0} must send its {1} {2} within {n} hours.", "Within {n} hours, every {0} must forward its {1} {2}."),
    ("A {0} does not count as a {1} under the {2} rule.", "Under the {2} rule, a {0} is not treated as a {1}."),
    ("The {0} pays {n} for the use of the {1} {2}.", "To use the {1} {2}, the {0} pays {n}."),
)

Rows = list[list[str]]


class Pair(NamedTuple):
    suffix: str
    before: str
    after: str
    asked: str = ""


def _ledger(size: int, seed: int = 1, prefix: str = "TX") -> Rows:
    rng = random.Random(seed)
    return [
        [
            f"{prefix}{number:07}",
            f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            " ".join([*rng.choices(_NAMES, k=2), "ltd"]).title(),
            f"Expenses:{rng.choice(_NAMES).title()}",
            f"{rng.randint(100, 999_999) / 100:.2f}",
            rng.choice("ABC"),
            " ".join(rng.choices(_NAMES, k=4)),
        ]
        for number in range(size)
    ]


def _converted(rows: Rows) -> Rows:
    def times(amount: str) -> str:
        return str((Decimal(amount) * Decimal("0.89")).quantize(Decimal("0.01"), ROUND_HALF_UP))

    return [[*row[:_AMOUNT], times(row[_AMOUNT]), *row[_AMOUNT + 1 :]] for row in rows]


def _spoiled(rows: Rows) -> Rows:
    rows, quarter = [list(row) for row in rows], len(rows) // 4
    rows[2 * quarter][_AMOUNT] = str(Decimal(rows[2 * quarter][_AMOUNT]) + 90)
    rows[3 * quarter][_DATE] = rows[3 * quarter][_DATE].replace("2025", "2052")
    del rows[quarter]
    return rows


def _shuffled(rows: Rows) -> Rows:
    return random.Random(2).sample(rows, len(rows))


def _csv(rows: Rows, header: Sequence[str] = HEADER) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _json(rows: Rows) -> str:
    records = [dict(zip(HEADER, row, strict=True)) | {"amount": float(row[_AMOUNT])} for row in rows]
    return json.dumps({"transactions": records}, indent=1)


def _tables(edit: Callable[[Rows], Rows], asked: str = "", as_json: bool = False) -> Callable[[int], Pair]:
    def make(size: int) -> Pair:
        rows = _ledger(size)
        write: Callable[[Rows], str] = _json if as_json else _csv
        return Pair(".json" if as_json else ".csv", write(rows), write(edit(rows)), asked)

    return make


def _essay(size: int, seed: int = 1, wording: int = 0) -> list[str]:
    """Paragraphs in made-up words, a few of which are common and most rare. There are two wordings of each."""
    rng = random.Random(seed)

    def word() -> str:
        rank = int(len(_SYLLABLES) ** (3 * rng.random()))
        return "".join(_SYLLABLES[(rank // len(_SYLLABLES) ** at + seed) % len(_SYLLABLES)] for at in range(3))

    def sentence() -> str:
        return rng.choice(_SENTENCES)[wording].format(word(), word(), word(), n=rng.randint(2, 900))

    return [f"## Part {word()} {word()}" if at % 12 == 0 else f"{sentence()} {sentence()}" for at in range(size)]


def _prose(wording: int, asked: str = "") -> Callable[[int], Pair]:
    def make(size: int) -> Pair:
        after, step = _essay(size, wording=wording), size // 48 * 12
        after[2 * step + 1] += " The fee is 7041."
        after[3 * step + 1] = after[3 * step + 1].partition(". ")[2]
        del after[step + 1]
        return Pair(".md", "\n\n".join(_essay(size)) + "\n", "\n\n".join(after) + "\n", asked)

    return make


def _unrelated_prose(size: int) -> Pair:
    return Pair(".md", *("\n\n".join(_essay(size, seed)) + "\n" for seed in (1, 2)))


def _unrelated_tables(size: int) -> Pair:
    return Pair(".csv", _csv(_ledger(size)), _csv(_ledger(size, seed=2, prefix="INV")))


def _untaxed(rows: Rows) -> Rows:
    return [row for row in rows if row[_TAX] != "C"]


WORKLOADS: dict[str, Callable[[int], Pair]] = {
    "sparse": _tables(_spoiled),
    "shuffled": _tables(lambda rows: _shuffled(_spoiled(rows))),
    "scaled": _tables(lambda rows: _shuffled(_spoiled(_converted(rows)))),
    "scaled, with the request": _tables(lambda rows: _spoiled(_converted(rows)), "Multiply each amount by 0.89"),
    "filtered": _tables(lambda rows: _spoiled(_untaxed(rows)), "Remove the rows with tax code C"),
    "JSON, sparse": _tables(_spoiled, as_json=True),
    "JSON, scaled": _tables(lambda rows: _shuffled(_spoiled(_converted(rows))), as_json=True),
    "prose, sparse": _prose(0),
    "prose, reworded": _prose(1, "Reword this in plain English"),
    "unrelated prose": _unrelated_prose,
    "unrelated tables": _unrelated_tables,
}
