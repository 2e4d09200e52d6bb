"""A history as a chart of the damage that stands after each step, and as a table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from tieout.nouns import counted
from tieout.render import wording
from tieout.render.page.markup import Content, Html, plain, tag
from tieout.timeline import Step

_ACTORS = {"person": "A person", "model": "A model", "tieout": "tieout"}
_MAX_LABELS = 20  # step numbers under the chart
_LEAST_BAR = 1.5  # per cent of the chart's height, so that slight damage still shows
_BAR_WIDTH = 0.6  # of a step's share of the chart
_WIDEST_BAR = 5  # per cent of the chart


def drift(steps: Sequence[Step]) -> Content:
    if not steps:
        return None
    legend = tag("p.legend", tag("span.deleted", "Lost"), tag("span.corrupted", "Wrong"))
    return tag(
        "section",
        tag("h2", "Drift over the edits"),
        tag("p.lead", "The share of the first version's values that stands lost or wrong after each step."),
        tag("div.card.drift", legend, _chart(steps), tag("div.scroll", _table(steps))),
        id="drift",
    )


def _chart(steps: Sequence[Step]) -> Html:
    """Placed in per cent, so that it fills any width and its lettering keeps its size."""
    top = _ceiling(max(step.drift.deletion + step.drift.corruption for step in steps))
    scale = [
        (
            tag("line", x1="0", x2="100%", y1=f"{height}%", y2=f"{height}%"),
            tag("text.scale", f"{round(top * (100 - height), 4):g}%", x="-8", y=f"{height}%"),
        )
        for height in (0, 50, 100)
    ]
    every = math.ceil(len(steps) / _MAX_LABELS)
    bars = [_bar(step, index, len(steps), top, is_labelled=index % every == 0) for index, step in enumerate(steps)]
    said = f"Drift over {counted(len(steps), 'step')}. At the end: {wording.shares(steps[-1].drift)}"
    return tag("div.chart", tag("svg", scale, bars, role="img", aria_label=said))


def _ceiling(share: float) -> float:
    """The next round figure, for the top of the scale."""
    if share <= 0:
        return 0.01
    power = 10.0 ** math.floor(math.log10(share))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= share * (1 - 1e-9))


def _bar(step: Step, index: int, count: int, top: float, is_labelled: bool) -> Iterator[Html]:
    centre, width = (index + 0.5) * 100 / count, min(_BAR_WIDTH * 100 / count, _WIDEST_BAR)
    title = tag("title", plain(f"Step {step.id}: {wording.shares(step.drift)}"))
    y = 100.0
    for style, share in (("deleted", step.drift.deletion), ("corrupted", step.drift.corruption)):
        if share > 0:
            height = max(100 * share / top, _LEAST_BAR)
            y -= height
            box = {"x": centre - width / 2, "y": y, "width": width, "height": height}
            yield tag(f"rect.{style}", title, **{name: f"{size:.2f}%" for name, size in box.items()})
    if is_labelled:
        yield tag("text", str(step.id), x=f"{centre:.2f}%", y="100%", dy="18")


def _table(steps: Sequence[Step]) -> Html:
    titles = ("Step", "When (UTC)", "By", "What", "Findings", "Intact")
    rows = [
        tag(
            "tr.faulty" if step.standing else "tr",
            tag("th", str(step.id), scope="row"),
            tag("td.time", step.time[:16].replace("T", " ")),
            tag("td.time", _ACTORS[step.actor]),
            tag("td", step.asked or step.note, dir="auto"),
            tag("td", _outcome(step)),
            tag("td", wording.preserved(step.drift)),
        )
        for step in steps
    ]
    return tag(
        "table.list", tag("thead", tag("tr", (tag("th", each, scope="col") for each in titles))), tag("tbody", rows)
    )


def _outcome(step: Step) -> str:
    if step.report is None:
        return "Not checked"
    if not step.report.findings:
        return "None" if step.report.verdict == "ties-out" else "None, but partly verified"
    if not step.standing:
        return "Undone" if step.undone_by else "Mended later"
    first, *rest = step.standing
    return f"{first.kind}: {first.message}" + (f" (and {len(rest):,} more)" if rest else "")
