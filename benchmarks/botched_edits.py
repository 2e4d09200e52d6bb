"""Score `check` on small edits in which the asked change itself went wrong, and on their faithful twins.

    uv run python benchmarks/botched_edits.py benchmarks/botched/held-out.jsonl

A botched result counts as caught only if every faithful result of its request passes.
"""

import argparse
import json
from collections import Counter
from difflib import unified_diff
from pathlib import Path
from typing import Any

from tieout.checker import compare
from tieout.contract import Contract
from tieout.report import Report


def _checked(case: dict[str, Any], text: str) -> Report:
    name = case["file"]
    return compare({name: case["before"].encode()}, {name: text.encode()}, Contract(case["request"]))


def _show(title: str, case: dict[str, Any], text: str, report: Report) -> None:
    print(f"{title} {case['name']} ({case['file']}): {case['request']}")
    changed = list(unified_diff(case["before"].splitlines(), text.splitlines(), n=0))[2:]
    for line in (*(line for line in changed if line[0] != "@"), *(f"! {f.message}" for f in report.findings)):
        print(f"    {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each false alarm and each miss")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for case in map(json.loads, arguments.cases.read_text("utf-8").splitlines()):
        alarms = [(text, report) for text in case["good"] if not (report := _checked(case, text)).passes()]
        misses = [(bad["text"], report) for bad in case["bad"] if (report := _checked(case, bad["text"])).passes()]
        counts.update(good=len(case["good"]), quiet=len(case["good"]) - len(alarms), bad=len(case["bad"]))
        counts.update(flagged=len(case["bad"]) - len(misses), caught=0 if alarms else len(case["bad"]) - len(misses))
        for title, results in (("FALSE ALARM", alarms), ("MISSED", misses)) if arguments.misses else ():
            for text, report in results:
                _show(title, case, text, report)
    print("quiet {quiet} of {good}; flagged {flagged} and caught {caught} of {bad}".format_map(counts))


if __name__ == "__main__":
    main()
