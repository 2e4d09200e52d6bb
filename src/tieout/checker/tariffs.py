"""New values that the request gives by category, as in "adults 40, children 15" or "food at 5%, drink at 20%"."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

from tieout.checker.facts import Facts
from tieout.checker.request import Request
from tieout.checker.sequence import few
from tieout.checker.tokens import atoms, has_cjk, quantity, sole_quantity, tokens

Found = tuple[str, dict[int, str], tuple[str, ...]]  # in words; row → the value expected; the fields drawn on

_MOST_CATEGORIES = 20
_MOST_COLUMNS = 14
_RATES: dict[str, Callable[[float, float], float]] = {
    "times": lambda base, rate: base * rate,
    "divided by": lambda base, rate: base / rate if rate else 0,
    "plus": lambda base, rate: base + rate,
    "times the percentage of": lambda base, rate: base * rate / 100,
    "plus the percentage of": lambda base, rate: base * (1 + rate / 100),
    "less the percentage of": lambda base, rate: base * (1 - rate / 100),
}


def find(rows: Sequence[Facts], values: Sequence[str], names: Sequence[str], request: Request) -> Iterator[Found]:
    for name in names if request else ():
        keys = [row.get(name, "") for row in rows]
        for table in _readings(keys, request.text):
            yield from _flat(name, keys, values, table)
            yield from _rated(name, rows, values, names, table)


def _readings(keys: Sequence[str], text: str) -> Iterator[dict[str, str]]:
    """The words that the request has after each category; then those before it, last first."""
    categories = [key for key in dict.fromkeys(keys) if key and not quantity(key)]
    if not 1 < len(categories) <= min(_MOST_CATEGORIES, len(keys) - 2):
        return
    patterns = {key: re.escape(key) if has_cjk(key) else rf"(?<!\w){re.escape(key)}s?(?!\w)" for key in categories}
    places = [(key, re.search(pattern, text, re.IGNORECASE * (len(key) > 2))) for key, pattern in patterns.items()]
    spans = sorted((*found.span(), key) for key, found in places if found)
    if len(spans) < 2:
        return
    ends = [(0, 0, ""), *spans, (len(text), len(text), "")]
    yield {key: text[end:start] for (_, end, key), (start, _, _) in pairwise(ends) if key}
    yield {key: " ".join(tokens(text[end:start])[::-1]) for (_, end, _), (start, _, key) in pairwise(ends) if key}


def _flat(name: str, keys: Sequence[str], values: Sequence[str], table: dict[str, str]) -> Iterator[Found]:
    written = {atoms(value): value for value in values if len(atoms(value)) == 1}
    nearest = {key: next((written[w,] for w in atoms(words) if (w,) in written), "") for key, words in table.items()}
    expected = {at: nearest[key] for at, key in enumerate(keys) if nearest.get(key)}
    wrong = {at: value for at, value in expected.items() if atoms(values[at]) != atoms(value)}
    if len(set(expected.values())) > 1 and _holds(keys, expected, wrong):
        yield f"as the request gives it for each {name}", wrong, (name,)


def _rated(
    name: str, rows: Sequence[Facts], values: Sequence[str], names: Sequence[str], table: dict[str, str]
) -> Iterator[Found]:
    figures = {key: [value for token in tokens(words) if (value := quantity(token))] for key, words in table.items()}
    rates = {key: found[0].value for key, found in figures.items() if found}
    results = [sole_quantity(value) for value in values]
    if len(set(rates.values())) < 2 or not any(results):
        return
    keys, places = [row.get(name, "") for row in rows], max(result.places for result in results if result)
    numeric = [other for other in names if sole_quantity(rows[0].get(other, ""))]
    for column in numeric[:_MOST_COLUMNS]:
        bases = {at: base.value for at, row in enumerate(rows) if (base := sole_quantity(row.get(column, "")))}
        for words, apply in _RATES.items():
            exact = {at: apply(base, rates[keys[at]]) for at, base in bases.items() if keys[at] in rates}
            wrong = {
                at: f"{value:.{places}f}"
                for at, value in exact.items()
                if not (result := results[at]) or abs(result.value - value) > 0.51 * 10.0**-places
            }
            if _holds(keys, exact, wrong):
                yield f"= {column} {words} the request's rate for each {name}", wrong, (name, column)


def _holds(keys: Sequence[str], judged: Collection[int], wrong: dict[int, str]) -> bool:
    """Whether the table gives nearly every row, in more than one category."""
    right = [at for at in judged if at not in wrong]
    return len(judged) == len(keys) and few(len(wrong), len(right)) and len({keys[at] for at in right}) > 1
