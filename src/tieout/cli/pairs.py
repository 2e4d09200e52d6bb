"""`tieout check --pairs`."""

from __future__ import annotations

import argparse
import codecs
import logging
import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from tieout.batch import DEFAULT_TIMEOUT
from tieout.batch.audit import Observer, audit
from tieout.batch.lines import json_line
from tieout.batch.result import PairResult
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.streams import COULD_NOT_RUN, FINDINGS, TIES_OUT, screen_of, write
from tieout.errors import TieoutError
from tieout.progress import listening

_DESCRIPTION = """\
Check every pair in MANIFEST, and print one line of JSON for each.

MANIFEST is JSON Lines. Paths are relative to it, and only the first two
keys are required; the options of the same names give the defaults.

  {"before": "a.csv", "after": "out/a.csv", "id": "a", "asked": "Sort by date",
   "allow": [], "keep": [], "exact": false, "dates": "dmy", "decimal": "comma"}

Exit status: 0 all tie out, 1 findings, 2 a pair could not run."""

_LABELS = {
    "ties-out": "tied out",
    "partly-verified": "partly verified",
    "findings": "with findings",
    "error": "could not run",
}
_MAX_ERRORS_SHOWN = 10
_SECONDS_BETWEEN_UPDATES = {"terminal": 0.2, "log": 10.0}


def run(argv: Sequence[str]) -> int:
    # In `--pairs --help`, argparse would miss the manifest before it saw the call for help.
    arguments = _parser().parse_args(["--help"] if {"-h", "--help"} & set(argv) else argv)
    defaults, strict = contract_from(arguments)
    if arguments.scheduler and not os.environ.get("TIEOUT_DEBUG"):
        logging.disable()  # Dask logs a traceback for each failure that gets one plain line here
    progress = _Progress(arguments.pairs, strict)
    results = audit(
        arguments.pairs,
        defaults,
        out=arguments.out,
        jobs=arguments.jobs,
        scheduler=arguments.scheduler,
        timeout=arguments.timeout,
        details=arguments.all,
        observer=progress,
    )
    try:
        with closing(results), listening(lambda stage: None):  # a pair's own stages would overwrite the count
            for result in results:
                if arguments.out is None:
                    progress.make_way()
                    _print(result)
                progress.add(result)
    finally:
        progress.sum_up(arguments.out)
        logging.disable(logging.NOTSET)
    return progress.status


def _print(result: PairResult) -> None:
    """Unlike `streams.write`, this stops the run when the reader leaves: hours of work may remain."""
    try:
        sys.stdout.write(json_line(result, ascii_only=codecs.lookup(screen_of(sys.stdout).encoding).name != "utf-8"))
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would fail too
        raise TieoutError(f"cannot write the results: {error.strerror}") from error


class _Progress(Observer):
    """Counts the results, and keeps standard error informed."""

    def __init__(self, manifest: str, strict: bool) -> None:
        self.status = TIES_OUT
        self._manifest, self._strict = manifest, strict
        self._screen = screen_of(sys.stderr)
        self._terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._verdicts: Counter[str] = Counter()
        self._total = self._resumed = self._unproven = 0
        self._updated_at = time.monotonic()
        self._showing = False

    def start(self, total: int) -> None:
        self._total = total
        if self._terminal:
            self._update()

    def say(self, message: str) -> None:
        self._clear()
        write(sys.stderr, self._screen.escape(message) + "\n")

    def add(self, result: PairResult) -> None:
        self._verdicts[result.verdict] += 1
        self._resumed += result.resumed
        if result.error is not None:
            self.status = COULD_NOT_RUN
            if self._verdicts["error"] <= _MAX_ERRORS_SHOWN:
                self.say(f"{self._manifest}:{result.line}: {result.error}")
        elif not result.passes(strict=self._strict):
            self.status = max(self.status, FINDINGS)
            self._unproven += result.verdict == "partly-verified"
        if time.monotonic() - self._updated_at >= _SECONDS_BETWEEN_UPDATES["terminal" if self._terminal else "log"]:
            self._update()

    def make_way(self) -> None:
        """For a result that goes to the same terminal."""
        if self._showing and sys.stdout.isatty():
            self._clear()

    def sum_up(self, out: str | None) -> None:
        self._clear()
        if not self._verdicts:
            return
        self.say(self._counts())
        if self._unproven:
            cause = "under --strict" if self._strict else "because a search was cut short"
            self.say(f"{self._unproven:,} of the partly verified failed {cause}")
        if self._resumed:
            self.say(f"{self._resumed:,} resumed from {out}")
        if self._verdicts.total() < self._total:
            self.say("Stopped early. " + ("Run it again to resume." if out else "With --out FILE, a run can resume."))

    def _counts(self) -> str:
        done = self._verdicts.total()
        share = f"{done:,}" if done == self._total else f"{done:,} of {self._total:,}"
        counts = ", ".join(f"{self._verdicts[key]:,} {label}" for key, label in _LABELS.items() if self._verdicts[key])
        return f"{share} {'pair' if self._total == 1 else 'pairs'}{counts and ': '}{counts}"

    def _update(self) -> None:
        self._updated_at = time.monotonic()
        if self._terminal:
            write(sys.stderr, f"\r{self._counts()[: self._screen.width - 1]}\x1b[K")
            self._showing = True
        else:
            self.say(self._counts())

    def _clear(self) -> None:
        if self._showing:
            write(sys.stderr, "\r\x1b[K")
            self._showing = False


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("check", "--pairs MANIFEST", _DESCRIPTION)
    add = parser.add_argument_group("running").add_argument
    add("--pairs", required=True, metavar="MANIFEST", help="the pairs to check")
    add("--jobs", type=int, metavar="N", help="pairs to check at once (one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://HOST:8786")
    limit = "give up on a pair after this long (%(default)g)"
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=limit)
    group = parser.add_argument_group("output")
    add = group.add_argument
    add("--out", metavar="FILE", help="write the results to FILE, and resume from those already there")
    share(group, "--strict", action=argparse.BooleanOptionalAction)
    add("--all", action="store_true", help="list the changes behind each pattern")
    share(group, "--json", help=argparse.SUPPRESS)  # the results are always JSON Lines
    return parser
