"""Break a write of many files in every way that a machine can, and see that it leaves the old files or the new ones.

    uv run python benchmarks/crashes.py [--kills 200] [--races 50] [--files 12] [--seed 1] [--stride 1] [--disk FOLDER]

FOLDER is on a small file system of its own, which the run fills to the brim. On Linux, with no privileges:

    unshare -rm sh -c 'mount -t tmpfs -o size=8m none /mnt && uv run python benchmarks/crashes.py --disk /mnt'

Exits 1 if any trial leaves a mix, stray files, or a history that does not open, agree with the files and undo.
"""

from __future__ import annotations

import argparse
import contextlib
import errno
import json
import multiprocessing
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, cast

from tieout import TieoutError
from tieout.api.history import log, snapshot, undo
from tieout.history import FOLDER, Workspace
from tieout.history.sides import load_with_accepted

Files = dict[str, bytes]

PROCESSES: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")
FILE_BYTES = 12_000
PAGE_BYTES = 4096
SLOW_RENAME_SECONDS = 0.02
MAX_DISK_BYTES = 256_000_000  # --disk must not be pointed at a disk that anything else needs
REFUSED, DIED = 2, 9  # exit statuses of a writer
CALLS = ("open", "write", "fsync", "mkdir", "link", "replace", "unlink")
CALLS_THAT_NEED_ROOM = ("write", "fsync", "mkdir", "link")


def version(number: int, size: int, seed: int) -> Files:
    """From one version to the next, most files change, one goes, and one comes in a new folder."""
    names = [*(f"part{at % 3}/{at}.txt" for at in range(size - 2)), f"only{number}/in/here.txt"]
    return {name: random.Random(f"{seed}{number}{name}").randbytes(FILE_BYTES // 2).hex().encode() for name in names}


def documents(root: Path) -> Files:
    paths = (path for path in root.rglob("*") if path.is_file() and FOLDER not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


class Trial:
    """A workspace that holds the old version."""

    def __init__(self, root: Path, size: int, seed: int, stride: int) -> None:
        self.root = root
        self.stride = stride  # a sweep tries one point in so many
        self.old, self.new, self.rival = (version(number, size, seed) for number in range(3))
        self.reset()

    def reset(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        for name, data in self.old.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(data)
        (self.root / FOLDER).mkdir()
        snapshot(self.root)

    def write(self, new: Files) -> int:
        names = sorted(self.old.keys() | new.keys())
        changes, expected = ({self.root / name: files.get(name) for name in names} for files in (new, self.old))
        try:
            Workspace.at(self.root).write(changes, expected, actor="tieout")
        except TieoutError:
            return REFUSED
        return 0

    def name_of(self, files: Files) -> str:
        return next((name for name in ("old", "new", "rival") if files == getattr(self, name)), "mixed")

    def as_check_reads_it(self) -> str:
        try:
            return self.name_of(dict(load_with_accepted(os.devnull, self.root)[0].after.files))
        except TieoutError:
            return "refused"

    def outcome(self, make_room: Callable[[], object] = lambda: None) -> str:
        """What the next start finds. Leaves the workspace ready for another trial."""
        try:
            if self.as_check_reads_it() == "mixed":
                return "FAILED: check read a mix"
            steps, found = log(self.root).steps, self.name_of(documents(self.root))
            if found == "mixed":
                return "FAILED: a mix, or stray files"
            if [step.recorded for step in steps] != [True] * (1 if found == "old" else 2):
                return "FAILED: the history and the files disagree"
            make_room()
            if found != "old":
                undo(path=self.root)
            return found if documents(self.root) == self.old else "FAILED: undo gave other files"
        except TieoutError as error:
            return f"FAILED: {error}"
        finally:
            make_room()
            self.reset()


def _writer(trial: Trial, new: Files, prepare: Callable[..., object], *arguments: object) -> None:
    prepare(*arguments)
    os._exit(trial.write(new))


def start(trial: Trial, new: Files, prepare: Callable[..., object], *arguments: object) -> BaseProcess:
    process: BaseProcess = PROCESSES.Process(target=_writer, args=(trial, new, prepare, *arguments))
    process.start()
    return process


def run(trial: Trial, prepare: Callable[..., object], *arguments: object) -> int | None:
    process = start(trial, trial.new, prepare, *arguments)
    process.join()
    return process.exitcode


def _meet(barrier: Any, delay: float = 0) -> None:
    """The renames are over in a flash, so few kills land among them unless each takes `delay` seconds."""
    replace = os.replace

    def slowly(*arguments: Any) -> None:
        time.sleep(delay)
        replace(*arguments)

    if delay:
        os.replace = cast(Any, slowly)
    barrier.wait()


def _sabotage(calls: tuple[str, ...], first: int, last: float, fatal: bool, made: Any) -> None:
    """The calls numbered from `first` to `last` find the disk full, or the process dies at the first."""

    def guard(call: Callable[..., object]) -> Callable[..., object]:
        def guarded(*arguments: object, **options: object) -> object:
            made.value += 1
            if first <= made.value <= last:
                if fatal:
                    os._exit(DIED)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return call(*arguments, **options)

        return guarded

    for name in calls:
        setattr(os, name, guard(getattr(os, name)))


def _state_at_death(trial: Trial) -> str:
    files = {name: data for name, data in documents(trial.root).items() if f"{FOLDER}-" not in name}
    return trial.name_of(files)


def _time_to_write(trial: Trial, delay: float, kill_after: float | None = None) -> tuple[float, bool]:
    """The seconds that the writer lived, and whether it finished."""
    barrier = PROCESSES.Barrier(2)
    process = start(trial, trial.new, _meet, barrier, delay)
    barrier.wait()
    began = time.monotonic()
    if kill_after is not None:
        time.sleep(kill_after)
        process.kill()
    process.join()
    return time.monotonic() - began, process.exitcode == 0


def kills(trial: Trial, wanted: int, chance: random.Random, delay: float = 0) -> Iterator[str]:
    """A kill that comes after the write has ended is not counted."""
    durations = []
    for _ in range(3):
        durations.append(_time_to_write(trial, delay)[0])
        trial.reset()
    while wanted:
        if _time_to_write(trial, delay, chance.uniform(0, 1.2 * statistics.median(durations)))[1]:
            trial.reset()
            continue
        wanted -= 1
        yield f"{_state_at_death(trial)} at death, then {trial.outcome()}"


def at_every_call(trial: Trial, calls: tuple[str, ...], *, fatal: bool = False, lasting: bool = False) -> Iterator[str]:
    for number in count(1, trial.stride):
        made = PROCESSES.RawValue("i", 0)
        status = run(trial, _sabotage, calls, number, float("inf") if lasting else number, fatal, made)
        if made.value < number:
            trial.reset()
            return
        yield (
            f"{_state_at_death(trial)} at death, then {trial.outcome()}" if fatal else _judged(status, trial.outcome())
        )


def _judged(status: int | None, outcome: str) -> str:
    if (status, outcome) not in ((0, "new"), (REFUSED, "old")):
        return f"FAILED: exit status {status}, then {outcome}"
    return f"{'refused' if status else 'written'}, then {outcome}"


def _limit_file_size(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def size_limits(trial: Trial) -> Iterator[str]:
    """Unlike the failing calls, a limit on the size of files reaches SQLite's own writes."""
    for size in count(0, trial.stride * PAGE_BYTES):
        status = run(trial, _limit_file_size, size)
        yield _judged(status, trial.outcome())
        if status != REFUSED:
            return


def full_disk(trial: Trial) -> Iterator[str]:
    """With ever more room, until the write fits. The next start finds the disk just as full."""
    ballast = trial.root.with_name("ballast")
    for room in count(0, trial.stride * PAGE_BYTES):
        free = shutil.disk_usage(trial.root).free
        ballast.write_bytes(bytes(max(0, free - room)))
        status = trial.write(trial.new)
        yield _judged(status, trial.outcome(lambda: ballast.unlink(missing_ok=True)))
        if status == 0 or room > free:
            return


def races(trial: Trial, wanted: int) -> Iterator[str]:
    """Two writers that have read the same files, with a check that reads all the while."""
    for _ in range(wanted):
        barrier = PROCESSES.Barrier(2)
        writers = [start(trial, files, _meet, barrier) for files in (trial.new, trial.rival)]
        seen = set()
        while any(writer.is_alive() for writer in writers):
            seen.add(trial.as_check_reads_it())
        statuses, outcome = [writer.exitcode for writer in writers], trial.outcome()
        if seen & {"mixed", "refused"} or statuses != {"new": [0, REFUSED], "rival": [REFUSED, 0]}.get(outcome):
            yield f"FAILED: exit statuses {statuses}, check saw {sorted(seen)}, then {outcome}"
        else:
            yield "one written and one refused, then the winner's"


def measure(options: argparse.Namespace) -> Iterator[tuple[str, Counter[str]]]:
    with contextlib.ExitStack() as stack:

        def trial_in(place: str | None) -> Trial:
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=place))
            return Trial(Path(folder, "work"), options.files, options.seed, options.stride)

        trial = trial_in(None)
        chance = random.Random(options.seed)
        yield "killed at a random moment", Counter(kills(trial, options.kills, chance))
        yield "the same, with slow renames", Counter(kills(trial, options.kills, chance, SLOW_RENAME_SECONDS))
        yield "killed before each file call", Counter(at_every_call(trial, CALLS, fatal=True))
        yield "no space at one file call", Counter(at_every_call(trial, CALLS))
        yield "no space from one call on", Counter(at_every_call(trial, CALLS_THAT_NEED_ROOM, lasting=True))
        if sys.platform != "win32":
            yield "a limit on file size", Counter(size_limits(trial))
        if options.disk:
            yield "a full disk", Counter(full_disk(trial_in(options.disk)))
        yield "two writers at once", Counter(races(trial, options.races))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("kills", 200), ("races", 50), ("files", 12), ("seed", 1), ("stride", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--disk", metavar="FOLDER")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.disk and shutil.disk_usage(options.disk).total > MAX_DISK_BYTES:
        parser.error(f"--disk fills its file system, so that may hold {MAX_DISK_BYTES // 10**6} MB at most")
    results = {}
    for name, outcomes in measure(options):
        results[name] = outcomes
        if not options.json:
            print(f"{name}: {outcomes.total()} trials")
            print("".join(f"  {times:4}  {outcome}\n" for outcome, times in outcomes.most_common()), end="", flush=True)
    if options.json:
        print(json.dumps(results, indent=2))
    return int(any("FAILED" in outcome for outcomes in results.values() for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
