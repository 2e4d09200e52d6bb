"""The results file: it grows by a line for each pair, and is all that a later run needs to resume."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any, BinaryIO

from tieout.batch.lines import json_line, report_from
from tieout.batch.manifest import Job
from tieout.batch.result import SCHEMA, PairResult
from tieout.errors import TieoutError

_OPENING = f'{{"schema": {SCHEMA}, "line": '.encode()  # how every line begins


class Journal:
    """A results file that this run alone may write."""

    def __init__(self, path: str, name: str) -> None:
        self._path, self._name = path, name

    def resume(self, jobs: Iterable[Job | PairResult]) -> Generator[PairResult, None, None]:
        """Yield each earlier result that still answers one of `jobs`, and then leave only those in the file."""
        if not os.path.exists(self._path) or not os.path.getsize(self._path):
            return
        draft = _hidden(self._path, "draft")
        # With no name, SQLite makes a temporary database that spills to disk.
        index = sqlite3.connect("", check_same_thread=False)
        with _writing(self._name), closing(index), open(self._path, "rb") as old:
            self._index(old, index)
            try:
                with open(draft, "wb") as new:
                    shutil.copymode(self._path, draft)
                    for job in jobs:
                        if isinstance(job, Job) and (claimed := _claim(job, old, index)):
                            new.write(claimed[0])
                            yield claimed[1]
                    _make_durable(new)
                self._set_aside(old, index)
                old.close()  # Windows replaces no open file
                os.replace(draft, self._path)
            finally:
                with suppress(FileNotFoundError):
                    os.remove(draft)

    def recording(self, results: Iterable[PairResult]) -> Iterator[PairResult]:
        """Pass each result on, once it is in the file."""
        with _writing(self._name), open(self._path, "ab") as file:
            for result in results:
                file.write(json_line(result).encode())
                file.flush()
                yield result
            _make_durable(file)

    def _index(self, old: BinaryIO, index: sqlite3.Connection) -> None:
        """Note where each report starts. Errors and a torn last line are left out, so those pairs run again."""
        index.execute("CREATE TABLE results (start INTEGER PRIMARY KEY, key TEXT)")
        start = 0
        for line in old:
            data = _parse(line)
            if data is not None and data["schema"] != SCHEMA:
                raise TieoutError(f"{self._name} has format {data['schema']}, which this version of tieout cannot read")
            if data is None and start == 0 and not _OPENING.startswith(line[: len(_OPENING)]):
                raise TieoutError(f"{self._name} exists and is not a results file; name another")
            if data is not None and data["report"] is not None:
                index.execute("INSERT INTO results VALUES (?, ?)", (start, ascii(data["key"])))
            elif data is None and line.endswith(b"\n"):  # damaged: no job can claim it, so it is set aside
                index.execute("INSERT INTO results VALUES (?, NULL)", (start,))
            start += len(line)
        index.execute("CREATE INDEX by_key ON results (key)")

    def _set_aside(self, old: BinaryIO, index: sqlite3.Connection) -> None:
        """Keep what no job claimed, so that naming the wrong manifest destroys no work."""
        if not index.execute("SELECT 1 FROM results").fetchone():
            return
        with open(f"{self._path}.old", "ab") as aside:
            for (start,) in index.execute("SELECT start FROM results ORDER BY start"):
                aside.write(_line_at(old, start))
            _make_durable(aside)


@contextmanager
def open_journal(name: str) -> Iterator[Journal]:
    """Raises TieoutError if another run is writing the file."""
    if not name or (os.path.exists(name) and not os.path.isfile(name)):
        raise TieoutError(f"cannot write the results to '{name}': not a file")
    path = os.path.realpath(name)
    with _writing(name):
        os.stat(os.path.dirname(path))  # SQLite would not say that the folder is missing
        # SQLite's lock works on every system, and ends with the process however that ends.
        lock = sqlite3.connect(_hidden(path, "lock"), timeout=0, check_same_thread=False)
    with closing(lock):
        with _writing(name):
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield Journal(path, name)


def _claim(job: Job, old: BinaryIO, index: sqlite3.Connection) -> tuple[bytes, PairResult] | None:
    """Take an earlier result for this job: its line in the new file, and itself. Each serves one job only."""
    row = index.execute("SELECT start FROM results WHERE key = ?", (ascii(job.heading.key),)).fetchone()
    if row is None:
        return None
    line = _line_at(old, row[0])
    data = json.loads(line)
    try:
        result = job.result(report_from(data["report"]))
    except (KeyError, TypeError):
        return None
    index.execute("DELETE FROM results WHERE start = ?", row)
    if data["line"] != result.line:  # lines were added or removed above it
        line = json_line(result).encode()
    return line, replace(result, resumed=True)


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) and {"schema", "line", "key", "report"} <= data.keys() else None


def _line_at(file: BinaryIO, start: int) -> bytes:
    file.seek(start)
    return file.readline().removesuffix(b"\n") + b"\n"


def _hidden(path: str, suffix: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{suffix}")


def _make_durable(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TieoutError(f"cannot write {name}: {error.strerror}") from error
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise TieoutError(f"another run is writing {name}") from error
        raise TieoutError(f"cannot write {name}: {error}") from error
