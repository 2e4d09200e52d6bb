"""Steps as one HTML page: the summary, and then a timeline."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tieout.delegation import showing
from tieout.delegation.results import AgentStep, Share, Steps, Turn
from tieout.delegation.work import MEANINGS
from tieout.render.page import document
from tieout.render.page.markup import Content, Html, tag

Choices = Callable[[AgentStep], Content]

_FIFTHS = ("First", "Second", "Middle", "Fourth", "Last")
_KEYS = (("j", "next step"), ("k", "previous"))
_MARKING_KEYS = (("y", "wanted"), ("n", "not wanted"))
_GIST = 220  # characters of a step that show before it is opened
_LONGEST_REQUEST = 1500


def to_html(result: Steps, choices: Choices | None = None, toolbar: Content = None) -> str:
    """A live page adds its `choices` to each step, and a toolbar."""
    keys = (*_KEYS, *(_MARKING_KEYS if choices else ()))
    turns = [_turn(turn, choices) for turn in result.turns]
    timeline = tag("section", tag("h2", "Timeline"), turns, id="timeline") if turns else None
    body = (
        tag("header", tag("span.brand", "tieout"), tag("bdi", result.source)),
        tag("main", _summary(result), _looks(result.to_look_at), _charts(result), timeline),
        tag("footer", tag("p.keys", (tag("span", tag("kbd", key), f" {does}") for key, does in keys))),
        toolbar,
    )
    return document(f"{showing.headline(result)} · {result.source}", body, has_forms=choices is not None)


def _summary(result: Steps) -> Html:
    tone, sign = ("damage", "!") if result.to_look_at else ("good", "✓")
    said = [tag("p", each) for each in (f"{showing.extent(result)}. {showing.outlook(result)}", *showing.notes(result))]
    marks = [tag("span", tag("b", f"{count:,}"), f" {name}") for name, count in result.enactments.items()]
    return tag(
        f"section.card.verdict.{tone}",
        tag("span.sign", sign, aria_hidden="true"),
        tag("div.words", tag("h1", showing.headline(result)), said),
        tag("p.figures", marks) if marks else None,
        id="verdict",
    )


def _looks(steps: Sequence[AgentStep]) -> Content:
    items = [
        tag(
            "li",
            tag("a", f"Step {step.number}", href=f"#step-{step.number}"),
            tag("code" if step.tool else "span", _gist(step), dir="auto"),
            tag("span.place", showing.concern(step)),
        )
        for step in steps
    ]
    return tag("section", tag("h2", "Deserves a look"), tag("ul.card.items", items), id="looks") if items else None


def _charts(result: Steps) -> Content:
    if not result.initiative.total:
        return None
    most = max(share.total for share in result.by_work.values())
    works = [
        _bar(work.capitalize(), share, most, f"{share.unasked} of {share.total}", MEANINGS[work])
        for work, share in result.by_work.items()
    ]
    fifths = [
        _bar(f"{name} fifth", share, share.total, f"{showing.percent(share)}%", f"{share.unasked} of {share.total}")
        for name, share in zip(_FIFTHS, result.by_fifth, strict=False)
    ]
    legend = tag("p.legend", tag("span.by-ai", "The AI's idea"), tag("span.by-user", "You asked"))
    charts = {"What the AI took on": works, "Initiative through a turn": fifths}
    return tag(
        "div.shares",
        (
            tag("section", tag("h2", title), tag("div.card", legend, tag("ul.bars", bars)))
            for title, bars in charts.items()
            if bars
        ),
    )


def _bar(name: str, share: Share, scale: int, figure: str, title: str) -> Html:
    widths = {"by-user": share.total, "by-ai": share.unasked}
    bars = [tag(f"rect.{who}", width=f"{100 * size / scale:.1f}%", height="100%") for who, size in widths.items()]
    return tag("li", tag("span", name), tag("svg", bars, aria_hidden="true"), tag("span.reach", figure), title=title)


def _tone(step: AgentStep) -> str:
    return "by-nobody" if not step.is_placed else "by-ai" if step.is_unasked else "by-user"


def _turn(turn: Turn, choices: Choices | None) -> Html:
    request = turn.request[:_LONGEST_REQUEST] + "…" * (len(turn.request) > _LONGEST_REQUEST)
    strip = [
        tag(
            f"a.{_tone(step)}.{'look' * step.deserves_look}",
            href=f"#step-{step.number}",
            title=f"{step.number}. {step.act.work}",
            tabindex=-1,
        )
        for step in turn.steps
    ]
    heading = tag(
        "div.request",
        tag("p.asked", tag("b", "You asked"), request or "The request is not in the log.", dir="auto"),
        tag("p.strip", strip, aria_hidden="true"),
    )
    return tag("div.card.turn", heading, [_step(step, choices) for step in turn.steps])


def _step(step: AgentStep, choices: Choices | None) -> Html:
    origin = tag("q", step.act.quote, dir="auto") if step.act.quote else "The AI's idea" if step.is_placed else None
    labels = tag(
        "p.labels",
        tag("b", step.act.work.capitalize(), title=step.act.why),
        tag("span.origin", origin),
        tag("span.level.damage", "Critical", title=step.act.why) if step.act.critical else None,
        tag("span.level.unexplained", step.protocol.capitalize(), title=step.protocol_why)
        if step.protocol != "silent"
        else None,
        tag("span.level.enactment", showing.marked(step).capitalize()) if step.enactment else None,
    )
    gist = tag("code" if step.tool else "span", _gist(step), dir="auto")
    is_long = len(showing.gist(step)) > _GIST
    text = tag("details", tag("summary", gist), tag("p", step.text, dir="auto")) if is_long else tag("p", gist)
    return tag(
        f"article.finding.step.{_tone(step)}.{'look' * step.deserves_look}",
        tag("span.number", str(step.number)),
        tag("div", labels, text),
        choices(step) if choices else None,
        id=f"step-{step.number}",
        tabindex=-1,
    )


def _gist(step: AgentStep) -> str:
    text = showing.gist(step)
    return text if len(text) <= _GIST else f"{text[:_GIST].rstrip()}…"
