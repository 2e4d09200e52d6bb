"""Without an extra, each command that needs it says how to install it, and every other command works."""

import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from scripted import actions, plan, script

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
MODULES = """distributed dask torch transformers dns icalendar sqlglot tree_sitter mcp pydantic_ai pydantic_monty
genai_prices huggingface_hub inspect_ai""".split()  # noqa: SIM905
BARE = f"import sys; sys.modules.update(dict.fromkeys({MODULES})); from tieout.cli import main; sys.exit(main())"
NOWHERE = "openai:m@http://127.0.0.1:0"


@pytest.fixture
def tieout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIEOUT_CACHE", str(tmp_path / "cache"))
    Path("a.md").write_text("The mill was built in 1820.\n")
    Path("b.md").write_text("The mill was built in 1820, of stone.\n")
    Path("pairs.jsonl").write_text('{"before": "a.md", "after": "b.md"}\n')
    Path("s.txt").write_text("<think>First I will read the file.</think>Done.\n")
    Path("book.md").write_text('- Never say "synergy".\n')
    replies = json.dumps(plan("a.md")), json.dumps(actions(script("pass")))
    Path("model.py").write_text(f"import sys; print({replies}['\"actions\"' in sys.stdin.read()])")

    def run(line):
        command = [sys.executable, "-c", BARE, *shlex.split(line)]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")

    return run


def packages_of(extra):
    listed = PROJECT["optional-dependencies"][extra]
    return {each for name in listed for each in (packages_of(name[7:-1]) if name.startswith("tieout[") else [name])}


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ("models", f"check a.md b.md --model {NOWHERE}"),
        ("models", f"edit a.md -i 'Fix it' --yes --model {NOWHERE}"),
        ("models", f"edit a.md -i 'Fix it' --yes --model 'cmd:{sys.executable} model.py'"),
        ("models", f"rules check a.md --rules book.md --model {NOWHERE}"),
        ("models", f"claims a.md --panel {NOWHERE}"),
        ("models", f"audit a.md --model {NOWHERE}"),
        ("models", f"steps s.txt --model {NOWHERE}"),
        ("entailment", "claims a.md --panel entailment --evidence b.md"),
        ("cluster", "check --pairs pairs.jsonl --scheduler tcp://127.0.0.1:0"),
        ("mcp", "mcp"),
        ("bench", f"bench relay --model {NOWHERE}"),
        ("bench", "bench report"),
        ("bench", "bench export"),
        ("validators", "formats"),
    ],
)
def test_the_command_installs_the_extra_into_this_python_and_never_fetches_tieout(tieout, extra, line):
    done = tieout(line)
    assert done.returncode == (0 if line == "formats" else 2)
    words = shlex.split((done.stderr + done.stdout).split(f"needs the '{extra}' extra: run ")[1].split("\n")[0])
    assert sys.executable in words and "install" in words
    assert {word for word in words if ">=" in word} == packages_of(extra)
    assert not any(word.startswith("tieout") for word in words)


@pytest.mark.parametrize("line", ["bench relay --help", "mcp --help", "audit a.md", "steps s.txt", "snapshot"])
def test_the_rest_needs_no_extra(tieout, line):
    done = tieout(line)
    assert (done.returncode, done.stderr) == (0, "")
