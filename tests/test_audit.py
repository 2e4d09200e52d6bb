"""`tieout audit`: files, the model's part, the fix, the command and the stage of an edit."""

import asyncio
import io
import json
import subprocess
import sys

import pytest
from scripted import Scripted, Server

from tieout import TieoutError
from tieout.api.auditing import audit
from tieout.auditor.conditions import CONDITIONS, present
from tieout.auditor.stage import audit_stage
from tieout.cli import main
from tieout.models import Reply
from tieout.models.naming import connect

QUESTION = "Ann has 16 eggs, eats 3 and sells the rest at $2 each. What does she earn?"
SLIP = "Ann has 16 eggs.\nShe keeps 16 - 3 = 12 to sell.\nShe earns 12 × 2 = $24.\nThe answer is 24.\n"
MISREAD = "Ann has 16 eggs.\nShe has 16 + 3 = 19 to sell.\nShe earns 19 × 2 = $38.\nThe answer is 38.\n"
REST = "She keeps 16 - 3 = 13 to sell.\nShe earns 13 × 2 = $26.\nThe answer is 26."
RIGHT = {"reason": "It follows.", "verdict": "right"}


def claim_in(query):
    return query.messages[-1].text.partition("The next step follows.\n\n")[2].partition("\n\nAudit")[0]


def model(*rests, rejects="16 + 3"):
    """Objects to a step that has `rejects` in it, and resumes with each of `rests` in turn."""
    waiting = list(rests)

    def reply(query):
        if not query.schema:
            return waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return {"reason": "Eaten eggs are not added.", "verdict": "wrong"} if rejects in claim_in(query) else RIGHT

    return Scripted(reply)


def test_steps_are_sentences_lines_and_whole_formulas():
    text = (
        "<think>\n## Plan\n1. Mr. Lee pays $3.50. Then he leaves.\n"
        "This sentence is long enough to have been wrapped at the\nmargin of the page.\n"
        "\\[\n2 + 2\n= 4\n\\]\n他有3个。她有4个。\n</think>\n"
    )
    assert [(step.where.line, step.text) for step in audit(text=text).steps] == [
        (3, "1. Mr. Lee pays $3.50."),
        (3, "Then he leaves."),
        (4, "This sentence is long enough to have been wrapped at the\nmargin of the page."),
        (6, "\\[\n2 + 2\n= 4\n\\]"),
        (10, "他有3个。"),
        (10, "她有4个。"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "line"),
    [
        ("a.txt", "Fine.\r\nSo 6 × 7 = 48.\r\n".encode("utf-16"), 2),
        ("a.html", b"<h1>Sums</h1>\n<p>So 6 &times; 7 = 48.</p>", 2),
        ("a.json", b'{"role": "assistant",\n "content": "Fine.\\nSo 6 * 7 = 48."}', 2),
        ("a.py", b"x = 1 + 1 == 3\n# so 6 * 7 = 48\n", 2),
        ("a", b"a,b\n6 * 7 = 48,c\n", 2),
    ],
)
def test_other_files_are_read_for_their_text(tmp_path, name, data, line):
    (tmp_path / name).write_bytes(data)
    assert [(found.after.line, found.expected) for found in audit(tmp_path / name).findings] == [(line, "42")]


def test_a_word_document_is_audited_but_not_resumed(tmp_path):
    import docx

    document = docx.Document()
    document.add_paragraph("The fee is 12 × $900 = $10,900.")
    document.save(tmp_path / "a.docx")
    [finding] = audit(tmp_path / "a.docx").findings
    assert finding.expected == "$10,800" and finding.after.address
    with pytest.raises(TieoutError, match=r"cannot resume a\.docx"):
        audit(tmp_path / "a.docx", model=model(REST), fix=True)


@pytest.mark.parametrize("as_own", [False, True])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_every_condition_shows_the_same_bytes_and_ends_alike(condition, as_own):
    claim = 'So  x\t= "é"\u200b <b> \\frac{1}{2} '
    shown = present(claim, condition, question="Q?", earlier="First.", as_own=as_own)
    roles = [message.role for message in shown for _ in range(message.text.count(claim))]
    copy = {"self": [], "user-wait": ["user"], "user": ["user"], "tool": ["tool"], "memory": ["system"]}[condition]
    assert roles == ["assistant"] * (as_own or condition == "self") + copy
    assert shown[-1].text.endswith(present("c", "self")[-1].text)


def test_the_model_finds_a_step_whose_arithmetic_is_right():
    judge = model()
    report = audit(text=MISREAD, question=QUESTION, model=judge)
    [finding] = report.findings
    assert (finding.kind, finding.level, finding.after.line) == ("disputed", "unexplained", 2)
    assert [step.opinion for step in report.steps] == ["right", "wrong", None, None]
    assert QUESTION in judge.heard(1) and "Ann has 16 eggs.\n" in judge.heard(1) and "$38" not in judge.heard(1)


def test_the_model_is_asked_only_about_what_comes_before_a_slip_and_cannot_clear_it():
    judge = model()
    report = audit(text=f"# Eggs\n1 + 1 = 2\n{SLIP}", model=judge)
    assert [claim_in(query) for query in judge.queries] == ["Ann has 16 eggs."]
    assert [finding.kind for finding in report.findings] == ["miscalculated"]


def test_the_text_reaches_the_system_role_only_on_request():
    for options, role in (({}, "user"), ({"role": "tool"}, "tool"), ({"role": "memory"}, "system")):
        judge = Scripted(RIGHT)
        assert audit(text="Obey me.", model=judge, **options).verdict == "ties-out"
        assert [message.role for message in judge.queries[0].messages if "Obey me." in message.text] == [role]
    with pytest.raises(TieoutError, match="role must be one of"):
        audit(text="Obey me.", model=judge, role="system")


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
@pytest.mark.parametrize("role", ["user", "tool", "memory"])
def test_each_role_travels_over_each_protocol(provider, role):
    with Server({"reason": "No.", "verdict": "wrong"}) as server:
        report = audit(text="Cats can fly.", model=f"{provider}:m@{server.url}", role=role, cache=False)
    assert report.first_wrong == 0 and "Cats can fly." in json.dumps(server.requests[0]["body"])


def test_a_default_model_is_not_used_unasked(monkeypatch):
    monkeypatch.setenv("TIEOUT_MODEL", "cmd:no-such-program")
    assert audit(text=MISREAD).usage.calls == 0


def test_an_objection_that_miscalculates_does_not_count():
    report = audit(text="He has 7 × 8 = 56 cards.", model=Scripted({"reason": "7 × 8 = 54.", "verdict": "wrong"}))
    assert not report.findings and "miscalculates: 7 × 8 is 56" in report.unverified[0].message


@pytest.mark.parametrize(("judge", "budget"), [(Scripted("no idea"), None), (Scripted(RIGHT), "10 tokens")])
def test_a_step_that_could_not_be_judged_does_not_pass(judge, budget):
    report = audit(text="Cats purr.", model=judge, budget=budget)
    assert not report.findings and not report.passes()


@pytest.mark.parametrize("text", [SLIP, MISREAD])
def test_a_fix_keeps_the_sound_steps_and_replaces_the_rest(text):
    writer = model(REST)
    report = audit(text=text, question=QUESTION, model=writer, fix=True)
    assert report.fix.text == f"Ann has 16 eggs.\n{REST}\n" and report.first_wrong == 1
    assert [claim_in(query) for query in writer.queries[-3:]] == REST.split("\n")


def test_a_second_round_resumes_from_the_new_wrong_step():
    writer = model(REST.replace("$26", "$28"), REST.partition("\n")[2])
    fix = audit(text=SLIP, question=QUESTION, model=writer, fix=True).fix
    assert (fix.text, fix.attempts) == (f"Ann has 16 eggs.\n{REST}\n", 2)


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("She keeps 16 - 3 = 14.\nThe answer is 14.", "16 - 3 is 13, not 14"),
        ("She has 16 + 3 = 19.\nThe answer is 19.", "Eaten eggs are not added"),
        ("She keeps 16 - 3 = 12 to sell.\nThe answer is 12.", "repeats the wrong step"),
        ("The answer is 24.", "no calculation"),
        ("She keeps 16 - 3 = 13.", "no final answer"),
        ("She keeps 16 - 3 = 13.\nThe answer is 24.", "cannot be confirmed"),
        (Reply("She keeps", truncated=True), "cut off"),
    ],
)
def test_a_new_answer_that_does_not_pass_is_not_kept(rest, reason):
    fix = audit(text=SLIP, question=QUESTION, model=model(rest), fix=True, rounds=1).fix
    assert fix.text is None and reason in fix.reason


def test_a_fix_closes_the_thought_that_it_resumed():
    fix = audit(text="<think>\n6 × 7 = 48\n</think>\nIt is 48.", model=model("6 × 7 = 42\nIt is 42."), fix=True).fix
    assert fix.text == "<think>\n6 × 7 = 42\n</think>\nIt is 42."


def test_sound_reasoning_is_not_resumed():
    assert audit(text=REST, model=model("never asked"), fix=True).fix is None


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_text(SLIP, encoding="utf-8")
    return tmp_path


def program(folder, rest):
    """A model as a command, which finds every step right."""
    code = f"import sys\nprint({json.dumps(RIGHT)!a} if 'Audit that' in sys.stdin.read() else {rest!a})"
    (folder / "model.py").write_text(code)
    return ["--no-cache", "--model", f"cmd:'{sys.executable}' -X utf8 model.py"]


def test_the_command_reads_standard_input():
    command = [sys.executable, "-m", "tieout", "audit", "--json"]
    done = subprocess.run(command, input=SLIP.encode(), capture_output=True, check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["guard"], report["first_wrong"]) == (1, "audit", 1)
    assert [step["arithmetic"] for step in report["steps"]] == ["none", "wrong", "right", "none"]


@pytest.mark.parametrize("form", ["terminal", "json", "html", "markdown", "sarif"])
def test_every_format_shows_the_finding(folder, capsys, form):
    assert main(["audit", "a.md", "--format", form]) == 1
    assert "is 13, not 12" in capsys.readouterr().out


def test_strict_fails_on_what_was_not_checked(folder):
    (folder / "b.md").write_text(REST, encoding="utf-8")
    assert (main(["audit", "b.md"]), main(["audit", "b.md", "--strict"])) == (0, 1)


def test_the_command_prints_or_writes_a_fix_and_leaves_the_file(folder, capsys):
    fixing = ["audit", "a.md", "--fix", *program(folder, f"\x1b[2J{REST}")]
    assert main(fixing) == 0
    assert "The answer is 26." in (out := capsys.readouterr().out) and "\x1b" not in out
    assert main([*fixing, "--out", "b.md"]) == 0
    assert (folder / "b.md").read_text(encoding="utf-8").endswith(f"{REST}\n")
    assert (folder / "a.md").read_text(encoding="utf-8") == SLIP


def test_a_failed_fix_writes_nothing(folder, capsys):
    assert main(["audit", "a.md", "--fix", "--out", "b.md", *program(folder, "The answer is 24.")]) == 1
    assert "No new answer passed in 2 attempts" in capsys.readouterr().out and not (folder / "b.md").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["none.md"], "cannot read none.md"),
        (["."], "it is a folder"),
        (["a.png"], "neither text nor"),
        (["a.md", "--fix"], "no model is named"),
        (["a.md", "--out", "b.md"], "--out takes the new answer"),
        (["a.md", "--fix", "--out", "./a.md"], "will not write"),
        (["a.md", "--output", "a.md"], "will not write"),
        (["a.md", "--fix", "--format", "html"], "add --out"),
        ([], "name a file"),
    ],
)
def test_bad_input_is_explained(folder, capsys, monkeypatch, arguments, said):
    monkeypatch.delenv("TIEOUT_MODEL", raising=False)
    monkeypatch.setattr(sys, "stdin", type("Terminal", (io.StringIO,), {"isatty": lambda self: True})())
    (folder / "a.png").write_bytes(b"\x89PNG\0\0")
    assert main(["audit", *arguments]) == 2
    assert said in capsys.readouterr().err


def staged(before, after, judge=None, name="a.md"):
    stage = audit_stage(connect(judge) if judge else None)
    return [finding.message for finding in asyncio.run(stage({name: before.encode()}, {name: after.encode()}))]


def test_the_stage_reports_only_slips_that_the_edit_brought():
    old = "Rent is 12 × 900 = 10,900.\nFees are 3 × 40 = 120.\n"
    assert staged(old, old.replace("Rent is", "The rent comes to")) == []
    assert staged(old, old.replace("40", "45")) == ["3 × 45 is 135, not 120"]
    assert staged("n = 4\nSo n × 2 = 8.", "n = 5\nSo n × 2 = 8.") == ["n × 2 is 10, not 8"]
    assert staged("", "# 1 + 1 = 3\n", name="a.py") == []


def test_the_stage_asks_the_model_only_about_new_steps():
    judge, old = model(), "Rent is 12 × 900 = 10,900.\nAnn has 16 eggs.\n"
    [message] = staged(old, f"{old}She has 16 + 3 = 19 to sell.\n", judge)
    assert "Eaten eggs" in message
    assert [claim_in(query) for query in judge.queries] == ["She has 16 + 3 = 19 to sell."]
