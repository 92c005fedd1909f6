"""Opens the one file that holds the memory, vectors included."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sentience_engine.errors import SentienceError
from sentience_engine.memory.store.drafts import Drafts
from sentience_engine.memory.store.experiences import Experiences
from sentience_engine.memory.store.sessions import Sessions
from sentience_engine.system.files import open_private

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Sntl")
_EXPERIENCE = "experience_id TEXT NOT NULL REFERENCES experiences ON DELETE CASCADE"
_TABLES = {
    "experiences": "id TEXT PRIMARY KEY, body TEXT NOT NULL",
    "revisions": f"{_EXPERIENCE}, number INTEGER, body TEXT NOT NULL, PRIMARY KEY (experience_id, number)",
    "vectors": f"{_EXPERIENCE} PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL",
    "imports": f"path TEXT PRIMARY KEY, digest TEXT NOT NULL, {_EXPERIENCE}",
    "advice": f"session_id TEXT, episode_id TEXT, {_EXPERIENCE}, outcome TEXT, time TEXT,"
    " PRIMARY KEY (session_id, experience_id)",
    "drafts": "id TEXT PRIMARY KEY, session_id TEXT, is_complete INTEGER, body TEXT NOT NULL, episode TEXT NOT NULL,"
    " transcript TEXT NOT NULL",
    "episodes": "session_id TEXT PRIMARY KEY, body TEXT NOT NULL",
    "turns": "time TEXT, session_id TEXT, label TEXT, confidence REAL, episode_id TEXT",
    "reminders": "session_id TEXT PRIMARY KEY, time TEXT",
    "analyses": "time TEXT, text TEXT",
}


class DatabaseError(SentienceError):
    """The file is locked, damaged or not ours."""


class DamagedDatabaseError(DatabaseError):
    pass


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.experiences = Experiences(connection)
        self.drafts = Drafts(connection)
        self.sessions = Sessions(connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def clear(self) -> None:
        with self.transaction():
            for table in _TABLES:
                self._connection.execute(f"DELETE FROM {table}")
        self._connection.execute("VACUUM")


@contextmanager
def open_store(path: str, create: bool = False, patience: float = 5) -> Iterator[Store]:
    """Without `create`, a missing file reads as empty and stays missing. `patience` is how long to wait for a lock."""
    if create and not os.path.exists(path):
        os.close(open_private(path, os.O_WRONLY))
    try:
        location = path if os.path.exists(path) else ":memory:"
        with closing(sqlite3.connect(location, timeout=patience, isolation_level=None)) as connection:
            store = Store(connection)
            _prepare(connection, store, path)
            yield store
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedDatabaseError(
                f"{path} is damaged ({error}). Restore it, or move it aside to start afresh"
            ) from error
        raise DatabaseError(f"cannot use {path}: {error}") from error


def _prepare(connection: sqlite3.Connection, store: Store, path: str) -> None:
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != _APPLICATION_ID:
        raise DatabaseError(f"{path} belongs to another program. Point storage.dbPath at a new file")
    if version > VERSION:
        raise DatabaseError(f"{path} was written by a newer Sentience. Upgrade to read it")
    if not tables:
        connection.execute("PRAGMA journal_mode = WAL")
        with store.transaction():
            for table, columns in _TABLES.items():
                connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {VERSION}")
