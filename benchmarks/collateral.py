"""Plant a fault in a line that a faithful edit left alone, and count how often `check` still reports something.

    uv run python benchmarks/collateral.py FOLDER

FOLDER holds cases, each with `before/`, the faithful edit in `good/`, and the request as the `instruction` in
`case.json`. An edit that is not quiet to begin with is left out. This measures how much a request excuses by chance.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tieout import sources
from tieout.checker import compare
from tieout.contract import Contract

Files = dict[str, bytes]

_EACH = 3  # faults of one kind in one edit


def _spoiled(line: str, rng: random.Random) -> Iterator[tuple[str, list[str]]]:
    if figures := list(re.finditer(r"(?<![\w.:-])\d{1,4}(?![\d:-])", line)):
        figure = rng.choice(figures)
        yield "figure", [f"{line[: figure.start()]}{int(figure[0]) + rng.choice([3, 7, 11])}{line[figure.end() :]}"]
    if len(re.findall(r"\w+", line)) > 1:
        yield "line", []
    if re.search(r"\b(?:true|false)\b", line):
        yield "switch", [re.sub(r"\b(?:true|false)\b", lambda m: str(m[0] == "false").lower(), line, count=1)]
    if " not " in line:
        yield "negation", [line.replace(" not ", " ", 1)]


def _faults(before: Files, good: Files, rng: random.Random) -> Iterator[tuple[str, str, Files]]:
    options: dict[str, list[tuple[str, int, list[str]]]] = {}
    texts = {name: data.decode(errors="replace") for name, data in sorted(good.items()) if name in before}
    lines = {name: text.split("\n") for name, text in texts.items() if "\ufffd" not in text}
    for name, now in lines.items():
        were = set(before[name].decode(errors="replace").split("\n"))
        for at, line in enumerate(now):
            for kind, instead in _spoiled(line, rng) if line in were and len(line.strip()) >= 8 else ():
                options.setdefault(kind, []).append((name, at, instead))
    for kind, places in options.items():
        for name, at, instead in rng.sample(places, min(_EACH, len(places))):
            text = "\n".join([*lines[name][:at], *instead, *lines[name][at + 1 :]])
            yield kind, f"{name}:{at + 1}", good | {name: text.encode()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--misses", action="store_true", help="list each fault that passed")
    arguments = parser.parse_args()
    planted, reported = Counter[str](), Counter[str]()
    for case in sorted(path.parent for path in arguments.cases.glob("*/case.json")):
        contract = Contract(json.loads((case / "case.json").read_text("utf-8"))["instruction"])
        before, good = (dict(side.files) for side in sources.load(case / "before", case / "good"))
        if compare(before, good, contract).findings:
            continue
        for kind, place, damaged in _faults(before, good, random.Random(case.name + arguments.seed)):
            found = bool(compare(before, damaged, contract).findings)
            planted.update([kind, "all"])
            reported.update([kind, "all"] * found)
            if arguments.misses and not found:
                print(f"missed: {case.name}, {place}, {kind}")
    print("; ".join(f"{kind} {reported[kind]} of {count}" for kind, count in sorted(planted.items())))


if __name__ == "__main__":
    main()
