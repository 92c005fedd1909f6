"""Appends to a coding agent's record, safely beside other processes that do the same."""

from __future__ import annotations

import os

from sentience_engine.capture.recorder import Recorder, agent_id_of
from sentience_engine.capture.spool import add_spooled
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.record.format import FIRST_SOURCE, record_path
from sentience_engine.record.writer import LOCK_PATIENCE_SECONDS, LockedRecord
from sentience_engine.rules.profile.cache import load_policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def recorder_for(session_id: str, source: str = "", path: str = "") -> Recorder:
    """A recorder that continues the record as it is now. Without `source`, the record says whose it is."""
    state = WriterState.load(session_id, path or record_path(session_id))
    state.source = source or state.source or FIRST_SOURCE
    agent_id = agent_id_of(state.source, session_id)
    return Recorder(state, load_policy(agent_id), agent_id)


def update(
    session_id: str, source: str, work: Callable[[Recorder], object], patience: float = LOCK_PATIENCE_SECONDS
) -> Recorder:
    """Runs `work` under the record's lock, and appends what it added. A session that did nothing gets no record.

    `work` may run twice, each time on a fresh recorder.
    """
    path = record_path(session_id)
    attempt = None
    if not os.path.exists(path):  # taking the lock makes the file, so first find out whether there should be one
        attempt = _Attempt(session_id, source, work)
        if attempt.is_empty:
            return attempt.recorder
    with LockedRecord(path, patience) as file:
        if not attempt or file.size:
            attempt = _Attempt(session_id, source, work)
        if not attempt.is_empty:
            file.append(attempt.recorder.seal())
            attempt.tidy_up(file.size)
    return attempt.recorder


class _Attempt:
    """One run of the work on a fresh recorder, after the events that were waiting in the spool."""

    def __init__(self, session_id: str, source: str, work: Callable[[Recorder], object]) -> None:
        self.recorder = recorder_for(session_id, source)
        is_new = not self.recorder.state.has_events
        self._spooled = add_spooled(self.recorder)
        work(self.recorder)
        self.is_empty = is_new and not self.recorder.did_something

    def tidy_up(self, record_size: int) -> None:
        """Empties the spool and saves the writer's state, once the record has the events."""
        try:
            for path in self._spooled:
                os.unlink(path)
            self.recorder.state.save(record_size, self.recorder.encoder.dumps)
        except OSError:
            pass  # the events are safe, and the next writer rebuilds the rest from them
