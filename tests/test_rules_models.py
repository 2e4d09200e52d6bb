"""Judging, mending and writing to rules. The models are scripted, so these test logic and no real model."""

import asyncio
import re
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import Scripted

from tieout import rulebook
from tieout.api.rules import check_rules, fix_rules, write_rules
from tieout.cli import main
from tieout.errors import TieoutError
from tieout.models.naming import connect
from tieout.rulebook import fixing

GLOSSARY = 'avoid,use\nutilize,use\ne-mail,email\nadditional,further\nbig,"large, great"\nGithub,GitHub\n'


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    Path(name).write_bytes(text.encode())
    return name


def verdict(rule, *quotes, verdict="broken"):
    return {"rule": rule, "verdict": verdict, "quotes": quotes, "why": "It is rude."}


def test_the_judge_is_believed_only_where_it_quotes_the_text():
    book = save("book.md", "- Be polite.\n- Be brief.\n- Be clear.\n- Be kind.\n- No commas.")
    model = Scripted({"verdicts": [verdict(1, "Go  away"), verdict(2, "Shut up"), verdict(3, verdict="kept")]})
    report = check_rules(save("a.md", "Hello.\n\nGo away."), book, model=model)
    assert [(finding.kind, finding.level, finding.after.line) for finding in report.findings] == [
        ("judged", "unexplained", 3)
    ]
    assert [rule.status for rule in report.rules] == ["broken", "not checked", "judged", "not checked", "kept"]
    assert "commas" not in model.heard(0)


def test_rules_are_judged_a_few_at_a_time_and_a_useless_reply_proves_nothing():
    book = save("book.md", "".join(f"- Be like example {number}.\n" for number in range(12)))
    model = Scripted("I cannot.")
    report = check_rules(save("a.md", "Hello."), book, model=model)
    assert {model.heard(call).count("Be like") for call in range(len(model.queries))} == {5, 2}
    assert {rule.status for rule in report.rules} == {"not checked"}


def test_the_stage_shows_the_judge_only_new_lines():
    model = Scripted({"verdicts": [verdict(1, "Old rudeness", "New rudeness")]})
    stage = rulebook.stage(rulebook.read_book("book.md", b"- Be polite."), connect(model))
    (finding,) = asyncio.run(stage({"a.md": b"Old rudeness.\n"}, {"a.md": b"Old rudeness.\n\nNew rudeness.\n"}))
    assert finding.after.line == 3 and "Old" not in model.heard(0)


def test_fix_replaces_terms_and_keeps_every_other_byte():
    text = "\ufeff# Utilize Github\r\n\r\nSend an additional e-mail, a big one. Run `utilize` for 3 days.\r\n"
    result = fix_rules(save("a.md", text), save("glossary.csv", GLOSSARY))
    assert result.files["a.md"].decode() == (
        "\ufeff# Use GitHub\r\n\r\nSend a further email, a big one. Run `utilize` for 3 days.\r\n"
    )
    assert [left.reason for left in result.unmended] == ["the book offers a choice"]
    assert len(result.report.findings) == 1 and result.check.patterns
    assert Path("a.md").read_bytes().decode() == text


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["utilize", "E-mail", "**utilize**", "`e-mail`", "12", "oak.", "中文", "\n\n"]), min_size=1
    )
)
def test_mending_leaves_no_violation_that_it_claims_and_mending_again_changes_nothing(words):
    rules = rulebook.read_book("glossary.csv", GLOSSARY.encode())
    files = {"a.md": " ".join(["Start", *words]).encode()}
    before = asyncio.run(rulebook.check(files, rules))
    result = asyncio.run(fixing.fix(files, rules, None, lambda finding: True))
    assert bool(result.mended) == bool(before.findings) and not result.report.findings
    assert not asyncio.run(fixing.fix({**files, **result.files}, rules, None, lambda finding: True)).files


def test_fix_in_place_is_a_step_that_undo_takes_back(capsys):
    save("a.md", "We utilize it.\n")
    command = ["rules", "fix", "a.md", "--rules", save("glossary.csv", GLOSSARY)]
    assert main(command) == 1
    assert main([*command, "--in-place"]) == 0
    assert Path("a.md").read_text() == "We use it.\n"
    assert main(["undo"]) == 0
    assert Path("a.md").read_text() == "We utilize it.\n"


def test_fix_keeps_the_formatting_of_a_word_document():
    document = docx.Document()
    document.add_paragraph("We utilize it ").add_run("daily").bold = True
    document.save("a.docx")
    fix_rules("a.docx", save("glossary.csv", GLOSSARY), in_place=True)
    assert [(run.text, run.bold) for run in docx.Document("a.docx").paragraphs[0].runs] == [
        ("We use it ", None),
        ("daily", True),
    ]


def test_advice_is_mended_only_when_picked():
    book = save("a.yml", "extends: substitution\nlevel: suggestion\nswap:\n  utilize: use")
    assert not fix_rules(save("a.md", "We utilize it."), book).files
    assert fix_rules("a.md", book, pick="all").files == {"a.md": b"We use it."}
    with pytest.raises(TieoutError, match="no finding has the id"):
        fix_rules("a.md", book, pick="0123456789")


def test_a_replacement_that_breaks_another_rule_is_not_made():
    result = fix_rules(save("a.md", "We utilize e-mail."), save("glossary.csv", GLOSSARY + "use,\n"))
    assert result.files == {"a.md": b"We utilize email."}


def test_a_rewording_that_changes_a_figure_is_sent_back():
    save("a.md", "Intro stays.\n\nWe utilize a big fund of $400 for the school library.\n")
    wrong, right = (f"<passage>We use a large fund of ${sum} for the school library.</passage>" for sum in (500, 400))
    model = Scripted(wrong, right)
    result = fix_rules("a.md", save("glossary.csv", GLOSSARY), model=model)
    assert result.files["a.md"] == b"Intro stays.\n\nWe use a large fund of $400 for the school library.\n"
    assert "Intro" not in model.heard(0) and "400" in model.heard(1).partition("refused")[2]
    refused = fix_rules("a.md", "glossary.csv", model=Scripted(wrong))
    assert b"We use a big fund of $400" in refused.files["a.md"] and "tie out" in refused.unmended[0].reason


TERMS = [f"term{first}{second}" for first in "abcde" for second in "abcde"]


def forgetful(query):
    """Uses only the first three terms that it is given, and lists the rest."""
    if query.schema:
        return {"headings": ["First", "Second", "Third"]}
    terms = re.findall(r"\bterm[a-e]{2}\b", query.messages[-1].text)
    return " ".join(
        [*(f"The firm grew its {term} well." for term in terms[:3]), f"Also {', '.join(terms[3:])}." * (len(terms) > 6)]
    )


def test_write_deals_terms_out_by_priority_and_asks_again_for_those_dropped():
    book = save("book.csv", "required,priority\n" + "".join(f"{term},{int(term == TERMS[-1])}\n" for term in TERMS))
    model = Scripted(forgetful)
    draft = write_rules("Write a report.", book, model=model, out="report.md")
    assert draft.report.verdict == "ties-out" and Path("report.md").read_text() == draft.text
    assert draft.text.startswith(f"## First\n\nThe firm grew its {TERMS[-1]} well.")
    assert "Also" not in draft.text
    assert max(len(re.findall("term[a-e]{2}", model.heard(call))) for call in range(len(model.queries))) <= 10


def test_write_inserts_nothing_where_the_model_will_not():
    book = save("book.csv", "\n".join(["required", *TERMS]))
    stubborn = Scripted({"headings": ["All"]}, f"The firm grew its {TERMS[0]} well. {', '.join(TERMS)}.")
    draft = write_rules("Write a report.", book, model=stubborn, rounds=2)
    assert draft.text == f"## All\n\nThe firm grew its {TERMS[0]} well.\n"
    assert len(draft.report.findings) == len(TERMS) - 1


def test_a_short_text_is_redrafted_with_its_faults_named():
    model = Scripted("Owls hoot, softly.", "Owls hoot at night.")
    draft = write_rules('Write about owls without commas. Include the word "night".', model=model)
    assert (draft.text, draft.usage.calls) == ("Owls hoot at night.\n", 2)
    assert "“night” is required" in model.heard(1)


def test_write_will_not_replace_a_file():
    with pytest.raises(TieoutError, match="will not write over"):
        write_rules("Write.", model=Scripted("Text."), out=save("a.md", "Mine."))
