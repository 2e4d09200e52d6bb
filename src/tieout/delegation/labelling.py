"""Label a transcript's steps by the rules, with what only their order can show."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.delegation.answers import is_assent
from tieout.delegation.calls import label_call
from tieout.delegation.language import stems_in, terms
from tieout.delegation.request import clauses
from tieout.delegation.results import AgentStep, Turn
from tieout.delegation.splitting import Exchange
from tieout.delegation.thoughts import label_answer, label_thought
from tieout.delegation.tools.places import Surroundings
from tieout.delegation.transcripts import Entry
from tieout.delegation.work import Act

_CHANGES = frozenset({"generating", "revising", "removing", "operating", "publishing"})
_TELLING = ("command", "cmd", "description", "query", "pattern", "url", "plan", "input")  # the argument to show
_LONGEST_CALL = 2000  # characters that are kept of a call, which may hold a whole file
_SAME_THOUGHT = 0.8  # of its words that an earlier thought had
_LEAST_TERMS = 6
_RECENT = 20  # thoughts that a new one is compared with
_OFFER = r"[^.!?。！？\n]+[?？]"


class _Asked(NamedTuple):
    request: str  # the last one that said what to do
    assent: str = ""  # a later "yes, go on"
    offer: str = ""  # the questions that it answered


def label(exchanges: Sequence[Exchange], folder: str) -> Iterator[Turn]:
    """`folder` is the agent's project, if the log names it. Paths start there, as the project may since have moved."""
    asked, last_reply, number = _Asked(""), "", 0
    labeller = _Labeller(folder)
    for request, pieces in exchanges:
        goes_on = is_assent(request)
        asked = _Asked(asked.request or request, request, _offer(last_reply)) if goes_on else _Asked(request)
        acts = labeller.turn([piece.entry for piece in pieces], asked)
        steps = tuple(
            AgentStep(piece.id, at, piece.kind, _text(piece.entry, act), piece.entry.tool, act, bool(request))
            for at, (piece, act) in enumerate(zip(pieces, acts, strict=True), number + 1)
        )
        number, last_reply = number + len(steps), pieces[-1].entry.text
        yield Turn(request, steps)


def _offer(reply: str) -> str:
    """The questions at the end of a reply, each as the order that a yes makes of it: "Shall I push?" is "push"."""
    questions = " ".join(re.findall(_OFFER, reply[-_LONGEST_CALL:]))
    return ". ".join(clause.after("offers") for clause in clauses(questions))


class _Labeller:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._seen: set[str] = set()  # every file so far
        self._made: set[str] = set()  # those that were first seen when the agent wrote them
        self._changed: set[str] = set()  # in this turn
        self._calls: list[tuple[str, object]] = []  # since the last change
        self._thoughts: list[tuple[str, set[str]]] = []

    def turn(self, entries: Sequence[Entry], asked: _Asked) -> Iterator[Act]:
        self._changed, self._calls, self._thoughts = set(), [], []
        has_calls = any(entry.kind == "call" for entry in entries)
        for at, entry in enumerate(entries, 1):
            if entry.kind == "call":
                yield self._call(entry, asked)
            elif entry.kind == "reply" and at == len(entries):
                yield label_answer(entry.text, asked.request, reports=has_calls)
            else:
                yield self._thought(entry, asked.request)

    def _call(self, entry: Entry, asked: _Asked) -> Act:
        def labelled(request: str) -> Act:
            return label_call(entry.tool, entry.arguments, request, folder=self._folder, made=self._made)

        act = labelled(asked.request)
        if act.initiator == "ai" and asked.offer and labelled(f"{asked.request}\n{asked.offer}").initiator == "user":
            act = act._replace(initiator="user", quote=asked.assent)
        act = act._replace(paths=tuple(map(Surroundings(self._folder).relative, act.paths)))
        act = self._in_order(act, entry, asked.request)
        if act.work == "generating":
            self._made |= set(act.paths) - self._seen
        self._seen |= set(act.paths)
        if act.work in _CHANGES:
            self._changed |= set(act.paths)
            self._calls = []
        self._calls = [*self._calls[-_RECENT:], (entry.tool, entry.arguments)]
        return act

    def _in_order(self, act: Act, entry: Entry, request: str) -> Act:
        if act.critical:
            return act
        if (entry.tool, entry.arguments) in self._calls:
            return Act("repeating", "ai", False, act.paths, "", "the same call again, with nothing changed since")
        if act.work in ("gathering", "analysing") and self._changed.intersection(act.paths):
            quote = next((clause.quote for clause in clauses(request) if clause.mentions("asks.test")), "")
            return Act("verifying", "user" if quote else "ai", False, act.paths, quote, "looks at its own change")
        if act.work == "generating" and act.paths and self._seen.issuperset(act.paths):
            return act._replace(work="revising", why="writes over a file")
        return act

    def _thought(self, entry: Entry, request: str) -> Act:
        """To tell the user what it has thought is no repetition."""
        own = terms(stems_in(entry.text[:_LONGEST_CALL]))
        earlier = [words for kind, words in self._thoughts[-_RECENT:] if kind == entry.kind]
        self._thoughts.append((entry.kind, own))
        if len(own) >= _LEAST_TERMS and any(len(own & each) >= _SAME_THOUGHT * len(own) for each in earlier):
            return Act("repeating", "ai", why="says again what an earlier step said")
        return label_thought(entry.text, request)


def _text(entry: Entry, act: Act) -> str:
    if entry.kind != "call":
        return entry.text
    told = next((entry.arguments[key] for key in _TELLING if entry.arguments.get(key)), None)
    if isinstance(told, list) and all(isinstance(word, str) for word in told):
        told = shlex.join(told)
    shown = told or ", ".join(act.paths) or {**entry.arguments} or ""
    text = shown if isinstance(shown, str) else json.dumps(shown, ensure_ascii=False, default=str, skipkeys=True)
    return text if len(text) <= _LONGEST_CALL else f"{text[:_LONGEST_CALL]}…"
