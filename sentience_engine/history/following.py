"""Which sessions are running, and their events as they are written."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from sentience_engine.analysis.report import QUIET_SECONDS, Overview
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.model.events import CallStarted, Ended, Event, Intent, Stopped
from sentience_engine.model.log import Log
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.lines import as_object, line_at, numbered_lines
from sentience_engine.record.reader import RecordChanged, RecordReader
from sentience_engine.sources.registry import source_named
from sentience_engine.system import paths, times
from sentience_engine.system.hashing import file_stamp

LIVE_SECONDS = 6 * 3600
RESCAN_SECONDS = 1.0
LOG_RESCAN_SECONDS = 3.0
LOG_POLL_SECONDS = 0.25


def live_sessions(now: float) -> list[SessionRef]:
    """Those that have not ended, and were active in the last hours. The most recently started first."""
    return [SessionRef(each.session_id, each.path) for each in _live_overviews(now)]


def _live_overviews(now: float) -> list[Overview]:
    from sentience_engine.history.session_list import list_sessions

    return [
        each
        for each in list_sessions().sessions
        if each.state != "ended" and not each.empty
        if now - (times.seconds(each.last_active) or 0) < LIVE_SECONDS
    ]


class Written(NamedTuple):
    event: Event
    path: str
    encoded: bytes | None = None  # if it has no line of its own: in a JSON array, or in a log

    def as_json(self) -> bytes:
        """The record's own line, with every field."""
        if self.encoded:
            return msgspec.json.format(self.encoded, indent=-1)
        return line_at(self.path, self.event.offset).decode("utf-8-sig", "replace").strip().encode()


class Tail:
    """One record's events from `start` on; with a `session_id`, only that session's. What goes wrong is told once."""

    def __init__(self, path: str, session_id: str | None, tell: Callable[[str], object], start: int = 0) -> None:
        self.session_id, self._tell, self._start = session_id, tell, start
        self._reader = RecordReader(path)
        self._stamp: object = ()

    def read(self) -> list[Written] | None:
        """The next batch, or None when there is nothing new."""
        reader = self._reader
        path, damaged, stamp = reader.path, reader.damaged_lines, file_stamp(reader.path)
        if stamp == self._stamp:
            return None
        try:
            events = reader.read()
        except RecordChanged:
            self._tell(f"{path} was truncated or replaced; reading it again.")
            self._reader, self._start = RecordReader(path), 0
            return []
        except (OSError, SentienceError) as error:
            self._tell(f"{path} was deleted." if stamp is None else str(error))
            events = None
        if events is None:
            self._stamp = stamp
            return None
        if reader.damaged_lines > damaged:
            self._tell(f"Damaged lines in {path}, left out: {reader.damaged_lines - damaged:,}.")
        written = [Written(event, path) for event in events]
        if events and events[0].offset < 0:
            written = [Written(event, path, item) for event, item in zip(events, _array_items(path), strict=False)]
        return [each for each in written if self._is_wanted(each.event)]

    def _is_wanted(self, event: Event) -> bool:
        return self.session_id in (None, event.session_id) and (event.offset >= self._start or not self._start)


def _array_items(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return [item for _, item, _ in numbered_lines(file) if as_object(item) is not None]


class LogTail:
    """Like Tail, for a session that no hook records."""

    def __init__(self, ref: SessionRef, log: Log, tell: Callable[[str], object], since: str = "") -> None:
        from sentience_engine.history.log_tail import LogFollower

        self.session_id = ref.session_id
        self._path = ref.path
        self._follower = LogFollower(ref._replace(log=log), log.source, since, tell)
        self._next_look = 0.0

    def read(self) -> list[Written] | None:
        if time.monotonic() < self._next_look:
            return None
        news = [Written(event, self._path, line) for event, line in self._follower.read()]
        self._next_look = time.monotonic() + LOG_POLL_SECONDS
        return news or None


class Tails:
    """Follows one session; with none, whichever is the latest; with `everything`, each that runs or starts."""

    def __init__(self, ref: SessionRef | None, everything: bool, tell: Callable[[str], object]) -> None:
        self._is_fixed, self._everything, self._tell = ref is not None, everything, tell
        self.tails: dict[str, Tail | LogTail] = {}
        self._sizes: dict[str, int] = {}
        self._next_scan, self._folder = 0.0, file_stamp(paths.records_folder())
        self._next_log_scan = 0.0
        self._began = times.now()
        self._last: Event | None = None  # that tells whether the session goes on
        if ref:
            self.tails = {ref.path: self._tail_of(ref, ref.session_id)}
        if everything:
            self._sizes = _record_sizes()
            self.tails = {ref.path: self._tail_of(ref, None) for ref in live_sessions(time.time())}

    def read(self) -> list[Written] | None:
        """What is new, or None. Several sessions are merged by time."""
        if not self._everything and (news := self._read_tails()) is not None:  # before a session is left
            return news
        folder = file_stamp(paths.records_folder())
        if not self._is_fixed and (folder != self._folder or time.monotonic() >= self._next_scan):
            self._folder, self._next_scan = folder, time.monotonic() + RESCAN_SECONDS
            if self._everything:
                self._add_those_that_grew()
            elif not self._is_at_work():
                self._turn_to_the_latest()
        return self._read_tails()

    def _tail_of(self, ref: SessionRef, session_id: str | None) -> Tail | LogTail:
        log = _log_if_unhooked(ref)
        return LogTail(ref, log, self._tell) if log else Tail(ref.path, session_id, self._tell)

    def _read_tails(self) -> list[Written] | None:
        if len(self.tails) == 1:
            news = next(iter(self.tails.values())).read()
            for each in news or ():
                if isinstance(each.event, Intent | CallStarted | Stopped | Ended):
                    self._last = each.event
            return news
        news = [each for tail in self.tails.values() for batch in iter(tail.read, None) for each in batch]
        return sorted(news, key=lambda each: each.event.time) or None

    def _is_at_work(self) -> bool:
        """Whether the one session that is followed goes on, so that another must not take its place."""
        last = self._last
        if not last or isinstance(last, Stopped | Ended):
            return False
        return time.time() - (times.seconds(last.time) or 0) < QUIET_SECONDS

    def _grown(self) -> dict[str, int]:
        """The records that have changed and are not followed, each with the size that it had."""
        before, self._sizes = self._sizes, _record_sizes()
        changed = [path for path, size in self._sizes.items() if size != before.get(path)]
        return {path: before.get(path, 0) for path in changed if path not in self.tails}

    def _logs_are_due(self) -> bool:
        if time.monotonic() < self._next_log_scan:
            return False
        self._next_log_scan = time.monotonic() + LOG_RESCAN_SECONDS
        return True

    def _add_those_that_grew(self) -> None:
        self.tails |= {path: Tail(path, None, self._tell, size) for path, size in self._grown().items()}
        if not self._logs_are_due():
            return
        for each in _live_overviews(time.time()):
            ref = SessionRef(each.session_id, each.path)
            # Hooks would have made a record by the first turn.
            if ref.path not in self.tails and each.totals.turns and (log := _log_if_unhooked(ref)):
                self.tails[ref.path] = LogTail(ref, log, self._tell, self._began)

    def _turn_to_the_latest(self) -> None:
        has_news = self._grown() or paths.shared_record() or self._logs_are_due()
        if not has_news or not sessions.all_sessions():
            return
        try:
            ref = sessions.choose(None)
            is_starting = not os.path.exists(ref.path) and not sessions.report(ref).overview.totals.turns
        except SentienceError:
            return  # no log has done anything yet
        if not is_starting and all(tail.session_id != ref.session_id for tail in self.tails.values()):
            self._tell(f"Following session {ref.session_id}.")
            self.tails = {ref.path: self._tail_of(ref, ref.session_id)}
            self._last = None


def _log_if_unhooked(ref: SessionRef) -> Log | None:
    state = WriterState.load(ref.session_id, ref.path)
    source = source_named(state.source)
    if state.captured_since:
        return None
    if source and state.has_events:
        return source.find(ref.session_id, state.log)
    return sessions.with_log(ref).log


def _record_sizes() -> dict[str, int]:
    folder = paths.records_folder()
    found = (os.path.join(folder, name) for name in (os.listdir(folder) if os.path.isdir(folder) else ()))
    return {path: stamp[0] for path in found if path.endswith(".jsonl") and (stamp := file_stamp(path))}
