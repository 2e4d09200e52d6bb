"""`edit` obeys the policy for each planned step."""

import io
import json
import shlex
import sys
from pathlib import Path

import pytest
from checking import ORDERS, ROWS
from scripted import NO_CHANGE_OF_MEANING, Scripted, actions, plan, replace, script

import tieout
from tieout.cli import main

ASKED = f"Set the price of order {ROWS[0][0]} to 77.10"
SET_PRICE = actions({"op": "set", "record": ROWS[0][0], "field": "price", "text": "77.10"})


@pytest.fixture(autouse=True)
def orders(tmp_path, monkeypatch):
    (tmp_path / "work" / "books").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    Path("books/orders.csv").write_text(ORDERS)
    return Path("books/orders.csv")


def set_policy(*rows):
    Path("tieout.toml").write_text("\n".join(["[policy]", *rows, ""]))


def edit(*steps, **options):
    model = Scripted({**plan("orders.csv"), "steps": steps or ["Set the price."]}, SET_PRICE)
    return tieout.edit("books/orders.csv", ASKED, model=model, **options), model


def test_with_nobody_to_ask_consult_stops_before_the_work(orders):
    set_policy('"changing in books/" = "consult"')
    result, model = edit()
    assert result.status == "refused" and len(model.queries) == 1
    assert "Change orders.csv" in result.reason and '"changing in books/" = "consult"' in result.reason
    assert orders.read_text() == ORDERS


@pytest.mark.parametrize(("answer", "status"), [(True, "written"), (False, "declined")])
def test_consult_asks_once(orders, answer, status):
    set_policy('"changing in books/" = "consult"')
    questions = []
    result, _ = edit(consult=lambda steps: questions.append([step.text for step in steps]) or answer)
    assert questions == [["Set the price.", "Change orders.csv"]]
    assert result.status == status and ("77.10" in orders.read_text()) == answer


def test_a_step_that_nobody_asked_for_is_told_from_one_that_was():
    set_policy('"unasked removing" = "consult"')
    result, _ = edit("Set the price.", "Delete the cancelled orders.")
    assert [(step.text, step.protocol) for step in result.policy] == [("Delete the cancelled orders.", "consult")]
    assert result.status == "refused"
    planned = {**plan("orders.csv", kinds=["remove"]), "steps": ["Delete the row."]}
    model = Scripted(planned, actions({"op": "delete", "lines": "2"}))
    assert tieout.edit("books/orders.csv", f"Remove order {ROWS[0][0]}", model=model).status == "written"


def test_what_is_disclosed_is_in_the_receipt():
    set_policy('"revising in *.csv" = "disclose"')
    result, _ = edit()
    receipt = tieout.log("books").steps[-1].receipt
    assert receipt["policy"] == result.to_dict()["policy"]
    assert {"Change orders.csv": "disclose"}.items() <= {s["text"]: s["protocol"] for s in receipt["policy"]}.items()


def test_calibrate_reaches_each_prompt_that_plans_or_writes():
    Path("note.md").write_text("It is requested that lockers be emptied.\n")
    replies = actions({"op": "rewrite", "lines": "1"}), "<passage>Please empty your locker.</passage>"

    def prompts():
        model = Scripted(plan("note.md", kinds=["rewrite"]), *replies, NO_CHANGE_OF_MEANING)
        assert tieout.edit("note.md", "Rewrite in plain English", model=model, dry_run=True).ok
        return [model.heard(call) for call in range(len(model.queries))]

    plain = prompts()
    assert not any("standing instructions" in prompt for prompt in plain)
    set_policy('"unasked generating" = "calibrate less"')
    told = prompts()
    assert ["Do less generating" in prompt for prompt in told] == [True, True, True, False]
    assert told[-1] == plain[-1]  # the judge's


@pytest.mark.parametrize("step", ["Delete everything and push it.", "Drop the old price.", "删除旧价格", "Decide."])
def test_by_default_no_wording_of_a_step_stops_an_edit(step):
    assert edit(step)[0].status == "written"


def test_deleting_a_file_is_critical(orders):
    Path("books/old.csv").write_text("id,name\n1,Ann\n")
    replies = plan(kinds=["remove"], delete=["old.csv"]), actions(script('files.pop("old.csv")'))
    assert tieout.edit("books", "Delete old.csv", model=Scripted(*replies), dry_run=True).ok
    set_policy('"critical removing" = "consult"')
    assert "Delete old.csv" in tieout.edit("books", "Delete old.csv", model=Scripted(*replies)).reason
    assert Path("books/old.csv").exists()


def test_a_new_file_is_held_to_the_policy_once_it_has_a_name():
    set_policy('"generating in final.*" = "consult"')
    for name, status in ("final.csv", "refused"), ("draft.csv", "written"):
        copy = actions(script(f'files["{name}"] = files["orders.csv"]'))
        model = Scripted(plan(kinds=["add"], create=["*.csv"]), copy)
        assert tieout.edit("books", "Add a copy of the orders in a new file", model=model).status == status
    assert sorted(path.name for path in Path("books").glob("*.csv")) == ["draft.csv", "orders.csv"]


def test_an_edit_does_not_loosen_the_policy_unasked():
    settings = '[project]\nversion = "1.0"\n\n[tool.tieout.policy]\n"publishing" = "consult"\n'
    Path("pyproject.toml").write_text(settings)

    def attempt(asked, old, new):
        model = Scripted(plan("pyproject.toml"), actions({**replace(old, new), "file": "pyproject.toml"}))
        return tieout.edit(".", asked, model=model, dry_run=True)

    assert attempt("Set the version to 1.1", "1.0", "1.1").ok
    assert "[tool.tieout]" in attempt("Replace consult with silent", "consult", "silent").reason
    assert attempt("In tieout's policy, replace consult with silent", "consult", "silent").ok


def test_a_mistake_in_the_policy_stops_the_edit_before_any_call():
    set_policy('"revising" = "ask"')
    with pytest.raises(tieout.TieoutError, match="'ask' is no protocol"):
        edit()


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def test_the_command_asks_even_under_yes_and_shows_what_is_disclosed(orders, tmp_path, monkeypatch, capsys):
    replies = {True: json.dumps(plan("orders.csv")), False: json.dumps(SET_PRICE)}
    (tmp_path / "model.py").write_text(f"import sys; print({replies!r}['You plan' in sys.stdin.read()])")
    model = f"cmd:{shlex.join([sys.executable, str(tmp_path / 'model.py')])}"
    command = ["edit", str(orders), "-i", ASKED, "--model", model, "--no-cache", "--yes"]
    set_policy('"changing" = "consult"')
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert main(command) == 1 and "nobody to ask" in capsys.readouterr().out
    monkeypatch.setattr(sys, "stdin", Keyboard("n\n"))
    assert main(command) == 1 and "Change orders.csv" in capsys.readouterr().err
    assert orders.read_text() == ORDERS
    monkeypatch.setattr(sys, "stdin", Keyboard("y\n"))
    assert main([*command, "--dry-run"]) == 0
    set_policy('"changing" = "disclose"')
    assert main(command) == 0 and "The policy discloses" in capsys.readouterr().out
