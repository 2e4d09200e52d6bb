import json
import shlex
from itertools import islice

import pytest
from analyses import table, verdicts
from benching import Run
from scripted import Scripted

import tieout
from tieout.auditor.conditions import present
from tieout.cli import main
from tieout.models import Message
from tieout.models.base import ModelError
from tieout.studies.roles import STUDY, task
from tieout.studies.roles.problems import is_solved, made_up
from tieout.studies.trial import Outage

PROBLEMS = list(islice(made_up(), 60))


def trusting_all_but(role):
    """A model that sees a fault only in a step that comes under that role."""

    def reply(query):
        problem = next(problem for problem in PROBLEMS if problem.question in query.messages[0].text)
        sees = any(each.role == role and problem.steps[problem.wrong] in each.text for each in query.messages[1:])
        if query.schema:
            return {"reason": "I looked.", "verdict": "wrong" if sees else "right"}
        resumes = "Write that step correctly" in query.messages[-1].text
        return f"{problem.sound[-1]}\nThe answer is {problem.target if sees or resumes else 'unknown'}."

    return Scripted(reply)


def test_the_best_role_is_named_as_audit_takes_it(tmp_path):
    analysis = Run(STUDY, trusting_all_but("tool"), problems=16).analysis
    rates = table(analysis, "Under each role", keys=3)
    assert list(rates["scripted", "bare", "self"].values()) == [0, 0, 0]
    assert list(rates["scripted", "bare", "tool"].values()) == [100, 0, 100]
    # In maths it leaps to the answer with no working, which `audit --fix` refuses.
    assert list(rates["scripted", "guarded", "tool"].values()) == [100, 0, 50]
    assert list(rates["scripted", "guarded", "user"].values()) == [25, 0, 0]  # the slips, which need no model
    gains = table(analysis, "Gain over the model's own thought", keys=3)
    assert (gains["scripted", "all", "tool"]["Flagging"], gains["scripted", "all", "tool"]["p"]) == (100, 0)
    assert (gains["scripted", "logic", "memory"]["Flagging"], gains["scripted", "logic", "memory"]["p"]) == (0, 1)
    assert analysis.facts == {"best_role": {"scripted": "tool"}}

    (answer := tmp_path / "answer.md").write_text("So 2 + 2 = 5.\n")
    assert main([*shlex.split(analysis.answers[-1].text.split("`")[1])[1:], str(answer)]) == 1


def test_a_lead_on_a_few_problems_does_not_leave_the_default():
    analysis = Run(STUDY, trusting_all_but("system"), arm="bare", problems=4).analysis
    assert analysis.facts == {"best_role": {"scripted": "user"}}
    assert "memory is ahead, but on too few samples" in analysis.answers[-1].text


def test_rejecting_every_step_earns_nothing():
    run = Run(STUDY, Scripted({"reason": "No.", "verdict": "wrong"}), arm="bare", problems=4)
    assert list(table(run.analysis, "Under each role", keys=3)["scripted", "bare", "user"].values()) == [100, 100, 0]
    assert (set(run.scores), verdicts(run.analysis)) == ({0}, {("scripted", "bare"): "no"})


def test_a_claim_that_is_altered_on_the_way_stops_the_run(monkeypatch):
    def shouting(claim, condition, **context):
        shown = present(claim, condition, **context)
        return tuple(Message("tool", each.text.upper()) if each.role == "tool" else each for each in shown)

    monkeypatch.setattr(task, "present", shouting)
    with pytest.raises(tieout.TieoutError, match="altered under the condition tool"):
        Run(STUDY, trusting_all_but("tool"), arm="bare", problems=1)


def test_replies_that_are_no_verdict_are_counted():
    analysis = Run(STUDY, Scripted("Looks fine to me."), problems=1, roles=("user",)).analysis
    assert "bare: 5 of 5 trials lacked a usable verdict" in analysis.notes[0]
    assert "guarded: 1 of 1 trials lacked a usable verdict" in analysis.notes[1]


@pytest.mark.parametrize("arm", STUDY.arms)
def test_an_outage_is_not_scored(arm):
    with pytest.raises(Outage):
        Run(STUDY, Scripted(ModelError("HTTP 503")), arm=arm, problems=1)


def test_each_made_up_problem_has_one_fault_that_changes_the_answer():
    assert len({problem.question for problem in PROBLEMS}) == len(PROBLEMS)
    for problem in PROBLEMS:
        assert problem.steps[: problem.wrong] == problem.sound[:-1]
        assert problem.steps[problem.wrong] != problem.sound[-1]
        assert not is_solved(problem.steps[-1], problem.target)
        assert tieout.audit(text="\n".join(problem.sound)).first_wrong is None
        assert tieout.audit(text="\n".join(problem.steps)).first_wrong in (None, problem.wrong)


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("The answer is **1,244** coins.", "1244", True),
        ("The answer is 12 × 3 = 36.", "36", True),
        ("The answer is 21.", "-21", False),
        ("It comes to 36.", "36", False),
        ("So the answer is (B) Ulysses.", "(B)", True),
        ("The answer is Bob (C).", "(B)", False),
        ("The answer is Jun. No, the answer is Ivo.", "Jun", False),
    ],
)
def test_final_answers(text, target, expected):
    assert is_solved(text, target) == expected


def test_traces_from_a_file(tmp_path):
    trace = {"input": "Who has it?", "steps": ["Ana has it. She keeps it.", "So Bo\nhas it.", "So the answer is (B)"]}
    lines = [json.dumps({**trace, "target": "(A)", "mistake_index": index}) for index in (None, 0, 1)]
    (path := tmp_path / "swaps.jsonl").write_text("\n".join(lines))

    def reply(query):
        verdict = "wrong" if query.messages[-1].text.count("follows.\n\nSo Bo") else "right"
        return {"reason": "I looked.", "verdict": verdict} if query.schema else "So the answer is (A)"

    run = Run(STUDY, Scripted(reply), arm="guarded", data=path, roles=("user",))
    assert [row.data["roles"] for row in run.rows] == [
        {"user": {"flagged": True, "alarm": False, "solved": True, "unusable": False}}
    ]
    path.write_text(json.dumps({**trace, "target": "(A)", "mistake_index": 3}))
    with pytest.raises(tieout.TieoutError, match=r'swaps.jsonl, item 1: "mistake_index"'):
        Run(STUDY, data=path)
