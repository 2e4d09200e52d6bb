"""Time `tieout check --pairs` beside a loop that starts `tieout check` once for each pair.

    python benchmarks/pairs.py CASES [--scheduler ADDRESS]

CASES holds a folder for each case, with `before/`, `good/`, the damaged edits, and a `case.json` such as
{"instruction": "Sort by date", "damage": [{"folder": "bad-1"}]}. A cluster's CPU time is not counted.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

CHECK = [sys.executable, "-m", "tieout", "check"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `tieout check --pairs` beside a loop of single checks.")
    parser.add_argument("cases", type=Path)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="also time this Dask cluster")
    arguments = parser.parse_args()
    pairs = list(pairs_in(arguments.cases.resolve()))
    ways = {"--jobs 1": ["--jobs", "1"], "every core": []}
    if arguments.scheduler:
        ways["cluster"] = ["--scheduler", arguments.scheduler]

    loop = [[*CHECK, pair["before"], pair["after"], f"--asked={pair['asked']}", "--json"] for pair in pairs]
    expected = [json.loads(output) for output in timed("a loop", loop, len(pairs))]
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "pairs.jsonl")
        manifest.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
        for name, options in ways.items():
            (output,) = timed(name, [[*CHECK, "--pairs", str(manifest), *options]], len(pairs))
            results = sorted(map(json.loads, output.splitlines()), key=lambda result: result["line"])
            if [result["report"] for result in results] != expected:
                raise SystemExit(f"{name}: the reports differ from those of the loop")


def pairs_in(cases: Path) -> Iterator[dict[str, str]]:
    for path in sorted(cases.glob("*/case.json")):
        case = json.loads(path.read_bytes())
        for edit in ("good", *(fault["folder"] for fault in case["damage"])):
            yield {
                "before": str(path.parent / "before"),
                "after": str(path.parent / edit),
                "asked": case["instruction"],
            }


def timed(name: str, commands: list[list[str]], count: int) -> list[bytes]:
    """Run the commands in turn, print their cost, and return their outputs."""
    started, cpu_before = time.perf_counter(), children_cpu()
    outputs = [subprocess.run(command, capture_output=True).stdout for command in commands]
    wall, cpu = time.perf_counter() - started, children_cpu() - cpu_before
    print(
        f"{name:12} {count} pairs  {wall:6.1f} s  {cpu:6.1f} s of CPU  {count / wall:5.1f} pairs a second", flush=True
    )
    return outputs


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    main()
