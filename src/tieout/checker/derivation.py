"""Where a new column's values come from: a copy, a look-up, arithmetic on the record's other values, or a mapping."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, combinations, permutations

from tieout.checker import budget, tariffs
from tieout.checker.facts import Facts
from tieout.checker.fitting import Line, Point, fit, usual_places
from tieout.checker.request import Request
from tieout.checker.sequence import commonest, few, grouped, rising
from tieout.checker.tokens import DAY, MONTHS, atoms, day_of, sole_quantity

Column = list[float | None]

_SAMPLE = 40
_LIKELY_COLUMNS, _MOST_COLUMNS = 14, 40  # formulas are sought among the first few columns, then among more


@dataclass(frozen=True)
class Derivation:
    text: str
    wrong: dict[int, str]  # row → the value expected there, or "" where only the fault is known
    proven: bool = True  # False where the values are only consistent with one another
    sources: tuple[str, ...] = ()


def derive(
    rows: Sequence[Facts], values: Sequence[str], tables: Sequence[Facts], request: Request
) -> Derivation | None:
    """The rule that gives most `values` from their `rows`. `tables` are other records, to look values up in."""
    filled = sum(map(bool, values))
    if filled < 2:
        return None
    names = [name for name, count in Counter(name for row in rows for name in row).items() if 2 * count >= len(rows)]
    best: Derivation | None = None
    for found in _candidates(rows, values, names, tables, request):
        fits = few(len(found.wrong), filled - len(found.wrong))
        # A weaker kind of rule must do clearly better, or it would explain a fault away.
        if fits and (best is None or len(found.wrong) < len(best.wrong) - (not found.proven)):
            best = found
        if best and len(best.wrong) <= 1:
            break
    return best


def _candidates(
    rows: Sequence[Facts], values: Sequence[str], names: list[str], tables: Sequence[Facts], request: Request
) -> Iterator[Derivation]:
    usual, count = commonest(values)
    if count == len(values):
        yield Derivation(f"“{usual}” throughout", {})
    yield from sorted(_copies(rows, values, names), key=lambda found: len(found.wrong))
    yield from sorted(_lookups(rows, values, names, tables), key=lambda found: len(found.wrong))
    yield from _arithmetic(rows, values, names, request)
    yield from _ages(rows, values, names, request)
    for text, wrong, sources in sorted(tariffs.find(rows, values, names, request), key=lambda found: len(found[1])):
        yield Derivation(text, wrong, sources=sources)
    yield from sorted(_functions(rows, values, names, request), key=lambda found: len(found.wrong))


def _pieces(text: str) -> set[str]:
    found = set(atoms(text))
    if (value := sole_quantity(text)) and value.unit == "date":
        day = day_of(value.value)
        found |= {str(day.year), str(day.month), str(day.day), MONTHS[day.month - 1], day.isoformat()}
        found |= {f"{day:%B}".lower(), f"{day:%A}".lower(), f"{day:%a}".lower(), f"q{(day.month + 2) // 3}"}
    return found


def _copies(rows: Sequence[Facts], values: Sequence[str], names: list[str]) -> Iterator[Derivation]:
    fixed = {
        word
        for word, count in Counter(w for value in values for w in set(atoms(value))).items()
        if count > 0.8 * len(values)
    }
    probe = list(zip(rows, values, strict=True))[:_SAMPLE]

    def holds(row: Facts, value: str, sources: Sequence[str]) -> bool:
        texts = [row.get(name, "") for name in sources]
        own = set(atoms(value)) - fixed
        if not own:
            return not value or bool(fixed)
        return own <= set().union(*map(_pieces, texts)) or (
            len(value) > 2 and value.casefold() in " ".join(texts).casefold()
        )

    if sum(bool(set(atoms(value)) - fixed) for value in values) < max(2, len([v for v in values if v]) / 2):
        return
    whole = [name for name in names if "," not in name]
    for sources in [*([name] for name in whole), whole]:
        if few(sum(not holds(row, value, sources) for row, value in probe), len(probe)):
            same = len(sources) == 1 and 2 * sum(row.get(sources[0]) == value for row, value in probe) > len(probe)
            wrong = {
                at: row.get(sources[0], "") if same else ""
                for at, (row, value) in enumerate(zip(rows, values, strict=True))
                if not holds(row, value, sources) or (same and not value and row.get(sources[0]))
            }
            used = [
                name
                for name in sources
                if sum(bool(_pieces(row.get(name, "")) & set(atoms(v))) for row, v in probe) * 2 > len(probe)
            ]
            yield Derivation(f"from {', '.join(used or sources[:3])}", wrong, sources=tuple(used))


def _lookups(
    rows: Sequence[Facts], values: Sequence[str], names: list[str], tables: Sequence[Facts]
) -> Iterator[Derivation]:
    wanted = {atoms(value) for value in values if value}
    holders = grouped(
        ((atoms(text), name, other) for other in tables for name, text in other.items() if atoms(text) in wanted),
        lambda entry: entry[0],
    )
    votes = Counter[tuple[str, str, str]]()
    for row, value in list(zip(rows, values, strict=True))[:_SAMPLE]:
        keys = grouped((name for name in names if row.get(name)), lambda name: atoms(row[name]))
        votes.update(
            {
                (name, key, column): 1
                for _, column, other in holders.get(atoms(value), [])[:50]
                for key, text in other.items()
                if key != column
                for name in keys.get(atoms(text), ())
            }
        )
    for (name, key, column), _ in votes.most_common(3):
        table = grouped(
            (other for other in tables if key in other and column in other), lambda other: atoms(other[key])
        )
        if sum(len({other[column] for other in entries}) > 1 for entries in table.values()) * 4 > len(table):
            continue
        wrong = {}
        for at, (row, value) in enumerate(zip(rows, values, strict=True)):
            options = [other[column] for other in table.get(atoms(row.get(name, "")), [])]
            if (options or atoms(value) in holders) and atoms(value) not in map(atoms, options):
                wrong[at] = options[0] if options else ""
        if sum(atoms(row.get(name, "")) in table for row in rows) * 2 > len(rows):
            yield Derivation(f"looked up by {name}", wrong, sources=(name,))


def _combine(first: Column, second: Column, operation: Callable[[float, float], float]) -> Column:
    found: Column = []
    for a, b in zip(first, second, strict=True):
        try:
            found.append(None if a is None or b is None else operation(a, b))
        except ZeroDivisionError:
            found.append(None)
    return found


def _weighted(u: float, v: float, p: float, q: float) -> float:
    return u * p + v * q


def _formulas(
    columns: dict[str, Column], size: int, weights: Sequence[float]
) -> Iterator[tuple[str, Callable[[], Column]]]:
    """Expressions that a new column may be proportional to, simplest first."""

    def lazy(a: Column, b: Column, operation: Callable[[float, float], float]) -> Callable[[], Column]:
        return lambda: _combine(a, b, operation)

    def ready(column: Column) -> Callable[[], Column]:
        return lambda: column

    yield "position", ready([float(at + 1) for at in range(size)])
    yield from ((name, ready(column)) for name, column in columns.items())
    yield from ((f"1 ÷ {name}", lazy(column, column, lambda p, _: 1 / p)) for name, column in columns.items())
    for (a, x), (b, y) in combinations(columns.items(), 2):
        yield f"{a} × {b}", lazy(x, y, lambda p, q: p * q)
        yield f"({a} + {b})", lazy(x, y, lambda p, q: p + q)
        yield f"({a} − {b})", lazy(x, y, lambda p, q: p - q)
    for (a, x), (b, y) in permutations(columns.items(), 2):
        yield f"{a} ÷ {b}", lazy(x, y, lambda p, q: p / q)
        yield f"({a} − {b}) ÷ {b}", lazy(x, y, lambda p, q: (p - q) / q)
        yield f"{a} ÷ {b}²", lazy(x, y, lambda p, q: p / q / q)
    for (a, x), (b, y) in combinations(list(columns.items())[:6], 2):
        for u, v in permutations(weights[:4], 2):
            yield f"({u:g} × {a} + {v:g} × {b})", lazy(x, y, partial(_weighted, u, v))
    for name, column in columns.items():
        yield f"running total of {name}", ready(list(accumulate(value or 0.0 for value in column)))
        yield f"change in {name}", lazy(column, [None, *column[:-1]], lambda p, q: p - q)
        yield f"relative change in {name}", lazy(column, [None, *column[:-1]], lambda p, q: (p - q) / q)
    names = list(columns)
    for start in range(len(names)):
        for end in range(start + 3, len(names) + 1):
            rows = zip(*(columns[name] for name in names[start:end]), strict=True)
            yield f"({names[start]} + … + {names[end - 1]})", ready([sum(value or 0 for value in row) for row in rows])
    for a, b in combinations(names[:6], 2):
        for c in (name for name in names[:6] if name not in (a, b)):
            product = _combine(columns[a], columns[b], lambda p, q: p * q)
            yield f"{a} × {b} × {c}", lazy(product, columns[c], lambda p, q: p * q)
            yield f"{a} × {b} less {c}%", lazy(product, columns[c], lambda p, q: p * (1 - q / 100))


def _number(text: str) -> float | None:
    value = sole_quantity(text)
    return None if value is None else value.value / DAY if value.unit == "date" else value.value


def _arithmetic(
    rows: Sequence[Facts], values: Sequence[str], names: list[str], request: Request
) -> Iterator[Derivation]:
    targets = [sole_quantity(value) for value in values]
    known = [target for target in targets if target]
    if len({target.value for target in known}) < 3 or 2 * len(known) < len(values):
        return
    columns = {
        name: [_number(row.get(name, "")) for row in rows] for name in sorted(names, key=lambda n: not request.names(n))
    }
    usable = [name for name, column in columns.items() if 2 * column.count(None) < len(column) and len(set(column)) > 1]
    whole = [name for name in usable if "," not in name]  # the others are figures inside a value
    tiers = [usable[:_LIKELY_COLUMNS], *[whole[:_MOST_COLUMNS]] * (not set(whole) <= set(usable[:_LIKELY_COLUMNS]))]
    for tier in tiers:
        found = None
        for found in _by_formula({name: columns[name] for name in names if name in tier}, values, request):
            yield found
        if found:
            return
    budget.allows(len(whole), _MOST_COLUMNS, "columns of numbers", "which formula gives the new column")


def _by_formula(columns: dict[str, Column], values: Sequence[str], request: Request) -> Iterator[Derivation]:
    targets = [sole_quantity(value) for value in values]
    known = [target for target in targets if target]
    places = usual_places([target.places for target in known])
    numbers = [_number(value) for value in values]

    def points(column: Column, limit: int) -> dict[int, Point]:
        triples = zip(column[:limit], numbers, targets, strict=False)
        return {
            at: Point(x, y, max(places, target.places))
            for at, (x, y, target) in enumerate(triples)
            if x is not None and y is not None and target
        }

    percentages = [float(figure) / 100 for figure in re.findall(r"(\d{1,3}(?:\.\d+)?) ?%", request.text)]
    weights = percentages or [value.value for value in request.whole.quantities if value.unit == "number"]
    head = {name: column[:_SAMPLE] for name, column in columns.items()}
    for at, (text, compute) in enumerate(_formulas(head, min(len(values), _SAMPLE), weights)):
        sample = list(points(compute(), _SAMPLE).values())
        order = [point.new for point in sorted(sample)]
        if len(sample) < 3 or not few(len(order) - max(len(rising(order)), len(rising(order[::-1]))), len(order)):
            continue
        line = fit(sample, request.whole.numbers)
        free = 0 if not line or line.stated else (line.factor not in (1, -1, 100)) + bool(line.offset)
        coarse = free and max(abs(point.new) for point in sample) * 10**places < 30  # any line fits such values
        if (
            not line
            or coarse
            or len(sample) < 3 + 2 * free
            or not few(sum(not line.holds(p) for p in sample), len(sample))
        ):
            continue
        column = next(formula for n, (_, formula) in enumerate(_formulas(columns, len(values), weights)) if n == at)()
        found = points(column, len(values))
        if free and len(values) > _SAMPLE:
            line = fit(list(found.values()), request.whole.numbers) or line
        wrong = {
            row: _predicted(line, point.old, point.places) for row, point in found.items() if not line.holds(point)
        }
        wrong |= {row: _predicted(line, x, places) for row, x in enumerate(column) if x and not values[row]}
        if known[0].unit != "number":
            wrong = dict.fromkeys(wrong, "")
        yield Derivation(f"= {text} {line}".strip(), wrong, sources=tuple(name for name in columns if name in text))


def _ages(rows: Sequence[Facts], values: Sequence[str], names: list[str], request: Request) -> Iterator[Derivation]:
    """Whole years from a date in the record to one that the request gives."""
    for end in (day_of(value.value) for value in request.whole.quantities if value.unit == "date"):
        for name in names:
            starts = [sole_quantity(row.get(name, "")) for row in rows]
            days = [day_of(start.value) for start in starts if start and start.unit == "date"]
            if len(days) == len(rows):
                years = [str(end.year - day.year - ((end.month, end.day) < (day.month, day.day))) for day in days]
                wrong = {at: age for at, age in enumerate(years) if age not in atoms(values[at])}
                yield Derivation(f"= whole years from {name} to {end}", wrong, sources=(name,))


def _predicted(line: Line, old: float, places: int) -> str:
    return f"{line.predict(old, places):.{places}f}"


def _functions(
    rows: Sequence[Facts], values: Sequence[str], names: list[str], request: Request
) -> Iterator[Derivation]:
    """The value follows from another field, by a table or by bands that the documents do not give."""
    if len(set(values)) < 2:
        return
    usual = commonest(values)[1]
    for name in names:
        groups = grouped(range(len(rows)), lambda at: rows[at].get(name, ""))
        wrong: dict[int, str] = {}
        for members in groups.values():
            value, count = commonest(values[at] for at in members)
            wrong |= {at: value if count > 1 else "" for at in members if values[at] != value}
        evidence = len(rows) - len(groups)
        if evidence >= max(4, len(rows) / 3) and 6 * len(wrong) <= min(evidence, len(rows) - usual):
            yield Derivation(f"follows from {name}", wrong, False, (name,))
        measured = sorted((x, at) for at, row in enumerate(rows) if (x := _number(row.get(name, ""))) is not None)
        if len(measured) >= 8 and 3 * len(set(values)) <= len(measured) and "," not in name:
            centres = grouped(measured, lambda entry: values[entry[1]])
            ranks = [centres[values[at]][len(centres[values[at]]) // 2][0] for _, at in measured]
            kept = set(rising(ranks))
            strays = {at: "" for place, (_, at) in enumerate(measured) if place not in kept}
            if len(strays) * (4 if request.names(name) else 12) <= len(rows) - usual and len(strays) <= 2:
                yield Derivation(f"by bands of {name}", strays, False, (name,))
