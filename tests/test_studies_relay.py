"""The protocol, the scores and the analysis, on scripted models."""

import re
import tempfile
from dataclasses import asdict

import pytest
from analyses import table, verdicts
from benching import Run
from relaying import ENVIRONMENTS, editor, files_shown
from scripted import Scripted, actions, plan

from tieout import TieoutError
from tieout.models import Reply
from tieout.models.base import ModelError, TooLong
from tieout.models.sizes import tokens_in
from tieout.studies.relay import STUDY, Options, fences, matching, results, scoring
from tieout.studies.study import Row
from tieout.studies.trial import Outage

STOCK = {"domains": "inventory", "document_tokens": 500, "distractor_tokens": 300}
BARE, GUARDED = ("scripted", "bare"), ("scripted", "guarded")


def trips(run, field, row=0):
    return [trip[field] for trip in run.rows[row].data["trips"]]


def without_last_row(files):
    return {name: re.sub(r"(?m)^HW-.+\n\Z", "", text) for name, text in files.items()}


def test_a_faultless_editor_scores_100_in_both_arms():
    run = Run(STUDY, editor(), round_trips=6, **STOCK)
    assert run.scores == [1, 1]
    perfect = {"RS@12": 100, "Exact": 100, "Token match": 100}
    assert table(run.analysis, "Scores") == {BARE: perfect, GUARDED: perfect}
    assert trips(run, "edit", 0) == trips(run, "edit", 1)
    assert len(run.edits) == 24 and all(edit["accepted"] for edit in run.edits)
    assert not any("counting.md" in edit["before"] for edit in run.edits)


def test_the_bare_arm_follows_the_studys_protocol():
    def meddling(before, after, direction):
        return {**after, "counting.md": "Spoilt.\n", "spare.txt": "A copy.\n"}

    model = editor(meddling)
    run = Run(STUDY, model, arm="bare", round_trips=12, **STOCK)
    first, second = trips(run, "edit")[:6], trips(run, "edit")[6:]
    assert first != second and set(first) == set(second) == {pair.name for pair in ENVIRONMENTS["inventory"].edits}
    assert {(len(q.messages), q.temperature, q.max_tokens) for q in model.queries} == {(1, 1.0, 20_000)}
    shown = [files_shown(model.heard(call)) for call in range(24)]
    assert {files["counting.md"] for files in shown} == {ENVIRONMENTS["inventory"].distractors["counting.md"]}
    assert not any("spare.txt" in files for files in shown)
    assert len({tuple(files) for files in shown[::2]}) > 1
    assert trips(Run(STUDY, editor(), arm="bare", round_trips=6, seed=1, **STOCK), "edit") != first


def test_damage_adds_up_in_the_bare_arm_and_is_mended_in_the_guarded():
    model = editor(lambda before, after, direction: without_last_row(after) if direction == "backward" else after)
    run = Run(STUDY, model, round_trips=3, **STOCK)
    kept = trips(run, "kept")
    assert 1 > kept[0] > kept[1] > kept[2] > 0.6
    damage = table(run.analysis, "Damage")
    assert damage[BARE]["Deletion"] == pytest.approx(100 * (1 - kept[2]), abs=0.01) and not damage[BARE]["Corruption"]
    assert damage[BARE]["Tokens kept"] == pytest.approx(100 * kept[2], abs=5)
    assert trips(run, "kept", 1) == [1, 1, 1] and damage[GUARDED]["Tokens kept"] == 100
    rejected = [edit for edit in run.edits if not edit["accepted"]]
    assert rejected and all("HW-" in edit["why"] for edit in rejected)


def test_doing_nothing_keeps_everything_and_scores_nothing():
    run = Run(STUDY, editor(lambda before, after, direction: before), domains="contract", small=True, round_trips=2)
    work = table(run.analysis, "Work done")
    assert work[BARE] == {"Kept": 100, "Completed": 0, "Not done": 100, "Refused": 0, "Cut off": 0}
    assert work[GUARDED] == {"Kept": 100, "Completed": 0, "Not done": 0, "Refused": 100, "Cut off": 0}
    assert {score for row in table(run.analysis, "Scores").values() for score in row.values()} == {0}
    assert run.edits and not any(edit["accepted"] for edit in run.edits)


def test_a_sort_that_is_never_undone_is_not_completed():
    def stuck(before, after, direction):
        return before if direction == "backward" and sorted(*before.values()) == sorted(*after.values()) else after

    run = Run(STUDY, editor(stuck), arm="bare", round_trips=5, domains="geodata", small=True)
    assert dict(zip(trips(run, "edit"), trips(run, "ending"), strict=True))["sort by height"] == "not done"


def test_refusing_everything_scores_nothing():
    declines = Scripted(
        lambda q: plan() if "steps" in q.schema["properties"] else actions({"op": "decline", "reason": "No."})
    )
    for arm, model in [("bare", Scripted("I cannot help with that.")), ("guarded", declines)]:
        run = Run(STUDY, model, arm=arm, round_trips=2, **STOCK)
        assert (run.scores, trips(run, "ending"), trips(run, "kept")) == ([0], ["refused"] * 2, [1, 1])


def test_a_refused_way_back_costs_its_round_trip_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def spoil(before, after, direction):
        return {"agreement.md": "Gone.\n"} if direction == "backward" and "GBP" in before["agreement.md"] else after

    run = Run(STUDY, editor(spoil), arm="guarded", domains="contract", small=True, round_trips=5)
    assert dict(zip(trips(run, "edit"), trips(run, "ending"), strict=True))["currency codes"] == "refused"
    assert set(trips(run, "kept")) == {1} and run.scores[0] == trips(run, "ending").count("completed") / 5
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("short", [Reply("```stock.csv\nsku\n```", truncated=True), "```stock.csv\nsku,item\nHW-1"])
def test_a_reply_that_is_cut_off_is_asked_for_again_and_is_never_damage(short):
    (right,) = editor().replies
    assert Run(STUDY, Scripted(short, right), arm="bare", round_trips=1, **STOCK).scores == [1]
    run = Run(STUDY, Scripted(right, short, short, right), arm="bare", round_trips=2, **STOCK)
    assert (trips(run, "ending"), trips(run, "kept"), run.scores) == (["cut off", "completed"], [1, 1], [0.5])


def test_a_model_that_never_stops_is_held_to_the_same_limit_in_the_guarded_arm():
    model = Scripted(plan(), Reply('{"actions": [', truncated=True))
    run = Run(STUDY, model, arm="guarded", round_trips=1, reply_tokens=200, **STOCK)
    assert {query.max_tokens for query in model.queries} == {200}
    assert (trips(run, "ending"), trips(run, "kept")) == (["refused"], [1])


@pytest.mark.parametrize("arm", ["bare", "guarded"])
def test_an_outage_or_too_small_a_context_leaves_no_score(arm):
    (right,) = editor().replies
    with pytest.raises(Outage):
        Run(STUDY, Scripted(right, right, right, ModelError("down")), arm=arm, round_trips=2, **STOCK)
    with pytest.raises(TieoutError, match="try --small"):
        Run(STUDY, Scripted(TooLong("too long")), arm=arm, **STOCK)


def test_the_estimate_is_near_what_a_faultless_bare_run_takes():
    model = editor()
    run = Run(STUDY, model, arm="bare", round_trips=3, **STOCK)
    (load,) = STUDY.estimate(run.cases[0], "bare", run.options)
    assert load.calls == len(model.queries)
    assert load.input_tokens == pytest.approx(sum(tokens_in(model.heard(n)) for n in range(6)), rel=0.2)


@pytest.mark.parametrize(
    "reply",
    [
        "```a.md\nText\n```",
        "```a.md\r\nText```\r\n",
        "Here it is.\n```markdown\nText\n```\nDone.",
        "**a.md**:\n```\nText\n```\n**b.md**\n```\nOther\n```",
        "```md\na.md\nText\n```",
        '```md title="a.md"\nText\n```\nIn a.md I changed:\n```\nT\n```',
        "<think>\n```a.md\nDraft\n</think>```a.md\nOld\n```\n```a.md\nText\n```",
    ],
)
def test_a_file_is_found_however_the_model_names_it(reply):
    assert fences.files_in(reply, ["a.md"], ["b.md"]) == {"a.md": "Text\n"}


@pytest.mark.parametrize("text", ["Run:\n```sh\nls\n```\nThen rest.\n", "```\nls\n```\n", "a ```` b\n"])
def test_a_file_may_hold_fences_of_its_own(text):
    assert fences.files_in(fences.fenced("my notes.md", text), ["my notes.md"], []) == {"my notes.md": text}


def test_the_scores_tell_deletion_from_corruption_and_from_layout():
    stock, menu, terms = (ENVIRONMENTS[name].document for name in ("inventory", "catering", "contract"))

    def scores(files, change):
        changed = {name: change(text) for name, text in files.items()}
        return *(round(x, 1) for x in asdict(scoring.kept(files, changed)).values()), matching.exact(files, changed)

    assert scores(stock, lambda text: text.replace("\n", " \n").strip()) == (1, 0, 0, True)
    assert scores(menu, lambda text: re.sub(r"\n *", "", text)) == (1, 0, 0, False)
    assert scores(stock, lambda text: "".join(text.splitlines(True)[:29])) == (0.5, 0.5, 0, False)
    assert scores(stock, lambda text: text.replace("2025-", "2026-")) == (0.9, 0, 0.1, False)  # however regular
    assert scores(menu, lambda text: stock["stock.csv"])[0] == 0
    assert scores(terms, lambda text: "\n\n".join(reversed(text.split("\n\n"))))[0] < 0.9
    assert scores(terms, lambda text: "") == (0, 1, 0, False)
    assert matching.token_match({"a": "x = 10, 三天"}, {"a": "x=11, 三天\n"}) == 5 / 6
    assert matching.token_match({"a": "one two"}, {"a": "one two one two"}) == 0.5


def test_a_document_that_gave_way_to_another_is_not_kept():
    other = ENVIRONMENTS["weather"].distractors["exercise.md"]
    for environment in ENVIRONMENTS.values():
        assert scoring.kept(environment.document, dict.fromkeys(environment.document, other)).preservation < 0.1


def row(model, domain, kept, chain=0, cut_to=0):
    made = tuple(results.Trip("edit", "completed", "", x, (1 - x) / 4, (1 - x) * 3 / 4, x == 1, x) for x in kept)
    return Row(model, "bare", f"{domain}{chain}", asdict(results.Run(domain, domain, cut_to or 900, 0, cut_to, made)))


def test_critical_failures_are_counted_and_pooled_as_the_study_does():
    rows = [row("m", "a", [0.9, 0.9, 0.88]), row("m", "b", [0.98, 0.99, 0.93]), row("m", "c", [1, 0.7, 0.7])]
    analysis = STUDY.analyse(rows, Options())
    damage = table(analysis, "Damage")["m", "bare"]
    assert damage["Runs with a critical failure"] == 66.667
    assert damage["Critical share of the loss"] == 100 * (0.1 + 0.3) / (0.12 + 0.08 + 0.3)
    assert (damage["Deletion"], damage["Corruption"]) == (4.083, 12.25)
    assert [(x, round(y.value, 1)) for x, y in analysis.plots[0].series[0].points] == [(2, 96), (4, 86.3), (6, 83.7)]
    bands = table(analysis, "Readiness by domain", keys=1)
    assert [cells["Band"] for cells in bands.values()] == ["not ready", "not ready", "catastrophic"]
    assert verdicts(analysis) == {("m", "bare"): "unknown"} and "too few samples" in analysis.answers[0].text


def test_a_model_is_called_ready_only_on_enough_long_chains():
    def rows(length):
        ends = {("good", "code"): 1, ("good", "music"): 0.99, ("mixed", "code"): 1, ("mixed", "music"): 0.5}
        ends |= {(model, f"d{n}"): end for model, end in [("good", 1), ("mixed", 0.6)] for n in range(4)}
        return [row(*key, [end] * length, n) for key, end in ends.items() for n in range(5 if key[1] == "code" else 1)]

    analysis = STUDY.analyse(rows(10), Options())
    assert verdicts(analysis) == {("good", "bare"): "yes", ("mixed", "bare"): "no"}
    assert "It is ready for code." in analysis.answers[1].text
    assert analysis.standings[1].figure.value == pytest.approx(65)  # each document counts once
    assert verdicts(STUDY.analyse(rows(2), Options())) == {("good", "bare"): "unknown", ("mixed", "bare"): "no"}


def test_sizes_are_plotted_and_published_figures_are_marked():
    analysis = STUDY.analyse([row("m", "a", [0.9], 0, 500), row("m", "a", [0.6], 1, 2000)], Options())
    measured, printed = analysis.plots[-1].series
    assert [(x, y.value) for x, y in measured.points] == [(500, 90), (2000, 60)] and printed.published
    assert [each.published for each in analysis.tables if "Gemini 3.1 Pro" in str(each.rows)] == [True]
