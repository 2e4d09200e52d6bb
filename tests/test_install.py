import json
import os

import pytest
from agents import DAMAGED, ENVIRONMENT, FAITHFUL, SETTINGS, STOCK, Agent, make_project, shell

import tieout
from tieout.cli import main

THEIRS = {"matcher": "Edit", "hooks": [{"type": "command", "command": "prettier --write"}]}


@pytest.fixture(autouse=True)
def _own_git_settings(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("target", [*SETTINGS, "git"])
def test_install_is_idempotent_and_uninstall_leaves_no_trace(tmp_path, target):
    project = make_project(tmp_path)
    before = contents(project)
    planned = tieout.install(target, project, dry_run=True)
    assert planned.changed and contents(project) == before
    assert tieout.install(target, project) == planned
    installed = contents(project)
    assert not tieout.install(target, project).changed and contents(project) == installed
    assert tieout.install(target, project, uninstall=True).changed
    assert contents(project) == before
    assert not tieout.install(target, project, uninstall=True).changed


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"model": "é", "hooks": {"BeforeTool": [THEIRS], "Other": []}, "env": {"a": 1}}, indent=4) + "\n",
        '\ufeff{\r\n\t// the theme\r\n\t"ui": {"url": "http://a/*b*/"}, "n": 1.50 // last\r\n}\r\n',
    ],
)
def test_everything_else_is_kept_to_the_byte(tmp_path, text):
    path = make_project(tmp_path, {".gemini/settings.json": text}, git=False) / ".gemini/settings.json"
    tieout.install("gemini", tmp_path)
    assert path.read_text().count("hook gemini") == 3 and '"timeout": 180000' in path.read_text()
    assert not tieout.install("gemini", tmp_path).changed
    tieout.install("gemini", tmp_path, uninstall=True)
    assert path.read_bytes() == text.encode()


def test_an_older_command_is_replaced_and_its_neighbour_kept(tmp_path):
    group = {"hooks": [{"type": "command", "command": "'/old place/tieout' hook"}, *THEIRS["hooks"]]}
    make_project(tmp_path, {".claude/settings.json": json.dumps({"hooks": {"Stop": [group]}})}, git=False)
    tieout.install("claude-code", tmp_path)
    theirs, ours = json.loads((tmp_path / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert theirs == {"hooks": THEIRS["hooks"]}
    assert ours["hooks"][0]["command"].endswith("tieout hook claude-code")


@pytest.mark.parametrize(
    "text", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"hooks": {/* a */}}']
)
def test_settings_that_cannot_be_merged_are_left_alone(tmp_path, capsys, text):
    make_project(tmp_path, {".codex/hooks.json": text}, git=False)
    assert main(["install", "codex", "--in", str(tmp_path)]) == 2
    assert "hooks.json" in capsys.readouterr().err
    assert (tmp_path / ".codex/hooks.json").read_text() == text


def test_nothing_is_written_outside_the_project(tmp_path, monkeypatch):
    project = make_project(tmp_path / "project", git=False)
    (project / ".claude").symlink_to(tmp_path)
    with pytest.raises(tieout.TieoutError, match="leads out"):
        tieout.install("claude-code", project)
    monkeypatch.setenv("HOME", str(project))
    with pytest.raises(tieout.TieoutError, match="not a project"):
        tieout.install("codex", project)


def test_the_command_has_json(tmp_path, capsys):
    assert main(["install", "cursor", "--in", str(tmp_path), "--dry-run", "--json"]) == 0
    (text,) = json.loads(capsys.readouterr().out)["files"].values()
    assert json.loads(text)["version"] == 1


@pytest.mark.parametrize("theirs", ["#!/bin/sh\nexec touch ran\n", "#!/usr/bin/env python3\nopen('ran', 'w')\n"])
def test_the_pre_commit_hook_stops_damage_and_runs_the_one_that_was_there(tmp_path, theirs):
    project = make_project(tmp_path, {"stock.csv": STOCK, "hooks/pre-commit": theirs})
    (project / "hooks/pre-commit").chmod(0o755)
    shell(project, "git config core.hooksPath hooks")
    tieout.install("git", project)
    (project / "stock.csv").write_text(DAMAGED)
    assert "sieve" in shell(project, "git commit -m one stock.csv", status=1)
    (project / "stock.csv").write_text(FAITHFUL)
    assert shell(project, "git commit -qm one stock.csv") == ""
    assert (project / "ran").exists()
    tieout.install("git", project, uninstall=True)
    assert contents(project / "hooks") == {project / "hooks/pre-commit": theirs.encode()}
    assert os.access(project / "hooks/pre-commit", os.X_OK)


def test_the_pre_commit_hook_knows_what_an_agent_was_asked(tmp_path):
    project = make_project(tmp_path)
    tieout.install("git", project)
    Agent(project).prompt("Remove the sieve from stock.csv, and commit")
    shell(project, "grep -v sieve stock.csv > n && mv n stock.csv && git commit -qam one")


def test_the_pre_commit_hook_lets_a_merge_through(tmp_path):
    project = make_project(tmp_path)
    (project / "stock.csv").write_text(DAMAGED)
    shell(project, "git checkout -qb other && git commit -qam theirs && git checkout -q main")
    tieout.install("git", project)
    shell(project, "git merge -q --no-ff --no-commit other && git commit -qm merged")


def test_a_hooks_folder_for_all_repositories_is_refused(tmp_path, monkeypatch):
    project = make_project(tmp_path / "project")
    (tmp_path / "config").write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    with pytest.raises(tieout.TieoutError, match="all your repositories"):
        tieout.install("git", project)


@pytest.mark.parametrize("how", ["-y", "-d --no-symlinks"])
def test_the_difftool(tmp_path, how):
    project = make_project(tmp_path)
    tieout.install("git", project)
    (project / "stock.csv").write_text(DAMAGED)
    assert "row 107 sieve" in shell(project, f"git difftool -t tieout {how}; true")
