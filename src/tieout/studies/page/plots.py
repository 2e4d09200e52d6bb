"""Plots as inline SVG. Colour tells the model; the stroke or the fill tells bare, guarded and published."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.checker.tokens import clip
from tieout.render.page.markup import Content, Html, plain, tag
from tieout.studies import text
from tieout.studies.analysis import Figure, Plot, Series

_COLOURS = 10  # that the style sheet has
_WIDTH, _HEIGHT = 540, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 18, 12, 44  # margins
_TICKS = 6  # at most, about
_MOST_MARKED = 12  # points; a longer line has a band in place of markers and whiskers
_SHIFT, _WIDEST_SHIFT = 3, 12  # between two lines, and between the outermost
_BAR, _BAR_GAP, _GROUP_GAP = 12, 3, 12
_LABEL_LETTERS, _LETTER = 26, 6.6  # the longest label beside a bar, and a letter's width
_VALUE_ROOM = 56


@dataclass(frozen=True, slots=True)
class _Axis:
    least: float
    most: float
    start: float  # where those two are drawn
    end: float

    def at(self, value: float) -> float:
        share = (value - self.least) / (self.most - self.least) if self.most > self.least else 0.5
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    def ticks(self, *, whole: bool = False) -> list[float]:
        if self.most <= self.least:
            return [self.least]
        step = max(_step(self.most - self.least), 1 if whole else 0)
        return [count * step for count in range(math.ceil(self.least / step), math.floor(self.most / step + 1e-9) + 1)]


def plot_card(plot: Plot, models: Sequence[str]) -> Content:
    """Each of `models` has the same colour in every plot."""
    series = [one for one in plot.series if one.points]
    if not series:
        return None
    measured = any(one.model in models and not one.published for one in series)
    names = list(dict.fromkeys([*(models if measured else ()), *(one.model for one in series)]))
    styled = [(one, f"colour{names.index(one.model) % _COLOURS}.{_manner(one)}") for one in series]
    height, drawing = (_lines if plot.kind == "lines" else _bars)(plot, styled)
    return tag(
        f"figure.card.plot.{plot.kind}",
        tag("h3", plot.title),
        tag("ul.swatches", (tag("li", _swatch(plot, style), _name(one)) for one, style in styled)),
        tag("svg", drawing, viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=plot.title),
        tag("p.note", plot.note) if plot.note else None,
    )


def _manner(series: Series) -> str:
    return "quoted" if series.published else series.arm or "guarded"


def _name(series: Series) -> str:
    return text.who(series.model, series.arm) + " (published)" * series.published


def _swatch(plot: Plot, style: str) -> Html:
    line, bar = tag("polyline", points="0,6 26,6"), tag("rect", x=1, y=1, width=24, height=10)
    return tag(f"svg.{style}", line if plot.kind == "lines" else bar, viewBox="0 0 26 12", aria_hidden="true")


def _step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / _TICKS))
    return next(size * power for size in (1, 2, 5, 10) if size * power * _TICKS >= span)


def _values(plot: Plot, start: float, end: float) -> _Axis:
    figures = [figure for series in plot.series for _, figure in series.points]
    reached = [0.0, *(at for f in figures for at in (f.value, f.low, f.high) if at is not None and math.isfinite(at))]
    least, most = min(reached), plot.top or max(reached) or 1
    step = _step(most - least)
    return _Axis(math.floor(least / step) * step, plot.top or math.ceil(most / step) * step, start, end)


def _tip(series: Series, x: float | str, figure: Figure) -> Html:
    return tag("title", plain(f"{_name(series)}, at {x}: {text.written(figure)}"))


def _lines(plot: Plot, styled: Sequence[tuple[Series, str]]) -> tuple[int, Content]:
    places = sorted({float(x) for series, _ in styled for x, _ in series.points})
    xs, ys = _Axis(places[0], places[-1], _LEFT + 8, _WIDTH - _RIGHT), _values(plot, _HEIGHT - _BOTTOM, _TOP)
    middle = (ys.start + ys.end) / 2
    frame = (
        (tag("line.grid", x1=_LEFT, x2=_WIDTH - _RIGHT, y1=f"{ys.at(y)}", y2=f"{ys.at(y)}") for y in ys.ticks()),
        (_label(f"{y:,g}", _LEFT - 6, ys.at(y), "end") for y in ys.ticks()),
        (_label(f"{x:,g}", xs.at(x), ys.start + 14) for x in xs.ticks(whole=all(x.is_integer() for x in places))),
        _label(plot.x, (xs.start + xs.end) / 2, _HEIGHT - 10),
        tag("text", plain(plot.y), transform=f"translate(9 {middle}) rotate(-90)"),
    )
    # Published lines first, so that measured ones lie on top.
    lines = sorted(styled, key=lambda item: not item[0].published)
    shifts = _shifts([not series.published for series, _ in lines])
    drawn = zip(lines, shifts, strict=True)
    return _HEIGHT, (frame, [tag(f"g.{style}", _line(series, xs, ys), transform=by) for (series, style), by in drawn])


def _shifts(measured: Sequence[bool]) -> Iterator[str | None]:
    """Each measured line is set a little to one side, so that no whisker hides another."""
    count = sum(measured)
    step = min(_SHIFT, _WIDEST_SHIFT / max(count, 1))
    offsets = iter(step * (at - (count - 1) / 2) for at in range(count))
    return (f"translate({next(offsets):.1f})" if is_measured else None for is_measured in measured)


def _line(series: Series, xs: _Axis, ys: _Axis) -> Iterator[Html]:
    points = sorted(((float(x), figure) for x, figure in series.points), key=lambda point: point[0])
    spans = [(xs.at(x), ys.at(f.low), ys.at(f.high)) for x, f in points if f.low is not None and f.high is not None]
    path = " ".join(f"{xs.at(x)},{ys.at(figure.value)}" for x, figure in points)
    yield tag("polyline", tag("title", plain(_name(series))), points=path)
    if len(points) > _MOST_MARKED:
        outline = [f"{x},{low}" for x, low, _ in spans] + [f"{x},{high}" for x, _, high in reversed(spans)]
        yield tag("polygon", points=" ".join(outline))
        return
    for x, low, high in spans:
        yield tag("path", d=f"M{x} {low}V{high}m-3 0h6M{x} {low}m-3 0h6")
    for x, figure in points:
        yield tag("circle", _tip(series, f"{x:g}", figure), cx=f"{xs.at(x)}", cy=f"{ys.at(figure.value)}", r="3.2")


def _bars(plot: Plot, styled: Sequence[tuple[Series, str]]) -> tuple[int, Content]:
    """Lying down, so that their labels can be read however many there are."""
    groups: dict[str, list[tuple[Series, str, Figure]]] = {}
    for series, style in styled:
        for x, figure in series.points:
            groups.setdefault(str(x), []).append((series, style, figure))
    left = 12 + _LETTER * min(max(map(len, groups)), _LABEL_LETTERS)
    top = _TOP * (2 if plot.x else 1)
    xs, y = _values(plot, left, _WIDTH - _VALUE_ROOM), top
    drawn = [_label(plot.x, 6, _TOP / 2 + 2, "start")]
    for label, bars in groups.items():
        middle = y + (len(bars) * (_BAR + _BAR_GAP) - _BAR_GAP) / 2
        drawn.append(_label(clip(label, _LABEL_LETTERS), left - 8, middle, "end"))
        for series, style, figure in bars:
            drawn.append(tag(f"g.{style}", _tip(series, label, figure), _bar(figure, xs, y)))
            y += _BAR + _BAR_GAP
        y += _GROUP_GAP
    frame = (
        (tag("line.grid", x1=f"{xs.at(x)}", x2=f"{xs.at(x)}", y1=top - 6, y2=y - _GROUP_GAP // 2) for x in xs.ticks()),
        [_label(f"{x:,g}", xs.at(x), y + 4) for x in xs.ticks()],
        _label(plot.y, (xs.start + xs.end) / 2, y + 22),
    )
    return y + 32, (frame, drawn)


def _bar(figure: Figure, xs: _Axis, y: int) -> Iterator[Html]:
    start, end = sorted((xs.at(0), xs.at(figure.value)))
    yield tag("rect", x=f"{start}", y=y, width=f"{max(end - start, 1):.1f}", height=_BAR)
    if figure.low is not None and figure.high is not None:
        low, high, middle = xs.at(figure.low), xs.at(figure.high), y + _BAR // 2
        yield tag("path", d=f"M{low} {middle}H{high}m0 -3v6M{low} {middle}m0 -3v6")
    yield _label(text.value_of(figure), _WIDTH - 2, y + _BAR / 2, "end")


def _label(words: str, x: float, y: float, anchor: str = "") -> Html:
    return tag(f"text.{anchor}", plain(words), x=f"{x:.1f}", y=f"{y:.1f}")
