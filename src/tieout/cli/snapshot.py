"""`tieout snapshot`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from tieout.api.history import snapshot
from tieout.cli import workspace
from tieout.cli.options import ContractParser, contract_from
from tieout.cli.parser import share
from tieout.cli.streams import TIES_OUT, warn
from tieout.history.scan import MAX_FILE_BYTES
from tieout.nouns import counted
from tieout.render.timeline import names
from tieout.timeline import Recorded

_DESCRIPTION = """\
Record the files as they are now, in .tieout/. Take one snapshot before a
model's edit and one after, so that your work and its work are told apart.

  tieout snapshot                 before: what has changed is your own work
  tieout snapshot --asked TEXT    after: it is a model's answer to TEXT

Any option under "what may change" marks the step as delegated."""


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    # A settings file binds a delegated step, but does not make a step delegated.
    delegated = any((arguments.delegated, arguments.asked, arguments.allow, arguments.keep, arguments.exact))
    terms = asdict(contract_from(arguments)[0]) if delegated else {}
    terms.pop("implied", None)  # no flag sets it
    done = snapshot(arguments.place or ".", delegated=delegated, note=arguments.note, amend=arguments.amend, **terms)
    for name in done.too_large:
        warn(f"{name} is not recorded, as it is over {MAX_FILE_BYTES // 10**6} MB; list it in .tieoutignore")
    workspace.answer(arguments, done.to_dict(), *_lines(done, delegated, arguments.amend))
    return TIES_OUT


def _lines(done: Recorded, delegated: bool, amended: bool) -> Iterator[str]:
    step = done.step
    whose = "delegated" if step.actor == "model" else "your own work"
    if amended:
        yield f"Step {step.id} is now marked as {whose}."
    elif not done.new:
        yield f"Nothing has changed since step {step.id}."
        if delegated and step.actor == "person" and step.id > 1:
            yield f"If step {step.id} was the model's edit, run this again with --amend."
        return
    elif step.id == 1:
        yield f"Recorded step 1: {counted(len(step.files), 'file')} in {done.root}."
    else:
        yield f"Recorded step {step.id} as {whose}: {names(step.files)}."
    if delegated:
        yield f"`tieout check --since {step.id - 1}` checks it."


def _parser() -> argparse.ArgumentParser:
    parser = ContractParser("snapshot", "[--asked TEXT]", _DESCRIPTION)
    parser.add_argument("--delegated", action="store_true", help="a model made the changes, on no stated request")
    parser.add_argument("--note", default="", metavar="TEXT", help="a remark for the log")
    parser.add_argument("--amend", action="store_true", help="record nothing, and apply these options to the last step")
    share(parser, "--in", "--json")
    return parser
