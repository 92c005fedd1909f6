"""The database's tables, and the steps that bring an older file up to them."""

from __future__ import annotations

import sqlite3
from typing import Any

from msgspec import convert
from msgspec.json import decode

from sentience_engine.memory.records import Draft, Exchange
from sentience_engine.memory.store.drafts import Drafts

VERSION = 2
APPLICATION_ID = int.from_bytes(b"Sntl")
_EXPERIENCE = "experience_id TEXT NOT NULL REFERENCES experiences ON DELETE CASCADE"
TABLES = {
    "experiences": "id TEXT PRIMARY KEY, body TEXT NOT NULL",
    "revisions": f"{_EXPERIENCE}, number INTEGER, body TEXT NOT NULL, PRIMARY KEY (experience_id, number)",
    "vectors": f"{_EXPERIENCE} PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL",
    "imports": f"path TEXT PRIMARY KEY, digest TEXT NOT NULL, {_EXPERIENCE}",
    "advice": f"session_id TEXT, episode_id TEXT, {_EXPERIENCE}, outcome TEXT, time TEXT, cue TEXT,"
    " PRIMARY KEY (session_id, experience_id)",
    "drafts": "id TEXT PRIMARY KEY, session_id TEXT, error_key TEXT UNIQUE, body TEXT NOT NULL, transcript TEXT",
    "confirmations": f"draft_id TEXT PRIMARY KEY, {_EXPERIENCE}, change TEXT",
    "sightings": "id TEXT PRIMARY KEY, session_id TEXT, time TEXT, error_key TEXT, fix_key TEXT, calls INTEGER,"
    " cost_usd REAL, review TEXT",
    "reminders": "session_id TEXT PRIMARY KEY, time TEXT",
    "analyses": "time TEXT, text TEXT",
}


def upgrade(connection: sqlite3.Connection) -> None:
    """Call it in a transaction. Another process may have done the work while this one waited for that."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 1:
        connection.execute("ALTER TABLE drafts RENAME TO first_drafts")
        connection.execute("ALTER TABLE advice ADD COLUMN cue TEXT")
    for table, columns in TABLES.items():
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
    connection.execute("CREATE INDEX IF NOT EXISTS sightings_by_error ON sightings (error_key)")
    if version == 1:
        _move_from_version_1(connection)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")


def _move_from_version_1(connection: sqlite3.Connection) -> None:
    """Its drafts get a summary, its open episodes become drafts, and its frustrated prompts stay in the daily count."""
    drafts = Drafts(connection)
    for body, transcript in connection.execute("SELECT body, transcript FROM first_drafts").fetchall():
        drafts.save(_draft(decode(body), decode(transcript)))
    for (body,) in connection.execute("SELECT body FROM episodes").fetchall():
        episode = decode(body)
        drafts.save(_draft(episode | {"created_at": episode["updated_at"]}, episode["exchanges"]))
    connection.execute(
        "INSERT INTO sightings (id, session_id, time, error_key, fix_key, calls)"
        " SELECT rowid, session_id, time, '', '', 0 FROM turns WHERE label = 'frustrated'"
    )
    for table in ("first_drafts", "episodes", "turns"):
        connection.execute(f"DROP TABLE {table}")


def _draft(fields: dict[str, Any], exchanges: list[Any]) -> Draft:
    from sentience_engine.memory.extraction import extract

    transcript = convert(exchanges, list[Exchange])
    for step in (step for exchange in transcript for step in exchange.steps):
        step.is_command = step.tool in ("Bash", "PowerShell")
    draft = convert(fields | {"summary": {"problem": ""}, "error_key": fields["id"]}, Draft)
    draft.transcript = transcript
    draft.summary = extract(transcript or [Exchange(fields.get("problem", ""))], draft.outcome)
    return draft
