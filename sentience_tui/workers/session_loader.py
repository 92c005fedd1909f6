"""Follows one session in a thread, and hands the screen finished values."""

import gc
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import NamedTuple

from sentience_engine.analysis.build_report import hits_of
from sentience_engine.analysis.findings.hits import Hit
from sentience_engine.analysis.report import Report, Row
from sentience_engine.analysis.state import SessionState
from sentience_engine.analysis.timeline import Timeline, timeline_of
from sentience_engine.analysis.trace_filter import nested
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.call_details import CallDetails
from sentience_engine.sessions.changes import add_line_counts
from sentience_engine.sessions.follow import Follower
from sentience_tui.views.trace import flagged_rows
from sentience_tui.workers.ui_priority import Pace

POLL_SECONDS = 0.05
LOG_SECONDS = 0.5  # how often the log and the settings are looked at
LONG_READ_BYTES = 1 << 18
LOADING_UPDATE_SECONDS = 0.7
PAINT_SECONDS = 0.15
REPORT_SHARE = 0.1  # of the thread's time, at most, once reports are slow
SLOW_REPORT_SECONDS = 0.03
GROWTH_BETWEEN_REPORTS = 4  # of the part that is read, while a record loads


class Snapshot(NamedTuple):
    rows: list[Row]
    report: Report
    flagged: dict[int, str]
    hits: list[Hit]  # only the reading thread may ask the detectors
    timeline: Timeline
    events: int
    progress: float  # 1 once the whole record is read
    restarts: int  # how often the rows were made afresh
    was_replaced: bool  # whether the record was truncated or replaced meanwhile


class Feed:
    """Calls `publish` with each Snapshot, or with a sentence when the record cannot be read."""

    def __init__(self, ref: SessionRef, publish: Callable[[Snapshot | str], object], pace: Pace) -> None:
        self.ref = ref
        self.details = CallDetails(ref.session_id)
        self._follower = Follower(sessions.with_log(ref), sessions.copies_of)
        self._publish = publish
        self._pace = pace
        self._stopped = Event()
        self._last: Snapshot | None = None
        self._shown_state: SessionState | None = None
        self._rows_shown = 0
        self._report_is_due = False
        self._next_report = 0.0
        self._reported_progress = 0.0
        self._next_look_at_log = 0.0

    @property
    def copies(self) -> frozenset[str]:
        """The ids that another session owns."""
        return self._follower.loader.stream.copies or frozenset()

    @property
    def state(self) -> SessionState:
        return self._follower.loader.state

    def line(self, index: int) -> bytes | None:
        """An event as the record has it."""
        return self._follower.loader.stream.line(index)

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
        changed = self._read_record()
        if self._stopped.is_set():
            return
        if time.monotonic() >= self._next_look_at_log:
            self._next_look_at_log = time.monotonic() + LOG_SECONDS
            changed |= self._follower.read_the_rest()
        if not self._last or self._last.progress < 1:
            self._send_report(progress=1)
        elif changed or self._report_is_due:
            self._update(progress=1)

    def _read_record(self) -> bool:
        """Shows a long record while it is being read. Returns whether there was anything new."""
        changed = False
        next_update = time.monotonic() + LOADING_UPDATE_SECONDS
        for done, size in self._follower.read_record():
            changed = True
            if self._stopped.is_set():
                break
            if size - done <= LONG_READ_BYTES:
                continue
            gc.collect(0)
            gc.freeze()  # or each collection would stop the screen to walk through the rows
            if not self._last:
                self._send_report(done / size)
            elif time.monotonic() >= next_update:
                self._update(done / size)
                next_update = time.monotonic() + LOADING_UPDATE_SECONDS
            self._pace.give_way()
        return changed

    def _update(self, progress: float) -> None:
        """In a long session new rows go out at once, as they are. The report, and their nesting, follow more slowly."""
        last = self._last
        if not last or self.state is not self._shown_state or self._has_time_for_report(progress):
            self._send_report(progress)
            return
        self._report_is_due = True
        new_rows = self.state.trace.rows[self._rows_shown :]
        events = self._follower.loader.stream.counts().events
        if new_rows or events != last.events:
            self._send(last._replace(rows=last.rows + new_rows, events=events, progress=progress))

    def _has_time_for_report(self, progress: float) -> bool:
        """Drawing a report holds keys up, so figures that are not yet whole are renewed ever more seldom."""
        if progress < 1:
            return progress >= GROWTH_BETWEEN_REPORTS * self._reported_progress
        return time.monotonic() >= self._next_report

    def _send_report(self, progress: float) -> None:
        started = time.thread_time()
        snapshot = self._snapshot(progress)
        took = time.thread_time() - started
        if took > SLOW_REPORT_SECONDS:
            self._next_report = time.monotonic() + took / REPORT_SHARE
        self._report_is_due = False
        self._reported_progress = progress
        self._shown_state = self.state
        self._send(snapshot)
        if progress < 1:
            time.sleep(PAINT_SECONDS)  # reading on would halve the speed at which it is drawn

    def _snapshot(self, progress: float) -> Snapshot:
        loader = self._follower.loader
        state = loader.state
        rows = nested(list(state.trace.rows), state.trace.subagents.values())
        if progress == 1 and state.trace.has_governor_calls:
            self.details.fill(rows, state.identity)
        self._pace.give_way()
        report = loader.report()
        if progress == 1:
            add_line_counts(report)
        self._pace.give_way()
        flagged = flagged_rows(report)
        restarts = 0
        if self._last:
            restarts = self._last.restarts + (state is not self._shown_state)
        return Snapshot(
            rows=rows,
            report=report,
            flagged=flagged,
            hits=hits_of(state),
            timeline=timeline_of(rows, state.turns.all(), flagged),
            events=report.overview.events,
            progress=progress,
            restarts=restarts,
            was_replaced=loader.stream.times_replaced > 0,
        )

    def _send(self, snapshot: Snapshot) -> None:
        self._last = snapshot
        self._rows_shown = len(self.state.trace.rows)
        self._publish(snapshot)
