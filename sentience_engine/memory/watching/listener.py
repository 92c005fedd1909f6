"""What the three hooks do. Each part may fail alone: the fault is written down and the rest goes on."""

from __future__ import annotations

import math
from typing import Any

from msgspec.structs import replace

from sentience_engine.memory import diagnostics
from sentience_engine.memory.records import Episode, now
from sentience_engine.memory.settings import Settings
from sentience_engine.memory.store.database import open_store
from sentience_engine.memory.watching import backlog, conversation
from sentience_engine.memory.watching.episodes import PROMPT, SESSION_END, STOP, Event, advance, complete_drafts
from sentience_engine.memory.watching.privacy import keeps_text
from sentience_engine.sources.claude_code import message_patterns
from sentience_engine.system.json_values import text_of

LOCK_SECONDS = 0.5
CATCH_UP_SECONDS = 1.0
QUICK_TRANSCRIPT_BYTES = 64_000
"""A longer transcript is read at the session's end or at review, when no turn is waiting."""


def listen(hook: str, payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Returns what to tell Claude Code."""
    event = _event(hook, payload)
    if not event.label:
        _record(event, settings)
        return {}

    from sentience_engine.memory.watching.adviser import Adviser  # Stop and SessionEnd load no model

    adviser = Adviser(event, settings)
    event.label, event.confidence = adviser.label()
    is_recorded, episode = _record(event, settings)
    if not is_recorded:
        return {}
    with open_store(settings.database, patience=LOCK_SECONDS) as store:
        return adviser.answer(store, episode)


def _event(hook: str, payload: dict[str, Any]) -> Event:
    session_id, project, transcript_path = (
        text_of(payload, key)[:4096].encode(errors="replace").decode()
        for key in ("session_id", "cwd", "transcript_path")
    )
    event = Event(
        hook=hook, session_id=session_id, time=now(), project=project or None, transcript_path=transcript_path
    )
    event.is_private = not keeps_text(session_id)
    if hook == STOP:
        event.text = conversation.prompt_text(text_of(payload, "last_assistant_message"))
    elif hook == PROMPT:
        prompt = message_patterns.human_prompt(text_of(payload, "prompt"))
        if prompt and not message_patterns.looks_like_command(prompt):
            event.text, event.label = conversation.prompt_text(prompt), "normal"
            event.transcript_size = conversation.size_of(transcript_path)
    return event


def _record(event: Event, settings: Settings) -> tuple[bool, Episode | None]:
    """Whether the database took the event, and the session's open episode. Otherwise the event waits its turn."""
    if event.is_private:
        event = replace(event, text="", project=None, transcript_path=None)
    is_recorded, episode = False, None
    try:
        with open_store(settings.database, bool(event.label or backlog.waiting()), LOCK_SECONDS) as store:
            if backlog.catch_up(store, CATCH_UP_SECONDS):
                if event.label or store.sessions.episode(event.session_id):
                    with store.transaction():
                        episode = advance(store, event)
                is_recorded = True
                most = math.inf if event.hook == SESSION_END else QUICK_TRANSCRIPT_BYTES
                complete_drafts(store, event.session_id, most)
    except Exception as error:
        diagnostics.record_fault("database", event.hook, error)
    if not is_recorded:
        backlog.postpone(event)
    if settings.debug:
        label = f" {event.label} {event.confidence:.2f}" if event.label else ""
        diagnostics.log(f"{event.hook} {event.session_id}{label} episode={episode and episode.id}")
    return is_recorded, episode
