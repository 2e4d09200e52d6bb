"""--format, --output, Markdown and SARIF."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tieout import Finding, Location, Pattern, Report, Tally, Unverified
from tieout.cli import main
from tieout.render import Origin
from tieout.render.markdown import to_markdown
from tieout.render.sarif import to_sarif

STOCK = "id,item,price\n1,kettle,24.50\n2,teapot,18.00\n3,saucer,3.75\n4,ladle,6.20\n5,whisk,4.10\n"
EDITED = STOCK.replace("18.00", "81.00").replace("4,ladle,6.20\n", "")
CHECK = ["check", "stock.csv", "new files"]
ORIGINS = Origin("old", "old/"), Origin("new", "new/")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stock.csv").write_text(STOCK)
    Path("new files").mkdir()
    Path("new files/stock.csv").write_text(EDITED)


def commit_all():
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)


@pytest.mark.parametrize("name", ["terminal", "json", "html", "markdown", "sarif"])
def test_a_file_gets_what_would_be_printed(name, capsys, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    assert main([*CHECK, "--format", name]) == 1
    printed = capsys.readouterr().out
    assert "81.00" in printed
    assert main([*CHECK, "--format", name, "--output", "report"]) == 1
    assert capsys.readouterr().out == ""
    assert Path("report").read_text(encoding="utf-8") == printed


def test_json_is_one_of_the_formats(capsys):
    main([*CHECK, "--json"])
    short = capsys.readouterr().out
    main([*CHECK, "--format", "json"])
    assert capsys.readouterr().out == short
    with pytest.raises(SystemExit, match="2"):
        main([*CHECK, "--json", "--format", "html"])


@pytest.mark.parametrize("target", ["stock.csv", "new files/../new files/stock.csv", "link", "twin"])
def test_an_input_is_never_written_over(target, capsys):
    os.symlink("stock.csv", "link")
    os.link("new files/stock.csv", "twin")
    assert main([*CHECK, "--output", target]) == 2
    assert "one of the files being compared" in capsys.readouterr().err
    assert (Path("stock.csv").read_text(), Path("new files/stock.csv").read_text()) == (STOCK, EDITED)


@pytest.mark.parametrize("target", ["stock.csv", "new files/stock.csv", "untracked.txt"])
def test_in_git_every_file_of_the_comparison_is_an_input(target):
    commit_all()
    Path("stock.csv").write_text(EDITED)
    Path("untracked.txt").write_text("notes\n")
    content = Path(target).read_text()
    assert main(["check", "--output", target]) == 2
    assert Path(target).read_text() == content


def test_an_ignored_report_can_be_written_again():
    Path(".gitignore").write_text("report.html\n")
    commit_all()
    assert [main(["check", "--format", "html", "--output", "report.html"]) for _ in range(2)] == [0, 0]


def test_a_file_that_cannot_be_written_is_named(capsys):
    assert main([*CHECK, "--output", "missing/report.html"]) == 2
    assert "cannot write missing/report.html" in capsys.readouterr().err


def test_a_page_is_utf_8_whatever_the_console():
    command = [sys.executable, "-m", "tieout", *CHECK, "--format", "html"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "18.00 → 81.00" in done.stdout.decode()


def test_a_terminal_report_loads_no_other_format():
    script = f"import sys, tieout.cli; tieout.cli.main({CHECK}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "tieout.render.terminal" in loaded
    assert not {f"tieout.render.{name}" for name in ("page", "markdown", "sarif", "redline")} & set(loaded)


def test_markdown_gives_the_verdict_and_then_each_finding_as_a_diff(capsys):
    main([*CHECK, "--format", "markdown"])
    text = capsys.readouterr().out
    assert text.startswith("### tieout: 2 findings")
    diffs = {token.content for token in MarkdownIt().parse(text) if token.type == "fence"}
    assert diffs == {"- 4,ladle,6.20\n", "- 2,teapot,18.00\n+ 2,teapot,81.00\n"}


@pytest.mark.parametrize(
    "text",
    ["@evil #1 :evil: http://evil", "` <b>evil</b> ``", "\n```\n# evil\n````\n", "\r\r| evil |\\", "[evil](x) *evil*`"],
)
def test_in_markdown_document_text_is_only_ever_code(text):
    place = Location(text, address=text, text=text)
    report = Report(
        records=Tally(text, 2, 1),
        patterns=(Pattern(text, text, 2, 2),),
        findings=(Finding(text, "damage", text, place, place),),
        unverified=(Unverified(text, place),),
    )
    blocks = MarkdownIt("commonmark").parse(to_markdown(report, Origin(text), Origin(text, text)))
    tokens = [token for block in blocks for token in block.children or [block]]
    assert {token.type for token in tokens if "evil" in token.content} == {"code_inline", "fence"}
    assert sum(block.type == "heading_open" for block in blocks) == 4


def test_markdown_fits_a_comment_and_keeps_the_damage():
    place = Location("账本.csv", 1, text="账" * 600)
    many = tuple(Finding("changed", "unexplained", "账" * 900, place, place) for _ in range(300))
    report = Report(
        findings=(*many, Finding("lost", "damage", "the last row", place)),
        patterns=(Pattern("edited", "账" * 900, 1, 1),) * 300,
        unverified=(Unverified("账" * 900, place),) * 300,
    )
    text = to_markdown(report, *ORIGINS)
    assert 50_000 < len(text.encode()) <= 60_000
    assert "the last row" in text
    assert f"and {300 - text.count('**changed**')} more" in text
    assert to_markdown(report, *ORIGINS, everything=True).count("**changed**") == 300


def test_sarif_has_what_the_standard_and_github_require(capsys):
    main([*CHECK, "--format", "sarif"])
    log = json.loads(capsys.readouterr().out)
    assert log["version"] == "2.1.0" and log["$schema"].endswith("2.1.0.json")
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    assert [rules[result["ruleIndex"]]["id"] for result in run["results"]] == [r["ruleId"] for r in run["results"]]
    assert {result["level"] for result in run["results"]} <= {"error", "warning"}
    changed = next(result for result in run["results"] if result["ruleId"] == "changed")
    assert changed["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "new%20files/stock.csv"},
        "region": {"startLine": 3, "endLine": 3},
    }
    assert changed["relatedLocations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "stock.csv"}


def test_sarif_names_files_from_the_root_of_the_repository(capsys, monkeypatch):
    commit_all()
    Path("new files/stock.csv").write_text(EDITED.replace("81.00", "1.00"))
    monkeypatch.chdir("new files")
    main(["check", "--format", "sarif"])
    assert re.findall('"uri": "(.*)"', capsys.readouterr().out) == ["new%20files/stock.csv"] * 2


def test_sarif_makes_no_link_of_document_text_and_says_what_was_cut_short():
    finding = Finding("changed", "damage", "[here](1) {0}", after=Location("a.xlsx", address="Sheet1!B7"))
    report = Report(findings=(finding,), unverified=(Unverified("the rest", cut_short=True),))
    (run,) = to_sarif(report, *ORIGINS, "1")["runs"]
    assert run["results"][0]["message"]["text"] == r"A value changed at Sheet1!B7: \[here\](1) {{0}}"
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert run["invocations"][0]["executionSuccessful"] is False
