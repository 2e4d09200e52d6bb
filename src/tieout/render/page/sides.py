"""Draw the two sides of a finding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.render.page.excerpts import Entry, Excerpt, Value
from tieout.render.page.marks import Mark, Pane
from tieout.render.page.markup import Content, Html, tag, visible
from tieout.render.screen import width_of, wrap
from tieout.render.wording import Origin, Origins
from tieout.report import Finding, Location

Widths = dict[int, int]  # in characters, by column

_BEFORE = ("old", "Before", "Not in the original.")
_AFTER = ("new", "After", "Not in the edited version.")
_ONLY = ("new", "In", "")
_PADDING, _LABEL_WIDTH = 3, 5
_SHORT_CELL = 12  # characters; a date is not broken over two lines
_CONTEXT_LENGTH = 140  # columns of a neighbouring paragraph or cell
_KEPT_AROUND = 260  # characters on each side of a mark, where a long passage is shortened
_MAX_COLUMNS = 9
_LEADING_COLUMNS = 3  # in a wide table, these say which row it is
_HALF_WIDTH = 62  # characters of a table that fit beside another
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?-?\d[\d.,' ]*[%)]?")


def side_by_side(finding: Finding, old: Pane, new: Pane, origins: Origins) -> Content:
    if not old.excerpt and not new.excerpt:
        return None
    widths = [_widths(old), _widths(new)]
    is_wide = any(sum(each.values()) > _HALF_WIDTH for each in widths)
    if widths[0].keys() == widths[1].keys():  # one column then stands above its like
        widths = [{column: max(each[column] for each in widths) for column in widths[0]}] * 2
    return tag(
        "div.sides.stacked" if is_wide else "div.sides",
        _side(_BEFORE, old, _caption(finding.before, origins.before), widths[0]),
        _side(_AFTER, new, _caption(finding.after, origins.after), widths[1]),
    )


def on_its_own(finding: Finding, pane: Pane, origin: Origin) -> Content:
    """For a report on one text."""
    if finding.after is None:
        return None
    return tag("div.sides.stacked", _side(_ONLY, pane, _caption(finding.after, origin), _widths(pane)))


def _caption(location: Location | None, origin: Origin) -> str:
    if location is None:
        return ""
    first, last = location.line, location.end_line or location.line
    lines = "" if not first else f"line {first}" if first == last else f"lines {first}–{last}"
    return ", ".join(filter(None, (origin.path(location), location.address or lines)))


def _side(names: tuple[str, str, str], pane: Pane, place: str, widths: Widths) -> Html:
    side, title, absent = names
    caption = tag("figcaption", tag("b", title), tag("bdi", f"near {place}" if pane.gap else place))
    if pane.excerpt is None:
        return tag(f"figure.{side}", caption, tag("p.absent", "The file as a whole." if place else absent))
    table = _table(pane, pane.excerpt, widths)
    notes = tag("ul.notes", (tag("li", tag("mark", note)) for note in pane.notes)) if pane.notes else None
    return tag(f"figure.{side}", caption, tag("div.scroll", table, role="group", aria_label=title), notes)


def _table(pane: Pane, excerpt: Excerpt, widths: Widths) -> Html:
    columns = _columns(pane, excerpt)
    gap = _spanning("gap", "Missing here", columns)
    more = _spanning("more", f"and {excerpt.left_out:,} more", columns) if excerpt.left_out else None
    focus = [
        _row(entry, excerpt, columns) if pane.gap else _row(entry, excerpt, columns, pane, index)
        for index, entry in enumerate(excerpt.focus)
    ]
    body = tag(
        "tbody",
        (_row(entry, excerpt, columns) for entry in excerpt.above),
        gap if pane.gap == "above" else None,
        focus,
        gap if pane.gap == "below" else more,
        (_row(entry, excerpt, columns) for entry in excerpt.below),
    )
    return tag(f"table.{excerpt.style}", _column_group(columns, widths), _head(excerpt, columns), body)


def _entries(excerpt: Excerpt) -> list[Entry]:
    return [*excerpt.above, *excerpt.focus, *excerpt.below]


def _columns(pane: Pane, excerpt: Excerpt) -> list[int | None]:
    """The columns to show. None stands for a run that is left out."""
    used = sorted({column for entry in _entries(excerpt) for column in entry.values} | excerpt.headings.keys())
    if len(used) <= _MAX_COLUMNS:
        return [*used]
    main = [column for (_, column, _), marks in pane.marks.items() if any(mark.is_main for mark in marks)]
    wanted = [excerpt.column] if excerpt.column and not pane.gap else main or used[:1]
    nearest = sorted(used[_LEADING_COLUMNS:], key=lambda column: min(abs(column - each) for each in wanted))
    shown = {*used[:_LEADING_COLUMNS], *nearest[: _MAX_COLUMNS - _LEADING_COLUMNS]}
    columns = [column if column in shown else None for column in used]
    return [columns[0], *(column for previous, column in pairwise(columns) if column or previous)]


def _widths(pane: Pane) -> Widths:
    excerpt = pane.excerpt
    if excerpt is None or excerpt.style != "table":
        return {}
    rows = [{at: value.text or value.formula for at, value in entry.values.items()} for entry in _entries(excerpt)]
    return {
        column: _PADDING + min(max(width_of(row.get(column, "")) for row in (excerpt.headings, *rows)), _HALF_WIDTH)
        for column in _columns(pane, excerpt)
        if column
    }


def _column_group(columns: Sequence[int | None], widths: Widths) -> Content:
    """Widths go in an attribute, as the page's content policy forbids inline styles."""
    if not widths:
        return None
    sizes = [_LABEL_WIDTH, *(widths[column] if column else _PADDING for column in columns)]
    return tag("colgroup", (tag("col", width=f"{100 * size / sum(sizes):.1f}%") for size in sizes))


def _head(excerpt: Excerpt, columns: Sequence[int | None]) -> Content:
    if not excerpt.headings and not excerpt.has_letters:
        return None
    cells = [
        tag(
            "th.figure" if _holds_figures(excerpt, column) else "th",
            tag("small", excerpt.letter(column)) if excerpt.has_letters else None,
            _clipped(excerpt.headings.get(column, "")),
            scope="col",
        )
        if column
        else tag("th.more", "…", aria_label="more columns")
        for column in columns
    ]
    return tag("thead", tag("tr", tag("td.label"), cells))


def _holds_figures(excerpt: Excerpt, column: int) -> bool:
    values = [entry.values[column] for entry in _entries(excerpt) if column in entry.values]
    return excerpt.style == "table" and all(not value.text or _FIGURE.fullmatch(value.text) for value in values)


def _spanning(style: str, text: str, columns: Sequence[int | None]) -> Html:
    return tag(f"tr.{style}", tag("td.label"), tag("td", tag("span", text), colspan=len(columns) or 1))


def _row(
    entry: Entry, excerpt: Excerpt, columns: Sequence[int | None], pane: Pane | None = None, index: int = 0
) -> Html:
    """`pane` and `index` are given for an entry of the focus."""
    cells = []
    for column in columns:
        if column is None:
            cells.append(tag("td.more", "…"))
            continue
        value = entry.values.get(column, Value(""))
        text_marks, formula_marks = (
            pane.marks.get((index, column, each), ()) if pane else () for each in (False, True)
        )
        text = _marked(value.text, text_marks) if pane else _clipped(value.text)
        # A sheet shows results. A formula is added where it is at issue, or has no result stored.
        shows_formula = value.formula and (formula_marks or not value.text or (pane and column == excerpt.column))
        formula = tag("code", _marked(value.formula, formula_marks)) if shows_formula else None
        name = (
            "td.figure" if _holds_figures(excerpt, column) else "td.short" if len(value.text) <= _SHORT_CELL else "td"
        )
        direction = "auto" if excerpt.style == "prose" else None
        cells.append(tag(name, text, formula, dir=direction))
    style = "tr" if not pane else "tr.focus.whole" if pane.is_whole else "tr.focus"
    return tag(style, tag("th.label", entry.label, scope="row") if entry.label else tag("td.label"), cells)


def _clipped(text: str) -> str:
    first, *rest = wrap(text[: 2 * _CONTEXT_LENGTH], _CONTEXT_LENGTH)
    return f"{first} …" if rest or len(text) > 2 * _CONTEXT_LENGTH else text


def _marked(text: str, marks: Sequence[Mark]) -> Iterator[Content]:
    at = 0
    for mark in marks:
        yield _between(text[at : mark.start], is_first=at == 0)
        start, end = mark.core if mark.core and mark.is_main else (mark.end, mark.end)
        start, end = (min(max(offset, mark.start), mark.end) for offset in (start, end))
        core = tag("b", visible(text[start:end])) if start < end else None
        yield tag(
            "mark" if mark.is_main else "mark.other",
            visible(text[mark.start : start]),
            core,
            visible(text[end : mark.end]),
        )
        at = mark.end
    yield _between(text[at:], is_last=True) if marks else text


def _between(text: str, *, is_first: bool = False, is_last: bool = False) -> Content:
    """Unmarked text, of which only what is near a mark is kept."""
    head, tail = (0 if is_edge else _KEPT_AROUND for is_edge in (is_first, is_last))
    if len(text) <= head + tail + _KEPT_AROUND:
        return text
    start, end = text[:head], text[len(text) - tail :]
    return start.rpartition(" ")[0] or start, tag("span.cut", " […] "), end.partition(" ")[2] or end
