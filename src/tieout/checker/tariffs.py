"""New values that the request gives by category, as in "adults 40, children 15" or "food at 5%, drink at 20%"."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence

from tieout.checker.facts import Facts
from tieout.checker.request import Request
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.tokens import atoms, has_cjk, quantity, simplified, sole_quantity, spans, tokens

Found = tuple[str, dict[int, str], tuple[str, ...]]  # in words; row → the value expected; the fields drawn on
Places = list[tuple[int, str]]  # words, each after where the request has it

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
    if not (text := request.text):
        return
    figures = [(start, token) for token, (start, _) in zip(tokens(text), spans(text), strict=True) if quantity(token)]
    written = {atoms(value): value for value in values}
    stated = _places(written.values(), text) if len(written) <= _MOST_CATEGORIES else []
    stated = sorted({*stated, *((start, written[atoms(word)]) for start, word in figures if atoms(word) in written)})
    for name in names:
        keys = [row.get(name, "") for row in rows]
        kinds = [key for key in dict.fromkeys(keys) if not quantity(key)]
        categories = _places(kinds, text) if 1 < len(kinds) <= min(_MOST_CATEGORIES, len(keys) - 2) else []
        for expected in _readings(keys, categories, stated):
            wrong = {at: value for at, value in enumerate(expected) if atoms(values[at]) != atoms(value)}
            if _holds(expected, wrong):
                yield f"as the request gives it for each {name}", wrong, (name,)
        if request.names(name):
            yield from _bands(name, keys, values, request)
        for rates in _readings(keys, categories, figures):
            yield from _rated(name, rows, values, names, rates)


def _places(words: Iterable[str], text: str) -> Places:
    found = []
    for word in filter(None, words):
        plain = re.escape(simplified(word))
        pattern = plain if has_cjk(word) else rf"(?<![A-Za-z\d]){plain}s?(?![A-Za-z\d])"
        found += [(match.start(), word) for match in re.finditer(pattern, text, re.IGNORECASE * (len(word) > 2))]
    return sorted(found)


def _readings(keys: Sequence[str], categories: Places, values: Places) -> Iterator[list[str]]:
    """For each row, the value that follows its category in the request; then the one that comes before it."""
    ahead = {key: next((value for at, value in values if at > start), "") for start, key in categories}
    behind = {key: next((value for at, value in values[::-1] if at < start), "") for start, key in categories}
    return ([table[key] for key in keys] for table in (ahead, behind) if all(map(table.get, keys)))


def _bands(name: str, keys: Sequence[str], values: Sequence[str], request: Request) -> Iterator[Found]:
    """One value on each side of the figures that the request gives."""
    amounts = [amount.value for key in keys if (amount := sole_quantity(key)) and amount.unit == "number"]
    if len(amounts) < len(keys):
        return
    cuts = sorted({value.value for value in request.whole.quantities if min(amounts) < value.value < max(amounts)})
    said = request.sides_of(*cuts)
    for side, place in (("with_above", bisect_right), ("with_below", bisect_left)):
        bands = grouped(range(len(keys)), lambda at: place(cuts, amounts[at]))
        usual = {band: commonest(values[at] for at in rows)[0] for band, rows in bands.items()}
        wrong = {at: usual[band] for band, rows in bands.items() for at in rows if values[at] != usual[band]}
        if (side in said or not said) and len(set(usual.values())) == len(bands) == len(set(values)) > 1:
            yield f"by the request's bands of {name}", wrong, (name,)


def _rated(
    name: str, rows: Sequence[Facts], values: Sequence[str], names: Sequence[str], rates: list[str]
) -> Iterator[Found]:
    results = [sole_quantity(value) for value in values]
    places = max((result.places for result in results if result), default=0)
    numeric = [other for other in names if all(sole_quantity(row.get(other, "")) for row in rows)]
    for column in numeric[:_MOST_COLUMNS]:
        pairs = [(sole_quantity(row[column]), quantity(rate)) for row, rate in zip(rows, rates, strict=True)]
        for words, apply in _RATES.items():
            exact = [apply(base.value, rate.value) for base, rate in pairs if base and rate]
            wrong = {
                at: f"{value:.{places}f}"
                for at, (value, result) in enumerate(zip(exact, results, strict=True))
                if not result or abs(result.value - value) > 0.51 * 10.0**-places
            }
            if _holds(rates, wrong):
                yield f"= {column} {words} the request's rate for each {name}", wrong, (name, column)


def _holds(entries: Sequence[str], wrong: dict[int, str]) -> bool:
    """Whether the table gives nearly every row, by more than one of its entries."""
    right = [entry for at, entry in enumerate(entries) if at not in wrong]
    return few(len(wrong), len(right)) and len(set(right)) > 1
