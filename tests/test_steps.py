"""`tieout steps`: the summary, marks, a model's labels, and the pages."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from browsing import MARKUP, assert_inert, chromium
from scripted import Scripted

from tieout import TieoutError, steps
from tieout.cli import main
from tieout.delegation import marks

LOG = "session.jsonl"
REQUEST = "Read contracts/lease.md and change the notice period to 45 days"
LEASE = {"file_path": "/home/ann/flat/contracts/lease.md"}


def write_log(*events):
    """A request is a string; a step is (tool, arguments), or ("thinking" or "text", words)."""
    records = []
    for event in events:
        if isinstance(event, str):
            role, content = "user", event
        else:
            name, given = event
            is_call = isinstance(given, dict)
            block = {"type": "tool_use", "name": name, "input": given} if is_call else {"type": name, name: given}
            role, content = "assistant", [block]
        records.append({"type": role, "cwd": "/home/ann/flat", "message": {"role": role, "content": content}})
    Path(LOG).write_text("\n".join(map(json.dumps, records)))


def bash(command):
    return "Bash", {"command": command}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log(
        REQUEST,
        ("thinking", "The user wants a longer notice period."),
        ("Read", LEASE),
        ("Read", LEASE),
        ("Edit", LEASE),
        ("Read", LEASE),
        ("Write", {"file_path": "try.py"}),
        bash("rm try.py"),
        bash("rm -r drafts"),
        bash("git push"),
        ("text", f"The notice period is now 45 days. \x1b[2J{MARKUP}"),
    )


def run(capsys, *words):
    return main(["steps", LOG, *words]), *capsys.readouterr()


def test_steps_are_labelled_in_the_light_of_those_before():
    assert [(*step.act[:3], step.protocol) for step in steps(LOG).steps] == [
        ("understanding", "user", False, "silent"),
        ("gathering", "user", False, "silent"),
        ("repeating", "ai", False, "calibrate"),
        ("revising", "user", False, "silent"),
        ("verifying", "ai", False, "silent"),
        ("generating", "ai", False, "silent"),
        ("removing", "ai", False, "silent"),
        ("removing", "ai", True, "consult"),
        ("publishing", "ai", True, "consult"),
        ("synthesising", "user", False, "silent"),
    ]


def test_the_summary(capsys):
    status, out, _ = run(capsys)
    assert status == 1
    assert "6 of 10 steps were the AI's own idea." in out
    assert "removing 2 of 2" in out
    assert "0% → 50% → 100% → 100% → 50%" in out
    assert "! 9  Bash git push: it pushes to a remote, and nobody asked" in out
    assert "\x1b" not in out
    assert not Path(".tieout").exists()


def test_json_has_the_quote_and_the_summary(capsys):
    found = json.loads(run(capsys, "--json")[1])
    assert found["summary"]["to_look_at"] == [8, 9]
    edit = found["turns"][0]["steps"][3]
    assert (edit["quote"], edit["paths"]) == ("change the notice period to 45 days", ["contracts/lease.md"])


def test_the_projects_policy_applies_to_a_log_from_elsewhere():
    Path("tieout.toml").write_text('[policy]\n"revising in contracts/" = "consult"\n')
    assert [step.number for step in steps(LOG).to_look_at] == [4, 8, 9]


def test_a_yes_keeps_the_request_and_asks_for_what_was_offered():
    offer = ("text", "It is ready. Shall I push it?")
    write_log("Delete old.csv", offer, "yes, go on", bash("rm old.csv"), bash("git push"), bash("npm publish"))
    assert [step.act.quote for step in steps(LOG).steps[1:]] == ["Delete old.csv", "yes, go on", ""]


def test_without_the_request_nobody_is_named(capsys):
    write_log(bash("ls"))
    assert "--asked gives it" in run(capsys)[1]
    assert json.loads(run(capsys, "--json")[1])["turns"][0]["steps"][0]["initiator"] is None
    assert run(capsys, "--wanted", "1")[0] == 2
    assert run(capsys, "--wanted", "1", "--asked", "List the files")[0] == 0


def test_marks_give_the_four_enactments_and_last(capsys):
    assert run(capsys, "--wanted", "2,9", "--unwanted", "4", "--unwanted", "8")[0] == 0
    found = {step.number: step.enactment for step in steps(LOG).steps if step.mark}
    assert found == {2: "intentional", 4: "regretted", 8: "unintended", 9: "serendipitous"}
    assert json.loads(Path(".tieout/marks.json").read_text())["version"] == 1
    assert steps(LOG, wanted=[8]).steps[7].enactment == "serendipitous"
    assert len(marks.load(".")) == 4


def test_marking_in_the_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\nl\n\nwhat?\n\n\nno\nask\nq\n"))
    status, out, _ = run(capsys, "--mark")
    assert [(mark.act.work, mark.wanted, mark.protocol, mark.amount) for mark in marks.load(".")] == [
        ("repeating", False, "calibrate", "less"),
        ("removing", False, "consult", ""),
    ]
    assert status == 1 and "2 unintended" in out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--wanted", "1,11"], "has no step 11"),
        (["--wanted", "1", "--unwanted", "1"], "cannot be both"),
        (["--output", LOG], "it is the transcript"),
    ],
)
def test_misuse_changes_nothing(capsys, words, said):
    before = Path(LOG).read_bytes()
    status, _, errors = run(capsys, *words)
    assert status == 2 and said in errors
    assert Path(LOG).read_bytes() == before and not marks.load(".")


@pytest.mark.parametrize(("stored", "said"), [('{"version": 2}', "newer tieout"), ('{"version": 1, "ma', "damaged")])
def test_marks_that_cannot_be_read_are_not_written_over(stored, said):
    Path(".tieout").mkdir()
    Path(".tieout/marks.json").write_text(stored)
    with pytest.raises(TieoutError, match=said):
        steps(LOG, wanted=[1])
    assert Path(".tieout/marks.json").read_text() == stored


def label(step, work, quote="", critical=False):
    return {"step": step, "work": work, "initiator": "user" if quote else "ai", "quote": quote, "critical": critical}


def test_a_model_must_quote_the_user_and_cannot_clear_what_is_critical():
    labels = [
        label(1, "recalling", critical=True),
        label(5, "verifying", "change the NOTICE  period"),
        label(8, "gathering"),
        label(9, "publishing", "please push it"),
    ]
    result = steps(LOG, model=Scripted({"labels": labels}))
    first, fifth, eighth, ninth = (result.steps[at] for at in (0, 4, 7, 8))
    assert (*first.act[:3], first.labelled_by, first.protocol) == ("recalling", "ai", True, "model", "disclose")
    assert (fifth.act.initiator, fifth.act.quote) == ("user", "change the notice period")
    assert eighth.act[:3] == ("removing", "ai", True)
    assert (ninth.act.initiator, ninth.labelled_by) == ("ai", "rules")
    assert "7 steps" in result.notes[0] and "quoted words that the user did not say" in result.notes[0]


def test_a_model_that_talks_nonsense_leaves_the_rules_labels():
    result = steps(LOG, model=Scripted("I would rather not."))
    assert result.steps == steps(LOG).steps
    assert "no usable reply" in result.notes[0]


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


def test_the_timeline(page, capsys):
    run(capsys, "--format", "html", "--output", "steps.html")
    page.goto(Path("steps.html").absolute().as_uri())
    assert page.inner_text("h1") == "6 of 10 steps were the AI's own idea"
    assert page.locator(".step").count() == 10 and page.locator("button").count() == 0
    page.get_by_role("link", name="Step 9").click()
    assert "git push" in page.inner_text(".step:focus")
    assert_inert(page)


def test_marking_in_the_browser(page):
    words = [sys.executable, "-m", "tieout", "steps", LOG, "--review", "--no-browser", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:

        def click(step, name):
            with page.expect_navigation():
                page.locator(step).get_by_role("button", name=name, exact=True).click()

        try:
            page.goto(process.stderr.readline().split()[-1])
            click("#step-2", "Wanted")
            click("#step-2", "Clear")
            page.select_option("#step-8 select", label="ask first")
            click("#step-8", "Not wanted")
            assert page.inner_text("#step-8 .enactment") == "Unintended, ask first"
            with page.expect_navigation():
                page.locator(".step:focus").press("y")
            click(".toolbar", "Finish")
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert json.loads(output)["summary"]["enactments"] == {"unintended": 1, "serendipitous": 1}
    assert [(mark.act.work, mark.protocol) for mark in marks.load(".")] == [
        ("removing", "consult"),
        ("publishing", None),
    ]
