"""Lets other parts of Sentience, running inside an agent's session, add an event to its record."""

from __future__ import annotations

from sentience_engine.capture import transaction
from sentience_engine.model.events import Event


def append_to_captured(session_id: str, event: Event) -> bytes | None:
    """Returns the event's line, or None if the session is not being captured."""
    state = transaction.recorder_for(session_id).state
    if not state.captured_since:
        return None
    lines = transaction.update(session_id, state.source, lambda recorder: recorder.add(event)).lines
    return lines[-1] if lines else None
