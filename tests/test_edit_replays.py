"""A capable model's answers to `edit`'s prompts, replayed through `cmd:`. The answers are model-written."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tieout.cli import main

REPLAYS = Path(__file__).with_name("replays")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("case", sorted(REPLAYS.iterdir()), ids=lambda case: case.name)
def test_the_edit_is_finished(case, tmp_path, capsys):
    work = shutil.copytree(case / "before", tmp_path / "work")
    recording = json.loads((case / "exchanges.json").read_bytes())
    command = shlex.join([sys.executable, str(REPLAYS.with_name("replay.py")), str(case / "exchanges.json")])
    argv = ["edit", str(work), "-i", recording["request"], "--model", f"cmd:{command}", "--no-cache", "--yes", "--json"]
    status = main(argv)
    outcome = json.loads(capsys.readouterr().out)
    assert (status, outcome["status"], outcome["usage"]["calls"]) == (0, "written", len(recording["exchanges"]))
    assert files_in(work) == files_in(case / "after")
