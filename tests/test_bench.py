"""What all studies share, through the real Inspect: models, estimates, outages, resuming and logs."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import spelling
from relaying import editor
from scripted import Scripted, Server

import tieout
from tieout.cli import main
from tieout.models import ModelError, Reply
from tieout.models.base import TooLong
from tieout.studies import STUDIES
from tieout.studies.study import Outcome

KEY = "a-key-that-must-stay-secret"
ANT = {"word": {"text": "ant"}}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setitem(STUDIES, "spelling", "spelling")
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):  # where Inspect keeps its traces
        monkeypatch.setenv(name, str(tmp_path / "inspect"))
    monkeypatch.delenv("TIEOUT_MODEL", raising=False)
    monkeypatch.setenv("TIEOUT_API_KEY", KEY)


def echo(query):
    return query.messages[-1].text


def said(result):
    return [row[1] for row in result.sections[0].analysis.tables[0].rows]


def logs():
    from inspect_ai.log import list_eval_logs, read_eval_log

    return [read_eval_log(log, resolve_attachments=True) for log in list_eval_logs("tieout-bench")]


def test_both_arms_and_the_judge_call_a_server_through_inspect(capsys, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-providers-own-key")
    with Server(ANT) as server, Server("fine") as judge:
        words = ["bench", "spelling", "--words", "ant", "--model", f"openai:m@{server.url}/v1", "--yes", "--json"]
        words += ["--judge", f"anthropic:j@{judge.url}"]
        assert main(words) == 0
        first = json.loads(capsys.readouterr().out)
        assert main(words) == 0
        again = json.loads(capsys.readouterr().out)
    assert (len(server.requests), len(judge.requests)) == (2, 2)
    assert first["usage"] == {"calls": 4, "cached": 0, "input_tokens": 400, "output_tokens": 40, "cost": None}
    assert (again["usage"]["calls"], again["estimate"]["usage"]["calls"]) == (0, 0)
    assert again["sections"] == first["sections"]
    bare, guarded = first["sections"][0]["counts"]
    assert (bare["model"], bare["arm"], guarded["arm"], guarded["usage"]["calls"]) == ("openai:m", "bare", "guarded", 1)
    (schema,) = [each["body"]["response_format"] for each in server.requests if "response_format" in each["body"]]
    assert schema["json_schema"]["schema"]["$defs"]["Letters"]["required"] == ["text"]
    assert "tool_result" in json.dumps(judge.requests[0]["body"])
    assert all(KEY in each["headers"] and "own-key" not in each["headers"] for each in server.requests)
    assert [sum(event.event == "model" for event in log.samples[0].events) for log in logs()] == [2, 2]


def test_a_hosted_model_gets_the_schema_spelled_out_and_is_asked_without_if_it_objects(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Server((400, {}), ANT) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        result = tieout.bench("spelling", "openai:gpt-4o", arm="guarded", samples=1)
    schema = server.requests[0]["body"]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["word"]["required"] == ["text"]
    assert result.usage.cost == pytest.approx(100 * 2.5e-6 + 10 * 10e-6)
    assert said(result) == ["ant"]
    assert ["response_format" in each["body"] for each in server.requests] == [True, False]


def test_an_outage_is_counted_and_never_scored_and_a_second_run_makes_it_up():
    model = Scripted(echo, ModelError("the line is dead"), TooLong("no room"), echo)
    result = tieout.bench("spelling", model, arm="bare", concurrency=1)
    (count,) = result.sections[0].counts
    assert (count.planned, count.finished, count.unscored, result.complete) == (3, 2, 1, False)
    assert count.usage.input_tokens > 0  # though the model counts none
    assert count.reason == "the line is dead"
    assert said(result) == ["ant", "too long"]
    result = tieout.bench("spelling", model, arm="bare")
    assert (len(model.queries), result.complete, result.estimate.usage.calls) == (4, True, 1)
    assert said(result) == ["ant", "bee", "too long"]


def test_a_model_that_is_down_is_soon_left_alone():
    model = Scripted(ModelError("down"))
    result = tieout.bench("spelling", model, arm="bare", concurrency=1, words=tuple("abcdefg"))
    assert (len(model.queries), result.sections[0].counts[0].unscored) == (4, 7)


def test_no_key_reaches_a_log_or_the_screen(capsys, tmp_path):
    with Server((403, {}), (404, {}), (400, {})) as server:  # each failure quotes the key
        address = server.url.replace("://", "://me:open-sesame@")
        models = ["-m", f"openai:m@{server.url}", "-m", f"openai:n@{address}", "-m", f"cmd:true --api-key {KEY}"]
        assert main(["bench", "spelling", "--arm", "bare", "--yes", "--retries", "0", *models]) == 2
    shown = "".join(capsys.readouterr())
    assert "3 unscored" in shown and "no good: Bearer [hidden]" in " ".join(shown.split())
    stored = [log.model_dump_json() for log in logs()]
    stored += [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert not [text for text in (shown, *stored) if KEY in text or "open-sesame" in text]


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_killed_run_does_not_pay_again_for_finished_samples():
    with Server(Reply("ant"), Reply("bee"), 60.0, Reply("cat")) as server:
        words = ["bench", "spelling", "-m", f"openai:m@{server.url}", "--arm", "bare", "--concurrency", "1", "--yes"]
        script = Path(__file__).with_name("spelling.py")
        with subprocess.Popen([sys.executable, script, *words], stderr=subprocess.DEVNULL) as child:
            while len(server.requests) < 3 and child.poll() is None:
                time.sleep(0.05)
            os.kill(child.pid, signal.SIGKILL)
        assert child.returncode == -signal.SIGKILL
        result = tieout.bench("spelling", f"openai:m@{server.url}", arm="bare")
    assert [each["body"]["messages"][0]["content"] for each in server.requests] == ["ant", "bee", "cat", "cat"]
    assert said(result) == said(tieout.bench_report()) == ["ant", "bee", "cat"]
    assert result.estimate.usage.calls == 1


def test_more_samples_add_to_a_run_and_other_options_begin_a_new_one():
    model = Scripted(ModelError("down"), echo)
    for samples in (2, 1, 3):
        result = tieout.bench("spelling", model, arm="bare", samples=samples, concurrency=1)
    assert (list(map(echo, model.queries)), said(result)) == (["ant", "bee", "ant", "cat"], ["ant", "bee", "cat"])
    tieout.bench("spelling", model, arm="bare", words="ant")
    assert sorted(section.counts[0].finished for section in tieout.bench_report().sections) == [1, 3]


def test_inspect_runs_a_task_by_name_on_a_command():
    import inspect_ai

    from tieout.studies import plugin

    plugin.registered("spelling")
    arguments = {"arm": "bare", "words": ["ant", "bee"]}
    (log,) = inspect_ai.eval("tieout/spelling", "cmd/cat", task_args=arguments, display="none", ctl_server=False)
    assert log.results.scores[0].metrics["mean"].value == 1
    (section,) = tieout.bench_report("logs").sections
    assert (section.counts[0].model, section.options) == ("cmd/cat", {"words": ("ant", "bee")})


def test_relay_runs_in_both_arms_and_export_pairs_what_they_made(capsys):
    def lossy(before, after, direction):
        cut = {name: text[: text.rstrip().rindex("\n") + 1] for name, text in after.items()}
        return cut if direction == "backward" else after

    options = {"domains": "inventory", "document_tokens": 500, "distractor_tokens": 300, "round_trips": 1}
    tieout.bench("relay", editor(lossy), arm="bare", **options)
    tieout.bench("relay", editor(), arm="guarded", **options)
    assert [count.finished for count in tieout.bench_report().sections[0].counts] == [1, 1]
    assert main(["bench", "export"]) == 0
    assert capsys.readouterr().out == "Wrote 2 verified edits and 1 preference pair to tieout-export.\n"
    pair = json.loads(Path("tieout-export/preference.jsonl").read_text())
    assert pair["chosen"][0]["content"].count("\n") == pair["rejected"][0]["content"].count("\n") + 1


def test_a_study_may_need_no_model_and_shared_work_is_done_once(monkeypatch, capsys):
    made = []

    async def make():
        made.append("ant")
        return "ant"

    async def perform(case, trial, options):
        return Outcome(None, {"said": await trial.once("word", make), "right": not trial.has_model})

    monkeypatch.setattr(spelling, "STUDY", replace(spelling.STUDY, perform=perform, needs_model=False))
    for arm in ("bare", "guarded"):
        assert main(["bench", "spelling", "--arm", arm]) == 0  # with nothing to spend, it does not ask
        assert f"{arm}: It said ant" in capsys.readouterr().out
    assert made == ["ant"]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stdin", "flags", "status", "words"),
    [
        (io.StringIO("y\n"), [], 2, "nobody to ask"),
        (Keyboard("n\n"), [], 2, "Run it?"),
        (None, ["--dry-run", "-y"], 0, ""),
    ],
)
def test_nothing_is_spent_without_a_yes(stdin, flags, status, words, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", stdin)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Server(ANT) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert main(["bench", "spelling", "-m", "openai:gpt-4o", *flags]) == status
    shown = " ".join("".join(capsys.readouterr()).split())
    assert words in shown and "in all 6 6,000 600 $0.02" in shown  # at $2.50 and $10 for a million
    assert not server.requests and not os.path.exists("tieout-bench")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nonesuch -m cmd:cat", "there is no task named 'nonesuch'"),
        ("spelling", "no model is named"),
        ("spelling -m gpt", "'gpt' is not a model's name"),
        ("spelling -m nobody:m", "cannot use nobody:m"),
        ("spelling -m cmd:no-such-program", "cannot run no-such-program"),
        ("spelling -m cmd:cat --samples 0", "must be 1 or more"),
        ("spelling -m cmd:cat --words ,", "no sample"),
        ("spelling -m cmd:cat -y --logs /dev/null/logs", "cannot keep logs in /dev/null/logs"),
        ("report --out run.eval", "will not write a page to run.eval"),
        ("report", "cannot read tieout-bench"),
        ("report .", "there is no log"),
    ],
)
def test_bad_input_gets_a_clear_error(words, message, capsys):
    assert main(["bench", *words.split()]) == 2
    assert message in capsys.readouterr().err
