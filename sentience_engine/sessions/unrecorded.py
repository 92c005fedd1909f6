"""Works out what a writer would add to a record now, without writing anything."""

from sentience_engine.capture import spool, transaction
from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import without_redacted
from sentience_engine.model.events import Event
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sources.registry import source_of
from sentience_engine.system.hashing import file_stamp

_TRIES = 3


def unrecorded_events(ref: SessionRef, source: str, log: Log | None, has_events: bool) -> list[Event]:
    """The events in the session's spool and log that its record lacks. `has_events` is whether the record has any."""
    # A call whose hook ran while the log was being read would look like one that hooks had missed.
    for _ in range(_TRIES):
        stamp = file_stamp(ref.path)
        events = _read(ref, source, log, has_events)
        if not events or file_stamp(ref.path) == stamp:
            break
    for event in events:
        event.session_id = ref.session_id
    return events


def _read(ref: SessionRef, source: str, log: Log | None, has_events: bool) -> list[Event]:
    recorder = transaction.recorder_for(ref.session_id, source, ref.path)
    state = recorder.state
    if has_events and not state.has_events:
        return []  # no writer can follow this record, as when it was saved as an array, so all would look new
    spool.add_spooled(recorder)
    problems = []
    if log and state.log_version != source_of(log).version(log):
        state.log = without_redacted(log.path)
        state.recorded_location = [state.recorded_location[0], state.log]  # a log that moved is no news to a reader
        problems = source_of(log).catch_up(log, recorder)
    if has_events or recorder.did_something:
        return recorder.events
    if problems:
        raise SentienceError(problems[0])
    return []
