"""Watches the sessions that are running: for the board, and for what the user should hear of at once."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

from sentience_engine.analysis.report import Overview, Report
from sentience_engine.attention.alerts import Alert, alerts_of, budget_alerts
from sentience_engine.attention.budgets import has_limits, last_counted
from sentience_engine.attention.settings import LONG_TURN_SECONDS, notify_settings
from sentience_engine.errors import SentienceError
from sentience_engine.history.sessions import copies_of
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.sessions import marks
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.system import paths, times
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.settings import SettingsError

LOOK_SECONDS = 0.5


class Lookout:
    """Calls `changed` when a record is added or a running one grows, and `alert` once for each piece of news."""

    def __init__(self, changed: Callable[[], object], alert: Callable[[Alert], object]) -> None:
        self.followed: list[str] = []  # open sessions, whose own feeds bring their reports
        self._changed = changed
        self._alert = alert
        self._since = times.now()
        self._long_turn_seconds = LONG_TURN_SECONDS
        with suppress(SettingsError):
            self._long_turn_seconds = notify_settings()["long_turn_seconds"]
        self._loaders: dict[str, SessionLoader] = {}  # each reads on from where it was
        self._news: dict[str, Overview] = {}
        self._told: set[str] = set()
        self._lock = Lock()
        self._stopped = Event()

    def start(self) -> None:
        Thread(target=self._run, args=(_stamps(),), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def consider(self, report: Report) -> None:
        """Takes the report of a session that the user has open."""
        overview = report.overview
        self._take(overview)
        if overview.state != "working" and overview.path == record_path(overview.session_id):
            with suppress(SentienceError, OSError):  # it only stays unread
                marks.note(overview.session_id, read=overview.last_active or "")

    def take_news(self) -> list[Overview]:
        """The sessions that have changed since this was last called."""
        with self._lock:
            news, self._news = self._news, {}
        return list(news.values())

    def _take(self, overview: Overview) -> None:
        if overview.path == record_path(overview.session_id):
            with self._lock:
                self._news[overview.session_id] = overview
        self._tell(alerts_of(overview, self._since, self._long_turn_seconds))

    def _tell(self, alerts: list[Alert]) -> None:
        with self._lock:
            for alert in alerts:
                if alert.key not in self._told:
                    self._told.add(alert.key)
                    self._alert(alert)

    def _run(self, known: dict[str, object]) -> None:
        if has_limits():
            from sentience_engine.attention.spending import count_budgets

            with suppress(SentienceError, OSError):
                count_budgets()  # hooks keep the count from then on
        while not self._stopped.wait(LOOK_SECONDS):
            self._tell(budget_alerts(last_counted()))
            stamps = _stamps()
            if stamps == known:
                continue
            for name in (stamps.keys() | known.keys()) - {"", *self.followed}:
                if stamps.get(name) != known.get(name):
                    self._read(name)
            known = stamps
            self._loaders = {name: loader for name, loader in self._loaders.items() if name in stamps}
            self._changed()

    def _read(self, session_id: str) -> None:
        ref = SessionRef(session_id, record_path(session_id))
        with suppress(SentienceError, OSError):  # the board says why
            loader = self._loaders.pop(session_id, None)
            if loader:
                loader.read_record()
                loader.read_unrecorded()
            else:
                loader = SessionLoader(ref, find_copies=copies_of).read_all()
            self._loaders[session_id] = loader
            self._take(loader.report().overview)


def _stamps() -> dict[str, object]:
    """By running session; under "", the folder's own, which changes when a record comes or goes."""
    try:
        running = os.listdir(paths.running_folder())
    except OSError:
        running = []
    return {"": file_stamp(paths.records_folder())} | {name: file_stamp(record_path(name)) for name in running}
