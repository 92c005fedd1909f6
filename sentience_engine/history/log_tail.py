"""Follows a session that no hook records, from its agent's log."""

from collections.abc import Callable, Iterator

from sentience_engine.capture.recorder import agent_id_of
from sentience_engine.errors import SentienceError
from sentience_engine.history.sessions import copies_of
from sentience_engine.model.events import Event
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.encode import ChainEnd, Encoder
from sentience_engine.sessions.event_stream import EventStream
from sentience_engine.sources.registry import source_of


class LogFollower:
    """Gives each event once, with the line that a record would have for it. Nothing is written."""

    def __init__(self, ref: SessionRef, source: str, since: str, tell: Callable[[str], object]) -> None:
        self._stream = EventStream(ref, find_copies=copies_of)
        self._since = since
        self._tell = tell
        self._version = ""
        self._given: set[tuple[object, ...]] = set()
        self._encoder = Encoder(ref.session_id, agent_id_of(source, ref.session_id), "vendor_managed", None)
        self._end = ChainEnd()

    def read(self) -> Iterator[tuple[Event, bytes]]:
        log = self._stream.log()
        version = source_of(log).version(log) if log else ""
        if version == self._version:
            return
        self._version = version
        try:
            batches = [*self._stream.recorded(), *self._stream.unrecorded()]
        except (OSError, SentienceError) as error:
            self._tell(str(error))
            return
        for event in (event for batch in batches for event in batch.events):
            identity = (type(event), event.time, event.call_id, event.line_id, getattr(event, "id", ""))
            if identity not in self._given and event.time >= self._since:
                self._given.add(identity)
                yield event, self._encoder.line(event, self._end).strip()
