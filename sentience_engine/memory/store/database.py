"""Opens the one file that holds the memory, vectors included."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from sentience_engine.errors import SentienceError
from sentience_engine.memory.store import schema
from sentience_engine.memory.store.drafts import Drafts
from sentience_engine.memory.store.experiences import Experiences
from sentience_engine.memory.store.recalls import Recalls
from sentience_engine.memory.store.sightings import Sightings
from sentience_engine.system.files import open_private


class DatabaseError(SentienceError):
    """The file is locked, damaged or not ours."""


class DamagedDatabaseError(DatabaseError):
    pass


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.experiences = Experiences(connection)
        self.drafts = Drafts(connection)
        self.recalls = Recalls(connection)
        self.sightings = Sightings(connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def clear(self) -> None:
        with self.transaction():
            for table in schema.TABLES:
                self._connection.execute(f"DELETE FROM {table}")
        self.scrub()

    def scrub(self) -> None:
        """Leaves nothing of what was deleted in a free page or in the journal."""
        self._connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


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
    if tables and owner != schema.APPLICATION_ID:
        raise DatabaseError(f"{path} belongs to another program. Point storage.dbPath at a new file")
    if version > schema.VERSION:
        raise DatabaseError(f"{path} was written by a newer Sentience. Upgrade to read it")
    if not tables:
        connection.execute("PRAGMA journal_mode = WAL")
    if version < schema.VERSION:
        with store.transaction():
            schema.upgrade(connection)
