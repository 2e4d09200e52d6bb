import asyncio
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from office_samples import docx_bytes, xlsx_bytes
from scripted import Scripted, Server

from tieout.api.claims import claims, read_evidence
from tieout.cli import main
from tieout.errors import TieoutError
from tieout.models import ModelError, Reply
from tieout.panel import Panel, stage

OPENED, FLOODED = "The mill opened in 1912.", "The mill flooded twice, in 1953 and 1978."
SOURCE = f"{OPENED} It ground 11,200 tons of unsafe grain.\n\n{FLOODED}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIEOUT_CACHE", str(tmp_path / ".cache"))
    (tmp_path / "source.txt").write_text(SOURCE)
    return tmp_path


def ballot(label, *quotes, reason="", **more):
    return {"quotes": quotes, "reason": reason, "label": label, **more}


def member(name, *replies):
    model = Scripted(*replies)
    model.name = name
    return model


def panel_of(*labels):
    return [member(name, ballot(label, OPENED)) for name, label in zip("abcde", labels, strict=False)]


def judge(*panel, text="The mill opened in 1921.", evidence=("source.txt",), **options):
    return claims(text=text, panel=panel, evidence=evidence, **options)


def extracted(path=None, **options):
    report = claims(path, panel=[member("a", ballot("cannot tell"))], **options)
    return [(ruling.claim, ruling.where.line) for ruling in report.claims], report


def test_claims_lose_their_markup_and_keep_their_lines(folder):
    (folder / "a.md").write_text(
        "# History in 2024\n\nDr. Ames **bought** it from [J. Fry](http://example.com/fry) in Jan. 1974.[^1]\n"
        "It cost \\$1.5 million.\n\nThe parts are:\n\n- The roof is slate\n\n```\nprint('It is not a claim.')\n```\n\n"
        "## Visits rose 12%\n\n| Year | Visits |\n|---|---|\n| 2023 | 8,200 |\n"
    )
    assert extracted("a.md")[0] == [
        ("Dr. Ames bought it from J. Fry in Jan. 1974.", 3),
        ("It cost $1.5 million.", 4),
        ("The roof is slate", 8),
        ("Visits rose 12%", 14),
        ("Year: 2023; Visits: 8,200", 18),
    ]


def test_wrapped_plain_text_and_chinese_are_cut_into_sentences(folder):
    (folder / "a.txt").write_text(
        "The mill opened in 1912, and\nclosed in 1960. It is now a\nmuseum.\n\n磨坊建于1912年。屋顶是石板。\n"
    )
    assert extracted("a.txt")[0] == [
        ("The mill opened in 1912, and closed in 1960.", 1),
        ("It is now a museum.", 2),
        ("磨坊建于1912年。", 5),
        ("屋顶是石板。", 5),
    ]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("I think the town needs a museum.", "opinion"),
        ("The view is truly beautiful.", "opinion"),
        ("我认为这座磨坊很美。", "opinion"),
        ("Prices will double by 2030.", "prediction"),
        ("Sales are expected to fall.", "prediction"),
        ("明年销量将增长一倍。", "prediction"),
        ("Who built the mill?", "question"),
        ("I think the mill opened in 1912.", None),
        ("The bank said that prices will double.", None),
        ("The valve will close if the pressure drops.", None),
        ("His will left the mill to Will Ames.", None),
        ("It is the best-selling flour in Wales.", None),
    ],
)
def test_opinions_and_predictions_are_set_aside(sentence, kind):
    found, report = extracted(text=sentence)
    assert [each.kind for each in report.set_aside] == ([kind] if kind else [])
    assert len(found) == (kind is None)


def test_a_prediction_that_the_evidence_speaks_of_is_checked(folder):
    (folder / "notice.txt").write_text("The autumn fair opens on 6 May.")
    found, report = extracted(text="The autumn fair will open on 5 May. Rents will rise.", evidence=["notice.txt"])
    assert found == [("The autumn fair will open on 5 May.", 1)]
    assert [each.text for each in report.set_aside] == ["Rents will rise."]


def test_a_text_without_claims_is_not_called_verified():
    assert extracted(text="Who built the mill?")[1].verdict == "partly-verified"


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ({"kind": "claim", "claims": ["The mill opened in 1912.", "The mill did not close in 1960."]}, True),
        ({"kind": "claim", "claims": ["The mill opened in 1921.", "The mill did not close in 1960."]}, False),
        ({"kind": "claim", "claims": ["The mill opened in 1912.", "The mill closed in 1960."]}, False),
        ({"kind": "claim", "claims": ["The mill did not open in 1912."]}, False),
        ({"kind": "opinion", "claims": []}, False),
        ({"kind": "nonsense"}, False),
    ],
)
def test_a_model_may_divide_a_sentence_but_not_alter_or_hide_it(answer, kept):
    sentence = "The mill opened in 1912, and it did not close in 1960."
    found, _ = extracted(text=sentence, model=Scripted({"sentences": [{"number": 1, **answer}]}))
    assert [claim for claim, _ in found] == (answer["claims"] if kept else [sentence])


@pytest.mark.parametrize(
    ("labels", "split", "outcome", "label"),
    [
        (("true", "true", "true"), "unanimous", "supported", "true"),
        (("false", "false", "cannot tell"), "unanimous", "refuted", "false"),
        (("true", "mostly true"), "nuance", "supported", "mostly true"),
        (("false", "false", "misleading"), "nuance", "refuted", "false"),
        (("mostly true", "mostly true", "misleading"), "nuance", "escalated", None),
        (("true", "true", "misleading"), "substantive", "escalated", None),
        (("true", "true", "true", "true", "false"), "polar", "escalated", None),
        (("true", "mostly true", "misleading"), "no majority", "escalated", None),
        (("false", "cannot tell", "cannot tell"), "no majority", "escalated", None),
        (("true", "cannot tell", "cannot tell"), "no majority", "undecided", None),
    ],
)
def test_how_votes_add_up(labels, split, outcome, label):
    report = judge(*panel_of(*labels))
    (ruling,) = report.claims
    assert (ruling.split, ruling.outcome, ruling.label) == (split, outcome, label)
    kinds = {"refuted": ["refuted"], "escalated": ["disputed"]}.get(outcome, [])
    assert [finding.kind for finding in report.findings] == kinds
    assert (report.verdict == "ties-out") == (label == "true")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["true", "mostly true", "misleading", "false", "cannot tell"]), min_size=1, max_size=5))
def test_no_vote_against_is_outvoted_and_the_order_of_members_is_no_matter(labels):
    one, other = (judge(*panel_of(*order), evidence=()) for order in (labels, labels[::-1]))
    assert bool(one.findings) == bool({"false", "misleading"} & set(labels))
    assert len({(each.split, each.outcome, each.label) for each in (*one.claims, *other.claims)}) == 1


def test_only_two_quoted_votes_make_damage():
    assert judge(*panel_of("false", "false")).findings[0].level == "damage"
    assert judge(*panel_of("false")).findings[0].level == "unexplained"
    assert judge(*panel_of("false", "false"), evidence=()).findings[0].level == "unexplained"


def test_members_are_asked_alike_with_definitions_and_never_hear_each_other():
    first, second = member("a", ballot("false", OPENED, reason="a secret")), member("b", "no", ballot("true", OPENED))
    judge(first, second)
    assert first.queries[0] == second.queries[0]
    assert "a secret" not in second.heard(1)
    system, user = first.queries[0].messages
    assert all(f'"{label}":' in system.text for label in ("true", "mostly true", "misleading", "false", "cannot tell"))
    assert "mill" not in system.text and OPENED in user.text


@pytest.mark.parametrize(
    ("quotes", "lines"),
    [
        (["“the MILL  opened in 1912”"], [1]),
        (["[1] The mill opened … flooded twice"], [1, 3]),
        (["1912. It ground"], [1, 1]),
        (["The mill opened in 1921."], None),
        (["1,200 tons of"], None),
        (["It ground 11"], None),
        (["safe grain"], None),
        (["The"], None),
        ([OPENED, "It was rebuilt."], None),
        (["The mill opened … and was rebuilt"], None),
        ([], None),
    ],
)
def test_a_quote_that_is_not_in_the_evidence_voids_the_vote(quotes, lines):
    report = judge(member("a", ballot("false", *quotes)))
    (vote,) = report.claims[0].votes
    assert (vote.answer, [quote.line for quote in vote.quotes]) == (("false", lines) if lines else ("void", []))
    assert bool(report.findings) == bool(lines)


@pytest.mark.parametrize("reply", ["It is true.", ballot("maybe"), Reply('{"label"', True), ModelError("HTTP 401")])
def test_a_failed_or_malformed_reply_is_an_abstention(reply):
    report = judge(*panel_of("true", "true"), member("c", reply))
    assert [vote.answer for vote in report.claims[0].votes] == ["true", "true", "abstained"]
    assert report.passes() and "c abstained on 1 of 1 claim" in report.unverified[0].message
    assert not judge(*panel_of("true"), member("c", reply)).passes()


def test_a_member_that_is_down_is_not_asked_for_ever():
    down = member("a", ModelError("HTTP 401"))
    report = judge(down, text=" ".join(f"The mill has {count} doors." for count in range(30)), concurrency=1)
    assert (len(down.queries), len(report.claims)) == (3, 30)


def test_the_members_share_one_budget():
    text = " ".join(f"The mill has {count} doors." for count in range(20))
    report = judge(*panel_of("true", "true"), text=text, budget="3k", concurrency=1)
    assert 0 < report.usage.tokens <= 3000
    assert not report.passes() and "budget" in report.unverified[0].message


def test_the_worst_comes_first():
    votes = {"one": "true true", "two": "true misleading", "six": "true false", "ten": "false false"}

    def voter(at):
        return lambda query: ballot(votes[query.messages[-1].text.split()[-2]].split()[at], OPENED)

    report = judge(member("a", voter(0)), member("b", voter(1)), text=" ".join(f"It has {n} doors." for n in votes))
    assert [ruling.claim.split()[2] for ruling in report.claims] == ["ten", "six", "two", "one"]
    assert report.claims[1].look_at == "read the passage that both sides quote"


def test_each_part_of_a_claim_is_found_in_long_evidence(folder):
    filler = [f"The old mill ground wheat and barley on day {day} of the harvest." for day in range(3000)]
    filler[700], filler[2500] = "Ames was the buyer.", "The price came to 8200 pounds."
    (folder / "long.md").write_text("\n\n".join(filler))
    model = member("a", ballot("true", "The price came to 8200 pounds"))
    report = judge(model, text="Ames got the old mill, its wheat and barley, for £8,200.", evidence=["long.md"])
    assert filler[700] in model.heard(0) and len(model.heard(0)) < 6000
    assert report.claims[0].votes[0].quotes[0].line == 5001


def test_office_files_are_read_on_both_sides(folder):
    (folder / "a.docx").write_bytes(docx_bytes())
    (folder / "a.xlsx").write_bytes(xlsx_bytes())
    report = extracted("a.docx", evidence=["a.xlsx"])[1]
    assert report.claims and all(ruling.where.address for ruling in report.claims)
    assert any(each.kind == "record" and each.where.address for each in read_evidence(["a.xlsx"]).statements)


def test_neither_the_document_nor_a_hidden_file_is_evidence(folder):
    (folder / "report.md").write_text("The mill has a moat.")
    (folder / ".env").write_text("MILL_KEY=hunter2")
    model = member("a", ballot("true", "The mill has a moat."))
    assert claims("report.md", panel=[model], evidence=["."]).claims[0].votes[0].answer == "void"
    assert "hunter2" not in model.heard(0)
    with pytest.raises(TieoutError, match="cannot be the evidence too"):
        claims("report.md", panel=[model], evidence=["./report.md"])


def test_votes_from_memory_are_not_proof():
    report = judge(*panel_of("true", "true"), evidence=())
    assert report.verdict == "partly-verified" and "memory" in report.unverified[0].message


def test_the_web_is_searched_only_on_request_and_its_quotes_are_marked():
    reply = ballot("false", "It opened in 1800.", url="https://example.com/mill")
    plain, searching = member("a", reply), member("a", reply)
    assert judge(plain).claims[0].votes[0].answer == "void"
    report = judge(searching, web=True)
    assert (plain.queries[0].web_search, searching.queries[0].web_search) == (False, True)
    vote = report.claims[0].votes[0]
    assert (vote.answer, vote.url, vote.quotes) == ("false", "https://example.com/mill", ())
    assert "not checked" in report.unverified[0].message


def test_a_provider_is_offered_its_search_tool_and_one_without_any_still_votes():
    with Server(ballot("false", OPENED)) as server:
        report = judge(f"anthropic:claude-x@{server.url}", f"openai:llama@{server.url}/v1", web=True)
    assert [vote.answer for vote in report.claims[0].votes] == ["false", "false"]
    assert {r["body"]["model"]: "web_search" in str(r["body"]) for r in server.requests} == {"claude-x": 1, "llama": 0}
    assert report.warnings == (f"openai:llama@{server.url}/v1 could not search the web, and voted without it",)


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        (("openai:gpt-5", "openai:gpt-5"), True),
        (("openai:gpt-5", "openai:o3"), True),
        (("cmd:claude -p", "anthropic:claude-opus-4"), True),
        (("ollama:llama3.1", "groq:meta-llama/llama-4"), True),
        (("ollama:llama3.1", "ollama:qwen3"), False),
        (("cmd:python a.py", "cmd:python b.py"), False),
    ],
)
def test_members_of_one_family_draw_a_warning(names, alike):
    report = judge(*(member(name, ballot("true", OPENED)) for name in names))
    assert ["too alike" in warning for warning in report.warnings] == [True] * alike
    assert len({vote.member for vote in report.claims[0].votes}) == 2


def test_members_that_vote_as_one_draw_a_warning_unless_everyone_agrees():
    text = " ".join(f"The mill has {count} doors." for count in range(8))
    (warning,) = judge(*panel_of("true", "true", "false"), text=text).warnings
    assert warning.startswith("a and b are too alike")
    assert not judge(*panel_of("true", "true", "true"), text=text).warnings
    twins = [member(name, ballot("true", OPENED, reason="It says so.")) for name in "ab"]
    assert "word for word" in judge(*twins, text=text).warnings[0]


def after_edit(model, **options):
    before = {"a.md": b"It has a moat. The mill opened in 1912.\n", "b.md": b"It has a tower.\n"}
    after = {**before, "a.md": b"The mill opened in 1921.\n\nIt has a **moat**.\n"}
    return asyncio.run(stage(Panel.seat([model], read_evidence(["source.txt"])), **options)(before, after))


def test_the_stage_asks_only_about_what_an_edit_changed():
    model = member("a", ballot("false", OPENED))
    (finding,) = after_edit(model)
    assert (finding.kind, finding.after.file, finding.after.line, len(model.queries)) == ("refuted", "a.md", 1, 1)
    assert OPENED in finding.message


def test_the_stage_can_demand_support_and_does_not_pass_in_an_outage():
    assert after_edit(member("a", ballot("cannot tell"))) == []
    assert [each.kind for each in after_edit(member("a", ballot("cannot tell")), strict=True)] == ["unsupported"]
    with pytest.raises(TieoutError, match="HTTP 401"):
        after_edit(member("a", ModelError("HTTP 401")))


@pytest.fixture
def command(folder):
    def make(label, reason="It says so."):
        (folder / f"{label}.json").write_text(json.dumps(ballot(label, OPENED, reason=reason)))
        return f'''cmd:{sys.executable} -S -c "print(open('{label}.json').read())"'''

    return make


def test_the_command_shows_each_vote_with_its_evidence(command, capsys):
    panel = command("true"), command("false", "\x1b[2JWrong year.")
    assert main(["claims", "The mill opened in 1921.", "--panel", *panel, "--evidence", "source.txt"]) == 1
    shown = " ".join(capsys.readouterr().out.split())
    assert "escalated: polar (1 true, 1 false) → read the passage that both sides quote" in shown
    assert shown.count(f"source.txt:1 “{OPENED}”") == 2
    assert "\x1b" not in shown and "Wrong year." in shown


@pytest.mark.parametrize("form", ["json", "html", "markdown", "sarif"])
def test_every_format_works(form, command, folder, capsys):
    (folder / "a.md").write_text("The mill opened in 1921.\n")
    words = ["claims", "a.md", "--panel", command("false", "<script>Wrong"), "--evidence", "source.txt", "--all"]
    assert main([*words, "--format", form]) == 1
    shown = capsys.readouterr().out
    assert "1912" in shown and (form in ("markdown", "sarif") or "Wrong" in shown)
    if form == "json":
        assert json.loads(shown)["claims"][0]["votes"][0]["quotes"][0]["text"] == OPENED
    else:
        assert "<script>Wrong" not in shown


def test_exit_status(command, capsys):
    words = ["claims", "The mill opened in 1912.", "--panel"]
    assert main([*words, command("true"), "--evidence", "source.txt", "--strict"]) == 0
    assert main([*words, command("true")]) == 0
    assert main([*words, command("true"), "--strict"]) == 1
    assert main([*words, f"cmd:{sys.executable} -S -c print(1)"]) == 2
    assert "no member of the panel answered" in capsys.readouterr().err


def test_an_accepted_finding_stands(command, capsys):
    words = ["claims", "The mill opened in 1921.", "--panel", command("false"), "--json"]
    assert main(words) == 1
    assert main(["accept", json.loads(capsys.readouterr().out)["findings"][0]["id"]]) == 0
    assert main(words) == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["reprot.md"], "cannot read reprot.md"),
        (["my report.docx"], "cannot read my report.docx"),
        ([" "], "the text is empty"),
        (["It is so.", "--evidence", "gone"], "cannot read gone"),
        (["It is so.", "--evidence", "a.pdf"], "a PDF must be saved as text"),
        (["It is so.", "--evidence", "empty.txt"], "empty.txt"),
        (["It is so.", "--evidence", "source.txt", "--output", "source.txt"], "part of the evidence"),
        (["source.txt", "--output", "source.txt"], "will not write over"),
        (["It is so.", "--panel", "entailment"], "needs --evidence"),
        (["It is so.", "--panel", "gpt"], "not a model's name"),
    ],
)
def test_bad_input_is_named(words, said, command, folder, capsys):
    (folder / "a.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (folder / "empty.txt").write_text("\n")
    assert main(["claims", *words, "--panel", command("true")]) == 2
    assert said in capsys.readouterr().err
    assert (folder / "source.txt").read_text() == SOURCE
