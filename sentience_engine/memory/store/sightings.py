"""Each time that an error was met: what it cost, and whether the user has reviewed its lesson."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from typing import Literal

from msgspec.structs import astuple

from sentience_engine.memory.records import Sighting, Toll


class Sightings:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def add(self, sighting: Sighting) -> None:
        """A session is read again as it grows, so a sighting may come again, with more known of it."""
        self._execute(
            "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL)"
            " ON CONFLICT (id) DO UPDATE SET error_key = ?4, fix_key = ?5, calls = ?6, cost_usd = ?7",
            astuple(sighting),
        )

    def toll(self, error_keys: list[str]) -> Toll:
        query = (
            "SELECT count(*), count(DISTINCT session_id), coalesce(sum(calls), 0), sum(cost_usd)"
            " FROM sightings WHERE error_key IN (SELECT value FROM json_each(?))"
        )
        return Toll(*self._execute(query, [json.dumps(error_keys)]).fetchone())

    def fixes(self, error_key: str) -> Counter[str]:
        """In how many sessions each fix mended the error."""
        query = "SELECT fix_key, count(DISTINCT session_id) FROM sightings WHERE error_key = ? GROUP BY fix_key"
        return Counter(dict(self._execute(query, [error_key])))

    def is_reviewed(self, sighting: Sighting) -> bool:
        """Whether the user has rejected this error, or confirmed this fix for it."""
        query = (
            "SELECT 1 FROM sightings WHERE error_key = ?"
            " AND (review = 'rejected' OR (review = 'confirmed' AND fix_key = ?))"
        )
        return bool(self._execute(query, [sighting.error_key, sighting.fix_key]).fetchone())

    def mark(self, error_key: str, review: Literal["confirmed", "rejected"]) -> None:
        self._execute("UPDATE sightings SET review = ? WHERE error_key = ? AND fix_key != ''", [review, error_key])

    def times_since(self, start: str) -> list[str]:
        return [time for (time,) in self._execute("SELECT time FROM sightings WHERE time >= ?", [start])]

    def forget(self, session_id: str) -> None:
        self._execute("DELETE FROM sightings WHERE session_id = ?", [session_id])
