"""The prompts, commands, paths and errors that search looks through.

They are scanned, not tokenised: that finds any part of a name or a path, and no query has a syntax.
"""

import unicodedata
from collections.abc import Iterator

from sentience_engine.history.index.feed import Cursor, Layer
from sentience_engine.masking.secrets import mask
from sentience_engine.record import format as record
from sentience_engine.record.events import Event


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _texts(events: list[Event], _: Cursor) -> Iterator[tuple[object, ...]]:
    for event in events:
        payload = event.payload
        if event.event_type == record.CALL:
            kind, text = "call", payload.target
        elif payload.stated_objective:
            # sentience-governor stored it unmasked.
            kind, text = "prompt", payload.stated_objective if event.origin else mask(payload.stated_objective)
        elif payload.outcome not in ("", "ok") or event.event_type == record.API_FAILED:
            kind, text = "error", payload.error
        elif event.event_type == record.FILES_CHANGED and payload.changes:
            kind, text = "changes", "\n".join(payload.changes)
        else:
            continue
        own_id = payload.tool_use_id or payload.line_id or payload.prompt_key
        searched = "\n".join(dict.fromkeys((text, *payload.changes, *payload.reads))).replace(record.NOT_STORED, "")
        when, tool, operation = event.timestamp_utc, payload.tool_id, payload.operation_type.lower()
        changes, reads = listed(payload.changes), listed(payload.reads)
        yield fold(searched), kind, own_id or None, when, tool, operation, payload.outcome, changes, reads, text


def listed(paths: tuple[str, ...]) -> str:
    """Each path between a newline and a slash, so that one substring test finds a file or a folder."""
    return "".join([f"\n{path}/" for path in paths]).replace("\\", "/") if paths else ""


TEXTS = Layer("texts", 10, _texts)
