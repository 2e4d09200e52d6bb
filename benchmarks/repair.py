"""Measure `tieout repair` on a folder of cases: how often it is exact, and how often it does harm.

A case is a folder with `before/`, the faithful edit in `good/`, damaged edits in `bad-*/`, and the request as the
`instruction` in `case.json`.

repaired   a damaged edit came out equal to the faithful one
inexact    something was said to be mended and no finding was left, but the result differs from the faithful edit
worse      the result is further from the faithful edit than the damaged one was
unharmed   a faithful edit was left as it is
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from tieout import TieoutError, formats, sources
from tieout.checker import compare
from tieout.contract import Contract
from tieout.formats.decode import decode
from tieout.mender import Mending, mend

Files = Mapping[str, bytes]

MEASURES = ("repaired", "inexact", "worse", "unharmed")
UNWANTED = ("inexact", "worse")


class Trial(NamedTuple):
    name: str
    kind: str  # "text", or "Office" where the edit holds a package
    held: dict[str, bool]


def content(files: Files) -> dict[str, bytes]:
    """A text file's bytes. A package counts by what it holds, as two programs never zip it alike."""
    return {name: data if decode(data) else formats.read(name, data).text.encode() for name, data in files.items()}


def distance(left: Files, right: Files) -> int:
    """The bytes to delete and insert, to turn one set of files into the other. A misplaced record counts twice."""
    return sum(Indel.distance(left.get(name, b""), right.get(name, b"")) for name in {*left, *right})


def repaired(before: Files, after: Files, contract: Contract, *, pick_all: bool) -> Mending:
    pick = {finding.id for finding in compare(before, after, contract).findings} if pick_all else None
    return mend(before, after, contract, pick=pick)


def trials(case: Path, *, with_request: bool, pick_all: bool) -> Iterator[Trial]:
    request = json.loads((case / "case.json").read_text(encoding="utf-8"))["instruction"]
    contract = Contract(request if with_request else "")
    before, good = (side.files for side in sources.load(case / "before", case / "good"))
    kind, wanted = "text" if all(map(decode, good.values())) else "Office", content(good)
    yield Trial(f"{case.name}/good", kind, {"unharmed": mend(before, good, contract).files == good})
    for folder in sorted(case.glob("bad-*")):
        bad = sources.load(case / "before", folder).after.files
        mending = repaired(before, bad, contract, pick_all=pick_all)
        result = content(mending.files)
        held = {
            "repaired": result == wanted,
            "inexact": result != wanted and bool(mending.mends) and not mending.report.findings,
            "worse": result != wanted and distance(result, wanted) > distance(content(bad), wanted),
        }
        yield Trial(f"{case.name}/{folder.name}", kind, held)


def summary(results: list[Trial]) -> dict[str, dict[str, dict[str, int]]]:
    tried, held = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for trial in results:
        for measure, holds in trial.held.items():
            tried[trial.kind, measure] += 1
            held[trial.kind, measure] += holds
    kinds = sorted({kind for kind, _ in tried}, reverse=True)
    return {kind: {m: {"held": held[kind, m], "of": tried[kind, m]} for m in MEASURES} for kind in kinds}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="a case, or a folder of cases")
    parser.add_argument("--no-request", action="store_true", help="leave out the request")
    parser.add_argument("--pick-all", action="store_true", help="mend a damaged edit's unexplained findings too")
    parser.add_argument("--misses", action="store_true", help="name each edit that fell short")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")
    arguments = parser.parse_args()
    cases = sorted({path.parent for folder in arguments.folders for path in folder.glob("**/case.json")})
    if not cases:
        parser.error("no folder there holds a case.json")
    options = {"with_request": not arguments.no_request, "pick_all": arguments.pick_all}
    try:
        results = [trial for case in cases for trial in trials(case, **options)]
    except TieoutError as error:
        parser.error(str(error))
    for trial in results if arguments.misses else ():
        if misses := [m if holds else f"not {m}" for m, holds in trial.held.items() if holds == (m in UNWANTED)]:
            print(f"{trial.name}: {', '.join(misses)}", file=sys.stderr)
    counts = summary(results)
    lines = (
        f"{kind}: " + ", ".join(f"{m} {c['held']}/{c['of']}" for m, c in row.items()) for kind, row in counts.items()
    )
    print(json.dumps(counts, indent=2) if arguments.json else "\n".join(lines))
    return 0


if __name__ == "__main__":
    sys.exit(main())
