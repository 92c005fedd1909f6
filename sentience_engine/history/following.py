"""Which sessions are running, and their events as they are written."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.model.events import Event
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.lines import as_object, line_at, numbered_lines
from sentience_engine.record.reader import RecordChanged, RecordReader
from sentience_engine.system import paths, times
from sentience_engine.system.hashing import file_stamp

LIVE_SECONDS = 6 * 3600
RESCAN_SECONDS = 1.0


def live_sessions(now: float) -> list[SessionRef]:
    """Those that have not ended, and were active in the last hours. The most recently started first."""
    from sentience_engine.history.session_list import list_sessions

    return [
        SessionRef(each.session_id, each.path)
        for each in list_sessions().sessions
        if each.state != "ended" and not each.empty and now - (times.seconds(each.last_active) or 0) < LIVE_SECONDS
    ]


class Written(NamedTuple):
    event: Event
    path: str
    array_item: bytes | None = None  # in a file that is one JSON array

    def as_json(self) -> bytes:
        """The record's own line, with every field."""
        if self.array_item:
            return msgspec.json.format(self.array_item, indent=-1)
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


class Tails:
    """Follows one session; with none, whichever is the latest; with `everything`, each that runs or starts."""

    def __init__(self, ref: SessionRef | None, everything: bool, tell: Callable[[str], object]) -> None:
        self._is_fixed, self._everything, self._tell = ref is not None, everything, tell
        self.tails = {ref.path: Tail(ref.path, ref.session_id, tell)} if ref else {}
        self._sizes: dict[str, int] = {}
        self._next_scan, self._folder = 0.0, file_stamp(paths.records_folder())
        if everything:
            self._sizes = _record_sizes()
            self.tails = {ref.path: Tail(ref.path, None, tell) for ref in live_sessions(time.time())}

    def read(self) -> list[Written] | None:
        """What is new, or None. Several sessions are merged by time."""
        if not self._everything and (news := self._read_tails()) is not None:  # before a session is left
            return news
        folder = file_stamp(paths.records_folder())
        if not self._is_fixed and (folder != self._folder or time.monotonic() >= self._next_scan):
            self._folder, self._next_scan = folder, time.monotonic() + RESCAN_SECONDS
            self._scan()
        return self._read_tails()

    def _read_tails(self) -> list[Written] | None:
        if len(self.tails) == 1:
            return next(iter(self.tails.values())).read()
        news = [each for tail in self.tails.values() for batch in iter(tail.read, None) for each in batch]
        return sorted(news, key=lambda each: each.event.time) or None

    def _scan(self) -> None:
        before, self._sizes = self._sizes, _record_sizes()
        grown = [path for path, size in self._sizes.items() if size != before.get(path) and path not in self.tails]
        if self._everything:
            self.tails |= {path: Tail(path, None, self._tell, before.get(path, 0)) for path in grown}
        elif (grown or paths.shared_record()) and catalog.all_sessions():
            ref, old = sessions.choose(None), next(iter(self.tails.values()), None)
            if not old or old.session_id != ref.session_id:
                self._tell(f"Following session {ref.session_id}.")
                self.tails = {ref.path: Tail(ref.path, ref.session_id, self._tell)}


def _record_sizes() -> dict[str, int]:
    folder = paths.records_folder()
    found = (os.path.join(folder, name) for name in (os.listdir(folder) if os.path.isdir(folder) else ()))
    return {path: stamp[0] for path in found if path.endswith(".jsonl") and (stamp := file_stamp(path))}
