"""The stored format, and the way from each version of it to the next. docs/history.md describes the tables."""

import sqlite3
from pathlib import Path

from tieout.errors import TieoutError

# Entry N takes a history from version N to N + 1. Never edit one that has been released: add another.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE steps (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, contract TEXT NOT NULL,
            note TEXT NOT NULL, whole INTEGER NOT NULL, undoes INTEGER, receipt TEXT)""",
        """CREATE TABLE changes (
            step INTEGER NOT NULL, name BLOB NOT NULL, hash TEXT, mode INTEGER, PRIMARY KEY (step, name))""",
        "CREATE TABLE accepted (id TEXT PRIMARY KEY, time TEXT NOT NULL)",
    ),
]


def version_of(connection: sqlite3.Connection, folder: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if not 0 <= version <= len(MIGRATIONS):
        raise TieoutError(
            f"the history in {folder} has format {version}, and this tieout knows formats up to {len(MIGRATIONS)}: "
            "upgrade tieout"
        )
    return version


def migrate(connection: sqlite3.Connection, folder: Path) -> None:
    """Runs in the caller's transaction, so a failure leaves the old version whole."""
    version = version_of(connection, folder)
    for reached, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {reached}")
