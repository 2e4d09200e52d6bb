"""Answer one event of an agent. Most events need nothing done, so the history and the checker are imported late."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from tieout.errors import TieoutError
from tieout.history import FOLDER, stamps
from tieout.integrations import messages, sessions
from tieout.integrations.agents import AGENTS, Event, Reply
from tieout.integrations.sessions import Session, Turn

_LONGEST_REQUEST = 8000  # characters. The rest is a pasted log or document, and would only slow the check
_LONGEST_QUESTION = 400


def handle(event: Event) -> Reply:
    if not event.kind:
        return Reply()
    if not os.path.isdir(event.folder):
        raise TieoutError(f"{event.folder} is not a folder")
    session = _session_of(event)
    if event.borrowed and _has_own_hooks(event.agent, session.root):
        return Reply()
    if is_too_wide(session.root):
        idle = f"tieout: the hooks do nothing in {session.root}; start the agent in a project's folder."
        return Reply(notice=idle if event.kind == "prompt" else "")
    if event.kind == "tool":
        return _at_tool(event, session)
    if event.kind == "stop":
        return _at_stop(event, session)
    return _at_prompt(event, session) if event.kind == "prompt" else _instructions(session.root)


def _session_of(event: Event) -> Session:
    """It stays with the project in which it began, wherever in that the agent has gone since."""
    folders = list(_upwards(os.path.realpath(event.folder)))
    known = (Session(folder, event.session) for folder in folders)
    marks = (FOLDER, ".git", AGENTS[event.agent].settings)
    marked = (
        folder
        for folder in folders
        if not is_too_wide(folder) and any(os.path.lexists(os.path.join(folder, mark)) for mark in marks)
    )
    return next(filter(Session.exists, known), None) or Session(next(marked, folders[0]), event.session)


def _has_own_hooks(agent: str, root: str) -> bool:
    """If so, it sends each event twice."""
    try:
        with open(os.path.join(root, AGENTS[agent].settings), "rb") as file:
            return f" hook {agent}".encode() in file.read()
    except OSError:
        return False


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def is_too_wide(folder: str) -> bool:
    """Whether it is the home folder or above it, which is no project and must not be copied."""
    return folder in _upwards(os.path.realpath(os.path.expanduser("~"))) or folder == os.path.dirname(folder)


def _instructions(root: str) -> Reply:
    from tieout.delegation.policy import Policy

    return Reply(context=Policy.load(root).instructions())


def _at_prompt(event: Event, session: Session) -> Reply:
    if event.text.lstrip().startswith(messages.SENT_BACK):  # some agents submit that as the next prompt
        return Reply()
    notices = _begin(event, session)
    try:
        reply = _instructions(session.root)
    except TieoutError as error:
        reply, notices = Reply(), [*notices, messages.failure(error)]
    return reply._replace(notice="\n".join(notices))


def _begin(event: Event, session: Session) -> list[str]:
    last = session.turn()
    # A turn that was interrupted, or is being steered, goes on: its changes so far are still to be checked.
    goes_on = bool(last.began) and not last.checking and session.is_at_work()
    if not last.request:
        sessions.make_folder(session.root)
        sessions.drop_old(session.root)
    turn, notices = _opened(event, session, _next_turn(session, event.text, goes_on=goes_on), goes_on * last.began)
    session.keep_calls(call for call in session.calls() if goes_on and not call.denied)
    session.save(turn)
    return notices


def _opened(event: Event, session: Session, turn: Turn, began: float = 0.0) -> tuple[Turn, list[str]]:
    """Take the snapshot. `began` is given for a turn that goes on."""
    notices = []
    try:
        if not stamps.nothing_changed(session.root):
            from tieout.integrations.turns import take_snapshot

            notices += take_snapshot(event, session)
        if not began:
            from tieout.integrations.repositories import position_of

            turn = turn._replace(git=position_of(session.root))
        turn = turn._replace(began=began or time.time())
    except (TieoutError, OSError) as error:
        # The policy still needs the request. With no snapshot, the turn is not begun and nothing is checked.
        notices.append(messages.failure(error, "this turn will not be checked"))
    return turn, notices


def _next_turn(session: Session, prompt: str, *, goes_on: bool) -> Turn:
    from tieout.delegation.answers import classify, points_back

    last, answer = session.turn(), classify(prompt)
    agrees = answer in ("go-ahead", "yes")
    earlier = [last.request, last.question * agrees] if goes_on or answer != "request" else []
    new = "" if answer == "go-ahead" and last.request else prompt.strip()[:_LONGEST_REQUEST]
    request = "\n".join(dict.fromkeys(filter(None, [*earlier, new])))[-2 * _LONGEST_REQUEST :]
    granted = [*last.granted] * goes_on + [call.denied for call in session.calls() if call.denied]
    # Only the check reads it. For the policy, a passing "then deploy" in the agent's own words is no order.
    proposal = last.proposal if goes_on else last.said * (agrees or points_back(prompt))
    return Turn(request, git=last.git if goes_on else None, granted=granted if agrees else [], proposal=proposal)


def _at_tool(event: Event, session: Session) -> Reply:
    from tieout.integrations.governing import before_tool

    notices: list[str] = []
    if (turn := session.turn()).resumable:
        # It has gone back to work with no prompt: another hook sent it back, or a background task woke it.
        turn, notices = _opened(event, session, Turn(turn.request, proposal=turn.proposal))
        session.save(turn)
    reply = before_tool(event, session, turn)
    return reply._replace(notice="\n".join(filter(None, (*notices, reply.notice))))


def _at_stop(event: Event, session: Session) -> Reply:
    turn, calls = session.turn(), session.calls()
    if not turn.began and not calls:
        return Reply()
    reply = Reply()
    if changed := bool(turn.began) and not stamps.nothing_changed(session.root):
        from tieout.integrations.turns import end_turn

        reply = end_turn(event, session)
        if reply.block:
            return reply
    # A denial is kept for the user's answer.
    session.keep_calls(call for call in calls if call.denied)
    question = _closing_question(event.text)
    said = event.text.strip()[-sessions.LONGEST_PROPOSAL :] if question or not changed else ""  # or else it is a report
    resumable = bool(turn.began) or turn.resumable
    session.save(Turn(turn.request, resumable=resumable, question=question, said=said, proposal=turn.proposal))
    told = messages.disclosures([call.disclosure for call in calls if call.disclosure])
    return Reply(notice="\n".join(filter(None, (reply.notice, told))))


def _closing_question(said: str) -> str:
    """A yes agrees to what this proposes, so it becomes part of the request."""
    line = said.strip().rpartition("\n")[2]
    return line if line.rstrip("*_ ").endswith(("?", "？")) and len(line) <= _LONGEST_QUESTION else ""
