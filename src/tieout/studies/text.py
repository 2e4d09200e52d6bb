"""Figures in words, and the estimate and the results for a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from tieout.models.usage import Usage
from tieout.nouns import counted
from tieout.render import screen as terminal
from tieout.render.screen import BOLD, DIM, GREEN, RED, YELLOW, Screen
from tieout.studies.analysis import Answer, Cell, Figure, Table
from tieout.studies.options import flag_of
from tieout.studies.ranking import TOO_FEW
from tieout.studies.results import UNEVEN, Bench, Count, Estimate, Section

SIGNS = {"yes": "✓", "no": "✗", "unknown": "?", None: "-"}
_COLOURS = {"yes": GREEN, "no": RED, "unknown": YELLOW, None: DIM}
_MOST_ROWS = 16  # of a table; the page has them all
_INDENT = "  "
_SENTENCE = 30  # characters
_CENT = 0.01
_ROUGH = "An estimate: a model that reasons at length, or needs many retries, can take several times more."


def value_of(figure: Figure) -> str:
    return f"{figure.value:,.{figure.places}f}{figure.unit}"


def interval_of(figure: Figure) -> str:
    if figure.low is None or figure.high is None:
        return ""
    return f"[{figure.low:,.{figure.places}f}, {figure.high:,.{figure.places}f}]"


def written(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return f"{value_of(cell)} {interval_of(cell)}".strip()
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def dollars(usage: Usage) -> str:
    if usage.cost is None:
        return "price unknown"
    return "under $0.01" if 0 < usage.cost < _CENT else f"${usage.cost:,.2f}"


def who(model: str, arm: str | None) -> str:
    return ", ".join(filter(None, (model, arm)))


def flags_of(section: Section) -> str:
    """Its options as they would be typed."""
    return " ".join(flag_of(name) + f" {typed(value)}" * (value is not True) for name, value in section.options.items())


def typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def gaps_in(section: Section) -> list[Answer]:
    return [Answer(count.model, f"{gap}.", count.arm, "unknown") for count in section.counts if (gap := _gap(count))]


def _gap(count: Count) -> str:
    """What a run lacks, or nothing."""
    waiting = count.planned - count.finished - count.unscored
    gaps = [f"{count.unscored:,} unscored after an error ({count.reason})"] * bool(count.unscored)
    gaps += [f"{waiting:,} not run"] * bool(waiting)
    return f"Of {counted(count.planned, 'sample')}, {' and '.join(gaps)}" if gaps else ""


def estimate_text(estimate: Estimate, screen: Screen) -> str:
    expenses = sorted((item for item in estimate.expenses if item.model), key=lambda item: item.model)
    rows: list[tuple[Cell, ...]] = []
    for item in expenses:
        work = who(item.task, item.arm) + f", as {flag_of(item.helper)}" * bool(item.helper)
        rows.append(
            (work, f"{item.samples:,}" + f" ({item.finished:,} done)" * bool(item.finished), *amounts(item.usage))
        )
    *total, cost = amounts(estimate.usage)
    if estimate.usage.cost is None and (known := sum(item.usage.cost or 0 for item in expenses)) >= _CENT:
        cost = f"over ${known:,.2f}"
    columns = ("", "Samples", "Calls", "Tokens in", "Tokens out", "Cost")
    head, *body, foot = _aligned(columns, [*rows, ("in all", "", *total, cost)], screen)
    lines = [head]
    for at, item in enumerate(expenses):
        is_first = not at or item.model != expenses[at - 1].model
        lines += [*_paragraph(item.model, screen, BOLD, indent="") * is_first, body[at]]
    lines += [foot] * (len(rows) != 1) + _paragraph(_ROUGH, screen, DIM, indent="") * bool(estimate.usage.calls)
    return "\n".join(lines) + "\n"


def to_terminal(result: Bench, screen: Screen) -> str:
    return "\n".join("".join(f"{line}\n" for line in _section(section, screen)) for section in result.sections)


def amounts(usage: Usage) -> tuple[int, int, int, str]:
    return usage.calls, usage.input_tokens, usage.output_tokens, dollars(usage)


def _section(section: Section, screen: Screen) -> Iterator[str]:
    yield from _paragraph(f"{section.task}: {section.title}  {flags_of(section)}", screen, BOLD, indent="")
    brief = [table for table in section.analysis.tables if table.brief]
    for table in filter(None, (*brief, None if brief else section.arms, _order_alone(section.ranking))):
        yield ""
        yield from _table(table, screen)
    yield ""
    for answer in (*section.analysis.answers, *gaps_in(section)):
        yield from _answer(answer, screen)
    if UNEVEN in section.analysis.notes:
        yield from _paragraph(UNEVEN, screen, DIM)


def _order_alone(ranking: Table | None) -> Table | None:
    """A column for each model would be too wide, and a row for each undecided measure too long."""
    if ranking is None:
        return None
    columns = (*ranking.columns[:2], ranking.columns[-1])
    decided: list[tuple[Cell, ...]] = [(*row[:2], row[-1]) for row in ranking.rows if row[-1] not in (None, TOO_FEW)]
    if any(row[-1] == TOO_FEW for row in ranking.rows):
        decided.append(("any other" if decided else "any", "", TOO_FEW))
    return Table(ranking.title, columns, tuple(decided)) if decided else None


def _table(table: Table, screen: Screen) -> Iterator[str]:
    yield from _paragraph(table.title + " (published)" * table.published, screen)
    yield from _grid(table.columns, table.rows[:_MOST_ROWS], screen)
    if len(table.rows) > _MOST_ROWS:
        yield from _paragraph(f"and {counted(len(table.rows) - _MOST_ROWS, 'more row')} on the page", screen, DIM)


def _grid(columns: Sequence[str], rows: Sequence[Sequence[Cell]], screen: Screen) -> list[str]:
    """A last column of sentences wraps. One of figures is better left to run over."""
    if any(len(written(row[-1])) > _SENTENCE for row in rows):
        return list(_indented(_cells(columns, rows), screen))
    return _aligned(columns, rows, screen)


def _aligned(columns: Sequence[str], rows: Sequence[Sequence[Cell]], screen: Screen) -> list[str]:
    """One line for the heads, and one for each row."""
    return list(_indented(_cells(columns, rows), screen._replace(width=sys.maxsize)))


def _cells(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[list[terminal.Cell]]:
    head = [terminal.Cell(column, DIM) for column in columns]
    return [head, *([terminal.Cell(written(cell)) for cell in row] for row in rows)]


def _answer(answer: Answer, screen: Screen) -> Iterator[str]:
    sign = terminal.Cell(SIGNS[answer.verdict], _COLOURS[answer.verdict])
    text = ": ".join(filter(None, (who(answer.model, answer.arm), answer.text)))
    yield from _indented([[sign, terminal.Cell(text)]], screen)


def _indented(rows: Sequence[Sequence[terminal.Cell]], screen: Screen) -> Iterator[str]:
    narrower = screen._replace(width=screen.width - len(_INDENT))
    return (_INDENT + line for lines in narrower.table(rows) for line in lines)


def _paragraph(text: str, screen: Screen, style: str = "", indent: str = _INDENT) -> list[str]:
    return [
        indent + screen.paint(line, style) for line in terminal.wrap(screen.escape(text), screen.width - len(indent))
    ]
