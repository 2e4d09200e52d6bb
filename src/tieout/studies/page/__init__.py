"""The results as one HTML page that needs nothing else, and runs no script."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tieout.nouns import counted
from tieout.render.page import shell
from tieout.render.page.markup import Content, Html, tag
from tieout.studies import text
from tieout.studies.analysis import Answer, Cell, Figure, Table
from tieout.studies.page.plots import plot_card
from tieout.studies.results import Bench, Section

_QUESTION = "What can I hand this model?"
_VERDICTS = {"yes": ("good", "Yes"), "no": ("damage", "No"), "unknown": ("unexplained", "Not known")}
_OPEN_ROWS = 14  # a longer table starts folded
_KEY = (
    "Brackets, whiskers and bands show 95% intervals. Whatever is marked as published was measured by a study's "
    "authors, on their own data and models, and is there for scale."
)


def to_html(result: Bench) -> str:
    models = sorted({count.model for section in result.sections for count in section.counts} - {""})
    places = [(f"{section.task}-{number}", section) for number, section in enumerate(result.sections, 1)]
    links = tag("nav", (tag("a", section.task, href=f"#{place}") for place, section in places))
    question = _QUESTION.replace("this model", "these models") if len(models) > 1 else _QUESTION
    main = tag(
        "main",
        tag("h1", question),
        tag("p.key", _KEY),
        _answers(places),
        (_section(section, place, models) for place, section in places),
    )
    header = tag("header", tag("span.brand", "tieout"), tag("span", "bench"), links)
    style = Html(shell.asset("tieout.render.page", "page.css") + shell.asset(__name__, "bench.css"))
    return shell.page("tieout bench", (header, main, tag("footer")), style)


def _answers(places: Sequence[tuple[str, Section]]) -> Iterator[Html]:
    """A card for each model. Where it has run a study with several sets of options, the latest speaks."""
    items: dict[str, list[Html]] = defaultdict(list)
    latest: dict[tuple[str, str], str] = {}
    for place, section in places:
        for answer in (*section.analysis.answers, *text.gaps_in(section)):
            if latest.setdefault((answer.model, section.task), place) == place:
                items[answer.model].append(_answer(answer, tag("a", section.task, href=f"#{place}")))
    for model in sorted(items, key=lambda name: (not name, name)):
        yield tag("article.card.answers", tag("h2", model or "In general"), tag("ul", items[model]))


def _with_code(said: str) -> Content:
    return [tag("code", part) if at % 2 else part for at, part in enumerate(said.split("`"))]


def _answer(answer: Answer, about: Content) -> Html:
    tone, word = _VERDICTS.get(answer.verdict or "", ("", ""))
    verdict = tag("span.stamp", tag("span.level", word) if word else None)
    return tag(
        f"li.{tone}", verdict, tag("span.about", about, f" {answer.arm or ''}"), tag("p", _with_code(answer.text))
    )


def _section(section: Section, place: str, models: Sequence[str]) -> Html:
    analysis, flags = section.analysis, text.flags_of(section)
    gaps = (f"{text.who(gap.model, gap.arm)}: {gap.text}" for gap in text.gaps_in(section))
    return tag(
        "section.study",
        tag("h2", section.title),
        tag("p.lead", tag("code", f"tieout bench {section.task} {flags}".strip()), f" · {section.started[:10]}"),
        tag("p.lead", f"The protocol follows {section.source}"),
        tag("ul.caveats", (tag("li", note) for note in analysis.notes)),
        (tag("p.card.gap", gap) for gap in gaps),
        tag("div.plots", (plot_card(plot, models) for plot in analysis.plots)),
        (_table(table) for table in (section.arms, section.ranking) if table),
        (_table(t, folded=len(t.rows) > _OPEN_ROWS) for t in (*analysis.tables, _counts(section)) if t.rows),
        id=place,
    )


def _counts(section: Section) -> Table:
    columns = ("Model", "Arm", "Scored", "Unscored", "Calls", "Tokens in", "Tokens out", "Cost", "Time in calls")
    rows = tuple(
        (
            *(count.model or None, count.arm, count.finished, count.unscored),
            *text.amounts(count.usage),
            Figure(count.seconds, unit=" s"),
        )
        for count in section.counts
    )
    note = "A sample that met an outage has no score, and is in no figure. Calls to a judge are left out."
    return Table("Samples and spending", columns, rows, note)


def _table(table: Table, *, folded: bool = False) -> Html:
    numeric = [any(isinstance(row[at], Figure | int) for row in table.rows) for at in range(len(table.columns))]
    styles = [".figure" * is_numeric for is_numeric in numeric]
    head = tag(
        "tr", (tag(f"th{style}", title, scope="col") for style, title in zip(styles, table.columns, strict=True))
    )
    rows = (
        tag("tr", (tag(f"td{style}", _cell(cell)) for style, cell in zip(styles, row, strict=True)))
        for row in table.rows
    )
    title = (
        tag("h3", table.title),
        tag("span.published", "Published") if table.published else None,
        tag("span.size", counted(len(table.rows), "row")) if folded else None,
    )
    return tag(
        "details.card.figures-table",
        tag("summary", title),
        tag("div.scroll", tag("table.list", tag("thead", head), tag("tbody", rows)), tabindex=0),
        tag("p.note", table.note) if table.note else None,
        open=not folded,
    )


def _cell(cell: Cell) -> Content:
    if not isinstance(cell, Figure):
        return text.written(cell)
    detail = (text.interval_of(cell) + ("" if cell.n is None else f" n={cell.n:,}")).strip()
    return text.value_of(cell), (" ", tag("small", detail)) if detail else None
