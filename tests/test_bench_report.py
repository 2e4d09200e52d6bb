"""The page of benchmarks in a real browser, and the rankings on it."""

import json

import pytest
import spelling
from browsing import MARKUP, assert_inert, chromium

from tieout.models import Usage
from tieout.render import Screen
from tieout.studies import STUDIES
from tieout.studies.analysis import Figure, Plot, Series, Standing
from tieout.studies.page import to_html
from tieout.studies.page.plots import plot_card
from tieout.studies.ranking import arms_compared, models_ranked
from tieout.studies.results import Bench, Identity, Run, sections_of
from tieout.studies.study import Row
from tieout.studies.text import to_terminal


@pytest.fixture(autouse=True)
def with_spelling(monkeypatch):
    monkeypatch.setitem(STUDIES, "spelling", spelling.__name__)


def run(model, arm, right, *, of=40, cost=0.01, said="ant", lost=0, words=("ant",), day=1):
    cases = [f"{number:02}" for number in range(of)]
    rows = {
        case: Row(model, arm, case, {"said": said, "right": at < right}, 1 + at % 3, Usage(1, 0, 90, 10, cost))
        for at, case in enumerate(cases[lost:])
    }
    identity = Identity("spelling", json.dumps({"words": words}), "", model, arm)
    return Run(identity, f"2026-01-0{day}", set(cases), rows, dict.fromkeys(cases[:lost], "the line is dead"))


def test_the_page_answers_ranks_and_keeps_replies_as_text(tmp_path):
    runs = [
        run("cmd:big", "bare", 20, said=MARKUP),
        run("cmd:big", "guarded", 40),
        run("openai:small@http://127.0.0.1:1/v1", "bare", 18, cost=0.001, lost=2),
        run("openai:small@http://127.0.0.1:1/v1", "guarded", 19, cost=0.001),
    ]
    path = tmp_path / "page.html"
    path.write_text(to_html(Bench(sections_of(runs))), "utf-8")
    with chromium() as browser:
        page, complaints, fetched = browser.new_page(viewport={"width": 380, "height": 800}), [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(path.as_uri())
        assert_inert(page)
        assert (complaints, fetched) == ([], [path.as_uri()])
        assert page.evaluate("document.documentElement.scrollWidth") == 380

        def rows(title):
            found = page.locator("details", has=page.get_by_role("heading", name=title)).locator("tbody tr")
            return [" ".join(row.split()) for row in found.all_inner_texts()]

        assert page.inner_text("h1") == "What can I hand these models?"
        big, small = page.locator(".answers").all()
        assert big.locator(".level").all_inner_texts() == ["No", "Yes"]
        assert "Of 40 samples, 2 unscored after an error (the line is dead)" in small.inner_text()
        better, unsure = rows("Bare beside guarded")
        assert better == "cmd:big Right 50.0% [35.2, 64.8] n=40 100.0% [91.2, 100.0] n=40 better"
        assert unsure.endswith("too few samples")
        orders = {tuple(row.split()[:4]): row.rpartition("n=")[2][3:] for row in rows("Ranking")}
        assert orders["beasts:", "Right", "guarded", "100.0%"] == "cmd:big, then openai:small"
        assert orders["Dollars", "a", "sample", "bare"] == "openai:small, then cmd:big"
        assert orders["Seconds", "a", "sample", "bare"] == "too few samples"
        assert page.locator("summary", has=page.locator(".published")).all_inner_texts() == ["ParrotsPublished"]
        assert "parrot (published)" in page.locator(".plot.lines .swatches").inner_text()
        whole, half = (page.locator(f".bars > svg .colour0.{arm} rect").bounding_box() for arm in ("guarded", "bare"))
        assert half["width"] == pytest.approx(whole["width"] / 2, abs=2)


def test_of_two_runs_with_different_options_the_later_gives_the_answer():
    runs = [run("m", "bare", 1, said="late", words=("bee",), day=2), run("m", "bare", 1, said="early")]
    answers, *sections = to_html(Bench(sections_of(runs))).split("<section")
    assert "It said late" in answers and "It said early" not in answers
    assert ["--words bee" in section for section in sections] == [True, False]


def test_a_reply_cannot_drive_the_terminal():
    shown = to_terminal(Bench(sections_of([run("m", "bare", 1, of=2, said="\x1b[2J")])), Screen())
    assert "\x1b" not in shown and "It said \\x1b[2J" in shown


@pytest.mark.parametrize(
    ("figures", "order"),
    [
        ([(90, 85, 95), (70, 65, 75), (50, 45, 55)], "a, then b, then c"),
        ([(90, 85, 95), (70, 60, 80), (65, 55, 75)], "a, then b or c (too few samples)"),
        ([(90, 85, 95), (70, 65, 75), (60, 20, 92)], "too few samples"),  # the last could be the best
        ([(90,), (10,), (5,)], "too few samples"),
    ],
)
def test_one_model_is_put_before_another_only_where_their_intervals_lie_apart(figures, order):
    standings = [Standing(model, "bare", "Right", Figure(*each)) for model, each in zip("abc", figures, strict=True)]
    assert models_ranked(standings, [Row(model, "bare", "1", {}) for model in "abc"]).rows[0][-1] == order


def test_a_guard_that_does_harm_is_called_worse():
    standings = [
        Standing("m", "bare", "Right", Figure(90, 85, 95)),
        Standing("m", "guarded", "Right", Figure(9, 5, 15)),
    ]
    assert arms_compared(standings).rows[0][-1] == "worse"


@pytest.mark.parametrize("kind", ["lines", "bars"])
@pytest.mark.parametrize("values", [[0], [-5, 3], [1e-4, 2e-4], range(50)])
def test_any_figures_can_be_plotted(kind, values):
    points = tuple((x, Figure(value, value, value)) for x, value in enumerate(values))
    drawn = plot_card(Plot("Title", "x", "y", (Series("m", points),), kind, top=None), ["m"])
    assert "nan" not in drawn and drawn.count("<rect") + drawn.count("<polyline") > 1
