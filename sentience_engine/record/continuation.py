"""Reads the end of a record for a writer that must continue it."""

from collections.abc import Iterator

from sentience_engine.model.events import Event
from sentience_engine.record.decode import Decoder, NewerFormat
from sentience_engine.record.encode import ChainEnd
from sentience_engine.record.lines import as_object, lines_of


def chained_events(path: str, session_id: str, start: int, end: ChainEnd) -> Iterator[Event]:
    """A session's events from an offset on. `end` moves to each in turn. Damage is left for readers to report."""
    for event, line in _own_lines(path, session_id, start):
        fields = as_object(line) or {}
        sequence = fields.get("event_sequence_number")
        if isinstance(sequence, int) and "event_id" in fields:
            end.sequence = sequence
            end.event_id = fields["event_id"]
            end.hash = str(fields.get("hash", ""))
            yield event


def events_from(path: str, session_id: str, start: int) -> Iterator[Event]:
    return (event for event, _ in _own_lines(path, session_id, start))


def _own_lines(path: str, session_id: str, start: int) -> Iterator[tuple[Event, bytes]]:
    decoder = Decoder()
    with open(path, "rb") as file:
        file.seek(start)
        for _, line in lines_of(file, start):
            try:
                event = decoder.decode(line)
            except NewerFormat:
                continue
            if event and event.session_id == session_id:
                yield event, line
