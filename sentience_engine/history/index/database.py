"""Opens the index. A damaged one is replaced, and one that cannot be written is stood in for in memory."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

import msgspec

from sentience_engine.system import paths
from sentience_engine.system.batches import batches_of
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import code_stamp, code_version, digest

Database = sqlite3.Connection
Result = TypeVar("Result")

PATIENCE_SECONDS = 30
_BLOCKS_AT_ONCE = 16
_SCHEMA = (
    """CREATE TABLE sessions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, path TEXT, started TEXT,
        is_listed INTEGER, record_stamp TEXT, version TEXT, first TEXT, forked TEXT, last TEXT,
        first_active TEXT, last_active TEXT, source TEXT, project TEXT, title TEXT, transcript TEXT,
        damaged_lines INTEGER, is_empty INTEGER,
        is_compared INTEGER DEFAULT 0, contested INTEGER DEFAULT 0, is_settled INTEGER DEFAULT 0,
        copies TEXT DEFAULT '', summary_copies TEXT DEFAULT '',
        UNIQUE (path, session_id))""",
    "CREATE INDEX sessions_in_order ON sessions (started DESC, last DESC, session_id)",
    "CREATE TABLE summaries (session INTEGER PRIMARY KEY, usage BLOB, overview BLOB, causes BLOB)",
    "CREATE TABLE stakes (session INTEGER PRIMARY KEY, hashes BLOB, claims BLOB)",
    """CREATE TABLE claims (
        session INTEGER, id TEXT, strength INTEGER, dependants TEXT, PRIMARY KEY (id, session)
    ) WITHOUT ROWID""",
    "CREATE INDEX claims_by_session ON claims (session)",
    "CREATE TABLE copies (session INTEGER, id TEXT, PRIMARY KEY (session, id)) WITHOUT ROWID",
    """CREATE TABLE texts (
        session INTEGER, folded TEXT, kind TEXT, id TEXT, time TEXT, tool TEXT, operation TEXT,
        outcome TEXT, changes TEXT, reads TEXT, text TEXT, UNIQUE (session, id, kind))""",
    "CREATE TABLE text_blocks (session INTEGER PRIMARY KEY, last TEXT, block BLOB)",
    "CREATE INDEX text_blocks_in_order ON text_blocks (last DESC)",
    """CREATE TABLE conversations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- no id is reused, as a search reads a row's blocks one by one
        path TEXT UNIQUE, stamp TEXT, session_id TEXT, last TEXT, log_version TEXT)""",
    "CREATE TABLE said (id INTEGER PRIMARY KEY, block BLOB)",
    "CREATE TABLE bulk (id INTEGER PRIMARY KEY, block BLOB)",
    """CREATE VIRTUAL TABLE vocabularies USING fts5(
        words UNINDEXED, skeleton, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0)""",
)
_NOT_WRITABLE = (
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
)


def index_path() -> str:
    return paths.home("cache", f"index-{digest(paths.records_folder())}.sqlite")


def using_index(work: Callable[[Database], Result]) -> Result:
    """`work` may run again, on a new index."""
    path = index_path()
    for _ in range(2):
        try:
            # Closing a file drops every lock that this process has on it, so an existing index is left to SQLite.
            if not os.path.exists(path):
                os.close(open_private(path, os.O_RDWR))
            with closing(_connect(path)) as database:
                return work(_prepared(database))
        except OSError:
            break
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_WRITABLE:
                break
            with suppress(OSError):
                os.unlink(path)
    with closing(_connect(":memory:")) as database:
        return work(_prepared(database))


@contextmanager
def writing(database: Database) -> Iterator[None]:
    """One writer at a time. What was read before this began may have changed."""
    database.execute("PRAGMA cache_size = -32000")  # ids land all over their table. A scan is quicker without it
    database.execute("PRAGMA temp_store = MEMORY")  # or most statements would write a journal of their own
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def unchanging(database: Database) -> Iterator[None]:
    """Many reads under one lock, which each would otherwise take for itself. Writers wait, so it must be brief."""
    with database:
        database.execute("BEGIN")
        yield


def blocks_in(database: Database, table: str, rows: list[int]) -> Iterator[bytes]:
    """The block of each row in turn, empty if it has just gone.

    They are fetched a few at a time: each statement takes a lock of its own, and writers wait for one that is open.
    """
    database.execute("PRAGMA cache_size = 16")  # each page is read once, and fresh memory for it is slow to get
    for some in batches_of(rows, _BLOCKS_AT_ONCE):
        query = f"SELECT rowid, block FROM {table} WHERE rowid IN ({', '.join('?' * len(some))})"
        blocks = dict(database.execute(query, some))
        yield from (blocks.get(row, b"") for row in some)


def storable(text: str) -> str:
    """Arguments and file names may hold bytes that are not UTF-8, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def _connect(path: str) -> Database:
    return sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None)


def _prepared(database: Database) -> Database:
    # The text of a deleted record must not linger in free pages.
    database.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA page_size = 16384")
    version = int(digest(code_version() + code_stamp("history"))[:7], 16)
    if _version(database) != version:
        with writing(database):
            if _version(database) not in (0, version):
                raise sqlite3.DatabaseError("another version made this index")
            if not _version(database):
                for statement in (*_SCHEMA, f"PRAGMA user_version = {version}"):
                    database.execute(statement)
    return database


def _version(database: Database) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
