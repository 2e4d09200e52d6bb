import math
import re

import pytest
from analyses import named, table, verdicts
from benching import Run
from scripted import Scripted

from tieout import TieoutError, rulebook
from tieout.models import Reply
from tieout.models.base import ModelError, TooLong
from tieout.studies.density import STUDY
from tieout.studies.density.rules import KINDS, Rule, draw, grade, primacy
from tieout.studies.density.shape import shape_of
from tieout.studies.study import Row
from tieout.studies.trial import Outage

FILLER = "We had a calm year and all of us did what we had set out to do, so we are glad that it went as planned."
COUNTS = range(10, 501, 10)


def keeping(most):
    """A model that uses the first `most` words that it is asked for, and forgets the others."""

    def reply(query):
        prompt = query.messages[-1].text
        if "headings" in prompt:
            return {"headings": ["Sales", "Costs", "People"]}
        if "Rate the coherence" in prompt:
            return {"reason": "It flows.", "score": 8}
        listed = re.search(r"not in a list: (.*?)\.", prompt)
        words = listed[1].split(", ") if listed else re.findall(r'exact word "(\w+)"', prompt)
        return " ".join([FILLER, *(f"In the spring we looked hard at the {word} once more." for word in words[:most])])

    return Scripted(reply)


def test_a_model_that_holds_ten_rules_keeps_forty_through_rules_write():
    analysis = Run(STUDY, keeping(10), rules=(10, 20, 30, 40), seeds=3).analysis
    kept = table(analysis, "Rules kept")
    assert list(kept["scripted", "bare"].values()) == [100, 50, 33.333, 25, "linear"]
    assert list(kept["scripted", "guarded"].values()) == [100, 100, 100, 100, "flat"]
    assert [answer.text for answer in analysis.answers] == [
        "Lists of up to 10 rules: it keeps 100.0% of 10, and every one in 3 of 3 reports. "
        "With more, it keeps 50.0% of 20.",
        "Lists of up to 40 rules: it keeps 100.0% of 40, and every one in 3 of 3 reports.",
    ]
    detail = table(analysis, "By the number of rules", keys=3)["scripted", "bare", 40]
    assert (detail["Every rule kept"], detail["Primacy"]) == (0, pytest.approx(13 / 3, abs=0.001))
    assert all(standing.figure.low < standing.figure.high for standing in analysis.standings)


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        (Rule("word", "ledger"), "The LEDGER, at last.", "kept"),
        (Rule("word", "ledger"), "A sub-ledger.", "kept"),  # as in the study's analysis, though not its prompt
        (Rule("word", "ledger"), "Two ledgers.", "modified"),
        (Rule("word", "accountability"), "We are accountable.", "omitted"),
        (Rule("word", "toll"), "An atoll.", "omitted"),
        (Rule("twice", "toll"), "A toll.", "broken"),
        (Rule("twice", "toll"), "Toll upon toll.", "kept"),
        (Rule("ban", "key"), "A keyboard.", "kept"),
        (Rule("ban", "key"), "Key points.", "broken"),
        (Rule("form", "Write at least 3 paragraphs."), "# Title\n\nOne.\n\nTwo.", "broken"),
    ],
)
def test_grading(rule, text, expected):
    assert grade(rule, text) == expected


def test_primacy_is_undefined_when_the_first_third_is_kept():
    assert primacy(["kept", "omitted", "omitted"]) is None
    assert primacy(["omitted", "omitted"]) is None
    assert primacy(["omitted", "kept", "kept", "kept", "modified", "omitted"]) == 2


def test_mixed_rules_can_all_be_kept_and_tieout_reads_each_of_them():
    rules = draw(
        [f"term{letter}{other}" for letter in "abcdefghij" for other in "klmnopq"] + ["growth"], 71, 0, mixed=True
    )
    assert len({rule.subject for rule in rules}) == 71
    assert {rule.kind for rule in rules} == set(KINDS)
    book = rulebook.read_book("rules.txt", "\n".join(rule.text for rule in rules).encode())
    assert [bool(rule.checks) and not rule.needs_judge for rule in book] == [True] * 71
    used = [f"We saw {rule.subject}, and {rule.subject}." for rule in rules if rule.kind in ("word", "twice")]
    assert {grade(rule, "\n\n".join([*used, "That concludes the report."])) for rule in rules} == {"kept"}


def test_mixed_rules_are_reported_by_kind():
    analysis = Run(STUDY, keeping(50), arm="bare", rules=(50,), seeds=1, mixed=True).analysis
    assert table(analysis, "Rules kept, by kind")["scripted", "bare"] == {
        "Required words": 100,
        "Words used twice": 0,
        "Bans": 100,
        "Form": 60,
    }


def test_lists_and_short_or_incoherent_reports_are_asked_for_again():
    writer = Scripted(", ".join(["word"] * 25), "<report>No.</report>", FILLER)
    judge = named("judge", Scripted({"reason": "It rambles.", "score": 5}, {"reason": "Fine.", "score": 6}))
    run = Run(STUDY, writer, arm="bare", helpers={"judge": judge}, rules=(10,), seeds=1)
    assert run.rows[0].data["rejections"] == ["a list", "too short", "incoherent"]
    assert (len(writer.queries), len(judge.queries), run.rows[0].data["coherence"]) == (4, 2, 6)


@pytest.mark.parametrize("reply", ["I would rather not.", TooLong("too long")])
def test_a_run_with_no_usable_report_is_dropped_and_not_scored_zero(reply):
    run = Run(STUDY, Scripted(reply), rules=(10,), seeds=3, attempts=2)
    assert set(run.scores) == {None}
    assert table(run.analysis, "Runs and retries")["scripted", "bare"]["Dropped"] == 3
    assert set(verdicts(run.analysis).values()) == {"no"}


def test_words_outside_the_report_do_not_count_and_a_report_that_is_cut_off_does(tmp_path):
    (words := tmp_path / "words.csv").write_bytes(b"\xef\xbb\xbfquay\r\nsilo\r\nQuay\r\n\r\nkiln\r\nwharf\r\n")
    reply = Reply(f"<think>Use <report> for quay.</think> On silo: <report>{FILLER} The kiln", truncated=True)
    assert Run(STUDY, Scripted(reply), arm="bare", data=words, rules=(4,), seeds=1, coherence=0).scores == [0.25]


@pytest.mark.parametrize("arm", STUDY.arms)
def test_an_outage_is_not_scored(arm):
    with pytest.raises(Outage):
        Run(STUDY, Scripted(ModelError("HTTP 503")), arm=arm, rules=(20,), seeds=1)


def test_the_default_is_the_studys_grid_and_more_rules_need_more_words():
    cases = STUDY.cases(STUDY.options())
    assert sorted(len(case.data["rules"]) for case in cases) == sorted([*COUNTS] * 5)
    assert len(STUDY.cases(STUDY.options(rules=(700,)))[0].data["rules"]) == 700
    with pytest.raises(TieoutError, match="too few for 5,000 rules"):
        STUDY.cases(STUDY.options(rules=(5000,)))


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        (lambda count: 1 - max(0, count - 200) / 600, "threshold"),
        (lambda count: 1 - count / 1000, "linear"),
        (lambda count: 1 - count / 1000 + 0.15 * (count == 160), "linear"),
        (lambda count: 0.1 + 0.9 * math.exp(-count / 80), "exponential"),
        (lambda count: 1 - count / 20_000, "flat"),
    ],
)
def test_shapes(curve, expected):
    assert shape_of({count: curve(count) for count in COUNTS}) == expected
    assert shape_of({count: curve(count) for count in (10, 100, 500)}) is None


def test_the_ratio_of_omission_to_modification_is_of_the_mean_shares():
    runs = [(0.5, 0.8, 0.2), (0.7, 1.0, 0.0), (1.0, 0.0, 0.0)]
    data = [{"rules": 10, "accuracy": a, "omitted": o, "modified": m, "rejections": []} for a, o, m in runs]
    analysis = STUDY.analyse([Row("m", "bare", str(at), each) for at, each in enumerate(data)], STUDY.options())
    detail = table(analysis, "By the number of rules", keys=3)["m", "bare", 10]
    assert (detail["Kept"], detail["Deviation"], detail["Omission to modification"]) == (73.333, 25.166, 9)
