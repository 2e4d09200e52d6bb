"""The stored format, and a history that is old, new, damaged, forged or interrupted."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from tieout import TieoutError
from tieout.api.history import accept, log, snapshot, undo
from tieout.cli import main
from tieout.history import schema

CRASHES = Path(__file__).parent.parent / "benchmarks" / "crashes.py"
posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

# As the first release wrote it. Every later one must read it.
VERSION_1 = """
CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE steps (id INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, contract TEXT NOT NULL,
    note TEXT NOT NULL, whole INTEGER NOT NULL, undoes INTEGER, receipt TEXT);
CREATE TABLE changes (step INTEGER NOT NULL, name BLOB NOT NULL, hash TEXT, mode INTEGER, PRIMARY KEY (step, name));
CREATE TABLE accepted (id TEXT PRIMARY KEY, time TEXT NOT NULL);
INSERT INTO steps VALUES
    (1, '2026-01-02T03:04:05Z', 'person', '{"asked": "", "allow": [], "keep": [], "exact": false}', '', 1, NULL, NULL),
    (2, '2026-01-02T03:05:05Z', 'model', '{"asked": "Delete it", "allow": [], "keep": [], "exact": false}', '', 1,
        NULL, '{"cost": 2}');
INSERT INTO accepted VALUES ('0123456789', '2026-01-02T03:06:05Z');
PRAGMA user_version = 1;
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def sql(statement, *values):
    with closing(sqlite3.connect(".tieout/history.db", isolation_level=None)) as connection:
        return connection.execute(statement, values).fetchall()


def digest(data):
    return hashlib.sha256(data).hexdigest()


def history_that_deleted(name, mode=0o644):
    Path(".tieout").mkdir()
    with closing(sqlite3.connect(".tieout/history.db")) as connection:
        connection.executescript(VERSION_1)
    sql("INSERT INTO blobs VALUES (?, ?)", digest(b"kept"), zlib.compress(b"kept"))
    sql(
        "INSERT INTO changes VALUES (1, ?, ?, ?), (2, ?, NULL, NULL)",
        name.encode(),
        digest(b"kept"),
        mode,
        name.encode(),
    )


def test_the_first_format_is_read_and_migrated(monkeypatch):
    history_that_deleted("a.txt")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("ALTER TABLE steps ADD COLUMN extra TEXT",)])
    assert (log().steps[1].asked, log().steps[1].receipt, list(accept())) == ("Delete it", {"cost": 2}, ["0123456789"])
    undo()
    assert Path("a.txt").read_bytes() == b"kept"
    assert (sql("PRAGMA user_version"), sql("SELECT count(extra) FROM steps")) == ([(len(schema.MIGRATIONS),)], [(0,)])


def test_a_failed_migration_leaves_the_old_version(monkeypatch):
    history_that_deleted("a.txt")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("DELETE FROM steps", "DROP TABLE missing")])
    with pytest.raises(TieoutError, match="cannot use the history"):
        log()
    assert (sql("PRAGMA user_version"), sql("SELECT count(*) FROM steps")) == ([(1,)], [(2,)])


def test_a_newer_format_is_refused_but_does_not_stop_a_plain_check(capsys):
    Path("a.txt").write_text("text")
    snapshot()
    sql("PRAGMA user_version = 99")
    stored = Path(".tieout/history.db").read_bytes()
    assert [main(words) for words in (["snapshot"], ["log"], ["check", "a.txt", "a.txt"])] == [2, 2, 0]
    assert capsys.readouterr().err.count("has format 99") == 3
    assert Path(".tieout/history.db").read_bytes() == stored


def test_content_is_compressed_and_stored_once():
    for name in ("a.txt", "b.txt"):
        Path(name).write_bytes(b"again and " * 1000)
        snapshot()
    ((hash, data),) = sql("SELECT hash, data FROM blobs")
    assert (hash, len(data) < 200) == (digest(zlib.decompress(data)), True)


@pytest.mark.parametrize(
    "damage",
    [
        f"UPDATE blobs SET data = x'{zlib.compress(b'other').hex()}'",
        "UPDATE blobs SET data = x'00'",
        "DELETE FROM blobs",
        "UPDATE steps SET contract = '[]'",
        "UPDATE steps SET undoes = 'x'",
        "UPDATE changes SET mode = 'x'",
        "DROP TABLE changes",
    ],
)
def test_a_damaged_history_writes_nothing(damage):
    history_that_deleted("a.txt")
    sql(damage)
    with pytest.raises(TieoutError, match="the history in"):
        undo()
    assert os.listdir() == [".tieout"]


@posix
@pytest.mark.parametrize(
    "name", ["../out.txt", "{parent}/out.txt", "door/out.txt", ".git/hooks/x", ".tieout/x", "a//b"]
)
def test_a_stored_name_cannot_lead_out(tmp_path, name):
    history_that_deleted(name.format(parent=tmp_path))
    Path("door").symlink_to(tmp_path)
    with pytest.raises(TieoutError, match="will not write"):
        undo()
    assert (os.listdir(tmp_path), sorted(os.listdir())) == (["work"], [".tieout", "door"])


@posix
def test_a_stored_mode_cannot_set_the_user_id():
    history_that_deleted("a.txt", 0o6755)
    undo()
    assert Path("a.txt").stat().st_mode & 0o7777 == 0o755


@posix
@pytest.mark.parametrize("link", [".tieout", ".tieout/history.db"])
def test_the_history_is_not_reached_through_a_link(tmp_path, link):
    (tmp_path / "elsewhere").mkdir()
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(tmp_path / "elsewhere" / link.removeprefix(".tieout").lstrip("/"))
    with pytest.raises(TieoutError, match="is a link"):
        snapshot()
    assert os.listdir(tmp_path / "elsewhere") == []


def interrupt(files):
    journal = {"format": 1, "step": 2, "token": "ab", "files": files, "folders": []}
    Path(".tieout/journal.json").write_text(json.dumps(journal))


def test_a_journal_cannot_lead_out():
    Path("../out.txt").write_bytes(b"mine")
    snapshot()
    interrupt({"../out.txt": [None, digest(b"mine")]})
    with pytest.raises(TieoutError, match="will not write"):
        log()
    assert Path("../out.txt").exists()


def test_check_refuses_a_half_done_write_and_recovery_spares_later_work(capsys):
    for name in ("a.txt", "b.txt"):
        Path(name).write_bytes(b"old")
    snapshot()
    for number, (name, data) in enumerate({"a.txt": b"new", "b.txt": b"new, and edited since"}.items()):
        Path(name).rename(f".tieout-ab-{number}.old")
        Path(name).write_bytes(data)
    interrupt({name: [digest(b"old"), digest(b"new")] for name in ("a.txt", "b.txt")})
    assert main(["check", "a.txt", "b.txt"]) == 2
    assert "was interrupted" in capsys.readouterr().err
    assert main(["log"]) == 0
    assert {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()} == {
        "a.txt": b"old",
        "b.txt": b"new, and edited since",
    }


def test_kills_a_full_disk_and_two_writers_never_leave_a_mix():
    command = [sys.executable, CRASHES, "--kills", "3", "--races", "2", "--files", "4", "--stride", "4", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(done.stdout)
    assert results["killed before each file call"].keys() >= {"mixed at death, then old", "new at death, then new"}
    assert results["no space from one call on"]["refused, then old"] > 1
