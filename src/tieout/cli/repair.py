"""`tieout repair`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tieout.api.repairing import Repair
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.repair_text import Page
from tieout.cli.streams import FINDINGS, TIES_OUT, screen_of, write
from tieout.mender import Mending
from tieout.render import to_json

_DESCRIPTION = """\
Undo the damage in AFTER, and keep the edit. Each mend is checked again, and
what cannot be derived is listed, never guessed.

  tieout repair books.ledger out/ --asked "Split by month"
  tieout repair a.csv b.csv --out mended/
  tieout repair               git HEAD against the work tree

It shows the mends, and asks before it changes AFTER; with --json it never
asks. `tieout undo` takes them back.

Exit status: 0 the files now tie out, 1 findings remain, 2 it could not run."""

_QUESTION = "Mend this? [y]es, [n]o, [a]ll that remain, [q]uit: "


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    contract, strict = contract_from(arguments)
    job = Repair(arguments.before, arguments.after, contract, arguments.revision)
    if arguments.out is not None:
        job.require_room(arguments.out)
    mending = job.plan(arguments.pick)
    page = Page(job.pair, screen_of(sys.stdout))
    is_unprompted = arguments.out is not None or arguments.yes or arguments.dry_run or arguments.json
    asks = bool(mending.mends) and not is_unprompted and sys.stdin.isatty() and sys.stdout.isatty()
    if asks and (declined := _declined(mending, page)):
        mending = job.plan(arguments.pick, declined)
    step = None
    if arguments.out is not None:
        job.write_to(arguments.out, mending)
    elif asks or arguments.yes:
        step = job.write_in_place(mending)
    is_written = arguments.out is not None or step is not None
    if arguments.json:
        data = {**mending.to_dict(), "written": is_written, "step": step}
        write(sys.stdout, to_json(data, page.screen.encoding))
    else:
        write(sys.stdout, page.outcome(mending, out=arguments.out, step=step, with_mends=not asks))
    is_settled = is_written or not mending.mends
    return TIES_OUT if is_settled and mending.report.passes(strict=strict) else FINDINGS


def _declined(mending: Mending, page: Page) -> list[str]:
    """Ask about each mend, and return the ids of those that the user does not want."""
    declined: list[str] = []
    for at, mend in enumerate(mending.mends):
        write(sys.stdout, page.mend(mend, f"{at + 1} of {len(mending.mends)}") + "\n")
        answer = _answer()
        write(sys.stdout, "\n")
        if answer == "a":
            break
        if answer == "q":
            return declined + [later.finding.id for later in mending.mends[at:]]
        if answer == "n":
            declined.append(mend.finding.id)
    return declined


def _answer() -> str:
    while True:
        write(sys.stdout, _QUESTION)
        line = sys.stdin.readline()
        word = line.strip().lower() if line else "quit"
        if word and any(choice.startswith(word) for choice in ("yes", "no", "all", "quit")):
            return word[0]


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("repair", "[BEFORE AFTER | PATH | REV]", _DESCRIPTION)
    parser.add_argument("before", nargs="?", metavar="BEFORE", help="the original, which is never changed")
    parser.add_argument("after", nargs="?", metavar="AFTER", help="the edited version")
    parser.add_argument("--revision", metavar="REV", help="in git, start from REV in place of HEAD")
    share(parser, "--pick", "--json")
    where = parser.add_argument_group("what to write").add_mutually_exclusive_group()
    where.add_argument("--out", type=Path, metavar="FOLDER", help="write AFTER, mended, to a new or empty folder")
    share(where, "--yes", "--dry-run")
    return parser
