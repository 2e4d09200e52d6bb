"""Every command's --help, held to one form, and what a mistyped command line is told."""

import re
from collections import defaultdict

import pytest

from tieout.cli import main

ACTIONS = ["check --pairs", "policy learn", "policy explain", "bench report", "bench export"]
# What these do depends on the command, so each command describes them itself.
OWN_WORDS = {"--all", "--format", "--model", "--out"}
# The same word for another thing: steps to keep, the limit on a pair, a revision alone, and an agent's request.
NAMESAKES = {
    ("prune", "--keep"),
    ("check --pairs", "--timeout"),
    ("repair", "--revision"),
    ("steps", "--asked"),
    ("policy explain", "--asked"),
}


@pytest.fixture
def help_of(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")

    def read(command):
        try:
            status = main([*command.split(), "--help"])
        except SystemExit as stop:
            status = stop.code
        assert status == 0
        return capsys.readouterr().out

    return read


@pytest.fixture
def pages(help_of):
    def listed(menu):
        names = re.findall(r"(?m)^  (\w+)  ", help_of(menu).partition("\ncommands:\n")[2])
        return [f"{menu} {name}".strip() for name in names]

    commands = [*listed(""), *listed("rules"), *ACTIONS]
    assert {"check", "bench", "rules fix"} <= set(commands)
    return {command: help_of(command) for command in commands}


def options_in(page):
    """Each option's first flag, with how it is written and what it says, less its default."""
    for written, said in re.findall(r"(?m)^  (-\S+(?: \S+)*)(.*(?:\n {5,}.*)*)", page):
        yield written.split()[0].rstrip(","), written, re.sub(r" \(\d+\)$", "", " ".join(said.split()))


def test_every_page_has_the_same_form(pages):
    for command, page in pages.items():
        usage, blank, summary = page.split("\n")[:3]
        assert usage.startswith(f"usage: tieout {command}") and not blank and summary[0].isupper(), command
        assert usage.endswith(" [options]") or command == "hook"
        assert [line for line in page.split("\n") if len(line) > 80] == [], command
        assert [flag for flag, _, said in options_in(page) if not said[:1].isalpha()] == [], command


def test_an_option_reads_the_same_in_every_command(pages):
    wordings = defaultdict(set)
    for command, page in pages.items():
        for flag, written, said in options_in(page):
            if flag not in OWN_WORDS and (command, flag) not in NAMESAKES:
                wordings[flag].add((written.removesuffix(", --no-strict"), said))
    assert {"--json", "--strict", "--yes", "--in", "--timeout", "--rounds"} <= wordings.keys()
    assert {flag: said for flag, said in wordings.items() if len(said) > 1} == {}


def test_an_option_is_listed_only_where_it_applies(pages):
    def listing(flag):
        return {command for command, page in pages.items() if any(flag in each for _, each, _ in options_in(page))}

    assert listing("--redline") == {"check", "review"}
    assert listing("--no-strict") == {"check", "check --pairs", "edit", "review", "claims"}
    assert "check --pairs" not in listing("--json")


@pytest.mark.parametrize("command", ["audit a.md", "claims a.md --panel m", "rules check a.md"])
def test_a_redline_of_one_text_is_refused_with_the_reason(command, capsys):
    assert main([*command.split(), "--redline", "a.docx"]) == 2
    assert "--redline needs two versions of a document" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "account for every change between two versions"),
        ("chek a b", "'chek' is not a command; did you mean check?"),
        ("frobnicate", "--help lists them"),
        ("rules fixx", "did you mean fix?"),
        ("check a b --alow numbers", "did you mean --allow?"),
    ],
)
def test_a_mistake_is_pointed_the_right_way(words, said, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words.split())
    assert stop.value.code == 2 and said in capsys.readouterr().err


def test_help_works_as_a_command_too(help_of):
    assert help_of("help undo") == help_of("undo")
