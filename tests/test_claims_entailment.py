import os
import sys

import pytest

from tieout.api.claims import claims
from tieout.errors import TieoutError
from tieout.panel import entailment

SOURCE = "The mill opened in 1912.\n\nThe river is wide.\n\nAt its peak the mill employed forty people.\n"


@pytest.fixture
def vote(tmp_path):
    (tmp_path / "source.txt").write_text(SOURCE)

    def on(text):
        return claims(text=text, panel=["entailment"], evidence=[tmp_path / "source.txt"]).claims[0].votes[0]

    return on


@pytest.mark.parametrize(
    ("claim", "scores", "answer", "lines"),
    [
        ("The mill opened in 1912, and employed 40 people.", (0.99, 0.0), "true", [1, 5]),
        ("The mill opened in 1912.", (0.001, 0.0), "cannot tell", [1]),
        ("The mill never opened in 1912.", (0.0, 0.99), "false", [1]),
        ("At its peak the mill employed 400 people.", (0.99, 0.0), "cannot tell", [5]),
        ("The river floods the northern farms each spring.", (0.0, 0.99), "cannot tell", [3]),
        ("Slate covers every roof.", (0.99, 0.0), "cannot tell", []),
        ("磨坊建于1912年。", (0.99, 0.0), "cannot tell", []),
    ],
)
def test_the_score_counts_only_where_words_and_figures_bear_it_out(claim, scores, answer, lines, vote, monkeypatch):
    monkeypatch.setattr(entailment, "load", lambda model: lambda premise, hypothesis: entailment.Scores(*scores))
    cast = vote(claim)
    assert (cast.answer, [quote.line for quote in cast.quotes]) == (answer, lines)


def test_without_the_extra_the_error_says_what_to_install(vote, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(TieoutError, match="needs the 'entailment' extra"):
        vote("The mill opened in 1912.")


@pytest.mark.skipif(not os.environ.get("TIEOUT_TEST_ENTAILMENT"), reason="needs the extra, and downloads its model")
def test_the_real_model(vote):
    said = ["40 people worked at the mill at its peak.", "The mill opened in 1921.", "The mill has a slate roof."]
    assert [vote(claim).answer for claim in said] == ["true", "false", "cannot tell"]
