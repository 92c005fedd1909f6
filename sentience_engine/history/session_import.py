"""Brings one session's log into its record and the archive."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.archive.keeping import Kept
from sentience_engine.capture import spool, transaction
from sentience_engine.capture.recorder import Recorder
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import OneJob, without_redacted
from sentience_engine.model.events import CallStarted, Event
from sentience_engine.model.log import Log
from sentience_engine.model.messages import Message
from sentience_engine.sessions.archiving import archive_log, archive_read
from sentience_engine.sources.registry import source_of
from sentience_engine.system.kept_out import is_kept_out

LOCK_PATIENCE_SECONDS = 30
PROBLEMS_PER_SESSION = 10


class NewRecord(NamedTuple):
    """A record that an import has just written, from its first line to its last."""

    events: list[Event]
    log_items: Sequence[object]  # all that the log holds, or nothing if only a part was read
    state: WriterState

    def is_whole_session(self, log: Log) -> bool:
        """Whether no hook has seen the session, and nothing has been added to it since."""
        state = self.state
        if state.captured_since or spool.spooled_files(log.session_id):
            return False
        return state.is_at_record_end() and state.log_version == source_of(log).version(log)


class ImportResult(NamedTuple):
    end: str  # a count in Imported
    problems: list[str]
    kept: Kept | None = None
    new_record: NewRecord | None = None


class _KeptOutError(Exception):
    """Stops a record from being written, once the log has said which project it is of."""


def import_session(log: Log) -> ImportResult:
    if is_forgotten(log.session_id):
        return ImportResult("excluded", [])
    try:
        with OneJob():
            return _Import(log).run()
    except _KeptOutError:
        return ImportResult("excluded", [])
    except (OSError, SentienceError, UnicodeError) as error:
        return ImportResult("failed", [f"{log.path} could not be imported: {error}."])


class _Import:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._version = source_of(log).version(log)
        self._is_new = False
        self._problems: list[str] = []
        self._events: list[Event] = []

    def run(self) -> ImportResult:
        log = self._log
        recorder = transaction.update(log.session_id, log.source, self._catch_up, patience=LOCK_PATIENCE_SECONDS)
        problems = _shortened(self._problems, log)
        if not self._is_new:
            return ImportResult("updated" if recorder.lines else "unchanged", problems, self._archive(recorder))
        if not recorder.did_something:
            return ImportResult("failed" if problems else "empty", problems)
        new_record = NewRecord(self._events, _whole_log_in(recorder), recorder.state)
        return ImportResult("new", problems, self._archive(recorder), new_record)

    def _catch_up(self, recorder: Recorder) -> None:
        log = self._log
        state = recorder.state
        self._is_new = not state.has_events
        shown_path = without_redacted(log.path)
        if not os.path.exists(state.log):
            state.log = shown_path
        recorder.encoder.use_fast_json()
        recorder.messages = []
        self._problems = source_of(log).catch_up(log, recorder)
        self._events = recorder.events
        if shown_path != log.path:
            state.cursors.clear()  # they are kept by path. Such a log is read whole each time it changes
        if is_kept_out(state.project):
            raise _KeptOutError

    def _archive(self, recorder: Recorder) -> Kept | None:
        """The log is read again only if the recorder needed just a part of it."""
        log_items = _whole_log_in(recorder)
        if not log_items:
            return archive_log(self._log)
        calls = [event for event in self._events if isinstance(event, CallStarted)]
        reads_secrets = {call.call_id: "read-secrets" in dict(call.risks) for call in calls}
        return archive_read(self._log, self._version, log_items, reads_secrets)


def _whole_log_in(recorder: Recorder) -> list[Message | Event]:
    """All that the log holds, or nothing if only a part was read."""
    if recorder.has_all_messages and recorder.messages:
        return recorder.messages
    return []


def _shortened(problems: list[str], log: Log) -> list[str]:
    """Every file is still named, as each message begins with one."""
    more = problems[PROBLEMS_PER_SESSION:]
    named = [path for path in log.files if any(problem.startswith(path) for problem in more)]
    return problems[:PROBLEMS_PER_SESSION] + [f"{path} has more that could not be read." for path in named]
