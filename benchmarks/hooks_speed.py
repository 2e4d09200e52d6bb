"""Time the hooks in a work tree of 10,000 files, installed in a clean virtual environment.

A hook with nothing to do may cost `git status` plus ten times `python -c pass`. Exits 1 if one costs more.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

STARTS = 10
FILES_IN_A_FOLDER = 25
IDLE = (
    "Before a read",
    "Before a shell command",
    "At a stop, with nothing changed",
    "At a prompt, with nothing changed",
)
TABLE = "id,item,price\n" + "".join(f"{at},item {at * 7919 % 1000},{at * 37 % 100}.50\n" for at in range(100))


class Bench:
    def __init__(self, folder: Path, files: int) -> None:
        self.project, self.scripts = folder / "project", folder / "environment" / "bin"
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, self.scripts.parent], check=True)
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--reinstall-package", "tieout"]
        subprocess.run([*install, "--python", self.scripts / "python", Path(__file__).resolve().parents[1]], check=True)
        for at in range(files):
            path = self.project / f"part{at // 1000}" / f"unit{at // FILES_IN_A_FOLDER}" / f"module{at}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"def step_{at}_{n}(value):\n    return value + {n}\n\n\n" for n in range(40)))
        (self.project / "stock.csv").write_text(TABLE)
        (self.project / ".gitignore").write_text("*.pyc\nbuild/\n")
        (self.project / "tieout.toml").write_text('[policy]\n"changing in contracts/" = "consult"\n')
        time.sleep(1.1)  # or git would read each file again, as one that may have changed within the second
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for words in (["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "start"]):
            subprocess.run(["git", *words], cwd=self.project, check=True)
        self.run("", [self.scripts / "tieout", "install", "claude-code"])

    def run(self, label: str, command: Sequence[str | os.PathLike[str]], given: str = "") -> str:
        before, start = _cpu(), time.perf_counter()
        done = subprocess.run(command, cwd=self.project, input=given, capture_output=True, text=True, check=True)
        self.times[label].append((_cpu() - before, time.perf_counter() - start))
        return done.stdout

    def hook(self, label: str, event: str, **fields: object) -> None:
        payload = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": str(self.project), **fields})
        said = json.loads(self.run(label, [self.scripts / "tieout", "hook", "claude-code"], payload))
        if "systemMessage" in said or "decision" in said:
            raise SystemExit(f"{label}: the hook was not quiet: {said}")

    def round(self, number: int) -> None:
        self.run("python -c pass", [self.scripts / "python", "-c", "pass"])
        self.run("git status", ["git", "status"])
        self.hook(IDLE[3], "UserPromptSubmit", prompt="What does module 7 do?")
        self.hook(IDLE[0], "PreToolUse", tool_name="Read", tool_input={"file_path": "stock.csv"})
        self.hook(IDLE[1], "PreToolUse", tool_name="Bash", tool_input={"command": "grep -rn step_7 part0 | head"})
        self.hook(IDLE[2], "Stop")
        (self.project / "notes.txt").write_text(f"Round {number}\n")
        self.hook("At a prompt, with one file changed", "UserPromptSubmit", prompt=f"Set the price of 2 to {number}.25")
        (self.project / "stock.csv").write_text(TABLE.replace("838,74.50", f"838,{number}.25"))
        self.hook("At a stop, with one table edited", "Stop")

    def median(self, label: str, column: int) -> float:
        return statistics.median(each[column] for each in self.times[label])


def _cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.files)
        bench.hook("At the first prompt", "UserPromptSubmit", prompt="Hello")
        bench.hook("", "Stop")
        for number in range(arguments.repeats):
            bench.round(200 + number)
    allowed = [bench.median("git status", at) + STARTS * bench.median("python -c pass", at) for at in (0, 1)]
    print("| | CPU | Wall | CPU, as a share of the allowance |\n|---|---:|---:|---:|")
    print(f"| The allowance | {1000 * allowed[0]:.0f} ms | {1000 * allowed[1]:.0f} ms | |")
    for label in filter(None, bench.times):
        cpu, wall = (bench.median(label, at) for at in (0, 1))
        share = f"{cpu / allowed[0]:.2f}" if label in IDLE else ""
        print(f"| {label} | {1000 * cpu:,.0f} ms | {1000 * wall:,.0f} ms | {share} |")
    return int(any(bench.median(label, 0) > allowed[0] for label in IDLE))


if __name__ == "__main__":
    raise SystemExit(main())
