"""Measure a panel against each of its members, on the test items of WiCE and Factcheck-Bench.

    python benchmarks/claims_panel.py DATA --panel M M M --items 20 --log scores.jsonl

Votes are logged as they come, so a run can be stopped, resumed, or scored with fewer --items.
"""

from __future__ import annotations

import argparse
import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from claims_data import Case, Log, load, share, with_interval
from tieout.models.naming import connect
from tieout.panel import Ruling, Vote, entailment, likeness, tally
from tieout.panel.members import ModelMember
from tieout.panel.results import IN_FAVOUR


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--panel", nargs="+", required=True)
    parser.add_argument("--items", type=int, default=250, help="of each set")
    parser.add_argument("--only", help="the name of one set")
    parser.add_argument("--log", type=Path, default=Path("claims-scores.jsonl"))
    arguments = parser.parse_args()
    log = Log(arguments.log)
    scorers = {name: log.scorer(entailment.model_of(name)) for name in arguments.panel if entailment.is_named(name)}

    def vote(name: str, case: Case) -> Vote:
        if name in scorers:
            return asyncio.run(entailment.EntailmentMember(name, scorers[name]).vote(case.claim, case.evidence))
        return Vote(name, *log.get((name, case.text), lambda: ask(name, case)))

    for title, division in load(arguments.data).items():
        if arguments.only in (None, title):
            cases = division.testing[: arguments.items]
            rulings = [tally.rule(case.claim, [vote(name, case) for name in arguments.panel]) for case in cases]
            show(title, rulings, [case.supported for case in cases])


def ask(name: str, case: Case) -> tuple[str, str]:
    vote = asyncio.run(ModelMember(connect(name, timeout=900, cache=False)).vote(case.claim, case.evidence))
    return vote.answer, vote.reason


def show(title: str, rulings: Sequence[Ruling], truth: Sequence[bool]) -> None:
    print(f"\n{title}: {len(truth)} claims, {sum(truth)} of them supported")
    names = [vote.member for vote in rulings[0].votes]
    for at, name in enumerate(names):
        answers = [ruling.votes[at].answer for ruling in rulings]
        show_one(name, [answer in IN_FAVOUR for answer in answers], truth, Counter(answers))
    outcomes = [ruling.outcome for ruling in rulings]
    show_one("the panel", [outcome == "supported" for outcome in outcomes], truth, Counter(outcomes))
    pairs = zip(rulings, truth, strict=True)
    sides = [({vote.answer in IN_FAVOUR for vote in ruling.votes}, real) for ruling, real in pairs]
    print(f"  all on one side: {share(len(side) == 1 for side, _ in sides)}")
    print(f"  right when they are: {share(side == {real} for side, real in sides if len(side) == 1)}")
    for warning in (*likeness.by_name(names), *likeness.by_votes(rulings)):
        print(f"  warning: {warning}")


def show_one(name: str, said: Sequence[bool], truth: Sequence[bool], counts: Counter[str]) -> None:
    passed = share(guess for guess, real in zip(said, truth, strict=True) if not real)
    print(f"  {name}\n    balanced accuracy {with_interval(said, truth)}; not supported but passed {passed}")
    print(f"    {', '.join(f'{count} {answer}' for answer, count in counts.most_common())}")


if __name__ == "__main__":
    main()
