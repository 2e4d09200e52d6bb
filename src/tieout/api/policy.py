"""`tieout.policy()`, `tieout.learn_policy()` and `tieout.explain_policy()`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tieout import history
from tieout.api.paths import PathName, listed
from tieout.checker.tokens import clip
from tieout.delegation import learning, marks
from tieout.delegation.calls import label_call
from tieout.delegation.learning import Learned
from tieout.delegation.policy import Decision, Policy
from tieout.delegation.policy_writing import with_row
from tieout.delegation.work import WORKS, Act, Work
from tieout.errors import TieoutError
from tieout.report import SCHEMA

_LONGEST_STEP = 200


@dataclass(frozen=True, slots=True)
class Explanation:
    """A step's labels, and the protocol that follows from them."""

    step: str  # in a few words
    act: Act
    decision: Decision

    def to_dict(self) -> dict[str, Any]:
        protocol, why, amount, row = self.decision
        labels = {**self.act._asdict(), "paths": list(self.act.paths)}
        decision = {"protocol": protocol, "amount": amount, "row": row.steps if row else None, "why": why}
        return {"schema": SCHEMA, "step": self.step, "labels": labels, **decision}


def policy(folder: PathName = ".") -> Policy:
    """The policy in force in `folder`. Raises TieoutError for a mistake in it."""
    if not os.path.isdir(folder):
        raise TieoutError(f"cannot read {os.fspath(folder)}: it is not a folder")
    return Policy.load(folder)


def learn_policy(folder: PathName = ".", *, write: bool = False) -> Learned:
    """The rows that the marks in `folder` speak for. `write` puts them in the settings, and keeps every other byte."""
    current, marked = policy(folder), marks.load(folder)
    if not current.source:
        # The rows' paths start from where the settings will be. They are not looked for above a repository.
        roots = filter(None, (history.root_above(folder, marker) for marker in (history.FOLDER, ".git")))
        current = current._replace(source=os.path.join(max(roots, key=len, default=folder), "tieout.toml"))
    learned = Learned(learning.propose(current, marked), len(marked))
    if not (write and learned.proposals):
        return learned
    text = _text(current.source)
    for proposal in learned.proposals:
        text = with_row(text, current.source, proposal.row)
    history.write_file(current.source, text.encode())
    return replace(learned, written=current.source)


def explain_policy(
    transcript: PathName | None = None,
    step: int | str | None = None,
    *,
    command: str | None = None,
    asked: str = "",
    work: Work | None = None,
    unasked: bool = False,
    critical: bool = False,
    paths: PathName | Iterable[PathName] = (),
    folder: PathName = ".",
) -> Explanation:
    """Why one step gets its protocol, under the policy in `folder`.

    Give a `step` of a `transcript`, by its number or id; or a shell `command`, which is not run, with the request as
    `asked`; or the labels themselves: `work`, and any of `unasked`, `critical` and `paths`.
    """
    current, paths = policy(folder), listed(paths)
    if sum(given is not None for given in (transcript, command, work)) != 1:
        raise TieoutError("give one thing to explain: a transcript's step, a command or a kind of work")
    if (work is None and (unasked or critical or paths)) or (asked and work is not None):
        raise TieoutError("give either labels, with a kind of work, or a request to read them from")
    if transcript is not None:
        return _of_step(current, transcript, step, asked)
    if work is not None:
        if work not in WORKS:
            raise TieoutError(f"'{work}' is no kind of work; choose from {', '.join(WORKS)}")
        act = Act(work, "ai" if unasked else "user", critical, tuple(paths))
        return Explanation(" ".join([work, *paths]), act, current.decide(act))
    arguments = {"command": command}
    act = label_call("Bash", arguments, asked, folder=current.folder)
    return Explanation(command or "", act, current.decide(act, arguments, asked))


def _of_step(current: Policy, transcript: PathName, name: int | str | None, asked: str) -> Explanation:
    from tieout.api.steps import steps  # late: only this reads transcripts

    found = steps(transcript, asked=asked, folder=current.folder).steps
    step = next((step for step in found if str(name) in (str(step.number), step.id)), None)
    if step is None:
        fault = "needs the number of a step" if name is None else f"has no step {name}"
        raise TieoutError(f"{os.fspath(transcript)} {fault}: it has {len(found):,}, which `tieout steps` lists")
    # The labels alone give the row, unless some part of the call itself decided.
    decision = current.decide(step.act, {})
    if decision.why != step.protocol_why:
        decision = Decision(step.protocol, step.protocol_why)
    return Explanation(clip(" ".join(f"{step.tool} {step.text}".split()), _LONGEST_STEP), step.act, decision)


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}") from error
