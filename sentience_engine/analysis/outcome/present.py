"""What a session is busy with or waits on, as of its latest event."""

from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Present, Row
from sentience_engine.model import events
from sentience_engine.system.times import seconds


class PresentWork(Listener):
    def __init__(self) -> None:
        self._running: dict[int, Row] = {}  # by position
        self._latest: Row | None = None
        self._request: events.PermissionRequested | None = None
        self._turn_started = ""
        self._paused = ""
        self._has_failed = False

    def remark(self, row: Row, event: events.Event) -> None:
        if event.agent:
            return
        if isinstance(event, events.ApiFailed):
            self._paused = event.time
            self._has_failed = True
        elif isinstance(event, events.Prompted):
            self._turn_started = event.time
            self._latest = None
            self._has_failed = False

    def call(self, row: Row, event: events.CallStarted) -> None:
        self._latest = row
        if not event.by_governor:  # it recorded no results
            self._running[row.position] = row
        if "asks_user" in row.traits:
            self._paused = event.time

    def result(self, row: Row, event: events.CallFinished) -> None:
        self._running.pop(row.position, None)

    def pause(self, event: events.Stopped | events.PermissionRequested | events.Ended) -> None:
        if isinstance(event, events.PermissionRequested):
            self._request = event
            self._paused = event.time
        elif isinstance(event, events.Stopped) and not event.agent:
            self._running = {position: row for position, row in self._running.items() if row.agent}
            self._request = None
            self._paused = event.time
            if event.error or event.reply or event.interrupted:
                self._has_failed = bool(event.error)

    def present(self, activity: str) -> Present:
        present = Present(turn_started=self._turn_started, paused=self._paused, has_failed=self._has_failed)
        row = None
        if activity == "waiting":
            row = self._awaited()
            present.tool = self._request.tool if self._request else ""
        elif activity == "working":
            row = next(reversed(self._running.values()), self._latest)
        if row:
            present.call = row.id
            present.tool = row.tool
            present.target = "" if row.target == events.NOT_STORED else row.target
            present.is_question = "asks_user" in row.traits
        started, paused = seconds(self._turn_started), seconds(self._paused)
        if started and paused:
            present.turn_seconds = max(paused - started, 0)
        return present

    def _awaited(self) -> Row | None:
        """The call that puts a question or waits for permission. Some agents do not say which one that is."""
        running = list(self._running.values())[::-1]
        questions = [row for row in running if "asks_user" in row.traits]
        if questions or not self._request:
            return next(iter(questions), None)
        if self._request.call_id:
            return next((row for row in running if row.id == self._request.call_id), None)
        return next((row for row in running if row.agent == self._request.agent), None)
