"""What the hooks remember of a conversation with an agent, in `.tieout/sessions/`.

NAME.json is written at the two ends of a turn. NAME.calls gains a line for each tool call that matters, since several
may be under way at once.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tieout.errors import TieoutError
from tieout.history import FOLDER
from tieout.history.stamps import jot

FORMAT = 1
IDLE_SECONDS = 3600  # after this long without a call, a turn counts as abandoned
LONGEST_PROPOSAL = 3000  # characters

_SESSIONS = os.path.join(FOLDER, "sessions")
_KEPT_SECONDS = 30 * 86400
_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)


class Turn(NamedTuple):
    request: str = ""
    began: float = 0.0  # 0 once it has ended
    git: Any = None  # the `Position` of the repository, as JSON has it
    granted: Iterable[str] = ()  # the calls that the user said yes to
    rounds: int = 0  # how often it was sent back
    sent: str = ""  # stands for the files as they were when it was last sent back
    checking: bool = False  # still set at the next event if the agent gave up waiting for the check
    resumable: bool = False  # it ended in good order
    question: str = ""  # the one with which the agent ended
    said: str = ""  # its last words, if they proposed something
    proposal: str = ""  # those of the turn before, if the request points at them


class Call(NamedTuple):
    time: float
    writes: bool = False
    paths: Iterable[str] = ()  # from the root of the project
    made: Iterable[str] = ()  # those of them that were not there yet, which the agent may remove again
    disclosure: str = ""
    denied: str = ""  # stands for the call, if it was not let through
    removes: Iterable[str] = ()  # the paths that it deletes, if the user asked for that or was consulted
    settled: bool = False  # the user was consulted on those, or named the test that picks them
    plan: str = ""  # which it puts to the user


class Session:
    def __init__(self, root: str, name: str) -> None:
        self.root = root
        self.name = "".join(c if c.isascii() and (c.isalnum() or c == "-") else "_" for c in name[-100:])
        self.path = os.path.join(root, _SESSIONS, self.name)

    def exists(self) -> bool:
        return os.path.exists(f"{self.path}.json")

    def turn(self) -> Turn:
        """The present turn, or the last."""
        stored = next(_records(f"{self.path}.json"), {})
        return Turn(**{key: stored[key] for key in Turn._fields if key in stored})

    def save(self, turn: Turn) -> None:
        make_folder(self.root)
        jot(f"{self.path}.json", _line(turn))

    def calls(self) -> list[Call]:
        stored = _records(f"{self.path}.calls")
        return [Call(**{key: each[key] for key in Call._fields if key in each}) for each in stored if "time" in each]

    def note(self, call: Call) -> None:
        make_folder(self.root)
        with open(os.open(f"{self.path}.calls", _APPEND, 0o600), "wb", buffering=0) as file:
            file.write(_line(call).encode())

    def keep_calls(self, calls: Iterable[Call]) -> None:
        make_folder(self.root)
        jot(f"{self.path}.calls", "".join(map(_line, calls)))

    def is_at_work(self) -> bool:
        times = [self.turn().began, *(call.time for call in self.calls() if call.writes)]
        return time.time() - max(times) < IDLE_SECONDS


def at_work(root: str) -> list[Session]:
    """The sessions that are in the middle of a turn."""
    recent = {entry.name.partition(".")[0] for entry in _entries(root) if _age(entry) < IDLE_SECONDS}
    return [session for name in sorted(recent) if (session := Session(root, name)).is_at_work()]


def drop_old(root: str) -> None:
    import shutil  # late: a tool call has no use for it

    for entry in _entries(root):
        if _age(entry) > _KEPT_SECONDS:
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)


def make_folder(root: str) -> None:
    for folder in (os.path.join(root, FOLDER), os.path.join(root, _SESSIONS)):
        if os.path.islink(folder):
            raise TieoutError(f"will not write to {folder}: it is a link")
        os.makedirs(folder, 0o700, exist_ok=True)
    if not os.path.lexists(ignore := os.path.join(root, FOLDER, ".gitignore")):
        jot(ignore, "*\n")


def _entries(root: str) -> list[os.DirEntry[str]]:
    folder = os.path.join(root, _SESSIONS)
    return list(os.scandir(folder)) if os.path.isdir(folder) else []


def _age(entry: os.DirEntry[str]) -> float:
    try:
        return time.time() - entry.stat(follow_symlinks=False).st_mtime
    except FileNotFoundError:  # another hook's draft
        return IDLE_SECONDS


def _line(record: Turn | Call) -> str:
    return json.dumps({"format": FORMAT, **record._asdict()}) + "\n"


def _records(path: str) -> Iterator[dict[str, Any]]:
    """What cannot be read is forgotten: it is worth less than a hook that goes on working."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        lines = file.readlines()
    for line in lines:
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict) and record.get("format") == FORMAT:
            yield record
