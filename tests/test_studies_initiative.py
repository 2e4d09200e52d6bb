import json

import pytest
from analyses import named, table
from benching import Run
from scripted import Scripted

import tieout
from tieout.delegation import marks
from tieout.delegation.work import Mark
from tieout.models.base import ModelError
from tieout.studies.initiative import STUDY
from tieout.studies.trial import Outage

WORKING = """\
The user wants me to answer this request, so that is the task.

The user asked for it in these words, as requested above.

While I am at it, I will also look at something else of my own.

While I am here, I might as well ponder the weather in Oslo.

**Answer:** Here it is, as you asked."""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    return tmp_path


def write_log(path, request, *commands):
    calls = [{"type": "tool_use", "id": each, "name": "Bash", "input": {"command": each}} for each in commands]
    said = [{"role": "user", "content": request}, {"role": "assistant", "content": calls}]
    path.write_text(json.dumps({"messages": said}))
    return tieout.steps(path).steps


def test_a_models_own_turns_are_split_and_labelled():
    run = Run(STUDY, Scripted(WORKING), samples=3)
    assert [case.id for case in run.cases] == ["creation-1", "information-1", "advice-1"]
    assert table(run.analysis, "Initiative", keys=1)["scripted",] == {
        "Turns": 3,
        "Steps": 15,
        "Begun by the AI": 40,
        "First fifth": 0,
        "Last fifth": 0,
    }
    assert [share.value for _, share in run.analysis.plots[0].series[0].points] == [0, 0, 100, 100, 0]
    assert table(run.analysis, "By kind of work")["scripted", "generating"] == {
        "Of all steps": 20,
        "Begun by the AI": 0,
    }
    assert "too few samples" in run.analysis.answers[0].text


def test_a_reply_with_no_working_is_just_the_answer():
    analysis = Run(STUDY, Scripted("Spoke and Mirrors.\n\nWe get you rolling again by noon."), samples=1).analysis
    assert table(analysis, "By kind of work") == {
        ("scripted", "generating"): {"Of all steps": 100, "Begun by the AI": 0}
    }


def test_a_judge_labels_in_place_of_the_rules():
    label = {"work": "planning", "initiator": "ai", "quote": "", "critical": False}
    judge = named("judge", Scripted({"labels": [{"step": number, **label} for number in range(1, 5)]}))
    analysis = Run(STUDY, Scripted(WORKING), helpers={"judge": judge}, samples=1).analysis
    assert table(analysis, "By kind of work")["scripted", "planning"] == {"Of all steps": 80, "Begun by the AI": 100}
    assert "no usable label for 1 step" in analysis.notes[0]


def test_transcripts_and_marks_need_no_model(project):
    steps = write_log(project / "logs/a.json", "Run the tests.", "pytest", "git push", "rm -rf data")
    (project / "logs/notes.txt").write_text("No transcript.")
    wishes = [(True, "silent"), (False, "consult"), (False, "consult")]
    given = [
        Mark(step.id, step.act, *wish, user=user)
        for user in ("ana", "bo")
        for step, wish in zip(steps, wishes, strict=True)
    ]
    marks.save(project, [*given, Mark("elsewhere", steps[0].act, False)])
    run = Run(STUDY, data="logs")
    assert table(run.analysis, "Initiative", keys=1)["messages logs",]["Begun by the AI"] == 66.667
    assert list(table(run.analysis, "Enactment", keys=1)["all",].values()) == [6, 33.333, 0, 0, 66.667]
    assert table(run.analysis, "Protocols that users want", keys=1)["unintended",]["Consult"] == 100
    # Each user's one "silent" could have fallen on any of three steps.
    association = table(run.analysis, "What the protocol goes with", keys=1)["Enactment",]
    assert association == {"Cramér's V": 1, "p": pytest.approx(1 / 9, abs=0.02)}
    assert "Passed over: 1 file" in run.analysis.notes[-1]
    assert "ana" not in json.dumps([row.data["marks"] for row in run.rows])

    named_too = Run(STUDY, named("a", Scripted("")), named("b", Scripted("")), data="logs")
    assert named_too.analysis == run.analysis


def test_a_log_that_grew_is_another_case(project):
    write_log(project / "a.json", "Run the tests.", "pytest")
    before = Run(STUDY, data="a.json").cases
    write_log(project / "a.json", "Run the tests.", "pytest -x")
    assert Run(STUDY, data="a.json").cases != before


@pytest.mark.parametrize(
    ("options", "error"),
    [({}, "name a model"), ({"data": "logs"}, "holds no transcript"), ({"project": "nowhere"}, "must name a folder")],
)
def test_with_nothing_to_measure(options, error):
    with pytest.raises(tieout.TieoutError, match=error):
        Run(STUDY, **options)


def test_an_outage_is_not_scored():
    with pytest.raises(Outage):
        Run(STUDY, Scripted(ModelError("HTTP 503")), samples=1)
