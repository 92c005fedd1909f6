"""Watches the sessions that are running, for what the user should hear of at once."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

from sentience_engine.analysis.report import Report
from sentience_engine.attention.alerts import Alert, alerts_of, budget_alerts
from sentience_engine.attention.budgets import has_limits, last_counted
from sentience_engine.attention.settings import LONG_TURN_SECONDS, notify_settings
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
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
        self._told: set[str] = set()
        self._telling = Lock()
        self._stopped = Event()

    def start(self) -> None:
        Thread(target=self._run, args=(_stamps(),), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def consider(self, report: Report) -> None:
        self._tell(alerts_of(report.overview, self._since, self._long_turn_seconds))

    def _tell(self, alerts: list[Alert]) -> None:
        with self._telling:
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
            if (stamps := _stamps()) == known:
                continue
            grown = [name for name in stamps.keys() | known.keys() if stamps.get(name) != known.get(name)]
            known = stamps
            self._changed()
            refs = [SessionRef(name, record_path(name)) for name in grown if name not in ("", *self.followed)]
            for report in sessions.reports(refs, []):
                self.consider(report)


def _stamps() -> dict[str, object]:
    """By running session; under "", the folder's own, which changes when a record comes or goes."""
    try:
        running = os.listdir(paths.running_folder())
    except OSError:
        running = []
    return {"": file_stamp(paths.records_folder())} | {name: file_stamp(record_path(name)) for name in running}
