"""Reads and follows one session in a thread, and hands the screen finished values."""

import copy
import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import NamedTuple

from sentience_engine import cache
from sentience_engine.analysis.details import Transcripts
from sentience_engine.analysis.reading import Reading
from sentience_engine.analysis.report import Report, Row
from sentience_engine.analysis.session import Session
from sentience_engine.analysis.timeline import Timeline, timeline_of
from sentience_engine.analysis.trace_filter import nested
from sentience_engine.analysis.turn_index import TurnIndex
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import CAPTURED
from sentience_engine.record.reader import RecordChanged
from sentience_engine.system import paths
from sentience_tui.views.trace import flagged_rows
from sentience_tui.workers.ui_priority import Pace

POLL_SECONDS = 0.05
GLANCE_SECONDS = 0.5  # how often the transcripts and the profile are looked at
FIRST_ROWS_BYTES = 1 << 18
LOADING_UPDATE_SECONDS = 0.7
FIRST_PAINT_SECONDS = 0.15
SLOW_SECONDS = 0.03
LULL_SECONDS = 1
PATIENCE = 25  # for a lull, in the time that a report takes
REPORT_SHARE = 0.1  # of the thread's time, at most


class Snapshot(NamedTuple):
    rows: list[Row]
    report: Report
    flagged: dict[int, str]
    timeline: Timeline
    events: int
    progress: float  # 1 once the whole record is read
    restarts: int


class Feed:
    """Calls `publish` with each Snapshot, or with a sentence when the record cannot be read.

    With `transcript`, the session is no part of the user's history, and that file is all there is of it.
    """

    def __init__(
        self, ref: SessionRef, publish: Callable[[Snapshot | str], object], pace: Pace, transcript: str = ""
    ) -> None:
        self.ref, self.transcript, self._publish, self._pace = ref, transcript, publish, pace
        self.transcripts = Transcripts(ref.session_id)
        self.reading = Reading(ref, keep_rows=True)
        self.turns, self._indexed = TurnIndex(), self.reading.session
        self._rows_out = 0
        self._stopped = Event()
        self._last: Snapshot | None = None
        self._record: object = ()
        self._glanced: object = None
        self._taken_in: object = None
        self._is_stale = False
        self._next_report = self._next_glance = self._report_seconds = self._overdue = 0.0

    def start(self) -> None:
        Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        gc.unfreeze()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._look()
            except FileNotFoundError:
                self._publish("The record was deleted. What had been read is still shown.")
            except (OSError, SentienceError) as error:
                self._publish(f"The record cannot be read: {error}")
            except Exception as error:  # Textual would hide this thread's traceback, and the screen would look live
                self._publish(f"Reading stopped on an internal error: {error!r}")
                return
            self._stopped.wait(POLL_SECONDS)

    def _look(self) -> None:
        now, record = time.monotonic(), cache.stamp(self.ref.path)
        is_first, changed = self._record == (), record != self._record
        if changed:
            self._record = record
            self._read()
        if now >= self._next_glance and record and not self._stopped.is_set():
            self._next_glance = now + GLANCE_SECONDS
            changed |= self._glance(is_first)
        if changed or (self._is_stale and now >= self._next_report):
            self._update(progress=1, at_once=is_first or not self._last or self._last.progress < 1)

    def _read(self) -> None:
        next_update = 0.0 if self._last is None else time.monotonic() + LOADING_UPDATE_SECONDS
        while not self._stopped.is_set() and self.reading.read(batches=1):
            reader = self.reading.reader
            self._take_turns()
            if reader.size - reader.offset > FIRST_ROWS_BYTES:
                gc.collect(0)
                gc.freeze()  # or each collection would stop the screen to walk through the rows
                if time.monotonic() >= next_update:
                    is_first = self._last is None
                    self._update(reader.offset / reader.size)
                    next_update = time.monotonic() + LOADING_UPDATE_SECONDS
                    if is_first:
                        time.sleep(FIRST_PAINT_SECONDS)
                self._pace.give_way()

    def _glance(self, is_first: bool) -> bool:
        """Takes in what only the transcripts have, once they are quiet: until then hooks are about to record it."""
        if self.transcript:
            return False
        session = self.reading.session
        stamps = [sessions.transcript_stamps(session.session_id, session.transcript), self.reading.restarts]
        stamps.append(cache.stamp(paths.home("profile.yaml")))
        is_quiet, self._glanced = stamps == self._glanced, stamps
        if stamps == self._taken_in or not (is_quiet or is_first):
            return False
        self._taken_in = stamps
        self.reading.add_unrecorded()
        if is_first and self.reading.session.origins - {CAPTURED} and (copies := sessions.copies_of(self.ref)):
            self.reading = Reading(self.ref, keep_rows=True, copies=copies)
            self._read()
            self.reading.add_unrecorded()
        return True

    def _update(self, progress: float, at_once: bool = False) -> None:
        """In a long session new rows go out first, as they are. The report, and their nesting, follow more slowly."""
        last = self._last
        is_long = progress < 1 or self._report_seconds > SLOW_SECONDS
        if last and is_long and last.restarts == self.reading.restarts and not at_once:
            self._send_with_new_rows(last._replace(progress=progress))
            if not self._is_stale:
                self._is_stale, self._overdue = True, time.monotonic() + PATIENCE * self._report_seconds
            is_busy = self._pace.since_key < LULL_SECONDS  # and a report cannot pause for a key
            now = time.monotonic()
            if now < self._next_report or (is_busy and (progress < 1 or now < self._overdue)):
                return
        started = time.thread_time()
        with self._rows_from_ahead(progress) as ahead:
            snapshot = self._snapshot(progress)
        self._report_seconds = time.thread_time() - started
        self._next_report = time.monotonic() + self._report_seconds / REPORT_SHARE
        self._is_stale, self._rows_out = bool(ahead), len(self.reading.session.story.rows)
        if ahead:  # those rows are on the screen, and must stay there
            self.reading.read()
        self._send_with_new_rows(snapshot)

    def _snapshot(self, progress: float) -> Snapshot:
        session = self._take_turns()
        rows = nested(session.trace, session.story.subagents.values())
        if progress == 1:
            self.transcripts.complete(session)
        self._pace.give_way()
        report = self.reading.report()
        self._pace.give_way()
        flagged = flagged_rows(report)
        line = timeline_of(rows, self.turns, flagged)
        return Snapshot(rows, report, flagged, line, session.events, progress, self.reading.restarts)

    @contextmanager
    def _rows_from_ahead(self, progress: float) -> Iterator[list[Row]]:
        """The fold stands still for a report, so meanwhile another thread shows the rows that are written."""
        last, reader, done = self._last, copy.copy(self.reading.reader), Event()
        ahead = Session(self.ref.session_id, keep_rows=True)
        ahead.events, waiting = self.reading.session.events, self.reading.session.story.rows[self._rows_out :]

        def show() -> None:
            with suppress(OSError, SentienceError, RecordChanged):  # the feed's own reader is about to say so
                while last and progress == 1 and not done.wait(POLL_SECONDS):
                    if events := reader.read():
                        ahead.add(events, self.reading.prices)
                        self._publish(last._replace(rows=last.rows + waiting + ahead.trace))

        (thread := Thread(target=show, daemon=True)).start()
        try:
            yield ahead.story.rows
        finally:
            done.set()
            thread.join()

    def _send_with_new_rows(self, snapshot: Snapshot) -> None:
        session = self._take_turns()
        new, self._rows_out = session.story.rows[self._rows_out :], len(session.story.rows)
        snapshot = snapshot._replace(rows=snapshot.rows + new if new else snapshot.rows, events=session.events)
        if not self._last or snapshot.report is not self._last.report or new or snapshot.events != self._last.events:
            self._last = snapshot
            self._publish(snapshot)

    def _take_turns(self) -> Session:
        if (session := self.reading.session) is not self._indexed:
            self.turns, self._indexed = TurnIndex(), session
        self.turns.take_from(session)
        return session
