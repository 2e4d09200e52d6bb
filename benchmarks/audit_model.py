"""Measure the model's part of `tieout audit`: flagging, false alarms and final accuracy, each by itself.

roles  One step of a BIG-Bench Mistake trace under each of the five conditions: the first step that people labelled
       wrong, and from another trace a step before that one.
fix    `audit --fix` on models' GSM8K solutions, right and wrong in turn.

Items come from the second half of each file. Each result is appended to the log, and is not run again.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from audit import SOLVERS, Row, halves, rows, without_markup
from tieout.api.auditing import audit_async
from tieout.auditor.answers import answer_in
from tieout.auditor.conditions import CONDITIONS, Condition, judge, present
from tieout.models.base import Unusable
from tieout.models.naming import connect

Job = tuple[str, Callable[[], Awaitable[Row]]]

_TIMEOUT = 1800.0  # a local model on a few cores is slow


def _role_jobs(model: str, path: Path, count: int, conditions: list[Condition], as_own: bool) -> Iterator[Job]:
    faulty = [trace for trace in halves(path)[1] if trace["mistake_index"]]
    for number, trace in enumerate(faulty[:count]):
        is_wrong = number % 2 == 0
        for condition in conditions:
            setting = f"{condition}{', after its own thought' * (as_own and condition != 'self')}"
            job = partial(_verdict, model, trace, trace["mistake_index"] - (not is_wrong), condition, as_own)
            yield f"{path.stem}|{number}|{setting}|{'wrong' if is_wrong else 'right'} steps", job


async def _verdict(model: str, trace: Row, at: int, condition: Condition, as_own: bool) -> Row:
    client = connect(model, cache=False, timeout=_TIMEOUT)
    earlier = "\n".join(trace["steps"][:at])
    try:
        shown = present(trace["steps"][at], condition, question=trace["input"], earlier=earlier, as_own=as_own)
        verdict = await judge(client, shown)
    except Unusable:
        return {"flagged": False, "unusable": True, "tokens": client.meter.usage.tokens}
    return {"flagged": verdict.verdict == "wrong", "said": verdict.model_dump(), "tokens": client.meter.usage.tokens}


def _fix_jobs(model: str, path: Path, count: int) -> Iterator[Job]:
    def picks() -> Iterator[Job]:
        wanted = False
        for number, problem in enumerate(halves(path)[1]):
            solver = next((solver for solver in SOLVERS if problem[solver]["is_correct"] == wanted), None)
            if solver:
                kind = "right" if wanted else "wrong"
                yield f"{path.stem}|{number}|fix|{kind} solutions", partial(_fixed, model, problem, solver)
                wanted = not wanted

    return islice(picks(), count)


async def _fixed(model: str, problem: Row, solver: str) -> Row:
    text = without_markup(problem[solver]["solution"])
    report = await audit_async(
        text=text, question=problem["question"], model=model, fix=True, cache=False, timeout=_TIMEOUT, concurrency=1
    )
    new = report.fix.text if report.fix else None
    return {
        "flagged": bool(report.findings),
        "replaced": new is not None,
        "right after": answer_in(new or text) == answer_in(problem["ground_truth"]),
        "findings": [finding.message for finding in report.findings],
        "new": new or (report.fix and report.fix.reason),
        "calls": report.usage.calls,
        "tokens": report.usage.tokens,
    }


async def _run(jobs: Iterator[Job], log: Path, model: str) -> None:
    done = {row["key"] for row in rows(log) if row["model"] == model} if log.exists() else set()
    for key, job in jobs:
        if key not in done:
            row = {"model": model, "key": key, **await job()}
            with log.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row) + "\n")


def _summarise(log: Path, model: str) -> None:
    counts: dict[str, Counter[str]] = {}
    for row in rows(log) if log.exists() else ():
        data, _, *setting = row["key"].split("|")
        if row["model"] == model:
            counts.setdefault(", ".join([data, *setting]), Counter()).update(
                {"items": 1} | {name: value for name, value in row.items() if isinstance(value, int)}
            )
    for group, totals in sorted(counts.items()):
        print(f"{group}: {', '.join(f'{name} {total:d}' for name, total in totals.items())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("roles", "fix"))
    parser.add_argument("data", type=Path, help="a BIG-Bench Mistake task, or GSM8K's example_model_solutions.jsonl")
    parser.add_argument("--model", required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--items", type=int, default=40, help="half right and half wrong; 0 only sums up the log")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--as-own", action="store_true", help="as the study did: the step is first the model's thought")
    arguments = parser.parse_args()
    common = arguments.model, arguments.data, arguments.items
    if arguments.measure == "roles":
        jobs = _role_jobs(*common, arguments.conditions, arguments.as_own)
    else:
        jobs = _fix_jobs(*common)
    asyncio.run(_run(jobs, arguments.log, arguments.model))
    _summarise(arguments.log, arguments.model)


if __name__ == "__main__":
    main()
