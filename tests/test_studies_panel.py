import json

import pytest
from analyses import named, table, verdicts
from benching import Run
from scripted import Scripted

from tieout import TieoutError
from tieout.models.base import ModelError
from tieout.studies.panel import STUDY
from tieout.studies.study import Row
from tieout.studies.trial import Outage

ANSWERS = {"T": "true", "t": "mostly true", "m": "misleading", "F": "false", "?": "cannot tell", "-": "abstained"}
TRUTHS = {case.data["claim"]: case.data["truth"] for case in STUDY.cases(STUDY.options())}


def analysed(arm, *claims):
    """A claim is one letter of ANSWERS for each member."""
    rows = [
        Row("abcde"[member], arm, str(number), {"answer": ANSWERS[letter], "truth": None})
        for number, letters in enumerate(claims)
        for member, letter in enumerate(letters)
    ]
    return STUDY.analyse(rows, STUDY.options())


def voter(name, label_for):
    def reply(query):
        truth = next(truth for claim, truth in TRUTHS.items() if claim in query.messages[-1].text)
        label = label_for(truth)
        if query.schema:
            return {"quotes": [], "reason": "From memory.", "label": label}
        return "**Misleading.**" if label == "cannot tell" else label.title()

    return named(name, Scripted(reply))


def test_dissent_distance_and_agreement():
    analysis = analysed("bare", "TTTTT", "TTTTt", "TTTmF", "TTmmF", "FFFF-", "TT")
    assert list(table(analysis, "Dissent", keys=1)["bare",].items()) == [
        ("Unanimous", 25),
        ("1 dissenter", 25),
        ("2 dissenters", 25),
        ("No majority", 25),
    ]
    assert list(table(analysis, "Distance", keys=1)["bare",].values()) == [25, 25, 0, 50]
    assert table(analysis, "By the majority's label")["bare", "true"] == {"Claims": 3, "Unanimous": 33.333}
    assert table(analysis, "Pairwise agreement", keys=3)["a", "d", "bare"] == {"Same label": 50}
    # For a, the other four have a majority on two claims. For e they have one on three.
    assert [list(row.values()) for row in table(analysis, "Peer agreement").values()][::4] == [[100], [33.333]]
    assert "leave out 2 claims" in analysis.notes[0]


def test_a_model_that_never_gives_a_label_does_not_empty_the_panel():
    analysis = analysed("bare", "TT-", "TF-")
    assert list(table(analysis, "Disagreement", keys=1)["bare",].values())[:3] == [2, 2, 50]
    assert analysis.notes[0] == "c gave no usable reply, so it is not on the bare panel."


def test_the_guarded_panel_keeps_claims_on_which_some_abstain_and_rules_as_claims_does():
    analysis = analysed("guarded", "TT?", "T??", "FF-", "TTF")
    assert table(analysis, "What tieout claims rules", keys=1) == {
        (outcome,): {"Claims": 25} for outcome in ("supported", "undecided", "refuted", "escalated")
    }
    assert list(table(analysis, "Dissent", keys=1)["guarded",].values()) == [50, 25, 25]
    assert table(analysis, "Disagreement", keys=1)["guarded",]["Split"] == 33.333


def test_abstention_takes_the_guesses_out():
    careful = [voter(name, lambda truth: truth if truth in ("true", "false") else "cannot tell") for name in "ab"]
    run = Run(STUDY, *careful, voter("c", lambda truth: "true"))
    truth = table(run.analysis, "Against the known truth")
    assert list(truth["a", "bare"].values()) == [100, 0, 0, 100]
    assert list(truth["a", "guarded"].values()) == [100, 0, 0, 0]
    assert list(truth["c", "guarded"].values()) == [50, 50, 0, 100]
    assert list(truth["The panel", "guarded"].values()) == [50, 0, 50, 0]  # one dissent sends a claim to a person
    assert (verdicts(run.analysis)["a", "bare"], verdicts(run.analysis)["c", "bare"]) == ("unknown", "no")
    assert "cannot tell" not in careful[0].heard(0)
    assert '"misleading": parts are right' in careful[0].heard(-1)


def test_a_reply_that_is_no_label_is_asked_for_once_more():
    model = Scripted("It is not true.", "Mostly true. It is near.", "True or False", "Hard to say.")
    run = Run(STUDY, model, arm="bare", samples=2)
    assert [row.data["answer"] for row in run.rows] == ["mostly true", "abstained"]
    assert [query.temperature for query in model.queries] == [0] * 4
    assert "two models or more" in run.analysis.notes[0]


@pytest.mark.parametrize("arm", STUDY.arms)
def test_an_outage_is_not_an_abstention(arm):
    with pytest.raises(Outage):
        Run(STUDY, Scripted(ModelError("HTTP 503")), arm=arm, samples=1)


def test_a_file_of_claims_with_dates(tmp_path):
    claim = {"claim": "The lock is shut.", "date": "2026-06-30", "category": "Legal"}
    (path := tmp_path / "claims.json").write_text(json.dumps([claim, claim]))
    model = Scripted("False", {"quotes": [], "reason": "", "label": "cannot tell"})
    run = Run(STUDY, model, data=path)
    assert [row.data["answer"] for row in run.rows] == ["false", "cannot tell"]
    assert all("2026-06-30" in model.heard(call) for call in (0, 1))
    assert not run.analysis.standings


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "holds no claims"),
        ('{"claim": "A."}\n{"claim": ', "claims.jsonl:2: it is not valid JSON"),
        ('["A."]', "must be a JSON object"),
        ('{"text": "A."}', 'item 1: it has no "claim"'),
        ('{"claim": "A.", "label": "maybe"}', '"label" must be one of'),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, error):
    (path := tmp_path / "claims.jsonl").write_text(text)
    with pytest.raises(TieoutError, match=error):
        STUDY.cases(STUDY.options(data=str(path)))
