"""Tells the person a session's news, each piece once. A hook runs this in a detached process."""

import os
import time
from contextlib import suppress

from sentience_engine.analysis.outcome.ending import STOPPED
from sentience_engine.attention.alerts import BUDGET, FINDING, Alert, alerts_of, budget_alerts
from sentience_engine.attention.delivery import deliver
from sentience_engine.attention.settings import is_notify_on, notify_settings, switched_on_at
from sentience_engine.attention.triggers import drop_abandoned_markers
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.errors import SentienceError
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.sessions.loader import SessionLoader
from sentience_engine.system import paths
from sentience_engine.system.hashing import digest
from sentience_engine.system.shared_json import changing
from sentience_engine.system.times import timestamp

NEWS_SECONDS = 6 * 3600  # a call can run long before it turns out to be a finding
FOLD_SECONDS = 600
LONGEST_BUDGET_SECONDS = 32 * 86400


def notify_about(session_id: str) -> None:
    path = record_path(session_id)
    if not os.path.exists(path):
        return
    overview = SessionLoader(SessionRef(session_id, path)).read_all().report().overview
    since = max(switched_on_at(), timestamp(time.time() - NEWS_SECONDS))
    _tell(alerts_of(overview, since, notify_settings()["long_turn_seconds"]))
    drop_abandoned_markers()


def check_budgets(session_id: str) -> None:
    """Counts them again, which the app and the status line rely on too."""
    from sentience_engine.attention.spending import count_budgets  # a session's news must not wait for this import

    budgets = count_budgets()
    if is_notify_on():
        project = WriterState.load(session_id, record_path(session_id)).project
        _tell(budget_alerts(budgets, session_id, project or None))


def _tell(alerts: list[Alert]) -> None:
    command = notify_settings()["command"]
    for alert in _untold(alerts):
        with suppress(SentienceError):  # `status` shows it
            deliver(alert, command)


def _untold(alerts: list[Alert]) -> list[Alert]:
    """Notes them as told. The file holds only digests, each with the time until which it is a repeat."""
    now = time.time()
    untold = []
    with changing(paths.home("state", "notify", "told.json")) as told:
        for mark, until in list(told.items()):
            if not isinstance(until, float) or until < now:
                del told[mark]
        for alert in alerts:
            news = digest(alert.key)
            words = digest(f"{alert.session_id} {alert.kind} {alert.text}")
            if news in told:
                continue
            told[news] = now + (LONGEST_BUDGET_SECONDS if alert.kind == BUDGET else NEWS_SECONDS)
            if words in told:
                continue
            untold.append(alert)
            if alert.kind in (FINDING, STOPPED):  # a question that comes again needs another answer
                told[words] = now + FOLD_SECONDS
    return untold
