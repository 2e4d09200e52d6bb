"""Measure the entailment member alone on WiCE and Factcheck-Bench, and extraction on sentences that are all claims.

    python benchmarks/claims.py DATA --log scores.jsonl [--tuning-only | --extraction-only]

DATA holds wice/, factcheck-bench/ and lenz-claims/. The thresholds are found on the tuning items of both sets together.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from claims_data import Case, Log, balanced_accuracy, load, rows, share, with_interval
from tieout.panel import entailment, extraction, statements
from tieout.panel.entailment import Reading

POWERS = (0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
THRESHOLDS = [step / 100 for step in range(1, 100)]
COVERAGES = (1.0, 0.8, 0.6, 0.4, 0.2)
FALSE_ALARMS = 0.02  # the share of supported tuning claims that may be called false

Read = list[tuple[Case, Reading]]
Measure = Callable[[Reading], float]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--log", type=Path, default=Path("claims-scores.jsonl"), help="the model's raw scores")
    parser.add_argument("--model", default=entailment.DEFAULT_MODEL)
    parser.add_argument("--tuning-only", action="store_true", help="leave the test items unseen")
    parser.add_argument("--extraction-only", action="store_true", help="run no model")
    arguments = parser.parse_args()
    if arguments.extraction_only:
        return show_extraction(arguments.data)
    score, sets = Log(arguments.log).scorer(arguments.model), load(arguments.data)

    def read(cases: Sequence[Case]) -> Read:
        return [(case, entailment.read(case.claim, case.evidence, score)) for case in cases]

    tuning = {name: read(division.tuning) for name, division in sets.items()}
    show_tuning(tuning)
    for name, division in () if arguments.tuning_only else sets.items():
        show_test(name, read(division.testing), tuning)


def best_threshold(measure: Measure, tuning: Mapping[str, Read]) -> tuple[float, float]:
    """The mean balanced accuracy over the sets, and the threshold that gives it."""
    measured = [([measure(r) for _, r in read], [case.supported for case, _ in read]) for read in tuning.values()]
    return max(
        (fmean(balanced_accuracy([value >= at for value in values], truth) for values, truth in measured), at)
        for at in THRESHOLDS
    )


def show_tuning(tuning: Mapping[str, Read]) -> None:
    (accuracy, at), power = max((best_threshold(partial(entailment.support, power=p), tuning), p) for p in POWERS)
    supported = [entailment.refutation(r) for read in tuning.values() for case, r in read if case.supported]
    refuted = next((t for t in THRESHOLDS if fmean(value >= t for value in supported) <= FALSE_ALARMS), 1.0)
    print(f"The tuning items give POWER {power}, SUPPORTED {at} and REFUTED {refuted}, and score {accuracy:.1%}")
    print(f"The figures below use the member's own: {entailment.POWER}, {entailment.SUPPORTED}, {entailment.REFUTED}")


def show_test(name: str, read: Read, tuning: Mapping[str, Read]) -> None:
    truth, answers = [case.supported for case, _ in read], [entailment.answer(reading) for _, reading in read]
    said = [answer == "true" for answer in answers]
    print(f"\n{name}: {len(read)} test claims, {sum(truth)} of them supported")
    print(f"  balanced accuracy     {with_interval(said, truth)}")
    halves: dict[str, Measure] = {"model": lambda r: r.entailed, "shared words": lambda r: r.overlap}
    for half, measure in halves.items():
        at = best_threshold(measure, tuning)[1]
        print(f"    {half + ' alone':20}{with_interval([measure(r) >= at for _, r in read], truth)}")
    votes = list(zip(answers, (case for case, _ in read), strict=True))
    print(f"  supported, called true       {share(answer == 'true' for answer, case in votes if case.supported)}")
    print(f"  not supported, called true   {share(answer == 'true' for answer, case in votes if not case.supported)}")
    print(f"  supported, called false      {share(answer == 'false' for answer, case in votes if case.supported)}")
    print(f"  refuted, called false        {share(answer == 'false' for answer, case in votes if case.refuted)}")
    print(f"  refuted, called true         {share(answer == 'true' for answer, case in votes if case.refuted)}")
    surest = sorted(range(len(read)), key=lambda at: -margin(read[at][1]))
    for coverage in COVERAGES:
        kept = surest[: round(coverage * len(read))]
        balanced = balanced_accuracy([said[at] for at in kept], [truth[at] for at in kept])
        print(
            f"  coverage {coverage:4.0%}: right {share(said[at] == truth[at] for at in kept)}, balanced {balanced:.1%}"
        )


def margin(reading: Reading) -> float:
    """How far the support is from the threshold, as a share of the room on that side."""
    over = entailment.support(reading) - entailment.SUPPORTED
    return over / (1 - entailment.SUPPORTED) if over > 0 else -over / entailment.SUPPORTED


def show_extraction(data: Path) -> None:
    sets = {
        "Lenz": json.loads((data / "lenz-claims/claims.json").read_bytes()),
        "WiCE": rows(data / "wice/claim_dev.jsonl"),
        "Factcheck-Bench": rows(data / "factcheck-bench/subtask4_claim_factuality.jsonl"),
    }
    for name, listed in sets.items():
        found = [list(extraction.candidates(statements.in_files({"a.md": row["claim"].encode()}))) for row in listed]
        kept = [any(extraction.kind_of(each.statement.text) == "claim" for each in some) for some in found]
        print(f"{name}: taken as a claim {share(kept)}; cut in two {share(len(some) > 1 for some in found)}")


if __name__ == "__main__":
    main()
