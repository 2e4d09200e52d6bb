"""Data for fine-tuning, from a folder's history and from stored attempts."""

import json
from pathlib import Path

import pytest
from scripted import Scripted, actions, plan, replace

import tieout
from tieout.cli import main
from tieout.studies.exporting import write
from tieout.studies.relay.fences import files_in

MENU = "id,item,price\n1,tea,3.00\n2,soup,6.50\n3,cake,4.25\n4,milk,1.10\n"
REQUEST = "Change the price of tea to 3.20"
RIGHT = replace("3.00", "3.20")


@pytest.fixture(autouse=True)
def menu(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("menu.csv").write_text(MENU)


def edit(*listed, **options):
    return tieout.edit("menu.csv", REQUEST, model=Scripted(plan("menu.csv"), actions(*listed)), rounds=1, **options)


def lines(name):
    return [json.loads(line) for line in Path("tieout-export", f"{name}.jsonl").read_text().splitlines()]


def test_a_history_gives_its_edits_with_the_attempts_that_were_refused(capsys):
    assert edit(replace("2,soup,6.50\n", "")).status == "refused"
    assert edit(RIGHT).status == "written"
    assert main(["bench", "export", "--history", ".", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"schema": 1, "folder": "tieout-export", "edits": 1, "pairs": 1}
    (chat,), (pair,), (other,) = lines("chat"), lines("preference"), lines("preference-openai")
    asked, said = chat["messages"]
    assert (asked["role"], said["role"]) == ("user", "assistant")
    assert MENU in asked["content"] and REQUEST in asked["content"]
    assert files_in(said["content"], ["menu.csv"], []) == {"menu.csv": Path("menu.csv").read_text()}
    assert (pair["prompt"], pair["chosen"]) == ([asked], [said])
    assert "soup" not in pair["rejected"][0]["content"]
    sides = {"preferred_output": pair["chosen"], "non_preferred_output": pair["rejected"]}
    assert other == {"input": {"messages": [asked]}, **sides}


def test_an_edit_that_was_undone_is_left_out_until_the_undo_is_undone():
    undo = tieout.undo(edit(RIGHT).step)
    with pytest.raises(tieout.TieoutError, match="no verified edit"):
        tieout.bench_export(history=".")
    assert not Path("tieout-export").exists()
    tieout.undo(undo.step.id)
    assert tieout.bench_export(history=".").edits == 1


def test_an_edit_whose_prompt_cannot_be_rebuilt_is_left_out():
    Path("notes.txt").write_text("Tea has gone up.\n")
    assert edit(RIGHT, context=["notes.txt"]).status == "written"
    with pytest.raises(tieout.TieoutError, match="no verified edit"):
        tieout.bench_export(history=".")


def test_repeats_disputed_replies_and_lone_rejections_are_dropped():
    def attempt(before, after, accepted):
        return {"request": "Do it.", "before": {"a": before}, "after": {"a": after}, "accepted": accepted}

    attempts = [attempt("1", "good", True), attempt("1", "bad", False)] * 2
    attempts += [attempt("1", "unsure", True), attempt("1", "unsure", False), attempt("2", "alone", False)]
    done = write(attempts, "tieout-export")
    assert (done.edits, done.pairs) == (1, 1)
    assert [lines("preference")[0][side][0]["content"].split()[1] for side in ("chosen", "rejected")] == ["good", "bad"]


def test_a_folder_with_no_history_is_named(capsys):
    assert main(["bench", "export", "--history", "nowhere"]) == 2
    assert "there is no history at or above nowhere" in capsys.readouterr().err
