"""What a hook asks before it loads the rest of the memory. Most prompts and calls need nothing more than sqlite3."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing

from sentience_engine.system.times import now

LOCK_SECONDS = 0.5
_UNANNOUNCED = """
SELECT count(*) FROM drafts WHERE session_id != ?1 AND NOT EXISTS (SELECT 1 FROM reminders WHERE session_id = ?1)
"""


def has_experiences(database: str) -> bool:
    return bool(_count(database, "SELECT count(*) FROM (SELECT 1 FROM experiences LIMIT 1)"))


def drafts_to_announce(database: str, session_id: str) -> int:
    """How many drafts of other sessions are waiting. A session is told once, and gets 0 after that."""
    waiting = _count(database, _UNANNOUNCED, session_id)
    if waiting:
        with _connect(database) as connection:
            connection.execute("INSERT OR IGNORE INTO reminders VALUES (?, ?)", [session_id, now()])
    return waiting


def _count(database: str, query: str, *values: str) -> int:
    if not (os.path.exists(database) and os.path.getsize(database)):
        return 0
    with _connect(database) as connection:
        return int(connection.execute(query, values).fetchone()[0])


def _connect(database: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(database, timeout=LOCK_SECONDS, isolation_level=None))
