"""Models as `edit` reaches them: over HTTP, as a command, through failures, and within a budget."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from checking import ORDERS
from scripted import Scripted, Server, actions, plan, replace

import tieout
from tieout.cli import main
from tieout.models import ModelError, Reply

ASKED = "Set the quantity of A-103 to 45"
EDITED = ORDERS.replace(",40,", ",45,")
PLAN, EDIT = plan("orders.csv"), actions(replace(",40,", ",45,"))
KEY = "not-a-real-key-0123456789"


@pytest.fixture(autouse=True)
def orders(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TIEOUT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TIEOUT_MODEL", raising=False)
    monkeypatch.setattr("tieout.models.client.FIRST_PAUSE", 0.01)
    Path("orders.csv").write_text(ORDERS)
    return Path("orders.csv")


def edit(model, **options):
    return tieout.edit("orders.csv", ASKED, model=model, **options)


def command(code):
    return f"cmd:{shlex.quote(sys.executable)} -c {shlex.quote(code)}"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "ollama"])
def test_each_route_survives_failures_and_a_reply_that_was_cut_off(provider, orders):
    cut = Reply(json.dumps(actions(replace(",40,", ",4,"))), truncated=True)
    with Server((500, {}), PLAN, (429, {}), cut, EDIT) as server:
        result = edit(f"{provider}:some-model@{server.url}/v1")
    assert orders.read_text() == EDITED
    assert len(server.requests) == 5
    assert (result.usage.calls, result.usage.input_tokens, result.usage.output_tokens) == (3, 300, 30)


def test_retry_after_is_honoured():
    with Server((429, {"Retry-After": "1"}), PLAN, EDIT) as server:
        assert edit(f"openai:m@{server.url}").ok
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


@pytest.mark.parametrize(
    ("failure", "said", "attempts"),
    [
        ((500, {}), "HTTP 500", 4),
        ((401, {}), "HTTP 401", 1),
        ((429, {"Retry-After": "3600"}), "asks to wait 3600 s", 1),
    ],
)
def test_a_server_that_keeps_failing_changes_nothing(failure, said, attempts, orders):
    with Server(PLAN, failure) as server, pytest.raises(ModelError, match=said):
        edit(f"openai:m@{server.url}")
    assert len(server.requests) == 1 + attempts
    assert orders.read_text() == ORDERS


def test_a_server_that_stalls_is_given_up(orders):
    with Server(60.0) as server, pytest.raises(ModelError, match="no reply in"):
        edit(f"openai:m@{server.url}", timeout=0.3)
    assert orders.read_text() == ORDERS


def test_a_server_that_knows_no_schemas_is_asked_without():
    with Server((400, {}), PLAN, EDIT) as server:
        assert edit(f"openai:m@{server.url}").ok
    assert ["response_format" in request["body"] for request in server.requests] == [True, False, False]


def test_keys_go_only_where_they_belong_and_are_never_shown(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-the-provider-alone")
    monkeypatch.setenv("TIEOUT_API_KEY", KEY)
    with Server((401, {}), PLAN, EDIT) as server:
        argv = ["edit", "orders.csv", "-i", ASKED, "--yes", "--model", f"openai:m@{server.url}/{KEY}"]
        assert [main(argv), main(argv), main(["log", "--json"])] == [2, 0, 0]
    assert all(KEY in request["headers"] and "provider-alone" not in request["headers"] for request in server.requests)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"openai:m@" in stored
    assert KEY not in "".join(capsys.readouterr()) + stored.decode("latin-1")


def test_a_dry_run_pays_for_the_real_one(orders):
    with Server(PLAN, EDIT) as server:
        first = edit(f"openai:m@{server.url}", dry_run=True)
        assert (first.status, orders.read_text()) == ("ready", ORDERS)
        second = edit(f"openai:m@{server.url}")
    assert (second.usage.calls, second.usage.cached, orders.read_text()) == (0, 2, EDITED)


def test_a_refused_run_is_not_replayed_from_the_cache():
    with Server(PLAN, actions(replace("absent", "x")), PLAN, EDIT) as server:
        assert [edit(f"openai:m@{server.url}", rounds=1).status for _ in range(2)] == ["refused", "written"]


@pytest.mark.parametrize("budget", ["1200", "0.01usd"])
def test_a_budget_stops_the_run(budget, orders):
    wrong = Reply(json.dumps(actions(replace("absent", "x"))), input_tokens=900, output_tokens=50, cost=0.009)
    model = Scripted(Reply(json.dumps(PLAN), input_tokens=100, cost=0.0001), wrong)
    result = edit(model, budget=budget, rounds=9)
    assert result.status == "refused" and "budget" in result.reason
    assert len(model.queries) <= 2 and orders.read_text() == ORDERS


def test_a_budget_in_money_needs_a_price():
    assert "in tokens" in edit(Scripted(PLAN, EDIT), budget="1usd").reason
    with pytest.raises(tieout.TieoutError, match="cannot read the budget"):
        edit(Scripted(PLAN, EDIT), budget="5")


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "I have made the change.",
        json.dumps(EDIT)[:-3],
        json.dumps(actions({"op": "replace", "find": ",40,"})),
        json.dumps(actions(replace(",40,", ",45,", then="delete"))),
        f"{json.dumps(EDIT)}\n{json.dumps(EDIT)}",
    ],
)
def test_an_unusable_reply_is_asked_for_again_and_never_applied(bad, orders):
    assert edit(Scripted(PLAN, bad)).status == "refused"
    assert orders.read_text() == ORDERS
    model = Scripted(PLAN, bad, f'<think>{{"a": 1}}</think>Here you are:\n```json\n{json.dumps(EDIT)}\n```')
    assert edit(model).ok
    assert "could not be used" in model.heard(2)


def test_a_command_gets_the_prompt_on_stdin(orders):
    answer = f"import sys; print({json.dumps(EDIT)!r} if 'Okafor' in sys.stdin.read() else {json.dumps(PLAN)!r})"
    assert edit(command(answer)).usage.calls == 2
    assert orders.read_text() == EDITED


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import sys; sys.exit('please log in')", "status 1: please log in"),
        ("import time; time.sleep(60)", "no reply in"),
        ("while True: print('x' * 100000)", "printed more than"),
    ],
)
def test_a_command_that_fails_is_reported(code, said):
    with pytest.raises(ModelError, match=said):
        edit(command(code), timeout=0.2 if "sleep" in code else 60)


@pytest.mark.parametrize(
    ("name", "said"),
    [(None, "no model is named.*cmd:"), ("gpt", "not a model's name"), ("cmd:no-such-program", "no such program")],
)
def test_without_a_model_the_error_shows_the_way(name, said):
    with pytest.raises(tieout.TieoutError, match=said):
        edit(name)


@pytest.mark.parametrize(
    ("cut", "growth", "told"),
    [
        (json.dumps(actions(*(replace(f",{n},", f",{n + 5},") for n in range(200))))[:-9], 2, "it was cut off"),
        ('{"actions": [' + f"{json.dumps(replace(',40,', ',45,'))}, " * 200 + '{"op', 1, "it repeated itself"),
        ('{"actions": [' + " \n" * 2000, 1, "it repeated itself"),
        ("", 2, "it was cut off"),  # all its room went on reasoning that is not shown
    ],
    ids=["long", "looping", "white space", "empty"],
)
def test_a_reply_that_was_cut_off_gets_more_room_unless_it_was_looping(cut, growth, told):
    model = Scripted(PLAN, Reply(cut, truncated=True), EDIT)
    assert edit(model).ok
    assert model.queries[2].max_tokens == growth * model.queries[1].max_tokens
    assert told in model.heard(2)
