"""Watches the sessions that are running, for what the user should hear of at once."""

import os
from collections.abc import Callable
from threading import Event, Thread
from typing import NamedTuple

from sentience_engine.analysis.findings.catalog import rule_named
from sentience_engine.analysis.report import Report
from sentience_engine.history import sessions
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.system import paths, times
from sentience_engine.system.hashing import file_stamp
from sentience_tui.views.summary import name_of
from sentience_tui.views.text import one_line

LOOK_SECONDS = 0.5


class Alert(NamedTuple):
    title: str
    message: str
    is_finding: bool


class Lookout:
    """Calls `changed` when a record is added or a running one grows, and `alert` once for each piece of news."""

    def __init__(self, changed: Callable[[], object], alert: Callable[[Alert], object]) -> None:
        self.followed: list[str] = []  # open sessions, whose own feeds bring their reports
        self._changed, self._alert = changed, alert
        self._since = times.now()
        self._told: set[tuple[str, str | None]] = set()
        self._waiting: set[str] = set()
        self._stopped = Event()

    def start(self) -> None:
        Thread(target=self._run, args=(_stamps(),), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def consider(self, report: Report) -> None:
        overview = report.overview
        session, name = overview.session_id, one_line(name_of(overview))
        if (overview.last_active or "") < self._since:
            return
        fresh = {row.index: row for row in report.key_events if row.time >= self._since}
        for finding in (each for each in report.findings if each.severity == "high"):
            for row in (fresh[index] for index in finding.events[-20:] if index in fresh):
                if (key := (session, f"{finding.rule} {row.id or row.index}")) not in self._told:
                    self._told.add(key)
                    self._alert(
                        Alert(f"▲ {rule_named(finding.rule).title} in {name}", one_line(row.target[:200]), True)
                    )
        if overview.state != "waiting":
            self._waiting.discard(session)
        elif session not in self._waiting:
            self._waiting.add(session)
            self._alert(Alert(f"{name} is waiting for you", one_line(overview.title or ""), False))

    def _run(self, known: dict[str, object]) -> None:
        while not self._stopped.wait(LOOK_SECONDS):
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
