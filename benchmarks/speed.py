"""Time `tieout check` beside its peers, in one run, and print the ratios.

    uv sync --group peers
    uv run python benchmarks/speed.py [peer] [growth] [start]

docs/speed.md explains the method. It needs a Unix, and exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workloads import WORKLOADS

FAULTS = 3
SMALL_BYTES = 20_000

# The most that each may take of csv-diff's time and memory.
PEER_TARGETS = {"sparse": (2, 2), "shuffled": (2, 2), "scaled": (1, None)}
GROWTH_TARGET = 13
START_TARGET = 15
# The records or paragraphs in the smaller of two runs: enough that starting up is the lesser part of it.
GROWTH_SIZES = {
    "sparse": 50_000,
    "scaled": 50_000,
    "filtered": 4_000,
    "JSON, sparse": 5_000,
    "JSON, scaled": 3_000,
    "prose, sparse": 20_000,
    "prose, reworded": 500,
    "unrelated prose": 400,
    "unrelated tables": 1_000,
}
STARTS = ("sparse", "JSON, sparse", "prose, sparse", "scaled, with the request", "prose, reworded")

# A child's peak memory is never less than its parent's was at the fork, so each is started from a small process.
_MEASURE = """
import os, sys
output = (os.POSIX_SPAWN_OPEN, 1, sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
child = os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=[output])
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Run(NamedTuple):
    seconds: float  # of processor time
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        self.missed = False

    def once(self, command: Sequence[object]) -> Run:
        output = self.folder / "output"
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        measure = [sys.executable, "-S", "-c", _MEASURE, str(output), *map(str, command)]
        status, seconds, peak = subprocess.check_output(measure, env=environment, cwd=self.folder).split()
        if int(status) not in (0, 1):
            sys.exit(f"{command[0]} ended with status {int(status)}")
        return Run(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), output.read_text())

    def side_by_side(self, *commands: Sequence[object], repeats: int = 0) -> list[Run]:
        """The best of each, taking turns so that all meet the same load."""
        rounds = [[self.once(command) for command in commands] for _ in range(repeats or self.repeats)]
        return [min(runs) for runs in zip(*rounds, strict=True)]

    def written(self, workload: str, size: int) -> list[str]:
        """The arguments that check a workload."""
        pair = WORKLOADS[workload](size)
        paths = [self.folder / f"{side}-{size}{pair.suffix}" for side in ("before", "after")]
        for path, text in zip(paths, (pair.before, pair.after), strict=True):
            path.write_text(text)
        return [*map(str, paths), *(["--asked", pair.asked] if pair.asked else [])]

    def ratio(self, ours: float, theirs: float, target: int | None) -> str:
        over = target is not None and ours > target * theirs
        self.missed |= over
        return f"{ours / theirs:.2f}×" + (f" (over {target}×)" if over else "")

    def findings(self, run: Run, expected: int | None = FAULTS) -> str:
        count = len(json.loads(run.output)["findings"])
        wrong = expected is not None and count != expected
        self.missed |= wrong
        return f"{count:,}" + (f" (not {expected})" if wrong else "")


def tool(name: str) -> Path:
    path = Path(sys.executable).with_name(name)
    if not path.exists():
        sys.exit(f"{name} is not installed: run `uv sync --group peers`")
    return path


def beside_peer(bench: Bench, rows: int, tables: Path | None) -> Iterator[Sequence[object]]:
    yield "Table", "tieout", "csv-diff, told the key", "Time", "Memory", "Findings", "csv-diff's lines"
    for name, (time, memory) in PEER_TARGETS.items():
        files = [tables / "before.csv", tables / f"{name}.csv"] if tables else bench.written(name, rows)
        ours, peer = bench.side_by_side(
            [tool("tieout"), "check", "--json", *files], [tool("csv-diff"), "--key", "id", *files]
        )
        ratios = bench.ratio(ours.seconds, peer.seconds, time), bench.ratio(ours.megabytes, peer.megabytes, memory)
        yield name, ours, peer, *ratios, bench.findings(ours), f"{len(peer.output.splitlines()):,}"


def growth(bench: Bench) -> Iterator[Sequence[object]]:
    yield "Work", "Records", "That many", "Ten times as many", "Time", "Memory", "Findings"
    for name, size in GROWTH_SIZES.items():
        commands = ([tool("tieout"), "check", "--json", *bench.written(name, count)] for count in (size, 10 * size))
        small, large = bench.side_by_side(*commands)
        pairs = (large.seconds, small.seconds), (large.megabytes, small.megabytes)
        ratios = (bench.ratio(*pair, GROWTH_TARGET) for pair in pairs)
        found = bench.findings(large, None if name.startswith("unrelated") else FAULTS)
        yield name, f"{size:,}", small, large, *ratios, found


def start(bench: Bench) -> Iterator[Sequence[object]]:
    scripts = bench.folder / "environment" / "bin"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, scripts.parent], check=True)
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--reinstall-package", "tieout"]
    subprocess.run([*install, "--python", scripts / "python", Path(__file__).resolve().parents[1]], check=True)
    yield "20 KB pair", "tieout", "python -c pass", "Time"
    for name in STARTS:
        size = 200 * SMALL_BYTES // len(WORKLOADS[name](200).before)
        commands = [scripts / "tieout", "check", *bench.written(name, size)], [scripts / "python", "-c", "pass"]
        ours, bare = bench.side_by_side(*commands, repeats=5 * bench.repeats)
        times = (f"{1000 * run.seconds:.0f} ms" for run in (ours, bare))
        yield name, *times, bench.ratio(ours.seconds, bare.seconds, START_TARGET)


def show(rows: Iterator[Sequence[object]]) -> None:
    for at, row in enumerate(rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
        if at == 0:
            print("|---" * len(row) + "|")
    print()


def main() -> int:
    parser = argparse.ArgumentParser(description="Time `tieout check` beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help="peer, growth or start; all by default")
    parser.add_argument("--rows", type=int, default=100_000, help="in the tables that csv-diff is given too")
    parser.add_argument("--tables", type=Path, metavar="FOLDER", help="has before, sparse, shuffled and scaled.csv")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each, of which the quickest counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.repeats)
        tables = arguments.tables and arguments.tables.resolve()
        parts = {"peer": beside_peer(bench, arguments.rows, tables), "growth": growth(bench), "start": start(bench)}
        if unknown := set(arguments.parts) - parts.keys():
            parser.error(f"there is no part called {min(unknown)}")
        for name in arguments.parts or parts:
            show(parts[name])
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
