"""Measure how well `tieout check` tells faithful edits from damaged ones, on any folder of documents.

quiet    a faithful edit gives no finding
caught   the faithful twin is quiet, and the damaged edit gives at most 10 findings, one of them at the fault
single   a caught fault gave exactly one finding
flagged  a filter or a one-off change is reported when no request accounts for it
ran      the check gave a report
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from generator.cases import Case, cases_of, specimen_of
from generator.specimen import Files
from tieout import Finding, TieoutError, sources
from tieout.checker import compare
from tieout.contract import Contract
from tieout.render import Screen

MAX_FINDINGS = 10
MEASURES = ("quiet", "caught", "single", "flagged", "ran")
MODES = ("with a request", "without a request")
GROUPS = ("edit", "fault", "family")


class Trial(NamedTuple):
    """One run of the checker."""

    document: str
    family: str
    edit: str
    fault: str  # empty for a faithful edit
    request: str
    held: dict[str, bool]  # the measures that apply
    said: tuple[str, ...]
    files: tuple[Files, Files] | None  # kept only for a miss

    @property
    def mode(self) -> str:
        return MODES[0] if self.request else MODES[1]

    @property
    def missed(self) -> list[str]:
        return [measure for measure, holds in self.held.items() if not holds]


def measure(document: tuple[str, bytes], seed: int, faults_per_edit: int) -> list[Trial]:
    path, data = document
    specimen = specimen_of(PurePosixPath(path).name, data)
    if specimen is None:
        return []
    return [
        trial
        for case in cases_of(specimen, f"{seed}/{path}", faults_per_edit)
        for request in (case.request, "")
        for trial in _trials(path, specimen.document.family, case, request)
    ]


def _trials(path: str, family: str, case: Case, request: str) -> Iterator[Trial]:
    def trial(fault: str, after: Files, said: tuple[str, ...], **held: bool) -> Trial:
        files = None if all(held.values()) else (case.before, after)
        return Trial(path, family, case.edit, fault, request, held, said, files)

    ran, findings, said = _check(case.before, case.after, request)
    if not request and case.unasked != "quiet":
        flagged = {"flagged": bool(findings)} if case.unasked == "flagged" else {}
        yield trial("", case.after, said, ran=ran, **flagged)
        return
    quiet = ran and not findings
    yield trial("", case.after, said, ran=ran, quiet=quiet)
    for fault in case.faults:
        ran, findings, said = _check(case.before, fault.after, request)
        if quiet and len(findings) <= MAX_FINDINGS and any(map(fault.evidence.is_named_by, findings)):
            yield trial(fault.kind, fault.after, said, ran=ran, caught=True, single=len(findings) == 1)
        else:
            said = said if quiet else ("the faithful twin is not quiet",)
            yield trial(fault.kind, fault.after, said, ran=ran, caught=False)


def _check(before: Files, after: Files, request: str) -> tuple[bool, Sequence[Finding], tuple[str, ...]]:
    try:
        findings = compare(before, after, Contract(asked=request)).findings
    except Exception as error:  # a crash is a result, and should not cost the rest of the run
        return False, (), (f"crash: {error!r}",)
    return True, findings, tuple(f"{finding.kind}: {finding.message}" for finding in findings)


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    """For each mode and grouping, how often each measure held and how often it applied."""
    summary: dict[str, Any] = {}
    for mode in MODES:
        chosen = [trial for trial in trials if trial.mode == mode]
        summary[mode] = {"total": {"all": _counts(chosen)}}
        for group in GROUPS:
            names = sorted({getattr(trial, group) for trial in chosen} - {""})
            summary[mode][group] = {name: _counts(t for t in chosen if getattr(t, group) == name) for name in names}
    return summary


def _counts(trials: Iterable[Trial]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for trial in trials:
        for name, holds in trial.held.items():
            count = counts.setdefault(name, {"held": 0, "of": 0})
            count["held"] += holds
            count["of"] += 1
    return counts


def _table(summary: dict[str, Any]) -> Iterator[str]:
    def cell(count: dict[str, int] | None) -> str:
        return f"{100 * count['held'] // count['of']:>4}% of {count['of']:<5}" if count else " " * 14

    for mode, groups in summary.items():
        yield f"\n{mode.capitalize():<26}" + "".join(f" {name:<13}" for name in MEASURES).rstrip()
        for group, rows in groups.items():
            for index, (name, counts) in enumerate(rows.items()):
                cells = "".join(cell(counts.get(name)) for name in MEASURES)
                yield f"{'' if index else group:<8}{name:<18}{cells}".rstrip()


def _describe(miss: Trial) -> dict[str, Any]:
    fields = ("document", "edit", "fault", "request", "missed", "said")
    return {field: getattr(miss, field) for field in fields}


def _list(misses: Sequence[Trial]) -> Iterator[str]:
    for number, miss in enumerate(misses, 1):
        what = " + ".join(filter(None, (miss.edit, miss.fault)))
        lines = [f"{number:04} not {', '.join(miss.missed)}: {miss.document}, {what}, asked {miss.request!r}"]
        lines += [f"       {text[:160]}" for text in miss.said[:3]]
        yield from map(Screen().escape, lines)


def _keep(misses: Sequence[Trial], folder: Path) -> None:
    for number, miss in enumerate(misses, 1):
        home = folder / f"{number:04}-{miss.edit}-{miss.fault or 'faithful'}"
        for side, files in zip(("before", "after"), miss.files or ({}, {}), strict=True):
            (home / side).mkdir(parents=True)
            for name, data in files.items():
                (home / side / name).write_bytes(data)
        (home / "request.txt").write_text(miss.request, encoding="utf-8")
        (home / "miss.json").write_text(json.dumps(_describe(miss), indent=2) + "\n", encoding="utf-8")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", help="a folder of documents, or one document; it is only read")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=3, metavar="N", help="faults to try in each edit (default 3)")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes (default: one for each core)")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    parser.add_argument("--keep-misses", type=Path, metavar="DIR", help="write each miss's files and request there")
    parser.add_argument("--json", action="store_true")
    return parser


def main() -> None:
    parser = _parser()
    arguments = parser.parse_args()
    kept: Path | None = arguments.keep_misses
    if kept and kept.exists() and (not kept.is_dir() or any(kept.iterdir())):
        parser.error(f"{kept} is not an empty folder")
    if arguments.faults < 0 or (arguments.jobs is not None and arguments.jobs < 1):
        parser.error("--faults must be 0 or more, and --jobs 1 or more")
    try:
        documents = sources.load(arguments.folder, os.devnull).before.files
    except TieoutError as error:
        parser.error(str(error))

    with ProcessPoolExecutor(arguments.jobs) as pool:
        work = partial(measure, seed=arguments.seed, faults_per_edit=arguments.faults)
        results = dict(zip(documents, pool.map(work, documents.items()), strict=True))
    trials = [trial for found in results.values() for trial in found]
    if not trials:
        parser.error(f"{arguments.folder} holds no document that can be edited")
    left_out = [path for path, found in results.items() if not found]
    misses = [trial for trial in trials if trial.missed]
    if kept:
        _keep(misses, kept)

    summary = summarise(trials)
    if arguments.json:
        listed = {"misses": [_describe(miss) for miss in misses]} if arguments.misses else {}
        run = {"seed": arguments.seed, "documents": len(documents) - len(left_out), "left_out": left_out}
        print(json.dumps(run | summary | listed, indent=2))
        return
    print(f"{len(documents) - len(left_out)} documents, {len(trials)} checks, seed {arguments.seed}")
    print("\n".join(_table(summary)))
    if arguments.misses:
        print("", *_list(misses), sep="\n")
    if left_out:
        names = Screen().escape(", ".join(left_out))
        print(f"\nLeft out, as binary or not writable byte for byte: {names}", file=sys.stderr)


if __name__ == "__main__":
    main()
