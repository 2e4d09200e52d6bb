"""Rules, claims and the audit as stages of `edit`: each sends back what the edit brought, and nothing older."""

from pathlib import Path

import pytest
from scripted import Scripted, actions, plan

import tieout

NOTES = "# Mill\n\nWe utilize the old wheel. The yard took 3 + 4 = 8 loads.\n"
ASKED = "Add a sentence about the mill at the end"


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.md").write_text(NOTES)


def adding(*sentences, **options):
    """The model writes each sentence in turn, and finds no fault in any step that it is asked about."""
    waiting, heard = list(sentences), []

    def answer(query):
        if "You edit files" not in query.messages[0].text:
            return {"reason": "It holds.", "verdict": "right"}
        heard.append(query.messages[-1].text)
        return actions({"op": "insert", "after": "end", "text": f"\n{waiting.pop(0)}"})

    edit = tieout.edit("notes.md", ASKED, model=Scripted(plan("notes.md", kinds=["add"]), answer), **options)
    assert (edit.status, edit.rounds) == ("written", 2), edit
    assert Path("notes.md").read_text() == f"{NOTES}\n{sentences[1]}\n"
    return heard[1]


def test_a_new_violation_goes_back():
    Path("style.md").write_text('- Never use the word "utilize".\n')
    feedback = adding("The mill will utilize steam.", "The mill will use steam.", rules=["style.md"])
    assert feedback.count("- banned") == 1


def test_a_new_miscalculation_goes_back():
    feedback = adding("The mill ground 12 × 4 = 46 sacks.", "The mill ground 12 × 4 = 48 sacks.", audit=True)
    assert feedback.count("- miscalculated") == 1 and "46" in feedback


def test_a_new_claim_that_the_context_refutes_goes_back():
    opened = "The mill opened in 1912."
    Path("source.txt").write_text(f"{opened}\n")

    def vote(query):
        assert "old wheel" not in query.messages[-1].text.rpartition("laim")[2]
        return {"quotes": [opened], "reason": "", "label": "false" if "1921" in query.messages[-1].text else "true"}

    feedback = adding("The mill opened in 1921.", opened, claims=[Scripted(vote)], context=["source.txt"])
    assert "1921" in feedback
