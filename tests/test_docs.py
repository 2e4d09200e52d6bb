"""The manual's examples run and print what it shows, and what it names exists."""

import inspect
import json
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest
import yaml
from following import Reader, answer
from manual import PAGES, ROOT, page_named
from scripted import Server

import tieout
from tieout.cli import main

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SOURCE = ROOT / "src/tieout"
FLAG = r"(?<![\w-])--[a-z][\w-]*"
OTHERS_FLAGS = {"--dir-diff", "--no-symlinks", "--memory-limit"}  # of git and Dask


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def written_in(*languages):
    return [page for page in PAGES if any(example.language in languages for example in page.examples())]


def fits(printed, shown):
    """Line for line, but that times may differ, and a line with only "…" stands for any number."""
    lines = (r"(?:.*\n)*" if line.strip() == "…" else re.escape(line) for line in _lines(shown))
    return re.fullmatch("".join(lines), "".join(_lines(printed))) is not None


def _lines(text):
    return [re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "TIME", line).rstrip() + "\n" for line in text.strip("\n").split("\n")]


@each(written_in("sh", "python"))
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    with Server(answer) as server:
        reader = Reader(tmp_path, server, monkeypatch, capsys)
        for language, code, shown in page.examples():
            if language in ("sh", "python"):
                printed = reader.shell(code) if language == "sh" else reader.python(code)
                if shown is not None:
                    assert printed is not None, f"the page shows the output of a line that is not run:\n{code}"
                    assert fits(printed, shown), f"{code}\nprinted:\n{printed}"


@each(written_in("toml", "json", "yaml"))
def test_the_settings_shown_are_accepted(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.md").write_text("Add it to the whitelist.\n")
    for language, code, _ in page.examples():
        if language == "json":
            assert all(map(json.loads, code.splitlines()))
        elif language == "yaml":
            assert yaml.safe_load(code)
        elif language == "toml" and "rule" in (table := tomllib.loads(code)):
            Path("book.toml").write_text(code)
            assert [finding.kind for finding in tieout.check_rules("a.md", "book.toml").findings] == ["banned"]
        elif language == "toml" and "project" not in table:
            Path("tieout.toml").write_text(code)
            statuses = main(["check", "a.md", "a.md", "--project"]), main(["policy"])
            assert statuses == (0, 0), capsys.readouterr().err


@each(PAGES)
def test_links_lead_somewhere(page):
    anchors = {other.path: other.anchors() for other in PAGES}
    for link in page.links():
        name, _, anchor = link.partition("#")
        target = (page.path.parent / name).resolve() if name else page.path
        assert target.exists() and (not anchor or anchor in anchors[target]), link


@each(PAGES)
def test_the_files_named_exist(page):
    paths = set(re.findall(r"(?<![\w/-])(?:benchmarks|tests|examples|src/tieout)/[\w./-]*\w", page.text))
    packages = "|".join(path.name for path in SOURCE.iterdir() if path.is_dir())
    paths |= {f"src/tieout/{span}" for span in page.spans() if re.fullmatch(rf"({packages})/[\w./]+", span)}
    assert [path for path in paths if not any((ROOT / f"{path}{end}").exists() for end in ("", ".py"))] == []


@each(PAGES)
def test_the_signatures_shown_are_those_of_the_functions(page):
    for span in page.spans():
        if (found := re.fullmatch(r"(?:tieout\.)?(\w+)\((.*\*.*)\)", span)) and found[1] in tieout.__all__:
            function = getattr(tieout, found[1])
            shown = set(re.findall(r"(?:^|, )(\w+)", found[2]))
            assert shown == parameters_of(function), span


def parameters_of(function):
    names = set()
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            names |= set(function.__globals__[re.search(r"\[(\w+)]", parameter.annotation)[1]].__annotations__)
        else:
            names.add(name)
    return names


@pytest.fixture
def help_of(capsys):
    @cache
    def printed(*words):
        with pytest.raises(SystemExit):
            raise SystemExit(main([*words, "--help"]))
        return capsys.readouterr().out

    return printed


def commands_in(usage):
    return re.findall(r"(?m)^ {2,4}([a-z]+) {2,}\w", usage)


@pytest.fixture
def flags(help_of):
    from tieout.studies import STUDIES

    actions = {
        "check": ["--pairs=FILE"],
        "rules": ["check", "fix", "write"],
        "policy": ["learn", "explain"],
        "bench": [*STUDIES, "report", "export"],
    }
    lines = [(name,) for name in commands_in(help_of())] + [(name, a) for name in actions for a in actions[name]]
    return {flag for words in lines for flag in re.findall(FLAG, help_of(*words))}


def test_every_option_is_in_the_manual(flags):
    named = {flag for page in PAGES for flag in re.findall(FLAG, page.text)}
    assert flags - named == set()


@each(PAGES)
def test_the_options_named_exist(page, flags):
    """Those of scripts too, which the lines that are not run would otherwise leave unchecked."""
    scripts = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("benchmarks/*.py"))
    lines = [line for example in page.examples() if example.language == "sh" for line in example.code.splitlines()]
    ours = [text for text in (*page.spans(), *lines) if re.match(r"--|tieout |(uv run )?python ", text)]
    named = {flag for text in ours for flag in re.findall(FLAG, text)}
    assert {flag for flag in named - flags - OTHERS_FLAGS if f'"{flag}"' not in scripts} == set()


def test_the_readme_names_every_command_extra_and_page(help_of):
    readme, commands = page_named("README.md"), commands_in(help_of())
    assert "check" in commands
    assert {*commands, *PROJECT["project"]["optional-dependencies"]} - set(readme.spans()) == set()
    assert {page.name for page in PAGES} - set(readme.links()) == {"README.md"}


def test_every_script_is_listed():
    scripts = {path.name for path in ROOT.glob("benchmarks/*.py")}
    assert scripts == {span for span in page_named("benchmarks/README.md").spans() if re.fullmatch(r"\w+\.py", span)}


def test_the_architecture_shows_the_layers_that_are_enforced_and_every_module_is_in_one():
    table = page_named("docs/architecture.md").text.partition("\n## ")[0]
    shown = [set(re.findall(r"\w+", row)) for row in re.findall(r"(?m)^\| (`.*?) \|", table)]
    (contract,) = PROJECT["tool"]["importlinter"]["contracts"]
    assert shown == [set(re.findall(r"tieout\.(\w+)", layer)) for layer in contract["layers"]]
    modules = {path.stem for path in SOURCE.glob("[!_]*.py")} | {p.parent.name for p in SOURCE.glob("*/__init__.py")}
    assert set().union(*shown) == modules
