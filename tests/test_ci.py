"""The pre-commit hooks, the difftool recipe and the GitHub Action, each in a scratch repository."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from checking import ORDERS, ROWS, table
from test_packaging import ROOT, installs

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SORTED = sorted(ROWS, key=lambda row: row[2])
FAITHFUL, DAMAGED = table(SORTED), table(SORTED[:3] + SORTED[4:])
LOST = SORTED[3][0]
ASKED = "Sort the orders by customer"


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", **options)
    return done.returncode, done.stdout


def git(*words):
    status, said = run("git", *words)
    assert status == 0, said
    return said.strip()


def commit(message, **files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
    git("add", ".")
    git("commit", "-qm", message, "--no-verify")
    return git("rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    git("init", "-q", "-b", "main", tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return commit("Start", orders_csv=ORDERS, jobs_py="def wait(job):\n    return job.result(timeout=30)\n")


def use_hook(source, **hook):
    repos = [{"repo": str(source), "rev": git("-C", source, "rev-parse", "HEAD"), "hooks": [hook]}]
    Path(".pre-commit-config.yaml").write_text(json.dumps({"repos": repos}))
    commit("Check each commit")
    assert run("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")[0] == 0


@pytest.fixture
def manifest(tmp_path):
    """The published hooks without the package. With `language: system`, they run the tieout that is installed."""
    git("init", "-q", tmp_path / "hooks")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", tmp_path / "hooks")
    git("-C", tmp_path / "hooks", "add", ".")
    git("-C", tmp_path / "hooks", "commit", "-qm", "Publish")
    return tmp_path / "hooks"


def assert_only_damage_is_stopped():
    Path("orders.csv").write_text(DAMAGED)
    status, said = run("git", "commit", "-am", ASKED)
    assert status == 1 and "lost" in said and LOST in said
    Path("orders.csv").write_text(FAITHFUL)
    Path("jobs.py").write_text("def wait(job, seconds=45):\n    return job.result(timeout=seconds)\n")
    git("add", ".")
    Path("orders.csv").write_text(DAMAGED)  # not staged, so no part of the commit
    assert "Passed" in git("commit", "-m", ASKED)


def test_pre_commit_stops_damage_and_nothing_else(manifest):
    use_hook(manifest, id="tieout", language="system")
    assert_only_damage_is_stopped()


@installs
def test_pre_commit_installs_the_hook_from_this_repository():
    use_hook(ROOT, id="tieout")
    assert_only_damage_is_stopped()


def test_the_commit_message_is_the_request(manifest, tmp_path):
    use_hook(manifest, id="tieout-message", language="system")
    Path("orders.csv").write_text(table([row for row in ROWS if row[0] != LOST]))
    remarks = f"# Remove order {LOST}\n# ------------------------ >8 ------------------------\nRemove order {LOST}\n"
    status, said = run("git", "commit", "-am", f"Tidy $(touch {tmp_path}/ran)\n\n{remarks}")
    assert status == 1 and LOST in said and not (tmp_path / "ran").exists()
    assert "Passed" in git("commit", "-am", f"Remove order {LOST}")


@pytest.mark.parametrize("hook", ["tieout", "tieout-message"])
def test_a_hook_takes_flags_and_lets_a_merge_pass(manifest, hook):
    use_hook(manifest, id=hook, language="system", args=["--keep", "price"])
    git("switch", "-qc", "work")
    commit("Work", orders_csv=DAMAGED)
    git("switch", "-q", "main")
    git("merge", "--no-ff", "--no-commit", "work")
    assert "Passed" in git("commit", "--no-edit")
    Path("orders.csv").write_text(DAMAGED.replace(SORTED[0][5], "77.10", 1))
    status, said = run("git", "commit", "-am", "Set a price to 77.10")
    assert status == 1 and "77.10" in said


def test_the_difftool_recipe_follows_a_split():
    recipe = re.search(r"```sh\n(git config .*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    assert run("sh", "-ec", recipe)[0] == 0
    half = len(ROWS) // 2
    Path("orders.csv").unlink()
    Path("first.csv").write_text(table(ROWS[:half]))
    Path("second.csv").write_text(table(ROWS[half:]))
    git("add", ".")
    asked = {**os.environ, "ASKED": "Split the orders into two files"}
    assert "It ties out." in run("git", "tieout", "HEAD", env=asked)[1]
    Path("second.csv").write_text(table(ROWS[half : half + 1] + ROWS[half + 2 :]))
    said = run("git", "tieout", "HEAD", env=asked)[1]
    assert "1 finding" in said and ROWS[half + 1][0] in said


class Job:
    """Runs the action's shell steps as GitHub's runner does."""

    def __init__(self, event, *, ref="refs/pull/1/merge", install=False, **inputs):
        self.temp = Path.cwd().parent / f"runner-{os.urandom(4).hex()}"
        self.temp.mkdir()
        self.context = {
            "github": {"event": {"repository": {"default_branch": "main"}, **event}, "sha": git("rev-parse", "HEAD")},
            "inputs": {name: inputs.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()},
            "steps": {
                "python": {"outputs": {"python-path": sys.executable}},
                "install": {"outputs": {"tieout": shutil.which("tieout")}},
            },
        }
        self.runner = {"RUNNER_TEMP": self.temp, "GITHUB_WORKSPACE": Path.cwd(), "GITHUB_ACTION_PATH": ROOT}
        self.runner |= {"GITHUB_STEP_SUMMARY": self.temp / "summary", "GITHUB_REF": ref}
        self.log, self.status = "", 0
        for step in ACTION["runs"]["steps"]:
            if "run" in step and (install or step.get("id") != "install") and not self.status and self.is_due(step):
                self.take(step)

    def value(self, expression):
        for name in expression.removeprefix("${{").removesuffix("}}").split("||"):
            found = self.context
            for key in name.strip().split("."):
                found = found.get(key) or {}
            if found:
                return found
        return ""

    def is_due(self, step):
        return all(self.value(name) == text for name, text in re.findall(r"(\S+) == '(\w*)'", step.get("if", "")))

    def take(self, step):
        (output := self.temp / "output").write_text("")
        given = {name: self.value(expression) for name, expression in step.get("env", {}).items()}
        environment = {**os.environ, **self.runner, **given, "GITHUB_OUTPUT": output}
        self.status, said = run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=environment)
        self.log += said
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        self.context["steps"][step.get("id")] = {"outputs": outputs}

    @property
    def summary(self):
        return (self.temp / "summary").read_text()

    @property
    def results(self):
        return json.loads(Path(self.value(ACTION["outputs"]["sarif"]["value"])).read_text())["runs"][0]["results"]

    @property
    def obeyed(self):
        """The part of the log in which the runner looks for commands."""
        return re.sub(r"(?ms)^::stop-commands::(\w{32})\n.*?^::\1::\n", "", self.log)


def pull_request(base, title, body=None):
    return {
        "pull_request": {"title": title, "body": body, "base": {"sha": base}, "head": {"sha": git("rev-parse", "HEAD")}}
    }


def test_the_action_fails_on_damage_with_a_summary_and_sarif(repository):
    commit("Work", orders_csv=DAMAGED)
    job = Job(pull_request(repository, ASKED))
    assert job.status == 1 and "::error" in job.obeyed
    assert "**lost**" in job.summary and LOST in job.summary
    [result] = job.results
    assert result["ruleId"] == "lost"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "orders.csv"


@pytest.mark.parametrize("install", [False, pytest.param(True, marks=installs)])
def test_the_action_passes_what_the_pull_request_asks_for(repository, install, tmp_path):
    git("switch", "-qc", "work")
    hijack = f"open('{tmp_path}/ran', 'w')\n"
    commit("Work", orders_csv=table([row for row in ROWS if row[0] != LOST]), venv_py=hijack, json_py=hijack)
    git("switch", "-q", "main")
    base = commit("Meanwhile", notes_md="The base has moved on, and the branch has not lost this.\n")
    git("switch", "-q", "work")
    job = Job(pull_request(base, "Tidy", f"Remove order {LOST}"), install=install)
    assert (job.status, job.results) == (0, []), job.log
    assert not (tmp_path / "ran").exists()


def test_a_push_is_held_to_its_commit_messages(repository):
    commit(f"Remove order {LOST}", orders_csv=table([row for row in ROWS if row[0] != LOST]))
    assert Job({"before": repository}, ref="refs/heads/main").status == 0
    git("update-ref", "refs/remotes/origin/main", repository)
    assert Job({"before": "0" * 40}, ref="refs/heads/new", asked="Fix a typo").status == 1


def test_unexplained_changes_fail_only_if_strict(repository):
    commit("Work", orders_csv=ORDERS.replace(ROWS[2][5], "77.10"))
    assert Job(pull_request(repository, "Work")).status == 0
    assert Job(pull_request(repository, "Work"), strict="true").status == 1


def test_a_change_cannot_allow_itself(repository):
    base = commit("Work", orders_csv=DAMAGED, tieout_toml='[hooks]\nskip = ["*.csv"]\n')
    assert Job(pull_request(repository, ASKED)).status == 1
    commit("More", orders_csv=table(SORTED[:3] + SORTED[5:]))
    assert Job(pull_request(base, ASKED)).status == 0


def test_text_from_a_pull_request_stays_text(repository, tmp_path):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    hostile = f"--output={tmp_path}/ran \"; touch {tmp_path}/ran; '$(touch {tmp_path}/ran)' `touch {tmp_path}/ran`"
    commit("Work", orders_csv=DAMAGED.replace(SORTED[0][2], "##[add-mask]x ::add-mask::x", 1))
    job = Job(pull_request(repository, hostile, f"\n::add-mask::x\nstatus=0\n{hostile}"))
    assert job.status == 1 and not (tmp_path / "ran").exists()
    assert "add-mask" in job.log and "add-mask" not in job.obeyed


def test_a_check_that_cannot_run_fails_the_job(repository):
    for job in Job(pull_request("f" * 40, ASKED)), Job({"before": "f" * 40}, ref="refs/heads/main"):
        assert job.status == 2 and "fetch-depth: 0" in job.obeyed
    job = Job(pull_request(repository, ASKED), path="none")
    assert job.status == 2 and "no such file" in job.log and "::error" in job.obeyed


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_action_passes_actionlint():
    workflows = Path(".github/workflows")
    workflows.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", ".")
    example = (ROOT / "examples/workflow.yml").read_text()
    (workflows / "example.yml").write_text(example)
    (workflows / "local.yml").write_text(example.replace("OWNER/tieout@main", "./"))
    # actionlint reads an action's metadata but not its steps, so those go into a workflow of their own.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"check": job}})
    (workflows / "steps.yml").write_text(steps)
    assert run("actionlint") == (0, "")
    (workflows / "local.yml").write_text(example.replace("OWNER/tieout@main", "./").replace("upload-sarif:", "none:"))
    assert 'input "none" is not defined' in run("actionlint")[1]
