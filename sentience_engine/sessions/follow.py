"""Keeps one session's analysis up to date while its record and its log grow."""

from collections.abc import Iterator

from sentience_engine.model.events import CAPTURED
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.event_stream import FindCopies
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.sessions.version import Versions
from sentience_engine.system.hashing import file_stamp


class Follower:
    """Call its two readers in turn, as often as the session should be looked at."""

    def __init__(self, ref: SessionRef, find_copies: FindCopies | None) -> None:
        self.loader = SessionLoader(ref, keep_rows=True, find_copies=find_copies)
        self._record_stamp: object = ()  # unlike any file's, even a missing one's
        self._last_seen: tuple[str, int] | None = None  # these two are versions of all but the record
        self._taken_in: tuple[str, int] | None = None

    def read_record(self) -> Iterator[tuple[int, int]]:
        """Takes in what is new in the record. After each batch, it yields the bytes read and the record's size."""
        stamp = file_stamp(self.loader.ref.path)
        if stamp == self._record_stamp:
            return
        self._record_stamp = stamp
        stream = self.loader.stream
        for batch in stream.recorded():
            self.loader.add(batch)
            yield stream.reader.offset, stream.reader.size

    def read_the_rest(self) -> bool:
        """Takes in a change of the log, the spool or the settings. Returns whether there was one."""
        stream = self.loader.stream
        version = Versions().apart_from_record(stream.ref.session_id, stream.log()), stream.times_replaced
        is_quiet = version == self._last_seen
        self._last_seen = version
        if version == self._taken_in:
            return False
        # While a captured session's log is changing, hooks are about to record it.
        if self._taken_in and not is_quiet and CAPTURED in self.loader.state.activity.origins:
            return False
        self._taken_in = version
        self.loader.read_unrecorded()
        return True
