"""Drafts. Their transcripts are kept apart, so that listing them stays cheap."""

from __future__ import annotations

from msgspec.json import decode
from msgspec.structs import replace

from sentience_engine.memory.records import Draft, Exchange
from sentience_engine.memory.store.table import Table, to_json


class Drafts(Table):
    noun = "draft"

    def save(self, draft: Draft) -> None:
        body = to_json(replace(draft, transcript=[]))
        row = (draft.id, draft.session_id, draft.error_key, body, to_json(draft.transcript))
        self._execute("REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", row)

    def find(self, prefix: str) -> Draft:
        *_, body, transcript = self._row(prefix)
        return replace(decode(body, type=Draft), transcript=decode(transcript, type=list[Exchange]))

    def about(self, error_key: str) -> Draft | None:
        """The one draft of an error, without its transcript."""
        row = self._execute("SELECT body FROM drafts WHERE error_key = ?", [error_key]).fetchone()
        return decode(row[0], type=Draft) if row else None

    def all(self) -> list[Draft]:
        """Oldest first, without their transcripts."""
        drafts = [decode(body, type=Draft) for (body,) in self._execute("SELECT body FROM drafts ORDER BY rowid")]
        return sorted(drafts, key=lambda draft: draft.created_at)

    def note_confirmation(self, draft_id: str, experience_id: str, change: str) -> None:
        self._execute("REPLACE INTO confirmations VALUES (?, ?, ?)", [draft_id, experience_id, change])

    def confirmation(self, draft_id: str) -> tuple[str, str] | None:
        """The experience that a draft went into, and the change that it made."""
        query = "SELECT experience_id, change FROM confirmations WHERE draft_id = ?"
        row: tuple[str, str] | None = self._execute(query, [draft_id]).fetchone()
        return row
