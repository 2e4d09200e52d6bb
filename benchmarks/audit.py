"""Measure `tieout audit` with no model, on BIG-Bench Mistake, GSM8K and folders of ordinary documents.

Each data set is reported in halves. The first was there to build on; the second was not.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tieout.api.auditing import audit
from tieout.errors import TieoutError

Row = dict[str, Any]

SOLVERS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")
_CALCULATION = re.compile(r"<<([-+*/(). \d]*[-+*/][-+*/(). \d]*)=([-\d.]+)>>([\d,]*\.?\d+)")


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def halves(path: Path) -> tuple[list[Row], list[Row]]:
    found = rows(path)
    return found[: len(found) // 2], found[len(found) // 2 :]


def without_markup(solution: str) -> str:
    return re.sub(r"<<.*?>>", "", solution)


def _first_wrong(text: str, question: str = "") -> tuple[int | None, str]:
    """Its line, from 0, and the message."""
    findings = audit(text=text, question=question).findings
    if not findings or not findings[0].after or not findings[0].after.line:
        return None, ""
    return findings[0].after.line - 1, findings[0].message


# Each measure yields (what is counted, whether it held, a note on this item if it is worth reading).
Mark = tuple[str, bool, str]


def _mistakes(traces: Sequence[Row]) -> Iterator[Mark]:
    for trace in traces:
        line, message = _first_wrong("\n".join(trace["steps"]))
        label = trace["mistake_index"]
        note = f"labelled {label}, found {line}, answer {trace['answer']} for {trace['target']}: {message}"
        if label is not None:
            yield "faulty traces: first wrong step found", line == label, note * (line != label)
        elif str(trace["answer"]).strip() == str(trace["target"]).strip():
            yield "labelled clean, right answer: flagged", line is not None, note * (line is not None)
        else:
            yield "labelled clean, wrong answer: flagged", line is not None, note
            found = _first_wrong("\n".join(trace["steps"]), trace["input"])[0]
            yield "labelled clean, wrong answer: flagged, given the question", found is not None, ""


def _solutions(problems: Sequence[Row]) -> Iterator[Mark]:
    chance = random.Random(1)
    for problem in problems:
        line, message = _first_wrong(without_markup(problem["ground_truth"]))
        yield "people's solutions: flagged", line is not None, message
        if slip := _with_slip(problem["ground_truth"], chance):
            found = _first_wrong(slip[0])[0] == slip[1]
            yield "people's solutions with a planted slip: found", found, slip[0].split("\n")[slip[1]] * (not found)
        for solver in SOLVERS:
            line, message = _first_wrong(without_markup(problem[solver]["solution"]))
            kind = "right" if problem[solver]["is_correct"] else "wrong"
            yield f"models' {kind} solutions: flagged", line is not None, message


def _with_slip(solution: str, chance: random.Random) -> tuple[str, int] | None:
    """The solution with one digit of one result changed, and the line of it."""
    results = list(_CALCULATION.finditer(solution))
    if not results:
        return None
    start, end = chance.choice(results).span(3)
    at = chance.choice([at for at in range(start, end) if solution[at].isdigit()])
    digit = chance.choice([digit for digit in "123456789" if digit != solution[at]])
    return without_markup(solution[:at] + digit + solution[at + 1 :]), solution.count("\n", 0, at)


def _documents(folders: Sequence[Path]) -> Iterator[Mark]:
    seen = set()
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        if (data := path.read_bytes()) in seen:
            continue
        seen.add(data)
        try:
            report = audit(path)
        except TieoutError:
            continue
        notes = "; ".join(finding.message for finding in report.findings[:3])
        yield "documents: flagged", bool(notes), f"{path}: {notes}" * bool(notes)
        for step in report.steps:
            if re.search(r"\d", step.text):
                yield "steps with a figure: flagged", step.is_wrong, ""
                yield "steps with a figure: recomputed", step.arithmetic in ("right", "wrong"), ""


def _show(title: str, marks: Iterator[Mark], verbose: bool) -> None:
    held: Counter[str] = Counter()
    total: Counter[str] = Counter()
    print(title)
    for measure, holds, note in marks:
        held[measure] += holds
        total[measure] += 1
        if verbose and note:
            print(f"    [{measure}] {note}")
    for measure, count in sorted(total.items()):
        print(f"  {measure:58} {held[measure]:5} of {count:<6} {held[measure] / count:6.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mistakes", type=Path, help="BIG-Bench Mistake's multistep_arithmetic.jsonl")
    parser.add_argument("--gsm8k", type=Path, help="GSM8K's example_model_solutions.jsonl, or some of its lines")
    parser.add_argument("--documents", type=Path, nargs="+", default=[], help="folders of ordinary documents")
    parser.add_argument("--half", type=int, choices=(1, 2), help="only this half")
    parser.add_argument("--verbose", "-v", action="store_true", help="list the misses and the alarms")
    arguments = parser.parse_args()
    for path, measure in ((arguments.mistakes, _mistakes), (arguments.gsm8k, _solutions)):
        for number, half in enumerate(halves(path) if path else (), 1):
            if arguments.half in (None, number):
                _show(f"{path.name}, half {number}", measure(half), arguments.verbose)
    if arguments.documents:
        _show("documents", _documents(arguments.documents), arguments.verbose)


if __name__ == "__main__":
    main()
