"""The two ends of a turn in which files changed: the snapshot, and the check.

A turn is one step of the history, recorded when it ends. Until then its changes are in no step, and other sessions
leave them alone. So the last step has each file as it was before the turn, or else `_reopen` makes it so.
"""

from __future__ import annotations

import gc
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tieout import settings
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history import disk
from tieout.history.past import Past
from tieout.history.pending import Pending
from tieout.history.store import Changes, Entry, Store
from tieout.history.workspace import Workspace
from tieout.integrations import messages, repositories, sessions
from tieout.integrations.agents import Event, Reply
from tieout.integrations.ownership import Hand, owners
from tieout.integrations.sessions import Session
from tieout.report import Finding, Report
from tieout.triage import scope

_READING_SECONDS = 20  # a first snapshot of a huge project is spread over prompts, well inside the agent's time limit
_STILL_WRITING_SECONDS = 120  # for which a call of an interrupted turn is taken to go on
_REOPENED = "counted with the turn under way; no file was written"


class _Share(NamedTuple):
    """One session's part of the changes."""

    entry: Entry
    changes: Changes
    rounds: int  # how often it may be sent back


def take_snapshot(event: Event, session: Session) -> list[str]:
    """Record, as a person's step, what no turn has a claim to. Returns what to tell the user."""
    sessions.make_folder(session.root)
    workspace = Workspace(Path(session.root))
    notices: list[str] = []
    hands = [Hand.of(each) for each in sessions.at_work(session.root)]
    with workspace.locked() as history:
        pending = Pending(workspace, history, _READING_SECONDS)
        _reopen(pending, history, hands, notices)
        claims = {name: _claims(name, pending, hands, session) for name in pending.changes if hands}
        claims = claims if history.has_snapshot() else {}
        if session.turn().checking:
            own = [name for name, owning in claims.items() if session.name in owning]
            share = _share(event, session, pending, own, [session.turn().request], notices)
            if step := pending.record(history, share.entry, share.changes):
                notices.append(messages.unchecked("the check of it did not end in time", step))
        unclaimed = {name: version for name, version in pending.changes.items() if not claims.get(name)}
        pending.record(history, Entry(0, "person"), unclaimed)
        pending.finish()
    return notices


def _reopen(pending: Pending, history: Store, hands: Sequence[Hand], notices: list[str]) -> None:
    """Make pending again the work of these turns that a command, such as `tieout snapshot`, recorded meanwhile."""
    if not any(hand.began for hand in hands) or not (interlude := pending.interlude(history)):
        return
    bases = {name: base for name, base in interlude.bases.items() if owners(name, pending.changed_at(name), hands)}
    pending.record(history, Entry(0, "tieout", note=_REOPENED), bases)
    pending.finish()
    notices += (messages.undone(*steps) for steps in interlude.undone.items())


def _claims(name: str, pending: Pending, hands: Sequence[Hand], prompted: Session) -> list[str]:
    """Between interrupting an agent and prompting it again, its user may well have edited by hand."""
    changed = pending.changed_at(name)
    return [
        hand.session
        for hand in owners(name, changed, hands)
        if hand.session != prompted.name or changed - max(hand.began, hand.last_call(changed)) < _STILL_WRITING_SECONDS
    ]


def end_turn(event: Event, session: Session) -> Reply:
    """Send the turn back, or else record it. Whatever goes wrong with the check, the turn ends and can be undone."""
    workspace, turn = Workspace(Path(session.root)), session.turn()
    notices: list[str] = []
    with workspace.locked() as history:
        first = not history.has_snapshot()  # the history was deleted during the turn
        pending = Pending(workspace, history, _READING_SECONDS)
        others = [Hand.of(each) for each in sessions.at_work(session.root) if each.name != session.name]
        hands = [Hand.of(session), *others]
        _reopen(pending, history, hands, notices)
        names, requests = ([], []) if first else _own_changes(pending, *hands)
        _record_arrivals(pending, history, session, names, notices)
        share = _share(event, session, pending, [name for name in names if name in pending.changes], requests, notices)
        if not share.changes:
            pending.finish()
            return Reply(notice="\n".join(notices))
        past = Past(history)
        past.add(Entry(past.last + 1, "model", share.entry.contract), share.changes)
        before, after = past.sides(share.changes, past.last - 1, past.last)
    session.save(turn._replace(checking=True))
    if hands[0].proposal:
        share = share._replace(entry=_with_proposal(share.entry, hands[0].proposal, before, after))
    report, trouble = _check(session.root, share.entry, before, after)
    findings = report.accepting(past.accepted).findings
    agreed = _agreed(findings, past, session)
    findings = tuple(finding for finding in findings if finding.id not in agreed)
    damage = [finding for finding in findings if finding.level == "damage"]
    # An agent that was told, and changed nothing, means it.
    state = disk.digest(ascii(sorted(share.changes.items())).encode())
    if damage and turn.rounds < share.rounds and state != turn.sent and not event.aborted:
        originals = _set_out(session, before, damage)
        session.save(turn._replace(rounds=turn.rounds + 1, sent=state, git=repositories.position_of(session.root)))
        return Reply(block=messages.feedback(damage, originals), notice="\n".join(notices))
    with workspace.locked() as history:
        step = pending.record(history, share.entry, share.changes)
        pending.finish()
        if agreed:
            with history.transaction():
                history.accept(agreed)
    shutil.rmtree(session.path, ignore_errors=True)
    if step and findings:
        notices.append(messages.left_to_user(findings, step))
    if step and trouble:
        notices.append(messages.unchecked(trouble, step))
    return Reply(notice="\n".join(notices))


def _with_proposal(entry: Entry, proposal: str, before: dict[str, bytes], after: dict[str, bytes]) -> Entry:
    from tieout.integrations.consent import taken_up  # late: most turns have none

    asked = f"{entry.contract.asked}\n{taken_up(proposal, before, after)}".strip()
    return replace(entry, contract=replace(entry.contract, asked=asked))


def _agreed(findings: Sequence[Finding], past: Past, session: Session) -> set[str]:
    if not findings:
        return set()
    from tieout.integrations.consent import agreed  # late: most turns have no finding

    return agreed(findings, past, session.turn().request, session.calls())


def _own_changes(pending: Pending, own: Hand, *others: Hand) -> tuple[list[str], list[str]]:
    """The files, and the requests behind them: where two sessions wrote one file, the first to end takes it."""
    names, requests = [], [own.request]
    for name in pending.changes:
        hands = owners(name, pending.changed_at(name), [own, *others]) if others else []
        if own in hands or not hands:
            names.append(name)
            requests += (hand.request for hand in hands)
    return names, list(dict.fromkeys(requests))


def _record_arrivals(pending: Pending, history: Store, session: Session, names: list[str], notices: list[str]) -> None:
    """What git brought is a step of its own, which is not checked, and which undoing the turn leaves in place."""
    found = repositories.brought_by_git(session.root, session.turn().git, names, lambda n: pending.was(history, n))
    changes = {**{name: pending.changes[name] for name in found.whole}, **pending.stored(history, found.bases)}
    step = pending.record(history, Entry(0, "person", note="brought by git"), changes) if changes else None
    if step:
        pending.finish()  # or a turn that is sent back would take this step for a command's
    if step and found.discarded:
        notices.append(messages.discarded(sorted(found.discarded), step))


def _share(
    event: Event, session: Session, pending: Pending, names: Iterable[str], requests: list[str], notices: list[str]
) -> _Share:
    try:
        limits, chosen = settings.load(session.root), scope.load(session.root)
    except TieoutError as error:
        limits, chosen = settings.Settings(), scope.HookSettings()
        notices.append(messages.failure(error, "the default settings apply"))
    contract = Contract("\n".join(requests), limits.allow, limits.keep, limits.exact, limits.dates, limits.decimal)
    books = [os.path.relpath(book, session.root) for book in chosen.rules]
    receipt = {"agent": event.agent, **chosen.scope._asdict(), "skip": list(chosen.scope.skip), "rules": books}
    entry = Entry(0, "model", contract, receipt=receipt)
    return _Share(entry, {name: pending.changes[name] for name in names}, chosen.rounds)


def _check(root: str, entry: Entry, before: dict[str, bytes], after: dict[str, bytes]) -> tuple[Report, str]:
    """The report, and why it is not the whole story, if it is not."""
    gc.disable()  # a check builds many linked objects and frees few
    try:
        from tieout.api.turns import check_turn  # late: a snapshot needs no checker

        report = check_turn(root, entry, before, after)
    except Exception as error:
        return Report(), messages.cause_of(error)
    finally:
        gc.enable()
    return report, next((doubt.message for doubt in report.unverified if doubt.cut_short), "")


def _set_out(session: Session, before: dict[str, bytes], damage: Sequence[Finding]) -> str:
    """Copy the damaged files as they were to where the agent can read them, and say where."""
    shutil.rmtree(session.path, ignore_errors=True)
    os.mkdir(session.path)
    for name in {
        place.file for finding in damage for place in (finding.before, finding.after) if place
    } & before.keys():
        path = disk.inside(Path(session.path), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        disk.replace(path, disk.Content(before[name]))
    return os.path.join(session.path, "")
