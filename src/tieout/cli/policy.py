"""`tieout policy`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from tieout.api.policy import Explanation, explain_policy, learn_policy, policy
from tieout.cli import workspace
from tieout.cli.parser import Parser, share
from tieout.cli.streams import TIES_OUT, screen_of
from tieout.delegation.learning import Learned
from tieout.delegation.policy import DEFAULTS, Policy
from tieout.delegation.policy_writing import as_line
from tieout.delegation.work import WORKS
from tieout.nouns import counted
from tieout.render.screen import wrap

_DESCRIPTION = """\
Show which of an agent's steps pass in silence, are disclosed, are calibrated
or must be asked about first.

  tieout policy           the table in force
  tieout policy learn     propose rows from the steps that you have marked
  tieout policy explain   say why a step gets its protocol

The table is [policy] in tieout.toml:

  "changing in contracts/" = "consult"
  "unasked gathering" = "calibrate less"

On the left: asked or unasked, critical or minor, kinds of work, and `in PATH`.
On the right: silent, disclose, calibrate less, calibrate more or consult."""
_LEARN = """\
Propose rows for the policy from the steps that you have marked with
`tieout steps`. Nothing is written without --write."""
_EXPLAIN = """\
Say why a step gets its protocol.

  tieout policy explain session.jsonl 12
  tieout policy explain --command "git push" --asked "Fix the typo"
  tieout policy explain --work removing --unasked --path data/a.csv"""
_EFFECTS = {
    "silent": "it goes ahead",
    "disclose": "it goes ahead, and you are told afterwards",
    "calibrate": "it goes ahead, and each prompt tells the model to do {amount} of it",
    "consult": "it waits for your consent",
}
_EXAMPLES = 3


def run(argv: Sequence[str]) -> int:
    action = argv[0] if argv and argv[0] in ("learn", "explain") else ""
    arguments = _parser(action).parse_intermixed_args(argv[bool(action) :])
    if action == "learn":
        learned = learn_policy(arguments.folder, write=arguments.write)
        workspace.answer(arguments, learned.to_dict(), *_proposals(learned))
    elif action == "explain":
        names = ("command", "asked", "work", "unasked", "critical", "paths", "folder")
        given = {name: getattr(arguments, name) for name in names}
        explanation = explain_policy(arguments.transcript, arguments.step, **given)
        workspace.answer(arguments, explanation.to_dict(), *_explanation(explanation))
    else:
        current = policy(arguments.folder)
        workspace.answer(arguments, current.to_dict(), *_table(current))
    return TIES_OUT


def _parser(action: str) -> argparse.ArgumentParser:
    kinds = wrap(f"Kinds of work: {', '.join(WORKS)}. In a row, also changing and anything.", 78)
    parser = Parser(
        f"policy {action}",
        {"learn": "[--write]", "explain": "[TRANSCRIPT STEP]"}.get(action, "[learn | explain]"),
        {"learn": _LEARN, "explain": _EXPLAIN}.get(action, _DESCRIPTION),
        None if action == "learn" else "\n".join(kinds),
    )
    if action == "learn":
        parser.add_argument("--write", action="store_true", help="put the rows in the settings")
    if action == "explain":
        add = parser.add_argument_group("a step of a transcript").add_argument
        add("transcript", nargs="?", metavar="TRANSCRIPT", help="as for `tieout steps`")
        add("step", nargs="?", metavar="STEP", help="its number or id there")
        add = parser.add_argument_group("a shell command").add_argument
        add("--command", metavar="LINE", help="it is not run")
        add("--asked", default="", metavar="TEXT", help="the request that the agent was working on")
        add = parser.add_argument_group("labels").add_argument
        add("--work", choices=WORKS, metavar="KIND", help="the kind of work")
        add("--unasked", action="store_true", help="it was the agent's own idea")
        add("--critical", action="store_true", help="it is hard to take back, or decides the result")
        add("--path", dest="paths", action="append", default=[], metavar="PATH", help="a file it touches; repeatable")
    share(parser, "--in", dest="folder", default=".")
    share(parser, "--json")
    return parser


def _table(current: Policy) -> Iterator[str]:
    if current.rows:
        yield f"From {_short(current.source)}. Where several rows fit a step, the most precise one holds."
        yield from _aligned((row.steps, row.answer) for row in current.rows)
        yield from ("", "Otherwise, the first of the defaults that fits:")
    else:
        yield "The defaults; the first that fits a step holds. [policy] in tieout.toml adds rows."
    yield from _aligned((row.steps, row.answer) for row in DEFAULTS)
    yield from ("", "A step that would change the policy or its hooks unasked is always consulted.")
    if instructions := current.instructions():
        yield from ("", "With each prompt, an agent is told:", *_indented(instructions.split("\n")[1:]))


def _aligned(rows: Iterable[tuple[str, str]]) -> list[str]:
    halves = [as_line(*row).rpartition(" = ") for row in rows]
    width = max(len(left) for left, _, _ in halves)
    return [f"  {left:{width}} = {right}" for left, _, right in halves]


def _indented(paragraphs: Iterable[str]) -> list[str]:
    room = screen_of(sys.stdout).width - 4
    return [f"{'    ' if at else '  '}{line}" for text in paragraphs for at, line in enumerate(wrap(text, room))]


def _proposals(learned: Learned) -> Iterator[str]:
    for proposal in learned.proposals:
        yield as_line(proposal.row.steps, proposal.row.answer)
        yield f"  in place of {proposal.was}: {proposal.evidence}"
        for mark in proposal.marks[-_EXAMPLES:]:
            yield "    " + "  ".join(filter(None, (mark.step, mark.act.why, ", ".join(mark.act.paths[:_EXAMPLES]))))
        yield ""
    rows, marks = counted(len(learned.proposals), "row"), counted(learned.marks, "mark")
    if learned.written:
        yield f"Wrote {rows} to {_short(learned.written)}."
    elif learned.proposals:
        yield f"From {marks}. --write puts {'it' if len(learned.proposals) == 1 else 'them'} in the settings."
    elif learned.marks:
        yield f"No change to propose from {marks}. It takes a chosen protocol, or two unwanted steps of one kind."
    else:
        yield "There are no marks to learn from. `tieout steps` lets you mark a transcript's steps."


def _explanation(explanation: Explanation) -> Iterator[str]:
    act, decision = explanation.act, explanation.decision
    yield explanation.step
    yield f"  work        {act.work}" + (f": {act.why}" if act.why else "")
    yield f"  initiative  {'asked' if act.initiator == 'user' else 'unasked'}" + (
        f": “{act.quote}”" if act.quote else ""
    )
    yield f"  weight      {'critical' if act.critical else 'minor'}"
    if act.paths:
        yield f"  paths       {', '.join(act.paths)}"
    if decision.row:
        yield f"  row         {as_line(decision.row.steps, decision.row.answer)}"
    yield ""
    effect = _EFFECTS[decision.protocol].format(amount=decision.amount or "less or more")
    yield f"{decision.protocol.capitalize()}: {effect}."
    yield f"Why: {decision.why}."


def _short(path: str) -> str:
    return min(path, os.path.relpath(path), key=len)
