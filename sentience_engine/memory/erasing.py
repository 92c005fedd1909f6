"""Takes a session, or a text, out of the memory for good."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import msgspec

from sentience_engine.masking.stored_texts import with_texts_masked
from sentience_engine.memory import diagnostics
from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.records import Draft, Experience
from sentience_engine.memory.settings import load_settings
from sentience_engine.memory.store.database import open_store

Record = TypeVar("Record", Draft, Experience)

_TEXT_FIELDS = frozenset(
    ("problem", "failed_approaches", "solution", "lessons", "error_signatures", "prompt", "text", "output", "changed")
)


def forget_session(session_id: str) -> None:
    """Also deletes each experience that was learnt from it, as later revisions carry its words on."""
    Path(backlog.file_of(session_id)).unlink(missing_ok=True)
    with open_store(load_settings().database) as store:
        with store.transaction():
            for draft in store.drafts.all():
                if draft.session_id == session_id:
                    store.drafts.delete(draft.id)
            for experience in store.experiences.all():
                if any(each.session_id == session_id for each in store.experiences.history(experience)):
                    store.experiences.delete(experience.id)
            store.sightings.forget(session_id)
            store.recalls.forget(session_id)
        store.scrub()
    diagnostics.drop_mentions(session_id)


def redact_text(text: str) -> int:
    """Masks a text wherever the memory holds it. Returns how many drafts and revisions held it."""
    changed = 0
    with open_store(load_settings().database) as store:
        with store.transaction():
            for draft in (store.drafts.find(each.id) for each in store.drafts.all()):
                if (masked := _without(text, draft)) != draft:
                    store.drafts.save(masked)
                    changed += 1
            for revision in (
                each for current in store.experiences.all() for each in store.experiences.history(current)
            ):
                if (revised := _without(text, revision)) != revision:
                    store.experiences.rewrite(revised)
                    store.experiences.drop_analysis()
                    changed += 1
        store.scrub()
    diagnostics.drop_mentions(text)
    return changed


def _without(text: str, record: Record) -> Record:
    on_one_line = " ".join(text.split())  # as a summary has it

    def masked(value: object, is_text: bool) -> object:
        if isinstance(value, dict):
            return {name: masked(each, name in _TEXT_FIELDS) for name, each in value.items()}
        if isinstance(value, list):
            return [masked(each, is_text) for each in value]
        if is_text and on_one_line and isinstance(value, str):
            return with_texts_masked((text, on_one_line), value)
        return value

    return msgspec.convert(masked(msgspec.to_builtins(record), False), type(record))
