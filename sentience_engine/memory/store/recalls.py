"""Which experiences each session was shown, and what came of that."""

from __future__ import annotations

import sqlite3

from msgspec.structs import astuple

from sentience_engine.errors import SentienceError
from sentience_engine.memory.records import Advice

NOT_RELEVANT = "not relevant"


class Recalls:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def add(self, advice: Advice, cue: str) -> bool:
        """False if the session has had that experience, as when two calls fail at once."""
        query = "INSERT OR IGNORE INTO advice VALUES (?, ?, ?, ?, ?, ?)"
        return bool(self._execute(query, [*astuple(advice), cue]).rowcount)

    def find(self, session_id: str | None = None, experience_id: str | None = None) -> list[Advice]:
        """Oldest first."""
        query = (
            "SELECT session_id, episode_id, experience_id, outcome, time FROM advice"
            " WHERE (?1 IS NULL OR session_id = ?1) AND (?2 IS NULL OR experience_id = ?2) ORDER BY time, rowid"
        )
        return [Advice(*row) for row in self._execute(query, [session_id, experience_id])]

    def settle(self, advice: Advice, outcome: str) -> None:
        """The user's "not relevant" stands, whatever followed."""
        query = "UPDATE advice SET outcome = ? WHERE session_id = ? AND experience_id = ? AND outcome != ?"
        self._execute(query, [outcome, advice.session_id, advice.experience_id, NOT_RELEVANT])

    def dismiss(self, experience_id: str, session_id: str | None = None) -> Advice:
        """Marks a session's recall of an experience as not relevant; by default, the latest."""
        found = self.find(session_id, experience_id)
        if not found:
            raise SentienceError(f"experience {experience_id} has not been recalled")
        self.settle(found[-1], NOT_RELEVANT)
        return found[-1]

    def dismissed_cues(self, experience_id: str) -> list[str]:
        query = "SELECT cue FROM advice WHERE experience_id = ? AND outcome = ? AND cue IS NOT NULL"
        return [cue for (cue,) in self._execute(query, [experience_id, NOT_RELEVANT])]

    def forget(self, session_id: str) -> None:
        for table in ("advice", "reminders"):
            self._execute(f"DELETE FROM {table} WHERE session_id = ?", [session_id])
