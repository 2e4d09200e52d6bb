"""Apply the policy to a tool call."""

from __future__ import annotations

import json
import os
import time

from tieout.delegation.calls import label_call
from tieout.delegation.policy import Policy
from tieout.delegation.work import Act
from tieout.errors import TieoutError
from tieout.integrations import messages
from tieout.integrations.agents import Event, Reply
from tieout.integrations.sessions import LONGEST_PROPOSAL, Call, Session, Turn

_WRITING = ("generating", "revising", "removing", "operating")
_ASIDES = ("description", "justification", "explanation", "timeout")  # arguments that a model rewords on a second try
_LONGEST_SUBJECT = 100


def before_tool(event: Event, session: Session, turn: Turn) -> Reply:
    made = [os.path.join(session.root, name) for call in session.calls() for name in call.made]
    act = label_call(event.tool, event.arguments, turn.request, folder=os.path.realpath(event.folder), made=made)
    policy, notice = _policy(event.folder, session.root)
    decision = policy.decide(act, event.arguments, turn.request)
    paths = [_name_of(path, event.folder, session.root) for path in act.paths]
    # Whatever its label, a shell command may write.
    call = Call(time.time(), act.work in _WRITING or "command" in event.arguments, paths * (act.work in _WRITING))
    if act.work == "generating":
        call = call._replace(made=[name for name in paths if not os.path.lexists(os.path.join(session.root, name))])
    subject, reply = _subject(event, act, paths), Reply(notice=notice)
    if act.work == "removing" and (act.initiator == "user" or decision.protocol == "consult"):
        removes = ["*" if path == session.root else path for path in paths] or ["*"] * act.sifted
        call = call._replace(removes=removes, settled=act.sifted or decision.protocol == "consult")
    if act.work == "planning" and isinstance(plan := event.arguments.get("plan"), str):
        call = call._replace(plan=plan[:LONGEST_PROPOSAL])
    if decision.protocol == "disclose":
        call = call._replace(disclosure=subject)
    elif decision.protocol == "consult" and (key := _key(event, act, paths)) not in turn.granted:
        if event.can_ask:
            reply = reply._replace(ask=messages.question(subject, decision.why))
        else:
            call = Call(call.time, denied=key)
            reply = Reply(block=messages.denial(subject, decision.why), notice=messages.stopped(subject, decision.why))
    if call.writes or call.disclosure or call.denied or call.plan:
        try:
            session.note(call)
        except (OSError, TieoutError) as error:  # the decision stands all the same
            reply = reply._replace(notice=messages.failure(error))
    return reply


def _policy(folder: str, root: str) -> tuple[Policy, str]:
    """A mistake in the settings must not lift the default policy too."""
    folder = os.path.realpath(folder)
    try:
        # The project's own settings hold even where the agent has gone into a submodule.
        policy = Policy.load(folder)
        return policy if policy.source or folder == root else Policy.load(root)._replace(folder=folder), ""
    except TieoutError as error:
        return Policy(folder=folder), messages.failure(error, "the default policy applies")


def _name_of(path: str, folder: str, root: str) -> str:
    real = os.path.realpath(os.path.join(folder, path.replace("\0", "")))
    return real.removeprefix(os.path.join(root, "")).replace(os.sep, "/")


def _shell_command(event: Event) -> str:
    command = event.arguments.get("command", "") if event.tool != "apply_patch" else ""
    return " ".join(map(str, command if isinstance(command, list) else str(command).split()))


def _subject(event: Event, act: Act, paths: list[str]) -> str:
    what = f"`{command}`" if (command := _shell_command(event)) else ", ".join(paths) or event.tool
    return f"{act.work} {what if len(what) <= _LONGEST_SUBJECT else what[:_LONGEST_SUBJECT] + '…'}"


def _key(event: Event, act: Act, paths: list[str]) -> str:
    """What a second try at the same call has in common with the first. A model seldom retypes an edit exactly."""
    import hashlib  # late: few calls are consulted on

    arguments = {name: value for name, value in event.arguments.items() if name not in _ASIDES}
    same = _shell_command(event) or ([act.work, sorted(paths)] if paths else [event.tool, arguments])
    return hashlib.sha256(json.dumps(same, sort_keys=True).encode()).hexdigest()
