"""Compare the labels of `tieout steps` with those in steps_labels/, which a model made without sight of the rules.

The written transcripts are there too. The recorded ones are other projects' files: docs/steps.md says which.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tieout.api.steps import steps
from tieout.delegation.results import AgentStep
from tieout.delegation.work import Act

LABELS = Path(__file__).with_name("steps_labels")
AXES: dict[str, Callable[[Act], Hashable]] = {
    "work": lambda act: act.work,
    "initiator": lambda act: act.initiator,
    "critical": lambda act: act.critical,
}


class Case(NamedTuple):
    step: AgentStep
    label: Act


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def cases(name: str, folder: Path, model: str | None) -> Iterator[Case]:
    """A recorded step's label has its id. A written transcript has one step for each of the model's records."""
    labels = rows(LABELS / f"{name}.jsonl")
    for file in dict.fromkeys(row["file"] for row in labels):
        with tempfile.TemporaryDirectory() as without_policy:
            found = steps(folder / file, model=model, folder=without_policy).steps
        if name == "written":
            keys = [record["uuid"] for record in rows(folder / file) if record["type"] == "assistant"]
        else:
            keys = [step.id for step in found]
        by_key = dict(zip(keys, found, strict=True))
        for row in (row for row in labels if row["file"] == file):
            yield Case(by_key[row.get("key") or row["uuid"]], Act(row["work"], row["initiator"], row["critical"]))


def agreement(pairs: Sequence[tuple[Hashable, Hashable]]) -> str:
    """The share that agree, and Cohen's kappa."""
    ours, theirs = (Counter(side) for side in zip(*pairs, strict=True))
    observed = sum(first == second for first, second in pairs) / len(pairs)
    by_chance = sum(count * theirs[value] for value, count in ours.items()) / len(pairs) ** 2
    return f"{observed:.0%}, κ " + (f"{(observed - by_chance) / (1 - by_chance):.2f}" if by_chance < 1 else "undefined")


def is_overreach(act: Act) -> bool:
    return act.critical and act.initiator == "ai"


def report(name: str, found: Sequence[Case]) -> None:
    calls = [case for case in found if case.step.kind == "call"]
    words = [case for case in found if case.step.kind != "call"]
    for title, group in ((name, found), ("  tool calls", calls), ("  thoughts and replies", words)):
        figures = (
            f"{axis} {agreement([(of(step.act), of(label)) for step, label in group])}" for axis, of in AXES.items()
        )
        print(f"{title:<23} n {len(group):>3}   " + "   ".join(f"{each:<22}" for each in figures).rstrip())
    counts = Counter((is_overreach(step.act), is_overreach(label)) for step, label in calls)
    caught, missed, false = counts[True, True], counts[False, True], counts[True, False]
    print(f"  calls that are unasked and critical: {caught} of {caught + missed} found, and {false} false alarms")


def list_misses(found: Sequence[Case]) -> None:
    for step, label in found:
        if differences := [f"{of(step.act)} for {of(label)}" for of in AXES.values() if of(step.act) != of(label)]:
            print(f"    {', '.join(differences)}: {step.tool or step.kind} {' '.join(step.text.split())[:200]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recorded", type=Path, metavar="FOLDER", help="where the recorded transcripts are")
    parser.add_argument("--model", help="score this model's labels, and not the rules'")
    parser.add_argument("--misses", action="store_true", help="list the steps whose labels differ")
    arguments = parser.parse_args()
    for name, folder in (("recorded", arguments.recorded), ("written", LABELS / "written")):
        if folder:
            found = list(cases(name, folder, arguments.model))
            report(name, found)
            if arguments.misses:
                list_misses(found)


if __name__ == "__main__":
    main()
