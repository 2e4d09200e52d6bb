"""The database. Its lock is also the lock on the workspace, since the system frees it when a process dies."""

from __future__ import annotations

import json
import os
import sqlite3
import stat
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_args

from tieout.contract import NOTATIONS, Contract
from tieout.errors import TieoutError
from tieout.history import disk, schema
from tieout.history.disk import Version
from tieout.timeline import Actor

DATABASE = "history.db"
WAIT_SECONDS = 60  # for another tieout to finish
MAX_BLOB_BYTES = 900_000_000  # SQLite holds a thousand million in one value

State = dict[str, Version]
Changes = Mapping[str, Version | None]  # None where the file was deleted


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@dataclass(frozen=True, slots=True)
class Entry:
    """A step as it is stored."""

    id: int
    actor: Actor
    contract: Contract = field(default_factory=Contract)
    note: str = ""
    whole: bool = False  # it looked at the whole workspace, not only at the files that tieout wrote
    undoes: int | None = None
    receipt: Mapping[str, Any] | None = None
    time: str = field(default_factory=now)


def apply(state: State, changes: Changes) -> State:
    return {name: version for name, version in {**state, **changes}.items() if version}


def difference(old: State, new: State) -> dict[str, Version | None]:
    return {name: new.get(name) for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)}


@contextmanager
def locked(folder: Path) -> Iterator[Store]:
    """The history, made or migrated if need be, and closed to every other process."""
    with _connected(folder, "rwc") as connection:
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute("BEGIN EXCLUSIVE")
        # This keeps the lock across commits. Set any earlier, two processes could each hold a read lock for ever.
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        schema.migrate(connection, folder)
        connection.execute("COMMIT")
        yield Store(connection, folder)


@contextmanager
def read_only(folder: Path) -> Iterator[Store | None]:
    """The history as it is, or None if it is empty. Writers wait until it is closed."""
    if not os.path.lexists(folder / DATABASE):
        yield None
        return
    with _connected(folder, "ro") as connection:
        connection.execute("BEGIN")
        yield Store(connection, folder) if schema.version_of(connection, folder) else None


@contextmanager
def _connected(folder: Path, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        _refuse_links(folder)
        uri = (folder / DATABASE).as_uri()
        # SQLite takes the server of a Windows share as part of the path, not as a host.
        address = f"{uri if uri.startswith('file:///') else uri.replace('//', '////', 1)}?mode={mode}"
        with closing(sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise TieoutError(f"another tieout is still using {folder} after {WAIT_SECONDS} seconds") from error
        raise TieoutError(f"cannot use the history in {folder}: {error}") from error
    except OSError as error:
        raise TieoutError(f"cannot use {error.filename or folder}: {error.strerror}") from error


def _refuse_links(folder: Path) -> None:
    if disk.is_link(folder.lstat()) or not folder.is_dir():
        raise TieoutError(f"{folder} is a link or a file, not a folder")
    for path in folder.iterdir():
        try:
            mode = path.lstat().st_mode
        except FileNotFoundError:  # another tieout has just finished with it
            continue
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise TieoutError(f"{path} is a link or a device, not a file")


class Store:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection, self._folder = connection, folder
        self._run = connection.execute

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._connection.rollback()

    def release(self) -> None:
        """Let other processes in, and go on reading."""
        self._run("PRAGMA locking_mode = NORMAL")
        self.last_id()  # the lock goes with the next read

    def last_id(self) -> int:
        return int(self._run("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0])

    def has_snapshot(self) -> bool:
        """Whether any step looked at the whole workspace."""
        return bool(self._run("SELECT 1 FROM steps WHERE whole LIMIT 1").fetchone())

    def entries(self) -> list[Entry]:
        rows = self._run("SELECT id, actor, contract, note, whole, undoes, receipt, time FROM steps ORDER BY id")
        with self._decoding("a step"):
            return [_entry(*row) for row in rows]

    def changes(self, step: int) -> Changes:
        return self._changes("step = ?", step)

    def state(self, step: int) -> State:
        """The files as they were after `step`."""
        return apply({}, self._changes("step <= ?", step))

    def _changes(self, condition: str, step: int) -> Changes:
        rows = self._run(f"SELECT name, hash, mode FROM changes WHERE {condition} ORDER BY step, name", (step,))
        with self._decoding("a list of files"):
            return {
                str(name, "utf-8", "surrogatepass"): Version(str(hash), int(mode)) if hash else None
                for name, hash, mode in rows
            }

    def add(self, entry: Entry, changes: Changes) -> None:
        receipt = None if entry.receipt is None else json.dumps(entry.receipt)
        self._run(
            "INSERT INTO steps (id, time, actor, contract, note, whole, undoes, receipt) VALUES (?,?,?,?,?,?,?,?)",
            (entry.id, entry.time, *_label(entry), entry.whole, entry.undoes, receipt),
        )
        self._add_changes(entry.id, changes)

    def _add_changes(self, step: int, changes: Changes) -> None:
        self._connection.executemany(
            "INSERT INTO changes (step, name, hash, mode) VALUES (?, ?, ?, ?)",
            [(step, name.encode("utf-8", "surrogatepass"), *(new or (None, None))) for name, new in changes.items()],
        )

    def relabel(self, entry: Entry) -> None:
        self._run(
            "UPDATE steps SET actor = ?, contract = ?, note = ?, whole = ? WHERE id = ?",
            (*_label(entry), entry.whole, entry.id),
        )

    def start_at(self, step: int) -> None:
        """Drop the steps before `step`, and the content that only they held."""
        state = self.state(step)
        with self.transaction():
            self._run("DELETE FROM changes WHERE step <= ?", (step,))
            self._run("DELETE FROM steps WHERE id < ?", (step,))
            self._add_changes(step, state)
            self._run("DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM changes WHERE hash IS NOT NULL)")

    def compact(self) -> None:
        self._run("VACUUM")

    def has(self, hash: str) -> bool:
        return bool(self._run("SELECT 1 FROM blobs WHERE hash = ?", (hash,)).fetchone())

    def put(self, hash: str, data: bytes) -> None:
        if not self.has(hash):
            self._run("INSERT INTO blobs (hash, data) VALUES (?, ?)", (hash, zlib.compress(data)))

    def get(self, hash: str) -> bytes:
        rows = self._run("SELECT data FROM blobs WHERE hash = ?", (hash,)).fetchall()
        with self._decoding(f"the content {hash[:12]}"):
            data = zlib.decompressobj().decompress(rows[0][0], MAX_BLOB_BYTES)
            if disk.digest(data) != hash:
                raise ValueError(hash)
        return data

    def accepted(self) -> dict[str, str]:
        """When each finding was accepted, by its id."""
        return {str(id): str(time) for id, time in self._run("SELECT id, time FROM accepted ORDER BY time, id")}

    def accept(self, ids: Iterable[str]) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO accepted (id, time) VALUES (?, ?)", [(i, now()) for i in ids]
        )

    def forget(self, ids: Iterable[str]) -> None:
        self._connection.executemany("DELETE FROM accepted WHERE id = ?", [(id,) for id in ids])

    @contextmanager
    def _decoding(self, what: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, zlib.error) as error:
            raise TieoutError(f"the history in {self._folder} is damaged: {what} cannot be read") from error


def _label(entry: Entry) -> tuple[str, str, str]:
    return entry.actor, json.dumps(asdict(entry.contract)), entry.note.encode(errors="replace").decode()


def _entry(
    id: int, actor: Actor, contract: str, note: str, whole: int, undoes: int | None, receipt: str | None, time: str
) -> Entry:
    if actor not in get_args(Actor) or not (undoes is None or undoes < id):
        raise ValueError(id)
    terms = json.loads(contract)
    allow, keep = (tuple(map(str, terms[key])) for key in ("allow", "keep"))
    notations = {key: terms[key] for key, choices in NOTATIONS.items() if terms.get(key) in choices}
    implied = tuple(map(str, terms.get("implied", ())))
    agreed = Contract(str(terms["asked"]), allow, keep, bool(terms["exact"]), implied=implied, **notations)
    return Entry(
        id, actor, agreed, str(note), bool(whole), undoes, dict(json.loads(receipt)) if receipt else None, str(time)
    )
