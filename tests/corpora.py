"""Small corpora for the tests of `check --pairs`, and a way to make the checker misbehave on chosen pairs."""

import json
import time
from pathlib import Path

STOCK = "id,item,price\n1,kettle,24.50\n2,teapot,18.00\n3,saucer,3.75\n4,ladle,6.20\n5,whisk,4.10\n"
SAME = {"before": "stock.csv", "after": "same.csv"}
LOST = {"before": "stock.csv", "after": "lost.csv"}
CHANGED = {"before": "stock.csv", "after": "changed.csv"}

# Python runs a module of this name at start-up. In a checking process it acts on the pair's `asked`.
_SABOTAGE = """
import os, pathlib, sys, time

if "tieout.batch.child" in sys.orig_argv:
    import tieout.checker

    here, compare = pathlib.Path(__file__).parent, tieout.checker.compare

    def sabotaged(before, after, contract, **options):
        if contract.asked == "raise":
            raise ZeroDivisionError("planted")
        if contract.asked == "die" or (contract.asked == "die once" and not (here / "died").exists()):
            (here / "died").touch()
            os._exit(9)
        if contract.asked == "hold":
            (here / f"held-{os.getppid()}-{os.getpid()}").touch()
            while not (here / "release").exists():
                time.sleep(0.02)
        print("stray output", flush=True)
        return compare(before, after, contract, **options)

    tieout.checker.compare = sabotaged
"""


def write_corpus(folder, *lines):
    """Write a manifest beside the files that SAME, LOST and CHANGED name. A string is a line as it stands."""
    folder.mkdir(exist_ok=True)
    texts = {
        "stock.csv": STOCK,
        "same.csv": STOCK,
        "lost.csv": STOCK.replace("3,saucer,3.75\n", ""),
        "changed.csv": STOCK.replace("18.00", "81.00"),
    }
    for name, text in texts.items():
        if not (folder / name).exists():
            (folder / name).write_text(text)
    manifest = folder / "pairs.jsonl"
    manifest.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return manifest


def write_sabotage(folder):
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(_SABOTAGE)
    return folder


def holder(sabotage):
    """Wait until a pair is held. Gives the ids of the checking process's parent and of itself."""
    marker = wait_for(lambda: next(sabotage.glob("held-*"), None))
    return tuple(map(int, marker.name.split("-")[1:]))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def by_line(results):
    return sorted(results, key=lambda result: result.line)


def rows_of(path):
    return sorted(map(json.loads, Path(path).read_bytes().splitlines()), key=lambda row: row["line"])
